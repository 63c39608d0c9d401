//! The inside's look at a point of the rest shape, for exports, which have no adapter.
//!
//! It follows `shaders/interior.wgsl` step by step. A test compares the two, so change both together.

use glam::{FloatExt, Mat3A, UVec3, Vec3A, vec3a};

use super::depth::DepthGrid;
use super::interior::{Interior, Layer};

/// A rotation, so that the lattices of cells and seeds do not line up with cuts along the axes.
const ASKEW: Mat3A = Mat3A::from_cols(
    vec3a(0.36, 0.48, -0.8),
    vec3a(-0.8, 0.6, 0.0),
    vec3a(0.48, 0.64, 0.6),
);
/// The wavelength, in metres, of the noise that disturbs every pattern.
const BROAD_WAVELENGTH: f32 = 0.021;
/// How many waves of the finer noise there are in a cell.
const FINE_FREQUENCY: f32 = 2.3;
/// Half the width of the blend between two layers, as a share of the border's depth.
const BORDER_BLUR: f32 = 0.16;
/// The width of a vein, in cells.
const VEIN_WIDTH: f32 = 0.2;
/// The share of the surface that veins cover, which is all that shows of them from afar.
const MEAN_VEIN: f32 = 0.22;
/// How far a cell's nucleus may be from its lattice point: the side of a cube, in cells.
const CELL_JITTER: f32 = 0.7;
const DRY_ROUGHNESS: f32 = 0.65;
/// It is more than the shader's, which has bumps to break up its highlights.
const WET_ROUGHNESS: f32 = 0.16;
/// The share of its colour that a wet face loses. skin.wgsl has the same.
const WET_DARKENING: f32 = 0.12;

