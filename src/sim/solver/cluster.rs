//! One connected run of rigid tets, and keeping its particles in their rest shape.
//!
//! The particles are predicted and pulled by the flesh one by one. Each substep then gives them the rigid
//! motion with the same momentum, as in shape matching (Müller et al. 2005).
//! Contacts then move the cluster as a whole, through [`RigidLinks`].

use glam::{DMat3, DQuat, DVec3};

use super::floor_contact::{FloorPoint, Response};
use crate::mesh::ParticleId;
use crate::mesh::geometry::trace;
use crate::sim::damping::weight_in_fit;
use crate::sim::particles::Particles;
use crate::sim::rigid::outer;
use crate::sim::rigid_links::RigidLinks;
use crate::sim::substep::SubstepParticles;

/// The pose is fitted this many times as a step begins, from a first guess that is exact unless it is bent.
const START_FITS: usize = 3;
/// How many times in a substep it is lifted. Lifting one corner may tip another in.
const FLOOR_ROUNDS: usize = 2;
/// In metres: a point this near the floor may be tipped into it.
const FLOOR_MARGIN: f64 = 1e-4;
/// In metres: a depth that is only rounding.
const ROUNDING_DEPTH: f64 = 1e-8;
/// The share of its moments of inertia that is added to each, so that a row of held particles leaves a hinge.
const REGULARIZATION: f64 = 1e-12;

pub(super) struct Cluster {
    members: Vec<Member>,
    /// The sum of their weights.
    weight: f64,
    mass: f64,
    /// At rest, about the centre of those weights.
    inverse_inertia: DMat3,
    /// That centre, measured from the first member as the step began, and the turn from the rest shape.
    center: DVec3,
    rotation: DQuat,
    /// The sum of mass times displacement that the free members would have, were none held.
    unheld_moment: DVec3,
    /// Working memory.
    floor_points: Vec<FloorPoint>,
}

struct Member {
    particle: ParticleId,
    /// Its mass, or far more if it is held.
    weight: f64,
    is_held: bool,
    rest_arm: DVec3,
    // As the step began.
    start: DVec3,
    /// How far it was from its place in the rest shape. That is made up over the step.
    misfit: DVec3,
    /// The lowest displacement that the floor allows.
    lowest: f64,
    /// Its displacement after the last substep.
    previous: DVec3,
    /// The upward velocity that the floor has given it alone.
    floor_push: f64,
    /// What the floor did to the cluster through it, in the last substep.
    floor_impulse: DVec3,
}

/// Where a cluster is, at some share of the step.
#[derive(Clone, Copy)]
struct Placement {
    center: DVec3,
    turn: DMat3,
    remaining: f64,
}

impl Placement {
    #[inline]
    fn arm(&self, member: &Member) -> DVec3 {
        self.turn * member.rest_arm
    }

    /// The displacement that puts a member at the end of its arm.
    #[inline]
    fn goal(&self, member: &Member, arm: DVec3) -> DVec3 {
        self.center + arm - member.start + member.misfit * self.remaining
    }
}

impl Cluster {
    pub fn new(ids: &[ParticleId], rest: &[DVec3], particles: &Particles) -> Self {
        let weight_of = |&particle: &ParticleId| {
            particles.masses[particle] * weight_in_fit(particles.is_held(particle))
        };
        let weight: f64 = ids.iter().map(weight_of).sum();
        let moment: DVec3 = ids.iter().map(|id| rest[*id] * weight_of(id)).sum();
        let member = |id: &ParticleId| Member {
            particle: *id,
            weight: weight_of(id),
            is_held: particles.is_held(*id),
            rest_arm: rest[*id] - moment / weight,
            start: DVec3::ZERO,
            misfit: DVec3::ZERO,
            lowest: 0.0,
            previous: DVec3::ZERO,
            floor_push: 0.0,
            floor_impulse: DVec3::ZERO,
        };
        let members: Vec<_> = ids.iter().map(member).collect();
        let spread = sum_outer(&members, |member| member.rest_arm);
        let inertia = DMat3::IDENTITY * trace(spread) * (1.0 + REGULARIZATION) - spread;
        Self {
            members,
            weight,
            mass: ids.iter().map(|&id| particles.masses[id]).sum(),
            inverse_inertia: inertia.inverse(),
            center: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            unheld_moment: DVec3::ZERO,
            floor_points: Vec::new(),
        }
    }

