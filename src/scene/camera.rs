//! A point of view.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::mesh::Bounds;
use crate::sim::Ray;

/// In degrees.
const DEFAULT_FOV: f64 = 35.0;
/// From the target toward a framing camera: off the axes, so that three sides of a box show.
const FRAMING_DIRECTION: DVec3 = DVec3::new(0.5, 0.45, 1.0);
/// In metres: the sphere that is framed when there is nothing to see.
const EMPTY_RADIUS: f64 = 0.5;

/// A perspective camera, with Y up.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// let camera = Camera::new([0.0, 0.0, 1.0], [0.0; 3]);
/// let pointer = camera.project(DVec3::new(0.02, 0.03, 0.1), 16.0 / 9.0).unwrap();
/// let (_, hit) = world.raycast(camera.ray(pointer, 16.0 / 9.0)).unwrap();
/// assert!(hit.point.distance(DVec3::new(0.02, 0.03, 0.1)) < 1e-6);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
    /// From the bottom of the picture to the top, in degrees.
    pub fov: f64,
}

/// Where things go in a run, for a camera that is to take in all of it.
#[derive(Clone, Copy)]
pub(crate) struct RunBounds {
    pub seen: Bounds,
    /// Whatever flies beyond this is left out, or all else would be a speck. A fall to the floor is kept.
    limit: Bounds,
}

impl RunBounds {
    pub fn new(start: Bounds, ground: Option<f64>) -> Self {
        let mut limit = start;
        if let Some(ground) = ground {
            limit.min.y = ground.min(start.min.y);
        }
        Self {
            seen: start,
            limit: limit.grown(start.size().length()),
        }
    }

    pub fn add(&mut self, now: Bounds) {
        self.seen.min = self.seen.min.min(now.min.max(self.limit.min));
        self.seen.max = self.seen.max.max(now.max.min(self.limit.max));
    }
}

impl Camera {
    /// The limits on a scene file's `fov`, in degrees.
    pub(crate) const MIN_FOV: f64 = 1.0;
    pub(crate) const MAX_FOV: f64 = 150.0;

    /// A camera with a field of view of 35 degrees.
    pub fn new(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        Self {
            eye: eye.into(),
            target: target.into(),
            fov: DEFAULT_FOV,
        }
    }

    /// Sees the whole box from the front, a little above and to the right.
    pub fn framing(bounds: Bounds, aspect: f64) -> Self {
        let camera = Self::new(bounds.center(), bounds.center());
        let half_diagonal = bounds.size().length() / 2.0;
        let radius = if half_diagonal > 0.0 {
            half_diagonal
        } else {
            EMPTY_RADIUS
        };
        // The sphere around the box must fit the narrower of the picture's two angles.
        let half_angle = (camera.slope() * aspect.min(1.0)).atan();
        let distance = radius / half_angle.sin();
        Self {
            eye: camera.target + FRAMING_DIRECTION.normalize() * distance,
            ..camera
        }
    }

    /// The ray through a point of the picture, whose x and y run from -1 to 1, right and up.
    pub fn ray(&self, point: DVec2, aspect: f64) -> Ray {
        let local = (point * DVec2::new(aspect, 1.0) * self.slope()).extend(-1.0);
        Ray {
            origin: self.eye,
            direction: (self.axes() * local).normalize(),
        }
    }

    /// Where a point is in the picture, as [`ray`](Self::ray) has it, unless it is behind the camera.
    pub fn project(&self, point: DVec3, aspect: f64) -> Option<DVec2> {
        let local = self.axes().transpose() * (point - self.eye);
        (local.z < 0.0)
            .then(|| local.truncate() / (-local.z * self.slope() * DVec2::new(aspect, 1.0)))
    }

    /// Columns: right, up and back.
    pub(crate) fn axes(&self) -> DMat3 {
        let back = (self.eye - self.target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        DMat3::from_cols(right, back.cross(right), back)
    }

    /// From its own coordinates, in which it looks along -Z, to the world's.
    pub(crate) fn placement(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.axes(), self.eye)
    }

    /// Half the picture's height, one metre away.
    pub(crate) fn slope(&self) -> f64 {
        (self.fov.to_radians() / 2.0).tan()
    }
}
