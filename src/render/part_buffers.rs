//! The triangles of one material on the adapter, whether a prop's or a model skin's.

use std::cmp::Reverse;

use glam::{DVec3, Vec3};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::material::{MaterialBindings, Placing, cutoff};
use super::shaders::OBJECT_GROUP;
use crate::mesh::Bounds;
use crate::scene::Style;
use crate::skin::{Part, PartVertex};
use crate::surface::AlphaMode;

/// All that is needed to draw one part.
pub(super) struct PartBuffers {
    material: MaterialBindings,
    pub alpha_mode: AlphaMode,
    /// Its maps can only make its alpha less than this.
    max_alpha: f32,
    pub is_ghost: bool,
    vertex_buffer: Option<wgpu::Buffer>,
    indices: Vec<u32>,
    /// For a translucent part it has the triangles from far to near.
    index_buffer: Option<wgpu::Buffer>,
    /// Where they were sorted from, before the placement.
    sorted_from: Option<Vec3>,
    /// Before the placement. It is kept up only for a translucent part.
    bounds: Bounds,
    /// From the eye to the part's bounds, and negative inside them. By this measure a shell is
    /// nearer than all that it holds, which by their centres it need not be.
    pub distance: f64,
}

impl PartBuffers {
    /// It has no triangles yet.
    pub fn new(part: &Part, material: MaterialBindings) -> Self {
        Self {
            material,
            alpha_mode: part.material.alpha.mode,
            max_alpha: 0.0,
            is_ghost: false,
            vertex_buffer: None,
            indices: Vec::new(),
            index_buffer: None,
            sorted_from: None,
            bounds: part.bounds,
            distance: 0.0,
        }
    }

    pub fn set_indices(&mut self, indices: Vec<u32>, vertices: &[PartVertex], gpu: &Gpu) {
        let alphas = indices.iter().map(|&i| vertices[i as usize].color[3]);
        self.max_alpha = alphas.fold(0.0, f32::max);
        self.index_buffer = (!indices.is_empty()).then(|| {
            let buffer = gpu.buffer(size_of_val(&indices[..]), Usage::INDEX);
            gpu.write(&buffer, &indices);
            buffer
        });
        self.indices = indices;
    }

    /// The buffer must hold these vertices.
    pub fn set_vertices(&mut self, buffer: Option<wgpu::Buffer>, vertices: &[PartVertex]) {
        self.vertex_buffer = buffer;
        self.sorted_from = None;
        if self.alpha_mode == AlphaMode::Blend {
            let position = |&index: &u32| Vec3::from(vertices[index as usize].position).as_dvec3();
            self.bounds = Bounds::around(self.indices.iter().map(position));
        }
    }

    /// Takes in where the part and the eye are now.
    pub fn follow(
        &mut self,
        placing: Placing,
        part: &Part,
        vertices: &[PartVertex],
        eye: DVec3,
        gpu: &Gpu,
    ) {
        self.material.write(placing, part, gpu);
        self.is_ghost = placing.style == Style::Ghost;
        let Some(buffer) = self.index_buffer.as_ref().filter(|_| self.is_translucent()) else {
            return;
        };
        let eye = placing.transform.inverse().transform_point3(eye);
        let beyond = (self.bounds.min - eye).max(eye - self.bounds.max);
        let outside = beyond.max(DVec3::ZERO).length();
        let inside = beyond.max_element().min(0.0);
        self.distance = (outside + inside) * placing.transform.matrix3.x_axis.length();

        let eye = eye.as_vec3();
        if self.sorted_from != Some(eye) {
            self.sorted_from = Some(eye);
            gpu.write(buffer, &far_to_near(&self.indices, vertices, eye));
        }
    }

    pub fn has_solid(&self) -> bool {
        !self.is_ghost && self.max_alpha >= cutoff(self.alpha_mode)
    }

    pub fn is_translucent(&self) -> bool {
        !self.is_ghost && self.alpha_mode == AlphaMode::Blend && self.max_alpha > 0.0
    }

    /// Draws with the pipeline that the pass has.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some((vertices, indices)) =
            self.vertex_buffer.as_ref().zip(self.index_buffer.as_ref())
        {
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_bind_group(OBJECT_GROUP, &self.material.group, &[]);
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.indices.len() as u32, 0, 0..1);
        }
    }
}

/// The triangles, by how far their centres are from the eye.
fn far_to_near(indices: &[u32], vertices: &[PartVertex], eye: Vec3) -> Vec<[u32; 3]> {
    let mut triangles = indices.as_chunks().0.to_vec();
    triangles.sort_by_cached_key(|triangle: &[u32; 3]| {
        let corners = triangle.map(|index| Vec3::from(vertices[index as usize].position));
        let center = corners.iter().sum::<Vec3>() / 3.0;
        // The bits of floats that are not negative are in the order of the floats.
        Reverse(center.distance_squared(eye).to_bits())
    });
    triangles
}
