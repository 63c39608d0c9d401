//! The nodes of one block of tets, and the particles that they act on.

use glam::{DVec3, Mat3A, Vec3A};
use rustc_hash::FxHashMap;

use super::batch::Model;
use super::need::NodeState;
use super::node::{LooseNode, Node, nodes_at};
use super::scratch::{MAX_PARTICLES, Padded, Points, Scratch};
use super::simd::Simd;
use super::stencils::{Mobility, Stencil, Stencils, Term};
use crate::mesh::{ParticleId, TetId};
use crate::sim::particles::Particles;
use crate::sim::substep::SubstepParticles;

/// A particle on a cut's wall is light if it has less than this share of its heaviest neighbour's mass.
/// It is then given fewer substeps than it needs, and acts softer. It is too small to matter to the
/// flesh around it, and would otherwise set the substeps of all that flesh.
const LIGHT_SHARE: f32 = 0.5;
/// However light, it is given this share of its need, so that it keeps its shape.
const MIN_ENTITLEMENT: f32 = 0.2;

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeBlock {
    /// A particle's place here is its slot in the terms.
    pub particles: Vec<ParticleId>,
    /// These lists have an entry for each node, in the same order.
    pub nodes: Vec<Node>,
    pub stencils: Stencils,
    /// The same for the mesh's shape, if the nodes' relaxed shapes may differ from that.
    meshed: Option<Stencils>,
    /// If it has those, each node's deformation from its relaxed shape. An edit keeps those that it can.
    deformations: Vec<Mat3A>,
    /// The square of the mean natural frequency of the node's tets.
    tet_frequencies: Vec<f32>,
    /// The share of its need that the node is given.
    entitlements: Vec<f32>,
    /// The substeps that the node needed in a frame, as this step began. It is 0 for one that is asleep.
    pub needs: Vec<f32>,
    pub is_awake: bool,
}

/// Solving.
impl NodeBlock {
    /// A node's deformation gradient now.
    #[inline]
    fn deformation(&self, index: usize, positions: &[DVec3]) -> Mat3A {
        let origin = positions[self.nodes[index].particle];
        let mut f = Mat3A::ZERO;
        for term in self.stencils.terms(index) {
            let arm = (positions[self.particles[term.slot as usize]] - origin).as_vec3a();
            let c = term.gradient;
            f += Mat3A::from_cols(arm * c.x, arm * c.y, arm * c.z);
        }
        f
    }

    pub fn state(&self, index: usize, positions: &[DVec3]) -> NodeState {
        self.state_with(index, self.deformation(index, positions))
    }

    #[inline]
    fn state_with(&self, index: usize, deformation: Mat3A) -> NodeState {
        NodeState {
            node: self.nodes[index],
            deformation,
            moduli: self.stencils.moduli(index),
            mobility: self.stencils.mobility(index),
            tet_frequency: self.tet_frequencies[index],
            entitlement: self.entitlements[index],
            last_need: self.needs[index],
        }
    }

    /// Records the shape and the need of each node that is awake, as a step begins.
    pub fn measure(
        &mut self,
        positions: &[DVec3],
        is_awake: impl Fn(ParticleId) -> bool,
        simd: Simd,
    ) {
        if self.nodes.iter().any(|node| is_awake(node.particle)) {
            match self.oversized_lists() {
                None => self.measure_shapes(
                    positions,
                    &mut Scratch::default(),
                    &mut Scratch::default(),
                    simd,
                ),
                Some([mut a, mut b]) => {
                    self.measure_shapes(positions, &mut a[..], &mut b[..], simd);
                }
            }
        }
        self.is_awake = false;
        for index in 0..self.nodes.len() {
            let node = self.nodes[index];
            if !is_awake(node.particle) {
                self.stencils.set_volume(index, 0.0);
                self.needs[index] = 0.0;
                continue;
            }
            let state = self.state_with(index, self.stencils.start(index));
            self.stencils.set_volume(index, node.volume);
            self.needs[index] = state.need();
            self.is_awake = true;
        }
    }

