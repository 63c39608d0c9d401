//! Grabs: a damped spring from a patch of flesh to a moving hand.

use std::collections::BTreeMap;

use glam::DVec3;

use super::solver::Spring;
use super::{Body, FRAME};
use crate::mesh::{Blend, ParticleId, TetMesh};

/// In radians a second. A body that hangs from the spring stretches it by g / 50², or 4 mm.
const FREQUENCY: f64 = 50.0;
const DAMPING_RATIO: f64 = 0.7;
/// The hand's top speed, as a share of the body's size each frame, so that a jump is no explosion.
const MAX_STRIDE: f64 = 0.25;

/// Names a grab of one [`Body`]. Once it has let go, calls with its id do nothing.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// let hand = world.body_mut(id).grab(DVec3::new(0.0, 0.1, 0.0), 0.12);
/// world.body_mut(id).move_grab(hand, DVec3::new(0.5, 0.5, 0.0));
/// (0..30).for_each(|_| world.step());
/// world.body_mut(id).release_grab(hand);
/// assert!(world.body(id).center_of_mass().x > 0.2);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GrabId(u32);

#[derive(Clone, Debug)]
struct Grab {
    hand: DVec3,
    target: DVec3,
    stride: f64,
    /// Newtons a metre, enough to deform the flesh however light it is.
    least_stiffness: f64,
    grips: BTreeMap<ParticleId, Grip>,
}

#[derive(Clone, Copy, Debug)]
struct Grip {
    from_hand: DVec3,
    weight: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Grabs {
    all: BTreeMap<GrabId, Grab>,
    made: u32,
}

impl Grabs {
    /// Gives a particle that is being placed the grip that the flesh has there.
    pub fn carry(&mut self, particle: ParticleId, from: &Blend, positions: &[DVec3]) {
        for grab in self.all.values_mut() {
            let weight =
                from.mix(|p, share| grab.grips.get(&p).map_or(0.0, |grip| grip.weight * share));
            let pull =
                |grip: &Grip, p: ParticleId| (grip.from_hand - positions[p]) * grip.weight / weight;
            if weight > 0.0 {
                let pull = from.mix(|p, share| {
                    grab.grips
                        .get(&p)
                        .map_or(DVec3::ZERO, |grip| pull(grip, p) * share)
                });
                grab.grips.insert(
                    particle,
                    Grip {
                        from_hand: from.of(positions) + pull,
                        weight,
                    },
                );
            }
        }
    }

    pub fn particles(&self) -> impl Iterator<Item = ParticleId> + '_ {
        self.all
            .values()
            .flat_map(|grab| grab.grips.keys().copied())
    }

    pub fn drop_removed(&mut self, mesh: &TetMesh) {
        for grab in self.all.values_mut() {
            grab.grips
                .retain(|&particle, _| mesh.has_particle(particle));
        }
    }

    /// Moves each hand for one frame, and gives its springs. `load` is the mass of a particle's piece.
    pub fn advance(
        &mut self,
        positions: &[DVec3],
        masses: &[f64],
        mut load: impl FnMut(ParticleId) -> f64,
        mut add: impl FnMut(Spring),
    ) {
        for grab in self.all.values_mut() {
            let stride = (grab.target - grab.hand).clamp_length_max(grab.stride);
            let gripped: f64 = grab
                .grips
                .iter()
                .map(|(&particle, grip)| masses[particle] * grip.weight)
                .sum();
            for (&particle, grip) in &grab.grips {
                let (mass, share) = (load(particle), masses[particle] * grip.weight / gripped);
                let stiffness = (mass * FREQUENCY * FREQUENCY).max(grab.least_stiffness);
                add(Spring {
                    particle,
                    start: (grab.hand + grip.from_hand - positions[particle]).as_vec3a(),
                    velocity: (stride / FRAME).as_vec3a(),
                    stiffness: (share * stiffness) as f32,
                    damping: (share * 2.0 * DAMPING_RATIO * (mass * stiffness).sqrt()) as f32,
                });
            }
            grab.hand += stride;
        }
    }
}

impl Body {
    /// Takes hold of the flesh within `radius` of the particle nearest `point`.
    pub fn grab(&mut self, point: DVec3, radius: f64) -> GrabId {
        let grip = |(particle, weight)| {
            (
                particle,
                Grip {
                    from_hand: self.positions[particle] - point,
                    weight,
                },
            )
        };
        let size = self.mesh.bounds().size().length();
        let grab = Grab {
            hand: point,
            target: point,
            stride: MAX_STRIDE * size,
            least_stiffness: 4.0 * self.materials.base.young * radius.max(0.01 * size).min(size),
            grips: self.patch(point, radius).into_iter().map(grip).collect(),
        };
        let id = GrabId(self.grabs.made);
        self.grabs.made += 1;
        self.grabs.all.insert(id, grab);
        id
    }

    /// Pulls the point that was grabbed toward `target`.
    pub fn move_grab(&mut self, grab: GrabId, target: DVec3) {
        if let Some(grab) = self.grabs.all.get_mut(&grab).filter(|_| target.is_finite()) {
            grab.target = target;
        }
    }

    /// Lets go.
    pub fn release_grab(&mut self, grab: GrabId) {
        self.grabs.all.remove(&grab);
    }
}
