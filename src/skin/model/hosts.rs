//! Which tets hold each point's anchor. It follows a mesh by comparing it with the last that it saw,
//! so it needs no log of edits, and costs little more than the tets that changed.

use fixedbitset::FixedBitSet;
use glam::DVec3;
use smallvec::SmallVec;

use super::binding::Binding;
use super::deform::Attachment;
use crate::mesh::geometry::tet_weights;
use crate::mesh::predicates::height;
use crate::mesh::{ParticleId, TetId, TetMesh};

/// A point has one host, as a rule. It has none once its flesh is gone. Clean-up moves the two walls
/// of a cut separately, so a point that is between them may have two, or none.
#[derive(Clone, Debug, Default)]
pub(super) struct Hosts {
    /// For each point, in order.
    of_point: Vec<SmallVec<[TetId; 2]>>,
    /// For each slot of the mesh as it was, the corners of the tet that was there.
    seen_tets: Vec<Option<[ParticleId; 4]>>,
    seen_positions: Vec<DVec3>,
}

/// The points whose hosts an update changed.
pub(super) struct Rehosted {
    pub all: FixedBitSet,
    /// Those of them that had, or now have, no host or several.
    pub irregular: FixedBitSet,
}

impl Hosts {
    pub fn of(&self, point: usize) -> &[TetId] {
        &self.of_point[point]
    }

    pub fn update(&mut self, binding: &Binding, mesh: &TetMesh) -> Rehosted {
        let count = binding.anchors.len();
        let is_first = self.of_point.is_empty();
        self.of_point.resize(count, SmallVec::new());
        let changed = self.changed_tets(mesh);
        let mut all = FixedBitSet::with_capacity(count);
        let mut irregular = all.clone();
        all.set_range(.., is_first);

        let has_changed = |tet: &TetId| changed.contains(tet.index());
        for (point, hosts) in self.of_point.iter_mut().enumerate() {
            if hosts.iter().any(has_changed) {
                all.insert(point);
                irregular.set(point, hosts.len() != 1);
                hosts.retain(|tet| !has_changed(tet));
            }
        }
        for tet in changed.ones().map(TetId::new).filter(|&t| mesh.has_tet(t)) {
            let faces = tet.faces().map(|face| mesh.face_points(face));
            binding
                .point_tree
                .visit_near(mesh.tet_points(tet), |point| {
                    let anchor = binding.anchors[point];
                    if faces.iter().all(|&face| height(face, anchor) < 0.0) {
                        let hosts = &mut self.of_point[point];
                        if !all.contains(point) {
                            all.insert(point);
                            irregular.set(point, hosts.len() != 1);
                        }
                        hosts.push(tet);
                        hosts.sort_unstable();
                    }
                });
        }
        irregular.extend(all.ones().filter(|&point| self.of(point).len() != 1));
        Rehosted { all, irregular }
    }

    /// The slots whose tets have come, gone, moved or had a corner replaced since the last call.
    fn changed_tets(&mut self, mesh: &TetMesh) -> FixedBitSet {
        let slots = self.seen_tets.len().max(mesh.tet_slots());
        self.seen_tets.resize(slots, None);
        let has_moved =
            |p: ParticleId| self.seen_positions.get(p.index()) != Some(&mesh.positions()[p]);
        let mut changed = FixedBitSet::with_capacity(slots);
        for (slot, seen) in self.seen_tets.iter_mut().enumerate() {
            let tet = TetId::new(slot);
            let corners = mesh.has_tet(tet).then(|| mesh.corners(tet));
            if *seen != corners || corners.into_iter().flatten().any(has_moved) {
                *seen = corners;
                changed.insert(slot);
            }
        }
        mesh.positions().clone_into(&mut self.seen_positions);
        changed
    }
}

/// How a point follows a tet. Its anchor need not be inside.
pub(super) fn attach(binding: &Binding, mesh: &TetMesh, point: usize, tet: TetId) -> Attachment {
    let anchor = binding.anchors[point];
    let corners = mesh.tet_points(tet);
    let weights = tet_weights(anchor, corners).unwrap_or([0.25; 4]);

    // Weights that are not clamped would magnify a thin tet's every tremor.
    let weights = weights.map(|weight| weight.max(0.0));
    let total: f64 = weights.iter().sum();
    let weights = weights.map(|weight| weight / total);
    let inside: DVec3 = (0..4).map(|i| corners[i] * weights[i]).sum();
    let offset = binding.divided.points[point] - inside;
    binding.attach(mesh.corners(tet).into_iter().zip(weights), inside, offset)
}
