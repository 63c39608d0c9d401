//! A cavity: the tets around a particle, an edge or a face, which are to be replaced by others.
//!
//! They are replaced by a cone from one of their corners, the *apex* (Loseille and Menier 2014). Around
//! a particle that is an edge collapse, and around an edge or a face it is a flip. Either way the
//! *core*, which is that particle, edge or face, is no longer in the mesh afterwards.

use smallvec::SmallVec;

use super::ids::{FaceId, ParticleId, TetId};
use super::tet_mesh::TetMesh;

/// Stands for all that is outside the mesh, as the fourth corner of a tet on each boundary face.
const OUTSIDE: ParticleId = ParticleId(u32::MAX);

/// The tets around one core. Its memory is kept from one core to the next.
#[derive(Default)]
pub(crate) struct Cavity {
    pub(super) core: SmallVec<[ParticleId; 3]>,
    pub(super) tets: Vec<TetId>,
    /// The other corners of the tets, each once.
    apexes: Vec<ParticleId>,
    /// The faces at the core that are on the boundary, between regions, or have attributes.
    pub(super) surface: Vec<FaceId>,
}

/// A tet of the cone: one of the cavity's, with the apex in place of one corner of the core.
#[derive(Clone, Copy)]
pub(crate) struct ConeTet {
    pub source: TetId,
    pub replaced: ParticleId,
    pub corners: [ParticleId; 4],
}

impl Cavity {
    /// Becomes the cavity of another core.
    pub fn gather(&mut self, mesh: &TetMesh, core: &[ParticleId]) {
        self.core = core.iter().copied().collect();
        self.tets.clear();
        self.apexes.clear();
        self.surface.clear();
        for tet in mesh.tets_around(core[0]) {
            let corners = mesh.corners(tet);
            if !core[1..].iter().all(|particle| corners.contains(particle)) {
                continue;
            }
            self.tets.push(tet);
            for (face, opposite) in tet.faces().into_iter().zip(corners) {
                if core.contains(&opposite) {
                    continue;
                }
                if !self.apexes.contains(&opposite) {
                    self.apexes.push(opposite);
                }
                if mesh.is_on_surface(face) {
                    self.surface.push(face);
                }
            }
        }
    }

    pub fn core(&self) -> &[ParticleId] {
        &self.core
    }

    pub fn tets(&self) -> &[TetId] {
        &self.tets
    }

    pub fn apexes(&self) -> &[ParticleId] {
        &self.apexes
    }

    /// The tets that would replace it.
    pub fn cone(&self, mesh: &TetMesh, apex: ParticleId) -> impl Iterator<Item = ConeTet> {
        let sources = self.tets.iter().map(|&tet| (tet, mesh.corners(tet)));
        sources
            .filter(move |(_, corners)| !corners.contains(&apex))
            .flat_map(move |(source, corners)| {
                self.core.iter().map(move |&replaced| ConeTet {
                    source,
                    replaced,
                    corners: corners.map(|corner| if corner == replaced { apex } else { corner }),
                })
            })
    }

    fn boundary(&self, mesh: &TetMesh) -> impl Iterator<Item = FaceId> {
        let faces = self.surface.iter().copied();
        faces.filter(|&face| mesh.neighbor(face).is_none())
    }

    /// Whether no edge at the core has more than two boundary faces, and a face has a tet on each side.
    fn is_manifold(&self, mesh: &TetMesh) -> bool {
        match self.core.len() {
            1 => self.apexes.iter().all(|end| {
                let has_edge = |&face: &FaceId| mesh.face_corners(face).contains(end);
                self.boundary(mesh).filter(has_edge).count() <= 2
            }),
            2 => self.boundary(mesh).count() <= 2,
            _ => self.surface.is_empty(),
        }
    }

    /// Whether the cone would leave the mesh connected as it is, with no edge or face made twice.
    ///
    /// This is the link condition (Dey et al. 1999): whatever is joined both to the core and to the
    /// apex must be in a tet with both. Positive volumes do not imply it, since the two walls of a
    /// cut are in the same place.
    pub fn keeps_topology(&self, mesh: &TetMesh, apex: ParticleId) -> bool {
        if !self.is_manifold(mesh) {
            return false;
        }
        let mut core_link = Vec::with_capacity(4 * self.tets.len());
        for &tet in &self.tets {
            core_link.extend(self.core.iter().map(|&end| without(mesh.corners(tet), end)));
        }
        for face in self.boundary(mesh) {
            let corners = with_outside(mesh.face_corners(face));
            core_link.extend(self.core.iter().map(|&end| without(corners, end)));
        }
        let (shared, others): (Vec<_>, Vec<_>) = core_link
            .iter()
            .partition(|triangle| triangle.contains(&apex));
        let is_in = |triangles: &[&[ParticleId; 3]], part: &[ParticleId]| {
            let has_part = |triangle: &&[ParticleId; 3]| part.iter().all(|p| triangle.contains(p));
            triangles.iter().any(has_part)
        };
        let mut shared_corners: Vec<_> = shared.iter().flat_map(|&&triangle| triangle).collect();
        shared_corners.sort_unstable();
        shared_corners.dedup();

        let is_allowed = |triangle: [ParticleId; 3]| {
            let mut common = SmallVec::<[_; 3]>::new();
            for corner in triangle {
                if shared_corners.contains(&corner) {
                    common.push(corner);
                } else if is_in(&others, &[corner]) {
                    return false;
                }
            }
            let edge_is_allowed =
                |edge: [ParticleId; 2]| is_in(&shared, &edge) || !is_in(&others, &edge);
            match common[..] {
                [a, b] => edge_is_allowed([a, b]),
                [a, b, c] => {
                    [[a, b], [b, c], [c, a]].into_iter().all(edge_is_allowed)
                        && !is_in(&others, &common)
                }
                _ => true,
            }
        };
        let has_core = |corners: &[ParticleId]| self.core.iter().all(|end| corners.contains(end));
        mesh.tets_around(apex).all(|tet| {
            let corners = mesh.corners(tet);
            let open_faces = tet
                .faces()
                .into_iter()
                .filter(|&face| mesh.neighbor(face).is_none() && corners[face.side()] != apex)
                .map(|face| with_outside(mesh.face_corners(face)));
            std::iter::once(corners)
                .chain(open_faces)
                .all(|corners| has_core(&corners) || is_allowed(without(corners, apex)))
        })
    }
}

impl TetMesh {
    /// Whether a face is on the boundary, is between regions, or has attributes.
    #[inline]
    fn is_on_surface(&self, face: FaceId) -> bool {
        self.neighbor(face).is_none_or(|other| {
            self.tet_tag(other.tet()) != self.tet_tag(face.tet()) || self.faces.get(face).is_some()
        })
    }
}

fn with_outside([a, b, c]: [ParticleId; 3]) -> [ParticleId; 4] {
    [a, b, c, OUTSIDE]
}

/// The face opposite a corner.
fn without(corners: [ParticleId; 4], corner: ParticleId) -> [ParticleId; 3] {
    let [a, b, c, d] = corners;
    [a, b, c].map(|other| if other == corner { d } else { other })
}
