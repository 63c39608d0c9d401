//! Pictures of a world.

use std::process;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use tetskin::render::{Renderer, View};

use crate::arrays::{self, Object};
use crate::error::{Failure, Result, fail, warn};
use crate::world::World;

/// All worlds share one, since finding an adapter and compiling the shaders is slow.
static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);
/// The process that first rendered, or 0.
static OWNER: AtomicU32 = AtomicU32::new(0);

#[pymethods]
impl World {
    /// A picture from its camera, as (height, width, 4) bytes of sRGB and alpha. It needs a graphics adapter, which
    /// may be a software one.
    ///
    /// `view` is "shaded", "albedo", "normals" or "checker". `transparent` leaves out the floor and the sky.
    #[pyo3(signature = (width = 1280, height = 720, *, view = "shaded", wireframe = false, transparent = false))]
    fn render<'py>(
        &self,
        py: Python<'py>,
        width: u32,
        height: u32,
        view: &str,
        wireframe: bool,
        transparent: bool,
    ) -> Result<Object<'py>> {
        let view = match view {
            "shaded" => View::Shaded,
            "albedo" => View::Albedo,
            "normals" => View::Normals,
            "checker" => View::Checker,
            other => fail!(
                "`view` must be \"shaded\", \"albedo\", \"normals\" or \"checker\", not {other:?}"
            ),
        };
        let claimed = OWNER.compare_exchange(0, process::id(), Relaxed, Relaxed);
        if claimed.is_err_and(|owner| owner != process::id()) {
            fail!(
                "a graphics driver does not survive a fork; start this process with multiprocessing's \"spawn\""
            );
        }

        let mut guard = RENDERER.lock_py_attached(py).map_err(Failure::new)?;
        let slot = &mut *guard;
        let (picture, warnings) = self.work(py, |state| {
            let renderer = match slot {
                Some(renderer) => renderer,
                None => slot.insert(Renderer::new()?),
            };
            renderer.view = view;
            renderer.wireframe = wireframe;
            renderer.transparent = transparent;
            let picture = renderer.render(&mut state.scene, width, height)?;
            Ok((picture, renderer.warnings().to_vec()))
        })?;
        drop(guard);
        warn(py, warnings)?;
        arrays::picture(py, &picture)
    }
}
