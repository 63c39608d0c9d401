//! Editing a body's mesh while it moves. This is the one place where a body follows its mesh.
//!
//! Channels and anchors follow each particle as it is placed. The pieces, the masses and the packed
//! tets follow the whole edit when it ends.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use glam::DVec3;
use rustc_hash::FxHashSet;

use super::state::{Body, Crumbs, LoggedEdit, Renaming, Repack};
use crate::mesh::geometry::mean;
use crate::mesh::{
    Blend, Cavity, Changes, FaceId, ParticleId, Pieces, Revision, Tag, TetId, TetMesh,
};

/// A body in the middle of an edit. Only its mesh, its channels and its anchors are up to date.
pub(crate) struct Edit<'a> {
    body: &'a mut Body,
    changes: Changes,
    /// How many of the placed particles the body has followed.
    followed: usize,
    /// New pieces that are smaller than this are dropped.
    crumb_volume: f64,
    /// The momentum that remeshing has taken from the flesh around some particles.
    lost_momenta: BTreeMap<ParticleId, DVec3>,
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
        let velocity = self.body.velocities()[particle];
        let before = self.momentum_of(self.mesh().tets_around(particle), velocity);
        let has_slid = !self.body.particles.is_held(particle)
            && self.apply(|mesh, changes| mesh.slide(to, changes));
        if has_slid {
            let after = self.momentum_of(self.mesh().tets_around(particle), velocity);
            *self.lost_momenta.entry(particle).or_default() += before - after;
        }
        has_slid
    }

    /// Whether the anchors let a particle be merged into a neighbour.
    pub fn may_merge(&self, particle: ParticleId, into: ParticleId) -> bool {
        self.body
            .constraints
            .allow_merge(particle, into, self.mesh())
    }

    /// Collapses an edge, or makes a flip.
    pub fn replace_with_cone(&mut self, cavity: &Cavity, apex: ParticleId) {
        let velocity = self.body.velocities()[apex];
        let mut lost = self.momentum_of(cavity.tets().iter().copied(), velocity);
        let first_added = self.mesh().tet_slots();
        self.apply(|mesh, changes| mesh.replace_with_cone(cavity, apex, changes));

        let mesh = self.mesh();
        let added = (first_added..mesh.tet_slots()).map(TetId::new);
        let kept = cavity.tets().iter().filter(|&&tet| mesh.has_tet(tet));
        lost -= self.momentum_of(added.chain(kept.copied()), velocity);
        if let [merged] = cavity.core() {
            lost += self.lost_momenta.remove(merged).unwrap_or_default();
        }
        *self.lost_momenta.entry(apex).or_default() += lost;
    }

    /// Puts a tet in another region.
    pub fn set_tag(&mut self, tet: TetId, tag: Tag) {
        self.body.mesh.set_tet_tag(tet, tag);
        self.changes.tets_changed.push(tet);
    }

    /// Has clean-up keep the edges at a particle about as short as this.
    pub fn limit_spacing(&mut self, particle: ParticleId, length: f64) {
        let spacing = &mut self.body.particles.spacings[particle];
        *spacing = spacing.min(length as f32);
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
            pieces,
            ..
        } = &mut *self.body;
        let result = operation(mesh, &mut self.changes);
        for (particle, from) in &self.changes.particles_placed[self.followed..] {
            constraints.carry(*particle, from, particles);
            pieces.labels.carry(*particle, from);
        }
        self.followed = self.changes.particles_placed.len();
        debug_assert_eq!(particles.positions.len(), mesh.positions().len());
        result
    }

    /// The momentum of some tets, as seen by something that moves at this velocity.
    fn momentum_of(&self, tets: impl Iterator<Item = TetId>, observer: DVec3) -> DVec3 {
        let body = &*self.body;
        let of_tet = |tet: TetId| {
            let velocities = body
                .mesh
                .corners(tet)
                .map(|p| body.velocities()[p] - observer);
            mean(velocities) * body.materials.tet_mass(&body.mesh, tet)
        };
        tets.map(of_tet).sum()
    }

    /// Brings the rest of the body up to date, and logs the edit.
    fn finish(mut self) -> Changes {
        let mut touched = particles_touched(&self.body.mesh, &self.changes);
        self.body.mesh.renumber_added_tets(&mut self.changes);

        // Label the pieces again, and drop any new ones that are crumbs.
        let old_firsts = self.body.first_particles().to_vec();
        let mut origins = self.body.pieces.labels.follow(&self.body.mesh, &touched);
        let mut crumbs = Crumbs::default();
        if origins.len() > old_firsts.len() {
            let first_removed = self.changes.particles_removed.len();
            crumbs = self.drop_crumbs();
            let removed = &self.changes.particles_removed[first_removed..];
            let survivors = self.body.pieces.labels.follow(&self.body.mesh, removed);
            origins = survivors.into_iter().map(|piece| origins[piece]).collect();
            touched.extend(removed);
        }

        let Self {
            body,
            mut changes,
            lost_momenta,
            ..
        } = self;
        changes
            .faces_exposed
            .retain(|face| body.mesh.has_tet(face.tet()));
        body.constraints
            .finish_edit(&body.mesh, &changes, &mut body.particles);
        body.materials.strains.follow(&changes);
        body.elements.follow(&changes);
        body.reweigh(touched.clone(), Repack::WhereMassChanged);
        body.restore_momenta(&lost_momenta, &touched);
        if let Some(rig) = &mut body.rig {
            rig.follow_pieces(&origins, &body.pieces.labels, &body.mesh, &body.particles);
        }

        let entry = log_entry(&old_firsts, &body.pieces.labels, &origins, &changes, crumbs);
        body.edits.log.push(entry);
        changes
    }

    fn drop_crumbs(&mut self) -> Crumbs {
        let body = &*self.body;
        let mesh = &body.mesh;
        // Only a piece that this edit has cut can be a crumb.
        let mut is_measured = vec![false; body.piece_count()];
        let mut found = Vec::new();
        for face in &self.changes.faces_exposed {
            let piece = body.piece_of(mesh.corners(face.tet())[0]);
            if !is_measured[piece] {
                is_measured[piece] = true;
                found.extend(piece_smaller_than(mesh, face.tet(), self.crumb_volume));
            }
        }
        // A body of a few tets is all crumbs, and is better kept.
        if found.len() == body.piece_count() {
            return Crumbs::default();
        }

        let tets = found.concat();
        let masses = tets.iter().map(|&tet| body.materials.tet_mass(mesh, tet));
        let crumbs = Crumbs {
            count: found.len(),
            mass: masses.fold(0.0, |sum, mass| sum + mass),
        };
        self.body.edits.crumbs.count += crumbs.count;
        self.body.edits.crumbs.mass += crumbs.mass;
        self.remove_tets(tets);
        crumbs
    }
}

