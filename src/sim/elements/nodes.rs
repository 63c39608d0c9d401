//! All of one body's nodes, and keeping them up to date through edits.

use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::batch::Model;
use super::need::NodeState;
use super::node_block::NodeBlock;
use crate::mesh::{ParticleId, TetId, distinct};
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
    /// For each particle: what each block adds to its area, in the order of the blocks.
    shares: Vec<SmallVec<[AreaShare; 2]>>,
    /// For each particle: the sum of V |c| over all nodes.
    areas: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct AreaShare {
    block: u32,
    area: f32,
}

impl Nodes {
    /// Makes the nodes of the stale particles again, after the tets have been packed into blocks.
    /// Those of the `reblocked` particles move with their first tets, if those are now in other blocks.
    pub fn repack(
        &mut self,
        mut stale: Vec<ParticleId>,
        reblocked: Vec<ParticleId>,
        block_count: usize,
        block_of_tet: &[u32],
        model: &Model,
    ) {
        let mesh = model.mesh;
        let particle_count = mesh.positions().len();
        self.homes.resize(particle_count, None);
        self.shares.resize_with(particle_count, SmallVec::new);
        self.areas.resize(particle_count, 0.0);
        self.blocks.resize_with(block_count, NodeBlock::default);
        let home_of = |particle: ParticleId| Some(block_of_tet[mesh.tets_around(particle).min()?]);
        let has_moved = |&particle: &ParticleId| home_of(particle) != self.homes[particle];
        stale.extend(reblocked.into_iter().filter(has_moved));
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
        let repacked: Vec<_> = (0..block_count)
            .filter(|&b| arrivals[b].is_some())
            .collect();
        self.remove_areas(&repacked);
        let blocks = self.blocks.iter_mut().zip(&arrivals);
        let blocks: Vec<_> = blocks
            .filter_map(|(block, new)| Some((block, new.as_ref()?)))
            .collect();
        blocks
            .into_par_iter()
            .for_each(|(block, arriving)| block.repack(&stale, arriving, model));
        self.weigh(&repacked, stale, model);
    }

    /// Takes afresh the relaxed shape of each node that has a tet which passes a test.
    pub fn reshape(&mut self, has_flowed: impl Fn(TetId) -> bool + Sync, model: &Model) {
        let blocks = self.blocks.par_iter_mut().enumerate();
        let reshaped: Vec<_> = blocks
            .filter_map(|(index, block)| block.reshape(&has_flowed, model).then_some(index))
            .collect();
        self.remove_areas(&reshaped);
        self.weigh(&reshaped, Vec::new(), model);
    }

    fn remove_areas(&mut self, blocks: &[usize]) {
        for &block in blocks {
            for &particle in &self.blocks[block].particles {
                self.shares[particle].retain(|share| share.block != block as u32);
            }
        }
    }

    /// A node's frequencies depend on the masses and the areas of its particles. This finds them again,
    /// after these blocks have changed, and the masses of these particles.
    fn weigh(&mut self, changed: &[usize], reweighed: Vec<ParticleId>, model: &Model) {
        let mut needs_weighing = vec![false; self.blocks.len()];
        for &block in changed {
            needs_weighing[block] = true;
        }
        for particle in self.add_areas(changed).into_iter().chain(reweighed) {
            for share in &self.shares[particle] {
                needs_weighing[share.block as usize] = true;
            }
        }
        let blocks = self.blocks.iter_mut().zip(needs_weighing);
        let blocks: Vec<_> = blocks
            .filter_map(|(block, needs)| needs.then_some(block))
            .collect();
        blocks
            .into_par_iter()
            .for_each(|block| block.weigh(&self.areas, model.particles));
    }

    pub(super) fn order_blocks(&mut self, particle_count: usize) {
        let particles_of = |block: usize| {
            self.blocks[block]
                .particles
                .iter()
                .map(|particle| particle.index())
        };
        self.order
            .arrange(self.blocks.len(), particle_count, particles_of);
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

    /// Takes in the shares of blocks that have been repacked. Gives the particles whose areas have changed.
    fn add_areas(&mut self, blocks: &[usize]) -> Vec<ParticleId> {
        for &index in blocks {
            let block = index as u32;
            let nodes = &self.blocks[index];
            for (&particle, area) in nodes.particles.iter().zip(nodes.areas()) {
                let shares = &mut self.shares[particle];
                let place = shares.partition_point(|share| share.block < block);
                shares.insert(place, AreaShare { block, area });
            }
        }
        let mut changed = Vec::new();
        for &particle in blocks
            .iter()
            .flat_map(|&block| &self.blocks[block].particles)
        {
            let area: f32 = self.shares[particle].iter().map(|share| share.area).sum();
            if self.areas[particle] != area {
                self.areas[particle] = area;
                changed.push(particle);
            }
        }
        changed
    }

    pub fn heap_bytes(&self) -> usize {
        let blocks: usize = self.blocks.iter().map(NodeBlock::heap_bytes).sum();
        blocks
            + size_of_val(&self.shares[..])
            + size_of_val(&self.homes[..])
            + size_of_val(&self.areas[..])
    }
}
