//! The tetrahedral mesh at rest: its topology, its attributes and the edits that change them.

mod attributes;
mod build;
mod changes;
mod face_table;
pub(crate) mod geometry;
mod ids;
mod incidence;
mod pieces;
mod remove;
mod separate;
mod sets;
mod shapes;
mod slide;
mod split;
mod stored;
mod validate;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3, Vec2, Vec4};

pub use attributes::{Tag, TagName};
pub use build::Repairs;
pub(crate) use build::{MAX_COORDINATE, RawMesh, sorted};
pub(crate) use changes::put;
pub use changes::{Blend, Changes};
pub use geometry::Bounds;
pub(crate) use ids::distinct;
pub use ids::{FaceId, ParticleId, TetId};
pub(crate) use pieces::Pieces;
pub(crate) use sets::DisjointSets;
pub use shapes::{BoxBuilder, CylinderBuilder, EllipsoidBuilder};
pub(crate) use stored::StoredMesh;

use crate::Result;
use crate::error::ensure;
use face_table::FaceTable;
use incidence::Incidence;

/// Tets that share particles, in the order of the file that they came from.
///
/// Every tet is positively oriented. Methods that take an id panic if it is from another mesh.
///
/// ```
/// use tetskin::{TetMesh, glam::DVec3};
///
/// let mesh = TetMesh::new(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE], &[[0, 1, 2, 3], [1, 2, 3, 4]])?;
/// assert_eq!(mesh.boundary().count(), 6);
/// for face in mesh.boundary() {
///     let triangle = mesh.face_corners(face).map(|particle| mesh.positions()[particle]);
/// }
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TetMesh {
    positions: Vec<DVec3>,
    particle_tags: Vec<Tag>,
    tag_names: Vec<TagName>,
    particle_uvs: Option<Vec<Vec2>>,
    /// Whether those were made here, rather than given.
    particle_uvs_are_filled: bool,
    particle_colors: Option<Vec<Vec4>>,
    tets: Vec<Tet>,
    faces: FaceTable,
    incidence: Incidence,
    particle_count: usize,
    tet_count: usize,
    repairs: Repairs,
    revision: Revision,
}

#[derive(Clone, Copy, Debug)]
struct Tet {
    corners: [ParticleId; 4],
    glued_to: [Option<FaceId>; 4],
    tag: Tag,
    alive: bool,
}

