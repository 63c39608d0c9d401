//! From lists of points and corners, as files have them, to a sound mesh.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::extent::MAX_COORDINATE;
use super::geometry::{is_flat, signed_volume};
use super::ids::{FaceId, ParticleId, TetId, sorted};
use super::repairs::Repairs;
use super::revision::Revision;
use super::tags::{Tag, TagName};
use super::tet_mesh::TetMesh;
use crate::error::{Result, ensure};
use crate::limits::TETS;

/// A tet or a triangle as files have it, whose corners are indices of points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<const N: usize> {
    pub corners: [u32; N],
    pub tag: Tag,
}

/// A mesh as it was read. Indices count from 0, and lists of tags may be empty.
#[derive(Debug, Default)]
pub(crate) struct RawMesh {
    pub points: Vec<DVec3>,
    pub point_tags: Vec<Tag>,
    pub point_uvs: Option<Vec<Vec2>>,
    pub tets: Vec<[u32; 4]>,
    pub tet_tags: Vec<Tag>,
    pub tagged_triangles: Vec<Cell<3>>,
    pub tag_names: Vec<TagName>,
    pub skipped_solids: usize,
    pub shared_cells: usize,
}

impl TetMesh {
    /// Makes a mesh from points and the indices of each tet's corners, wound either way.
    ///
    /// Unused points are dropped; see [`repairs`](Self::repairs).
    pub fn new(points: &[DVec3], tets: &[[u32; 4]]) -> Result<Self> {
        RawMesh {
            points: points.to_vec(),
            tets: tets.to_vec(),
            ..RawMesh::default()
        }
        .build()
    }

    /// The start of a mesh. It is sound only once every particle is the corner of a tet.
    pub(super) fn without_tets(positions: Vec<DVec3>, particle_tags: Vec<Tag>) -> Self {
        Self {
            particle_count: positions.len(),
            positions,
            particle_tags,
            tag_names: Vec::new(),
            particle_uvs: None,
            particle_uvs_are_filled: false,
            particle_colors: None,
            tets: Vec::new(),
            faces: Default::default(),
            incidence: Default::default(),
            tet_count: 0,
            repairs: Repairs::default(),
            revision: Revision::next(),
        }
    }

    /// Glues faces with the same corners in pairs. A third one stays on the boundary.
    fn glue_matching_faces(&mut self) {
        let key = |face| (sorted(self.face_corners(face)), face);
        let mut faces: Vec<(_, FaceId)> = self.tets().flat_map(TetId::faces).map(key).collect();
        faces.par_sort_unstable();
        for same in faces.chunk_by(|(a, _), (b, _)| a == b) {
            for &[(_, a), (_, b)] in same.as_chunks().0 {
                self.glue(a, b);
            }
        }
    }

    /// Tags the faces whose sorted corners are keys of `tags`.
    fn tag_faces(&mut self, tags: &HashMap<[ParticleId; 3], Tag>) {
        if tags.is_empty() {
            return;
        }
        for face in (0..self.tets.len()).map(TetId::new).flat_map(TetId::faces) {
            if let Some(&tag) = tags.get(&sorted(self.face_corners(face))) {
                self.face_data_mut(face).tag = tag;
            }
        }
    }
}

/// How many tets are wound each way. Flat ones count for neither.
#[derive(Clone, Copy, Default)]
struct Windings {
    positive: usize,
    negative: usize,
}

