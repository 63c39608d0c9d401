//! The inside's look at a point of the rest shape, for exports, which have no adapter.
//!
//! It follows `shaders/interior.wgsl` step by step. A test compares the two, so change both together.

use glam::{FloatExt, Mat3A, UVec3, Vec2, Vec3A, vec3a};

use super::{DepthGrid, Interior, Layer};

const ASKEW: Mat3A = Mat3A::from_cols(
    vec3a(0.36, 0.48, -0.8),
    vec3a(-0.8, 0.6, 0.0),
    vec3a(0.48, 0.64, 0.6),
);
const SEED_SPACING: f32 = 0.017;
const SEED_COLOR: Vec3A = vec3a(0.014, 0.007, 0.004);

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
        0.65.lerp(0.16, self.interior.wetness)
    }

    /// `footprint` is a texel's side on the surface: detail finer than that fades.
    pub fn tissue(&self, rest: Vec3A, footprint: f32) -> Tissue {
        let point = rest - self.center;
        let (broad, fine) = (
            noise(point / 0.021),
            noise(ASKEW.transpose() * point / 0.0037),
        );
        let wavy_depth = self.depth_at(point).max(0.0) * (1.0 + 0.25 * broad.x + 0.12 * fine.x);
        let (layer, last) = self.layer_at(wavy_depth, footprint);
        let [plain, vein_color, grain] =
            [layer.color, layer.vein_color, layer.grain].map(Vec3A::from);

        let finest = grain.min_element();
        let (from_nucleus, to_wall) = cells(ASKEW * (point / grain) + 1.3 * broad + 0.55 * fine);
        let detail = 1.0 - smoothstep(0.2, 0.7, footprint / finest);
        let vein =
            0.3.lerp(1.0 - smoothstep(0.0, 0.28, to_wall), detail) * saturate(0.65 + 1.3 * broad.y);
        let color = plain.lerp(vein_color, vein) * (1.0 + 0.3 * broad.z + 0.2 * fine.y * detail);
        let relief = saturate(20.0 * plain.distance(vein_color));
        let bumps = 0.3 * fine - 0.25 * (ASKEW.transpose() * from_nucleus) * finest / grain;

        let pip = if last > 0.0 {
            self.seed(point, footprint) * last
        } else {
            0.0
        };
        Tissue {
            color: plain.lerp(color, relief.max(0.3)).lerp(SEED_COLOR, pip),
            slope: relief * (detail * bumps + 0.2 * broad) * (1.0 - pip),
        }
    }

    fn depth_at(&self, point: Vec3A) -> f32 {
        self.grid.sample((point + self.center).as_dvec3())
    }

    /// The layers blended at a depth, and the last one's share in that.
    fn layer_at(&self, depth: f32, footprint: f32) -> (Layer, f32) {
        let layers = &self.interior.layers[..self.interior.layers.len().min(Interior::MAX_LAYERS)];
        let mut blended = layers.first().copied().unwrap_or(Layer::new(1.0, [0.5; 3]));
        let (mut border, mut share) = (0.0, 1.0);
        for [above, layer] in layers.array_windows() {
            border += above.thickness;
            let blur = 0.16 * border + footprint;
            share = smoothstep(border - blur, border + blur, depth);
            let mix =
                |from: [f32; 3], to: [f32; 3]| Vec3A::from(from).lerp(to.into(), share).into();
            blended.color = mix(blended.color, layer.color);
            blended.vein_color = mix(blended.vein_color, layer.vein_color);
            blended.grain = if share > 0.5 {
                layer.grain
            } else {
                blended.grain
            };
        }
        (blended, share)
    }

    /// How much of a seed covers the point.
    fn seed(&self, point: Vec3A, footprint: f32) -> f32 {
        let cell = (ASKEW * point / SEED_SPACING).floor();
        let center = ASKEW.transpose() * ((cell + 0.35 + 0.3 * random(cell)) * SEED_SPACING);
        let luck = random(cell + 71.0);
        if luck.x >= self.interior.seeds
            || (self.depth_at(center) / self.grid.deepest - 0.5).abs() > 0.17
        {
            return 0.0;
        }
        let along = (center.normalize_or_zero() + 0.5 * (luck - 0.5)).normalize_or_zero();
        let height = (point - center).dot(along) / 0.006;
        let width = (point - center).cross(along).length()
            / (0.0034 * (1.0 + 0.35 * height.clamp(-1.0, 1.0)));
        saturate((1.0 - Vec2::new(height, width).length()) * 0.003 / footprint + 0.5)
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
    let (low, eased) = (
        point.floor(),
        point.fract_gl().map(|x| smoothstep(0.0, 1.0, x)),
    );
    let weight =
        |corner: Vec3A| (corner * eased + (1.0 - corner) * (1.0 - eased)).element_product();
    cube_corners()
        .map(|corner| random(low + corner) * weight(corner))
        .sum::<Vec3A>()
        - 0.5
}

/// The way from the nearest cell's nucleus, and the distance to the cell's wall (Worley 1996).
fn cells(point: Vec3A) -> (Vec3A, f32) {
    let (mut way, mut nearest, mut second) = (Vec3A::splat(9.0), 9f32, 9f32);
    for cell in cube_corners().map(|corner| point.floor() + corner) {
        let offset = point - cell - 0.7 * (random(cell) - 0.5);
        let distance = offset.length();
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (way, nearest) = (offset, distance);
        }
    }
    (way, second - nearest)
}

fn saturate(x: f32) -> f32 {
    x.clamp(0.0, 1.0)
}

fn smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}
