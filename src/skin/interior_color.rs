//! The inside's look at a point of the rest shape, for exports, which have no adapter.
//!
//! It follows `shaders/interior.wgsl` step by step. A test compares the two, so change both together.

use glam::{FloatExt, Mat3A, UVec3, Vec2, Vec3A, vec3a};

use super::depth::DepthGrid;
use super::interior::{Interior, Layer};

/// A rotation, so that the lattices of cells and seeds do not line up with cuts along the axes.
const ASKEW: Mat3A = Mat3A::from_cols(
    vec3a(0.36, 0.48, -0.8),
    vec3a(-0.8, 0.6, 0.0),
    vec3a(0.48, 0.64, 0.6),
);
/// The wavelengths, in metres, of the two noises that disturb every pattern.
const BROAD_WAVELENGTH: f32 = 0.021;
const FINE_WAVELENGTH: f32 = 0.0037;
/// Half the width of the blend between two layers, as a share of the border's depth.
const BORDER_BLUR: f32 = 0.16;
/// The width of a vein, in cells.
const VEIN_WIDTH: f32 = 0.28;
/// The share of the surface that veins cover, which is all that shows of them from afar.
const MEAN_VEIN: f32 = 0.3;
/// How far a cell's nucleus may be from its lattice point: the side of a cube, in cells.
const CELL_JITTER: f32 = 0.7;
const DRY_ROUGHNESS: f32 = 0.65;
const WET_ROUGHNESS: f32 = 0.16;

/// The side, in metres, of the cubes that each hold one seed at most.
const SEED_SPACING: f32 = 0.017;
/// Seeds lie halfway to the greatest depth, give or take this share of it.
const SEED_BAND: f32 = 0.17;
/// A seed's size, in metres.
const SEED_HALF_LENGTH: f32 = 0.006;
const SEED_HALF_WIDTH: f32 = 0.0034;
/// How much wider a seed is toward its outer end, which makes it a teardrop.
const SEED_TAPER: f32 = 0.35;
const SEED_COLOR: Vec3A = vec3a(0.014, 0.007, 0.004);

/// How the inside looks at one point.
pub(crate) struct Tissue {
    /// Linear RGB.
    pub color: Vec3A,
    /// The gradient of a height field over the rest shape.
    pub slope: Vec3A,
}

/// One body's inside.
pub(crate) struct Inside<'a> {
    interior: &'a Interior,
    grid: &'a DepthGrid,
    /// The middle of the grid, from which patterns are measured.
    center: Vec3A,
}

impl<'a> Inside<'a> {
    pub fn new(interior: &'a Interior, grid: &'a DepthGrid) -> Self {
        Self {
            interior,
            grid,
            center: grid.center().as_vec3a(),
        }
    }

    pub fn roughness(&self) -> f32 {
        DRY_ROUGHNESS.lerp(WET_ROUGHNESS, self.interior.wetness)
    }

    /// `footprint` is a texel's side on the surface: detail finer than that fades.
    pub fn tissue(&self, rest: Vec3A, footprint: f32) -> Tissue {
        let point = rest - self.center;
        let broad = noise(point / BROAD_WAVELENGTH);
        let fine = noise(ASKEW.transpose() * point / FINE_WAVELENGTH);

        // Pick the layer, with its borders made wavy. The factors on the noises, here and below,
        // only set how uneven the result looks.
        let wavy_depth = self.depth_at(point).max(0.0) * (1.0 + 0.25 * broad.x + 0.12 * fine.x);
        let (layer, last_layer_share) = self.layer_at(wavy_depth, footprint);
        let plain = Vec3A::from(layer.color);
        let vein_color = Vec3A::from(layer.vein_color);
        let grain = Vec3A::from(layer.grain);

        // Draw veins along the walls of its cells, fading them as a texel nears a cell's size.
        let finest = grain.min_element();
        let cell = nearest_cell(ASKEW * (point / grain) + 1.3 * broad + 0.55 * fine);
        let detail = 1.0 - smoothstep(0.2, 0.7, footprint / finest);
        let sharp_vein = 1.0 - smoothstep(0.0, VEIN_WIDTH, cell.to_wall);
        let vein = MEAN_VEIN.lerp(sharp_vein, detail) * saturate(0.65 + 1.3 * broad.y);
        let color = plain.lerp(vein_color, vein) * (1.0 + 0.3 * broad.z + 0.2 * fine.y * detail);

        // Make each cell bulge. A layer of one colour is smooth.
        let relief = saturate(20.0 * plain.distance(vein_color));
        let bumps = 0.3 * fine - 0.25 * (ASKEW.transpose() * cell.from_nucleus) * finest / grain;

        // Lay smooth seeds over the last layer.
        let seed = if last_layer_share > 0.0 {
            self.seed(point, footprint) * last_layer_share
        } else {
            0.0
        };
        Tissue {
            color: plain.lerp(color, relief.max(0.3)).lerp(SEED_COLOR, seed),
            slope: relief * (detail * bumps + 0.2 * broad) * (1.0 - seed),
        }
    }

