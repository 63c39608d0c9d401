//! An animation that is being exported.

use std::fmt;
use std::path::{Path, PathBuf};

use super::cast::Cast;
use super::gltf::GltfRun;
use super::usd::UsdRun;
use crate::error::{Error, Result, ensure};
use crate::io::{self, FileTransaction, Lens};
use crate::progress::Progress;
use crate::scene::camera::{Camera, RunBounds};
use crate::scene::contents::Scene;

/// The width of the camera's picture over its height.
const ASPECT: f64 = 16.0 / 9.0;
/// The nearest and the furthest that the camera sees, as shares of the distance to its target.
const NEAR: f64 = 0.01;
const FAR: f64 = 1000.0;

/// Records a run, for Blender, three.js or an engine: the skins with their cuts and materials, the colliders,
/// rings, ties and props, and the camera.
///
/// A `.usda` has every frame just as it was. A `.glb` or a `.gltf` is far smaller, and is within 0.5% of each
/// body's size. The frames wait on disk. No file appears until it is finished, and dropping it leaves nothing.
///
/// ```no_run
/// use tetskin::{AnimationExport, Progress, Scene};
///
/// let mut scene = Scene::open("slices")?;
/// let mut export = AnimationExport::start("slices.glb", &scene)?;
/// export.add(&mut scene)?;
/// for _ in 0..120 {
///     scene.step();
///     export.add(&mut scene)?;
/// }
/// export.finish(&Progress::default())?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub struct AnimationExport {
    path: PathBuf,
    transaction: FileTransaction,
    format: Format,
    cast: Cast,
    /// That of the latest state that was added.
    last: Option<Moment>,
    /// The scene's own, as it last was.
    camera: Option<Camera>,
    bounds: RunBounds,
}

/// A frame of the world, and its time in the animation.
#[derive(Clone, Copy)]
struct Moment {
    frame: u64,
    seconds: f64,
}

enum Format {
    Usd(Box<UsdRun>),
    Gltf(GltfRun),
}

impl fmt::Debug for AnimationExport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("AnimationExport");
        fields.field("path", &self.path).finish_non_exhaustive()
    }
}

impl AnimationExport {
    /// The extension chooses the format. Fails if the file could not be written, or is one that the scene was
    /// read from.
    pub fn start(path: impl AsRef<Path>, scene: &Scene) -> Result<Self> {
        Self::start_in(
            path.as_ref(),
            scene,
            FileTransaction::sparing(&scene.inputs),
        )
    }

    /// As [`start`](Self::start), sparing whatever the transaction does.
    pub(crate) fn start_in(
        path: &Path,
        scene: &Scene,
        transaction: FileTransaction,
    ) -> Result<Self> {
        if !Self::has_format(path) {
            let cause = "an animation's name must end in .usda, .glb or .gltf";
            return Err(Error::invalid(cause).in_file(path));
        }
        transaction.rehearsal().try_file(path)?;
        let settings = scene.world.settings();
        let format = if io::is_gltf(path) {
            GltfRun::start(path).map(Format::Gltf)
        } else {
            UsdRun::start(path, settings.time_step).map(|run| Format::Usd(Box::new(run)))
        };
        Ok(Self {
            path: path.to_owned(),
            transaction,
            format: format.map_err(|cause| Error::io_failure(path, "write", cause))?,
            cast: Cast::default(),
            last: None,
            camera: None,
            bounds: RunBounds::new(scene.bounds(), settings.ground),
        })
    }

    pub(crate) fn has_format(path: &Path) -> bool {
        io::is_gltf(path) || io::extension(path) == "usda"
    }

    /// Adds the scene as it is now. The first state is at time 0, and each later one is as many steps after the
    /// last as the world has taken, so frames may be left out. Fails if it has taken none.
    pub fn add(&mut self, scene: &mut Scene) -> Result<()> {
        let frame = scene.world.frame();
        let Some(last) = self.last else {
            return self.add_at(scene, scene.camera, 0.0);
        };
        ensure!(
            frame > last.frame,
            "the world must take a step between the frames of an animation"
        );
        let seconds = last.seconds + scene.seconds_for(frame - last.frame);
        self.add_at(scene, scene.camera, seconds)
    }

    /// As [`add`](Self::add), with a clock and a camera of the caller's.
    pub(crate) fn add_at(
        &mut self,
        scene: &mut Scene,
        camera: Option<Camera>,
        seconds: f64,
    ) -> Result<()> {
        scene.rebuild_on_cpu();
        self.cast.follow(scene);
        self.bounds.add(scene.bounds());
        self.last = Some(Moment {
            frame: scene.world.frame(),
            seconds,
        });
        self.camera = camera.or(self.camera);
        let placement = self.camera.map(|camera| camera.placement());
        let added = match &mut self.format {
            Format::Usd(run) => run.add(&self.cast, placement, seconds),
            Format::Gltf(run) => run.add(&self.cast, &scene.world, placement, seconds),
        };
        added.map_err(|cause| Error::io_failure(&self.path, "write", cause))
    }

    /// What the format cannot hold of the frames so far.
    pub fn warnings(&self) -> Vec<String> {
        match &self.format {
            Format::Usd(run) => Vec::from_iter(run.warning().map(str::to_owned)),
            Format::Gltf(_) => Vec::new(),
        }
    }

    /// Paints what cuts exposed, and writes the file. A USD's images go beside it. `progress` tells another
    /// thread how far that has got, and lets it cancel.
    pub fn finish(mut self, progress: &Progress) -> Result<()> {
        let mut transaction = std::mem::take(&mut self.transaction);
        self.stage(&mut transaction, progress)?;
        progress.reach(1.0)?;
        transaction.commit()
    }

    pub(crate) fn stage(
        self,
        transaction: &mut FileTransaction,
        progress: &Progress,
    ) -> Result<()> {
        let path = &self.path;
        if self.last.is_none() {
            return Err(Error::io(path, "write", "nothing was recorded"));
        }
        let camera = self
            .camera
            .unwrap_or_else(|| Camera::framing(self.bounds.seen, ASPECT));
        let distance = camera.eye.distance(camera.target);
        let lens = Lens {
            fov: camera.fov,
            aspect: ASPECT,
            near: NEAR * distance,
            far: FAR * distance,
        };
        let fixed = self.camera.is_none().then(|| camera.placement());
        match self.format {
            Format::Usd(run) => run.stage(path, lens, fixed, transaction, progress),
            Format::Gltf(run) => run.stage(path, lens, fixed, transaction, progress),
        }
    }
}
