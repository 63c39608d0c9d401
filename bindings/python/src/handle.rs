//! `Handle`: what all the things in a world have in common.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::PyClass;
use pyo3::prelude::*;
use tetskin::{Item, Load, Scene};

use crate::arrays::Object;
use crate::body::Body;
use crate::error::{Result, fail};
use crate::tools::{Collider, Cut, Force, Grab, Noise, Pin, Region, Ring, Tie};
use crate::world::World;

/// Something in a world. It keeps the world alive. Once it has been removed, using it raises Error.
#[pyclass(module = "tetskin", subclass, frozen)]
pub struct Handle {
    /// The world that it is in.
    #[pyo3(get)]
    pub world: Py<World>,
    pub item: Item,
}

impl Handle {
    /// An object of the item's own class.
    pub fn of<'py>(world: &Bound<'py, World>, item: Item) -> Result<Object<'py>> {
        let py = world.py();
        let new = || Self {
            world: world.clone().unbind(),
            item,
        };
        // Python's base object is one handle, and a subclass that needs its own keeps a second.
        let handle = new();
        match item {
            Item::Body(id) => new().extend(py, Body { handle, id }),
            Item::Region(_, tag) => new().extend(py, Region { tag }),
            Item::Pin(body, id) => new().extend(py, Pin { handle, body, id }),
            Item::Grab(..) => new().extend(py, Grab { handle }),
            Item::Force(body, id) => new().extend(py, Force { handle, body, id }),
            Item::Ring(body, id) => new().extend(py, Ring { handle, body, id }),
            Item::Collider(id) => new().extend(py, Collider { handle, id }),
            Item::Field(_) => new().extend(py, Noise),
            Item::Tie(id) => new().extend(py, Tie { handle, id }),
            Item::Cut(_) => new().extend(py, Cut { handle }),
            _ => Ok(Bound::new(py, handle)?.into_any()),
        }
    }

    fn extend<T: PyClass<BaseType = Self>>(
        self,
        py: Python<'_>,
        subclass: T,
    ) -> Result<Object<'_>> {
        Ok(Bound::new(py, PyClassInitializer::from(self).add_subclass(subclass))?.into_any())
    }

    /// As [`World::state`], if the item is still there.
    pub fn peek<T>(&self, py: Python, look: impl FnOnce(&mut Scene) -> T) -> Result<T> {
        let scene = &mut self.world.get().state(py)?.scene;
        scene.require(self.item)?;
        Ok(look(scene))
    }

    /// As [`World::work`], if the item is still there.
    pub fn work<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut Scene) -> tetskin::Result<T> + Send,
    ) -> Result<T> {
        self.world.get().work(py, |state| {
            state.scene.require(self.item)?;
            Ok(job(&mut state.scene)?)
        })
    }

    pub fn load(&self, py: Python) -> Result<Load> {
        Ok(self.world.get().state(py)?.scene.load_on(self.item)?)
    }

    /// Its place among those of its kind, by which a scene file refers to it.
    pub fn number_in(&self, py: Python, world: &World) -> Result<usize> {
        if !self.world.get().is(world) {
            fail!("the {} is in another world", self.item.kind());
        }
        let earlier = |item: &Item| item.kind() == self.item.kind() && *item < self.item;
        self.peek(py, |scene| {
            scene.items().into_iter().filter(earlier).count()
        })
    }
}

#[pymethods]
impl Handle {
    /// Whether it is still in its world.
    #[getter]
    pub fn exists(&self, py: Python) -> Result<bool> {
        Ok(self.world.get().state(py)?.scene.has(self.item))
    }

    /// The name of a pin, a collider, a ring, a tie or a cut, or None.
    #[getter]
    fn name(&self, py: Python) -> Result<Option<String>> {
        let scene = &self.world.get().state(py)?.scene;
        let name = self.item.object().and_then(|object| scene.name(object));
        Ok(name.map(str::to_owned))
    }

    /// Takes it out of its world. It does nothing if that has been done.
    fn remove(&self, py: Python) -> Result<()> {
        self.world.get().work(py, |state| {
            state.scene.remove(self.item);
            state
                .indexed_skins
                .retain(|&id, _| state.scene.has(Item::Body(id)));
            Ok(())
        })
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.world.is(&other.world) && self.item == other.item
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.item.hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(slf: &Bound<Self>) -> Result<String> {
        let py = slf.py();
        let handle = slf.get();
        let class = slf.get_type().name()?;
        Ok(if !handle.exists(py)? {
            format!("<{class} removed>")
        } else if let Some(name) = handle.name(py)? {
            format!("<{class} {name:?}>")
        } else {
            format!("<{class} {}>", handle.number_in(py, handle.world.get())?)
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, Address)> {
        let kind = self.item.kind();
        // A saved scene has no grabs, nor the cuts that are over.
        if matches!(self.item, Item::Grab(..) | Item::Cut(_)) {
            fail!("a {kind} cannot be pickled");
        }
        let number = self.number_in(py, self.world.get())?;
        let find = py.import("tetskin._tetskin")?.getattr("_handle")?;
        Ok((find, (self.world.clone_ref(py), kind, number)))
    }
}

/// The arguments of [`_handle`].
type Address = (Py<World>, &'static str, usize);

/// Finds a pickled handle again.
#[pyfunction]
pub fn _handle<'py>(world: &Bound<'py, World>, kind: &str, number: usize) -> Result<Object<'py>> {
    let items = world.get().state(world.py())?.scene.items();
    match items
        .into_iter()
        .filter(|item| item.kind() == kind)
        .nth(number)
    {
        Some(item) => Handle::of(world, item),
        None => fail!("the world has no {kind} {number}"),
    }
}
