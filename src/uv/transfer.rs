//! A model's own UVs on the boundary of a mesh that was made from it, with the seams kept.

use glam::{DVec3, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::wedge_coords::WedgeCoords;
use crate::error::Result;
use crate::mesh::TetMesh;
use crate::mesh::geometry::{
    area_vector, blend, closest_on_triangle, closest_weights, mean, mix, triangle_weights,
};
use crate::surface::{Adjacency, Bvh, Encoding, Map, Nearest, Sampler, Surface};

/// UVs that are no further apart than this are the same, so the edge between them is no seam.
const SEAM_TOLERANCE: f32 = 1e-5;
/// A corner is past a patch's edge if the rest of the model is nearer to it by this share of its face's radius.
const PAST_EDGE_MARGIN: f64 = 1e-3;
/// How much a distance in UV space counts, against a difference in colour.
const UV_DISTANCE_WEIGHT: f32 = 8.0;
/// The most that colour or distance adds to the error at one probe, so that no one probe outweighs the others.
const MAX_PROBE_ERROR: f32 = 0.25;
/// The barycentric points at which a face's UVs are checked. The first is its middle, and the next three are near its corners.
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
/// let mut mesh = io::load_tets("spot.vtu")?;
/// let model = io::load_surface("spot.obj")?;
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

/// The model's triangles that have UVs.
struct Source {
    bvh: Bvh,
    adjacency: Adjacency,
    uvs: Vec<[Vec2; 3]>,
    /// It is sampled without decoding its sRGB, since equal steps in that look about equal.
    albedo: Option<Sampler>,
}

/// The UVs that one corner of a face could take from a patch.
#[derive(Clone, Copy)]
struct CornerUvs {
    /// The UV of the patch's closest point.
    clamped: Vec2,
    /// The same, unless the corner is past the patch's edge. Then it carries on into the texture beyond.
    extrapolated: Vec2,
}

impl Source {
    /// The UVs that make a face look most like the model under it.
    fn uvs_for(&self, face: [DVec3; 3]) -> Option<[Vec2; 3]> {
        let normal = area_vector(face);
        let center = mean(face);
        let radius = face
            .iter()
            .map(|corner| corner.distance(center))
            .fold(0.0, f64::max);

        // Find the point of the model under each probe, on a triangle that faces the same way if one is near.
        let faces_alike =
            |triangle: usize| area_vector(self.bvh.triangles()[triangle]).dot(normal) > 0.0;
        let under = |weights| {
            let point = blend(face, weights);
            self.bvh
                .closest(point, radius, faces_alike)
                .or_else(|| self.bvh.nearest(point))
        };
        let probes: Vec<Nearest> = PROBES.into_iter().map(under).collect::<Option<_>>()?;

        // Each patch that a probe lands on offers two sets of UVs.
        let mut seen = FxHashSet::default();
        let mut candidates = Vec::new();
        for probe in &probes {
            if seen.insert(probe.triangle) {
                let patch = self.patch(probe.triangle, center, radius + probe.distance, &mut seen);
                let corners = face.map(|corner| self.corner_uvs(corner, &patch, radius));
                candidates.push(corners.map(|uvs| uvs.clamped));
                candidates.push(corners.map(|uvs| uvs.extrapolated));
            }
        }
        candidates
            .into_iter()
            .map(|uvs| (self.error(uvs, &probes), uvs))
            .min_by(|(a, _), (b, _)| a.total_cmp(b))
            .map(|(_, uvs)| uvs)
    }

    /// The triangles that are reached from `seed` without crossing a seam or leaving a ball. It skips those in
    /// `seen`, and adds its own to that.
    fn patch(
        &self,
        seed: usize,
        center: DVec3,
        radius: f64,
        seen: &mut FxHashSet<usize>,
    ) -> Vec<usize> {
        // The patch is also the queue of a breadth-first search.
        let mut patch = vec![seed];
        let mut next = 0;
        while let Some(&triangle) = patch.get(next) {
            for side in 3 * triangle..3 * triangle + 3 {
                let Some(twin) = self.adjacency.agreeing_twin(side) else {
                    continue;
                };
                let neighbor = twin / 3;
                if !self.is_seam(side, twin)
                    && self.distance(neighbor, center) <= radius
                    && seen.insert(neighbor)
                {
                    patch.push(neighbor);
                }
            }
            next += 1;
        }
        patch
    }

    /// Whether the two sides of an edge have different UVs at either end.
    fn is_seam(&self, side: usize, twin: usize) -> bool {
        let uvs = self.uvs.as_flattened();
        let is_joined =
            |a: usize, b: usize| uvs[a].abs_diff_eq(uvs[Adjacency::next(b)], SEAM_TOLERANCE);
        !(is_joined(side, twin) && is_joined(twin, side))
    }

    fn distance(&self, triangle: usize, point: DVec3) -> f64 {
        closest_on_triangle(point, self.bvh.triangles()[triangle]).distance(point)
    }

    /// What a patch offers to one corner of a face that has this radius.
    fn corner_uvs(&self, corner: DVec3, patch: &[usize], radius: f64) -> CornerUvs {
        let mut nearest = patch[0];
        let mut gap = f64::INFINITY;
        for &triangle in patch {
            let distance = self.distance(triangle, corner);
            if distance < gap {
                nearest = triangle;
                gap = distance;
            }
        }
        let triangle = self.bvh.triangles()[nearest];
        let clamped = mix(self.uvs[nearest], closest_weights(corner, triangle));
        let unclamped = mix(self.uvs[nearest], triangle_weights(corner, triangle));
        let nearer = (gap - PAST_EDGE_MARGIN * radius).max(0.0);
        let is_past_edge = self.bvh.closest(corner, nearer, |_| true).is_some();
        CornerUvs {
            clamped,
            extrapolated: if is_past_edge && unclamped.is_finite() {
                unclamped
            } else {
                clamped
            },
        }
    }

    /// How unlike the model a face with these UVs looks. `probes` has the model's point under each of [`PROBES`].
    fn error(&self, uvs: [Vec2; 3], probes: &[Nearest]) -> f32 {
        debug_assert_eq!(probes.len(), PROBES.len());
        let error_at = |(&weights, probe): (&[f64; 3], &Nearest)| {
            let on_face = mix(uvs, weights);
            let on_model = mix(self.uvs[probe.triangle], probe.weights);
            self.difference(on_face, on_model)
        };
        PROBES.iter().zip(probes).map(error_at).sum()
    }

    /// How wrong it would look to use one UV in place of another.
    fn difference(&self, a: Vec2, b: Vec2) -> f32 {
        let color = self.albedo.as_ref().map_or(0.0, |albedo| {
            (albedo.sample(a, 0) - albedo.sample(b, 0))
                .abs()
                .max_element()
        });
        // The texture may be repainted, so the distance in it counts too.
        let distance = UV_DISTANCE_WEIGHT * a.distance(b);
        color.min(MAX_PROBE_ERROR) + distance.min(MAX_PROBE_ERROR)
    }
}
