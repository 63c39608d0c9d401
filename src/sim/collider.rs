//! Rigid things that bodies touch. Nothing moves them but their owner.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3A};

use super::FRAME;
use super::contact::{Hull, Shell};
use crate::error::ensure;
use crate::mesh::geometry::box_triangles;
use crate::mesh::{Bounds, MAX_COORDINATE};
use crate::surface::{Aabb, Adjacency};
use crate::{Result, Surface};

/// A collider's shape, about its own origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// With this radius.
    Sphere(f64),
    /// Along Y.
    Capsule {
        /// Of its middle and its ends.
        radius: f64,
        /// From tip to tip. With less than twice the radius it is a sphere.
        height: f64,
    },
    /// With these sides.
    Box(DVec3),
    /// Solid if it is closed and faces outward. Otherwise it is a sheet, and holds bodies on either side.
    Mesh(Surface),
}

/// A shape in a place. It takes part once it is in a [`World`](crate::World).
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// # world.configure(|settings| settings.ground = Some(-0.1))?;
/// let probe = world.add_collider(Collider::new(Shape::Sphere(0.05))?.at([0.0, 0.16, 0.0]));
/// for frame in 1..=30 {
///     world.collider_mut(probe).unwrap().move_to(DVec3::Y * (0.16 - 0.001 * f64::from(frame)));
///     world.step();
/// }
/// assert!(world.collider(probe).unwrap().force().y > 0.0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Collider {
    pub(crate) shape: Arc<Shape>,
    position: DVec3,
    rotation: DQuat,
    friction: Option<f64>,
    /// Where it will be after the next step.
    pub(super) target: DVec3,
    pub(super) force: DVec3,
    /// Whether it has been put somewhere, or changed, since the last step.
    pub(super) is_fresh: bool,
    /// Turned, but not moved.
    pub(super) hull: Arc<Hull>,
}

impl Collider {
    /// At the origin. Fails unless its lengths are finite and above 0.
    pub fn new(shape: Shape) -> Result<Self> {
        let check = |key: &str, length: f64| {
            ensure!(
                length > 0.0 && length <= MAX_COORDINATE,
                "`{key}` must be above 0 and finite, not {length}"
            );
            Ok(())
        };
        let axis = |half: f64| {
            Shell::new(
                vec![Vec3A::Y * half as f32, Vec3A::NEG_Y * half as f32],
                Adjacency::of(&[]),
                false,
            )
        };
        let shell = match &shape {
            &Shape::Sphere(radius) => check("radius", radius).map(|()| axis(0.0))?,
            &Shape::Capsule { radius, height } => check("radius", radius)
                .and(check("height", height))
                .map(|()| axis((height / 2.0 - radius).max(0.0)))?,
            Shape::Box(size) => {
                size.to_array()
                    .into_iter()
                    .try_for_each(|side| check("size", side))?;
                shell_of(&box_triangles(*size))
            }
            Shape::Mesh(model) => shell_of(model.triangles()),
        };
        let (zero, points) = (DVec3::ZERO, shell.rest.clone());
        let hull = Arc::new(Hull::new(&Arc::new(shell), points));
        Ok(Self {
            shape: Arc::new(shape),
            position: zero,
            rotation: DQuat::IDENTITY,
            friction: None,
            target: zero,
            force: zero,
            is_fresh: true,
            hull,
        })
    }

    /// The same, placed here.
    pub fn at(mut self, position: impl Into<DVec3>) -> Self {
        self.set_pose(position.into(), self.rotation);
        self
    }

    /// Its shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Where its origin is.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// How it is turned.
    pub fn rotation(&self) -> DQuat {
        self.rotation
    }

    /// Puts it somewhere at once, with no speed. Values that are not finite are ignored.
    pub fn set_pose(&mut self, position: DVec3, rotation: DQuat) {
        if !position.is_finite() || !rotation.normalize().is_finite() {
            return;
        }
        self.is_fresh |= (position, rotation) != (self.position, self.rotation);
        if rotation != self.rotation {
            self.rotation = rotation.normalize();
            let points = self
                .hull
                .shell
                .rest
                .iter()
                .map(|point| (self.rotation * point.as_dvec3()).as_vec3a());
            self.hull = Arc::new(Hull::new(&self.hull.shell, points));
        }
        (self.position, self.target) = (position, position);
    }

    /// Over the next step, moves it steadily to here, pushing and dragging what it touches.
    pub fn move_to(&mut self, position: DVec3) {
        if position.is_finite() {
            self.target = position;
        }
    }

    /// Its own coefficient of friction, if it does not use the world's.
    pub fn friction(&self) -> Option<f64> {
        self.friction
    }

    /// Fails if it is negative or not finite.
    pub fn set_friction(&mut self, friction: Option<f64>) -> Result<()> {
        let value = friction.unwrap_or(0.0);
        ensure!(
            value >= 0.0 && value.is_finite(),
            "`friction` must be finite and at least 0, not {value}"
        );
        (self.is_fresh, self.friction) = (self.is_fresh || friction != self.friction, friction);
        Ok(())
    }

    /// What the flesh exerts on it, in newtons, averaged over the last step.
    pub fn force(&self) -> DVec3 {
        self.force
    }

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        let local = self.hull.bounds.grown(self.radius().unwrap_or(0.0));
        Bounds {
            min: self.position + local.min.as_dvec3(),
            max: self.position + local.max.as_dvec3(),
        }
    }

    pub(crate) fn is_sheet(&self) -> bool {
        self.hull.shell.is_sheet
    }

    pub(super) fn velocity(&self) -> DVec3 {
        (self.target - self.position) / FRAME
    }

    pub(super) fn velocities(&self) -> Aabb {
        Aabb::around([self.velocity().as_vec3a()])
    }

    /// At the end of a step.
    pub(super) fn arrive(&mut self) {
        (self.position, self.force, self.is_fresh) = (self.target, DVec3::ZERO, false);
    }

    pub(super) fn radius(&self) -> Option<f32> {
        if let Shape::Sphere(radius) | Shape::Capsule { radius, .. } = *self.shape {
            Some(radius as f32)
        } else {
            None
        }
    }
}

fn shell_of(triangles: &[[DVec3; 3]]) -> Shell {
    let is_whole = |[a, b, c]: &[DVec3; 3]| a != b && b != c && c != a;
    let triangles: Vec<_> = triangles.iter().copied().filter(is_whole).collect();
    let adjacency = Adjacency::of(&triangles);
    let mut rest = vec![Vec3A::ZERO; adjacency.vertex_count];
    for (&vertex, corner) in adjacency
        .vertices
        .as_flattened()
        .iter()
        .zip(triangles.as_flattened())
    {
        rest[vertex as usize] = corner.as_vec3a();
    }
    let is_closed = (0..3 * triangles.len()).all(|side| adjacency.agreeing_twin(side).is_some());
    let volume: f64 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum();
    Shell::new(rest, adjacency, !(is_closed && volume > 0.0))
}
