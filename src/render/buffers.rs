//! One body, or one part of a prop, on the adapter.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{DMat4, Mat4};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::look::Bindings;
use super::pipelines::{OBJECT_GROUP, Pipelines};
use super::ring_pipelines::RingPipelines;
use super::rings::RingBuffers;
use crate::scene::{Part, Prop, Style};
use crate::skin::{DepthGrid, Skin, SkinRevision, Vertex};

/// All that is needed to draw one thing.
pub(super) struct Buffers {
    pub vertices: VertexBuffer,
    /// That of the skin's vertices that were last sent.
    revision: SkinRevision,
    /// A prop's vertices, which need to be sent only once.
    prop_vertices: Option<Arc<[Vertex]>>,
    /// The vertices of exposed faces, which are the last.
    exposed: Range<u32>,
    bindings: Bindings,
    style: Style,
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

        let mut vertices = VertexBuffer::with_room_for(vertices, skin, gpu);
        vertices.update(skin, gpu, pipelines);
        let bindings = Bindings::of(bindings, &skin.look, grid, gpu, pipelines);
        bindings.write(&skin.look, Mat4::IDENTITY, Style::Solid, gpu);
        Some(Self {
            vertices,
            revision: skin.revision(),
            prop_vertices: None,
            exposed: skin.exposed().start as u32..skin.exposed().end as u32,
            bindings,
            style: Style::Solid,
        })
    }

    /// Keeps the earlier buffers if they are of the same vertices.
    pub fn of_prop(
        earlier: Option<Self>,
        prop: &Prop,
        part: &Part,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Self {
        static NO_INSIDE: LazyLock<Arc<DepthGrid>> = LazyLock::new(|| Arc::new(DepthGrid::empty()));
        let is_same = |earlier: &Self| {
            let sent = earlier.prop_vertices.as_ref();
            sent.is_some_and(|sent| Arc::ptr_eq(sent, &part.vertices))
        };
        let (vertices, bindings) = earlier.filter(is_same).map(Self::into_reusable).unzip();

        let vertices = vertices.unwrap_or_else(|| VertexBuffer::fixed(&part.vertices, gpu));
        let bindings = Bindings::of(bindings, &part.look, &NO_INSIDE, gpu, pipelines);
        let placement = DMat4::from(prop.placement).as_mat4();
        bindings.write(&part.look, placement, prop.style, gpu);
        let count = part.vertices.len() as u32;
        Self {
            vertices,
            revision: SkinRevision::default(),
            prop_vertices: Some(part.vertices.clone()),
            exposed: count..count,
            bindings,
            style: prop.style,
        }
    }

    /// The parts that cost something to make again.
    fn into_reusable(self) -> (VertexBuffer, Bindings) {
        (self.vertices, self.bindings)
    }

    /// Whether it is translucent, so that it casts no shadow and is drawn last.
    pub fn is_ghost(&self) -> bool {
        self.style == Style::Ghost
    }

    /// Draws every triangle with the pipeline that the pass has, as for a shadow map.
    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass) {
        self.bind(pass);
        pass.draw(0..self.exposed.end, 0..1);
    }

    /// Draws the outside, and then the exposed faces.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.bind(pass);
        let outside = if self.is_ghost() {
            &pipelines.ghost
        } else {
            &pipelines.skin
        };
        pass.set_pipeline(outside);
        pass.draw(0..self.exposed.start, 0..1);
        pass.set_pipeline(&pipelines.exposed);
        pass.draw(self.exposed.clone(), 0..1);
    }

    fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_bind_group(OBJECT_GROUP, &self.bindings.group, &[]);
    }
}

impl VertexBuffer {
    /// A buffer of vertices that will not change.
    fn fixed(vertices: &[Vertex], gpu: &Gpu) -> Self {
        let buffer = gpu.buffer(size_of_val(vertices), Usage::VERTEX);
        gpu.write(&buffer, vertices);
        Self {
            buffer,
            rings: None,
        }
    }

    /// The earlier buffer if the skin still fits it, or else a new one.
    fn with_room_for(earlier: Option<Self>, skin: &Skin, gpu: &Gpu) -> Self {
        let bytes = size_of_val(skin.vertices());
        let mut usage = Usage::VERTEX;
        if skin.pending_rings().is_some() {
            usage |= Usage::STORAGE | Usage::COPY_SRC;
        }
        if let Some(earlier) = earlier
            && earlier.buffer.size() >= bytes as u64
            && earlier.buffer.usage().contains(usage)
        {
            return earlier;
        }
        // Leave half as much again for the faces of cuts to come, in whole words of four bytes.
        let spare = bytes / 8 * 4;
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
