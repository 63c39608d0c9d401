//! The edit that unglues faces, and gives each fan of tets around a particle its own copy.

use super::changes::{Blend, Changes};
use super::ids::{FaceId, ParticleId, TetId, distinct};
use super::tet_mesh::TetMesh;

impl TetMesh {
    /// Opens the faces. A particle at the front of the opening still has one fan, and stays whole.
    pub(crate) fn separate_faces(
        &mut self,
        faces: impl IntoIterator<Item = FaceId>,
        changes: &mut Changes,
    ) {
        let mut touched = Vec::new();
        for face in faces {
            if let Some(neighbor) = self.neighbor(face) {
                debug_assert_eq!(self.neighbor(neighbor), Some(face), "gluing must be mutual");
                self.expose(face, changes);
                self.expose(neighbor, changes);
                touched.extend(self.face_corners(face));
            }
        }
        for particle in distinct(touched) {
            self.separate_fans(particle, changes);
        }
    }

    /// Leaves the particle to its first fan, and gives each other fan a copy of it.
    pub(crate) fn separate_fans(&mut self, particle: ParticleId, changes: &mut Changes) {
        let mut fans = self.fans(particle);
        // A particle needs mass, so a fan of flat tets stays with another.
        fans.retain(|fan| fan.iter().any(|&tet| !self.is_flat(tet)));
        for fan in fans.into_iter().skip(1) {
            let copy = self.add_particle(Blend::new([(particle, 1.0)]), changes);
            for tet in fan {
                self.replace_corner(tet, particle, copy, changes);
            }
            debug_assert!(self.has_mass(copy));
            debug_assert!(self.has_mass(particle));
        }
    }

    /// The tets around a particle, grouped by the glued faces that meet at it.
    fn fans(&self, particle: ParticleId) -> Vec<Vec<TetId>> {
        let mut left: Vec<_> = self.tets_around(particle).collect();
        let mut fans = Vec::new();
        while let Some(seed) = left.pop() {
            // This is a breadth-first search, with the fan as its queue.
            let mut fan = vec![seed];
            let mut visited = 0;
            while let Some(&tet) = fan.get(visited) {
                visited += 1;
                for neighbor in self.glued_tets(tet) {
                    if let Some(at) = left.iter().position(|&other| other == neighbor) {
                        fan.push(left.swap_remove(at));
                    }
                }
            }
            fans.push(fan);
        }
        fans
    }

    /// The tets that share a glued face with this one.
    pub(crate) fn glued_tets(&self, tet: TetId) -> impl Iterator<Item = TetId> + '_ {
        tet.faces()
            .into_iter()
            .filter_map(|face| self.neighbor(face))
            .map(FaceId::tet)
    }
}
