//! A rig's part in a step: moving the targets and the goals, and tying the particles to those.

use glam::{DAffine3, DVec3};

use super::bones::Bone;
use super::hold::{ParticleHold, bearing_of, lag_of};
use super::state::Driver;
use crate::mesh::ParticleId;
use crate::sim::body::Body;
use crate::sim::settings::Settings;
use crate::sim::substep::Spring;

/// Flesh whose target goes further in a step than this many times the body's size is put there at once.
const TELEPORT_DISTANCE: f64 = 2.0;
/// A target that goes less than this share of that size in a step wakes nothing, so a held pose can sleep.
const STILL_SHIFT: f64 = 1e-9;

/// Takes each driven body's pose on by a step, and wakes the flesh that this moves.
pub(crate) fn drive_rigs(bodies: &mut [Body], settings: &Settings) {
    for body in bodies.iter_mut().filter(|body| body.is_driven()) {
        body.measure_holds();
        advance_clip(body, settings.time_step);
        move_goals(body, settings.time_step);
    }
}

fn advance_clip(body: &mut Body, time_step: f64) {
    let Some(rig) = &mut body.rig else {
        return;
    };
    let Driver::Clip { index, mut seconds } = rig.driver else {
        return;
    };
    seconds += time_step;
    let duration = rig.rig.clips[index].duration();
    let has_looped = duration > 0.0 && seconds > duration;
    if has_looped {
        seconds %= duration;
        jump_to_start(body, index, duration);
    }
    if let Some(rig) = &mut body.rig {
        rig.driver = Driver::Clip { index, seconds };
        rig.sample(index, seconds);
    }
}

/// A clip that ends elsewhere than it starts takes the flesh back with it, rather than flinging it there.
fn jump_to_start(body: &mut Body, clip: usize, duration: f64) {
    let Some(rig) = &mut body.rig else {
        return;
    };
    if rig.rig.clips[clip].ends_as_it_starts() {
        return;
    }
    rig.sample(clip, duration);
    let ends = body.posed_targets();
    if let Some(rig) = &mut body.rig {
        rig.sample(clip, 0.0);
    }
    body.jump_from(&ends);
}

fn move_goals(body: &mut Body, time_step: f64) {
    let Body {
        mesh,
        particles,
        pieces,
        integrator,
        rig: Some(rig),
        rest,
        ..
    } = body
    else {
        return;
    };
    let teleport = TELEPORT_DISTANCE * rest.size;
    rig.follow_pose(|bone, posed, swings| bone.advance(posed, swings, time_step, teleport));
    let holds = integrator.holds.as_deref().unwrap_or_default();
    let is_measured = pieces.is_measured();
    let mut has_teleported = false;
    // Most particles have the hold of the one before.
    let mut last_hold = 0.0;
    let mut oscillator = None;
    for particle in mesh.particles() {
        let piece = pieces.labels.of_particle(particle);
        if !rig.drives(piece) {
            continue;
        }
        let own = &mut particles.rigged[particle];
        let target = rig.target(mesh.positions()[particle], &own.influences);
        let mut shift = target - particles.targets[particle];
        particles.targets[particle] = target;
        let hold = holds.get(particle.index()).copied().unwrap_or_default();
        if hold.hold != last_hold {
            last_hold = hold.hold;
            oscillator = hold.oscillator(time_step);
        }
        let Some(oscillator) = &oscillator else {
            continue;
        };
        if is_measured && shift.length() > STILL_SHIFT * rest.size {
            pieces.states[piece].wake();
        }
        if shift.length() > teleport {
            particles.positions[particle] += shift;
            particles.travel += shift.length();
            shift = DVec3::ZERO;
            has_teleported = true;
        }

        oscillator.advance(&mut own.follower, shift / time_step);
        let lag = lag_of(own.follower.offset, own.bone_distance, rest.size);
        own.stride = shift + lag - own.lag;
        own.lag = lag;
        if hold.is_full() && particles.holders[particle].is_none() {
            particles.velocities[particle] = shift / time_step;
        }
    }
    if has_teleported {
        body.mark_changed();
    }
}