/// All the tets of the piece that has this one, unless they come to this volume.
fn piece_smaller_than(mesh: &TetMesh, first: TetId, limit: f64) -> Option<Vec<TetId>> {
    let mut tets = vec![first];
    let mut seen = FxHashSet::from_iter([first]);
    let mut volume = 0.0;
    let mut visited = 0;
    while let Some(&tet) = tets.get(visited) {
        visited += 1;
        volume += mesh.tet_volume(tet);
        if volume >= limit {
            return None;
        }
        let neighbors = mesh
            .corners(tet)
            .into_iter()
            .flat_map(|p| mesh.tets_around(p));
        tets.extend(neighbors.filter(|&other| seen.insert(other)));
    }
    Some(tets)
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
            lost_momenta: BTreeMap::new(),
        };
        operations(&mut edit);
        if edit.changes.is_empty() {
            return edit.changes;
        }
        edit.finish()
    }

    /// An [`edit`](Self::edit) that keeps the body's shape, and may change any tet's material.
    pub(crate) fn remesh(&mut self, operations: impl FnOnce(&mut Edit)) {
        let first = self.edits.log.len();
        self.edit(operations);
        for entry in &mut self.edits.log[first..] {
            entry.is_remesh = true;
        }
        self.reweigh_all();
    }

    /// Gives each piece back the momentum that remeshing took, spread over the particles that it touched.
    fn restore_momenta(&mut self, lost: &BTreeMap<ParticleId, DVec3>, touched: &[ParticleId]) {
        let labels = &self.pieces.labels;
        let particles = &mut self.particles;
        let mut momenta = vec![DVec3::ZERO; labels.count()];
        for (&particle, &momentum) in lost {
            if self.mesh.has_particle(particle) {
                momenta[labels.of_particle(particle)] += momentum;
            }
        }
        let is_free = |&p: &ParticleId| self.mesh.has_particle(p) && !particles.is_held(p);
        let free: Vec<_> = touched.iter().copied().filter(is_free).collect();
        let mut masses = vec![0.0; labels.count()];
        for &particle in &free {
            masses[labels.of_particle(particle)] += particles.masses[particle];
        }
        for particle in free {
            let piece = labels.of_particle(particle);
            particles.velocities[particle] += momenta[piece] / masses[piece];
        }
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
fn log_entry(
    old_firsts: &[ParticleId],
    new: &Pieces,
    origins: &[usize],
    changes: &Changes,
    crumbs: Crumbs,
) -> LoggedEdit {
    let mut has_successor = vec![false; old_firsts.len()];
    let mut entry = LoggedEdit {
        changes: changes.clone(),
        is_remesh: false,
        new_pieces: Vec::new(),
        origins: origins.to_vec(),
        renamed_pieces: Vec::new(),
        crumbs,
    };
    for (&first, &old_piece) in new.first_particles().iter().zip(origins) {
        let old_first = old_firsts[old_piece];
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

/// The particles whose mass an edit may have changed, or that it has brought to the skin, in order.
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
    let mut touched = FixedBitSet::with_capacity(mesh.positions().len());
    touched.extend(corners.chain(parents).map(ParticleId::index));
    touched.extend(changes.particles_removed.iter().map(|p| p.index()));
    // At the front of a cut, a face is exposed while its corners stay as they are.
    for &face in &changes.faces_exposed {
        touched.extend(mesh.face_corners(face).map(ParticleId::index));
    }
    touched.ones().map(ParticleId::new).collect()
}
