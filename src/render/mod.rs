//! Drawing a [`Scene`] with wgpu. It draws into a texture, and knows no window.

mod buffers;
mod frame;
mod gpu;
mod images;
mod look;
mod pipelines;
mod rings;
mod target;

use std::collections::BTreeMap;

pub(crate) use gpu::Gpu;
#[cfg(feature = "app")]
pub(crate) use gpu::NO_ADAPTER;

use crate::error::ensure;
use crate::surface::Encoding;
use crate::{BodyId, Camera, Result, Scene, Texture};
use buffers::Buffers;
use frame::FrameUniform;
use pipelines::Pipelines;
use rings::RingPipelines;
use target::Target;

/// What the pixels of a body show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// Its materials, lit.
    #[default]
    Shaded,
    /// Its colours, with no lighting.
    Albedo,
    /// Its normals, as red, green and blue.
    Normals,
    /// A checkerboard in place of its texture.
    Checker,
}

/// Draws scenes.
///
/// ```no_run
/// let mut scene = tetskin::Scene::open("watermelon")?;
/// tetskin::render::Renderer::new()?.render(&mut scene, 1280, 720)?.save_png("melon.png")?;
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

    pub(crate) fn on(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu);
        Self {
            view: View::default(),
            wireframe: false,
            compute_rings: true,
            gpu,
            pipelines,
            target: None,
            bodies: BTreeMap::new(),
            props: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Rebuilds the scene's skins, and draws them from [`Scene::view`].
    pub fn render(&mut self, scene: &mut Scene, width: u32, height: u32) -> Result<Texture> {
        let (longest, limit) = (width.max(height), self.gpu.max_size());
        ensure!(
            width.min(height) > 0 && longest <= limit,
            "a picture's sides must be from 1 to {limit} on this adapter"
        );
        // Without MSAA, a still can afford four samples a pixel the plain way.
        let scale = if self.gpu.samples == 1 && 2 * longest <= limit.min(4096) {
            2
        } else {
            1
        };
        let camera = scene.view(f64::from(width) / f64::from(height));
        scene.rebuild_for(self.ring_capacity());
        let gpu = self.gpu.clone();
        let picture = gpu.checked(|| {
            self.draw(scene, &camera, [width * scale, height * scale])
                .read(&gpu)
        })?;
        Ok(if scale == 2 {
            picture.halved(Encoding::Srgb)
        } else {
            picture
        })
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
        let (maps, limit) = (
            looks
                .flat_map(|look| [&look.albedo, &look.normal_map, &look.orm_map])
                .flatten(),
            self.gpu.max_size(),
        );
        for (width, height) in maps
            .map(|map| (map.width(), map.height()))
            .filter(|size| size.0.max(size.1) > limit)
        {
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
        let Self {
            gpu,
            pipelines,
            bodies,
            props,
            ..
        } = self;
        let size = size.map(|side| side.clamp(1, gpu.max_size()));
        self.target.take_if(|target| target.size != size);
        let target = self.target.get_or_insert_with(|| Target::new(gpu, size));

        bodies.retain(|&id, _| scene.world.get(id).is_some());
        for (id, skin) in scene.skins() {
            let earlier = bodies.remove(&id);
            bodies.extend(
                Buffers::of_skin(earlier, skin, gpu, pipelines).map(|buffers| (id, buffers)),
            );
        }
        let mut earlier = std::mem::take(props).into_iter();
        for prop in scene.all_props() {
            props.extend(
                prop.parts
                    .iter()
                    .map(|part| Buffers::of_prop(earlier.next(), prop, part, gpu, pipelines)),
            );
        }
        let (ghosts, solids): (Vec<_>, Vec<_>) = bodies
            .values()
            .chain(&*props)
            .partition(|buffers| buffers.is_ghost());
        let uniform = FrameUniform::new(scene, camera, size, self.view, self.wireframe);
        gpu.queue
            .write_buffer(&pipelines.frame_buffer, 0, bytemuck::bytes_of(&uniform));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for shadow in &pipelines.shadows {
            let mut pass = shadow.begin(&mut encoder);
            pass.set_bind_group(0, &pipelines.frame, &[]);
            solids.iter().for_each(|solid| solid.draw_depth(&mut pass));
        }
        let mut pass = target::begin_pass(&mut encoder, &pipelines.floor_map, None, None);
        pass.set_bind_group(0, &pipelines.frame, &[]);
        pass.set_bind_group(1, &pipelines.shadow_maps, &[]);
        pass.set_pipeline(&pipelines.floor_shade);
        pass.draw(0..3, 0..1);
        drop(pass);

        let mut pass = target.begin(&mut encoder);
        pass.set_bind_group(0, &pipelines.frame, &[]);
        pass.set_bind_group(1, &pipelines.shadow_maps, &[]);
        solids
            .iter()
            .for_each(|solid| solid.draw(&mut pass, pipelines));
        // After them, so that it is shaded only where no body is.
        pass.set_bind_group(2, &pipelines.floor, &[]);
        pass.set_pipeline(&pipelines.backdrop);
        pass.draw(0..3, 0..1);
        ghosts
            .iter()
            .for_each(|ghost| ghost.draw(&mut pass, pipelines));
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        target
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A software adapter never takes this path by itself.
    #[test]
    fn msaa_draws_the_same_picture_as_supersampling() {
        let (gpu, mut scene) = (Gpu::headless().unwrap(), Scene::open("cube").unwrap());
        let [plain, multisampled] = [(1, 1), (4, 16)].map(|(samples, anisotropy)| {
            Renderer::on(Gpu {
                samples,
                anisotropy,
                ..gpu.clone()
            })
            .render(&mut scene, 160, 120)
            .unwrap()
        });
        let errors = plain
            .rgba()
            .iter()
            .zip(multisampled.rgba())
            .map(|(a, b)| usize::from(a.abs_diff(*b)));
        let total: usize = errors.sum();
        assert!(total > 0 && total < plain.rgba().len(), "{total}");
    }
}