    fn measure_shapes<P: Points + ?Sized>(
        &mut self,
        positions: &[DVec3],
        floats: &mut P,
        remainders: &mut P,
        simd: Simd,
    ) {
        let origin = positions[self.nodes[0].particle];
        for (slot, &particle) in self.particles.iter().enumerate() {
            let offset = positions[particle] - origin;
            let float = offset.as_vec3();
            floats.entries()[slot] = float.extend(0.0).into();
            remainders.entries()[slot] = (offset - float.as_dvec3()).as_vec3().extend(0.0).into();
        }
        self.stencils.measure_starts(floats, remainders, simd);
    }

    /// Moves its particles by their nodes' forces, as those were before the prediction.
    pub fn solve(
        &self,
        state: &SubstepParticles,
        [samples, forces]: &mut [Scratch; 2],
        dt: f32,
        simd: Simd,
    ) {
        match self.oversized_lists() {
            None => self.solve_in(state, samples, forces, dt, simd),
            Some([mut a, mut b]) => self.solve_in(state, &mut a[..], &mut b[..], dt, simd),
        }
    }

    fn solve_in<P: Points + ?Sized>(
        &self,
        state: &SubstepParticles,
        samples: &mut P,
        forces: &mut P,
        dt: f32,
        simd: Simd,
    ) {
        let shared = &state.samples[..];
        for (&particle, sample) in self.particles.iter().zip(samples.entries()) {
            shared[particle].copy_to(sample);
        }
        forces.entries()[..self.particles.len()].fill(Padded::default());

        self.stencils.add_forces(samples, forces, dt, simd);

        let forces = forces.entries().iter().map(|&force| force.into());
        state.apply_forces(self.particles.iter().copied().zip(forces), dt);
    }

    /// Two lists for a block that has too many particles for a scratch array. It takes a particle with
    /// thousands of neighbours, or the like.
    fn oversized_lists(&self) -> Option<[Vec<Padded>; 2]> {
        let count = self.particles.len();
        (count > MAX_PARTICLES).then(|| [(); 2].map(|()| vec![Padded::default(); count]))
    }
}

/// Packing.
impl NodeBlock {
    /// Drops the nodes at the stale particles, which are sorted, and makes those at the `arriving` ones.
    pub(super) fn repack(&mut self, stale: &[ParticleId], arriving: &[ParticleId], model: &Model) {
        let is_kept = |&index: &usize| stale.binary_search(&self.nodes[index].particle).is_err();
        let kept = (0..self.nodes.len())
            .filter(is_kept)
            .map(|index| self.take_out(index));
        let made = arriving
            .iter()
            .flat_map(|&particle| nodes_at(particle, model));
        let mut loose: Vec<_> = kept.chain(made).collect();
        // Nodes of one length waste no lanes. The order depends on no history, so a reopened body
        // sums its forces as it did.
        loose.sort_by_key(|loose| (loose.gradients.len(), loose.node.particle, loose.node.tag));

        *self = Self::default();
        let mut slots = FxHashMap::default();
        for LooseNode {
            node,
            moduli,
            gradients,
            ..
        } in &loose
        {
            let stencil = Stencil {
                volume: node.volume,
                moduli: *moduli,
                mobility: Mobility::default(),
                start: Mat3A::IDENTITY,
            };
            let terms = gradients.iter().map(|&(particle, gradient)| {
                let slot = *slots.entry(particle).or_insert_with(|| {
                    self.particles.push(particle);
                    self.particles.len() as u32 - 1
                });
                Term { gradient, slot }
            });
            self.stencils.push(&stencil, terms);
        }
        self.stencils.shrink_to_fit();
        self.particles.shrink_to_fit();
        self.nodes = loose.iter().map(|loose| loose.node).collect();
        self.tet_frequencies = vec![0.0; loose.len()];
        self.entitlements = vec![1.0; loose.len()];
        self.needs = vec![0.0; loose.len()];
        if model.materials.strains.is_in_use() {
            self.meshed = Some(self.stencils.clone());
            self.deformations = vec![Mat3A::IDENTITY; loose.len()];
            for (index, loose) in loose.iter().enumerate() {
                self.reshape_node(index, loose.deformation, model);
            }
        }
    }

