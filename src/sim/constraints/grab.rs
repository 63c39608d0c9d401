//! Grabs: a damped spring from a patch of flesh to a moving hand.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::anchor::{Anchor, Grip};
use super::constraint::{Constraint, Context};
use super::patch::Patch;
use crate::error::{Result, ensure};
use crate::mesh::{MAX_COORDINATE, ParticleId, TetMesh};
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
        self.insert_grab(id, self.anchor_around(point, radius), point, radius);
        id
    }

    /// Takes hold of a patch that has one point, under an id that has been set aside for it.
    pub(crate) fn grab_patch(&mut self, id: GrabId, patch: &Patch) {
        if let Some(point) = patch.center_in(self) {
            let anchor = self.anchor_among(&patch.particles_in(self), point, patch.radius);
            self.insert_grab(id, anchor, point, patch.radius);
        }
    }

    fn insert_grab(&mut self, id: GrabId, anchor: Anchor, point: DVec3, radius: f64) {
        let size = self.mesh().bounds().size().length();
        let effective_radius = radius.max(MIN_RADIUS * size).min(size);
        let grab = Grab {
            anchor,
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

    /// `None` if it has let go.
    pub(crate) fn stored_grab(&self, grab: GrabId) -> Option<StoredGrab> {
        self.constraint(grab.0).map(StoredGrab::of)
    }

    /// Gives its grabs, in order, the holds that they had when it was saved.
    pub(crate) fn restore_grabs(&mut self, stored: &[StoredGrab]) -> Result<()> {
        let ids: Vec<_> = self.grabs().collect();
        for (id, stored) in ids.into_iter().zip(stored) {
            self.insert_constraint(id.0, stored.restore(self.mesh())?);
        }
        Ok(())
    }
}

/// A grab's hold on a saved body. The order of the fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredGrab {
    grips: Vec<StoredGrip>,
    hand: [f64; 3],
    target: [f64; 3],
    max_stride: f64,
    min_stiffness: f64,
}

#[derive(Deserialize, Serialize)]
struct StoredGrip {
    particle: u32,
    weight: f64,
    offset: [f64; 3],
}

impl StoredGrab {
    fn of(grab: &Grab) -> Self {
        let grips = grab.anchor.grips().map(|(particle, grip)| StoredGrip {
            particle: particle.0,
            weight: grip.weight,
            offset: grip.offset.into(),
        });
        Self {
            grips: grips.collect(),
            hand: grab.hand.into(),
            target: grab.target.into(),
            max_stride: grab.max_stride,
            min_stiffness: grab.min_stiffness,
        }
    }

    fn restore(&self, mesh: &TetMesh) -> Result<Grab> {
        ensure!(self.is_sound(mesh), "a grab in it is out of range");
        let grips = self.grips.iter().map(|stored| {
            let grip = Grip {
                weight: stored.weight,
                offset: stored.offset.into(),
            };
            (ParticleId(stored.particle), grip)
        });
        Ok(Grab {
            anchor: Anchor::of_grips(grips),
            hand: self.hand.into(),
            target: self.target.into(),
            max_stride: self.max_stride,
            min_stiffness: self.min_stiffness,
        })
    }

    fn is_sound(&self, mesh: &TetMesh) -> bool {
        let is_near = |point: [f64; 3]| point.iter().all(|part| part.abs() <= MAX_COORDINATE);
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        let holds_flesh = |grip: &StoredGrip| {
            mesh.has_particle(ParticleId(grip.particle))
                && is_positive(grip.weight)
                && is_near(grip.offset)
        };
        self.grips.is_sorted_by(|a, b| a.particle < b.particle)
            && self.grips.iter().all(holds_flesh)
            && is_near(self.hand)
            && DVec3::from(self.target).is_finite()
            && is_positive(self.max_stride)
            && is_positive(self.min_stiffness)
    }
}
