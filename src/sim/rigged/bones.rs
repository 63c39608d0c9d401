//! Spring bones: each joint is turned a little by the inertia of all the flesh beyond it.
//!
//! The centre of that flesh trails its place in the pose, and the joint turns toward it. A joint takes those
//! under it along, so a tail's lag grows toward its tip, and no bone changes its length.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::hold::{ParticleHold, firmness_of};
use super::oscillator::{Follower, Oscillator, limited};
use crate::mesh::TetMesh;
use crate::rig::Rig;
use crate::sim::particles::Particles;

/// In radians a second, at the default hold: that of a bone with hardly any flesh, as in an ear.
const LEAST_FREQUENCY: f64 = 30.0;
/// What is added for one that carries the whole body, so that a spine is steadier than a tail.
const FREQUENCY_OF_BULK: f64 = 70.0;
/// In radians: the most that a joint turns from its pose.
const MAX_TURN: f64 = 0.6;

/// The order of these fields is a saved body's.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Bone {
    joint: usize,
    /// The nearest joint over it, which comes earlier among the bones. With none, it does not swing.
    parent: Option<usize>,

    // In the rest shape.
    pivot: DVec3,
    /// That of its own flesh and its children's, and the mean square of that flesh's distance from there.
    center: DVec3,
    gyration_squared: f64,
    /// That flesh's share of the body's mass.
    bulk: f64,
    /// The mean for its own flesh, or 1 if any of that must be just where the pose is.
    hold: f64,

    follower: Follower,
    /// Where its centre was to be at the last step, unless the flesh has jumped since, and how fast that moved.
    last_target: Option<DVec3>,
    target_velocity: DVec3,
    /// About its pivot, as an axis times an angle.
    turn: DVec3,
}

/// Sums over the flesh of a joint.
#[derive(Clone, Copy, Default)]
struct Flesh {
    mass: f64,
    moment: DVec3,
    squares: f64,
}

