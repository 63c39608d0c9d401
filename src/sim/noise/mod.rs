//! Noise fields: boxes in which a 3D texture pushes on particles.

mod texture;

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, Vec3A};

use crate::error::{Result, ensure};
use crate::mesh::Bounds;
use texture::{NoiseTexture, Recipe};

const MAX_IMAGE_SIZE: u32 = 256;
const MAX_OCTAVES: u32 = 16;
const MAX_FORCE: f64 = 1e6;

/// The settings of a [`NoiseField`]. They have the names of the scene file's keys.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// The middle of the box.
    pub position: DVec3,
    /// It turns the box, the pattern and the pushes.
    pub rotation: DQuat,
    /// The box's sides.
    pub size: DVec3,
    /// How far inside each wall the push reaches its full strength. Each is less than the size.
    pub threshold: DVec3,
    /// In newtons a kilogram, where the texture's direction has length 1.
    pub force: f64,
    /// A point p in the box's own frame samples the texture, which repeats every 1, at p × `step` + `offset`.
    pub step: DVec3,
    /// See `step`.
    pub offset: DVec3,
    /// Added to the offset each second.
    pub offset_speed: DVec3,
    /// The size of the largest features, as a share of the texture: from 0 to 1.
    pub scale: f64,
    /// The number of octaves, from 0, which gives no push, to 16.
    pub frequency: u32,
    /// The texture's side, in texels: from 2 to 256.
    pub image_size: u32,
    /// Which texture it is.
    pub seed: u64,
    /// It acts on bodies whose [mask](crate::Body::mask) shares a bit with this.
    pub mask: u32,
}

impl Default for Noise {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            size: DVec3::splat(2.0),
            threshold: DVec3::splat(0.2),
            force: 20.0,
            step: DVec3::ONE,
            offset: DVec3::ZERO,
            offset_speed: DVec3::ZERO,
            scale: 0.2,
            frequency: 4,
            image_size: 32,
            seed: 0,
            mask: 1,
        }
    }
}

impl Noise {
    fn check(&self) -> Result<()> {
        let Self {
            size,
            threshold,
            force,
            scale,
            frequency,
            image_size,
            ..
        } = *self;
        let vectors = [
            ("position", self.position),
            ("step", self.step),
            ("offset", self.offset),
            ("offset_speed", self.offset_speed),
        ];
        for (key, vector) in vectors {
            ensure!(vector.is_finite(), "`{key}` must be finite, not {vector}");
        }
        ensure!(
            self.rotation.normalize().is_finite(),
            "`rotation` must be finite"
        );
        ensure!(
            size.is_finite() && size.min_element() > 0.0,
            "`size` must be finite and above 0, not {size}"
        );
        let fits = threshold.cmpge(DVec3::ZERO).all() && threshold.cmplt(size).all();
        ensure!(
            fits,
            "`threshold` must be at least 0 and less than the size, {size}, not {threshold}"
        );
        ensure!(
            force.abs() <= MAX_FORCE,
            "`force` must be within {MAX_FORCE:e} N/kg, not {force}"
        );
        ensure!(
            (0.0..=1.0).contains(&scale),
            "`scale` must be from 0 to 1, not {scale}"
        );
        ensure!(
            frequency <= MAX_OCTAVES,
            "`frequency` must be from 0 to {MAX_OCTAVES}, not {frequency}"
        );
        ensure!(
            (2..=MAX_IMAGE_SIZE).contains(&image_size),
            "`image_size` must be from 2 to {MAX_IMAGE_SIZE}, not {image_size}"
        );
        Ok(())
    }

    fn recipe(&self) -> Recipe {
        Recipe {
            size: self.image_size,
            scale: self.scale,
            octaves: self.frequency,
            seed: self.seed,
        }
    }
}

/// A [`Noise`] with its texture. It pushes once it is in a [`World`](crate::World).
///
/// ```
/// use tetskin::{Noise, NoiseField, World, glam::DVec3};
///
/// let mut world = World::default();
/// let mut noise = Noise::default();
/// noise.offset_speed = DVec3::X;
/// let wind = world.add_field(NoiseField::new(noise)?);
/// world.field_mut(wind).unwrap().configure(|noise| noise.force = 40.0)?;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NoiseField {
    noise: Noise,
    axes: DMat3,
    texture: Arc<NoiseTexture>,
}

