//! The renderer: sends a scene to the adapter, and records the passes that draw it.

use std::collections::BTreeMap;

use super::buffers::Buffers;
use super::frame::{FrameUniform, View};
use super::gpu::Gpu;
use super::output::{self, Conversion, Output};
use super::pipelines::{FRAME_GROUP, OBJECT_GROUP, Pipelines, SHADOW_GROUP};
use super::ring_pipelines::RingPipelines;
use super::target::{self, Target};
use crate::error::{Result, ensure};
use crate::scene::{Camera, Scene};
use crate::surface::{Encoding, Texture};
use crate::world::BodyId;

/// The longest side to draw at when supersampling, which bounds its time and memory.
const MAX_SUPERSAMPLED_SIZE: u32 = 4096;

/// Draws scenes.
///
/// ```no_run
/// let mut scene = tetskin::Scene::open("watermelon")?;
/// let mut renderer = tetskin::render::Renderer::new()?;
/// renderer.render(&mut scene, 1280, 720)?.save_png("melon.png")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub struct Renderer {
    /// What the pixels of a body show.
    pub view: View,
    /// Whether to draw the edges of its triangles over that.
    pub wireframe: bool,
    /// Whether surface rings run on the adapter, where it can, or on the processor. It is on at first.
    pub compute_rings: bool,
    gpu: Gpu,
    pipelines: Pipelines,
    target: Option<Target>,
    output: Output,
    bodies: BTreeMap<BodyId, Buffers>,
    /// One for each part of each prop.
    props: Vec<Buffers>,
    warnings: Vec<String>,
}

impl Renderer {
    /// Uses the best adapter there is, which may be a software one. It needs no display.
    pub fn new() -> Result<Self> {
        Gpu::headless().map(Self::on)
    }

    /// Draws on a device of your own, which was opened from `adapter`.
    ///
    /// It sets no handler or callback on the device. The errors of its own calls are caught in error
    /// scopes and returned, such as here if the device's limits are too low.
    ///
    /// ```no_run
    /// use tetskin::render::{Renderer, wgpu};
    ///
    /// async fn open(adapter: &wgpu::Adapter) -> Result<Renderer, Box<dyn std::error::Error>> {
    ///     let mut descriptor = Renderer::device_descriptor(adapter);
    ///     descriptor.required_features |= wgpu::Features::DEPTH_CLIP_CONTROL; // Add your own needs.
    ///     let (device, queue) = adapter.request_device(&descriptor).await?;
    ///     Ok(Renderer::with_device(adapter, &device, &queue)?)
    /// }
    /// ```
    pub fn with_device(
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self> {
        let gpu = Gpu::new(adapter, device.clone(), queue.clone());
        gpu.checked(|| Ok(Self::on(gpu.clone())))
    }

    /// The features and limits that it would like of a device: no features, and the adapter's full limits.
    ///
    /// It works with wgpu's default limits too. Lower limits scale large textures down, bound the
    /// size of a body, and may keep surface rings on the processor.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        Gpu::wishes(adapter)
    }

