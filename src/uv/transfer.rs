//! A model's own UVs on the boundary of a mesh that was made from it, with the seams kept.

use glam::{DVec3, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::WedgeCoords;
use crate::mesh::geometry::{
    area_vector, blend, closest_on_triangle, closest_weights, mean, mix, triangle_weights,
};
use crate::surface::{Adjacency, Bvh, Encoding, Map, Nearest, Sampler};
use crate::{Result, Surface, TetMesh};

/// Where a face's UVs are checked. The first is its middle, and the next three are near its corners.
const PROBES: [[f64; 3]; 10] = [
    [0.34, 0.33, 0.33],
    [0.8, 0.1, 0.1],
    [0.1, 0.8, 0.1],
    [0.1, 0.1, 0.8],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
    [0.56, 0.22, 0.22],
    [0.22, 0.56, 0.22],
    [0.22, 0.22, 0.56],
];

/// Each face of the boundary takes all three UVs from one island: across a seam, the island that gives it
/// the truest colours. Fails if the model has no UVs.
///
/// ```no_run
/// use tetskin::{io, uv};
///
/// let (mut mesh, model) = (io::load_tets("spot.vtu")?, io::load_surface("spot.obj")?);
/// uv::transfer_wedge_uvs(&mesh, &model)?.apply(&mut mesh)?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn transfer_wedge_uvs(mesh: &TetMesh, model: &Surface) -> Result<WedgeCoords> {
    let (triangles, uvs): (Vec<_>, Vec<_>) = model.triangles_with_uvs()?.unzip();
    let albedo = model
        .textures()
        .pop()
        .map(|texture| Sampler::new(&Map::new(texture), Encoding::Linear));
    let source = Source {
        adjacency: Adjacency::of(&triangles),
        bvh: Bvh::new(triangles),
        uvs,
        albedo,
    };
    let uvs: Vec<_> = mesh
        .boundary_triangles()
        .into_par_iter()
        .map(|face| source.uvs_for(face))
        .collect();
    Ok(WedgeCoords::with_uvs(mesh, uvs))
}

struct Source {
    bvh: Bvh,
    adjacency: Adjacency,
    uvs: Vec<[Vec2; 3]>,
    /// Read as bytes, in which equal steps look about equal.
    albedo: Option<Sampler>,
}

impl Source {
    fn uvs_for(&self, face: [DVec3; 3]) -> Option<[Vec2; 3]> {
        let (normal, center) = (area_vector(face), mean(face));
        let radius = face
            .iter()
            .map(|corner| corner.distance(center))
            .fold(0.0, f64::max);
        let under = |weights| {
            let faces_alike =
                |triangle| area_vector(self.bvh.triangles()[triangle]).dot(normal) > 0.0;
            self.bvh
                .closest(blend(face, weights), radius, faces_alike)
                .or_else(|| self.bvh.nearest(blend(face, weights)))
        };
        let probes: Vec<Nearest> = PROBES.into_iter().map(under).collect::<Option<_>>()?;
        let error = |uvs: &[Vec2; 3]| {
            let pairs = PROBES
                .iter()
                .zip(&probes)
                .map(|(&weights, at)| [mix(*uvs, weights), mix(self.uvs[at.triangle], at.weights)]);
            pairs
                .map(|[ours, theirs]| self.difference(ours, theirs))
                .sum::<f32>()
        };
        let (mut seen, mut candidates) = (FxHashSet::default(), Vec::new());
        for probe in &probes {
            if seen.insert(probe.triangle) {
                let patch = self.patch(probe.triangle, center, radius + probe.distance, &mut seen);
                candidates.extend(self.on_patch(face, &patch, radius));
            }
        }
        candidates
            .into_iter()
            .map(|uvs| (error(&uvs), uvs))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, uvs)| uvs)
    }

    /// The triangles that are reached without crossing a seam or leaving a ball.
    fn patch(
        &self,
        seed: usize,
        center: DVec3,
        radius: f64,
        seen: &mut FxHashSet<usize>,
    ) -> Vec<usize> {
        let (mut patch, mut next, uvs) = (vec![seed], 0, self.uvs.as_flattened());
        while let Some(&triangle) = patch.get(next) {
            for side in 3 * triangle..3 * triangle + 3 {
                let Some(twin) = self.adjacency.agreeing_twin(side) else {
                    continue;
                };
                let is_joined =
                    |a: usize, b: usize| uvs[a].abs_diff_eq(uvs[Adjacency::next(b)], 1e-5);
                let is_near = || {
                    closest_on_triangle(center, self.bvh.triangles()[twin / 3]).distance(center)
                        <= radius
                };
                if is_joined(side, twin)
                    && is_joined(twin, side)
                    && is_near()
                    && seen.insert(twin / 3)
                {
                    patch.push(twin / 3);
                }
            }
            next += 1;
        }
        patch
    }

    /// A corner that is past the patch's edge may stop at that edge, or carry on into the texture beyond.
    fn on_patch(&self, face: [DVec3; 3], patch: &[usize], radius: f64) -> [[Vec2; 3]; 2] {
        let choices =
            face.map(|corner| {
                let distance = |&t: &usize| {
                    closest_on_triangle(corner, self.bvh.triangles()[t]).distance(corner)
                };
                let (gap, nearest) = patch.iter().map(|t| (distance(t), *t)).fold(
                    (f64::INFINITY, patch[0]),
                    |a, b| if b.0 < a.0 { b } else { a },
                );
                let (triangle, uvs) = (self.bvh.triangles()[nearest], self.uvs[nearest]);
                let stopped = mix(uvs, closest_weights(corner, triangle));
                let is_past = self
                    .bvh
                    .closest(corner, (gap - 1e-3 * radius).max(0.0), |_| true)
                    .is_some();
                [
                    stopped,
                    Some(mix(uvs, triangle_weights(corner, triangle)))
                        .filter(|uv| is_past && uv.is_finite())
                        .unwrap_or(stopped),
                ]
            });
        [0, 1].map(|choice| choices.map(|corner| corner[choice]))
    }

    fn difference(&self, a: Vec2, b: Vec2) -> f32 {
        // The texture may be repainted, so the distance in it counts too.
        let color = self.albedo.as_ref().map_or(0.0, |albedo| {
            (albedo.sample(a, 0) - albedo.sample(b, 0))
                .abs()
                .max_element()
        });
        color.min(0.25) + (8.0 * a.distance(b)).min(0.25)
    }
}
