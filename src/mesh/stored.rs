//! A mesh as a saved body holds it: with its cuts and wedges, and with every id as it was.
//!
//! The order of the fields in each struct here is the file's. A face's number is 4 × its tet + its side.

use glam::{DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::extent::MAX_COORDINATE;
use super::face_table::FaceData;
use super::frames::WedgeFrame;
use super::ids::{FaceId, ParticleId, TetId, distinct};
use super::incidence::Incidence;
use super::tags::{Tag, TagName};
use super::tet_mesh::TetMesh;
use crate::error::{Error, Result, ensure};
use crate::limits::TETS;

#[derive(Deserialize, Serialize)]
pub(crate) struct StoredMesh {
    particles: Vec<StoredParticle>,
    uvs: Option<Vec<[f32; 2]>>,
    uvs_are_filled: bool,
    colors: Option<Vec<[f32; 4]>>,
    tets: Vec<StoredTet>,
    faces: Vec<StoredFace>,
    tag_names: Vec<StoredTagName>,
}

#[derive(Deserialize, Serialize)]
struct StoredParticle {
    position: [f64; 3],
    tag: Tag,
}

#[derive(Deserialize, Serialize)]
struct StoredTet {
    corners: [u32; 4],
    glued_to: [Option<u32>; 4],
    tag: Tag,
}

#[derive(Deserialize, Serialize)]
struct StoredFace {
    face: u32,
    uvs: Option<[[f32; 2]; 3]>,
    colors: Option<[[f32; 4]; 3]>,
    tag: Tag,
    exposed: bool,
}

#[derive(Deserialize, Serialize)]
struct StoredTagName {
    name: String,
    dimension: u8,
    tag: Tag,
}

/// What edits leave in a mesh besides its shape.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredTopology {
    removed_tets: Vec<u32>,
    /// For each particle, its tets in the order that the mesh lists them. That order decides how sums
    /// over them are rounded.
    tets_around: Vec<Vec<u32>>,
}

impl StoredTopology {
    pub fn of(mesh: &TetMesh) -> Self {
        let tets = 0..mesh.tet_slots() as u32;
        let particles = (0..mesh.positions.len()).map(ParticleId::new);
        Self {
            removed_tets: tets.filter(|&tet| !mesh.has_tet(TetId(tet))).collect(),
            tets_around: particles
                .map(|particle| mesh.tets_around(particle).map(|tet| tet.0).collect())
                .collect(),
        }
    }

    /// The mesh is validated afterwards, which finds any corner that these lists leave out.
    fn restore(&self, mesh: &mut TetMesh) -> Result<()> {
        const DAMAGED: &str = "its topology does not fit its mesh";
        for tet in self.removed_tets.iter().copied().map(TetId) {
            ensure!(mesh.has_tet(tet), "{DAMAGED}");
            mesh.live_tets.remove(tet.index());
            mesh.outer_tets.remove(tet.index());
            mesh.tet_count -= 1;
        }
        ensure!(self.tets_around.len() == mesh.positions.len(), "{DAMAGED}");
        mesh.incidence = Incidence::default();
        for (index, tets) in self.tets_around.iter().enumerate() {
            let particle = ParticleId::new(index);
            ensure!(distinct(tets).len() == tets.len(), "{DAMAGED}");
            // Each goes to the head of the particle's list.
            for tet in tets.iter().rev().copied().map(TetId) {
                ensure!(mesh.has_tet(tet), "{DAMAGED}");
                let corner = mesh
                    .corners(tet)
                    .iter()
                    .position(|&corner| corner == particle)
                    .ok_or_else(|| Error::invalid(DAMAGED))?;
                mesh.incidence.insert(particle, tet, corner);
            }
        }
        mesh.particle_count = mesh.particles().count();
        Ok(())
    }
}

/// The wedges' frames, which a mesh with a MikkTSpace normal map has.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredFrames(Vec<StoredFaceFrames>);

#[derive(Deserialize, Serialize)]
struct StoredFaceFrames {
    face: u32,
    normals: [[f32; 3]; 3],
    tangents: [[f32; 3]; 3],
}

impl StoredFrames {
    /// `None` if the mesh has none.
    pub fn of(mesh: &TetMesh) -> Option<Self> {
        let faces = mesh.faces.iter().filter_map(|(face, data)| {
            let frames = data.frames?;
            Some(StoredFaceFrames {
                face: face.index() as u32,
                normals: frames.map(|frame| frame.normal.into()),
                tangents: frames.map(|frame| frame.tangent.into()),
            })
        });
        mesh.has_wedge_frames().then(|| Self(faces.collect()))
    }