    pub fn first_particle(&self) -> ParticleId {
        self.members[0].particle
    }

    /// Finds its pose as a step begins. That depends on nothing but the positions, so a reopened body has the same.
    pub fn load(&mut self, positions: &[DVec3], clearance_of: impl Fn(ParticleId) -> f64) {
        let origin = positions[self.first_particle()];
        for member in &mut self.members {
            member.start = positions[member.particle] - origin;
            member.misfit = DVec3::ZERO;
            member.lowest = -clearance_of(member.particle);
            member.previous = DVec3::ZERO;
            member.floor_push = 0.0;
            member.floor_impulse = DVec3::ZERO;
        }
        let starts = self
            .members
            .iter()
            .map(|member| member.start * member.weight);
        self.center = starts.sum::<DVec3>() / self.weight;
        let spread = sum_outer(&self.members, |member| member.rest_arm);
        let gradient =
            sum_outer(&self.members, |member| member.start - self.center) * spread.inverse();
        let x = gradient.x_axis.normalize_or(DVec3::X);
        let y = gradient
            .y_axis
            .reject_from_normalized(x)
            .normalize_or(x.any_orthonormal_vector());
        self.rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
        for _ in 0..START_FITS {
            self.fit(0.0, |_| DVec3::ZERO);
        }
        let placement = self.placement(0.0);
        for member in &mut self.members {
            member.misfit = -placement.goal(member, placement.arm(member));
        }
    }

    /// Follows the prediction and the flesh. `remaining` is the share of the step that is still to come.
    pub fn follow_flesh(&mut self, state: &SubstepParticles, remaining: f64) {
        let displacement = |member: &Member| state.displacement(member.particle).as_dvec3();
        if self.is_held() {
            let free = self.members.iter().filter(|member| !member.is_held);
            self.unheld_moment = free
                .map(|member| displacement(member) * member.weight)
                .sum();
        }
        self.fit(remaining, displacement);
    }

    /// Puts the particles in their places, and links them. `place` is its own among the body's clusters.
    pub fn offer_to_contacts(&self, state: &SubstepParticles, place: usize, remaining: f64) {
        let placement = self.placement(remaining);
        for member in self.members.iter().filter(|member| !member.is_held) {
            let arm = placement.arm(member);
            state.place(member.particle, placement.goal(member, arm).as_vec3a());
            state.rigid.link(member.particle, place, arm.as_vec3a());
        }
        let inverse_inertia = self.inverse_inertia_at(placement).as_mat3().into();
        state.rigid.clusters[place].set_response(
            self.weight.recip() as f32,
            self.mass.recip() as f32,
            inverse_inertia,
        );
    }

    /// Takes the motion that the contacts have given it since then.
    pub fn follow_contacts(&mut self, links: &RigidLinks, place: usize) {
        let [shift, turn] = links.clusters[place]
            .take_motion()
            .map(|part| part.as_dvec3());
        self.move_by(shift, turn);
        self.unheld_moment += shift * self.weight;
    }

