//! The edit that unglues faces, and gives each fan of tets around a particle its own copy.

use super::{Blend, Changes, FaceId, ParticleId, TetId, TetMesh, distinct};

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
                self.expose(face, changes);
                self.expose(neighbor, changes);
                touched.extend(self.face_corners(face));
            }
        }
        distinct(touched)
            .into_iter()
            .for_each(|particle| self.separate_fans(particle, changes));
    }

    pub(super) fn expose(&mut self, face: FaceId, changes: &mut Changes) {
        self.set_neighbor(face, None);
        self.face_data_mut(face).exposed = true;
        changes.faces_exposed.push(face);
    }

    pub(crate) fn separate_fans(&mut self, particle: ParticleId, changes: &mut Changes) {
        let mut fans = self.fans(particle);
        // A particle needs mass, so a fan of flat tets stays with another.
        fans.retain(|fan| fan.iter().any(|&tet| !self.is_flat(tet)));
        for fan in fans.into_iter().skip(1) {
            let copy = self.add_particle(Blend::new([(particle, 1.0)]), changes);
            fan.into_iter()
                .for_each(|tet| self.replace_corner(tet, particle, copy, changes));
        }
    }

    /// The tets around a particle, grouped by the glued faces that meet at it.
    fn fans(&self, particle: ParticleId) -> Vec<Vec<TetId>> {
        let mut left: Vec<_> = self.tets_around(particle).collect();
        let mut fans = Vec::new();
        while let Some(seed) = left.pop() {
            let (mut fan, mut visited) = (vec![seed], 0);
            while let Some(&tet) = fan.get(visited) {
                visited += 1;
                for neighbor in self.glued_tets(tet) {
                    fan.extend(
                        left.iter()
                            .position(|&other| other == neighbor)
                            .map(|at| left.swap_remove(at)),
                    );
                }
            }
            fans.push(fan);
        }
        fans
    }

    pub(crate) fn glued_tets(&self, tet: TetId) -> impl Iterator<Item = TetId> + '_ {
        tet.faces()
            .into_iter()
            .filter_map(|face| self.neighbor(face))
            .map(FaceId::tet)
    }
}