    pub fn restore(&self, mesh: &mut TetMesh) -> Result<()> {
        for stored in &self.0 {
            let face = face_numbered(stored.face);
            let frames: [_; 3] = std::array::from_fn(|corner| WedgeFrame {
                normal: stored.normals[corner].into(),
                tangent: stored.tangents[corner].into(),
            });
            let is_finite = |frame: &WedgeFrame| (frame.normal + frame.tangent).is_finite();
            ensure!(
                mesh.has_tet(face.tet()) && frames.iter().all(is_finite),
                "its frames do not fit its mesh"
            );
            mesh.set_wedge_frames(face, frames);
        }
        Ok(())
    }
}

impl StoredMesh {
    pub fn of(mesh: &TetMesh) -> Self {
        let face_number = |face: FaceId| face.index() as u32;
        let particles = mesh.positions.iter().zip(&mesh.particle_tags);
        let particles = particles.map(|(position, &tag)| StoredParticle {
            position: position.to_array(),
            tag,
        });
        let tets = mesh.tets.iter().map(|tet| StoredTet {
            corners: tet.corners.map(|particle| particle.0),
            glued_to: tet.glued_to.map(|face| face.map(face_number)),
            tag: tet.tag,
        });
        let faces = mesh.faces.iter().map(|(face, data)| StoredFace {
            face: face_number(face),
            uvs: data.uvs.map(|uvs| uvs.map(Into::into)),
            colors: data.colors.map(|colors| colors.map(Into::into)),
            tag: data.tag,
            exposed: data.exposed,
        });
        let tag_names = mesh.tag_names.iter().map(|group| StoredTagName {
            name: group.name.clone(),
            dimension: group.dimension,
            tag: group.tag,
        });
        Self {
            particles: particles.collect(),
            uvs: mesh
                .particle_uvs()
                .map(|uvs| uvs.iter().map(Vec2::to_array).collect()),
            uvs_are_filled: mesh.particle_uvs_are_filled,
            colors: mesh
                .particle_colors()
                .map(|colors| colors.iter().map(Vec4::to_array).collect()),
            tets: tets.collect(),
            faces: faces.collect(),
            tag_names: tag_names.collect(),
        }
    }

    /// Makes the mesh again. The file may be damaged, so everything is checked.
    /// With no topology, every tet is there, and the tets around a particle are in their usual order.
    pub fn restore(self, topology: Option<&StoredTopology>) -> Result<TetMesh> {
        TETS.check(self.tets.len())?;
        let mut mesh = self.restore_particles()?;
        mesh.tag_names = self
            .tag_names
            .iter()
            .map(|group| TagName::new(&group.name, group.dimension, group.tag))
            .collect();
        for tet in &self.tets {
            self.restore_tet(tet, &mut mesh)?;
        }
        if let Some(topology) = topology {
            topology.restore(&mut mesh)?;
        }
        for stored in &self.faces {
            *mesh.face_data_mut(self.face_id(stored.face)?) = FaceData {
                uvs: stored.uvs.map(|uvs| uvs.map(Vec2::from)),
                colors: stored.colors.map(|colors| colors.map(Vec4::from)),
                frames: None,
                tag: stored.tag,
                exposed: stored.exposed,
            };
        }
        mesh.validate()?;
        Ok(mesh)
    }

    fn restore_particles(&self) -> Result<TetMesh> {
        let positions: Vec<_> = self
            .particles
            .iter()
            .map(|particle| DVec3::from(particle.position))
            .collect();
        // The limit is on each coordinate, so a length may be up to √3 times as much.
        ensure!(
            positions
                .iter()
                .all(|at| at.length() <= 2.0 * MAX_COORDINATE),
            "a point is out of range"
        );
        let tags = self.particles.iter().map(|particle| particle.tag).collect();
        let mut mesh = TetMesh::without_tets(positions, tags);
        if let Some(uvs) = &self.uvs {
            mesh.particle_uvs = Some(uvs.iter().copied().map(Vec2::from).collect());
        }
        mesh.particle_uvs_are_filled = self.uvs_are_filled;
        if let Some(colors) = &self.colors {
            mesh.particle_colors = Some(colors.iter().copied().map(Vec4::from).collect());
        }
        Ok(mesh)
    }

    fn restore_tet(&self, stored: &StoredTet, mesh: &mut TetMesh) -> Result<()> {
        let is_in_range = |&corner: &u32| (corner as usize) < self.particles.len();
        ensure!(
            stored.corners.iter().all(is_in_range),
            "a corner is out of range"
        );
        let tet = mesh.push_tet(stored.corners.map(ParticleId), stored.tag);
        for (face, number) in tet.faces().into_iter().zip(stored.glued_to) {
            if let Some(number) = number {
                mesh.set_neighbor(face, Some(self.face_id(number)?));
            }
        }
        Ok(())
    }

    fn face_id(&self, number: u32) -> Result<FaceId> {
        ensure!(
            number as usize / 4 < self.tets.len(),
            "face {number} is out of range"
        );
        Ok(face_numbered(number))
    }
}

/// The face that has this number in a file. The mesh may have no such face.
fn face_numbered(number: u32) -> FaceId {
    FaceId::new(TetId(number / 4), number as usize % 4)
}