impl Bone {
    /// One for each joint, with parents first. `binding` takes the rig to the rest shape.
    pub fn all_of(
        rig: &Rig,
        binding: DAffine3,
        mesh: &TetMesh,
        particles: &Particles,
    ) -> Vec<Self> {
        // Sums are taken about a point of the body, so that nothing cancels far from the origin.
        let origin = mesh.bounds().center();
        let mut of_nodes = vec![Flesh::default(); rig.nodes.len()];
        for particle in mesh.particles() {
            let at = mesh.positions()[particle] - origin;
            for each in &particles.rigged[particle].influences.joints {
                let mass = particles.masses[particle] * f64::from(each.weight);
                of_nodes[rig.joints[each.joint as usize].node].add(Flesh {
                    mass,
                    moment: at * mass,
                    squares: at.length_squared() * mass,
                });
            }
        }
        let has_own_flesh: Vec<_> = of_nodes.iter().map(|flesh| flesh.mass > 0.0).collect();
        for (place, node) in rig.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                let flesh = of_nodes[place];
                of_nodes[parent].add(flesh);
            }
        }

        let mut joint_of_node = vec![None; rig.nodes.len()];
        let mut order: Vec<_> = (0..rig.joints.len()).collect();
        order.sort_by_key(|&joint| rig.joints[joint].node);
        let transforms = rig.rest_transforms();
        let total: f64 = particles.masses.iter().sum();
        let mut bones = Vec::new();
        for joint in order {
            let node = rig.joints[joint].node;
            let mut ancestors =
                std::iter::successors(rig.nodes[node].parent, |&over| rig.nodes[over].parent);
            let flesh = of_nodes[node];
            let mass = flesh.mass.max(f64::MIN_POSITIVE);
            let center = flesh.moment / mass;
            bones.push(Self {
                joint,
                parent: ancestors.find_map(|over| joint_of_node[over]),
                pivot: binding.transform_point3(transforms[node].translation),
                center: center + origin,
                gyration_squared: (flesh.squares / mass - center.length_squared()).max(0.0),
                bulk: flesh.mass / total,
                hold: 0.0,
                follower: Follower::default(),
                last_target: None,
                target_velocity: DVec3::ZERO,
                turn: DVec3::ZERO,
            });
            // A joint that only steers, such as one on the floor under the hips, is no bone's parent.
            if has_own_flesh[node] {
                joint_of_node[node] = Some(joint);
            }
        }
        bones
    }

    /// Gives each bone the hold of its flesh. `holds` may be empty.
    pub fn set_holds(bones: &mut [Self], holds: &[ParticleHold], particles: &Particles) {
        let mut masses = vec![0.0; bones.len()];
        let mut sums = vec![0.0; bones.len()];
        let mut is_full = vec![false; bones.len()];
        for ((hold, own), &mass) in holds.iter().zip(&particles.rigged).zip(&particles.masses) {
            for each in &own.influences.joints {
                let joint = each.joint as usize;
                masses[joint] += mass * f64::from(each.weight);
                sums[joint] += mass * f64::from(each.weight) * hold.hold;
                is_full[joint] |= hold.is_full();
            }
        }
        for bone in bones {
            let mean = sums[bone.joint] / masses[bone.joint].max(f64::MIN_POSITIVE);
            bone.hold = if is_full[bone.joint] {
                1.0
            } else {
                mean.min(1.0)
            };
        }
    }

    pub fn joint(&self) -> usize {
        self.joint
    }

    /// Whether one that was read from a saved body names only joints that exist, and has only finite numbers.
    pub fn is_sound(&self, joints: usize) -> bool {
        let sum =
            self.pivot + self.center + self.turn + self.follower.offset + self.follower.velocity;
        self.joint < joints && self.parent < Some(joints) && sum.is_finite()
    }

    /// Has the next step take no notice of how far its target has gone.
    pub fn jump(&mut self) {
        self.last_target = None;
    }

    pub fn halt(&mut self) {
        self.follower = Follower::default();
        self.target_velocity = DVec3::ZERO;
        self.turn = DVec3::ZERO;
    }

    /// Takes it on by a step. `posed` is its joint's transform from the rest shape, `swings` has what those over it
    /// add, and a target that goes further than `teleport` has jumped.
    pub fn advance(&mut self, posed: DAffine3, swings: &[DAffine3], time_step: f64, teleport: f64) {
        let Some(parent) = self.parent.filter(|_| self.hold > 0.0) else {
            self.turn = DVec3::ZERO;
            return;
        };
        let carried = swings[parent] * posed;
        let target = carried.transform_point3(self.center);
        let shift = self.last_target.replace(target).map(|last| target - last);
        if let Some(shift) = shift.filter(|shift| shift.length() <= teleport) {
            self.target_velocity = shift / time_step;
        }
        let frequency = firmness_of(self.hold) * (LEAST_FREQUENCY + FREQUENCY_OF_BULK * self.bulk);
        Oscillator::new(frequency, time_step).advance(&mut self.follower, self.target_velocity);

        // This is the turn that best gives all its flesh that offset.
        let arm = target - carried.transform_point3(self.pivot);
        let inertia = (arm.length_squared() + self.gyration_squared).max(f64::MIN_POSITIVE);
        self.turn = limited(arm.cross(self.follower.offset) / inertia, MAX_TURN);
    }

    /// What it and those over it add to its joint's pose, as a motion in the world.
    pub fn swing(&self, posed: DAffine3, swings: &[DAffine3]) -> DAffine3 {
        let Some(parent) = self.parent.filter(|_| self.hold < 1.0) else {
            return DAffine3::IDENTITY;
        };
        let pivot = (swings[parent] * posed).transform_point3(self.pivot);
        let rotation = DQuat::from_scaled_axis(self.turn);
        DAffine3::from_rotation_translation(rotation, pivot - rotation * pivot) * swings[parent]
    }
}

impl Flesh {
    fn add(&mut self, other: Self) {
        self.mass += other.mass;
        self.moment += other.moment;
        self.squares += other.squares;
    }
}
