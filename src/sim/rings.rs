//! A body's rings: where they are, and whether a cut has parted them.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::strap::Strap;
use super::{Body, Hit};
use crate::mesh::geometry::{area_vector, blend};
use crate::mesh::{FaceId, ParticleId, TetMesh};
use crate::ring::{DEFAULT_SQUEEZE, Ring, RingMode, Sheet, rigid_fit};
use crate::{Error, Result};

/// Names a ring of one [`Body`]. Once that is removed, calls with its id do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RingId(u32);

#[derive(Clone, Debug)]
pub(super) struct Worn {
    pub ring: Ring,
    pub strap: Strap,
    /// How far a timeline has closed it, from 0 to 1.
    pub progress: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rings {
    pub all: BTreeMap<RingId, Worn>,
    made: u32,
}

impl Rings {
    /// After an edit, which may have cut some of them through.
    pub fn follow(&mut self, mesh: &TetMesh, exposed: &[FaceId]) {
        if !self.all.is_empty() {
            with_skin(mesh, |sheet, faces| {
                let is_fresh = |triangle: usize| exposed.contains(&faces[triangle]);
                self.all
                    .values_mut()
                    .for_each(|worn| worn.strap.follow(&worn.ring, sheet, is_fresh));
            });
        }
    }
}

fn with_skin<T>(mesh: &TetMesh, work: impl FnOnce(Sheet, &[FaceId]) -> T) -> T {
    let faces: Vec<_> = mesh.boundary().collect();
    let triangles: Vec<_> = faces
        .iter()
        .map(|&face| mesh.face_corners(face).map(|p| p.0))
        .collect();
    work(
        Sheet {
            points: mesh.positions(),
            triangles: &triangles,
        },
        &faces,
    )
}

impl Body {
    /// Puts a ring on, at its place in the rest shape. Fails if a value is out of range.
    pub fn add_ring(&mut self, ring: Ring) -> Result<RingId> {
        let (id, strap) = (RingId(self.rings.made), self.strap_for(&ring)?);
        self.rings.made += 1;
        self.stir();
        self.rings.all.insert(
            id,
            Worn {
                ring,
                strap,
                progress: 1.0,
            },
        );
        Ok(id)
    }

    /// Edits a ring. If a value is out of range, nothing changes. A physical ring takes up to a third of a
    /// second to tighten further, and slackens at once.
    pub fn configure_ring(&mut self, id: RingId, edit: impl FnOnce(&mut Ring)) -> Result<()> {
        let Some(mut worn) = self.rings.all.get(&id).cloned() else {
            return Ok(());
        };
        let seat = |ring: &Ring| (ring.position, ring.axis, ring.height, ring.shape.clone());
        let before = seat(&worn.ring);
        edit(&mut worn.ring);
        worn.ring.check()?;
        if seat(&worn.ring) != before {
            worn.strap = self.strap_for(&worn.ring)?;
        }
        self.rings.all.insert(id, worn);
        self.stir();
        Ok(())
    }

    fn strap_for(&self, ring: &Ring) -> Result<Strap> {
        ring.check()?;
        Ok(with_skin(&self.mesh, |sheet, _| {
            Strap::new(ring, sheet, self.grain.edge)
        }))
    }

    /// Takes a ring off, if it is there.
    pub fn remove_ring(&mut self, id: RingId) -> Option<Ring> {
        self.stir();
        self.rings.all.remove(&id).map(|worn| worn.ring)
    }

    /// A ring, if it is there.
    pub fn ring(&self, id: RingId) -> Option<&Ring> {
        self.rings.all.get(&id).map(|worn| &worn.ring)
    }

    /// The rings, in the order that they were added, which is the order that they act in.
    pub fn rings(&self) -> impl Iterator<Item = (RingId, &Ring)> {
        self.rings.all.iter().map(|(&id, worn)| (id, &worn.ring))
    }

