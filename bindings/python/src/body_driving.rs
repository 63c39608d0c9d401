//! Changing a body, and holding, pushing and posing it.

use pyo3::prelude::*;
use tetskin::mesh::ParticleId;
use tetskin::{Item, Pose};

use crate::adding::{add_one, first_of};
use crate::arrays::{self, ANY, Object};
use crate::body::Body;
use crate::error::{Result, fail};
use crate::handle::Handle;
use crate::keys::{Keys, Keywords};

impl Body {
    fn keys(&self, keywords: Option<&Keywords>) -> Result<Keys<'_>> {
        Keys::new(self.handle.world.get(), keywords)
    }

    fn change(&self, py: Python, keys: Keys) -> Result<Vec<Item>> {
        let tables = keys.into_tables()?;
        let added = self
            .handle
            .work(py, |scene| scene.change_body(self.id, &tables))?;
        self.handle.world.get().tell_warnings(py)?;
        Ok(added)
    }

    fn add_one<'py>(&self, py: Python<'py>, table: &str, keys: Keys) -> Result<Object<'py>> {
        first_of(
            self.handle.world.bind(py),
            &self.change(py, keys.in_list(table))?,
        )
    }

    /// The particles that indices or a mask choose.
    fn chosen(&self, particles: &Object) -> Result<Vec<u32>> {
        let py = particles.py();
        let count = self.peek(py, |body| body.positions().len())?;
        let Some(mask) = arrays::mask(particles, "particles", count)? else {
            return arrays::indices(particles, "particles", &[ANY], count);
        };
        self.peek(py, |body| {
            let remaining = body.mesh().particles().map(ParticleId::index);
            let chosen = remaining.filter(|&index| mask.get(index) == Some(&true));
            chosen.map(|index| index as u32).collect()
        })
    }
}

fn check_radius(radius: f64) -> Result<()> {
    if radius.is_nan() || radius < 0.0 {
        fail!("`radius` must be at least 0, not {radius}");
    }
    Ok(())
}

#[pymethods]
impl Body {
    /// Changes keys of a scene's [[body]], such as `young`, `hold`, `velocity` or `overlay`. Those that are left out
    /// stay as they are. It copies the world meanwhile, so it is not for every frame.
    #[pyo3(signature = (**keys))]
    fn set(&self, py: Python, keys: Option<&Keywords>) -> Result<()> {
        self.change(py, self.keys(keys)?).map(drop)
    }

    /// Holds particles where they are, given as indices or as a mask. Or it takes the keys of a scene's
    /// [[body.pin]], such as `tag`, or `min` and `max`.
    #[pyo3(signature = (particles = None, **keys))]
    fn pin<'py>(
        &self,
        py: Python<'py>,
        particles: Option<&Object>,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let mut keys = self.keys(keys)?;
        if let Some(particles) = particles {
            let chosen = self.chosen(particles)?;
            if chosen.is_empty() {
                fail!("`particles` chooses none, so the pin would hold nothing");
            }
            keys.insert("particles", chosen);
        }
        self.add_one(py, "pin", keys)
    }

    /// Gives some flesh a material of its own, with the keys of a scene's [[body.region]].
    #[pyo3(signature = (**keys))]
    fn add_region<'py>(&self, py: Python<'py>, keys: Option<&Keywords>) -> Result<Object<'py>> {
        self.add_one(py, "region", self.keys(keys)?)
    }

    /// Adds a push that lasts, in newtons: on `at` and `radius`, or on `particles` and `weights`.
    #[pyo3(signature = (force, **keys))]
    fn add_force<'py>(
        &self,
        py: Python<'py>,
        force: &Object,
        keys: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let mut keys = self.keys(keys)?;
        keys.insert_object("force", force)?;
        self.add_one(py, "force", keys)
    }

    /// Puts a ring around it, with the keys of a scene's [[ring]]. It tightens from now, or from `frame`.
    #[pyo3(signature = (**keys))]
    fn add_ring<'py>(slf: &Bound<'py, Self>, keys: Option<&Keywords>) -> Result<Object<'py>> {
        let mut keys = slf.get().keys(keys)?;
        keys.insert_object("body", slf.as_any())?;
        keys.start_now(slf.py())?;
        add_one(slf.get().handle.world.bind(slf.py()), "ring", keys)
    }

    /// Takes hold of the flesh within `radius` of the particle nearest `point`.
    fn grab<'py>(&self, py: Python<'py>, point: &Object, radius: f64) -> Result<Object<'py>> {
        let point = arrays::point(point, "point")?;
        check_radius(radius)?;
        let grab = self.work(py, |body| Ok(body.grab(point, radius)))?;
        Handle::of(self.handle.world.bind(py), Item::Grab(self.id, grab))
    }

    /// Adds momentum, in newton seconds, to the flesh within `radius` of the particle nearest `point`.
    fn apply_impulse(
        &self,
        py: Python,
        impulse: &Object,
        point: &Object,
        radius: f64,
    ) -> Result<()> {
        let impulse = arrays::point(impulse, "impulse")?;
        let point = arrays::point(point, "point")?;
        check_radius(radius)?;
        self.work(py, |body| {
            body.apply_impulse(point, radius, impulse);
            Ok(())
        })
    }

    /// Removes tets with their mass, given as rows of `tets` or as a mask.
    fn remove_tets(&self, py: Python, tets: &Object) -> Result<()> {
        let ids = self.peek(py, |body| Vec::from_iter(body.mesh().tets()))?;
        let rows = match arrays::mask(tets, "tets", ids.len())? {
            Some(mask) => (0..ids.len() as u32)
                .filter(|&row| mask[row as usize])
                .collect(),
            None => arrays::indices(tets, "tets", &[ANY], ids.len())?,
        };
        self.work(py, |body| {
            body.remove_tets(rows.iter().map(|&row| ids[row as usize]));
            Ok(())
        })
    }

    /// Plays a clip of its rig in a loop.
    fn play(&self, py: Python, clip: &str) -> Result<()> {
        self.work(py, |body| body.play(clip))
    }

    /// Over the next step, takes its rig to a pose. `joints` is (n, 4, 4), as from `Rig.pose`, and `morphs` has a
    /// weight for each morph target.
    #[pyo3(signature = (joints, morphs = None))]
    fn set_pose(&self, py: Python, joints: &Object, morphs: Option<&Object>) -> Result<()> {
        let rest = self.peek(py, |body| body.rig().map(tetskin::Rig::rest_pose))?;
        let mut pose: Pose = rest.unwrap_or_default();
        pose.joints = arrays::numbers(joints, "joints", &[ANY, 4, 4])?
            .chunks(16)
            .map(arrays::affine)
            .collect();
        if let Some(morphs) = morphs {
            pose.morphs = arrays::numbers(morphs, "morphs", &[ANY])?;
        }
        self.work(py, |body| body.set_pose(&pose))
    }

    /// Stops its clip, or lets go of its pose.
    fn stop_animation(&self, py: Python) -> Result<()> {
        self.work(py, |body| {
            body.stop_animation();
            Ok(())
        })
    }
}
