//! The light that reaches a scene from each direction.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};

/// A panorama of the light around a scene, from a Radiance `.hdr` file. Clones share it.
///
/// ```no_run
/// let mut scene = tetskin::Scene::open("watermelon")?;
/// scene.lighting.environment = Some(tetskin::Environment::load("kitchen.hdr")?);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    pub(crate) panorama: Arc<Panorama>,
    /// What a save writes.
    pub(crate) file: Arc<[u8]>,
}

impl PartialEq for Environment {
    /// Only a clone is equal.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.panorama, &other.panorama)
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Panorama { width, height, .. } = *self.panorama;
        write!(out, "Environment({width}x{height})")
    }
}

/// Radiance by longitude and latitude, in rows from the zenith down. Its middle is toward -Z.
#[derive(Clone)]
pub(crate) struct Panorama {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    /// The same with half the texels each way. An odd row or column is merged into the others.
    pub fn halved(&self) -> Self {
        let width = (self.width / 2).max(1);
        let height = (self.height / 2).max(1);
        let mut sums = vec![Vec3::ZERO.extend(0.0); width * height];
        for (index, texel) in self.texels.iter().enumerate() {
            let x = index % self.width * width / self.width;
            let y = index / self.width * height / self.height;
            sums[y * width + x] += texel.extend(1.0);
        }
        Self {
            width,
            height,
            texels: sums.iter().map(|sum| sum.truncate() / sum.w).collect(),
        }
    }
}

#[cfg_attr(
    not(feature = "render"),
    allow(dead_code, reason = "only the renderer looks into it")
)]
impl Panorama {
    pub fn paint(width: usize, radiance: impl Fn(Vec3) -> Vec3) -> Self {
        let mut panorama = Self {
            width,
            height: width / 2,
            texels: Vec::new(),
        };
        let directions = (0..width * panorama.height).map(|index| panorama.direction(index));
        panorama.texels = directions.map(radiance).collect();
        panorama
    }

    /// Toward the middle of a texel.
    pub fn direction(&self, index: usize) -> Vec3 {
        let texel = vec2((index % self.width) as f32, (index / self.width) as f32);
        let share = (texel + 0.5) / self.size();
        let (east, north) = (TAU * (share.x - 0.5)).sin_cos();
        let (across, up) = (PI * share.y).sin_cos();
        vec3(across * east, up, -across * north)
    }

    /// How much of the sphere a texel covers, in steradians.
    pub fn solid_angle(&self, index: usize) -> f32 {
        let row = (index / self.width) as f32;
        let up = |row: f32| (PI * row / self.height as f32).cos();
        TAU / self.width as f32 * (up(row) - up(row + 1.0))
    }

    /// The radiance from a unit direction, blended from the four nearest texels.
    pub fn sample(&self, direction: Vec3) -> Vec3 {
        let longitude = direction.x.atan2(-direction.z);
        let share = vec2(
            longitude / TAU + 0.5,
            direction.y.clamp(-1.0, 1.0).acos() / PI,
        );
        let place = share * self.size() - 0.5;
        let corner = place.floor();
        let blend = place - corner;
        let texel = |right: f32, down: f32| {
            let x = (corner.x + right).rem_euclid(self.width as f32) as usize;
            let y = ((corner.y + down) as usize).min(self.height - 1);
            self.texels[y * self.width + x]
        };
        let row = |down| texel(0.0, down).lerp(texel(1.0, down), blend.x);
        row(0.0).lerp(row(1.0), blend.y)
    }

    fn size(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32)
    }
}
