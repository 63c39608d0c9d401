//! All of one body's nodes, and keeping them up to date through edits.

use glam::DVec3;
use rayon::prelude::*;

use super::batch::Model;
use super::need::NodeState;
use super::node_block::NodeBlock;
use crate::mesh::{ParticleId, distinct};
use crate::sim::parallel::Order;

/// A body with linear tets has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nodes {
    /// One for each block of tets.
    pub blocks: Vec<NodeBlock>,
    /// The order in which the blocks are solved.
    pub order: Order,
    /// For each particle: the block that has its nodes, which is that of its first tet.
    homes: Vec<Option<u32>>,
    /// For each block: the sum of V |c| over its nodes, for each of its particles.
    block_areas: Vec<Vec<f32>>,
    /// Those sums over all blocks, for each particle.
    areas: Vec<f32>,
}

impl Nodes {
    /// Makes the nodes of the stale particles again, after the tets have been packed into blocks.
    pub fn repack(
        &mut self,
        mut stale: Vec<ParticleId>,
        block_count: usize,
        block_of_tet: &[u32],
        model: &Model,
    ) {
        let mesh = model.mesh;
        let particle_count = mesh.positions().len();
        let home_of = |particle: ParticleId| Some(block_of_tet[mesh.tets_around(particle).min()?]);
        self.homes.resize(particle_count, None);
        // When a block of tets is divided, the nodes move with its parts.
        if block_count != self.blocks.len() {
            self.blocks.resize_with(block_count, NodeBlock::default);
            self.block_areas.resize_with(block_count, Vec::new);
            stale.extend(
                mesh.particles()
                    .filter(|&particle| home_of(particle) != self.homes[particle]),
            );
        }
        let stale = distinct(stale);

        // `None` is for a block that nothing enters or leaves.
        let mut arrivals = vec![None::<Vec<ParticleId>>; block_count];
        for &particle in &stale {
            if let Some(old) = self.homes[particle] {
                arrivals[old as usize].get_or_insert_default();
            }
            self.homes[particle] = home_of(particle);
            if let Some(new) = self.homes[particle] {
                arrivals[new as usize]
                    .get_or_insert_default()
                    .push(particle);
            }
        }
        let blocks = self.blocks.par_iter_mut().zip(&mut self.block_areas);
        blocks
            .zip(&arrivals)
            .for_each(|((block, areas), arriving)| {
                if let Some(arriving) = arriving {
                    block.repack(&stale, arriving, model);
                    *areas = block.areas();
                }
            });

        // A node's frequencies depend on the masses and the areas of its particles.
        let mut is_changed = self.sum_areas(particle_count);
        for &particle in &stale {
            is_changed[particle] = true;
        }
        self.blocks
            .par_iter_mut()
            .zip(&arrivals)
            .for_each(|(block, arriving)| {
                if arriving.is_some()
                    || block.particles.iter().any(|&particle| is_changed[particle])
                {
                    block.weigh(&self.areas, model.particles);
                }
            });

        let particles_of = |block: usize| {
            self.blocks[block]
                .particles
                .iter()
                .map(|particle| particle.index())
        };
        self.order
            .arrange(block_count, particle_count, particles_of);
    }

    /// Every node, with the particles at these positions.
    pub fn states(&self, positions: &[DVec3]) -> impl Iterator<Item = NodeState> {
        self.blocks.iter().flat_map(move |block| {
            (0..block.nodes.len()).map(move |index| block.state(index, positions))
        })
    }

    /// What each node needed in the last step, for a saved body.
    pub fn needs(&self) -> Vec<f32> {
        self.blocks
            .iter()
            .flat_map(|block| &block.needs)
            .copied()
            .collect()
    }

    /// An edit to the scene file may have made other nodes, and then the saved needs are of no use.
    pub fn restore_needs(&mut self, needs: &[f32]) {
        let count: usize = self.blocks.iter().map(|block| block.needs.len()).sum();
        if needs.len() == count {
            let places = self.blocks.iter_mut().flat_map(|block| &mut block.needs);
            for (place, &need) in places.zip(needs) {
                *place = need;
            }
        }
    }

    /// Says for each particle whether its area has changed.
    fn sum_areas(&mut self, particle_count: usize) -> Vec<bool> {
        let mut areas = vec![0.0; particle_count];
        for (block, own) in self.blocks.iter().zip(&self.block_areas) {
            for (&particle, area) in block.particles.iter().zip(own) {
                areas[particle] += area;
            }
        }
        let mut earlier = std::mem::replace(&mut self.areas, areas);
        earlier.resize(particle_count, 0.0);
        earlier
            .iter()
            .zip(&self.areas)
            .map(|(old, new)| old != new)
            .collect()
    }

    pub fn heap_bytes(&self) -> usize {
        let blocks: usize = self.blocks.iter().map(NodeBlock::heap_bytes).sum();
        let block_areas: usize = self
            .block_areas
            .iter()
            .map(|areas| size_of_val(&areas[..]))
            .sum();
        blocks + block_areas + size_of_val(&self.homes[..]) + size_of_val(&self.areas[..])
    }
}