    /// Gives the nodes that have a tet which passes a test their relaxed shapes. Says whether there are any.
    pub(super) fn reshape(&mut self, has_flowed: impl Fn(TetId) -> bool, model: &Model) -> bool {
        let mut has_changed = false;
        for index in 0..self.deformations.len() {
            let particle = self.nodes[index].particle;
            if model.mesh.tets_around(particle).any(&has_flowed) {
                self.reshape_node(index, None, model);
                has_changed = true;
            }
        }
        has_changed
    }

    fn reshape_node(&mut self, index: usize, known: Option<Mat3A>, model: &Model) {
        let Some(meshed) = &self.meshed else {
            return;
        };
        let node = &mut self.nodes[index];
        let deformation = known.unwrap_or_else(|| node.rest_deformation(model).as_mat3().into());
        node.volume = self.stencils.reshape(index, meshed, deformation);
        self.deformations[index] = deformation;
    }

    fn take_out(&self, index: usize) -> LooseNode {
        let named = |term: Term| (self.particles[term.slot as usize], term.gradient);
        let mut node = self.nodes[index];
        if let Some(meshed) = &self.meshed {
            node.volume = meshed.volume(index);
        }
        let stencils = self.meshed.as_ref().unwrap_or(&self.stencils);
        LooseNode {
            node,
            moduli: stencils.moduli(index),
            gradients: stencils.terms(index).map(named).collect(),
            deformation: self.deformations.get(index).copied(),
        }
    }

    /// For each of its particles, the sum of V |c| over its nodes.
    pub(super) fn areas(&self) -> Vec<f32> {
        let mut areas = vec![0.0; self.particles.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            for term in self.stencils.terms(index) {
                areas[term.slot as usize] += node.volume * term.gradient.length();
            }
        }
        areas
    }

    /// Finds how fast each node can vibrate. `areas` are the sums over all blocks, by particle.
    pub(super) fn weigh(&mut self, areas: &[f32], particles: &Particles) {
        let inverse_mass = |&particle: &ParticleId| particles.free_inverse_mass(particle) as f32;
        let inverse_masses: Vec<_> = self.particles.iter().map(inverse_mass).collect();
        let reach_of =
            |slot: u32| inverse_masses[slot as usize] * areas[self.particles[slot as usize]];
        for (index, node) in self.nodes.iter().enumerate() {
            let terms = self.stencils.terms(index);
            let mut weighted_sum = 0.0;
            let mut weight_sum = 0.0;
            for term in terms.clone() {
                let weight = Vec3A::from(term.gradient).length();
                weighted_sum += weight * inverse_masses[term.slot as usize];
                weight_sum += weight;
            }
            self.tet_frequencies[index] = node.tet_stiffness * weighted_sum / weight_sum;
            if node.is_on_wall {
                let mass_of = |term: Term| particles.masses[self.particles[term.slot as usize]];
                let heaviest = terms.clone().map(mass_of).fold(0.0, f64::max);
                let share = (particles.masses[node.particle] / heaviest) as f32;
                self.entitlements[index] = (share / LIGHT_SHARE).sqrt().clamp(MIN_ENTITLEMENT, 1.0);
            }
            let mobility = Mobility::of(terms, reach_of);
            self.stencils.set_mobility(index, mobility);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.stencils.heap_bytes()
            + self.meshed.as_ref().map_or(0, Stencils::heap_bytes)
            + size_of_val(&self.deformations[..])
            + size_of_val(&self.particles[..])
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.tet_frequencies[..])
            + size_of_val(&self.needs[..])
            + size_of_val(&self.entitlements[..])
    }
}