    /// Lifts it out of the floor, with Coulomb friction.
    pub fn meet_floor(&mut self, friction: f64, remaining: f64, dt: f64) {
        for round in 0..FLOOR_ROUNDS {
            let placement = self.placement(remaining);
            self.list_floor_points(placement);
            if self
                .floor_points
                .iter()
                .all(|point| point.wanted.y <= ROUNDING_DEPTH)
            {
                return;
            }
            // The first round starts from the last substep's impulses, so at rest it has little to do.
            if round == 0 {
                for point in &mut self.floor_points {
                    point.impulse = self.members[point.member].floor_impulse;
                }
            }
            let mut response = Response {
                inverse_mass: self.weight.recip(),
                inverse_inertia: self.inverse_inertia_at(placement),
                shift: DVec3::ZERO,
                turn: DVec3::ZERO,
            };
            response.solve(&mut self.floor_points, friction);
            self.move_by(response.shift, response.turn);
            for point in &self.floor_points {
                let member = &mut self.members[point.member];
                member.floor_push += point.impulse.y / (member.weight * dt);
                if round == 0 {
                    member.floor_impulse = point.impulse;
                }
                self.unheld_moment += point.impulse;
            }
        }
    }

    fn list_floor_points(&mut self, placement: Placement) {
        self.floor_points.clear();
        for (index, member) in self.members.iter_mut().enumerate() {
            let arm = placement.arm(member);
            let goal = placement.goal(member, arm);
            if goal.y < member.lowest + FLOOR_MARGIN && !member.is_held {
                self.floor_points.push(FloorPoint {
                    member: index,
                    arm,
                    wanted: member.previous.with_y(member.lowest) - goal,
                    impulse: DVec3::ZERO,
                });
            } else {
                member.floor_impulse = DVec3::ZERO;
            }
        }
    }

    /// Puts the particles in their places at the end of a substep, and passes the load on to any that are held.
    pub fn settle(&mut self, state: &SubstepParticles, remaining: f64, dt: f32) {
        let placement = self.placement(remaining);
        let mut load = self.unheld_moment;
        for member in self.members.iter_mut().filter(|member| !member.is_held) {
            member.previous = placement.goal(member, placement.arm(member));
            state.place(member.particle, member.previous.as_vec3a());
            load -= member.previous * member.weight;
        }
        if self.is_held() {
            let held = self.members.iter().filter(|member| member.is_held);
            let share = load / held.clone().count() as f64;
            for member in held {
                state.correct(member.particle, share.as_vec3a(), dt);
            }
        }
    }

    /// Adds what the floor gave it to its particles' own, once the substeps are over.
    pub fn report_floor(&self, state: &SubstepParticles) {
        for member in self.members.iter().filter(|member| member.floor_push > 0.0) {
            state.add_floor_push(member.particle, member.floor_push as f32);
        }
    }

    /// Whether any member is held. Those that are come first.
    fn is_held(&self) -> bool {
        self.members[0].is_held
    }

    fn placement(&self, remaining: f64) -> Placement {
        Placement {
            center: self.center,
            turn: DMat3::from_quat(self.rotation),
            remaining,
        }
    }

    fn inverse_inertia_at(&self, placement: Placement) -> DMat3 {
        placement.turn * self.inverse_inertia * placement.turn.transpose()
    }

    /// Moves it to where it has the momentum that its members would with these displacements.
    fn fit(&mut self, remaining: f64, displacement: impl Fn(&Member) -> DVec3) {
        let placement = self.placement(remaining);
        let mut linear = DVec3::ZERO;
        let mut angular = DVec3::ZERO;
        for member in &self.members {
            let arm = placement.arm(member);
            let pull = (displacement(member) - placement.goal(member, arm)) * member.weight;
            linear += pull;
            angular += arm.cross(pull);
        }
        self.move_by(
            linear / self.weight,
            self.inverse_inertia_at(placement) * angular,
        );
    }

    fn move_by(&mut self, shift: DVec3, turn: DVec3) {
        self.center += shift;
        self.rotation = (DQuat::from_scaled_axis(turn) * self.rotation).normalize();
    }
}

/// The sum of each member's weight, times a vector of it, times its rest arm transposed.
fn sum_outer(members: &[Member], vector: impl Fn(&Member) -> DVec3) -> DMat3 {
    let term = |member: &Member| outer(vector(member) * member.weight, member.rest_arm);
    members.iter().map(term).sum()
}
