//! Sustained forces: a push on some flesh that lasts until it is removed.

use std::collections::BTreeMap;

use glam::DVec3;

use super::anchor::Anchor;
use super::constraint::{Constraint, Context};
use crate::mesh::ParticleId;
use crate::sim::body::Body;
use crate::sim::ids::id_type;
use crate::sim::substep::{Loads, Push};

id_type! {
    /// Names a sustained force on one [`Body`]. Once that is removed, calls with its id do nothing.
    ///
    /// ```
    /// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # world.configure(|settings| settings.ground = None)?;
    /// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
    /// // A force as great as its weight, on all of it, keeps it from falling.
    /// let body = world.body_mut(id);
    /// let lift = body.add_force(DVec3::ZERO, f64::INFINITY, DVec3::Y * 9.81 * body.mass());
    /// world.advance(0.05);
    /// assert!(world.body(id).max_speed() < 1e-3);
    /// world.body_mut(id).remove_force(lift);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    ForceId
}

#[derive(Clone, Debug)]
struct Force {
    anchor: Anchor,
    /// In newtons, on the whole anchor.
    total: DVec3,
}

impl Constraint for Force {
    fn anchors(&self) -> &[Anchor] {
        std::slice::from_ref(&self.anchor)
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        std::slice::from_mut(&mut self.anchor)
    }

    fn is_driving(&self) -> bool {
        !self.is_slack()
    }

    fn is_slack(&self) -> bool {
        self.total == DVec3::ZERO
    }

    /// Shares the force by mass, so that a light particle is not flung.
    fn prepare(&mut self, context: &Context, loads: &mut Loads) {
        if self.is_slack() {
            return;
        }
        let mass = self
            .anchor
            .weighted_mass(&context.view_of(&self.anchor).particles.masses);
        for (particle, grip) in self.anchor.grips() {
            loads.pushes.push(Push {
                particle,
                acceleration: self.total * (grip.weight / mass),
            });
        }
    }
}

impl Body {
    /// Pushes the flesh within `radius` of the particle nearest `point`, with this many newtons in
    /// all, until the force is removed. An infinite radius takes the whole piece.
    ///
    /// It stays on that flesh through cuts, and keeps its direction in the world. It keeps the flesh
    /// awake unless it is zero, and one that is not finite counts as zero.
    pub fn add_force(&mut self, point: DVec3, radius: f64, force: DVec3) -> ForceId {
        self.add_force_on(self.anchor_around(point, radius), force)
    }

    /// As [`add_force`](Self::add_force), on particles that each take a share in proportion to
    /// their weight times their mass. Weights that are not finite and above 0 are ignored.
    pub fn add_weighted_force(
        &mut self,
        weights: impl IntoIterator<Item = (ParticleId, f64)>,
        force: DVec3,
    ) -> ForceId {
        let is_sound = |&(particle, weight): &(ParticleId, f64)| {
            self.mesh().has_particle(particle) && weight.is_normal() && weight > 0.0
        };
        let by_particle: BTreeMap<_, _> = weights.into_iter().filter(is_sound).collect();
        let weights: Vec<_> = by_particle.into_iter().collect();
        self.add_force_on(
            Anchor::fading(DVec3::ZERO, &weights, self.positions()),
            force,
        )
    }

    fn add_force_on(&mut self, anchor: Anchor, force: DVec3) -> ForceId {
        let id = ForceId(self.add_constraint(Force {
            anchor,
            total: DVec3::ZERO,
        }));
        self.set_force(id, force);
        self.mark_moved();
        id
    }

    /// Changes a force, in newtons. A value that is not finite is ignored.
    pub fn set_force(&mut self, id: ForceId, force: DVec3) {
        if force.is_finite()
            && let Some(sustained) = self.constraint_mut::<Force>(id.0)
            && sustained.total != force
        {
            sustained.total = force;
            self.mark_moved();
        }
    }

    /// Stops a force.
    pub fn remove_force(&mut self, id: ForceId) {
        if self.remove_constraint::<Force>(id.0).is_some() {
            self.mark_moved();
        }
    }

    /// The sustained forces, in newtons, in the order that they were added.
    pub fn forces(&self) -> impl Iterator<Item = (ForceId, DVec3)> {
        self.constraints_of_kind::<Force>()
            .map(|(id, force)| (ForceId(id), force.total))
    }

    /// The particles that a force is on now, with their weights.
    pub fn force_weights(&self, id: ForceId) -> impl Iterator<Item = (ParticleId, f64)> {
        let force = self.constraint::<Force>(id.0);
        let grips = force.into_iter().flat_map(|force| force.anchor.grips());
        grips.map(|(particle, grip)| (particle, grip.weight))
    }
}
