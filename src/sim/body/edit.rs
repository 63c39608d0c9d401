//! Editing a body's mesh while it moves. This is the one place where a body follows its mesh.
//!
//! Channels and anchors follow each particle as it is placed. The pieces, the masses and the packed
//! tets follow the whole edit when it ends.

use rustc_hash::FxHashMap;

use super::state::{Body, Crumbs, LoggedEdit, Renaming, Repack};
use crate::mesh::{Blend, Changes, FaceId, ParticleId, Pieces, Revision, TetId, TetMesh};

/// A body in the middle of an edit. Only its mesh, its channels and its anchors are up to date.
pub(crate) struct Edit<'a> {
    body: &'a mut Body,
    changes: Changes,
    /// How many of the placed particles the body has followed.
    followed: usize,
    /// New pieces that are smaller than this are dropped.
    crumb_volume: f64,
}

impl Edit<'_> {
    pub fn body(&self) -> &Body {
        self.body
    }

    pub fn mesh(&self) -> &TetMesh {
        &self.body.mesh
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    pub fn split(&mut self, at: Blend) -> Option<ParticleId> {
        self.apply(|mesh, changes| mesh.split(at, changes))
    }

    /// Moves the particle that weighs most in `to` there, unless it is held. Says whether it did.
    pub fn slide(&mut self, to: Blend) -> bool {
        let particle = to.heaviest();
        !self.body.particles.is_held(particle)
            && self.apply(|mesh, changes| mesh.slide(to, changes))
    }

    pub fn separate_faces(&mut self, faces: impl IntoIterator<Item = FaceId>) {
        self.apply(|mesh, changes| mesh.separate_faces(faces, changes));
    }

    pub fn separate_fans(&mut self, particle: ParticleId) {
        self.apply(|mesh, changes| mesh.separate_fans(particle, changes));
    }

    pub fn remove_tets(&mut self, tets: impl IntoIterator<Item = TetId>) {
        self.apply(|mesh, changes| mesh.remove_into(tets, changes));
    }

    /// Drops the pieces that this edit leaves smaller than so many tets of the uncut body.
    pub fn drop_crumbs_under(&mut self, tets: f64) {
        self.crumb_volume = self.body.rest.volume * tets;
    }

    fn apply<T>(&mut self, operation: impl FnOnce(&mut TetMesh, &mut Changes) -> T) -> T {
        let Body {
            mesh,
            particles,
            constraints,
            ..
        } = &mut *self.body;
        let result = operation(mesh, &mut self.changes);
        for (particle, from) in &self.changes.particles_placed[self.followed..] {
            constraints.carry(*particle, from, particles);
        }
        self.followed = self.changes.particles_placed.len();
        debug_assert_eq!(particles.positions.len(), mesh.positions().len());
        result
    }

    /// Labels the pieces again, and drops any new ones that are crumbs. Gives those.
    fn update_pieces(&mut self, count_before: usize) -> Crumbs {
        self.body.pieces.labels = Pieces::of(&self.body.mesh);
        if self.body.pieces.labels.count() > count_before && self.crumb_volume > 0.0 {
            self.drop_crumbs()
        } else {
            Crumbs::default()
        }
    }

    fn drop_crumbs(&mut self) -> Crumbs {
        let Body {
            mesh,
            pieces,
            materials,
            edits,
            ..
        } = &mut *self.body;
        let piece_of = |tet| pieces.labels.of_particle(mesh.corners(tet)[0]);
        let mut volumes = vec![0.0; pieces.labels.count()];
        for tet in mesh.tets() {
            volumes[piece_of(tet)] += mesh.tet_volume(tet);
        }

        // Only a piece that this edit has cut can be a crumb.
        let mut is_crumb = vec![false; pieces.labels.count()];
        for face in &self.changes.faces_exposed {
            if mesh.has_tet(face.tet()) {
                let piece = piece_of(face.tet());
                is_crumb[piece] = volumes[piece] < self.crumb_volume;
            }
        }
        let crumb_count = is_crumb.iter().filter(|&&is_crumb| is_crumb).count();
        // A body of a few tets is all crumbs, and is better kept.
        if crumb_count == 0 || crumb_count == is_crumb.len() {
            return Crumbs::default();
        }

        let tets: Vec<_> = mesh.tets().filter(|&tet| is_crumb[piece_of(tet)]).collect();
        let mass = tets.iter().map(|&tet| materials.tet_mass(mesh, tet)).sum();
        edits.crumbs.count += crumb_count;
        edits.crumbs.mass += mass;
        self.remove_tets(tets);
        self.body.pieces.labels = Pieces::of(&self.body.mesh);
        Crumbs {
            count: crumb_count,
            mass,
        }
    }
}

