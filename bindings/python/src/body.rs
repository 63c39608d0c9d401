//! `Body`, and what can be read of it.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tetskin::glam::DVec3;
use tetskin::mesh::ParticleId;
use tetskin::{BodyId, Item, Stress};

use crate::arrays::{self, Object};
use crate::error::Result;
use crate::handle::Handle;
use crate::mesh::{TetMesh, tags_of, tets_of};
use crate::rig::Rig;
use crate::world::handles;

/// A tet mesh in motion, from `World.add`. Its arrays are copies.
///
/// A particle keeps its row for good, and cuts add rows. The row of one that a cut has merged away repeats a
/// particle that remains; `particles` lists those that remain. Arrays for tets follow `tets`.
#[pyclass(module = "tetskin", extends = Handle, frozen)]
pub struct Body {
    pub handle: Handle,
    pub id: BodyId,
}

impl Body {
    pub fn peek<T>(&self, py: Python, look: impl FnOnce(&tetskin::Body) -> T) -> Result<T> {
        self.handle
            .peek(py, |scene| look(scene.world.body(self.id)))
    }

    pub fn work<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&mut tetskin::Body) -> tetskin::Result<T> + Send,
    ) -> Result<T> {
        self.handle
            .work(py, |scene| job(scene.world.body_mut(self.id)))
    }

    fn stresses(&self, py: Python) -> Result<Vec<Stress>> {
        self.handle.work(py, |scene| {
            let by_id = scene.world.stresses(self.id).unwrap_or_default();
            Ok(scene
                .world
                .body(self.id)
                .mesh()
                .tets()
                .map(|tet| by_id[tet])
                .collect())
        })
    }
}

/// A row for each particle that there has been, so that bounds and plots are right with no masking.
fn particle_rows<T: Default>(body: &tetskin::Body, value_of: impl Fn(ParticleId) -> T) -> Vec<T> {
    let mesh = body.mesh();
    let stand_in = mesh.particles().next();
    let row = |index| {
        let own =
            Some(ParticleId::from_index(index)).filter(|&particle| mesh.has_particle(particle));
        own.or(stand_in).map(&value_of).unwrap_or_default()
    };
    (0..body.positions().len()).map(row).collect()
}

