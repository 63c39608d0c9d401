//! The edit that adds a particle on an edge, in a face or in a tet, and fans the tets around it.

use super::geometry::quality;
use super::{Blend, Changes, FaceId, ParticleId, TetId, TetMesh};

/// Ten times what counts as flat.
const MIN_QUALITY: f64 = 1e-4;

impl TetMesh {
    /// The tets that have all the blend's particles as corners.
    pub(crate) fn tets_holding<'a>(&'a self, at: &'a Blend) -> impl Iterator<Item = TetId> + 'a {
        self.tets_around(at.heaviest().0)
            .filter(|&tet| at.particles().all(|p| self.corners(tet).contains(&p)))
    }

    /// Puts a particle at the blend. Each tet that holds it becomes one tet for each parent, with
    /// the new particle in that parent's place. Refused if that would flatten a tet.
    pub(crate) fn split(&mut self, at: Blend, changes: &mut Changes) -> Option<ParticleId> {
        let tets: Vec<_> = self.tets_holding(&at).collect();
        let point = at.of(&self.positions);
        let mut solid = tets.iter().filter(|&&tet| !self.is_flat(tet)).peekable();
        let sound = |&tet: &TetId| {
            at.particles()
                .all(|p| self.quality_with(tet, p, point) > MIN_QUALITY)
        };
        if at.parents().len() < 2 || solid.peek().is_none() || !solid.all(sound) {
            return None;
        }

        let made = self.add_particle(at, changes);
        let parents: Vec<_> = at.particles().collect();
        // A tet keeps its id as its first child. Children keep their parent's order of corners.
        let first_new = self.tets.len();
        let child = |place: usize, i: usize| match i {
            0 => tets[place],
            _ => TetId::new(first_new + place * (parents.len() - 1) + i - 1),
        };
        let originals: Vec<_> = tets
            .iter()
            .map(|&t| (self.tets[t], t.faces().map(|f| self.faces.remove(f))))
            .collect();
        for (&tet, (original, _)) in tets.iter().zip(&originals) {
            for &parent in &parents[1..] {
                let added = self.push_tet(
                    original.corners.map(|p| if p == parent { made } else { p }),
                    original.tag,
                );
                changes.tets_added.push((added, tet));
            }
            self.replace_corner(tet, parents[0], made, changes);
        }

        for (place, (original, face_data)) in originals.iter().enumerate() {
            for (i, parent) in parents.iter().enumerate() {
                let replaced = original
                    .corners
                    .iter()
                    .position(|p| p == parent)
                    .unwrap_or_default();
                for face in child(place, i).faces() {
                    let (outer, data) = (original.glued_to[face.side()], face_data[face.side()]);
                    let (neighbor, data) = match parents
                        .iter()
                        .position(|&p| p == original.corners[face.side()])
                    {
                        // Opposite the new particle is the whole of an old face.
                        Some(same) if same == i => (outer, data),
                        // Opposite another parent is a new face, shared with a sibling.
                        Some(sibling) => (Some(FaceId::new(child(place, sibling), replaced)), None),
                        // The rest are parts of old faces, which the tet beyond has split too.
                        None => {
                            let part_of = |outer: FaceId| {
                                let beyond = tets.iter().position(|&tet| tet == outer.tet())?;
                                Some(FaceId::new(child(beyond, i), outer.side()))
                            };
                            let corners = face.corners().map(|corner| original.corners[corner]);
                            (
                                outer.and_then(part_of),
                                data.map(|data| data.moved(corners, *parent, &at)),
                            )
                        }
                    };
                    match neighbor {
                        Some(neighbor) => self.glue(face, neighbor),
                        None => self.set_neighbor(face, None),
                    }
                    if let Some(data) = data {
                        *self.faces.get_or_default(face) = data;
                    }
                }
            }
        }
        Some(made)
    }

    /// The quality that a tet would have with one corner at `point`.
    pub(super) fn quality_with(&self, tet: TetId, corner: ParticleId, point: glam::DVec3) -> f64 {
        quality(self.corners(tet).map(|p| {
            if p == corner {
                point
            } else {
                self.positions[p]
            }
        }))
    }
}
