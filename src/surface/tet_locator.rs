//! Finding where points of the rest shape are in a tet mesh.

use glam::DVec3;

use super::bvh::Bvh;
use super::placed_tree::PlacedTree;
use crate::mesh::geometry::tet_weights;
use crate::mesh::{Blend, FaceId, TetId, TetMesh};

/// A point whose weights in a tet are all above minus this is in that tet.
const SLACK: f64 = 1e-9;

pub(crate) struct TetLocator<'a> {
    mesh: &'a TetMesh,
    tets: Vec<TetId>,
    tree: PlacedTree,
    faces: Vec<FaceId>,
    boundary: Bvh,
}

impl<'a> TetLocator<'a> {
    pub fn of(mesh: &'a TetMesh) -> Self {
        let tets: Vec<_> = mesh.tets().collect();
        let faces: Vec<_> = mesh.boundary().collect();
        Self {
            mesh,
            tree: PlacedTree::new(tets.len(), |index| mesh.tet_points(tets[index])),
            tets,
            boundary: Bvh::new(faces.iter().map(|&face| mesh.face_points(face)).collect()),
            faces,
        }
    }

    /// The point itself if a tet holds it, and else the nearest of the boundary. `None` if there are no tets.
    pub fn nearest(&self, point: DVec3) -> Option<Blend> {
        let mut found = None;
        self.tree.visit_near([point], |index| {
            let tet = self.tets[index];
            let weights = tet_weights(point, self.mesh.tet_points(tet));
            if let Some(weights) = weights.filter(|all| all.iter().all(|&each| each > -SLACK)) {
                found = Some(Blend::new(self.mesh.corners(tet).into_iter().zip(weights)));
            }
        });
        found.or_else(|| {
            let nearest = self.boundary.nearest(point)?;
            let corners = self.mesh.face_corners(self.faces[nearest.triangle]);
            Some(Blend::new(corners.into_iter().zip(nearest.weights)))
        })
    }
}