/// Ties each particle that a rig drives to its goal, for one step.
pub(in crate::sim) fn load_springs(body: &mut Body, settings: &Settings) {
    if !body.is_driven() {
        return;
    }
    let integrator = &mut *body.integrator;
    let holds = integrator.holds.as_deref().unwrap_or_default();
    for particle in body.mesh.particles() {
        let piece = body.pieces.state_of(particle);
        if !piece.is_driven || piece.is_asleep || holds[particle].hold == 0.0 {
            continue;
        }
        let hold = holds[particle];
        let own = &body.particles.rigged[particle];
        let mass = body.particles.masses[particle];
        let tracking = hold.tracking(own.bone_distance, body.rest.size);
        // The spring is stretched in advance by as much as the weight that it bears would stretch it.
        let lift = -settings.gravity * bearing_of(hold.hold) / tracking.stiffness;
        let goal = body.particles.targets[particle] + own.lag;
        let start = goal - own.stride + lift - body.particles.positions[particle];
        integrator.loads.springs.push(Spring {
            particle,
            start: start.as_vec3a(),
            velocity: (own.stride / settings.time_step).as_vec3a(),
            stiffness: (mass * tracking.stiffness) as f32,
            damping: (mass * tracking.damping) as f32,
        });
    }
    integrator.loads.sort();
}

impl Body {
    /// Whether a clip or a program says where its joints are.
    pub(crate) fn is_driven(&self) -> bool {
        self.driving_rig().is_some()
    }

    pub(in crate::sim) fn measure_holds(&mut self) {
        if self.integrator.holds.is_none() {
            let holds = ParticleHold::all_of(&self.model());
            if let Some(rig) = &mut self.rig {
                Bone::set_holds(&mut rig.bones, &holds, &self.particles);
            }
            self.integrator.holds = Some(holds);
        }
    }

    /// Each particle's target in the rig's present pose.
    fn posed_targets(&mut self) -> Vec<DVec3> {
        let Some(rig) = &mut self.rig else {
            return Vec::new();
        };
        rig.follow_pose(|bone, _, _| bone.jump());
        let particles = self.mesh.positions().iter().zip(&self.particles.rigged);
        particles
            .map(|(&rest, own)| rig.target(rest, &own.influences))
            .collect()
    }

    /// Moves the flesh that is driven, at once, by as much as the present pose differs from one with these targets.
    pub(super) fn jump_from(&mut self, earlier: &[DVec3]) {
        let later = self.posed_targets();
        let mut furthest = 0.0f64;
        for particle in self.mesh.particles() {
            if self.is_limp(self.piece_of(particle)) {
                continue;
            }
            let shift = later[particle] - earlier[particle];
            self.particles.targets[particle] += shift;
            if !self.particles.is_held(particle) {
                self.particles.positions[particle] += shift;
                furthest = furthest.max(shift.length());
            }
        }
        self.particles.travel += furthest;
        self.mark_changed();
    }

    /// Takes the rig along when the body has been moved by hand.
    pub(crate) fn move_rig(&mut self, motion: DAffine3) {
        let Some(rig) = &mut self.rig else {
            return;
        };
        rig.placement = motion * rig.placement;
        rig.follow_pose(|bone, _, _| bone.jump());
        for target in &mut self.particles.targets {
            *target = motion.transform_point3(*target);
        }
    }

    /// Where the pose puts each particle, while a rig drives it.
    pub(crate) fn targets(&self) -> &[DVec3] {
        &self.particles.targets
    }

    /// How much a particle follows its target: from 0, if it is limp, to 1.
    pub(crate) fn bearing_at(&self, particle: ParticleId) -> f64 {
        let hold_of = |tet| self.materials.of(self.mesh.tet_tag(tet)).hold;
        if !self.mesh.has_particle(particle) || self.is_limp(self.piece_of(particle)) {
            return 0.0;
        }
        let hold = if self.materials.regions.is_empty() {
            self.materials.base.hold
        } else {
            self.mesh
                .tets_around(particle)
                .map(hold_of)
                .fold(0.0, f64::max)
        };
        bearing_of(hold)
    }
}
