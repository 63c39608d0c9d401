//! `Surface`, and filling one with tets.

use std::path::PathBuf;

use pyo3::prelude::*;
use tetskin::ring::Ring;
use tetskin::{Progress, io, meshing};

use crate::arrays::{self, ANY, Object};
use crate::error::{Result, warn};
use crate::mesh::TetMesh;
use crate::rig::Rig;
use crate::threads;

/// A model of triangles, which does not change. `points` is (n, 3), and `triangles` is (m, 3), anticlockwise from
/// outside. One from `load_surface` also has its materials, parts and rig.
#[pyclass(module = "tetskin", frozen)]
pub struct Surface(pub tetskin::Surface);

#[pymethods]
impl Surface {
    #[new]
    fn new(py: Python, points: &Object, triangles: &Object) -> Result<Self> {
        let points = arrays::points(points, "points", ANY)?;
        let indices = arrays::indices(triangles, "triangles", &[ANY, 3], points.len())?;
        let (triangles, _) = indices.as_chunks::<3>();
        let corners = triangles
            .iter()
            .map(|triangle| triangle.map(|index| points[index as usize]));
        threads::run(py, || tetskin::Surface::new(corners)).map(Self)
    }

    /// Where each triangle's corners are, (m, 3, 3).
    #[getter]
    fn corners<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let triangles = self.0.triangles();
        let numbers = triangles
            .as_flattened()
            .iter()
            .flat_map(|corner| corner.to_array());
        arrays::shaped(py, numbers.collect(), &[triangles.len(), 3, 3])
    }

    /// The names of its objects or nodes.
    #[getter]
    fn parts(&self) -> Vec<&str> {
        self.0.parts()
    }

    /// Its joints, morph targets and clips, or None.
    #[getter]
    fn rig(&self) -> Option<Rig> {
        self.0.rig().cloned().map(Rig)
    }

    /// A copy that has been moved by a (4, 4) matrix.
    fn transformed(&self, py: Python, matrix: &Object) -> Result<Self> {
        let transform = arrays::affine(&arrays::numbers(matrix, "matrix", &[4, 4])?);
        let mut model = self.0.clone();
        threads::run(py, || model.transform(transform))?;
        Ok(Self(model))
    }

    /// A copy with a ring's groove in the limb that has the point `at`. `squeeze` is the share to take off its radius.
    #[pyo3(signature = (at, axis, squeeze = 0.2))]
    fn ringed(&self, py: Python, at: &Object, axis: &Object, squeeze: f64) -> Result<Self> {
        let at = arrays::point(at, "at")?;
        let axis = arrays::point(axis, "axis")?;
        threads::run(py, || {
            Ring::around(&self.0, at, axis, squeeze)?.apply(&self.0)
        })
        .map(Self)
    }

    /// Writes it as .glb or .gltf, which keep its rig, or as .obj, .ply or .stl.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        threads::run(py, || io::save_rigged(&self.0, path))
    }

    fn __repr__(&self) -> String {
        format!("<Surface triangles={}>", self.0.triangles().len())
    }
}

/// Reads a model: glTF, FBX, OBJ, PLY or STL.
#[pyfunction]
pub fn load_surface(py: Python, path: PathBuf) -> Result<Surface> {
    let model = threads::run_interruptibly(py, &Progress::default(), || io::load_surface(path))?;
    warn(py, model.warnings())?;
    Ok(Surface(model))
}

/// Fills a model with about so many tets. With `cage` they lie around it, to carry it as a skin.
#[pyfunction]
#[pyo3(signature = (model, tets = 10000, *, cage = false))]
pub fn tetrahedralize(py: Python, model: &Surface, tets: usize, cage: bool) -> Result<TetMesh> {
    let mut options = meshing::Options::with_tets(tets);
    options.cage = cage;
    let progress = options.progress.clone();
    let model = model.0.clone();
    let meshed = threads::run_interruptibly(py, &progress, move || {
        meshing::tetrahedralize(&model, &options)
    })?;
    warn(py, &meshed.report.warnings)?;
    Ok(TetMesh(meshed.mesh))
}