impl Body {
    /// Removes tets, and their mass with them.
    pub fn remove_tets(&mut self, tets: impl IntoIterator<Item = TetId>) -> Changes {
        self.edit(|edit| edit.remove_tets(tets))
    }

    /// What cuts and tears have dropped so far.
    pub fn crumbs(&self) -> Crumbs {
        self.edits.crumbs
    }

    /// Runs some operations on the mesh, and brings the rest of the body up to date with them.
    pub(crate) fn edit(&mut self, operations: impl FnOnce(&mut Edit)) -> Changes {
        let mut edit = Edit {
            body: self,
            changes: Changes::default(),
            followed: 0,
            crumb_volume: 0.0,
        };
        operations(&mut edit);
        if edit.changes.is_empty() {
            return edit.changes;
        }
        let old_pieces = std::mem::take(&mut edit.body.pieces.labels);
        let crumbs = edit.update_pieces(old_pieces.count());
        let mut changes = edit.changes;
        changes
            .faces_exposed
            .retain(|face| self.mesh.has_tet(face.tet()));

        self.constraints
            .finish_edit(&self.mesh, &changes, &mut self.particles);

        self.elements.follow(&changes);
        self.reweigh(
            particles_touched(&self.mesh, &changes),
            Repack::WhereMassChanged,
        );

        self.edits.log.push(log_entry(
            &old_pieces,
            &self.pieces.labels,
            &changes,
            crumbs,
        ));
        changes
    }

    pub(crate) fn log_stamp(&self) -> Revision {
        self.edits.log_stamp
    }

    /// Gives the edits since the last call, in order.
    pub(crate) fn take_log(&mut self) -> Vec<LoggedEdit> {
        self.edits.log_stamp = Revision::next();
        std::mem::take(&mut self.edits.log)
    }
}

/// Works out which pieces an edit has freed, and which it has renamed. Of the parts of an old piece, the one
/// with the lowest particle carries on as that piece, and the rest are new.
fn log_entry(old: &Pieces, new: &Pieces, changes: &Changes, crumbs: Crumbs) -> LoggedEdit {
    let mut parents = FxHashMap::default();
    for (particle, from) in &changes.particles_placed {
        // A particle that slid is its own heaviest parent.
        let parent = from.heaviest();
        if parent < *particle {
            parents.insert(*particle, parent);
        }
    }
    let mut has_successor = vec![false; old.count()];
    let mut entry = LoggedEdit {
        changes: changes.clone(),
        new_pieces: Vec::new(),
        renamed_pieces: Vec::new(),
        crumbs,
    };
    for &first in new.first_particles() {
        let mut ancestor = first;
        while let Some(&parent) = parents.get(&ancestor) {
            ancestor = parent;
        }
        let old_piece = old.of_particle(ancestor);
        let old_first = old.first_particles()[old_piece];
        if has_successor[old_piece] {
            entry.new_pieces.push(first);
        } else if first != old_first {
            entry.renamed_pieces.push(Renaming {
                old: old_first,
                new: first,
            });
        }
        has_successor[old_piece] = true;
    }
    entry
}

/// The particles whose mass an edit may have changed.
fn particles_touched(mesh: &TetMesh, changes: &Changes) -> Vec<ParticleId> {
    let added = changes.tets_added.iter().map(|(tet, _)| tet);
    let tets = added
        .chain(&changes.tets_changed)
        .chain(&changes.tets_removed);
    let corners = tets.flat_map(|&tet| mesh.corners(tet));
    // A particle that was replaced in a tet has lost mass too.
    let parents = changes
        .particles_placed
        .iter()
        .flat_map(|(_, from)| from.particles());
    corners.chain(parents).collect()
}
