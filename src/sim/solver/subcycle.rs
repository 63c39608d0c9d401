//! Subcycling: the stiff, fine or squeezed parts of a body take shorter steps within each substep.
//!
//! This is the local time-stepping of Diaz and Grote (2009). A level starts its particles from rest,
//! holds the forces from outside it steady, and runs its own stencils for about one outer step. How
//! far a particle has then gone gives the steady acceleration that would have taken it there, and
//! the outer step uses that. Slow motion passes through unchanged, and vibrations that the outer
//! step could not follow are slowed until it can. Equilibrium and momentum are kept exactly, and
//! contacts and constraints see only ordinary substeps.

use glam::{Mat3, Mat3A, Vec4};

use super::levels::{Levels, NODE_SHARE, SPAN, TET_SHARE};
use crate::mesh::geometry::signed_volume;
use crate::mesh::{ParticleId, TetId};
use crate::sim::elements::{
    Elements, Mobility, Model, Moduli, Padded, Simd, Stencil, Stencils, Term, weighted_gradients,
};
use crate::sim::reuse::refill;
use crate::sim::substep::{LOOKAHEAD, SubstepParticles};

/// The sweep acts on a tet as if a spring were in series with it, which gives this many times as far for
/// each unit of its (ω dt)². It is fitted to stiff slabs at the root of a soft beam.
const SWEEP_COMPLIANCE: f32 = 0.35;

/// One body's levels, made afresh for each step.
#[derive(Default)]
pub(crate) struct Subcycles {
    /// Those of the deepest level come first, so each level's are the start of this list.
    particles: Vec<ParticleId>,
    /// The first `level_count` are in use. The rest are kept for their memory.
    levels: Vec<Level>,
    level_count: usize,
    /// For each of `particles`: 1 if it is free and 0 if it is held, and what turns a force on it
    /// into its entry among the accelerations. A held particle's entry is the force itself.
    freedoms: Vec<f32>,
    inverse_masses: Vec<f32>,
    samples: Vec<Padded>,
    accelerations: Vec<Padded>,

    // Working memory for building the levels.
    /// For each of the body's particles: the depth of its deepest node, and its place in `particles`.
    depths: Vec<u8>,
    slots: Vec<Option<u32>>,
    tets: Vec<DeepTet>,
    areas: Vec<f32>,
}

/// A tet that is on a level.
struct DeepTet {
    tet: TetId,
    /// The outermost level is at depth 1.
    depth: u8,
}

#[derive(Default)]
struct Level {
    stencils: Stencils,
    /// The stencils from this one on are tets.
    first_tet: usize,
    particle_count: usize,
    steps: u32,
    dt: f32,
    /// For each particle: how far it has gone from rest, and how far in the last step.
    offsets: Vec<Vec4>,
    strides: Vec<Vec4>,
    samples: Vec<Padded>,
    forces: Vec<Padded>,
}

/// Building.
impl Subcycles {
    /// Takes the nodes that are on these levels away from the elements for one step, and backs up the
    /// tets between them. `dt` is the length of a substep.
    pub fn build(&mut self, plan: &Levels, elements: &mut Elements, model: &Model, dt: f32) {
        self.level_count = plan.as_slice().len();
        if self.level_count == 0 {
            return;
        }
        if self.levels.len() < self.level_count {
            self.levels.resize_with(self.level_count, Level::default);
        }
        let mut level_dt = dt;
        for (level, planned) in self.levels.iter_mut().zip(plan.as_slice()) {
            level_dt *= SPAN / planned.steps as f32;
            level.steps = planned.steps;
            level.dt = level_dt;
            level.stencils.clear();
        }

        self.choose_tets(plan, elements, model);
        self.particles.clear();
        refill(&mut self.slots, self.depths.iter().map(|_| None));
        for depth in (1..=self.level_count as u8).rev() {
            self.take_nodes(depth, plan, elements);
            self.add_tets(depth, model, dt);
        }
        self.weigh(model);
    }

    /// A tet is as deep as the shallowest of its corners.
    fn choose_tets(&mut self, plan: &Levels, elements: &Elements, model: &Model) {
        refill(&mut self.depths, model.particles.masses.iter().map(|_| 0));
        for block in &elements.nodes.blocks {
            for (node, &need) in block.nodes.iter().zip(&block.needs) {
                let depth = &mut self.depths[node.particle];
                *depth = plan.depth_of(need).max(*depth);
            }
        }
        self.tets.clear();
        for block in &elements.blocks {
            block.find_deep_tets(&self.depths, |tet, depth| {
                self.tets.push(DeepTet { tet, depth });
            });
        }
    }

