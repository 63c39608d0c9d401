//! Tags, UVs and colours, per particle and per wedge (one corner of one face of one tet).
//!
//! UV (0, 0) is an image's lower left corner. Colours are linear RGBA.

use glam::{Vec2, Vec4, dvec3};

use super::{Blend, FaceId, ParticleId, Revision, TetId, TetMesh, distinct};

/// A number that marks a region, a surface or some particles. 0 means none.
pub type Tag = i32;

/// What a file calls a tag. Each dimension has its own tags, so a surface and a region may share a number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TagName {
    /// The name.
    pub name: String,
    /// 3 for a region, 2 for a surface, and less for particles.
    pub dimension: u8,
    /// The number.
    pub tag: Tag,
}

impl TagName {
    pub(crate) fn new(name: &str, dimension: u8, tag: Tag) -> Self {
        Self {
            name: name.to_owned(),
            dimension,
            tag,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FaceData {
    pub uvs: Option<[Vec2; 3]>,
    pub colors: Option<[Vec4; 3]>,
    pub tag: Tag,
    pub exposed: bool,
}

impl FaceData {
    /// The attributes of a face with these corners, once one of them has moved to a point in it.
    pub fn moved(mut self, corners: [ParticleId; 3], corner: ParticleId, to: &Blend) -> Self {
        let place = |particle| {
            corners
                .iter()
                .position(|&p| p == particle)
                .unwrap_or_default()
        };
        if let Some(uvs) = &mut self.uvs {
            uvs[place(corner)] = to.mix(|p, weight| uvs[place(p)] * weight as f32);
        }
        if let Some(colors) = &mut self.colors {
            colors[place(corner)] = to.mix(|p, weight| colors[place(p)] * weight as f32);
        }
        self
    }

    pub fn copy_wedge(&mut self, corner: usize, from: &Self, from_corner: usize) {
        if let Some((uvs, from)) = self.uvs.as_mut().zip(from.uvs) {
            uvs[corner] = from[from_corner];
        }
        if let Some((colors, from)) = self.colors.as_mut().zip(from.colors) {
            colors[corner] = from[from_corner];
        }
    }
}

impl TetMesh {
    /// The region that a tet is in.
    pub fn tet_tag(&self, tet: TetId) -> Tag {
        self.tets[tet].tag
    }

    /// Puts a tet in a region.
    pub fn set_tet_tag(&mut self, tet: TetId, tag: Tag) {
        self.tets[tet].tag = tag;
        self.revision = Revision::next();
    }

    /// The surface that a face is part of.
    pub fn face_tag(&self, face: FaceId) -> Tag {
        self.face_data(face).tag
    }

    /// A particle's own tag.
    pub fn particle_tag(&self, particle: ParticleId) -> Tag {
        self.particle_tags[particle]
    }

    /// The corners of the faces with this tag; failing those, the particles that have it
    /// themselves; failing those, the corners of the tets with it.
    pub fn particles_tagged(&self, tag: Tag) -> Vec<ParticleId> {
        [2, 0, 3]
            .into_iter()
            .map(|dimension| self.particles_in(dimension, tag))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The names that the file gave its tags.
    pub fn tag_names(&self) -> &[TagName] {
        &self.tag_names
    }

    /// The particles of everything with this name.
    pub fn particles_named(&self, name: &str) -> Vec<ParticleId> {
        let groups = self.tag_names.iter().filter(|group| group.name == name);
        distinct(groups.flat_map(|group| self.particles_in(group.dimension, group.tag)))
    }

    fn particles_in(&self, dimension: u8, tag: Tag) -> Vec<ParticleId> {
        match dimension {
            3 => distinct(
                self.tets()
                    .filter(|&tet| self.tet_tag(tet) == tag)
                    .flat_map(|tet| self.corners(tet)),
            ),
            2 => distinct(
                self.tagged_faces()
                    .filter(|face| face.1 == tag)
                    .flat_map(|face| self.face_corners(face.0)),
            ),
            _ => self
                .particles()
                .filter(|&p| self.particle_tag(p) == tag)
                .collect(),
        }
    }

    pub(crate) fn tagged_faces(&self) -> impl Iterator<Item = (FaceId, Tag)> + '_ {
        self.faces
            .iter()
            .map(|(face, data)| (face, data.tag))
            .filter(|&(_, tag)| tag != 0)
    }

    /// Whether an edit brought this face to the boundary.
    pub fn is_exposed(&self, face: FaceId) -> bool {
        self.face_data(face).exposed
    }

    /// A face's three UVs, if it has its own.
    pub fn wedge_uvs(&self, face: FaceId) -> Option<[Vec2; 3]> {
        self.face_data(face).uvs
    }

    /// Gives a face its own UVs, in the order of [`face_corners`](Self::face_corners).
    pub fn set_wedge_uvs(&mut self, face: FaceId, uvs: [Vec2; 3]) {
        self.face_data_mut(face).uvs = Some(uvs);
    }

    /// A face's three colours, if it has its own.
    pub fn wedge_colors(&self, face: FaceId) -> Option<[Vec4; 3]> {
        self.face_data(face).colors
    }

    /// Gives a face its own colours, which hide those of its particles.
    pub fn set_wedge_colors(&mut self, face: FaceId, colors: [Vec4; 3]) {
        self.face_data_mut(face).colors = Some(colors);
    }

    /// Takes away every face's own UVs.
    pub fn clear_wedge_uvs(&mut self) {
        let faces: Vec<_> = self.faces.iter().map(|(face, _)| face).collect();
        faces
            .into_iter()
            .for_each(|face| self.face_data_mut(face).uvs = None);
    }

    pub(crate) fn mark_exposed(&mut self, face: FaceId) {
        self.face_data_mut(face).exposed = true;
    }

    /// One UV for each particle, if the mesh has them. A [`Body`](crate::Body)'s mesh always has.
    pub fn particle_uvs(&self) -> Option<&[Vec2]> {
        self.particle_uvs.as_deref()
    }

    /// Gives each particle a UV.
    pub fn set_particle_uvs(&mut self, uv: impl FnMut(ParticleId) -> Vec2) {
        (self.particle_uvs, self.particle_uvs_are_filled) = (Some(self.per_particle(uv)), false);
        self.revision = Revision::next();
    }

    /// One colour for each particle, if the mesh has them.
    pub fn particle_colors(&self) -> Option<&[Vec4]> {
        self.particle_colors.as_deref()
    }

    /// Gives each particle a colour, which blends across its faces.
    pub fn set_particle_colors(&mut self, color: impl FnMut(ParticleId) -> Vec4) {
        self.particle_colors = Some(self.per_particle(color));
        self.revision = Revision::next();
    }

    /// Makes the particles' UVs again, from the wedges as they are now, unless they were given.
    pub(crate) fn refill_particle_uvs(&mut self) {
        self.particle_uvs.take_if(|_| self.particle_uvs_are_filled);
        self.fill_particle_uvs();
    }

    /// Where there are no particle UVs, takes each from one of its wedges or from a projection.
    pub(crate) fn fill_particle_uvs(&mut self) {
        const TILES: f64 = 2.0;
        if self.particle_uvs.is_some() {
            return;
        }
        // Along the diagonal, so that no axis-aligned face is seen edge on.
        let (u, v) = (
            dvec3(1.0, 0.0, -1.0).normalize(),
            dvec3(-1.0, 2.0, -1.0).normalize(),
        );
        let bounds = self.bounds();
        let mut uvs = self.per_particle(|p| {
            let offset = (self.positions[p] - bounds.min) * TILES / bounds.size().max_element();
            Vec2::new(offset.dot(u) as f32, offset.dot(v) as f32)
        });
        for (face, data) in self.faces.iter() {
            for (particle, uv) in self
                .face_corners(face)
                .into_iter()
                .zip(data.uvs.into_iter().flatten())
            {
                uvs[particle] = uv;
            }
        }
        self.set_particle_uvs(|p| uvs[p]);
        self.particle_uvs_are_filled = true;
    }

    fn per_particle<T>(&self, value: impl FnMut(ParticleId) -> T) -> Vec<T> {
        (0..self.positions.len())
            .map(ParticleId::new)
            .map(value)
            .collect()
    }

    pub(super) fn face_data(&self, face: FaceId) -> &FaceData {
        const NONE: FaceData = FaceData {
            uvs: None,
            colors: None,
            tag: 0,
            exposed: false,
        };
        self.faces.get(face).unwrap_or(&NONE)
    }

    pub(super) fn face_data_mut(&mut self, face: FaceId) -> &mut FaceData {
        assert!(
            self.has_tet(face.tet()),
            "{face:?} is not part of this mesh"
        );
        self.revision = Revision::next();
        self.faces.get_or_default(face)
    }
}
