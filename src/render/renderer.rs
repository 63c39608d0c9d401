//! The renderer: sends a scene to the adapter, and records the passes that draw it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::buffers::Buffers;
use super::frame::{FrameUniform, Quality, Shot, View};
use super::gpu::Gpu;
use super::images;
use super::output::{self, Conversion, Output};
use super::passes::{Passes, Selection};
use super::pipelines::Pipelines;
use super::props::Props;
use super::ring_pipelines::RingPipelines;
use super::screen_pipelines::ScreenPipelines;
use super::sky::Sky;
use super::target::{Plan, Target};
use crate::error::{ErrorKind, Result, ensure};
use crate::scene::{Camera, Item, Scene};
use crate::skin::maps_of;
use crate::surface::{Encoding, Environment, Texture};
use crate::world::BodyId;

/// The longest side to draw at when supersampling, which bounds its time and memory.
const MAX_SUPERSAMPLED_SIZE: u32 = 5120;
/// At the fast quality, each texel of the map of occlusion is this many pixels wide.
const COARSE_OCCLUSION: u32 = 3;

/// Draws scenes.
///
/// A failure of the adapter is an error of the kind [`ErrorKind::Graphics`]. If the device was lost,
/// every later call fails too, and a new renderer on a new device can draw the same scene.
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
    /// Whether to leave out the floor and the sky, so that the picture is clear there. It is off at first.
    pub transparent: bool,
    /// It is [`Quality::Good`] at first.
    pub quality: Quality,
    /// What to draw an outline round.
    pub(crate) outlined: Option<Item>,
    gpu: Gpu,
    pipelines: Pipelines,
    effects: ScreenPipelines,
    sky: Option<SentSky>,
    /// The most vertices of a skin whose rings the adapter can run.
    max_ring_vertices: usize,
    target: Option<Target>,
    output: Output,
    bodies: BTreeMap<BodyId, Buffers>,
    /// Made when a scene first has a prop, or a model's skin.
    props: Option<Props>,
    warnings: Vec<String>,
}

/// An environment on the adapter.
struct SentSky {
    environment: Option<Environment>,
    sky: Arc<Sky>,
    map: wgpu::TextureView,
}

impl Renderer {
    /// Uses the best adapter there is, which may be a software one. It needs no display.
    pub fn new() -> Result<Self> {
        let gpu = Gpu::headless()?;
        gpu.checked(|| Ok(Self::on(gpu.clone())))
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
        Gpu::check_usable(adapter, device)?;
        let gpu = Gpu::new(adapter, device.clone(), queue.clone());
        gpu.checked(|| Ok(Self::on(gpu.clone())))
    }

