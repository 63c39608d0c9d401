//! `World`: its state, the ways to reach that, and its settings and contents.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use tetskin::glam::DVec3;
use tetskin::{Blade, BodyId, Event, IndexedSkin, Item, Progress, Scene, Settings};

use crate::arrays::{self, Object};
use crate::error::{Failure, Result, warn};
use crate::handle::Handle;
use crate::keys::{Keys, Keywords};
use crate::recording::Recorder;
use crate::threads;

#[derive(Default)]
pub struct State {
    pub scene: Scene,
    /// Those of every step in the last call that took any.
    pub events: Vec<Event>,
    /// The latest that a program cut with.
    pub blade: Option<Blade>,
    pub indexed_skins: BTreeMap<BodyId, IndexedSkin>,
    pub recorders: Vec<Recorder>,
}

/// Bodies, all that acts on them, and a clock. Units are metres, kilograms, seconds and degrees; Y is up.
///
/// It takes the keys of a scene's [world], such as `gravity`, `time_step` and `ground`, which may be None.
/// It can be copied and pickled. Calls on one world from several threads take turns.
#[pyclass(module = "tetskin", subclass, frozen)]
#[derive(Clone, Default)]
pub struct World(Arc<Mutex<State>>);

fn broken<T>(_: T) -> Failure {
    Failure::new("an earlier call met a fault in tetskin, and left this world unusable")
}

impl World {
    /// For quick work that starts no threads. Python's code must not run meanwhile, since it could ask again.
    pub fn state(&self, py: Python) -> Result<MutexGuard<'_, State>> {
        self.0.lock_py_attached(py).map_err(broken)
    }

    /// Runs a job without the GIL.
    pub fn work<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> Result<T> {
        let pool = threads::pool(py)?;
        py.detach(|| self.work_in(&pool, job))
    }

    /// As [`work`](Self::work), for a job that Ctrl+C may stop.
    pub fn work_interruptibly<T: Send + 'static>(
        &self,
        py: Python,
        progress: &Progress,
        job: impl FnOnce(&mut State) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let pool = threads::pool(py)?;
        let world = self.clone();
        threads::watch(py, progress, move || world.work_in(&pool, job))
    }

    fn work_in<T: Send>(
        &self,
        pool: &rayon::ThreadPool,
        job: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> Result<T> {
        // A thread of the pool must not wait for the lock: it may have left the job that holds it to take this one.
        let state = &mut *self.0.lock().map_err(broken)?;
        pool.install(|| job(state))
    }

    pub fn tell_warnings(&self, py: Python) -> Result<()> {
        let warnings = self.state(py)?.scene.take_warnings();
        warn(py, warnings)
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn settings(&self, py: Python) -> Result<Settings> {
        Ok(self.state(py)?.scene.world.settings())
    }
}

/// The handles of all that passes a test.
pub fn handles<'py>(
    world: &Bound<'py, World>,
    test: impl Fn(&Item) -> bool,
) -> Result<Vec<Object<'py>>> {
    let items = world.get().state(world.py())?.scene.items();
    items
        .into_iter()
        .filter(test)
        .map(|item| Handle::of(world, item))
        .collect()
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (**keys))]
    pub fn new(py: Python, keys: Option<&Keywords>) -> Result<Self> {
        let world = Self::default();
        world.set(py, keys)?;
        Ok(world)
    }

    /// Changes keys of a scene's [world]. Those that are left out stay as they are.
    #[pyo3(signature = (**keys))]
    fn set(&self, py: Python, keys: Option<&Keywords>) -> Result<()> {
        self.add_keys(py, Keys::new(self, keys)?.in_table("world"))
            .map(drop)
    }

    /// How many steps it has taken.
    #[getter]
    pub fn frame(&self, py: Python) -> Result<u64> {
        Ok(self.state(py)?.scene.world.frame())
    }

    /// In seconds.
    #[getter]
    fn time_step(&self, py: Python) -> Result<f64> {
        Ok(self.settings(py)?.time_step)
    }

    /// In metres a second squared.
    #[getter]
    fn gravity<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.settings(py)?.gravity))
    }

    /// The floor's height, or None.
    #[getter]
    fn ground(&self, py: Python) -> Result<Option<f64>> {
        Ok(self.settings(py)?.ground)
    }

    /// The most substeps that any body takes in a step.
    #[getter]
    fn substeps(&self, py: Python) -> Result<u32> {
        self.work(py, |state| Ok(state.scene.world.substeps()))
    }

    /// Its bodies, in the order that they were added.
    #[getter]
    fn bodies<'py>(slf: &Bound<'py, Self>) -> Result<Vec<Object<'py>>> {
        handles(slf, |item| matches!(item, Item::Body(_)))
    }

    /// Its colliders, in the order that they were added.
    #[getter]
    fn colliders<'py>(slf: &Bound<'py, Self>) -> Result<Vec<Object<'py>>> {
        handles(slf, |item| matches!(item, Item::Collider(_)))
    }

    /// All that is in it, kind by kind.
    #[getter]
    fn items<'py>(slf: &Bound<'py, Self>) -> Result<Vec<Object<'py>>> {
        handles(slf, |_| true)
    }

    /// The first pin, collider, ring, tie or cut that has this name.
    fn find<'py>(slf: &Bound<'py, Self>, name: &str) -> Result<Object<'py>> {
        let item = slf.get().state(slf.py())?.scene.find(name)?;
        Handle::of(slf, item)
    }

    /// In newtons, on the pins, colliders and cuts that have names. Those with one name add up.
    #[getter]
    fn forces<'py>(&self, py: Python<'py>) -> Result<BTreeMap<String, Object<'py>>> {
        self.report(py, Scene::forces)
    }

    /// As `forces`, in newton metres about each one's pivot.
    #[getter]
    fn torques<'py>(&self, py: Python<'py>) -> Result<BTreeMap<String, Object<'py>>> {
        self.report(py, Scene::torques)
    }

    /// In newtons, in the ties and physical rings that have names.
    #[getter]
    fn tensions(&self, py: Python) -> Result<BTreeMap<String, f64>> {
        Ok(self.state(py)?.scene.tensions())
    }

    fn __repr__(slf: &Bound<Self>) -> Result<String> {
        let class = slf.get_type().name()?.to_string();
        let world = &slf.get().state(slf.py())?.scene.world;
        let bodies = world.bodies().count();
        let colliders = world.colliders().count();
        Ok(format!(
            "<{class} frame={} bodies={bodies} colliders={colliders}>",
            world.frame()
        ))
    }
}

impl World {
    fn report<'py>(
        &self,
        py: Python<'py>,
        read: fn(&Scene) -> BTreeMap<&str, DVec3>,
    ) -> Result<BTreeMap<String, Object<'py>>> {
        let owned = |(name, value): (&str, DVec3)| (name.to_owned(), value);
        let values: Vec<_> = read(&self.state(py)?.scene)
            .into_iter()
            .map(owned)
            .collect();
        Ok(values
            .into_iter()
            .map(|(name, value)| (name, arrays::vector(py, value)))
            .collect())
    }
}
