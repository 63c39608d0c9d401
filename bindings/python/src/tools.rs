//! The handles of all but bodies.

use pyo3::prelude::*;
use tetskin::mesh::Tag;
use tetskin::{BodyId, ColliderId, ForceId, PinId, RingId, TieId};

use crate::arrays::{self, Object};
use crate::error::{Result, check_not_negative, fail};
use crate::handle::Handle;

impl Handle {
    fn steer(&self, to: &Object, name: &str, rotation: Option<&Object>) -> Result<()> {
        let point = arrays::point(to, name)?;
        let rotation = rotation.map(arrays::rotation).transpose()?;
        let scene = &mut self.world.get().state(to.py())?.scene;
        Ok(scene.steer(self.item, point, rotation)?)
    }
}

/// A hold on some of a body's particles, from `Body.pin`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Pin {
    pub handle: Handle,
    pub body: BodyId,
    pub id: PinId,
}

#[pymethods]
impl Pin {
    /// Over the next step, moves it to this offset from where it was made. `rotation` is about its pivot, as for a
    /// Collider.
    #[pyo3(signature = (offset, rotation = None))]
    fn r#move(&self, offset: &Object, rotation: Option<&Object>) -> Result<()> {
        self.handle.steer(offset, "offset", rotation)
    }

    /// Of the flesh on it in the last step, in newtons.
    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.handle.load(py)?.force))
    }

    /// About its pivot, in newton metres.
    #[getter]
    fn torque<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.handle.load(py)?.torque))
    }

    /// The particles that it holds now.
    #[getter]
    fn particles<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let held = self.handle.peek(py, |scene| {
            scene
                .world
                .body(self.body)
                .pinned_particles(self.id)
                .to_vec()
        })?;
        Ok(arrays::particles(py, &held))
    }
}

/// A rigid tool or obstacle, from `World.add_collider`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Collider {
    pub handle: Handle,
    pub id: ColliderId,
}

#[pymethods]
impl Collider {
    /// Over the next step, moves it steadily to here, pushing and dragging what it touches.
    ///
    /// `rotation` is three angles in degrees, about X, Y and then Z; or a quaternion (x, y, z, w).
    #[pyo3(signature = (position, rotation = None))]
    fn move_to(&self, position: &Object, rotation: Option<&Object>) -> Result<()> {
        self.handle.steer(position, "position", rotation)
    }

    /// Where it is now.
    #[getter]
    fn position<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let position = self.handle.peek(py, |scene| {
            scene
                .world
                .collider(self.id)
                .map(tetskin::Collider::position)
        })?;
        Ok(arrays::vector(py, position.unwrap_or_default()))
    }

    /// As a quaternion (x, y, z, w).
    #[getter]
    fn rotation<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let rotation = self.handle.peek(py, |scene| {
            scene
                .world
                .collider(self.id)
                .map(tetskin::Collider::rotation)
        })?;
        Ok(arrays::list(py, rotation.unwrap_or_default().to_array()))
    }

    /// Of the flesh on it in the last step, in newtons.
    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.handle.load(py)?.force))
    }

    /// About its pivot, in newton metres.
    #[getter]
    fn torque<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.handle.load(py)?.torque))
    }
}

/// A soft hold on some flesh, from `Body.grab`. `remove` lets go.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Grab {
    pub handle: Handle,
}

#[pymethods]
impl Grab {
    /// Pulls the point that was grabbed toward here.
    fn move_to(&self, position: &Object) -> Result<()> {
        self.handle.steer(position, "position", None)
    }
}

/// A push that lasts, from `Body.add_force`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Force {
    pub handle: Handle,
    pub body: BodyId,
    pub id: ForceId,
}

#[pymethods]
impl Force {
    /// In newtons. It can be set.
    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let own = self.handle.peek(py, |scene| {
            scene
                .world
                .body(self.body)
                .forces()
                .find(|&(id, _)| id == self.id)
        })?;
        Ok(arrays::vector(
            py,
            own.map(|(_, force)| force).unwrap_or_default(),
        ))
    }

    #[setter]
    fn set_force(&self, py: Python, force: &Object) -> Result<()> {
        let force = arrays::point(force, "force")?;
        self.handle.peek(py, |scene| {
            scene.world.body_mut(self.body).set_force(self.id, force);
        })
    }
}

/// A thread, from `World.add_tie`. One that breaks or is cut no longer exists.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Tie {
    pub handle: Handle,
    pub id: TieId,
}

#[pymethods]
impl Tie {
    /// In the last step, in newtons.
    #[getter]
    fn tension(&self, py: Python) -> Result<f64> {
        Ok(self.handle.load(py)?.tension)
    }

    /// In metres, or None until it has been made.
    #[getter]
    fn length(&self, py: Python) -> Result<Option<f64>> {
        self.handle
            .peek(py, |scene| scene.world.tie(self.id)?.length)
    }

    /// Over the next step, draws it in or lets it out to this length.
    fn draw_to(&self, py: Python, length: f64) -> Result<()> {
        check_not_negative("length", length)?;
        if self.length(py)?.is_none() {
            fail!("the tie is not made until the step of its `frame`");
        }
        self.handle
            .peek(py, |scene| scene.world.set_tie_length(self.id, length))
    }
}

/// A band that squeezes a limb, from `Body.add_ring`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Ring {
    pub handle: Handle,
    pub body: BodyId,
    pub id: RingId,
}

#[pymethods]
impl Ring {
    /// In a physical ring in the last step, in newtons.
    #[getter]
    fn tension(&self, py: Python) -> Result<f64> {
        Ok(self.handle.load(py)?.tension)
    }

    /// What the flesh is squeezed to, in metres. It can be set.
    #[getter]
    fn radius(&self, py: Python) -> Result<Option<f64>> {
        self.handle.peek(py, |scene| {
            Some(scene.world.body(self.body).ring(self.id)?.radius)
        })
    }

    #[setter]
    fn set_radius(&self, py: Python, radius: f64) -> Result<()> {
        self.handle.work(py, |scene| {
            scene
                .world
                .body_mut(self.body)
                .configure_ring(self.id, |ring| ring.radius = radius)
        })
    }
}

/// A stroke on the timeline, from `World.schedule_cut`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Cut {
    pub handle: Handle,
}

#[pymethods]
impl Cut {
    /// With which tough flesh resisted it in the last step, in newtons.
    #[getter]
    fn force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(py, self.handle.load(py)?.force))
    }
}

/// Flesh with a material of its own, from `Body.add_region`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Region {
    /// What its tets have in `Body.tags`.
    #[pyo3(get)]
    pub tag: Tag,
}

/// A field that pushes flesh about, from `World.add_noise`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Noise;
