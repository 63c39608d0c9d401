//! All of one body's blocks, and keeping them up to date through edits.

use rayon::prelude::*;

use super::batch::Model;
use super::block::Block;
use super::nodes::Nodes;
use super::partition;
use super::scratch::Slot;
use crate::mesh::{Bounds, Changes, ParticleId, TetId, TetMesh};
use crate::sim::material::Element;
use crate::sim::parallel::Order;
use crate::sim::particles::Particles;
use crate::sim::settings::FRAME;

/// One body's tets, packed into blocks.
#[derive(Clone, Debug)]
pub(crate) struct Elements {
    pub blocks: Vec<Block>,
    /// The order in which the blocks are solved.
    pub order: Order,
    pub nodes: Nodes,
    /// How many tets a block is meant to have.
    pub(super) block_size: usize,
    block_of_tet: Vec<u32>,
    /// Whether the orders and the blocks' owned particles are up to date. Only a step needs them.
    is_ordered: bool,
}

impl Elements {
    /// They need a [`repack`](Self::repack) before they are solved.
    pub fn unpacked(mesh: &TetMesh) -> Self {
        Self {
            blocks: vec![Block::unpacked(mesh.tets().collect())],
            order: Order::default(),
            nodes: Nodes::default(),
            block_size: partition::block_size(mesh.tet_count()),
            block_of_tet: vec![0; mesh.tet_slots()],
            is_ordered: false,
        }
    }

    /// Elements whose blocks are packed already, and have each tet once.
    pub(super) fn of_blocks(blocks: Vec<Block>, block_size: usize, model: &Model) -> Self {
        let mesh = model.mesh;
        let mut block_of_tet = vec![0; mesh.tet_slots()];
        for (index, block) in blocks.iter().enumerate() {
            for &tet in &block.tets {
                block_of_tet[tet] = index as u32;
            }
        }
        let mut elements = Self {
            blocks,
            order: Order::default(),
            nodes: Nodes::default(),
            block_size,
            block_of_tet,
            is_ordered: false,
        };
        elements.repack_nodes(mesh.particles().collect(), Vec::new(), model);
        elements
    }

    /// Has the next repack take this tet's shape, material and masses afresh.
    pub fn invalidate(&mut self, tet: TetId) {
        self.blocks[self.block_of_tet[tet] as usize].stale.push(tet);
    }

    /// Puts each new tet in its parent's block, and invalidates all that an edit touched.
    pub fn follow(&mut self, changes: &Changes) {
        for &(tet, parent) in &changes.tets_added {
            debug_assert_eq!(tet.index(), self.block_of_tet.len());
            let block = self.block_of_tet[parent];
            self.block_of_tet.push(block);
            self.blocks[block as usize].tets.push(tet);
            self.invalidate(tet);
        }
        for &tet in changes.tets_changed.iter().chain(&changes.tets_removed) {
            self.invalidate(tet);
        }
    }

    /// Packs the stale tets again, and the nodes of these particles.
    pub fn repack(&mut self, particles: Vec<ParticleId>, model: &Model) {
        debug_assert_eq!(self.block_of_tet.len(), model.mesh.tet_slots());
        let reblocked = self.divide_overgrown_blocks(model.mesh);
        let stale: Vec<_> = self
            .blocks
            .iter_mut()
            .filter(|block| !block.stale.is_empty())
            .collect();
        stale.into_par_iter().for_each(|block| block.repack(model));
        self.is_ordered = false;
        self.repack_nodes(particles, reblocked, model);
    }

    /// Takes afresh the relaxed shapes of the tets that pass a test, and of their nodes.
    pub fn reshape(&mut self, has_flowed: impl Fn(TetId) -> bool + Sync, model: &Model) {
        self.blocks
            .par_iter_mut()
            .for_each(|block| block.reshape(&has_flowed, model));
        self.nodes.reshape(&has_flowed, model);
    }

    pub fn block_of(&self, tet: TetId) -> usize {
        self.block_of_tet[tet] as usize
    }

    fn repack_nodes(&mut self, stale: Vec<ParticleId>, reblocked: Vec<ParticleId>, model: &Model) {
        match model.materials.base.element {
            Element::Linear => self.nodes = Nodes::default(),
            Element::Smoothed => {
                self.nodes.repack(
                    stale,
                    reblocked,
                    self.blocks.len(),
                    &self.block_of_tet,
                    model,
                );
            }
        }
    }

    /// Gives the particles that the divided blocks had.
    fn divide_overgrown_blocks(&mut self, mesh: &TetMesh) -> Vec<ParticleId> {
        let mut particles = Vec::new();
        for index in 0..self.blocks.len() {
            let block = &mut self.blocks[index];
            if block.stale.is_empty() {
                continue;
            }
            block.tets.retain(|&tet| mesh.has_tet(tet));
            if !partition::is_overgrown(mesh, block, self.block_size) {
                continue;
            }
            particles.append(&mut block.particles);
            let mut parts = partition::divide(mesh, &block.tets, self.block_size).into_iter();
            *block = Block::unpacked(parts.next().unwrap_or_default());
            for part in parts {
                for &tet in &part {
                    self.block_of_tet[tet] = self.blocks.len() as u32;
                }
                self.blocks.push(Block::unpacked(part));
            }
        }
        particles
    }

    /// Orders the blocks, and makes the first that has each particle its owner.
    pub fn order_blocks(&mut self, particle_count: usize) {
        if self.is_ordered {
            return;
        }
        self.is_ordered = true;
        self.nodes.order_blocks(particle_count);
        let particles_of = |block: usize| {
            self.blocks[block]
                .particles
                .iter()
                .map(|particle| particle.index())
        };
        self.order
            .arrange(self.blocks.len(), particle_count, particles_of);

        let mut has_owner = vec![false; particle_count];
        for index in self.order.tasks() {
            let block = &mut self.blocks[index];
            block.owned.clear();
            for (slot, &particle) in block.particles.iter().enumerate() {
                if !has_owner[particle] {
                    has_owner[particle] = true;
                    block.owned.push(Slot::new(slot));
                }
            }
        }
    }

    /// The tets of each block whose box, grown by a margin, may pass a test. The box also grows by how
    /// far the particles may have gone since it was measured, so no block that would pass is left out.
    pub fn tets_by_block(
        &self,
        particles: &Particles,
        margin: f64,
        test: impl Fn(Bounds) -> bool,
    ) -> impl Iterator<Item = &[TetId]> {
        let passes = move |block: &&Block| {
            block.extent.is_none_or(|extent| {
                let margin = margin + (particles.travel - extent.travel);
                !margin.is_finite() || test(extent.bounds.grown(margin))
            })
        };
        self.blocks
            .iter()
            .filter(passes)
            .map(|block| &block.tets[..])
    }

    /// One substep for each radian that the tets' mean natural vibration turns through in a [`FRAME`].
    pub fn wanted_substeps(&self) -> f64 {
        let volume: f64 = self.blocks.iter().map(|block| block.volume).sum();
        let demand: f64 = self.blocks.iter().map(|block| block.demand).sum();
        if volume > 0.0 {
            FRAME * demand / volume
        } else {
            0.0
        }
    }

    /// How many tets the blocks that are awake have.
    pub fn awake_tets(&self) -> usize {
        let awake = self.blocks.iter().filter(|block| block.is_awake);
        awake.map(|block| block.tets.len()).sum()
    }

    pub fn heap_bytes(&self) -> usize {
        let blocks: usize = self.blocks.iter().map(Block::heap_bytes).sum();
        blocks + self.nodes.heap_bytes() + size_of_val(&self.block_of_tet[..])
    }
}