/// The side, in metres, of the cubes that each hold one seed at most.
const SEED_SPACING: f32 = 0.017;
/// Seeds lie halfway to the greatest depth, give or take this share of it.
const SEED_BAND: f32 = 0.17;
/// A seed's size, in metres.
const SEED_HALF_LENGTH: f32 = 0.0055;
const SEED_HALF_WIDTH: f32 = 0.0032;
/// How much wider a seed is toward its outer end, which makes it a teardrop.
const SEED_TAPER: f32 = 0.35;
const SEED_COLOR: Vec3A = vec3a(0.012, 0.006, 0.004);
const SEED_RIM_COLOR: Vec3A = vec3a(0.09, 0.025, 0.008);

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

    /// A colour as the wetness leaves it.
    pub fn wetted(&self, color: Vec3A) -> Vec3A {
        color * (1.0 - WET_DARKENING * self.interior.wetness)
    }

    /// `footprint` is a texel's side on the surface: detail finer than that fades.
    pub fn tissue(&self, rest: Vec3A, footprint: f32) -> Tissue {
        let point = rest - self.center;
        let broad = noise(point / BROAD_WAVELENGTH);

        // Pick the layer, with its borders made wavy. The factors on the noises, here and below,
        // only set how uneven the result looks.
        let wavy_depth = self.depth_at(point).max(0.0) * (1.0 + 0.25 * broad.x);
        let (layer, last_layer_share) = self.layer_at(wavy_depth, footprint);
        let plain = Vec3A::from(layer.color);
        let vein_color = Vec3A::from(layer.vein_color);
        let grain = Vec3A::from(layer.grain);

        // Find its cell. Fibres run nearly straight, where round cells are pushed about.
        let finest = grain.min_element();
        let roundness = finest / grain.max_element();
        let fine = noise(ASKEW.transpose() * (FINE_FREQUENCY * (point / grain)));
        let push = (0.6 + 0.7 * roundness) * broad + 0.15 * fine;
        let cell = nearest_cell(ASKEW * (point / grain) + push);
        let blur = footprint / finest;
        let detail = 1.0 - smoothstep(0.2, 0.6, blur);
        let fine_detail = 1.0 - smoothstep(0.1, 0.35, blur);

        // Draw veins along its walls. One that is blurred by a texel is wider, and as much fainter.
        let width = VEIN_WIDTH + blur;
        let inner = smoothstep(0.0, width, cell.to_wall);
        let sharp_vein = (1.0 - inner) * VEIN_WIDTH / width;
        let vein = MEAN_VEIN.lerp(sharp_vein, detail) * saturate(0.8 + 1.3 * broad.y);
        let mottling = 0.4 * fine.y * fine_detail + 0.35 * cell.tint * inner * detail;
        let color = plain.lerp(vein_color, vein) * (1.0 + 0.3 * broad.z + mottling);

        // Make each cell bulge. A layer of one colour is smooth.
        let relief = saturate(20.0 * plain.distance(vein_color));
        let dome = 0.5 * (ASKEW.transpose() * cell.from_nucleus) * inner * detail;
        let bumps = 0.22 * fine * fine_detail - dome;
        let flesh = Tissue {
            color: plain.lerp(color, relief.max(0.3)),
            slope: relief * (bumps * finest / grain + 0.3 * broad),
        };

        match self
            .offset_in_seed(point)
            .filter(|_| last_layer_share > 0.0)
        {
            Some(offset) => flesh.with_seed(offset, last_layer_share, footprint),
            None => flesh,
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

    /// From the middle of the nearest seed, measured so that its outline is 1 away.
    fn offset_in_seed(&self, point: Vec3A) -> Option<Vec3A> {
        // The seed is near the middle of its cube, so that no other cube need be looked at.
        let cell = (ASKEW * point / SEED_SPACING).floor();
        let center = ASKEW.transpose() * ((cell + 0.35 + 0.3 * random(cell)) * SEED_SPACING);
        // Any offset gives a second set of random numbers.
        let chance = random(cell + 71.0);
        if chance.x >= self.interior.seeds
            || (self.depth_at(center) / self.grid.deepest - 0.5).abs() > SEED_BAND
        {
            return None;
        }

        // It points roughly at the middle of the body.
        let axis = (center.normalize_or_zero() + 0.5 * (chance - 0.5)).normalize_or_zero();
        let height = (point - center).dot(axis) / SEED_HALF_LENGTH;
        let half_width = SEED_HALF_WIDTH * (1.0 + SEED_TAPER * height.clamp(-1.0, 1.0));
        Some(axis * height + (point - center).reject_from_normalized(axis) / half_width)
    }
}

impl Tissue {
    /// A seed is a dome with a paler rim, in a hollow. Its outline is blurred over a texel.
    fn with_seed(self, offset: Vec3A, strength: f32, footprint: f32) -> Self {
        let out = offset.length();
        let metres_inside = (1.0 - out) * 0.003;
        let cover = saturate(metres_inside / footprint + 0.5) * strength;
        let hollow = 1.0 - 0.45 * strength * (1.0 - smoothstep(1.0, 1.35, out));
        let husk = SEED_COLOR.lerp(SEED_RIM_COLOR, smoothstep(0.6, 1.0, out));
        Self {
            color: (self.color * hollow).lerp(husk, cover),
            slope: self.slope.lerp(-0.8 * offset, cover),
        }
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
    /// From -0.5 to 0.5, and the same all over the cell.
    tint: f32,
}

/// Cellular noise (Worley 1996), with one nucleus near each point of the unit lattice.
fn nearest_cell(point: Vec3A) -> Cell {
    /// Further than any nucleus that is tried.
    const FAR: f32 = 9.0;
    let mut from_nucleus = Vec3A::splat(FAR);
    let mut nearest = FAR;
    let mut second = FAR;
    let mut tint = 0.0;
    for cell in cube_corners().map(|corner| point.floor() + corner) {
        let chance = random(cell) - 0.5;
        let offset = point - cell - CELL_JITTER * chance;
        let distance = offset.length();
        second = second.min(distance.max(nearest));
        if distance < nearest {
            from_nucleus = offset;
            nearest = distance;
            tint = chance.x;
        }
    }
    Cell {
        from_nucleus,
        to_wall: second - nearest,
        tint,
    }
}

fn saturate(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

fn smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}