impl NoiseField {
    /// Fails if a value is out of range.
    pub fn new(noise: Noise) -> Result<Self> {
        noise.check()?;
        let texture = Arc::new(NoiseTexture::new(noise.recipe()));
        Ok(Self {
            noise,
            axes: DMat3::from_quat(noise.rotation.normalize()),
            texture,
        })
    }

    /// Its settings, with the offset that it has reached.
    pub fn noise(&self) -> Noise {
        self.noise
    }

    /// Edits the settings. If a value is out of range, nothing changes. Only `scale`, `frequency`,
    /// `image_size` and `seed` make the texture again.
    pub fn configure(&mut self, edit: impl FnOnce(&mut Noise)) -> Result<()> {
        let mut noise = self.noise;
        edit(&mut noise);
        if noise.recipe() != self.texture.recipe {
            *self = Self::new(noise)?;
            return Ok(());
        }
        noise.check()?;
        self.noise = noise;
        self.axes = DMat3::from_quat(noise.rotation.normalize());
        Ok(())
    }

    /// The texture's colour at a place in it. It stores the direction 2 × colour - 1.
    pub fn color(&self, at: DVec3) -> DVec3 {
        (self.direction(at).as_dvec3() + 1.0) / 2.0
    }

    /// The push at a point of the world, in newtons a kilogram.
    #[inline]
    pub fn push(&self, point: DVec3) -> DVec3 {
        let Noise {
            position,
            size,
            threshold,
            force,
            step,
            offset,
            ..
        } = &self.noise;
        let local = self.axes.mul_transpose_vec3(point - position);
        let inset = size / 2.0 - local.abs();
        if !inset.cmpgt(DVec3::ZERO).all() {
            return DVec3::ZERO;
        }
        let ramp =
            DVec3::select(inset.cmplt(*threshold), inset / threshold, DVec3::ONE).element_product();
        self.axes * self.direction(local * step + offset).as_dvec3() * (force * ramp)
    }

    #[inline]
    fn direction(&self, at: DVec3) -> Vec3A {
        // Whole repeats go first, so that an offset that has run for hours keeps its precision.
        self.texture
            .sample((at - at.as_i64vec3().as_dvec3()).as_vec3a())
    }

    pub(super) fn acts_on(&self, mask: u32) -> bool {
        self.noise.mask & mask != 0 && self.noise.force != 0.0 && self.noise.frequency > 0
    }

    /// The box in which it pushes a body with this mask.
    pub(super) fn reach(&self, mask: u32) -> Option<Bounds> {
        let half = self.axes.abs() * self.noise.size / 2.0;
        self.acts_on(mask).then(|| Bounds {
            min: self.noise.position - half,
            max: self.noise.position + half,
        })
    }

    /// Moves the pattern on by so many steps, or back.
    pub(crate) fn drift(&mut self, steps: f64, time_step: f64) {
        self.noise.offset += self.noise.offset_speed * steps * time_step;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_textures_own_settings_make_it_again() {
        let first = NoiseField::new(Noise {
            image_size: 4,
            ..Noise::default()
        })
        .unwrap();
        let keeps_texture = |edit: fn(&mut Noise)| {
            let mut field = first.clone();
            field.configure(edit).unwrap();
            Arc::ptr_eq(&field.texture, &first.texture)
        };
        assert!(keeps_texture(|noise| noise.step = DVec3::X));
        assert!(keeps_texture(|noise| noise.offset = DVec3::Y));
        assert!(keeps_texture(|noise| noise.force = 3.0));
        let edits: [fn(&mut Noise); 4] = [
            |n| n.scale = 0.5,
            |n| n.frequency = 1,
            |n| n.image_size = 5,
            |n| n.seed = 1,
        ];
        assert!(!edits.into_iter().any(keeps_texture));
    }
}
