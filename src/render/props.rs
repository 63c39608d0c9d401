//! The props on the adapter, and the order in which their parts are drawn.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::material::{ImageCache, MaterialBindings, cutoff};
use super::pipelines::{Layouts, Viewpoint};
use super::prop_pipelines::{Job, PropPipelines};
use super::shaders::OBJECT_GROUP;
use super::target::Layers;
use crate::scene::{Part, PartVertex, Prop, Scene, Style};
use crate::surface::AlphaMode;

pub(super) struct Props {
    pipelines: PropPipelines,
    images: ImageCache,
    /// One for each part of each prop.
    parts: Vec<PartBuffers>,
}

impl Props {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            pipelines: PropPipelines::new(gpu, layouts),
            images: ImageCache::default(),
            parts: Vec::new(),
        }
    }

    /// Props have no ids, so each part is offered the buffers that had its place in the list.
    pub fn upload(&mut self, scene: &Scene, eye: DVec3, gpu: &Gpu) {
        let mut earlier = std::mem::take(&mut self.parts).into_iter();
        for prop in scene.all_props() {
            for part in &prop.parts {
                let is_same = |earlier: &PartBuffers| Arc::ptr_eq(&earlier.sent, &part.vertices);
                let mut buffers = earlier.next().filter(is_same).unwrap_or_else(|| {
                    let layout = &self.pipelines.material_layout;
                    let material =
                        MaterialBindings::new(&part.material, &mut self.images, layout, gpu);
                    PartBuffers::new(part, material, gpu)
                });
                buffers.follow(prop, part, eye, gpu);
                self.parts.push(buffers);
            }
        }
        drop(earlier);
        self.images.drop_unused();
    }

    pub fn has_translucent(&self) -> bool {
        self.parts.iter().any(PartBuffers::is_translucent)
    }

    /// Draws into a shadow map.
    pub fn draw_depths(&mut self, pass: &mut wgpu::RenderPass, viewpoint: Viewpoint) {
        for part in self.parts.iter().filter(|part| !part.is_ghost) {
            let job = match part.alpha_mode {
                AlphaMode::Opaque => Job::Shadow(viewpoint),
                _ => Job::CutOutShadow(viewpoint),
            };
            self.pipelines.set(pass, job);
            part.draw(pass);
        }
    }

    /// Draws all that hides what is behind it.
    pub fn draw_solid(&mut self, pass: &mut wgpu::RenderPass) {
        for part in self.parts.iter().filter(|part| part.has_solid()) {
            let job = match part.alpha_mode {
                AlphaMode::Opaque => Job::Opaque,
                _ => Job::CutOut,
            };
            self.pipelines.set(pass, job);
            part.draw(pass);
        }
    }

    pub fn draw_ghosts(&mut self, pass: &mut wgpu::RenderPass) {
        for part in self.parts.iter().filter(|part| part.is_ghost) {
            self.pipelines.set(pass, Job::Ghost);
            part.draw(pass);
        }
    }

    /// Draws the translucent parts from far to near.
    pub fn draw_translucent(&mut self, pass: &mut wgpu::RenderPass) {
        let mut parts: Vec<_> = self
            .parts
            .iter()
            .filter(|part| part.is_translucent())
            .collect();
        parts.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        self.pipelines.set(pass, Job::Translucent);
        for part in parts {
            part.draw(pass);
        }
    }

    /// Fills the pass's target with one layer over the other.
    pub fn composite(&mut self, pass: &mut wgpu::RenderPass, layers: &Layers) {
        self.pipelines.set(pass, Job::Composite);
        pass.set_bind_group(0, &self.pipelines.bind_layers(layers), &[]);
        pass.draw(0..3, 0..1);
    }
}

/// All that is needed to draw one part.
struct PartBuffers {
    /// What `vertices` holds.
    sent: Arc<[PartVertex]>,
    vertices: wgpu::Buffer,
    material: MaterialBindings,
    alpha_mode: AlphaMode,
    /// Its maps can only make its alpha less than this.
    max_alpha: f32,
    is_ghost: bool,
    /// From the eye to the part's bounds, and negative inside them. By this measure a shell is
    /// nearer than all that it holds, which by their centres it need not be.
    distance: f64,
    /// For a translucent part.
    order: Option<TriangleOrder>,
}

/// A part's triangles from far to near.
struct TriangleOrder {
    indices: wgpu::Buffer,
    /// Where they were sorted from, before the prop's placement.
    eye: Option<Vec3>,
}

impl PartBuffers {
    fn new(part: &Part, material: MaterialBindings, gpu: &Gpu) -> Self {
        let vertices = gpu.buffer(size_of_val(&part.vertices[..]), Usage::VERTEX);
        gpu.write(&vertices, &part.vertices);
        let alphas = part.vertices.iter().map(|vertex| vertex.color[3]);
        Self {
            sent: part.vertices.clone(),
            vertices,
            material,
            alpha_mode: part.material.alpha.mode,
            max_alpha: alphas.fold(0.0, f32::max),
            is_ghost: false,
            distance: 0.0,
            order: None,
        }
    }

    /// Takes in where the prop and the eye are now.
    fn follow(&mut self, prop: &Prop, part: &Part, eye: DVec3, gpu: &Gpu) {
        self.material.write(prop, part, gpu);
        self.is_ghost = prop.style == Style::Ghost;
        if !self.is_translucent() {
            return;
        }
        let eye = prop.placement.inverse().transform_point3(eye);
        let beyond = (part.bounds.min - eye).max(eye - part.bounds.max);
        let outside = beyond.max(DVec3::ZERO).length();
        let inside = beyond.max_element().min(0.0);
        self.distance = (outside + inside) * prop.placement.matrix3.x_axis.length();

        let order = self.order.get_or_insert_with(|| TriangleOrder {
            indices: gpu.buffer(part.vertices.len() * size_of::<u32>(), Usage::INDEX),
            eye: None,
        });
        let eye = eye.as_vec3();
        if order.eye.replace(eye) != Some(eye) {
            gpu.write(&order.indices, &far_to_near(&part.vertices, eye));
        }
    }

    fn has_solid(&self) -> bool {
        !self.is_ghost && self.max_alpha >= cutoff(self.alpha_mode)
    }

    fn is_translucent(&self) -> bool {
        !self.is_ghost && self.alpha_mode == AlphaMode::Blend && self.max_alpha > 0.0
    }

    /// Draws with the pipeline that the pass has.
    fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_bind_group(OBJECT_GROUP, &self.material.group, &[]);
        let all = 0..self.sent.len() as u32;
        match &self.order {
            Some(order) => {
                pass.set_index_buffer(order.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(all, 0, 0..1);
            }
            None => pass.draw(all, 0..1),
        }
    }
}

/// The indices of each triangle's vertices, by how far its centre is from the eye.
fn far_to_near(vertices: &[PartVertex], eye: Vec3) -> Vec<[u32; 3]> {
    let mut triangles: Vec<_> = (0..vertices.len() as u32)
        .step_by(3)
        .map(|first| [first, first + 1, first + 2])
        .collect();
    triangles.sort_by_cached_key(|triangle| {
        let corners = triangle.map(|index| Vec3::from(vertices[index as usize].position));
        let center = corners.iter().sum::<Vec3>() / 3.0;
        // The bits of floats that are not negative are in the order of the floats.
        Reverse(center.distance_squared(eye).to_bits())
    });
    triangles
}
