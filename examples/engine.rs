//! Tetskin inside an engine that has its own wgpu device and pipeline. Writes `engine.png`.
//!
//! The engine keeps a heat for each particle, which it carries through cuts and tears by reading the
//! world's events. It draws the indexed skin in the colours of that heat.

use std::error::Error;
use std::mem::offset_of;

use tetskin::glam::DVec3;
use tetskin::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use tetskin::glam::camera::rh::view::look_to_mat4;
use tetskin::mesh::{Blend, Changes};
use tetskin::render::wgpu::{self, BufferUsages, TextureFormat, TextureUsages, util::DeviceExt};
use tetskin::{
    Blade, Camera, EventKind, IndexedSkin, Overlay, Scene, ScheduledCut, SkinChange, Texture,
    Vertex,
};

const FRAMES: u32 = 180;
/// A row of this many pixels is a multiple of 256 bytes, as reading a texture back requires.
const WIDTH: u32 = 960;
const HEIGHT: u32 = 540;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// The heat starts at 1 here, where the sheet will tear, and falls to 0 at this distance in metres.
const HOT_SPOT: DVec3 = DVec3::new(0.0, 0.25, 0.0);
const HOT_RADIUS: f64 = 0.16;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> camera: mat4x4f;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn corner(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) color: vec3f) -> Fragment {
    let light = 0.6 + 0.4 * dot(normal, normalize(vec3f(-0.3, 0.6, 0.7)));
    return Fragment(camera * vec4f(position, 1.0), color * light);
}

@fragment
fn pixel(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(fragment.color, 1.0);
}
";

fn main() -> Result<(), Box<dyn Error>> {
    // A sheet is notched, and pulled until it tears. Then its right half is sliced.
    let mut scene = Scene::open("tearing")?;
    let slice = Blade::sweep(
        [[1.0, 0.24, -1.0], [1.0, 0.24, 1.0]],
        [[0.0, 0.24, -1.0], [0.0, 0.24, 1.0]],
    );
    scene.schedule_cut(ScheduledCut::new(slice, 160))?;

    let (sheet, body) = scene.world.bodies().next().ok_or("the scene has no body")?;
    let first_heat = |position: &DVec3| (1.0 - position.distance(HOT_SPOT) / HOT_RADIUS).max(0.0);
    let mut heat: Vec<f64> = body.positions().iter().map(first_heat).collect();

    let engine = Engine::new(scene.view(f64::from(WIDTH) / f64::from(HEIGHT)))?;
    let mut indexed = IndexedSkin::default();
    let mut mesh = None;
    let mut cuts = 0;
    let mut tears = 0;
    let mut index_uploads = 0;
    for _ in 0..FRAMES {
        scene.step();
        for event in scene
            .world
            .events()
            .iter()
            .filter(|event| event.body == sheet)
        {
            match event.kind {
                EventKind::Cut(_) => cuts += 1,
                EventKind::Tear(_) => tears += 1,
                _ => {}
            }
            // Any kind of edit may place particles, so the heat follows them all.
            if let Some(changes) = event.changes() {
                carry(&mut heat, changes);
            }
        }

        let (_, skin) = scene
            .rebuild_skins()
            .next()
            .ok_or("the sheet has no skin")?;
        let change = indexed.update(skin);
        if change >= SkinChange::Layout {
            mesh = Some(Mesh::new(&engine.device, &indexed, &heat));
            index_uploads += 1;
        }
        if let Some(mesh) = &mesh {
            if change == SkinChange::Vertices {
                let bytes = bytemuck::cast_slice(indexed.vertices());
                engine.queue.write_buffer(&mesh.vertices, 0, bytes);
            }
            engine.draw(mesh);
        }
    }

    println!(
        "{cuts} cuts and {tears} tears; indices went up in {index_uploads} of {FRAMES} frames"
    );
    println!(
        "{} vertices serve {} corners",
        indexed.vertices().len(),
        indexed.indices().len()
    );
    engine.read_picture()?.save_png("engine.png")?;
    Ok(())
}

