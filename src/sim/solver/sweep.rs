//! A block's turns in a frame. For each, its particles are copied to a scratch array and back.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec3;

use super::block::Block;
use super::kernel::{MeasureEdges, Sweep};
use super::particles::{Launch, Particles, Wards};
use super::scratch::Scratch;
use super::{Simd, Substeps};
use crate::mesh::ParticleId;
use crate::sim::reuse::Transient;

/// One thread at a time has a block, so the lock is never contended.
pub(super) type Motions = Transient<Mutex<Wards>>;

impl Block {
    fn motions(&self) -> MutexGuard<'_, Wards> {
        self.motions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn launch(&self, shared: &Particles, launch: impl Fn(ParticleId) -> Launch) {
        self.motions().launch(
            self.wards.iter().map(|slot| self.particles[slot.index()]),
            shared,
            launch,
        );
    }

    /// Each position is split into two floats, so that an edge is as exact as a float can be.
    pub fn measure_edges(&mut self, positions: &[DVec3], scratch: &mut Scratch, simd: Simd) {
        let origin = self
            .particles
            .first()
            .map_or(DVec3::ZERO, |&first| positions[first]);
        for adds in [false, true] {
            for (&particle, slot) in self.particles.iter().zip(&mut scratch.0) {
                let offset = positions[particle] - origin;
                let part = if adds {
                    offset - offset.as_vec3().as_dvec3()
                } else {
                    offset
                };
                *slot = part.as_vec3().extend(0.0).into();
            }
            simd.run(MeasureEdges {
                batches: &mut self.batches,
                scratch,
                adds,
            });
        }
    }

    pub fn sweep(
        &self,
        shared: &Particles,
        scratch: &mut Scratch,
        substep: u32,
        substeps: &Substeps,
    ) {
        let swept = &shared.swept[..];
        self.particles
            .iter()
            .zip(&mut scratch.0)
            .for_each(|(&particle, slot)| swept[particle].copy_to(slot));
        self.motions()
            .advance(&self.wards, scratch, substep, shared.drag, substeps);
        let on_pinned = |slot: usize, force: glam::Vec3| {
            let sum = &shared.forces[self.particles[slot]];
            sum.set(sum.get() + force.extend(0.0));
        };
        substeps.simd.run(Sweep {
            batches: &self.batches,
            scratch,
            dt: substeps.dt,
            on_pinned,
        });
        self.particles
            .iter()
            .zip(&scratch.0)
            .for_each(|(&particle, slot)| swept[particle].copy_from(slot));
    }

    /// After a pass, shares its particles' velocities. After the last, it first finishes the last substep.
    pub fn finish(
        &self,
        shared: &Particles,
        scratch: &mut Scratch,
        ends_frame: bool,
        substeps: &Substeps,
    ) {
        let (mut motions, wards) = (self.motions(), || {
            self.wards
                .iter()
                .map(|&slot| (slot, self.particles[slot.index()]))
        });
        if ends_frame {
            wards().for_each(|(slot, particle)| scratch.put(slot, shared.swept[particle].get()));
            motions.advance(&self.wards, scratch, substeps.count, shared.drag, substeps);
            wards().for_each(|(slot, particle)| shared.swept[particle].set(scratch.at(slot)));
        }
        wards()
            .zip(motions.velocities())
            .for_each(|((_, particle), velocity)| shared.velocities[particle].set(velocity));
    }
}
