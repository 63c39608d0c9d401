//! A model's skin on the adapter. Its materials are drawn as a prop's are, and its caps with its body.

use std::sync::{Arc, Weak};

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::material::{MaterialBindings, Placing};
use super::part_buffers::PartBuffers;
use crate::skin::{Binding, ModelSkin, Part, PartVertex, SkinChange, SkinRevision, maps_of};
use crate::surface::Filter;

/// Fewer vertices than this are not worth a thread's turn.
const MIN_VERTICES_PER_TASK: usize = 4096;

pub(super) struct ModelBuffers {
    /// One for each of the model's materials. They share one vertex buffer.
    pub parts: Vec<PartBuffers>,
    /// It keeps its address from being used again.
    binding: Weak<Binding>,
    buffer: Option<wgpu::Buffer>,
    /// What the buffer holds, and what that was made from.
    vertices: Vec<PartVertex>,
    revision: SkinRevision,
    shares_vertices: bool,
}

impl ModelBuffers {
    pub fn new(skin: &ModelSkin, mut bind: impl FnMut(&Part) -> MaterialBindings) -> Self {
        let parts = skin.binding().parts().iter();
        Self {
            parts: parts
                .map(|part| PartBuffers::new(part, bind(part)))
                .collect(),
            binding: Arc::downgrade(skin.binding()),
            buffer: None,
            vertices: Vec::new(),
            revision: SkinRevision::default(),
            shares_vertices: false,
        }
    }

    pub fn is_for(&self, skin: &ModelSkin) -> bool {
        std::ptr::eq(self.binding.as_ptr(), &raw const **skin.binding())
    }

    /// Sends what has changed.
    pub fn follow(
        &mut self,
        skin: &ModelSkin,
        scatter: Vec3,
        eye: DVec3,
        wireframe: bool,
        gpu: &Gpu,
    ) {
        // A shader knows where a triangle's edges are only if its vertices are its own.
        let parts = skin.binding().parts();
        let mut maps = parts
            .iter()
            .flat_map(|part| maps_of(&part.material))
            .flatten();
        let shares_vertices = !wireframe && maps.all(|map| map.filter != Filter::Nearest);
        let mut change = skin.change_since(self.revision);
        if shares_vertices != self.shares_vertices {
            change = SkinChange::Layout;
        }
        self.revision = skin.revision();
        self.shares_vertices = shares_vertices;

        if change >= SkinChange::Vertices {
            self.send_vertices(skin, gpu);
        }
        let placing = Placing {
            shares_vertices,
            scatter,
            ..Placing::default()
        };
        for ((buffers, part), material) in self.parts.iter_mut().zip(parts).zip(skin.materials()) {
            let range = material.indices.clone();
            if change >= SkinChange::Layout {
                let indices = if shares_vertices {
                    skin.indices()[range].to_vec()
                } else {
                    (range.start as u32..range.end as u32).collect()
                };
                buffers.set_indices(indices, &self.vertices, gpu);
            }
            if change >= SkinChange::Vertices {
                buffers.set_vertices(self.buffer.clone(), &self.vertices);
            }
            buffers.follow(placing, part, &self.vertices, eye, gpu);
        }
    }

    fn send_vertices(&mut self, skin: &ModelSkin, gpu: &Gpu) {
        let shares_vertices = self.shares_vertices;
        let count = if shares_vertices {
            skin.vertices().len()
        } else {
            skin.exposed().start
        };
        let vertex_at = |place: usize| {
            let index = if shares_vertices {
                place
            } else {
                skin.indices()[place] as usize
            };
            skin.part_vertex(index)
        };
        let places = (0..count)
            .into_par_iter()
            .with_min_len(MIN_VERTICES_PER_TASK);
        places.map(vertex_at).collect_into_vec(&mut self.vertices);

        let bytes = size_of_val(&self.vertices[..]);
        self.buffer.take_if(|buffer| buffer.size() < bytes as u64);
        // It has room for the vertices of cuts to come.
        let make = || {
            gpu.buffer(
                (count + count / 8 + 1) * size_of::<PartVertex>(),
                Usage::VERTEX,
            )
        };
        gpu.write(self.buffer.get_or_insert_with(make), &self.vertices);
    }
}