/// The heat at a point among some particles.
fn heat_at(heat: &[f64], blend: &Blend) -> f64 {
    let parents = blend.parents().iter();
    parents
        .map(|(parent, share)| heat[parent.index()] * share)
        .sum()
}

/// Gives each particle that an edit made or moved the heat of the place that it came from.
fn carry(heat: &mut Vec<f64>, changes: &Changes) {
    for (particle, from) in &changes.particles_placed {
        let value = heat_at(heat, from);
        if particle.index() >= heat.len() {
            heat.resize(particle.index() + 1, 0.0);
        }
        heat[particle.index()] = value;
    }
}

/// A skin on the adapter. It lasts until the skin's layout changes.
struct Mesh {
    vertices: wgpu::Buffer,
    /// One for each vertex. The heat changes only with an edit, so these are sent only once.
    colors: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl Mesh {
    fn new(device: &wgpu::Device, skin: &IndexedSkin, heat: &[f64]) -> Self {
        let color = |blend| Overlay::color(heat_at(heat, blend) as f32);
        let colors: Vec<_> = skin.blends().iter().map(color).collect();
        Self {
            vertices: buffer(
                device,
                skin.vertices(),
                BufferUsages::VERTEX | BufferUsages::COPY_DST,
            ),
            colors: buffer(device, &colors, BufferUsages::VERTEX),
            indices: buffer(device, skin.indices(), BufferUsages::INDEX),
            index_count: skin.indices().len() as u32,
        }
    }
}

/// Stands for your renderer.
struct Engine {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::BindGroup,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Engine {
    fn new(camera: Camera) -> Result<Self, Box<dyn Error>> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::Instance::new(descriptor);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let pipeline = pipeline(&device);

        let aspect = WIDTH as f32 / HEIGHT as f32;
        let lens = perspective_infinite_reverse(camera.fov.to_radians() as f32, aspect, 0.01);
        let forward = (camera.target - camera.eye).normalize().as_vec3();
        let view = look_to_mat4(camera.eye.as_vec3(), forward, DVec3::Y.as_vec3());
        let uniform = buffer(&device, &[lens * view], BufferUsages::UNIFORM);
        let camera = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: uniform.as_entire_binding(),
            }],
        });
        Ok(Self {
            color: attachment(&device, COLOR, TextureUsages::COPY_SRC),
            depth: attachment(&device, DEPTH, TextureUsages::empty()),
            device,
            queue,
            pipeline,
            camera,
        })
    }

    fn draw(&self, mesh: &Mesh) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            // Depth is reversed, so the default of clearing to 0 is infinitely far.
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.camera, &[]);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, mesh.colors.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..mesh.index_count, 0, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for the last frame, and copies it from the adapter.
    fn read_picture(&self) -> Result<Texture, Box<dyn Error>> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * WIDTH * HEIGHT),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout: wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * WIDTH),
                ..Default::default()
            },
        };
        let texture = self.color.texture();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);

        // A failure to map shows as the error of getting the range.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let rgba = buffer.get_mapped_range(..)?.to_vec();
        Ok(Texture::from_rgba(WIDTH, HEIGHT, rgba)?)
    }
}

/// Takes positions and normals from a buffer of `Vertex`, and colours from a second buffer.
fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let attribute = |shader_location, offset: usize| wgpu::VertexAttribute {
        format: wgpu::VertexFormat::Float32x3,
        offset: offset as u64,
        shader_location,
    };
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &[
            attribute(0, offset_of!(Vertex, position)),
            attribute(1, offset_of!(Vertex, normal)),
        ],
    };
    let colors = wgpu::VertexBufferLayout {
        array_stride: size_of::<[f32; 3]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &[attribute(2, 0)],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("corner"),
            compilation_options: Default::default(),
            buffers: &[Some(vertices), Some(colors)],
        },
        primitive: wgpu::PrimitiveState {
            cull_mode: Some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("pixel"),
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    items: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(items),
        usage,
    })
}

/// A texture of the picture's size, which can be drawn into as well as used as `usage` says.
fn attachment(
    device: &wgpu::Device,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: WIDTH,
            height: HEIGHT,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