/// Equal only for meshes with the same content, even across clones, so caches can key on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl TetMesh {
    /// How many particles are corners of tets.
    pub fn particle_count(&self) -> usize {
        self.particle_count
    }

    /// How many tets there are.
    pub fn tet_count(&self) -> usize {
        self.tet_count
    }

    /// The particles, in order.
    pub fn particles(&self) -> impl Iterator<Item = ParticleId> + '_ {
        (0..self.positions.len())
            .map(ParticleId::new)
            .filter(|&p| self.has_particle(p))
    }

    /// The tets, in order.
    pub fn tets(&self) -> impl Iterator<Item = TetId> + '_ {
        (0..self.tets.len())
            .map(TetId::new)
            .filter(|&t| self.tets[t].alive)
    }

    /// Whether the particle is still part of the mesh.
    pub fn has_particle(&self, particle: ParticleId) -> bool {
        self.incidence.is_used(particle)
    }

    /// Whether the tet is still part of the mesh.
    pub fn has_tet(&self, tet: TetId) -> bool {
        self.tets.get(tet.index()).is_some_and(|t| t.alive)
    }

    /// Rest positions, indexed by [`ParticleId`]. Removed particles keep their places.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// A tet's corners.
    pub fn corners(&self, tet: TetId) -> [ParticleId; 4] {
        self.tets[tet].corners
    }

    /// A face's corners, anticlockwise from outside its tet. Its wedges come in this order.
    pub fn face_corners(&self, face: FaceId) -> [ParticleId; 3] {
        let corners = self.corners(face.tet());
        face.corners().map(|i| corners[i])
    }

    /// The face of the next tet that this one is glued to, or `None` on the boundary.
    pub fn neighbor(&self, face: FaceId) -> Option<FaceId> {
        self.tets[face.tet()].glued_to[face.side()]
    }

    /// The tets that have this particle as a corner.
    pub fn tets_around(&self, particle: ParticleId) -> impl Iterator<Item = TetId> + '_ {
        self.incidence.around(particle)
    }

    /// The faces that are glued to nothing, in order.
    pub fn boundary(&self) -> impl Iterator<Item = FaceId> + '_ {
        let open = self
            .tets()
            .filter(|&tet| self.tets[tet].glued_to.contains(&None));
        open.flat_map(TetId::faces)
            .filter(|&face| self.neighbor(face).is_none())
    }

    /// One tet's volume at rest.
    pub fn tet_volume(&self, tet: TetId) -> f64 {
        geometry::signed_volume(self.tet_points(tet)).max(0.0)
    }

    /// The volume at rest.
    pub fn volume(&self) -> f64 {
        self.tets().fold(0.0, |sum, tet| sum + self.tet_volume(tet))
    }

    /// The box around the rest positions.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.particles().map(|p| self.positions[p]))
    }

    /// The smallest angle between two faces of a tet, in degrees.
    pub fn min_dihedral(&self) -> f64 {
        self.tets()
            .map(|t| geometry::min_dihedral(self.tet_points(t)))
            .fold(180.0, f64::min)
    }

    /// How many sets of tets there are that share no particle with each other.
    pub fn piece_count(&self) -> usize {
        Pieces::of(self).count()
    }

    /// What was wrong with the input, and has been mended.
    pub fn repairs(&self) -> Repairs {
        self.repairs
    }

    /// Moves the rest shape. A transform that mirrors or flattens it, or takes it out of range, is refused.
    pub fn transform(&mut self, transform: DAffine3) -> Result<()> {
        ensure!(
            transform.is_finite() && transform.matrix3.determinant() > 0.0,
            "a mesh's transform must be finite, and must not mirror or flatten it"
        );
        let moved = Bounds::around(
            self.particles()
                .map(|p| transform.transform_point3(self.positions[p])),
        );
        build::check_extent(moved)?;
        for position in &mut self.positions {
            *position = transform.transform_point3(*position);
        }
        self.revision = Revision::next();
        Ok(())
    }

    pub(crate) fn tet_points(&self, tet: TetId) -> [DVec3; 4] {
        self.corners(tet).map(|p| self.positions[p])
    }

    pub(crate) fn face_points(&self, face: FaceId) -> [DVec3; 3] {
        self.face_corners(face).map(|p| self.positions[p])
    }

    pub(crate) fn boundary_triangles(&self) -> Vec<[DVec3; 3]> {
        self.boundary().map(|face| self.face_points(face)).collect()
    }

    /// Each particle's place in a file, which has no gaps for those that were removed.
    pub(crate) fn particle_numbers(&self) -> Vec<u32> {
        let mut numbers = vec![0; self.positions.len()];
        self.particles()
            .zip(0..)
            .for_each(|(particle, number)| numbers[particle] = number);
        numbers
    }

    pub(crate) fn is_flat(&self, tet: TetId) -> bool {
        geometry::is_flat(self.tet_points(tet))
    }

    /// One more than the highest [`TetId`] ever given out.
    pub(crate) fn tet_slots(&self) -> usize {
        self.tets.len()
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let per_particle = size_of::<(DVec3, Tag, Vec2, u32)>()
            + self
                .particle_colors
                .as_ref()
                .map_or(0, |_| size_of::<Vec4>());
        self.positions.len() * per_particle
            + self.tets.len() * size_of::<(Tet, [u32; 4])>()
            + self.faces.heap_bytes()
    }

    fn set_neighbor(&mut self, face: FaceId, neighbor: Option<FaceId>) {
        self.tets[face.tet()].glued_to[face.side()] = neighbor;
    }

    fn glue(&mut self, a: FaceId, b: FaceId) {
        self.set_neighbor(a, Some(b));
        self.set_neighbor(b, Some(a));
    }

    fn add_particle(&mut self, at: Blend, changes: &mut Changes) -> ParticleId {
        let particle = ParticleId::new(self.positions.len());
        self.place_particle(particle, at, changes);
        self.particle_count += 1;
        particle
    }

    /// Gives a particle the rest position and the attributes that the flesh has at a point.
    fn place_particle(&mut self, particle: ParticleId, at: Blend, changes: &mut Changes) {
        let (position, tag) = (at.of(&self.positions), self.particle_tags[at.heaviest().0]);
        let tag = if at.particles().all(|p| self.particle_tags[p] == tag) {
            tag
        } else {
            0
        };
        put(&mut self.positions, particle, position);
        put(&mut self.particle_tags, particle, tag);
        if let Some(uvs) = &mut self.particle_uvs {
            let uv = at.mix(|p, weight| uvs[p] * weight as f32);
            put(uvs, particle, uv);
        }
        if let Some(colors) = &mut self.particle_colors {
            let color = at.mix(|p, weight| colors[p] * weight as f32);
            put(colors, particle, color);
        }
        self.revision = Revision::next();
        changes.particles_placed.push((particle, at));
    }

    fn replace_corner(
        &mut self,
        tet: TetId,
        old: ParticleId,
        new: ParticleId,
        changes: &mut Changes,
    ) {
        if let Some(corner) = self.corners(tet).iter().position(|&p| p == old) {
            self.incidence.remove(old, tet, corner);
            self.incidence.insert(new, tet, corner);
            self.tets[tet].corners[corner] = new;
            changes.tets_changed.push(tet);
        }
    }

    fn push_tet(&mut self, corners: [ParticleId; 4], tag: Tag) -> TetId {
        let tet = TetId::new(self.tets.len());
        self.tets.push(Tet {
            corners,
            glued_to: [None; 4],
            tag,
            alive: true,
        });
        self.tet_count += 1;
        for (corner, particle) in corners.into_iter().enumerate() {
            self.incidence.insert(particle, tet, corner);
        }
        tet
    }
}
