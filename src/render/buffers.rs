//! One body, or one part of a prop, on the adapter.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{DMat4, Mat4};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::look::Bindings;
use super::pipelines::Pipelines;
use super::rings::{RingBuffers, RingPipelines};
use crate::mesh::Revision;
use crate::scene::{Part, Prop, Style};
use crate::skin::DepthGrid;
use crate::{Skin, Vertex};

pub(super) struct Buffers {
    pub vertices: wgpu::Buffer,
    rings: Option<RingBuffers>,
    /// That of the skin's vertices that were last sent.
    mark: Option<Revision>,
    /// A prop's vertices, which need to be sent only once.
    sent: Option<Arc<[Vertex]>>,
    exposed: Range<u32>,
    bindings: Bindings,
    style: Style,
}

impl Buffers {
    /// Keeps what it can of the earlier buffers. `None` if there is nothing to draw.
    pub fn of_skin(
        earlier: Option<Self>,
        skin: &Skin,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Option<Self> {
        if earlier
            .as_ref()
            .is_some_and(|earlier| earlier.mark == skin.mark())
        {
            return earlier;
        }
        let bytes: &[u8] = bytemuck::cast_slice(skin.vertices());
        let grid = skin.depth_grid().filter(|_| !bytes.is_empty())?;
        let (kept, bindings) = earlier
            .map(|earlier| ((earlier.vertices, earlier.rings), earlier.bindings))
            .unzip();
        let computed = Usage::STORAGE | Usage::COPY_SRC;
        let usage = Usage::VERTEX
            | if skin.pending_rings().is_some() {
                computed
            } else {
                Usage::empty()
            };
        // With room for the faces of cuts to come.
        let grown = || (gpu.buffer(bytes.len() + bytes.len() / 8 * 4, usage), None);
        let fits = |(buffer, _): &(wgpu::Buffer, _)| {
            buffer.size() >= bytes.len() as u64 && buffer.usage().contains(usage)
        };
        let (vertices, mut rings) = kept.filter(fits).unwrap_or_else(grown);
        rings.take_if(|rings| {
            !skin
                .pending_rings()
                .is_some_and(|deformer| rings.is_for(deformer))
        });
        if rings.is_none() {
            gpu.queue.write_buffer(&vertices, 0, bytes);
        }
        if let Some(deformer) = skin.pending_rings() {
            let passes = pipelines.rings.get_or_init(|| RingPipelines::new(gpu));
            rings
                .get_or_insert_with(|| RingBuffers::new(skin, deformer, &vertices, gpu, passes))
                .run(skin, gpu, passes);
        }
        let bindings = Bindings::of(bindings, &skin.look, grid, gpu, pipelines);
        bindings.write(&skin.look, Mat4::IDENTITY, Style::Solid, gpu);
        let exposed = skin.exposed().start as u32..skin.exposed().end as u32;
        Some(Self {
            vertices,
            rings,
            mark: skin.mark(),
            sent: None,
            exposed,
            bindings,
            style: Style::Solid,
        })
    }

    pub fn of_prop(
        earlier: Option<Self>,
        prop: &Prop,
        part: &Part,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Self {
        static NO_INSIDE: LazyLock<Arc<DepthGrid>> = LazyLock::new(|| Arc::new(DepthGrid::empty()));
        let is_same = |earlier: &Self| {
            earlier
                .sent
                .as_ref()
                .is_some_and(|sent| Arc::ptr_eq(sent, &part.vertices))
        };
        let (vertices, bindings) = earlier
            .filter(is_same)
            .map(|earlier| (earlier.vertices, earlier.bindings))
            .unzip();
        let vertices = vertices.unwrap_or_else(|| {
            let buffer = gpu.buffer(size_of_val(&*part.vertices), Usage::VERTEX);
            gpu.queue
                .write_buffer(&buffer, 0, bytemuck::cast_slice(&part.vertices));
            buffer
        });
        let bindings = Bindings::of(bindings, &part.look, &NO_INSIDE, gpu, pipelines);
        bindings.write(
            &part.look,
            DMat4::from(prop.placement).as_mat4(),
            prop.style,
            gpu,
        );
        let count = part.vertices.len() as u32;
        Self {
            vertices,
            rings: None,
            mark: None,
            sent: Some(part.vertices.clone()),
            exposed: count..count,
            bindings,
            style: prop.style,
        }
    }

    pub fn is_ghost(&self) -> bool {
        self.style == Style::Ghost
    }

    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass) {
        self.bind(pass);
        pass.draw(0..self.exposed.end, 0..1);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.bind(pass);
        let outside = if self.is_ghost() {
            &pipelines.ghost
        } else {
            &pipelines.skin
        };
        for (pipeline, range) in [
            (outside, 0..self.exposed.start),
            (&pipelines.exposed, self.exposed.clone()),
        ] {
            pass.set_pipeline(pipeline);
            pass.draw(range, 0..1);
        }
    }

    fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_bind_group(2, &self.bindings.group, &[]);
    }
}