    /// The depth at a point that is measured from the middle of the grid.
    fn depth_at(&self, point: Vec3A) -> f32 {
        self.grid.sample((point + self.center).as_dvec3())
    }

    /// The layers blended at a depth, and the last one's share in that.
    fn layer_at(&self, depth: f32, footprint: f32) -> (Layer, f32) {
        let layers = self.interior.drawn_layers();
        let mut blended = layers[0];
        let mut border = 0.0;
        let mut share = 1.0;
        for [above, layer] in layers.array_windows() {
            border += above.thickness;
            let blur = BORDER_BLUR * border + footprint;
            share = smoothstep(border - blur, border + blur, depth);
            let mix =
                |from: [f32; 3], to: [f32; 3]| Vec3A::from(from).lerp(to.into(), share).into();
            blended.color = mix(blended.color, layer.color);
            blended.vein_color = mix(blended.vein_color, layer.vein_color);
            // A blend of two cell sizes would smear the pattern, so the nearer layer's is taken.
            if share > 0.5 {
                blended.grain = layer.grain;
            }
        }
        (blended, share)
    }

    /// How much of a seed covers the point.
    fn seed(&self, point: Vec3A, footprint: f32) -> f32 {
        // The seed is near the middle of its cube, so that no other cube need be looked at.
        let cell = (ASKEW * point / SEED_SPACING).floor();
        let center = ASKEW.transpose() * ((cell + 0.35 + 0.3 * random(cell)) * SEED_SPACING);
        // Any offset gives a second set of random numbers.
        let chance = random(cell + 71.0);
        if chance.x >= self.interior.seeds
            || (self.depth_at(center) / self.grid.deepest - 0.5).abs() > SEED_BAND
        {
            return 0.0;
        }

        // It points roughly at the middle of the body, and its outline is blurred over a texel.
        let axis = (center.normalize_or_zero() + 0.5 * (chance - 0.5)).normalize_or_zero();
        let height = (point - center).dot(axis) / SEED_HALF_LENGTH;
        let half_width = SEED_HALF_WIDTH * (1.0 + SEED_TAPER * height.clamp(-1.0, 1.0));
        let width = (point - center).cross(axis).length() / half_width;
        let metres_inside = (1.0 - Vec2::new(height, width).length()) * 0.003;
        saturate(metres_inside / footprint + 0.5)
    }
}

/// Three numbers from 0 to 1 for each cell (the pcg3d hash of Jarzynski and Olano 2020).
fn random(cell: Vec3A) -> Vec3A {
    let mut v = cell
        .as_ivec3()
        .as_uvec3()
        .wrapping_mul(UVec3::splat(1_664_525));
    v = v.wrapping_add(UVec3::splat(1_013_904_223));
    for _ in 0..2 {
        v.x = v.x.wrapping_add(v.y.wrapping_mul(v.z));
        v.y = v.y.wrapping_add(v.z.wrapping_mul(v.x));
        v.z = v.z.wrapping_add(v.x.wrapping_mul(v.y));
        v ^= v >> 16u32;
    }
    (v >> 8u32).as_ivec3().as_vec3a() / 16_777_216.0
}

fn cube_corners() -> impl Iterator<Item = Vec3A> {
    (0..8u8).map(|i| Vec3A::from([i & 1, i >> 1 & 1, i >> 2].map(f32::from)))
}

/// Three channels of smooth noise, from -0.5 to 0.5.
fn noise(point: Vec3A) -> Vec3A {
    let low = point.floor();
    let eased = point.fract_gl().map(|x| smoothstep(0.0, 1.0, x));
    let weight =
        |corner: Vec3A| (corner * eased + (1.0 - corner) * (1.0 - eased)).element_product();
    cube_corners()
        .map(|corner| random(low + corner) * weight(corner))
        .sum::<Vec3A>()
        - 0.5
}

/// Where a point is in a cell of cellular noise.
struct Cell {
    from_nucleus: Vec3A,
    /// How much further the second nearest nucleus is, which is 0 on the cell's wall.
    to_wall: f32,
}

/// Cellular noise (Worley 1996), with one nucleus near each point of the unit lattice.
fn nearest_cell(point: Vec3A) -> Cell {
    /// Further than any nucleus that is tried.
    const FAR: f32 = 9.0;
    let mut from_nucleus = Vec3A::splat(FAR);
    let mut nearest = FAR;
    let mut second = FAR;
    for cell in cube_corners().map(|corner| point.floor() + corner) {
        let offset = point - cell - CELL_JITTER * (random(cell) - 0.5);
        let distance = offset.length();
        second = second.min(distance.max(nearest));
        if distance < nearest {
            from_nucleus = offset;
            nearest = distance;
        }
    }
    Cell {
        from_nucleus,
        to_wall: second - nearest,
    }
}

fn saturate(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

fn smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}