    /// The features and limits that it would like of a device: no features, and the adapter's full limits.
    ///
    /// It needs no more than `Limits::downlevel_webgl2_defaults()`. Lower limits than the adapter's scale
    /// large textures down, bound the size of a body, and may keep surface rings on the processor.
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
            transparent: false,
            quality: Quality::default(),
            outlined: None,
            effects: ScreenPipelines::new(&gpu),
            sky: None,
            max_ring_vertices: RingPipelines::capacity(&gpu),
            gpu,
            pipelines,
            target: None,
            output: Output::default(),
            bodies: BTreeMap::new(),
            props: None,
            warnings: Vec::new(),
        }
    }

    /// Rebuilds the scene's skins, and draws them from [`Scene::view`].
    pub fn render(&mut self, scene: &mut Scene, width: u32, height: u32) -> Result<Texture> {
        let gpu = self.gpu.clone();
        let scale = self.scale_for(self.quality, [width, height]);
        let picture = self.checked(|this| {
            this.rebuild_and_draw(scene, [width, height], scale)?
                .read(&gpu)
        })?;
        let reduced = |picture: Texture| {
            (0..scale.ilog2()).fold(picture, |larger, _| larger.halved(Encoding::Srgb))
        };
        if !self.transparent {
            return Ok(reduced(picture));
        }
        // The adapter has multiplied the encoded colours by their alphas.
        let picture = picture.unpremultiplied(Encoding::Linear);
        Ok(match scale {
            1 => picture,
            _ => reduced(picture.premultiplied()).unpremultiplied(Encoding::Srgb),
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
    /// The alpha is 1, even for a [transparent](Self::transparent) picture, which is black where it is clear.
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
        let size = [view.texture().width(), view.texture().height()];
        let scale = self.scale_for(self.quality.min(Quality::Good), size);
        let halves = scale > 1;
        let gpu = self.gpu.clone();
        self.checked(|this| {
            let picture = this.rebuild_and_draw(scene, size, scale)?.color.clone();
            this.output
                .copy(&gpu, &picture, view, Conversion { format, halves });
            Ok(())
        })
    }

    /// Catches the adapter's failures during `work`.
    fn checked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let gpu = self.gpu.clone();
        let result = gpu.checked(|| work(self));
        // What the adapter failed to make, as for want of memory, would fail every later picture too.
        if matches!(&result, Err(error) if error.kind() == ErrorKind::Graphics) {
            self.target = None;
            self.sky = None;
            self.bodies.clear();
            self.props = None;
        }
        result
    }

    /// How many times its size a picture is drawn at: 1, 2 or 4.
    fn scale_for(&self, quality: Quality, [width, height]: [u32; 2]) -> u32 {
        let wanted: u32 = match quality {
            Quality::Fast => 1,
            Quality::Good => 2,
            // MSAA has four samples in each of those already.
            Quality::Best if self.gpu.samples > 1 => 2,
            Quality::Best => 4,
        };
        let limit = self.gpu.max_size().min(MAX_SUPERSAMPLED_SIZE);
        let fitting = limit / width.max(height).max(1);
        1 << fitting.clamp(1, wanted).ilog2()
    }

    /// Draws from the scene's own camera, into a target of `scale` times the size.
    fn rebuild_and_draw(
        &mut self,
        scene: &mut Scene,
        [width, height]: [u32; 2],
        scale: u32,
    ) -> Result<&Target> {
        let limit = self.gpu.max_size();
        ensure!(
            width.min(height) > 0 && width.max(height) <= limit,
            "a picture's sides must be from 1 to {limit} on this adapter"
        );
        let camera = scene.view(f64::from(width) / f64::from(height));
        scene.rebuild_for(self.ring_capacity());
        Ok(self.draw(scene, &camera, [width, height], scale))
    }

    /// Draws for a window, where MSAA takes the place of supersampling. The texture may be twice the size.
    #[cfg(feature = "app")]
    pub(crate) fn draw_live(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> &Target {
        let most = if self.gpu.samples > 1 {
            Quality::Fast
        } else {
            Quality::Good
        };
        self.draw(
            scene,
            camera,
            size,
            self.scale_for(self.quality.min(most), size),
        )
    }

    /// What could not be drawn as it is, so far.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn warn_of_large_textures(&mut self, scene: &Scene) {
        let models = scene.skins().filter_map(|(_, skin)| skin.shown_model());
        let of_props = scene
            .visible_props()
            .flat_map(|(_, prop)| &prop.parts)
            .chain(models.flat_map(|model| model.binding().parts()))
            .flat_map(|part| maps_of(&part.material))
            .flatten()
            .map(|map| &map.texture);
        let of_bodies = scene
            .skins()
            .flat_map(|(_, skin)| [&skin.look.albedo, &skin.look.normal_map, &skin.look.orm_map])
            .flatten();
        let limit = self.gpu.max_size();
        for map in of_bodies.chain(of_props) {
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
            self.max_ring_vertices
        } else {
            0
        }
    }

    /// Draws the skins as they were last rebuilt.
    fn draw(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2], scale: u32) -> &Target {
        self.warn_of_large_textures(scene);
        self.upload_bodies(scene);
        self.upload_props(scene, camera);
        let size = size.map(|side| side.clamp(1, self.gpu.max_size()));
        let plan = self.plan(size, scale);
        let is_lit = self.is_lit();

        let gpu = &self.gpu;
        let environment = &scene.lighting.environment;
        self.sky.take_if(|sent| sent.environment != *environment);
        let sent = self.sky.get_or_insert_with(|| {
            let sky = Sky::of(environment.as_ref());
            SentSky {
                environment: environment.clone(),
                map: images::upload_sky(gpu, &sky),
                sky,
            }
        });
        let shot = Shot {
            camera,
            size: plan.size,
            view: self.view,
            quality: self.quality,
            wireframe: self.wireframe,
        };
        gpu.write(
            &self.pipelines.frame_buffer,
            &[FrameUniform::new(scene, &sent.sky, shot)],
        );

        self.target.take_if(|target| target.plan != plan);
        let target = self.target.get_or_insert_with(|| Target::new(gpu, plan));
        target.set_layered(gpu, self.props.as_ref().is_some_and(Props::has_translucent));
        let passes = Passes {
            pipelines: &self.pipelines,
            effects: &mut self.effects,
            lights: self
                .pipelines
                .lights(gpu, &sent.map, &target.occlusion.smooth),
            bodies: &self.bodies,
            props: self.props.as_mut(),
            has_backdrop: !self.transparent,
            is_lit,
            selection: self.outlined.map(|item| Selection {
                item,
                depths: target.selection(gpu, size),
            }),
        };
        let mut encoder = gpu.encoder();
        passes.record(&mut encoder, target);
        gpu.queue.submit([encoder.finish()]);
        target
    }

    fn is_lit(&self) -> bool {
        matches!(self.view, View::Shaded | View::Checker)
    }

    fn plan(&self, size: [u32; 2], scale: u32) -> Plan {
        // At four times the size, blurring the edges loses more than it gains.
        let is_jagged = self.gpu.samples == 1 && scale < 4;
        Plan {
            size: size.map(|side| side * scale),
            occlusion_size: match self.quality {
                Quality::Fast => size.map(|side| side.div_ceil(COARSE_OCCLUSION)),
                Quality::Good | Quality::Best => size.map(|side| side * scale.div_ceil(2)),
            },
            // The other views are for reading values from, and a wireframe's lines are smooth already.
            smooths_edges: is_jagged && self.is_lit() && !self.wireframe,
        }
    }

    fn upload_bodies(&mut self, scene: &Scene) {
        let mut earlier = std::mem::take(&mut self.bodies);
        for (id, skin) in scene.visible_skins() {
            let buffers = Buffers::of_skin(earlier.remove(&id), skin, &self.gpu, &self.pipelines);
            self.bodies.extend(buffers.map(|buffers| (id, buffers)));
        }
    }

    fn upload_props(&mut self, scene: &Scene, camera: &Camera) {
        let has_model = scene.skins().any(|(_, skin)| skin.shown_model().is_some());
        if self.props.is_none() && (has_model || scene.visible_props().next().is_some()) {
            self.props = Some(Props::new(&self.gpu, &self.pipelines.layouts));
        }
        if let Some(props) = &mut self.props {
            props.upload(scene, camera.eye, self.wireframe, &self.gpu);
        }
    }

    /// A body's vertices as the adapter has them.
    #[cfg(test)]
    pub(super) fn read_vertices(&self, id: BodyId) -> Result<Vec<crate::skin::Vertex>> {
        let bytes = self.gpu.read(&self.bodies[&id].vertices.buffer)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