    /// The force along a physical ring, in newtons, averaged over the last step.
    pub fn ring_tension(&self, id: RingId) -> f64 {
        self.rings
            .all
            .get(&id)
            .map_or(0.0, |worn| worn.strap.tension())
    }

    /// Where a ring is now: from terms in which its centre is the origin and its axis is Y, to the world's.
    /// `None` once it is cut through, or if it is around nothing.
    pub fn ring_pose(&self, id: RingId) -> Option<DAffine3> {
        let Worn { ring, strap, .. } = self.rings.all.get(&id)?;
        Some(self.motion_of(strap.seat()?) * ring.frame())
    }

    /// The rigid motion, from rest to now, of the flesh under a ring, or else of all the flesh.
    #[cfg(feature = "app")]
    pub(crate) fn ring_carrier(&self, id: RingId) -> DAffine3 {
        let seat = self.rings.all.get(&id).and_then(|worn| worn.strap.seat());
        seat.map_or_else(
            || self.motion_of(self.mesh.particles().collect::<Vec<_>>().into_iter()),
            |seat| self.motion_of(seat),
        )
    }

    fn motion_of(&self, particles: impl Iterator<Item = ParticleId> + Clone) -> DAffine3 {
        rigid_fit(particles.map(|p| (1.0, self.mesh.positions()[p], self.positions[p])))
    }

    /// A ring that fits the limb under a point of the skin, the shortest way around, and takes a fifth off its radius.
    pub fn ring_around(&self, hit: &Hit) -> Result<Ring> {
        let face = self.mesh.face_points(hit.face);
        let (point, outward) = (
            blend(face, hit.weights),
            area_vector(face).normalize_or(DVec3::Y),
        );
        let seat = self.with_sheet(|sheet| Ring::seat_under(sheet, point, outward));
        let (position, axis) =
            seat.ok_or_else(|| Error::invalid("no ring can go around the body there"))?;
        self.with_sheet(|sheet| Ring::squeezing(sheet, position, axis, DEFAULT_SQUEEZE))
    }

    /// Takes the rings of what this body later became, whole again and slack.
    #[cfg(feature = "app")]
    pub(crate) fn wear_rings_of(&mut self, later: &Self) {
        let mut rings = later.rings.clone();
        rings
            .all
            .values_mut()
            .for_each(|worn| worn.strap = self.strap_for(&worn.ring).unwrap_or_default());
        self.rings = rings;
    }

    /// Runs something on the skin at rest.
    pub(crate) fn with_sheet<T>(&self, work: impl FnOnce(Sheet) -> T) -> T {
        with_skin(&self.mesh, |sheet, _| work(sheet))
    }

    pub(crate) fn set_ring_progress(&mut self, id: RingId, progress: f64) {
        if let Some(worn) = self
            .rings
            .all
            .get_mut(&id)
            .filter(|worn| worn.progress != progress)
        {
            worn.progress = progress;
            self.stir();
        }
    }

    /// The rings that deform the skin, with how far each has closed.
    pub(crate) fn surface_rings(&self) -> impl Iterator<Item = (&Ring, f64)> {
        let acting = self
            .rings
            .all
            .values()
            .filter(|worn| worn.ring.mode == RingMode::Surface && worn.closure() > 0.0);
        acting.map(|worn| (&worn.ring, worn.progress))
    }

    /// The radius that a ring has closed to, unless it is quite slack.
    pub(crate) fn ring_radius(&self, id: RingId) -> Option<f64> {
        let worn = self
            .rings
            .all
            .get(&id)
            .filter(|worn| worn.closure() > 0.0)?;
        let closure = if worn.ring.mode == RingMode::Physical {
            worn.strap.closure
        } else {
            worn.closure()
        };
        worn.strap.radius_at(&worn.ring, closure)
    }
}

impl Worn {
    pub fn closure(&self) -> f64 {
        self.ring.tightness * self.progress
    }
}
