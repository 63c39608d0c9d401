//! Rigid things that bodies touch. Nothing moves them but their owner.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3, Vec3A};

use super::contact::{CollisionGroups, CollisionMesh, Core, PosedCollisionMesh, cores_of};
use super::rigid::RigidMotion;
use super::settings::{check_bounce, check_friction};
use super::wrench::Wrench;
use crate::error::{Result, ensure};
use crate::mesh::geometry::box_triangles;
use crate::mesh::{Bounds, MAX_COORDINATE, Revision};
use crate::surface::{Aabb, Surface};

/// A collider's shape, about its own origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "programs make `Mesh` from a plain `Surface`"
)]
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
    bounce: Option<f64>,
    groups: CollisionGroups,
    color: Option<Vec3>,
    /// In its own frame.
    pivot: DVec3,
    /// Where it will be after the next step, and how it will be turned.
    pub(super) target: DVec3,
    target_rotation: DQuat,
    /// The way there: an axis, as long as the angle in radians.
    turn: DVec3,
    /// What the flesh exerts on it, about its origin.
    pub(super) load: Wrench,
    /// It is new after every change and every move.
    revision: Revision,
    /// It is turned, but not moved.
    pub(super) mesh: Arc<PosedCollisionMesh>,
    /// A sphere or a capsule is its own, and only one.
    pub(super) cores: Arc<[Core]>,
}

