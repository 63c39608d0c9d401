//! A body's calls for its rings.

use glam::{DAffine3, DVec3};

use super::attached::{AttachedRing, RestSkin, StoredRing};
use super::fit::Seat;
use super::section::WeldedSurface;
use super::settings::{DEFAULT_SQUEEZE, Ring, RingMode};
use crate::error::{Error, Result};
use crate::mesh::ParticleId;
use crate::mesh::geometry::{area_vector, blend};
use crate::mesh::rigid_fit::{Correspondence, rigid_fit};
use crate::sim::{Body, Hit, id_type};

id_type! {
    /// Names a ring of one [`Body`]. Once that is removed, calls with its id do nothing.
    RingId
}

/// A ring that deforms the skin and not the flesh.
pub(crate) struct SurfaceRing<'a> {
    pub ring: &'a Ring,
    /// How far a timeline has closed it, from 0 to 1.
    pub progress: f64,
}

impl Body {
    /// Puts a ring on, at its place in the rest shape. Fails if a value is out of range.
    pub fn add_ring(&mut self, ring: Ring) -> Result<RingId> {
        ring.check()?;
        let attached = self.attach(ring, 1.0);
        self.mark_changed();
        Ok(RingId(self.add_constraint(attached)))
    }

    /// Edits a ring. If a value is out of range, nothing changes. A physical ring takes up to a third of a
    /// second to tighten further, and slackens at once.
    pub fn configure_ring(&mut self, id: RingId, edit: impl FnOnce(&mut Ring)) -> Result<()> {
        let Some(old) = self.attached(id) else {
            return Ok(());
        };
        let mut new = old.clone();
        edit(&mut new.ring);
        new.ring.check()?;
        if !have_same_seat(&new.ring, &old.ring) {
            new = self.attach(new.ring, new.progress);
        }
        self.insert_constraint(id.0, new);
        self.mark_changed();
        Ok(())
    }

    /// Takes a ring off, if it is there.
    pub fn remove_ring(&mut self, id: RingId) -> Option<Ring> {
        let attached: AttachedRing = self.remove_constraint(id.0)?;
        self.mark_changed();
        Some(attached.ring)
    }

    /// A ring, if it is there.
    pub fn ring(&self, id: RingId) -> Option<&Ring> {
        Some(&self.attached(id)?.ring)
    }

    /// The rings, in the order that they were added, which is the order that they act in.
    pub fn rings(&self) -> impl Iterator<Item = (RingId, &Ring)> {
        self.constraints_of_kind::<AttachedRing>()
            .map(|(id, attached)| (RingId(id), &attached.ring))
    }

    /// The force along a physical ring, in newtons, averaged over the last step.
    pub fn ring_tension(&self, id: RingId) -> f64 {
        self.attached(id)
            .map_or(0.0, |attached| attached.strap.tension())
    }

    /// Where a ring is now: from terms in which its centre is the origin and its axis is Y, to the world's.
    /// `None` once it is cut through, or if it is around nothing.
    pub fn ring_pose(&self, id: RingId) -> Option<DAffine3> {
        let attached = self.attached(id)?;
        Some(self.motion_of(attached.seat()?) * attached.ring.frame())
    }

    /// A ring that fits the limb under a point of the skin, the shortest way around, and takes a fifth off its radius.
    pub fn ring_around(&self, hit: &Hit) -> Result<Ring> {
        let face = self.mesh().face_points(hit.face);
        let point = blend(face, hit.weights);
        let outward = area_vector(face).normalize_or(DVec3::Y);
        let skin = RestSkin::of(self.mesh());
        let Some(seat) = Seat::under(skin.surface(), point, outward) else {
            return Err(Error::invalid("no ring can go around the body there"));
        };
        Ring::squeezing(skin.surface(), seat.center, seat.axis, DEFAULT_SQUEEZE)
    }

    /// The rigid motion, from rest to now, of the flesh under a ring, or else of all the flesh.
    #[cfg(feature = "app")]
    pub(crate) fn ring_carrier(&self, id: RingId) -> DAffine3 {
        match self.attached(id).and_then(AttachedRing::seat) {
            Some(seat) => self.motion_of(seat),
            None => self.motion_of(&self.mesh().particles().collect::<Vec<_>>()),
        }
    }

    /// Runs something on the skin at rest.
    pub(crate) fn with_welded_surface<T>(&self, work: impl FnOnce(WeldedSurface) -> T) -> T {
        work(RestSkin::of(self.mesh()).surface())
    }

    pub(crate) fn set_ring_progress(&mut self, id: RingId, progress: f64) {
        if let Some(attached) = self.constraint_mut::<AttachedRing>(id.0)
            && attached.progress != progress
        {
            attached.progress = progress;
            self.mark_changed();
        }
    }

    /// The rings that deform the skin, in the order that they act.
    pub(crate) fn surface_rings(&self) -> impl Iterator<Item = SurfaceRing<'_>> {
        let all = self
            .constraints_of_kind::<AttachedRing>()
            .map(|(_, attached)| attached);
        let acting = all.filter(|attached| {
            attached.ring.mode == RingMode::Surface && attached.target_closure() > 0.0
        });
        acting.map(|attached| SurfaceRing {
            ring: &attached.ring,
            progress: attached.progress,
        })
    }

    /// The radius that a ring has closed to, unless it is quite slack.
    pub(crate) fn ring_radius(&self, id: RingId) -> Option<f64> {
        self.attached(id)
            .filter(|attached| attached.target_closure() > 0.0)?
            .radius()
    }

    pub(crate) fn stored_rings(&self) -> Vec<StoredRing> {
        self.constraints_of_kind::<AttachedRing>()
            .map(|(_, attached)| attached.stored())
            .collect()
    }

    /// Gives the rings, in their order, the state that they were saved with.
    pub(crate) fn restore_rings(&mut self, stored: &[StoredRing]) {
        let all = self.constraints_of_kind::<AttachedRing>();
        let rings: Vec<_> = all.map(|(id, attached)| (id, attached.clone())).collect();
        for ((id, mut attached), stored) in rings.into_iter().zip(stored) {
            attached.restore(stored, self.mesh());
            self.insert_constraint(id, attached);
        }
    }

    pub(crate) fn restore_ring_tensions(&mut self, tensions: &[f64]) {
        let ids: Vec<_> = self.rings().map(|(id, _)| id).collect();
        for (id, &tension) in ids.into_iter().zip(tensions) {
            if let Some(attached) = self.constraint_mut::<AttachedRing>(id.0) {
                attached.strap.set_tension(tension);
            }
        }
    }

    fn attached(&self, id: RingId) -> Option<&AttachedRing> {
        self.constraint(id.0)
    }

    fn attach(&self, ring: Ring, progress: f64) -> AttachedRing {
        AttachedRing::new(ring, progress, self.mesh(), self.rest_metrics().edge)
    }

    fn motion_of(&self, particles: &[ParticleId]) -> DAffine3 {
        let rest = self.mesh().positions();
        rigid_fit(particles.iter().map(|&particle| Correspondence {
            weight: 1.0,
            rest: rest[particle],
            now: self.positions()[particle],
        }))
    }
}

/// Whether two rings' strings would lie in the same places.
fn have_same_seat(a: &Ring, b: &Ring) -> bool {
    a.position == b.position && a.axis == b.axis && a.height == b.height && a.shape == b.shape
}
