//! One body on the adapter.

use std::ops::Range;

use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::look::Bindings;
use super::pipelines::Pipelines;
use super::ring_pipelines::RingPipelines;
use super::rings::RingBuffers;
use super::shaders::OBJECT_GROUP;
use crate::skin::{ModelSkin, Skin, SkinRevision, Vertex};

/// All that is needed to draw one body.
pub(super) struct Buffers {
    pub vertices: VertexBuffer,
    /// That of the skin's vertices that were last sent.
    revision: SkinRevision,
    /// The vertices of exposed faces, which are the last.
    exposed: Range<u32>,
    bindings: Bindings,
}

/// Vertices on the adapter, with the buffers of any rings that write to them.
pub(super) struct VertexBuffer {
    pub buffer: wgpu::Buffer,
    rings: Option<RingBuffers>,
}

impl Buffers {
    /// Keeps what it can of the earlier buffers. Gives `None` if there is nothing to draw.
    pub fn of_skin(
        earlier: Option<Self>,
        skin: &Skin,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Option<Self> {
        if let Some(model) = skin.shown_model() {
            return Self::of_caps(earlier, skin, model, gpu, pipelines);
        }
        if earlier
            .as_ref()
            .is_some_and(|earlier| earlier.revision == skin.revision())
        {
            return earlier;
        }
        if skin.vertices().is_empty() {
            return None;
        }
        let grid = skin.depth_grid()?;
        let (vertices, bindings) = earlier.map(Self::into_reusable).unzip();

        let mut usage = Usage::VERTEX;
        if skin.pending_rings().is_some() {
            usage |= Usage::STORAGE | Usage::COPY_SRC;
        }
        let mut vertices = VertexBuffer::with_room_for(vertices, skin.vertices(), usage, gpu);
        vertices.update(skin, gpu, pipelines);
        let bindings = Bindings::of(bindings, &skin.look, grid, gpu, pipelines);
        bindings.write(skin, gpu);
        Some(Self {
            vertices,
            revision: skin.revision(),
            exposed: skin.exposed().start as u32..skin.exposed().end as u32,
            bindings,
        })
    }

    /// For a body that is drawn with a model's skin. The model's own triangles are drawn with the props.
    fn of_caps(
        earlier: Option<Self>,
        skin: &Skin,
        model: &ModelSkin,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Option<Self> {
        let corners = &model.indices()[model.exposed()];
        let grid = skin.depth_grid().filter(|_| !corners.is_empty())?;
        let is_sent = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.revision == model.revision());
        let (vertices, bindings) = earlier.map(Self::into_reusable).unzip();
        let vertices = match vertices {
            Some(sent) if is_sent => sent,
            stale => {
                let caps: Vec<_> =
                    (corners.iter().map(|&i| model.vertices()[i as usize])).collect();
                let mut vertices = VertexBuffer::with_room_for(stale, &caps, Usage::VERTEX, gpu);
                vertices.rings = None;
                gpu.write(&vertices.buffer, &caps);
                vertices
            }
        };
        let bindings = Bindings::of(bindings, &skin.look, grid, gpu, pipelines);
        bindings.write(skin, gpu);
        Some(Self {
            vertices,
            revision: model.revision(),
            exposed: 0..corners.len() as u32,
            bindings,
        })
    }

    /// The parts that cost something to make again.
    fn into_reusable(self) -> (VertexBuffer, Bindings) {
        (self.vertices, self.bindings)
    }

    /// Draws every triangle with the pipeline that the pass has, as for a shadow map.
    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.draw(0..self.exposed.end, 0..1);
    }

    /// Draws the outside, and then the exposed faces.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_bind_group(OBJECT_GROUP, &self.bindings.group, &[]);
        pass.set_pipeline(&pipelines.skin);
        pass.draw(0..self.exposed.start, 0..1);
        pass.set_pipeline(&pipelines.exposed);
        pass.draw(self.exposed.clone(), 0..1);
    }
}

impl VertexBuffer {
    /// The earlier buffer if the vertices still fit it, or else a new one.
    fn with_room_for(earlier: Option<Self>, vertices: &[Vertex], usage: Usage, gpu: &Gpu) -> Self {
        let bytes = size_of_val(vertices);
        if let Some(earlier) = earlier
            && earlier.buffer.size() >= bytes as u64
            && earlier.buffer.usage().contains(usage)
        {
            return earlier;
        }
        // Leave half as much again for the faces of cuts to come, in whole words of four bytes.
        let room = (gpu.device.limits().max_buffer_size as usize).saturating_sub(bytes);
        let spare = (bytes / 2).min(room) / 4 * 4;
        Self {
            buffer: gpu.buffer(bytes + spare, usage),
            rings: None,
        }
    }

    /// Sends the skin's vertices, or has the adapter compute them if its rings are pending.
    fn update(&mut self, skin: &Skin, gpu: &Gpu, pipelines: &Pipelines) {
        let pending = skin.pending_rings();
        self.rings
            .take_if(|rings| !pending.is_some_and(|deformer| rings.is_for(deformer)));
        // Rings write only the attributes that move, so the rest are sent before their first run.
        if self.rings.is_none() {
            gpu.write(&self.buffer, skin.vertices());
        }
        if let Some(deformer) = pending {
            let pipelines = pipelines.rings.get_or_init(|| RingPipelines::new(gpu));
            let make = || RingBuffers::new(skin, deformer, &self.buffer, gpu, pipelines);
            self.rings
                .get_or_insert_with(make)
                .run(skin, gpu, pipelines);
        }
    }
}
