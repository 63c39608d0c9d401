//! Two parties that may touch, and keeping them apart in one substep.

use glam::{DVec3, Vec3A};

use super::party::Party;
use super::witness::{Plane, Witness};
use crate::mesh::ParticleId;
use crate::sim::reuse::recycle;
use crate::sim::rigid::Moments;

/// As a share of an edge: how deep is too shallow to say anything of inside and outside, and how far things
/// move before their plane is measured again.
const SHALLOW: f32 = 0.05;
/// As a share of that: how far past a triangle's rim it still holds a vertex, and so how deep a false overlap may be.
pub(super) const RIM: f32 = 0.4;
/// An overlap closes at this many times its depth a second, and no faster than the speed in metres a second.
const RECOVERY: f32 = 12.0;
const PARTING_SPEED: f32 = 0.2;
/// The share of a substep's approach that may go into easing.
const REBOUND: f32 = 0.2;

pub(super) struct Pair<'a> {
    /// The first is always flesh.
    pub parties: [&'a Party<'a>; 2],
    pub is_self: bool,
    /// From the first's anchor to the second's, and how fast that changes.
    pub offset: Vec3A,
    pub drift: Vec3A,
    /// The finer party's mean edge.
    pub edge: f32,
    pub shallow: f32,
    pub friction: f32,
    pub contacts: Vec<Contact<'a>>,
    /// Whether a vertex is deeper than the usual search looks.
    pub is_tangled: bool,
    /// The way that a collider last held each particle, in order.
    pub sides: Vec<(ParticleId, Vec3A)>,
    /// Lists of a party and one of its vertices, for the search to work in.
    pub spots: [Vec<Spot>; 2],
    /// On the first party, in mass times distance.
    shove: Vec3A,
}

pub(super) type Spot = (usize, usize);

/// A pair's lists, empty, which are kept from pass to pass.
#[derive(Default)]
pub(super) struct Lists<'a>(Vec<Contact<'a>>, Vec<(ParticleId, Vec3A)>, [Vec<Spot>; 2]);

impl Lists<'_> {
    /// In contacts.
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

pub(super) struct Contact<'a> {
    pub witness: Witness,
    pub plane: Plane<'a>,
    /// Whether its vertex is known to be inside the other party.
    pub is_inside: bool,
    /// The relative displacement when the plane was measured, and after the last substep; and that substep's part.
    measured: Vec3A,
    last: Vec3A,
    step: Vec3A,
    /// Where it is, less the displacement of its first particle.
    start: Vec3A,
    push: f32,
}

/// What a pair did to each other.
pub(in crate::sim) struct Pressure {
    /// On the first party, in newton seconds.
    pub impulse: DVec3,
    /// The points of contact with their relative velocities, each weighed by its normal impulse.
    pub patch: Moments,
    /// The sum of those impulses, as vectors.
    pub support: DVec3,
}

impl Plane<'_> {
    #[inline]
    fn moved(&self) -> Vec3A {
        (0..4)
            .map(|i| self.handles[i].displacement() * self.weights[i])
            .sum()
    }
}

impl<'a> Contact<'a> {
    pub fn new(witness: Witness, plane: Plane<'a>) -> Self {
        let (moved, start) = (plane.moved(), plane.point - plane.handles[0].displacement());
        Self {
            witness,
            plane,
            is_inside: false,
            measured: moved,
            last: moved,
            step: Vec3A::ZERO,
            start,
            push: 0.0,
        }
    }

    fn gap(&self) -> f32 {
        self.plane.gap + self.plane.normal.dot(self.last - self.measured)
    }
}

impl<'a> Pair<'a> {
    pub fn new(
        parties: [&'a Party<'a>; 2],
        friction: f32,
        Lists(contacts, sides, spots): Lists<'a>,
    ) -> Self {
        let edges = parties
            .iter()
            .filter(|party| party.is_flesh())
            .map(|party| party.hull.shell.mean_edge);
        let edge = edges.fold(f32::INFINITY, f32::min);
        Self {
            parties,
            is_self: std::ptr::eq(parties[0], parties[1]),
            offset: (parties[1].anchor - parties[0].anchor).as_vec3a(),
            drift: parties[1].drift(),
            edge,
            shallow: SHALLOW * edge,
            friction,
            contacts,
            is_tangled: false,
            sides,
            spots,
            shove: Vec3A::ZERO,
        }
    }

