//! Editing a body's mesh while it moves: its state follows each edit, and the solver follows the lot.

use super::Body;
use crate::mesh::{Blend, Changes, FaceId, ParticleId, Pieces, TetId, TetMesh, put};

/// Pieces that were too small to simulate well, and were dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Crumbs {
    /// How many.
    pub count: usize,
    /// Their mass in all, in kilograms.
    pub mass: f64,
}

/// A body in the middle of a cut. Only its mesh, positions, velocities and pins are up to date.
pub(crate) struct Edit<'a> {
    body: &'a mut Body,
    changes: Changes,
    /// How many of the placed particles have their state.
    carried: usize,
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

    pub fn slide(&mut self, to: Blend) -> bool {
        !self.body.pins.holds(to.heaviest().0)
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

    /// Drops the pieces that this edit leaves smaller than so many of the body's first tets.
    pub fn drop_crumbs_under(&mut self, tets: f64) {
        self.crumb_volume = self.body.grain.volume * tets;
    }

    fn apply<T>(&mut self, edit: impl FnOnce(&mut TetMesh, &mut Changes) -> T) -> T {
        let body = &mut *self.body;
        let result = edit(&mut body.mesh, &mut self.changes);
        for (particle, from) in &self.changes.particles_placed[self.carried..] {
            let (position, velocity) = (from.of(&body.positions), from.of(&body.velocities));
            body.pins.carry(*particle, from);
            body.grabs.carry(*particle, from, &body.positions);
            put(&mut body.positions, *particle, position);
            put(&mut body.velocities, *particle, velocity);
        }
        self.carried = self.changes.particles_placed.len();
        result
    }

    fn drop_crumbs(&mut self) {
        let Body {
            mesh,
            pieces,
            materials,
            crumbs,
            ..
        } = &mut *self.body;
        let piece_of = |tet| pieces.of_particle(mesh.corners(tet)[0]);
        let mut volumes = vec![0.0; pieces.count()];
        mesh.tets()
            .for_each(|tet| volumes[piece_of(tet)] += mesh.tet_volume(tet));
        let mut is_crumb = vec![false; pieces.count()];
        let cut = self
            .changes
            .faces_exposed
            .iter()
            .filter(|face| mesh.has_tet(face.tet()));
        cut.map(|face| piece_of(face.tet()))
            .for_each(|piece| is_crumb[piece] = volumes[piece] < self.crumb_volume);
        // A body of a few tets is all crumbs, and is better kept.
        if is_crumb.contains(&true) && is_crumb.contains(&false) {
            let doomed: Vec<_> = mesh.tets().filter(|&tet| is_crumb[piece_of(tet)]).collect();
            crumbs.count += is_crumb.iter().filter(|&&crumb| crumb).count();
            crumbs.mass += doomed
                .iter()
                .map(|&tet| materials.tet_mass(mesh, tet))
                .sum::<f64>();
            self.remove_tets(doomed);
            self.body.pieces = Pieces::of(&self.body.mesh);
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
        self.crumbs
    }

    pub(crate) fn edit(&mut self, edits: impl FnOnce(&mut Edit)) -> Changes {
        let (pieces_before, substeps_before) = (self.pieces.count(), self.solver.wanted_substeps());
        let mut edit = Edit {
            body: self,
            changes: Changes::default(),
            carried: 0,
            crumb_volume: 0.0,
        };
        edits(&mut edit);
        if edit.changes.is_empty() {
            return edit.changes;
        }
        edit.body.pieces = Pieces::of(&edit.body.mesh);
        if edit.body.pieces.count() > pieces_before && edit.crumb_volume > 0.0 {
            edit.drop_crumbs();
        }

        let mut changes = edit.changes;
        changes
            .faces_exposed
            .retain(|face| self.mesh.has_tet(face.tet()));
        self.pins.drop_removed(&self.mesh);
        self.grabs.drop_removed(&self.mesh);
        self.rings.follow(&self.mesh, &changes.faces_exposed);
        self.solver.follow(&changes);
        self.masses.resize(self.positions.len(), 0.0);
        let added = changes.tets_added.iter().map(|(tet, _)| tet);
        let tets = added
            .chain(&changes.tets_changed)
            .chain(&changes.tets_removed);
        // A particle that was replaced in a tet has lost mass too.
        let parents = changes
            .particles_placed
            .iter()
            .flat_map(|(_, from)| from.particles());
        self.refresh(
            tets.flat_map(|&tet| self.mesh.corners(tet))
                .chain(parents)
                .collect(),
            false,
        );
        if substeps_before > 0.0 {
            self.refinement *= self.solver.wanted_substeps() / substeps_before;
        }
        changes
    }
}
