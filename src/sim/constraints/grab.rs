//! Grabs: a damped spring from a patch of flesh to a moving hand.

use glam::DVec3;

use super::anchor::Anchor;
use super::constraint::{Constraint, Context};
use crate::sim::body::Body;
use crate::sim::ids::{id_type, next_constraint_id};
use crate::sim::substep::{Loads, Spring};

/// In radians a second. A body that hangs from the spring stretches it by g / 50², or 4 mm.
const FREQUENCY: f64 = 50.0;
const DAMPING_RATIO: f64 = 0.7;
/// The hand's top speed, as a share of the body's size each frame, so that a jump is no explosion.
const MAX_STRIDE: f64 = 0.25;
/// The spring is at least this many times Young's modulus times its radius. That is about twice the
/// stiffness of the flesh under it, so it deforms the flesh however light that is.
const MIN_RELATIVE_STIFFNESS: f64 = 4.0;
/// For that purpose, the radius is at least this share of the body's size.
const MIN_RADIUS: f64 = 0.01;

id_type! {
    /// Names a grab of one [`Body`]. Once it has let go, calls with its id do nothing.
    ///
    /// ```
    /// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
    /// let hand = world.body_mut(id).grab(DVec3::new(0.0, 0.1, 0.0), 0.12);
    /// world.body_mut(id).move_grab(hand, DVec3::new(0.5, 0.5, 0.0));
    /// for _ in 0..30 {
    ///     world.step();
    /// }
    /// world.body_mut(id).release_grab(hand);
    /// assert!(world.body(id).center_of_mass().x > 0.2);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    GrabId
}

#[derive(Clone, Debug)]
struct Grab {
    anchor: Anchor,
    /// Where the spring's far end is, and where it is going.
    hand: DVec3,
    target: DVec3,
    /// In metres a frame.
    max_stride: f64,
    /// In newtons a metre.
    min_stiffness: f64,
}

impl Constraint for Grab {
    fn anchors(&self) -> &[Anchor] {
        std::slice::from_ref(&self.anchor)
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        std::slice::from_mut(&mut self.anchor)
    }

    fn is_driving(&self) -> bool {
        true
    }

    /// Moves the hand for one step, and shares the spring among the particles.
    fn prepare(&mut self, context: &Context, loads: &mut Loads) {
        let body = context.view_of(&self.anchor);
        let masses = &body.particles.masses;
        let max_stride = self.max_stride * context.settings.step_in_frames();
        let stride = (self.target - self.hand).clamp_length_max(max_stride);
        let gripped_mass = self.anchor.weighted_mass(masses);
        for (particle, grip) in self.anchor.grips() {
            let piece_mass = body.pieces.state_of(particle).start.mass;
            let stiffness = (piece_mass * FREQUENCY * FREQUENCY).max(self.min_stiffness);
            let share = masses[particle] * grip.weight / gripped_mass;
            loads.springs.push(Spring {
                particle,
                start: (self.hand + grip.offset - body.particles.positions[particle]).as_vec3a(),
                velocity: (stride / context.settings.time_step).as_vec3a(),
                stiffness: (share * stiffness) as f32,
                damping: (share * 2.0 * DAMPING_RATIO * (piece_mass * stiffness).sqrt()) as f32,
            });
        }
        self.hand += stride;
    }
}

impl Body {
    /// Takes hold of the flesh within `radius` of the particle nearest `point`.
    pub fn grab(&mut self, point: DVec3, radius: f64) -> GrabId {
        let id = GrabId(next_constraint_id());
        self.insert_grab(id, point, radius);
        id
    }

    /// The same, under an id that has been set aside for it.
    pub(crate) fn insert_grab(&mut self, id: GrabId, point: DVec3, radius: f64) {
        let size = self.mesh().bounds().size().length();
        let effective_radius = radius.max(MIN_RADIUS * size).min(size);
        let grab = Grab {
            anchor: self.anchor_around(point, radius),
            hand: point,
            target: point,
            max_stride: MAX_STRIDE * size,
            min_stiffness: MIN_RELATIVE_STIFFNESS * self.material().young * effective_radius,
        };
        self.insert_constraint(id.0, grab);
    }

    /// Where a grab is pulling to. `None` if it has let go.
    pub(crate) fn grab_target(&self, grab: GrabId) -> Option<DVec3> {
        Some(self.constraint::<Grab>(grab.0)?.target)
    }

    /// Pulls the point that was grabbed toward `target`.
    pub fn move_grab(&mut self, grab: GrabId, target: DVec3) {
        if target.is_finite()
            && let Some(grab) = self.constraint_mut::<Grab>(grab.0)
        {
            grab.target = target;
        }
    }

    /// The grabs that have hold of it, in the order that they were made.
    pub fn grabs(&self) -> impl Iterator<Item = GrabId> {
        self.constraints_of_kind::<Grab>().map(|(id, _)| GrabId(id))
    }

    /// Lets go.
    pub fn release_grab(&mut self, grab: GrabId) {
        self.remove_constraint::<Grab>(grab.0);
    }
}