    pub fn into_lists(mut self) -> Lists<'static> {
        self.sides.clear();
        Lists(recycle(&mut self.contacts), self.sides, self.spots)
    }

    /// At the end of a substep, so many seconds into the pass.
    pub fn solve(&mut self, time: f32, dt: f32) {
        let (mut contacts, drifted) = (std::mem::take(&mut self.contacts), self.drift * time);
        for contact in &mut contacts {
            let mut moved = contact.plane.moved() - drifted;
            contact.step = moved - contact.last;
            let is_buried = matches!(contact.witness, Witness::Buried);
            let freedom = self.shallow.max(0.7 * contact.plane.clearance);
            if moved.distance_squared(contact.measured) > freedom * freedom && !is_buried {
                self.measure_again(contact, time);
                moved = contact.plane.moved() - drifted;
                contact.measured = moved;
            }
            contact.last = moved;
            let (
                Plane {
                    handles,
                    weights,
                    normal,
                    is_opposite,
                    ..
                },
                gap,
            ) = (&contact.plane, contact.gap());
            if gap >= 0.0 || !is_opposite {
                continue;
            }
            // An overlap that was there before this substep is only eased, so that nothing is thrown. Unless it is
            // sure, that takes a load: a false one would otherwise push for ever.
            let approach = normal.dot(contact.step);
            let before = (approach - gap).max(0.0);
            let easing = |depth: f32| (RECOVERY * depth).min(PARTING_SPEED) * dt;
            let unloaded = if contact.is_inside {
                easing(before - 0.8 * self.shallow)
            } else {
                0.0
            };
            let eased = easing(before - RIM * self.shallow)
                .max(0.0)
                .min(REBOUND * (-approach).max(0.0))
                .max(unloaded);
            let depth = -gap - (before - eased).max(0.0);
            let inverse_masses = handles.map(|handle| handle.inverse_mass());
            let (mobility, lightest) = (0..4).fold((0.0, 0.0f32), |(sum, most), i| {
                (
                    sum + weights[i] * weights[i] * inverse_masses[i],
                    most.max(weights[i].abs() * inverse_masses[i]),
                )
            });
            if depth <= 0.0 || lightest == 0.0 {
                continue;
            }
            let slip = (contact.step - normal * approach).clamp_length_max(if is_buried {
                0.0
            } else {
                self.friction * depth
            });
            // A corner with little weight must not be levered far, just because the others are pinned.
            let mass = f32::max(mobility, 0.3 * lightest).recip();
            let shove = (normal * depth - slip) * mass;
            (0..4).for_each(|i| handles[i].shove(shove * weights[i], dt));
            contact.last += shove * mobility;
            contact.step += shove * mobility;
            contact.push += depth * mass;
            self.shove += shove;
        }
        self.contacts = contacts;
    }

    fn measure_again(&self, contact: &mut Contact<'a>, time: f32) {
        let depth = if contact.plane.is_opposite {
            (-contact.gap()).max(0.0)
        } else {
            0.0
        };
        let Some(mut plane) = self.measure(&mut contact.witness, time) else {
            contact.plane.is_opposite = false;
            return;
        };
        // One that was far behind the new plane already has come round the rim, not through the face.
        plane.is_opposite &=
            plane.gap - plane.normal.dot(contact.step) > -depth - 3.0 * self.shallow;
        contact.start = plane.point - plane.handles[0].displacement();
        contact.plane = plane;
    }

    /// Once the pass is over.
    pub fn pressure(&mut self, dt: f32) -> Pressure {
        let (anchor, per_second) = (self.parties[0].anchor, f64::from(dt).recip());
        let mut pressure = Pressure {
            impulse: self.shove.as_dvec3() * per_second,
            patch: Moments::about(anchor),
            support: DVec3::ZERO,
        };
        for contact in self.contacts.iter().filter(|contact| contact.push > 0.0) {
            let (impulse, point) = (
                f64::from(contact.push) * per_second,
                contact.start + contact.plane.handles[0].displacement(),
            );
            if !matches!(contact.witness, Witness::Buried) {
                pressure.patch.add(
                    impulse,
                    anchor + point.as_dvec3(),
                    contact.step.as_dvec3() * per_second,
                );
                pressure.support += contact.plane.normal.as_dvec3() * impulse;
            }
            self.is_tangled |= contact.gap() < -0.5 * self.shallow;
        }
        self.sides.clear();
        for contact in self
            .contacts
            .iter()
            .filter(|contact| contact.plane.is_opposite && !self.parties[1].is_flesh())
        {
            if let Witness::Face {
                party: 0, vertex, ..
            } = contact.witness
            {
                self.sides.push((
                    self.parties[0].hull.shell.particles[vertex],
                    contact.plane.normal,
                ));
            }
        }
        pressure
    }
}
