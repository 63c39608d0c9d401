//! The edit that takes tets out.

use super::{Changes, Revision, TetId, TetMesh};

impl TetMesh {
    /// Removes tets, and the particles that only they held. Ids that are gone already are ignored.
    pub fn remove_tets(&mut self, tets: impl IntoIterator<Item = TetId>) -> Changes {
        let mut changes = Changes::default();
        self.remove_into(tets, &mut changes);
        changes
            .faces_exposed
            .retain(|face| self.has_tet(face.tet()));
        changes
    }

    pub(crate) fn remove_into(
        &mut self,
        tets: impl IntoIterator<Item = TetId>,
        changes: &mut Changes,
    ) {
        let mut doomed: Vec<_> = tets.into_iter().collect();
        while let Some(tet) = doomed.pop() {
            if !self.has_tet(tet) {
                continue;
            }
            self.remove_tet(tet, changes);
            for particle in self.corners(tet) {
                // Flat tets alone would leave a particle with no mass.
                if self.tets_around(particle).all(|t| self.is_flat(t)) {
                    doomed.extend(self.tets_around(particle));
                }
            }
        }
    }

    fn remove_tet(&mut self, tet: TetId, changes: &mut Changes) {
        for face in tet.faces() {
            self.faces.remove(face);
            if let Some(neighbor) = self.neighbor(face) {
                self.set_neighbor(face, None);
                self.expose(neighbor, changes);
            }
        }
        for (corner, particle) in self.corners(tet).into_iter().enumerate() {
            self.incidence.remove(particle, tet, corner);
            if !self.has_particle(particle) {
                self.particle_count -= 1;
                changes.particles_removed.push(particle);
            }
        }
        self.tets[tet].alive = false;
        self.tet_count -= 1;
        self.revision = Revision::next();
        changes.tets_removed.push(tet);
    }
}
