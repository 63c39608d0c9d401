//! From lists of points and corners, as files have them, to a sound mesh.

use std::collections::{HashMap, HashSet};
use std::fmt;

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::geometry::{is_flat, signed_volume};
use super::{Bounds, FaceId, ParticleId, Revision, Tag, TagName, TetId, TetMesh};
use crate::Result;
use crate::error::ensure;

/// Beyond this, products of coordinates overflow single precision in the solver.
pub(crate) const MAX_COORDINATE: f64 = 1e9;
/// Below this they underflow.
const MIN_LENGTH: f64 = 1e-7;

/// A mesh as it was read. Indices count from 0, and lists of tags may be empty.
#[derive(Debug, Default)]
pub(crate) struct RawMesh {
    pub points: Vec<DVec3>,
    pub point_tags: Vec<Tag>,
    pub point_uvs: Option<Vec<Vec2>>,
    pub tets: Vec<[u32; 4]>,
    pub tet_tags: Vec<Tag>,
    pub tagged_triangles: Vec<([u32; 3], Tag)>,
    pub tag_names: Vec<TagName>,
    pub skipped_solids: usize,
    pub shared_cells: usize,
}

/// What was wrong with a mesh's input. None of it stops the mesh from loading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repairs {
    /// Points that are no tet's corner, which were dropped.
    pub unused_points: usize,
    /// Tets wound against the majority, which were turned round.
    pub inverted_tets: usize,
    /// Tets with no volume. They join their neighbours, and have no stiffness.
    pub flat_tets: usize,
    /// Tets that were dropped: they repeat a corner or another tet, or are flat and stick out.
    pub dropped_tets: usize,
    /// Solid cells that are not tets, such as hexahedra, which were left out.
    pub skipped_solids: usize,
    /// Tags that were dropped because their cells were in several groups. Each keeps its smallest.
    pub shared_cells: usize,
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.inverted_tets, "inverted tets turned round"),
            (self.flat_tets, "flat tets given no stiffness"),
            (self.dropped_tets, "repeated or flat tets dropped"),
            (
                self.skipped_solids,
                "solid cells left out, since they are not tets",
            ),
            (
                self.shared_cells,
                "cells in several groups that keep only the smallest",
            ),
            (self.unused_points, "unused points dropped"),
        ];
        let found: Vec<_> = parts
            .iter()
            .filter(|p| p.0 > 0)
            .map(|(n, what)| format!("{what}: {n}"))
            .collect();
        f.write_str(&if found.is_empty() {
            "none".to_owned()
        } else {
            found.join("; ")
        })
    }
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

    /// Sound only once every particle is the corner of a tet.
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
        for same in faces.chunk_by(|a, b| a.0 == b.0) {
            for pair in same.chunks_exact(2) {
                self.glue(pair[0].1, pair[1].1);
            }
        }
    }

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

impl RawMesh {
    pub fn build(self) -> Result<TetMesh> {
        self.check()?;
        let (kept, used) = self.sound_tets();
        ensure!(
            !kept.is_empty(),
            "all {} tets are flat, so the mesh has no volume",
            self.tets.len()
        );

        let old_points: Vec<usize> = (0..used.len()).filter(|&i| used[i]).collect();
        let mut new_id = vec![ParticleId(u32::MAX); used.len()];
        for (new, &old) in old_points.iter().enumerate() {
            new_id[old] = ParticleId::new(new);
        }
        let tag = |tags: &[Tag], i: usize| tags.get(i).copied().unwrap_or(0);
        let positions = old_points.iter().map(|&i| self.points[i]).collect();
        let mut mesh = TetMesh::without_tets(
            positions,
            old_points
                .iter()
                .map(|&i| tag(&self.point_tags, i))
                .collect(),
        );
        mesh.particle_uvs = self
            .point_uvs
            .as_ref()
            .map(|uvs| old_points.iter().map(|&i| uvs[i]).collect());
        mesh.tag_names = self.tag_names.clone();
        mesh.tets.reserve_exact(kept.len());

        let solid = || {
            kept.iter()
                .map(|&t| self.tet_points(t))
                .filter(|&points| !is_flat(points))
        };
        let negative = solid()
            .filter(|&points| signed_volume(points) < 0.0)
            .count();
        let positive = solid().count() - negative;
        for &t in &kept {
            let points = self.tet_points(t);
            let mut corners = self.tets[t].map(|i| new_id[i as usize]);
            // A flat tet's own sign is rounding, so it follows the file's convention.
            if if is_flat(points) {
                negative > positive
            } else {
                signed_volume(points) < 0.0
            } {
                corners.swap(2, 3);
            }
            mesh.push_tet(corners, tag(&self.tet_tags, t));
        }
        mesh.glue_matching_faces();
        let triangles = self.tagged_triangles.iter().filter(|(_, tag)| *tag != 0);
        mesh.tag_faces(
            &triangles
                .map(|&(t, tag)| (sorted(t.map(|i| new_id[i as usize])), tag))
                .collect(),
        );
        mesh.repairs = Repairs {
            unused_points: used.len() - old_points.len(),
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
        crate::limits::TETS.check(self.tets.len())?;
        for (i, point) in self.points.iter().enumerate() {
            ensure!(
                point.is_finite() && point.abs().max_element() <= MAX_COORDINATE,
                "point {i} (counting from 0) is at {point}; coordinates must be finite and within {MAX_COORDINATE:e}"
            );
        }
        let count = self.points.len();
        let tets = self
            .tets
            .iter()
            .enumerate()
            .map(|(i, tet)| ("tet", i, &tet[..]));
        let triangles = self
            .tagged_triangles
            .iter()
            .enumerate()
            .map(|(i, t)| ("triangle", i, &t.0[..]));
        for (what, i, corners) in tets.chain(triangles) {
            for &corner in corners {
                ensure!(
                    (corner as usize) < count,
                    "{what} {i} (counting from 0): index {corner} is out of range for {count} points"
                );
            }
        }
        Ok(())
    }

    /// The tets worth keeping, and which points they use. A point that only flat tets hold would
    /// have no mass.
    fn sound_tets(&self) -> (Vec<usize>, Vec<bool>) {
        let mut used = vec![false; self.points.len()];
        for t in (0..self.tets.len()).filter(|&t| !is_flat(self.tet_points(t))) {
            self.tets[t].iter().for_each(|&i| used[i as usize] = true);
        }
        let mut seen = HashSet::with_capacity(self.tets.len());
        let kept = (0..self.tets.len()).filter(|&t| {
            let key = sorted(self.tets[t]);
            key.windows(2).all(|w| w[0] != w[1])
                && key.iter().all(|&i| used[i as usize])
                && seen.insert(key)
        });
        (kept.collect(), used)
    }

    fn tet_points(&self, tet: usize) -> [DVec3; 4] {
        self.tets[tet].map(|i| self.points[i as usize])
    }
}

pub(super) fn check_extent(bounds: Bounds) -> Result<()> {
    let (length, reach) = (
        bounds.size().max_element(),
        bounds.min.abs().max(bounds.max.abs()).max_element(),
    );
    ensure!(
        reach <= MAX_COORDINATE,
        "the mesh would reach {reach:e} m from the origin; the limit is {MAX_COORDINATE:e}"
    );
    ensure!(
        length >= MIN_LENGTH,
        "the mesh would be {length:e} m long; the least is {MIN_LENGTH:e}"
    );
    Ok(())
}

pub(crate) fn sorted<T: Ord, const N: usize>(mut items: [T; N]) -> [T; N] {
    items.sort_unstable();
    items
}