impl Collider {
    /// At the origin. Fails unless its lengths are finite and above 0.
    pub fn new(shape: Shape) -> Result<Self> {
        shape.check()?;
        let mesh = Arc::new(collision_mesh(&shape));
        let cores = match shape {
            Shape::Sphere(radius) | Shape::Capsule { radius, .. } => vec![Core {
                axis: [mesh.rest[0], mesh.rest[1]],
                radius: radius as f32,
            }],
            Shape::Box(_) | Shape::Mesh(_) => cores_of(&mesh),
        };
        Ok(Self {
            cores: cores.into(),
            shape: Arc::new(shape),
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            friction: None,
            bounce: None,
            groups: CollisionGroups::default(),
            color: None,
            pivot: DVec3::ZERO,
            target: DVec3::ZERO,
            target_rotation: DQuat::IDENTITY,
            turn: DVec3::ZERO,
            load: Wrench::default(),
            revision: Revision::next(),
            mesh: Arc::new(PosedCollisionMesh::new(&mesh, mesh.rest.iter().copied())),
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
    ///
    /// A move or a turn that has been asked for still ends where it was to. The pose that it already
    /// has changes nothing and wakes nothing.
    pub fn set_pose(&mut self, position: DVec3, rotation: DQuat) {
        let normalized = rotation.normalize();
        if !position.is_finite() || !normalized.is_finite() {
            return;
        }
        if self.target == self.position {
            self.target = position;
        }
        if position != self.position {
            self.position = position;
            self.revision = Revision::next();
        }

        if !self.is_turned_as(rotation) {
            let is_turning = self.is_turning();
            let target = self.target_rotation;
            self.set_rotation(normalized);
            if is_turning {
                self.turn_to(target);
            }
        }
    }

    /// Normalizing may round, so its own rotation is also looked for as it was given. A quaternion
    /// and its negative are the same rotation.
    fn is_turned_as(&self, rotation: DQuat) -> bool {
        let normalized = rotation.normalize();
        [rotation, normalized, -normalized].contains(&self.rotation)
    }

    /// Takes a unit quaternion to the last bit, and ends any turn.
    pub(crate) fn set_rotation(&mut self, rotation: DQuat) {
        self.revision = Revision::next();
        self.rotation = rotation;
        self.target_rotation = rotation;
        self.turn = DVec3::ZERO;
        let topology = self.mesh.topology.clone();
        let points = topology.turned_points(rotation);
        match Arc::get_mut(&mut self.mesh) {
            Some(mesh) => mesh.refit(&topology, points),
            None => self.mesh = Arc::new(PosedCollisionMesh::new(&topology, points)),
        }
    }

    /// Over the next step, moves it steadily to here, pushing and dragging what it touches.
    pub fn move_to(&mut self, position: DVec3) {
        if position.is_finite() {
            self.target = position;
        }
    }

    /// Over the next step, moves and turns it steadily to this pose, by the shorter way round. Its
    /// friction drags the flesh at the speed of its surface. Values that are not finite are ignored.
    ///
    /// ```
    /// # use tetskin::{glam::{DQuat, DVec3}, *};
    /// let mut world = World::default();
    /// let jaw = world.add_collider(Collider::new(Shape::Box(DVec3::new(0.04, 0.004, 0.01)))?);
    /// let tracked = (DVec3::new(0.0, 0.1, 0.0), DQuat::from_rotation_z(0.1));
    /// world.collider_mut(jaw).unwrap().move_to_pose(tracked.0, tracked.1);
    /// world.step();
    /// assert!(world.collider(jaw).unwrap().rotation().abs_diff_eq(tracked.1, 1e-12));
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn move_to_pose(&mut self, position: DVec3, rotation: DQuat) {
        if position.is_finite() && rotation.normalize().is_finite() {
            self.target = position;
            self.turn_to(rotation);
        }
    }

    fn turn_to(&mut self, rotation: DQuat) {
        if self.is_turned_as(rotation) {
            self.target_rotation = self.rotation;
            self.turn = DVec3::ZERO;
            return;
        }
        self.target_rotation = rotation.normalize();
        self.turn = shorter_turn(self.target_rotation * self.rotation.inverse());
    }

    /// Over the next step, shifts its pivot and turns it about that. The turn is an axis as long as the
    /// angle in radians, which may be more than half a turn.
    pub(crate) fn move_by(&mut self, shift: DVec3, turn: DVec3) {
        self.target = self.position + shift;
        if turn != DVec3::ZERO {
            self.turn = turn;
            self.target_rotation = (DQuat::from_scaled_axis(turn) * self.rotation).normalize();
            self.target += self.rotation * self.pivot - self.target_rotation * self.pivot;
        }
    }

    /// The point that its [`torque`](Self::torque) is about, and that a script turns it about. It is
    /// in the world's coordinates, and moves with the collider.
    pub fn pivot(&self) -> DVec3 {
        self.position + self.rotation * self.pivot
    }

    /// At first it is the collider's origin. A point that is not finite is ignored.
    pub fn set_pivot(&mut self, point: DVec3) {
        if point.is_finite() && point != self.pivot() {
            self.set_own_pivot(self.rotation.inverse() * (point - self.position));
        }
    }

    /// The pivot in its own frame.
    pub(crate) fn own_pivot(&self) -> DVec3 {
        self.pivot
    }

    pub(crate) fn set_own_pivot(&mut self, pivot: DVec3) {
        self.pivot = pivot;
        self.revision = Revision::next();
    }

    /// The colour that a scene draws it in, in linear light, if that is not steel's or its model's own.
    pub fn color(&self) -> Option<Vec3> {
        self.color
    }

    /// Each channel is held to the range from 0 to 1.
    pub fn set_color(&mut self, color: Option<Vec3>) {
        let color = color.map(|color| color.max(Vec3::ZERO).min(Vec3::ONE));
        if color != self.color {
            self.color = color;
            self.revision = Revision::next();
        }
    }

    /// The share of its rebound speed that a piece keeps from it, if it does not use the world's.
    pub fn bounce(&self) -> Option<f64> {
        self.bounce
    }

    /// Fails unless it is from 0 to 1.
    pub fn set_bounce(&mut self, bounce: Option<f64>) -> Result<()> {
        check_bounce(bounce.unwrap_or(1.0))?;
        if bounce != self.bounce {
            self.bounce = bounce;
            self.revision = Revision::next();
        }
        Ok(())
    }

    /// Its own coefficient of friction, if it does not use the world's.
    pub fn friction(&self) -> Option<f64> {
        self.friction
    }

    /// Fails if it is negative or not finite.
    pub fn set_friction(&mut self, friction: Option<f64>) -> Result<()> {
        check_friction(friction.unwrap_or(0.0))?;
        if friction != self.friction {
            self.friction = friction;
            self.revision = Revision::next();
        }
        Ok(())
    }

    /// Which bodies it touches.
    pub fn collision_groups(&self) -> CollisionGroups {
        self.groups
    }

    /// At first it touches all.
    pub fn set_collision_groups(&mut self, groups: CollisionGroups) {
        if groups != self.groups {
            self.groups = groups;
            self.revision = Revision::next();
        }
    }

    /// What the flesh and any ties exert on it, in newtons, averaged over the last step.
    pub fn force(&self) -> DVec3 {
        self.load.force
    }

    /// Their torque about its [`pivot`](Self::pivot), in newton metres.
    pub fn torque(&self) -> DVec3 {
        self.load.about(self.rotation * self.pivot).torque
    }

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        let local = self.mesh.bounds.grown(self.radius().unwrap_or(0.0));
        Bounds {
            min: self.position + local.min.as_dvec3(),
            max: self.position + local.max.as_dvec3(),
        }
    }

    pub(crate) fn is_sheet(&self) -> bool {
        self.mesh.topology.is_sheet
    }

    /// It stays the same only while the collider has neither moved nor changed.
    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.target != self.position || self.is_turning()
    }

    pub(super) fn is_turning(&self) -> bool {
        self.turn != DVec3::ZERO
    }

    /// How it is turned once this share of the next step is over.
    pub(super) fn rotation_at(&self, share: f64) -> DQuat {
        DQuat::from_scaled_axis(self.turn * share) * self.rotation
    }

    /// Where a point of its own frame is now, and where it will be after the next step.
    pub(crate) fn path_of(&self, point: DVec3) -> [DVec3; 2] {
        [
            self.position + self.rotation * point,
            self.target + self.target_rotation * point,
        ]
    }

    /// Its motion in the next step, about where its origin will then be.
    pub(super) fn motion(&self, time_step: f64) -> RigidMotion {
        RigidMotion {
            center: self.target,
            velocity: (self.target - self.position) / time_step,
            spin: self.turn / time_step,
        }
    }

    /// The box around the velocities of its mesh's points. A sphere that only spins comes nearer to nothing.
    pub(super) fn velocities(&self, time_step: f64) -> Aabb {
        let motion = self.motion(time_step);
        let velocity = motion.velocity.as_vec3a();
        if !self.is_turning() {
            return Aabb::around([velocity]);
        }
        let Aabb { min, max } = self.mesh.bounds;
        let corner = |bits: u32| {
            let is_high = glam::BVec3A::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            Vec3A::select(is_high, max, min)
        };
        let swings = (0..8).map(|bits| motion.spin.as_vec3a().cross(corner(bits)));
        // Each point's velocity turns as the point does, which changes it by at most twice its length.
        let fastest = swings.clone().map(Vec3A::length).fold(0.0, f32::max);
        let change = fastest * self.turn.length().min(2.0) as f32;
        Aabb::around(swings.map(|swing| velocity + swing)).grown(change)
    }

    /// Takes it to its target, at the end of a step.
    pub(crate) fn finish_step(&mut self) {
        if self.target != self.position {
            self.position = self.target;
            self.revision = Revision::next();
        }
        if self.is_turning() {
            self.set_rotation(self.target_rotation);
        }
    }

    /// A sphere or a capsule is all that is within this radius of a line between two points.
    pub(super) fn radius(&self) -> Option<f32> {
        match *self.shape {
            Shape::Sphere(radius) | Shape::Capsule { radius, .. } => Some(radius as f32),
            Shape::Box(_) | Shape::Mesh(_) => None,
        }
    }
}

impl Shape {
    /// Fails unless its lengths are finite and above 0.
    pub(crate) fn check(&self) -> Result<()> {
        match *self {
            Self::Sphere(radius) => check_length("radius", radius)?,
            Self::Capsule { radius, height } => {
                check_length("radius", radius)?;
                check_length("height", height)?;
            }
            Self::Box(size) => {
                for side in size.to_array() {
                    check_length("size", side)?;
                }
            }
            Self::Mesh(_) => {}
        }
        Ok(())
    }
}

/// A rotation as an axis that is as long as its angle, which is at most half a turn.
pub(crate) fn shorter_turn(rotation: DQuat) -> DVec3 {
    let positive = if rotation.w < 0.0 {
        -rotation
    } else {
        rotation
    };
    positive.to_scaled_axis()
}

fn collision_mesh(shape: &Shape) -> CollisionMesh {
    match *shape {
        Shape::Sphere(_) => CollisionMesh::of_axis(0.0),
        Shape::Capsule { radius, height } => {
            CollisionMesh::of_axis((height / 2.0 - radius).max(0.0) as f32)
        }
        Shape::Box(size) => CollisionMesh::of_triangles(&box_triangles(size)),
        Shape::Mesh(ref model) => CollisionMesh::of_triangles(model.triangles()),
    }
}

fn check_length(key: &str, length: f64) -> Result<()> {
    ensure!(
        length > 0.0 && length <= MAX_COORDINATE,
        "`{key}` must be above 0 and finite, not {length}"
    );
    Ok(())
}
