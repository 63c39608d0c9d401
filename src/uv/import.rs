//! One UV for each particle, from a model of about the same shape.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use crate::error::Result;
use crate::mesh::TetMesh;
use crate::mesh::geometry::mix;
use crate::surface::{Bvh, Surface};

/// Where on a model a particle takes its UV from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParticleImport {
    /// The nearest vertex.
    NearestVertex,
    /// The closest point, between its triangle's corners.
    Barycentric,
}

/// Gives every particle a UV. Seams collapse, since a particle has only one. Fails if the model has none.
///
/// ```no_run
/// use tetskin::{io, uv};
///
/// let mut mesh = io::load_tets("spot.vtu")?;
/// let model = io::load_surface("spot.obj")?;
/// uv::import_particle_uvs(&mut mesh, &model, uv::ParticleImport::Barycentric)?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn import_particle_uvs(
    mesh: &mut TetMesh,
    model: &Surface,
    method: ParticleImport,
) -> Result<()> {
    let uvs = uvs_at(mesh.positions(), model, method)?;
    mesh.set_particle_uvs(|particle| uvs[particle]);
    Ok(())
}

/// The model's UV at the place nearest to each point. Fails if the model has no UVs.
pub(crate) fn uvs_at(
    points: &[DVec3],
    model: &Surface,
    method: ParticleImport,
) -> Result<Vec<Vec2>> {
    let mapped = model.triangles_with_uvs()?;
    let (triangles, uvs): (Vec<[DVec3; 3]>, Vec<[Vec2; 3]>) = match method {
        ParticleImport::Barycentric => mapped.unzip(),
        // Each vertex becomes a triangle with no size, so that one search serves both methods.
        ParticleImport::NearestVertex => mapped
            .flat_map(|(at, uvs)| [0, 1, 2].map(|i| ([at[i]; 3], [uvs[i]; 3])))
            .unzip(),
    };
    let bvh = Bvh::new(triangles);
    let uv_at = |&point: &DVec3| {
        bvh.nearest(point)
            .map_or(Vec2::ZERO, |at| mix(uvs[at.triangle], at.weights))
    };
    Ok(points.par_iter().map(uv_at).collect())
}