    fn take_nodes(&mut self, depth: u8, plan: &Levels, elements: &mut Elements) {
        let level = &mut self.levels[usize::from(depth) - 1];
        for block in &mut elements.nodes.blocks {
            for (index, node) in block.nodes.iter().enumerate() {
                if plan.depth_of(block.needs[index]) != depth {
                    continue;
                }
                let stencil = Stencil {
                    volume: node.volume,
                    moduli: block.stencils.moduli(index),
                    mobility: block.stencils.mobility(index).scaled(NODE_SHARE.recip()),
                    start: block.stencils.start(index),
                };
                let terms = block.stencils.terms(index).map(|term| Term {
                    slot: slot_of(
                        block.particles[term.slot as usize],
                        &mut self.slots,
                        &mut self.particles,
                    ),
                    ..term
                });
                level.stencils.push(&stencil, terms);
                block.stencils.set_volume(index, 0.0);
            }
        }
        level.first_tet = level.stencils.len();
    }

    /// A tet stays in the implicit sweep, whose damping is all that calms slivers under a sudden load.
    /// Its level makes up only the stiffness that the sweep loses in substeps of this length.
    fn add_tets(&mut self, depth: u8, model: &Model, dt: f32) {
        let level = &mut self.levels[usize::from(depth) - 1];
        let mesh = model.mesh;
        for &DeepTet { tet, .. } in self.tets.iter().filter(|deep| deep.depth == depth) {
            let material = model.materials.of(mesh.tet_tag(tet));
            let corners = mesh.corners(tet);
            let points = model.relaxed_points(tet, corners, &material);
            let volume = signed_volume(points);
            let gradients =
                weighted_gradients(points).map(|gradient| (gradient / volume).as_vec3());
            let positions = &model.particles.positions;
            let mut start = Mat3::ZERO;
            for (corner, c) in corners.into_iter().zip(gradients).skip(1) {
                let arm = (positions[corner] - positions[corners[0]]).as_vec3();
                start += Mat3::from_cols(arm * c.x, arm * c.y, arm * c.z);
            }
            let moduli = Moduli::of_tets(&material);
            let mobilities = corners.into_iter().zip(gradients).map(|(corner, c)| {
                model.particles.free_inverse_mass(corner) as f32 * c.length_squared()
            });
            let frequency_squared = (moduli.demand() * volume) as f32 * mobilities.sum::<f32>();
            let give = SWEEP_COMPLIANCE * frequency_squared * dt * dt;
            let stencil = Stencil {
                volume: volume as f32 * give / (1.0 + give),
                moduli: moduli.single(),
                mobility: Mobility::default(),
                start: Mat3A::from(start),
            };
            let terms = corners
                .into_iter()
                .zip(gradients)
                .map(|(corner, gradient)| Term {
                    gradient,
                    slot: slot_of(corner, &mut self.slots, &mut self.particles),
                });
            level.stencils.push(&stencil, terms);
        }
        level.particle_count = self.particles.len();
    }

    /// Gives the particles their masses, and the tets their mobilities.
    fn weigh(&mut self, model: &Model) {
        let free_inverse_mass =
            |&particle: &ParticleId| model.particles.free_inverse_mass(particle) as f32;
        refill(
            &mut self.inverse_masses,
            self.particles.iter().map(free_inverse_mass),
        );

        let levels = &mut self.levels[..self.level_count];
        refill(&mut self.areas, self.particles.iter().map(|_| 0.0));
        for level in &*levels {
            for index in level.first_tet..level.stencils.len() {
                for term in level.stencils.terms(index) {
                    self.areas[term.slot as usize] +=
                        level.stencils.volume(index) * term.gradient.length();
                }
            }
        }
        let reach_of =
            |slot: u32| self.inverse_masses[slot as usize] * self.areas[slot as usize] / TET_SHARE;
        for level in levels {
            for index in level.first_tet..level.stencils.len() {
                let mobility = Mobility::of(level.stencils.terms(index), reach_of);
                level.stencils.set_mobility(index, mobility);
            }
        }

        refill(
            &mut self.freedoms,
            self.inverse_masses
                .iter()
                .map(|&inverse_mass| f32::from(inverse_mass > 0.0)),
        );
        for (inverse_mass, freedom) in self.inverse_masses.iter_mut().zip(&self.freedoms) {
            *inverse_mass += 1.0 - freedom;
        }
    }
}

