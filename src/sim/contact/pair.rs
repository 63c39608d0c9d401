//! The contacts between two bodies, and keeping those apart in one substep.

use glam::{DVec3, Vec3A};

use super::both_particles::{BothParticles, Push};
use super::cache::{Hints, Support};
use super::constraint::Contact;
use super::features::{Features, PairGeometry, Vertex};
use super::grips::{self, Grip};
use super::proxy::ProxyId;
use crate::sim::rigid::Moments;

/// In slops: an overlap this deep at the end of a pass has the next pass look for buried vertices.
const TANGLED_DEPTH: f32 = 0.5;
/// In metres a second: the speed that features may gain in a pass, beyond what any impact could give them.
const SPEED_MARGIN: f32 = 0.2;
/// The most times in a substep that the triangles around a slender tool are measured and pushed out again.
const MAX_REFINEMENTS: usize = 8;
/// In slops: they are done once none is deeper than this.
const REFINED_DEPTH: f32 = 0.1;

/// What the narrow phase found between two bodies. Its memory is kept from pass to pass.
#[derive(Default)]
pub(super) struct Pair {
    pub friction: f32,
    pub contacts: Vec<Contact>,
    /// How fast the two could close in this pass, if one were struck.
    pub top_speed: f32,
    /// For each contact, the first substep in which it could act. Most are apart, and are passed over until then.
    due: Vec<u32>,
    /// The least of those.
    first_due: u32,
    /// Its contacts on rigid flesh in this substep. If it may have any, each contact's correction in the last.
    grips: Vec<Grip>,
    last_corrections: Vec<Vec3A>,
    /// Whether a vertex is deeper than the usual search looks.
    pub is_tangled: bool,
    /// The sum of the corrections to the first body, in mass times distance.
    correction: Vec3A,
    /// The sum of their moments about the second body's origin, if that is a collider.
    angular_correction: Vec3A,
    /// The contacts that are to be measured again once all have had their turns in this substep.
    unsettled: Vec<usize>,
    /// Working memory for the search.
    pub candidates: Vec<Vertex>,
    pub buried: Vec<Vertex>,
}

/// What the two bodies of a pair did to each other in a pass.
pub(crate) struct ContactImpulse {
    /// On the first body, in newton seconds.
    pub total: DVec3,
    /// Its moment about the second body's origin, if that is a collider.
    pub moment: DVec3,
    /// The points of contact with their relative velocities, each weighed by its normal impulse.
    pub patch: Moments,
    /// The sum of those impulses, as vectors.
    pub normal_sum: DVec3,
}

impl Pair {
    /// Empties it for another pass.
    pub fn reset(&mut self, friction: f32) {
        self.friction = friction;
        self.contacts.clear();
        self.is_tangled = false;
        self.correction = Vec3A::ZERO;
        self.angular_correction = Vec3A::ZERO;
    }

    /// Is called once its contacts have been found.
    pub fn begin_pass(&mut self) {
        // These grow only when the list of contacts does.
        self.due.clear();
        self.due.reserve(self.contacts.capacity());
        self.unsettled.clear();
        self.unsettled.reserve(self.contacts.capacity());
        self.due.resize(self.contacts.len(), 0);
        self.first_due = 0;
        self.last_corrections.clear();
    }

    pub fn is_due(&self, substep: u32) -> bool {
        self.first_due <= substep
    }

    /// Solves each contact once, at the end of a substep. That is counted from the start of the pass.
    pub fn solve(&mut self, geometry: &PairGeometry, substep: u32, dt: f32) {
        let particles = BothParticles::of(geometry);
        let substeps_per_metre = ((self.top_speed + SPEED_MARGIN) * dt).recip();
        self.first_due = u32::MAX;
        let has_rigid = particles.has_rigid();
        let time = (substep + 1) as f32 * dt;
        self.unsettled.clear();
        for (index, (contact, due)) in self.contacts.iter_mut().zip(&mut self.due).enumerate() {
            if *due <= substep {
                contact.follow(geometry, particles, substep + 1, dt);
                let acts = if has_rigid && particles.touches_rigid(&contact.plane) {
                    match contact.grip(index, particles, geometry, self.friction, dt) {
                        Some(grip) => {
                            self.grips.push(grip);
                            true
                        }
                        None => false,
                    }
                } else if let Some(correction) =
                    contact.project(particles, geometry, self.friction, dt)
                {
                    self.correction += correction;
                    self.angular_correction += contact.arm.cross(correction);
                    true
                } else {
                    false
                };
                let is_by_tool = contact.is_on_core() && contact.gap() < geometry.slop;
                if is_by_tool || (acts && contact.is_stale(geometry, time)) {
                    self.unsettled.push(index);
                } else if !acts {
                    let free_substeps = contact.free_travel(geometry, dt) * substeps_per_metre;
                    *due = substep.saturating_add(free_substeps as u32);
                }
            }
            self.first_due = self.first_due.min(*due);
        }
        if has_rigid {
            self.solve_grips(particles, dt);
        }
        if !self.unsettled.is_empty() {
            self.settle(geometry, time, dt);
        }
    }

