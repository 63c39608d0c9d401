//! The props and the models' skins on the adapter, and the order in which their parts are drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::material::{ImageCache, MaterialBindings, Placing};
use super::model_skin::ModelBuffers;
use super::part_buffers::PartBuffers;
use super::pipelines::{Layouts, Viewpoint};
use super::prop_pipelines::{Job, PropPipelines};
use super::target::Layers;
use crate::scene::{Item, Scene};
use crate::skin::{Part, PartVertex};
use crate::surface::AlphaMode;
use crate::world::BodyId;

pub(super) struct Props {
    pipelines: PropPipelines,
    images: ImageCache,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    /// One for each part of each prop.
    of_props: Vec<PropPart>,
    of_bodies: BTreeMap<BodyId, ModelBuffers>,
}

struct PropPart {
    /// What its prop stands in for.
    item: Option<Item>,
    /// What its vertex buffer holds.
    sent: Arc<[PartVertex]>,
    buffers: PartBuffers,
}

impl Parts {
    fn iter(&self) -> impl Iterator<Item = &PartBuffers> {
        let of_bodies = self.of_bodies.values().flat_map(|model| &model.parts);
        of_bodies.chain(self.of_props.iter().map(|part| &part.buffers))
    }
}

impl PropPart {
    fn new(part: &Part, material: MaterialBindings, gpu: &Gpu) -> Self {
        let vertices = gpu.buffer(size_of_val(&part.vertices[..]), Usage::VERTEX);
        gpu.write(&vertices, &part.vertices);
        let mut buffers = PartBuffers::new(part, material);
        buffers.set_indices(
            (0..part.vertices.len() as u32).collect(),
            &part.vertices,
            gpu,
        );
        buffers.set_vertices(Some(vertices), &part.vertices);
        Self {
            item: None,
            sent: part.vertices.clone(),
            buffers,
        }
    }
}

impl Props {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            pipelines: PropPipelines::new(gpu, layouts),
            images: ImageCache::default(),
            parts: Parts::default(),
        }
    }

    pub fn upload(&mut self, scene: &Scene, eye: DVec3, wireframe: bool, gpu: &Gpu) {
        let layout = &self.pipelines.material_layout;
        let mut bind =
            |part: &Part| MaterialBindings::new(&part.material, &mut self.images, layout, gpu);
        let mut earlier = std::mem::take(&mut self.parts);

        // Props have no ids, so each part is offered the buffers that had its place in the list.
        let mut offered = earlier.of_props.into_iter();
        for (item, prop) in scene.visible_props() {
            for part in &prop.parts {
                let is_same = |earlier: &PropPart| Arc::ptr_eq(&earlier.sent, &part.vertices);
                let same = offered.next().filter(is_same);
                let mut sent = same.unwrap_or_else(|| PropPart::new(part, bind(part), gpu));
                sent.buffers
                    .follow(Placing::of(prop), part, &part.vertices, eye, gpu);
                sent.item = item;
                self.parts.of_props.push(sent);
            }
        }
        for (id, skin) in scene.visible_skins() {
            if let Some(model) = skin.shown_model() {
                let same = earlier
                    .of_bodies
                    .remove(&id)
                    .filter(|same| same.is_for(model));
                let mut buffers = same.unwrap_or_else(|| ModelBuffers::new(model, &mut bind));
                let scatter = skin.look.interior.scatter_distances();
                buffers.follow(model, scatter, eye, wireframe, gpu);
                self.parts.of_bodies.insert(id, buffers);
            }
        }
        drop(offered);
        drop(earlier.of_bodies);
        self.images.drop_unused();
    }

    pub fn has_translucent(&self) -> bool {
        self.parts.iter().any(PartBuffers::is_translucent)
    }

    /// Draws into a shadow map.
    pub fn draw_depths(&mut self, pass: &mut wgpu::RenderPass, viewpoint: Viewpoint) {
        // Glass casts a faint shadow, but hides too little of the sky to count.
        let counts = |part: &&PartBuffers| match viewpoint {
            Viewpoint::Eye => part.has_solid(),
            Viewpoint::Sun | Viewpoint::Floor => !part.is_ghost,
        };
        for part in self.parts.iter().filter(counts) {
            let job = match part.alpha_mode {
                AlphaMode::Opaque => Job::Shadow(viewpoint),
                _ => Job::CutOutShadow(viewpoint),
            };
            self.pipelines.set(pass, job);
            part.draw(pass);
        }
    }

    /// Draws one item into a map of depths from the eye.
    pub fn draw_selection(&mut self, pass: &mut wgpu::RenderPass, item: Item) {
        let Parts {
            of_props,
            of_bodies,
        } = &self.parts;
        let of_body = of_bodies
            .iter()
            .filter(|&(&id, _)| item == Item::Body(id))
            .flat_map(|(_, model)| &model.parts);
        let of_prop = of_props.iter().filter(|part| part.item == Some(item));
        for part in of_body.chain(of_prop.map(|part| &part.buffers)) {
            self.pipelines.set(pass, Job::Shadow(Viewpoint::Eye));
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
