//! The shapes that a ring may have, and measuring the hole of a model that serves as one.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DVec3, FloatExt, dvec3};
use rayon::prelude::*;

use crate::error::{Result, ensure};
use crate::surface::{Bvh, Surface};

/// A model's hole is measured at this many angles around the axis.
const ANGLES: usize = 96;
/// It is measured at this many heights. The number is odd, so that one row is at the middle.
const ROWS: usize = 33;
/// The least distance that counts as touching a model, as a share of its diagonal. It bounds the steps of a ray.
const MIN_TOUCH_DISTANCE: f64 = 1e-4;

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
/// ring.height = chain.height();
/// ring.shape = RingShape::Mesh(chain);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RingMesh(Arc<Measured>);

/// A model with the measures of its hole.
#[derive(Debug)]
struct Measured {
    /// Centred on the origin.
    model: Surface,
    radius: f64,
    height: f64,
    /// The radius of the hole at each angle, row by row, as a share of `radius`. It is infinite at a gap.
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
        let bounds = model.bounds();
        let size = bounds.size();
        let mut model = model.clone();
        model.transform(DAffine3::from_translation(-bounds.center()))?;

        // Within half a row counts as touching, so that nothing thin lies unseen between two rows.
        let touch_distance = (size.y / (2 * ROWS) as f64).max(MIN_TOUCH_DISTANCE * size.length());
        let mut inner = trace_hole(&model, size, touch_distance);

        let narrowest = |angle: usize| {
            let column = inner[angle..].iter().step_by(ANGLES);
            column.copied().fold(f64::INFINITY, f64::min)
        };
        let waists: Vec<_> = (0..ANGLES)
            .map(narrowest)
            .filter(|radius| radius.is_finite())
            .collect();
        let goes_around = 2 * waists.len() > ANGLES;
        let has_hole = waists.iter().all(|&waist| waist > 2.0 * touch_distance);
        ensure!(
            goes_around && has_hole && size.y > 0.0,
            "a ring's model must go around a hole that runs along Y through its middle"
        );

        let radius = waists.iter().sum::<f64>() / waists.len() as f64;
        for sample in &mut inner {
            *sample /= radius;
        }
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

    /// The radius of the hole as a share of [`Self::radius`], at an angle from X toward Z and a height from
    /// -1 to 1. It is infinite at a gap.
    pub(super) fn relative_radius(&self, angle: f64, height: f64) -> f64 {
        let nearest_row = ((height + 1.0) / 2.0 * (ROWS - 1) as f64).round() as usize;
        let row = &self.0.inner[ANGLES * nearest_row..];
        let column = angle.rem_euclid(TAU) / TAU * ANGLES as f64;
        let before = row[column as usize % ANGLES];
        let after = row[(column as usize + 1) % ANGLES];
        if (before + after).is_finite() {
            before.lerp(after, column.fract())
        } else {
            before.min(after)
        }
    }
}

/// The distance from the axis to a centred model at each angle, row by row, found by sphere tracing. It is
/// infinite where a ray meets nothing.
fn trace_hole(model: &Surface, size: DVec3, touch_distance: f64) -> Vec<f64> {
    let bvh = Bvh::new(model.triangles().to_vec());
    let reach = size.length();
    let trace = |cell: usize| {
        let angle = TAU * (cell % ANGLES) as f64 / ANGLES as f64;
        let (sin, cos) = angle.sin_cos();
        let y = size.y * ((cell / ANGLES) as f64 / (ROWS - 1) as f64 - 0.5);
        let mut radius = 0.0;
        while radius < reach {
            let clearance = bvh
                .nearest(dvec3(radius * cos, y, radius * sin))
                .map_or(reach, |nearest| nearest.distance);
            radius += clearance;
            if clearance <= touch_distance {
                return radius;
            }
        }
        f64::INFINITY
    };
    (0..ROWS * ANGLES).into_par_iter().map(trace).collect()
}
