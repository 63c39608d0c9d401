//! Worlds to and from files, bytes and copies.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use tetskin::{Item, Progress};

use crate::arrays::Object;
use crate::error::{Result, warn};
use crate::keys::Keywords;
use crate::threads;
use crate::world::{State, World};

/// A World that comes from a scene file, with its cuts and moves to come.
#[pyclass(module = "tetskin", extends = World, subclass, frozen)]
pub struct Scene;

#[pymethods]
impl Scene {
    #[new]
    #[pyo3(signature = (**keys))]
    fn new(py: Python, keys: Option<&Keywords>) -> Result<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(World::new(py, keys)?).add_subclass(Self))
    }

    /// Opens a scene file, a mesh, a model, or a built-in scene by its name.
    #[classmethod]
    fn open<'py>(cls: &Bound<'py, PyType>, path: PathBuf) -> Result<Object<'py>> {
        let open = move || tetskin::Scene::open(path);
        holding(
            cls,
            threads::run_interruptibly(cls.py(), &Progress::default(), open)?,
        )
    }

    /// Reads a scene file's text. Its paths are relative to `folder`, or to the working directory.
    #[classmethod]
    #[pyo3(signature = (text, folder = None))]
    fn from_toml<'py>(
        cls: &Bound<'py, PyType>,
        text: String,
        folder: Option<PathBuf>,
    ) -> Result<Object<'py>> {
        let read = move || tetskin::Scene::from_toml(&text, folder.unwrap_or_default());
        holding(
            cls,
            threads::run_interruptibly(cls.py(), &Progress::default(), read)?,
        )
    }

    /// The names of the built-in scenes.
    #[staticmethod]
    fn builtin_names() -> Vec<&'static str> {
        tetskin::Scene::builtin_names().collect()
    }
}

/// A new world of this class.
fn holding<'py>(class: &Bound<'py, PyType>, scene: tetskin::Scene) -> Result<Object<'py>> {
    let object = class.call_method1("__new__", (class,))?;
    let world = object.cast::<World>().map_err(PyErr::from)?;
    world.get().replace(class.py(), scene)?;
    Ok(object)
}

impl World {
    fn replace(&self, py: Python, scene: tetskin::Scene) -> Result<()> {
        self.work(py, |state| {
            *state = State {
                scene,
                ..State::default()
            };
            Ok(())
        })?;
        self.tell_warnings(py)
    }
}

#[pymethods]
impl World {
    /// Writes a scene file, with its bodies and textures beside it. It opens to go on exactly as this would.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        self.work(py, |state| Ok(state.scene.save(path)?))
    }

    /// Writes the present state: the tets as .vtu, .msh, .mesh or .node; the skins as .glb, .gltf, .obj, .ply,
    /// .stl or .usda; or the whole scene as .toml.
    fn export(&self, py: Python, path: PathBuf) -> Result<()> {
        self.work(py, |state| Ok(state.scene.export(path)?))
    }

    /// A world that goes on exactly as this would. Its handles are in its `items`, or found by name.
    fn copy<'py>(slf: &Bound<'py, Self>) -> Result<Object<'py>> {
        let scene = slf.get().work(slf.py(), |state| Ok(state.scene.clone()))?;
        holding(&slf.get_type(), scene)
    }

    fn __copy__<'py>(slf: &Bound<'py, Self>) -> Result<Object<'py>> {
        Self::copy(slf)
    }

    fn __deepcopy__<'py>(slf: &Bound<'py, Self>, _memo: &Object) -> Result<Object<'py>> {
        Self::copy(slf)
    }

    fn __getstate__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        let items = self.state(py)?.scene.items();
        if items.iter().any(|item| matches!(item, Item::Grab(..))) {
            warn(py, ["a pickled world does not keep its grabs"])?;
        }
        let bytes = self.work(py, |state| Ok(state.scene.to_bytes()?))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn __setstate__(&self, py: Python, state: &[u8]) -> Result<()> {
        self.replace(py, threads::run(py, || tetskin::Scene::from_bytes(state))?)
    }
}