    /// Uses a device that is already open, such as a window's.
    pub(crate) fn on(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu);
        Self {
            view: View::default(),
            wireframe: false,
            compute_rings: true,
            gpu,
            pipelines,
            target: None,
            output: Output::default(),
            bodies: BTreeMap::new(),
            props: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Rebuilds the scene's skins, and draws them from [`Scene::view`].
    pub fn render(&mut self, scene: &mut Scene, width: u32, height: u32) -> Result<Texture> {
        let gpu = self.gpu.clone();
        let picture = gpu.checked(|| self.rebuild_and_draw(scene, width, height)?.read(&gpu))?;
        Ok(if self.supersamples(width, height) {
            picture.halved(Encoding::Srgb)
        } else {
            picture
        })
    }

    /// Draws the picture that [`render`](Self::render) would over the whole of a view, whose format
    /// is `format`. It submits the work to the queue, and does not wait for it.
    ///
    /// The view's texture must be from the renderer's device. It must be 2D, with one mip level, one
    /// sample and the usage `RENDER_ATTACHMENT`, and may be any size that the device allows.
    ///
    /// | `format` | What is written |
    /// |---|---|
    /// | `Rgba8Unorm`, `Bgra8Unorm`, `Rgb10a2Unorm` | sRGB-encoded values, ready to show |
    /// | `Rgba8UnormSrgb`, `Bgra8UnormSrgb` | the same, which read back as linear |
    /// | `Rgba16Float` | linear values, from 0 to 1 |
    ///
    /// Any other texture or format is an error, after which the renderer can still be used.
    ///
    /// ```no_run
    /// # use tetskin::render::{Renderer, wgpu};
    /// # fn draw(renderer: &mut Renderer, scene: &mut tetskin::Scene, frame: &wgpu::Texture) -> tetskin::Result<()> {
    /// let view = frame.create_view(&Default::default());
    /// renderer.render_to(scene, &view, frame.format())?;
    /// # Ok(())
    /// # }
    /// ```
    pub fn render_to(
        &mut self,
        scene: &mut Scene,
        view: &wgpu::TextureView,
        format: wgpu::TextureFormat,
    ) -> Result<()> {
        output::check(view.texture(), format)?;
        let width = view.texture().width();
        let height = view.texture().height();
        let halves = self.supersamples(width, height);
        let gpu = self.gpu.clone();
        gpu.checked(|| {
            let picture = self.rebuild_and_draw(scene, width, height)?.color.clone();
            self.output
                .copy(&gpu, &picture, view, Conversion { format, halves });
            Ok(())
        })
    }

    /// Whether a picture is drawn at twice its size and halved, which stands in for MSAA.
    fn supersamples(&self, width: u32, height: u32) -> bool {
        let limit = self.gpu.max_size().min(MAX_SUPERSAMPLED_SIZE);
        self.gpu.samples == 1 && width.max(height) <= limit / 2
    }

    /// Draws from the scene's own camera. The target is twice the size if the picture is supersampled.
    fn rebuild_and_draw(&mut self, scene: &mut Scene, width: u32, height: u32) -> Result<&Target> {
        let limit = self.gpu.max_size();
        ensure!(
            width.min(height) > 0 && width.max(height) <= limit,
            "a picture's sides must be from 1 to {limit} on this adapter"
        );
        let scale = if self.supersamples(width, height) {
            2
        } else {
            1
        };
        let camera = scene.view(f64::from(width) / f64::from(height));
        scene.rebuild_for(self.ring_capacity());
        Ok(self.draw(scene, &camera, [width * scale, height * scale]))
    }

    /// What could not be drawn as it is, so far.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn warn_of_large_textures(&mut self, scene: &Scene) {
        let props = scene
            .all_props()
            .flat_map(|prop| &prop.parts)
            .map(|part| &part.look);
        let looks = scene.skins().map(|(_, skin)| &skin.look).chain(props);
        let limit = self.gpu.max_size();
        let maps = looks.flat_map(|look| [&look.albedo, &look.normal_map, &look.orm_map]);
        for map in maps.flatten() {
            let width = map.width();
            let height = map.height();
            if width.max(height) <= limit {
                continue;
            }
            let warning = format!(
                "a texture of {width}x{height} is drawn scaled down: this adapter takes {limit} a side"
            );
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// The most vertices of a skin whose rings it will run.
    pub(crate) fn ring_capacity(&self) -> usize {
        if self.compute_rings {
            RingPipelines::capacity(&self.gpu)
        } else {
            0
        }
    }

    /// Draws the skins as they were last rebuilt.
    pub(crate) fn draw(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> &Target {
        self.warn_of_large_textures(scene);
        self.upload_bodies(scene);
        self.upload_props(scene);

        let gpu = &self.gpu;
        let size = size.map(|side| side.clamp(1, gpu.max_size()));
        self.target.take_if(|target| target.size != size);
        let target = self.target.get_or_insert_with(|| Target::new(gpu, size));
        let uniform = FrameUniform::new(scene, camera, size, self.view, self.wireframe);
        gpu.write(&self.pipelines.frame_buffer, &[uniform]);

        let all = self.bodies.values().chain(&self.props);
        let (ghosts, solids): (Vec<_>, Vec<_>) = all.partition(|buffers| buffers.is_ghost());
        let mut encoder = gpu.encoder();
        draw_shadow_maps(&mut encoder, &self.pipelines, &solids);
        draw_floor_map(&mut encoder, &self.pipelines);
        draw_picture(
            target.begin(&mut encoder),
            &self.pipelines,
            &solids,
            &ghosts,
        );
        gpu.queue.submit([encoder.finish()]);
        target
    }

    fn upload_bodies(&mut self, scene: &Scene) {
        self.bodies.retain(|&id, _| scene.world.get(id).is_some());
        for (id, skin) in scene.skins() {
            let earlier = self.bodies.remove(&id);
            if let Some(buffers) = Buffers::of_skin(earlier, skin, &self.gpu, &self.pipelines) {
                self.bodies.insert(id, buffers);
            }
        }
    }

    /// Props have no ids, so each part is offered the buffers that had its place in the list.
    fn upload_props(&mut self, scene: &Scene) {
        let mut earlier = std::mem::take(&mut self.props).into_iter();
        for prop in scene.all_props() {
            for part in &prop.parts {
                let buffers =
                    Buffers::of_prop(earlier.next(), prop, part, &self.gpu, &self.pipelines);
                self.props.push(buffers);
            }
        }
    }

    /// A body's vertices as the adapter has them.
    #[cfg(test)]
    pub(super) fn read_vertices(&self, id: BodyId) -> Result<Vec<crate::skin::Vertex>> {
        let bytes = self.gpu.read(&self.bodies[&id].vertices.buffer)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

/// Draws the solids' depths, as the sun sees them and as the floor does.
fn draw_shadow_maps(
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &Pipelines,
    solids: &[&Buffers],
) {
    for shadow in &pipelines.shadows {
        let mut pass = shadow.begin(encoder);
        pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
        for solid in solids {
            solid.draw_depth(&mut pass);
        }
    }
}

/// Works out the shade on the floor in a small map, which costs less than doing so at each pixel.
fn draw_floor_map(encoder: &mut wgpu::CommandEncoder, pipelines: &Pipelines) {
    let mut pass = target::begin_pass(encoder, &pipelines.floor_map, None, None);
    pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
    pass.set_bind_group(SHADOW_GROUP, &pipelines.shadow_maps, &[]);
    draw_full_screen(&mut pass, &pipelines.floor_shade);
}

fn draw_picture(
    mut pass: wgpu::RenderPass,
    pipelines: &Pipelines,
    solids: &[&Buffers],
    ghosts: &[&Buffers],
) {
    pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
    pass.set_bind_group(SHADOW_GROUP, &pipelines.shadow_maps, &[]);
    for solid in solids {
        solid.draw(&mut pass, pipelines);
    }
    // The backdrop comes after the solids, so that it is shaded only where none is.
    pass.set_bind_group(OBJECT_GROUP, &pipelines.floor, &[]);
    draw_full_screen(&mut pass, &pipelines.backdrop);
    for ghost in ghosts {
        ghost.draw(&mut pass, pipelines);
    }
}

/// Draws one triangle, which the pipeline's vertex stage makes cover the whole target.
fn draw_full_screen(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A software adapter never takes this path by itself.
    #[test]
    fn msaa_draws_the_same_picture_as_supersampling() {
        let gpu = Gpu::headless().unwrap();
        let mut scene = Scene::open("cube").unwrap();
        let mut render = |samples, anisotropy| {
            let gpu = Gpu {
                samples,
                anisotropy,
                ..gpu.clone()
            };
            Renderer::on(gpu).render(&mut scene, 160, 120).unwrap()
        };
        let plain = render(1, 1);
        let multisampled = render(4, 16);
        let errors = plain
            .rgba()
            .iter()
            .zip(multisampled.rgba())
            .map(|(a, b)| usize::from(a.abs_diff(*b)));
        let total: usize = errors.sum();
        assert!(total > 0, "the two took the same path");
        assert!(total < plain.rgba().len(), "{total}");
    }
}
