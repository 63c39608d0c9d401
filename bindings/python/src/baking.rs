//! Baking a model's look onto a tet mesh.

use std::path::PathBuf;

use pyo3::prelude::*;
use tetskin::bake::{Options, Texturing};
use tetskin::uv::Mapping;
use tetskin::{Texture, io};

use crate::arrays::{self, Object};
use crate::error::{Result, fail, warn};
use crate::mesh::TetMesh;
use crate::surface::Surface;
use crate::threads;

/// A tet mesh with UVs and textures, from `bake`. `World.add` takes it.
#[pyclass(module = "tetskin", frozen)]
pub struct Baked {
    /// It has the texturing's UVs already, which so follow it as it is placed and given regions.
    pub mesh: tetskin::TetMesh,
    pub texturing: Texturing,
}

fn picture<'py>(py: Python<'py>, texture: Option<&Texture>) -> Result<Option<Object<'py>>> {
    texture
        .map(|texture| arrays::picture(py, texture))
        .transpose()
}

#[pymethods]
impl Baked {
    /// Its colours, as (height, width, 4) bytes.
    #[getter]
    fn albedo<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        picture(py, self.texturing.albedo.as_ref())
    }

    /// Its normals, in tangent space.
    #[getter]
    fn normal_map<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        picture(py, self.texturing.normal_map.as_ref())
    }

    /// Its occlusion, roughness and metalness, or None.
    #[getter]
    fn orm_map<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        picture(py, self.texturing.orm_map.as_ref())
    }

    /// Writes the mesh, with its UVs and textures beside it, where a scene finds them.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        threads::run(py, || {
            io::save_tets(&self.mesh, &path)?;
            self.texturing.save_beside(&path).map(drop)
        })
    }

    fn __repr__(&self) -> String {
        let resolution = self.texturing.albedo.as_ref().map_or(0, Texture::width);
        format!(
            "<Baked tets={} resolution={resolution}>",
            self.mesh.tet_count()
        )
    }
}

/// Bakes a model's look onto the boundary of a tet mesh that lies where it does.
///
/// `mapping` is "box", "atlas" or "keep". The rest are the options of the command `tetskin bake`.
#[pyfunction]
#[pyo3(signature = (mesh, model, *, mapping = "box", resolution = 1024, extrusion = None, max_ray_distance = None, occlusion = None))]
pub fn bake(
    mesh: &Bound<TetMesh>,
    model: &Surface,
    mapping: &str,
    resolution: u32,
    extrusion: Option<f64>,
    max_ray_distance: Option<f64>,
    occlusion: Option<bool>,
) -> Result<Baked> {
    let py = mesh.py();
    let mut options = Options::default();
    options.layout.mapping = match mapping {
        "box" => Mapping::BoxProjection,
        "atlas" => Mapping::TriangleAtlas,
        "keep" => Mapping::Keep,
        other => fail!("`mapping` must be \"box\", \"atlas\" or \"keep\", not {other:?}"),
    };
    options.layout.resolution = resolution;
    options.extrusion = extrusion;
    options.max_ray_distance = max_ray_distance;
    options.occlusion = occlusion;

    let progress = options.progress.clone();
    let mut mesh = mesh.get().0.clone();
    let model = model.0.clone();
    let (baked, warnings) = threads::run_interruptibly(py, &progress, move || {
        let tetskin::bake::Baked {
            texturing,
            warnings,
            ..
        } = tetskin::bake::bake(&mesh, &model, &options)?;
        if let Some(coords) = &texturing.wedge_coords {
            coords.apply(&mut mesh)?;
        }
        Ok((Baked { mesh, texturing }, warnings))
    })?;
    warn(py, warnings)?;
    Ok(baked)
}