/// A particle's place in the list, which it joins if it is not there yet.
fn slot_of(
    particle: ParticleId,
    slots: &mut [Option<u32>],
    particles: &mut Vec<ParticleId>,
) -> u32 {
    *slots[particle].get_or_insert_with(|| {
        particles.push(particle);
        particles.len() as u32 - 1
    })
}

/// What all levels read.
#[derive(Clone, Copy)]
struct Masses<'a> {
    freedoms: &'a [f32],
    inverse_masses: &'a [f32],
    simd: Simd,
}

/// Solving.
impl Subcycles {
    /// Adds the levels' response to a substep, after the prediction and the other nodes.
    pub fn solve(&mut self, state: &SubstepParticles, dt: f32, simd: Simd) {
        // What has acted so far is the difference from coasting.
        let acceleration_so_far = |particle: ParticleId| {
            let velocity = state.velocities[particle].get();
            let coasted = state.samples[particle].get() + velocity * ((1.0 - LOOKAHEAD) * dt);
            ((state.displacements[particle].get() - coasted) / (dt * dt)).with_w(0.0)
        };
        let outer = self.particles.iter().zip(&self.freedoms);
        let outer =
            outer.map(|(&particle, &freedom)| (acceleration_so_far(particle) * freedom).to_array());
        refill(&mut self.accelerations, outer);
        let samples = self
            .particles
            .iter()
            .map(|&particle| state.samples[particle].get().to_array());
        refill(&mut self.samples, samples);

        let masses = Masses {
            freedoms: &self.freedoms,
            inverse_masses: &self.inverse_masses,
            simd,
        };
        run(
            &mut self.levels[..self.level_count],
            &self.samples,
            &mut self.accelerations,
            masses,
        );

        let forces = self.particles.iter().enumerate().map(|(slot, &particle)| {
            let change = Vec4::from(self.accelerations[slot])
                - acceleration_so_far(particle) * self.freedoms[slot];
            (particle, change / self.inverse_masses[slot])
        });
        state.apply_forces(forces, dt);
    }
}

/// Runs the first of these levels from rest at `starts`, and those inside it. The accelerations
/// from outside it are replaced by the steady ones that would have the same effect.
fn run(levels: &mut [Level], starts: &[Padded], accelerations: &mut [Padded], masses: Masses) {
    let Some((level, inner)) = levels.split_first_mut() else {
        return;
    };
    let count = level.particle_count;
    let starts = &starts[..count];
    let accelerations = &mut accelerations[..count];
    refill(&mut level.offsets, std::iter::repeat_n(Vec4::ZERO, count));
    refill(&mut level.strides, std::iter::repeat_n(Vec4::ZERO, count));
    refill(&mut level.samples, starts.iter().copied());
    refill(
        &mut level.forces,
        std::iter::repeat_n(Padded::default(), count),
    );

    let dt2 = level.dt * level.dt;
    for step in 0..level.steps {
        level.stencils.add_forces(
            &level.samples[..],
            &mut level.forces[..],
            level.dt,
            masses.simd,
        );
        // From here on, the list of forces holds accelerations.
        for ((entry, &outer), &inverse_mass) in level
            .forces
            .iter_mut()
            .zip(&*accelerations)
            .zip(masses.inverse_masses)
        {
            *entry = (Vec4::from(*entry) * inverse_mass + Vec4::from(outer)).into();
        }
        run(inner, &level.samples, &mut level.forces, masses);

        // A leapfrog from rest begins with half a kick.
        let kick = if step == 0 { dt2 / 2.0 } else { dt2 };
        for (slot, &start) in starts.iter().enumerate() {
            let stride =
                level.strides[slot] + Vec4::from(std::mem::take(&mut level.forces[slot])) * kick;
            level.strides[slot] = stride;
            level.offsets[slot] += stride;
            let ahead = level.offsets[slot] + stride * LOOKAHEAD;
            level.samples[slot] = (Vec4::from(start) + ahead * masses.freedoms[slot]).into();
        }
    }

    let per_offset = 2.0 / (dt2 * (level.steps * level.steps) as f32);
    for (acceleration, &offset) in accelerations.iter_mut().zip(&level.offsets) {
        *acceleration = (offset * per_offset).into();
    }
}