    /// Measures the planes that have pushed, where the substep leaves them. The triangles around a slender
    /// tool share their corners and tilt as they are pushed, so those are pushed until all are out.
    fn settle(&mut self, geometry: &PairGeometry, time: f32, dt: f32) {
        let particles = BothParticles::of(geometry);
        for _ in 0..MAX_REFINEMENTS {
            let mut is_settled = true;
            for &index in &self.unsettled {
                let contact = &mut self.contacts[index];
                contact.catch_up(geometry, particles, time);
                if contact.is_on_core()
                    && !particles.touches_rigid(&contact.plane)
                    && let Some(correction) =
                        contact.project_again(particles, REFINED_DEPTH * geometry.slop, dt)
                {
                    self.correction += correction;
                    self.angular_correction += contact.arm.cross(correction);
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
    }

    fn solve_grips(&mut self, particles: BothParticles, dt: f32) {
        self.last_corrections
            .resize(self.contacts.len(), Vec3A::ZERO);
        let plane_of = |contact: usize| &self.contacts[contact].plane;
        for grip in &mut self.grips {
            let guess = self.last_corrections[grip.contact];
            grip.set_correction(guess, plane_of(grip.contact), particles, dt);
        }
        grips::solve(&mut self.grips, plane_of, particles, dt);

        self.last_corrections.fill(Vec3A::ZERO);
        for grip in self.grips.drain(..) {
            let contact = &mut self.contacts[grip.contact];
            contact.take(&Push {
                correction: grip.correction,
                normal_correction: grip.correction.dot(contact.plane.normal),
                displacement: grip.displacement(&contact.plane, particles),
            });
            self.correction += grip.correction;
            self.angular_correction += contact.arm.cross(grip.correction);
            self.last_corrections[grip.contact] = grip.correction;
        }
    }

    fn pushing_contacts(&self) -> impl Iterator<Item = &Contact> {
        self.contacts
            .iter()
            .filter(|contact| contact.normal_correction > 0.0)
    }

    /// Sums the impulses, once the pass is over.
    pub fn impulse(&self, geometry: &PairGeometry, dt: f32) -> ContactImpulse {
        let particles = BothParticles::of(geometry);
        let origin = geometry.bodies[0].pose.origin;
        let per_second = f64::from(dt).recip();
        let mut patch = Moments::about(origin);
        let mut normal_sum = DVec3::ZERO;
        for contact in self
            .pushing_contacts()
            .filter(|contact| !contact.is_buried())
        {
            let impulse = f64::from(contact.normal_correction) * per_second;
            let point = contact.point(particles);
            patch.add(
                impulse,
                origin + point.as_dvec3(),
                contact.stride.as_dvec3() * per_second,
            );
            normal_sum += contact.plane.normal.as_dvec3() * impulse;
        }
        ContactImpulse {
            total: self.correction.as_dvec3() * per_second,
            moment: self.angular_correction.as_dvec3() * per_second,
            patch,
            normal_sum,
        }
    }

    /// Tells the next narrow phase what this pass has learnt.
    pub fn leave_hints(&self, geometry: &PairGeometry, ids: [ProxyId; 2], hints: &mut Hints) {
        let is_deep = |contact: &Contact| contact.gap() < -TANGLED_DEPTH * geometry.slop;
        if self.is_tangled || self.pushing_contacts().any(is_deep) {
            hints.tangled.push(ids);
        }
        let [flesh, other] = &geometry.bodies;
        if other.is_flesh() {
            return;
        }
        for contact in self
            .contacts
            .iter()
            .filter(|contact| contact.plane.is_opposite)
        {
            if let Features::VertexFace(Vertex { body: 0, index }, _) = contact.features {
                hints.supports.push(Support {
                    pair: ids,
                    particle: flesh.particle(index),
                    normal: contact.plane.normal,
                });
            }
        }
    }
}
