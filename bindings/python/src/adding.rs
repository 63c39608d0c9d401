//! Adding to a world.

use pyo3::prelude::*;
use tetskin::Item;

use crate::arrays::Object;
use crate::baking::Baked;
use crate::error::{Result, fail};
use crate::handle::Handle;
use crate::keys::{Keys, Keywords};
use crate::mesh::TetMesh;
use crate::world::World;

impl World {
    /// Applies keys that are in a scene's tables.
    pub fn add_keys(&self, py: Python, keys: Keys) -> Result<Vec<Item>> {
        let tables = keys.into_tables()?;
        let progress = tables.progress.clone();
        let items = self.work_interruptibly(py, &progress, move |state| {
            Ok(state.scene.add_tables(&tables)?)
        })?;
        self.tell_warnings(py)?;
        Ok(items)
    }
}

/// Adds the one thing that these keys describe, as a `[[table]]`.
pub fn add_one<'py>(world: &Bound<'py, World>, table: &str, keys: Keys) -> Result<Object<'py>> {
    first_of(
        world,
        &world.get().add_keys(world.py(), keys.in_list(table))?,
    )
}

pub fn first_of<'py>(world: &Bound<'py, World>, added: &[Item]) -> Result<Object<'py>> {
    match added.first() {
        Some(&item) => Handle::of(world, item),
        None => fail!("nothing was added: its `frame` has passed, or it is there already"),
    }
}

#[pymethods]
impl World {
    /// Adds a body, with the keys of a scene's [[body]], such as `young`, `poisson`, `size` and `position`.
    ///
    /// `mesh` is a TetMesh, a Baked, a Surface to fill with tets, a file, or a name such as "builtin:cube".
    #[pyo3(signature = (mesh, **keys))]
    fn add<'py>(
        slf: &Bound<'py, Self>,
        mesh: &Object<'py>,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let py = slf.py();
        let mut keys = Keys::new(slf.get(), keys)?;
        let Ok(baked) = mesh.cast::<Baked>() else {
            keys.insert_object("mesh", mesh)?;
            return add_one(slf, "body", keys);
        };
        let Baked { mesh, texturing } = baked.get();
        keys.insert_object("mesh", Bound::new(py, TetMesh(mesh.clone()))?.as_any())?;
        let added = slf.get().add_keys(py, keys.in_list("body"))?;
        if let Some(&Item::Body(id)) = added.first() {
            slf.get()
                .work(py, |state| Ok(state.scene.assign(id, texturing)?))?;
        }
        first_of(slf, &added)
    }

    /// Adds a "sphere", a "capsule", a "box" or a "mesh", with the keys of a scene's [[collider]].
    #[pyo3(signature = (shape, **keys))]
    fn add_collider<'py>(
        slf: &Bound<'py, Self>,
        shape: &str,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let mut keys = Keys::new(slf.get(), keys)?;
        keys.insert("shape", shape);
        add_one(slf, "collider", keys)
    }

    /// Adds a thread, with the keys of a scene's [[tie]]. It is made before the next step, or at `frame`.
    ///
    /// An end is a dict, such as {"body": body, "at": point}, {"collider": jaw, "at": point} or {"at": point}.
    #[pyo3(signature = (from_, to, **keys))]
    fn add_tie<'py>(
        slf: &Bound<'py, Self>,
        from_: &Object,
        to: &Object,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let mut keys = Keys::new(slf.get(), keys)?;
        keys.insert_object("from", from_)?;
        keys.insert_object("to", to)?;
        keys.start_now(slf.py())?;
        add_one(slf, "tie", keys)
    }

    /// Adds a field that pushes flesh about, with the keys of a scene's [[noise]].
    #[pyo3(signature = (**keys))]
    fn add_noise<'py>(slf: &Bound<'py, Self>, keys: Option<&Keywords>) -> Result<Object<'py>> {
        add_one(slf, "noise", Keys::new(slf.get(), keys)?)
    }

    /// Adds a model that is only drawn, with the keys of a scene's [[prop]].
    #[pyo3(signature = (mesh, **keys))]
    fn add_prop(&self, py: Python, mesh: &Object, keys: Option<&Keywords>) -> Result<()> {
        let mut keys = Keys::new(self, keys)?;
        keys.insert_object("mesh", mesh)?;
        self.add_keys(py, keys.in_list("prop")).map(drop)
    }

    /// Has a stroke made over the coming steps, with the keys of a scene's [[cut]], such as `frames`.
    ///
    /// `edges` has two or more places of the blade's edge, each with its two ends.
    #[pyo3(signature = (edges, **keys))]
    fn schedule_cut<'py>(
        slf: &Bound<'py, Self>,
        edges: &Object,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let mut keys = Keys::new(slf.get(), keys)?;
        keys.insert_object("edges", edges)?;
        keys.start_now(slf.py())?;
        add_one(slf, "cut", keys)
    }

    /// Places the camera for pictures and recordings, by `eye`, `target` and `fov`.
    #[pyo3(signature = (**keys))]
    fn set_camera(&self, py: Python, keys: Option<&Keywords>) -> Result<()> {
        self.add_keys(py, Keys::new(self, keys)?.in_table("camera"))
            .map(drop)
    }
}