impl RawMesh {
    /// Checks the lists, drops what is of no use, and turns every tet the right way round.
    pub fn build(self) -> Result<TetMesh> {
        self.check()?;
        let is_used = self.points_with_mass();
        let kept = self.tets_to_keep(&is_used);
        ensure!(
            !kept.is_empty(),
            "all {} tets are flat, so the mesh has no volume",
            self.tets.len()
        );

        // Renumber the points that are used.
        let old_points: Vec<usize> = (0..is_used.len()).filter(|&i| is_used[i]).collect();
        let mut new_id = vec![ParticleId(u32::MAX); is_used.len()];
        for (new, &old) in old_points.iter().enumerate() {
            new_id[old] = ParticleId::new(new);
        }
        let mut mesh = self.mesh_of_points(&old_points);

        // Add the tets, positively oriented.
        let Windings { positive, negative } = self.count_windings(&kept);
        mesh.tets.reserve_exact(kept.len());
        for &tet in &kept {
            let points = self.tet_points(tet);
            let mut corners = self.tets[tet].map(|i| new_id[i as usize]);
            // A flat tet's own sign is rounding, so it follows the file's convention.
            let is_inverted = if is_flat(points) {
                negative > positive
            } else {
                signed_volume(points) < 0.0
            };
            if is_inverted {
                corners.swap(2, 3);
            }
            mesh.push_tet(corners, tag_at(&self.tet_tags, tet));
        }
        mesh.glue_matching_faces();

        let face_tags = self
            .tagged_triangles
            .iter()
            .filter(|triangle| triangle.tag != 0)
            .map(|&Cell { corners, tag }| (sorted(corners.map(|i| new_id[i as usize])), tag))
            .collect();
        mesh.tag_faces(&face_tags);

        mesh.repairs = Repairs {
            unused_points: self.points.len() - old_points.len(),
            inverted_tets: negative.min(positive),
            flat_tets: kept.len() - negative - positive,
            dropped_tets: self.tets.len() - kept.len(),
            skipped_solids: self.skipped_solids,
            shared_cells: self.shared_cells,
        };
        Ok(mesh)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.tets.is_empty(), "there are no tetrahedra in it");
        TETS.check(self.tets.len())?;
        for (i, point) in self.points.iter().enumerate() {
            ensure!(
                point.is_finite() && point.abs().max_element() <= MAX_COORDINATE,
                "point {i} (counting from 0) is at {point}; coordinates must be finite and within {MAX_COORDINATE:e}"
            );
        }
        for (i, corners) in self.tets.iter().enumerate() {
            self.check_corners("tet", i, corners)?;
        }
        for (i, triangle) in self.tagged_triangles.iter().enumerate() {
            self.check_corners("triangle", i, &triangle.corners)?;
        }
        Ok(())
    }

    fn check_corners(&self, what: &str, i: usize, corners: &[u32]) -> Result<()> {
        let count = self.points.len();
        for &corner in corners {
            ensure!(
                (corner as usize) < count,
                "{what} {i} (counting from 0): index {corner} is out of range for {count} points"
            );
        }
        Ok(())
    }

    /// For each point, whether it is a corner of a tet that is not flat. Others would have no mass.
    fn points_with_mass(&self) -> Vec<bool> {
        let mut has_mass = vec![false; self.points.len()];
        for (tet, &corners) in self.tets.iter().enumerate() {
            if !is_flat(self.tet_points(tet)) {
                for corner in corners {
                    has_mass[corner as usize] = true;
                }
            }
        }
        has_mass
    }

    /// The tets with four different corners that are all used. Of repeated tets, the first is kept.
    fn tets_to_keep(&self, is_used: &[bool]) -> Vec<usize> {
        let mut seen = HashSet::with_capacity(self.tets.len());
        let mut kept = Vec::new();
        for (tet, &corners) in self.tets.iter().enumerate() {
            let corners = sorted(corners);
            let are_distinct = corners.array_windows().all(|[a, b]| a != b);
            let are_used = corners.iter().all(|&i| is_used[i as usize]);
            if are_distinct && are_used && seen.insert(corners) {
                kept.push(tet);
            }
        }
        kept
    }

    /// A mesh with a particle for each of these points, and no tets yet.
    fn mesh_of_points(&self, points: &[usize]) -> TetMesh {
        let positions = points.iter().map(|&i| self.points[i]).collect();
        let tags = points
            .iter()
            .map(|&i| tag_at(&self.point_tags, i))
            .collect();
        let mut mesh = TetMesh::without_tets(positions, tags);
        if let Some(uvs) = &self.point_uvs {
            mesh.particle_uvs = Some(points.iter().map(|&i| uvs[i]).collect());
        }
        mesh.tag_names = self.tag_names.clone();
        mesh
    }

    fn count_windings(&self, tets: &[usize]) -> Windings {
        let mut windings = Windings::default();
        for &tet in tets {
            let points = self.tet_points(tet);
            if is_flat(points) {
                continue;
            }
            if signed_volume(points) < 0.0 {
                windings.negative += 1;
            } else {
                windings.positive += 1;
            }
        }
        windings
    }

    fn tet_points(&self, tet: usize) -> [DVec3; 4] {
        self.tets[tet].map(|i| self.points[i as usize])
    }
}

/// An item's tag, from a list that is empty if the file has no tags.
fn tag_at(tags: &[Tag], index: usize) -> Tag {
    tags.get(index).copied().unwrap_or(0)
}