#[pymethods]
impl Body {
    /// Of its particles, (n, 3). Assign a whole array to move them.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let rows = self.peek(py, |body| {
            particle_rows(body, |particle| body.positions()[particle])
        })?;
        arrays::vectors(py, &rows)
    }

    #[setter]
    fn set_positions(&self, positions: &Object) -> Result<()> {
        self.set_rows(positions, "positions", |body, particle, position| {
            body.set_particle(particle, position, body.velocities()[particle]);
        })
    }

    /// Of its particles, (n, 3). Assign a whole array to change them.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let rows = self.peek(py, |body| {
            particle_rows(body, |particle| body.velocities()[particle])
        })?;
        arrays::vectors(py, &rows)
    }

    #[setter]
    fn set_velocities(&self, velocities: &Object) -> Result<()> {
        self.set_rows(velocities, "velocities", |body, particle, velocity| {
            body.set_particle(particle, body.positions()[particle], velocity);
        })
    }

    /// Where its particles are in its rest shape, (n, 3).
    #[getter]
    fn rest_positions<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let rows = self.peek(py, |body| {
            particle_rows(body, |particle| body.mesh().positions()[particle])
        })?;
        arrays::vectors(py, &rows)
    }

    /// Of its particles, (n,). It is 0 for those that are gone.
    #[getter]
    fn masses<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let masses = self.peek(py, |body| {
            let mut masses = vec![0.0; body.positions().len()];
            for particle in body.mesh().particles() {
                masses[particle] = body.masses()[particle];
            }
            masses
        })?;
        Ok(arrays::list(py, masses))
    }

    /// The number of each particle's piece, (n,). Cuts renumber the pieces.
    #[getter]
    fn pieces<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let pieces = self.peek(py, |body| {
            particle_rows(body, |particle| body.piece_of(particle) as i64)
        })?;
        Ok(arrays::list(py, pieces))
    }

    /// The rows of the particles that remain.
    #[getter]
    fn particles<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let particles = self.peek(py, |body| Vec::from_iter(body.mesh().particles()))?;
        Ok(arrays::particles(py, &particles))
    }

    /// The particles at each tet's corners, (m, 4).
    #[getter]
    fn tets<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        arrays::rows(py, self.peek(py, |body| tets_of(body.mesh()))?)
    }

    /// The tag of each tet's region, (m,).
    #[getter]
    fn tags<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::list(
            py,
            self.peek(py, |body| tags_of(body.mesh()))?,
        ))
    }

    /// Cauchy's stress in each tet, (m, 3, 3), in pascals.
    #[getter]
    fn stress<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let stresses = self.stresses(py)?;
        let numbers = stresses
            .iter()
            .flat_map(|stress| stress.cauchy.to_cols_array());
        arrays::shaped(py, numbers.collect(), &[stresses.len(), 3, 3])
    }

    /// Von Mises stress in each tet, (m,), in pascals.
    #[getter]
    fn von_mises<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::list(
            py,
            self.stresses(py)?.iter().map(Stress::von_mises),
        ))
    }

    /// Its rest shape, as it has been cut.
    #[getter]
    fn mesh(&self, py: Python) -> Result<TetMesh> {
        self.peek(py, |body| TetMesh(body.mesh().clone()))
    }

    /// How many pieces it is in.
    #[getter]
    fn piece_count(&self, py: Python) -> Result<usize> {
        self.peek(py, tetskin::Body::piece_count)
    }

    /// In kilograms.
    #[getter]
    fn mass(&self, py: Python) -> Result<f64> {
        self.work_out(py, tetskin::Body::mass)
    }

    /// As it is now, in cubic metres.
    #[getter]
    fn volume(&self, py: Python) -> Result<f64> {
        self.work_out(py, tetskin::Body::volume)
    }

    /// Of all its pieces together.
    #[getter]
    fn center_of_mass<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(arrays::vector(
            py,
            self.work_out(py, tetskin::Body::center_of_mass)?,
        ))
    }

    /// How many of its tets are inside out.
    #[getter]
    fn inverted_tets(&self, py: Python) -> Result<usize> {
        self.work_out(py, tetskin::Body::inverted_tets)
    }

    /// Whether all its pieces are at rest, and cost nothing.
    #[getter]
    fn is_asleep(&self, py: Python) -> Result<bool> {
        self.peek(py, tetskin::Body::is_asleep)
    }

    /// Its material's keys, which `set` and `World.add` take.
    #[getter]
    fn material<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let material = self.peek(py, tetskin::Body::material)?;
        let keys = PyDict::new(py);
        keys.set_item("young", material.young)?;
        keys.set_item("poisson", material.poisson)?;
        keys.set_item("density", material.density)?;
        keys.set_item("damping", material.damping)?;
        keys.set_item("drag", material.drag)?;
        keys.set_item("tear_strain", material.tear_strain)?;
        let element = toml::Value::try_from(material.element).ok();
        keys.set_item("element", element.as_ref().and_then(toml::Value::as_str))?;
        keys.set_item("rigid", material.rigid)?;
        keys.set_item("relaxation", material.relaxation)?;
        keys.set_item("relaxation_time", material.relaxation_time)?;
        keys.set_item("yield_strain", material.yield_strain)?;
        keys.set_item("prestretch", material.prestretch.to_array())?;
        keys.set_item("pressure", material.pressure)?;
        keys.set_item("toughness", material.toughness)?;
        keys.set_item("hold", material.hold)?;
        Ok(keys)
    }

    /// Its pins, in the order that they were made.
    #[getter]
    fn pins<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        // This fails if the body has been removed.
        self.peek(py, |_| ())?;
        handles(
            self.handle.world.bind(py),
            |item| matches!(item, Item::Pin(body, _) if *body == self.id),
        )
    }

    /// The rig of the model that it was made from, or None.
    #[getter]
    fn rig(&self, py: Python) -> Result<Option<Rig>> {
        self.peek(py, |body| body.rig().cloned().map(Rig))
    }

    fn __repr__(&self, py: Python) -> Result<String> {
        if !self.handle.exists(py)? {
            return Ok("<Body removed>".to_owned());
        }
        self.peek(py, |body| {
            let mesh = body.mesh();
            format!(
                "<Body particles={} tets={} pieces={}>",
                mesh.particle_count(),
                mesh.tet_count(),
                body.piece_count()
            )
        })
    }
}

impl Body {
    /// Measures it on the pool, and leaves it asleep if it is.
    fn work_out<T: Send>(&self, py: Python, measure: fn(&tetskin::Body) -> T) -> Result<T> {
        self.handle
            .work(py, |scene| Ok(measure(scene.world.body(self.id))))
    }

    fn set_rows(
        &self,
        value: &Object,
        name: &str,
        set: fn(&mut tetskin::Body, ParticleId, DVec3),
    ) -> Result<()> {
        let py = value.py();
        let rows = arrays::points(value, name, self.peek(py, |body| body.positions().len())?)?;
        self.work(py, |body| {
            for (index, row) in rows.into_iter().enumerate() {
                let particle = ParticleId::from_index(index);
                if body.mesh().has_particle(particle) {
                    set(body, particle, row);
                }
            }
            Ok(())
        })
    }
}
