//! The inner side of a ring: how far from the axis it is, at each angle and height.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, FloatExt, dvec2, dvec3};
use rayon::prelude::*;

use super::Ring;
use crate::error::ensure;
use crate::surface::Bvh;
use crate::{Result, Surface};

const ANGLES: usize = 96;
const ROWS: usize = 33;
/// A drawn band's wall, as a share of its radius.
const WALL: f64 = 0.07;

/// A ring's shape. Each is stretched to the ring's `radius` and `height`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RingShape {
    /// A flat strap.
    #[default]
    Band,
    /// A cord, as thick as the ring is high.
    Torus,
    /// A model.
    Mesh(RingMesh),
}

/// A model of a ring, measured through its distance field. A clone is cheap, and equal.
///
/// ```no_run
/// use tetskin::ring::{Ring, RingMesh, RingShape};
///
/// let chain = RingMesh::new(&tetskin::io::load_surface("bracelet.obj")?)?;
/// let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], chain.radius());
/// (ring.height, ring.shape) = (chain.height(), RingShape::Mesh(chain));
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RingMesh(Arc<Measured>);

#[derive(Debug)]
struct Measured {
    /// Centred on the origin.
    model: Surface,
    radius: f64,
    height: f64,
    /// Row by row, as shares of `radius`. Infinite where it has a gap.
    inner: Vec<f64>,
}

impl PartialEq for RingMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl RingMesh {
    /// Takes a model whose hole runs along Y through the middle of its bounds. It may be open, or in links.
    pub fn new(model: &Surface) -> Result<Self> {
        let (mut model, bounds) = (model.clone(), model.bounds());
        model.transform(DAffine3::from_translation(-bounds.center()))?;
        let (bvh, size) = (Bvh::new(model.triangles().to_vec()), bounds.size());
        // Half a cell, so that nothing thin lies unseen between two rows.
        let (reach, touch) = (
            size.length(),
            (size.y / (2 * ROWS) as f64).max(1e-4 * size.length()),
        );
        let trace = |cell: usize| {
            let (sin, cos) = (TAU * (cell % ANGLES) as f64 / ANGLES as f64).sin_cos();
            let (y, mut radius) = (
                size.y * ((cell / ANGLES) as f64 / (ROWS - 1) as f64 - 0.5),
                0.0,
            );
            while radius < reach {
                let clear = bvh
                    .nearest(dvec3(radius * cos, y, radius * sin))
                    .map_or(reach, |near| near.distance);
                radius += clear;
                if clear <= touch {
                    return radius;
                }
            }
            f64::INFINITY
        };
        let mut inner: Vec<_> = (0..ROWS * ANGLES).into_par_iter().map(trace).collect();
        let narrowest = |angle: usize| {
            inner[angle..]
                .iter()
                .step_by(ANGLES)
                .copied()
                .fold(f64::INFINITY, f64::min)
        };
        let waists: Vec<_> = (0..ANGLES)
            .map(narrowest)
            .filter(|radius| radius.is_finite())
            .collect();
        let radius = waists.iter().sum::<f64>() / waists.len() as f64;
        ensure!(
            2 * waists.len() > ANGLES
                && waists.iter().all(|&waist| waist > 2.0 * touch)
                && size.y > 0.0,
            "a ring's model must go around a hole that runs along Y through its middle"
        );
        inner.iter_mut().for_each(|inner| *inner /= radius);
        Ok(Self(Arc::new(Measured {
            model,
            radius,
            height: size.y,
            inner,
        })))
    }

    /// The mean radius of its hole, where that is narrowest.
    pub fn radius(&self) -> f64 {
        self.0.radius
    }

    /// Its length along Y.
    pub fn height(&self) -> f64 {
        self.0.height
    }

    pub(crate) fn model(&self) -> &Surface {
        &self.0.model
    }
}

impl Ring {
    /// Takes a model's shape and proportions, and keeps its radius.
    pub(crate) fn take_shape(&mut self, mesh: RingMesh) {
        (self.height, self.shape) = (
            self.radius * mesh.height() / mesh.radius(),
            RingShape::Mesh(mesh),
        );
    }

    /// At an angle from X toward Z, and a height from -1 to 1. Infinite at a gap.
    pub(crate) fn inner_radius(&self, angle: f64, height: f64) -> f64 {
        match &self.shape {
            RingShape::Band => self.radius,
            RingShape::Torus => {
                self.radius + self.height / 2.0 * (1.0 - (1.0 - height * height).max(0.0).sqrt())
            }
            RingShape::Mesh(RingMesh(mesh)) => {
                let row = &mesh.inner
                    [ANGLES * ((height + 1.0) / 2.0 * (ROWS - 1) as f64).round() as usize..];
                let at = angle.rem_euclid(TAU) / TAU * ANGLES as f64;
                let [a, b] = [0, 1].map(|step| row[(at as usize + step) % ANGLES]);
                self.radius
                    * if (a + b).is_finite() {
                        a.lerp(b, at.fract())
                    } else {
                        a.min(b)
                    }
            }
        }
    }

    /// What to draw, in its own terms, with its hole at this radius.
    pub(crate) fn model(&self, radius: f64) -> Surface {
        let (half, turn) = (self.height / 2.0, |step: u32| {
            DVec2::from_angle(TAU * f64::from(step % 24) / 24.0)
        });
        let profile: Vec<_> = match &self.shape {
            RingShape::Mesh(mesh) => {
                let (mut model, across) = (mesh.model().clone(), radius / mesh.radius());
                model.transform_from(
                    0,
                    DAffine3::from_scale(DVec3::new(across, self.height / mesh.height(), across)),
                );
                return model;
            }
            RingShape::Torus => (0..=24)
                .map(|step| DVec2::X * (radius + half) + turn(step) * half)
                .collect(),
            RingShape::Band => {
                let wall = (WALL * radius).min(half);
                let rounded =
                    |step| dvec2(radius, (half - wall).copysign(turn(step).y)) + turn(step) * wall;
                (0..=24).map(rounded).collect()
            }
        };
        Surface::revolved(&profile, 64)
    }
}
