//! `TetMesh`.

use std::path::PathBuf;

use pyo3::prelude::*;
use tetskin::glam::UVec3;
use tetskin::mesh::{BoxBuilder, CylinderBuilder, EllipsoidBuilder, Tag};
use tetskin::{Progress, io};

use crate::arrays::{self, ANY, Object};
use crate::error::{Failure, Result, warn};
use crate::surface::Surface;
use crate::threads;

/// Tetrahedra at rest, which do not change. `points` is (n, 3), and `tets` is (m, 4), wound either way. `tags`
/// gives each tet a region's number.
#[pyclass(module = "tetskin", frozen)]
pub struct TetMesh(pub tetskin::TetMesh);

pub fn tets_of(mesh: &tetskin::TetMesh) -> Vec<[i64; 4]> {
    let corners = |tet| mesh.corners(tet).map(|particle| particle.index() as i64);
    mesh.tets().map(corners).collect()
}

pub fn tags_of(mesh: &tetskin::TetMesh) -> Vec<Tag> {
    mesh.tets().map(|tet| mesh.tet_tag(tet)).collect()
}

fn cell_counts(cells: &Object, count: usize) -> Result<Vec<u32>> {
    arrays::indices(cells, "cells", &[count], u32::MAX as usize)
}

#[pymethods]
impl TetMesh {
    #[new]
    #[pyo3(signature = (points, tets, tags = None))]
    fn new(py: Python, points: &Object, tets: &Object, tags: Option<&Object>) -> Result<Self> {
        let points = arrays::points(points, "points", ANY)?;
        let corners = arrays::indices(tets, "tets", &[ANY, 4], points.len())?;
        let (tets, _) = corners.as_chunks();
        let mut mesh = threads::run(py, || tetskin::TetMesh::new(&points, tets))?;
        let unused = mesh.repairs().unused_points;
        if unused > 0 {
            warn(
                py,
                [format!(
                    "{unused} points are in no tet and were dropped, so later ones have other indices"
                )],
            )?;
        }
        if let Some(tags) = tags {
            if mesh.tet_count() != tets.len() {
                return Err(Failure::new(format_args!(
                    "`tags` does not fit: {}",
                    mesh.repairs()
                )));
            }
            let tags = arrays::indices(tags, "tags", &[tets.len()], Tag::MAX as usize)?;
            for (tet, tag) in Vec::from_iter(mesh.tets()).into_iter().zip(tags) {
                mesh.set_tet_tag(tet, tag as Tag);
            }
        }
        Ok(Self(mesh))
    }

    /// A box about the origin, with so many cells along each side. Its sides have the tags 1 to 6: +Z, -Z, +X, -X,
    /// +Y, -Y.
    #[staticmethod]
    #[pyo3(signature = (size, cells = None))]
    fn r#box(py: Python, size: &Object, cells: Option<&Object>) -> Result<Self> {
        let mut builder = BoxBuilder::new(arrays::point(size, "size")?);
        if let Some(cells) = cells {
            builder = builder.cells(UVec3::from_slice(&cell_counts(cells, 3)?));
        }
        threads::run(py, || builder.build()).map(Self)
    }

    /// A cylinder about the origin, along Y. `cells` is how many there are across it and along it.
    #[staticmethod]
    #[pyo3(signature = (radius, height, cells = None))]
    fn cylinder(py: Python, radius: f64, height: f64, cells: Option<&Object>) -> Result<Self> {
        let mut builder = CylinderBuilder::new(radius, height);
        if let Some(cells) = cells {
            let counts = cell_counts(cells, 2)?;
            builder = builder.cells(counts[0], counts[1]);
        }
        threads::run(py, || builder.build()).map(Self)
    }

    /// An ellipsoid about the origin, with so many cells across it.
    #[staticmethod]
    #[pyo3(signature = (radii, cells = None))]
    fn ellipsoid(py: Python, radii: &Object, cells: Option<u32>) -> Result<Self> {
        let mut builder = EllipsoidBuilder::new(arrays::point(radii, "radii")?);
        if let Some(cells) = cells {
            builder = builder.cells(cells);
        }
        threads::run(py, || builder.build()).map(Self)
    }

    /// (n, 3).
    #[getter]
    fn points<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        arrays::vectors(py, self.0.positions())
    }

    /// The points at each tet's corners, (m, 4).
    #[getter]
    fn tets<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        arrays::rows(py, tets_of(&self.0))
    }

    /// Each tet's region, (m,).
    #[getter]
    fn tags<'py>(&self, py: Python<'py>) -> Object<'py> {
        arrays::list(py, tags_of(&self.0))
    }

    /// In cubic metres.
    #[getter]
    fn volume(&self, py: Python) -> Result<f64> {
        threads::run(py, || Ok(self.0.volume()))
    }

    /// The points that have this name in the mesh's file.
    fn named<'py>(&self, py: Python<'py>, name: &str) -> Object<'py> {
        let particles = self.0.particles_named(name);
        arrays::particles(py, &particles)
    }

    /// Its outer faces.
    fn boundary(&self, py: Python) -> Result<Surface> {
        threads::run(py, || Ok(Surface(tetskin::Surface::of_boundary(&self.0))))
    }

    /// Writes it as .vtu, .msh, .mesh or .node.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        threads::run(py, || io::save_tets(&self.0, path))
    }

    /// It is pickled as its points, tets and tags, without a file's names and UVs.
    fn __getnewargs__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Object<'py>, Object<'py>, Object<'py>)> {
        Ok((self.points(py)?, self.tets(py)?, self.tags(py)))
    }

    fn __repr__(&self) -> String {
        format!(
            "<TetMesh points={} tets={}>",
            self.0.particle_count(),
            self.0.tet_count()
        )
    }
}

/// Reads a tet mesh: Gmsh, VTK, MEDIT, TetGen or Abaqus.
#[pyfunction]
pub fn load_tets(py: Python, path: PathBuf) -> Result<TetMesh> {
    threads::run_interruptibly(py, &Progress::default(), || io::load_tets(path)).map(TetMesh)
}
