//! The faces of least area that part one set of tets from another.
//!
//! It is the minimum cut of a network in which each face can carry as much flow as it has area, and is
//! found by shortest augmenting paths (Edmonds and Karp 1972).

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::mesh::geometry::area_vector;
use crate::mesh::{FaceId, TetId, TetMesh, distinct};

pub(super) struct Network<'a> {
    mesh: &'a TetMesh,
    /// What more can flow out of its tet through each face.
    room: FxHashMap<FaceId, f64>,
    sources: Vec<TetId>,
    sinks: Vec<TetId>,
}

/// The tets that flow can reach, each with the face by which it came there.
type Entries = FxHashMap<TetId, Option<FaceId>>;

impl<'a> Network<'a> {
    /// Only these faces count, each as its area times a weight. The rest neither join tets nor are
    /// opened. The lists of tets are in order.
    pub fn new(
        mesh: &'a TetMesh,
        faces: impl IntoIterator<Item = (FaceId, f64)>,
        sources: Vec<TetId>,
        sinks: Vec<TetId>,
    ) -> Self {
        let mut room = FxHashMap::default();
        for (face, weight) in faces {
            if let Some(other) = mesh.neighbor(face) {
                let area = weight * area_vector(mesh.face_points(face)).length() / 2.0;
                room.extend([(face, area), (other, area)]);
            }
        }
        Self {
            mesh,
            room,
            sources,
            sinks,
        }
    }

    /// Of the faces between the tets of a region, which is in order too.
    pub fn within(
        mesh: &'a TetMesh,
        region: &[TetId],
        sources: Vec<TetId>,
        sinks: Vec<TetId>,
    ) -> Self {
        let is_within = |&face: &FaceId| {
            mesh.neighbor(face)
                .is_some_and(|other| region.binary_search(&other.tet()).is_ok())
        };
        let faces = region.iter().flat_map(|tet| tet.faces()).filter(is_within);
        Self::new(mesh, faces.map(|face| (face, 1.0)), sources, sinks)
    }

    /// The faces, in order. `None` if their area would be over `max_area`, or a tet is in both sets.
    pub fn least_cut(mut self, max_area: f64) -> Option<Vec<FaceId>> {
        let reached = self.saturate(max_area)?;
        let leads_out = |face: &FaceId| {
            let beyond = self.mesh.neighbor(*face);
            self.room.contains_key(face)
                && beyond.is_some_and(|other| !reached.contains_key(&other.tet()))
        };
        let faces = reached.keys().flat_map(|tet| tet.faces());
        Some(distinct(faces.filter(leads_out)))
    }

    /// The tets that those faces would leave with the sources, in order.
    pub fn source_side(mut self) -> Vec<TetId> {
        distinct(self.saturate(f64::INFINITY).unwrap_or_default().into_keys())
    }

    /// Sends flow until no more fits, and gives the tets that it can still reach.
    fn saturate(&mut self, max_area: f64) -> Option<Entries> {
        let mut total = 0.0;
        loop {
            let (entries, sinks) = self.search();
            if sinks.is_empty() {
                return Some(entries);
            }
            for sink in sinks {
                // A sink that no face leads to is a source as well, and no cut can part it from itself.
                let last = entries[&sink]?;
                total += self.augment(last, &entries);
            }
            if total > max_area {
                return None;
            }
        }
    }

    /// Spreads from the sources wherever there is room, and gives the sinks that it reaches.
    fn search(&self) -> (Entries, Vec<TetId>) {
        let mut entries: Entries = self.sources.iter().map(|&tet| (tet, None)).collect();
        let mut queue = VecDeque::from_iter(self.sources.iter().copied());
        let mut sinks = Vec::new();
        while let Some(tet) = queue.pop_front() {
            if self.sinks.binary_search(&tet).is_ok() {
                sinks.push(tet);
                continue;
            }
            for face in tet.faces() {
                if self.room.get(&face).is_some_and(|&room| room > 0.0)
                    && let Some(other) = self.mesh.neighbor(face)
                {
                    entries.entry(other.tet()).or_insert_with(|| {
                        queue.push_back(other.tet());
                        Some(face)
                    });
                }
            }
        }
        (entries, sinks)
    }

    /// Sends all that fits along the path that ends with this face, and says how much that is.
    fn augment(&mut self, last: FaceId, entries: &Entries) -> f64 {
        let path = std::iter::successors(Some(last), |face| entries[&face.tet()]);
        let flow = path
            .clone()
            .map(|face| self.room[&face])
            .fold(f64::INFINITY, f64::min);
        for face in path {
            *self.room.entry(face).or_default() -= flow;
            if let Some(back) = self.mesh.neighbor(face) {
                *self.room.entry(back).or_default() += flow;
            }
        }
        flow
    }
}
