//! A mesh as a saved body holds it: with its cuts and wedges, and with no gaps in its numbering.
//!
//! The order of the fields in each struct here is the file's. A face's number is 4 × its tet + its side.

use glam::{DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::extent::MAX_COORDINATE;
use super::face_table::FaceData;
use super::ids::{FaceId, ParticleId, TetId};
use super::tags::{Tag, TagName};
use super::tet_mesh::TetMesh;
use crate::error::{Result, ensure};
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

impl StoredMesh {
    pub fn of(mesh: &TetMesh) -> Self {
        let particle_numbers = mesh.particle_numbers();
        let mut tet_numbers = vec![0; mesh.tet_slots()];
        for (tet, number) in mesh.tets().zip(0..) {
            tet_numbers[tet] = number;
        }
        let face_number = |face: FaceId| 4 * tet_numbers[face.tet()] + face.side() as u32;

        let particles = mesh.particles().map(|p| StoredParticle {
            position: mesh.positions[p].into(),
            tag: mesh.particle_tag(p),
        });
        let tets = mesh.tets().map(|tet| StoredTet {
            corners: mesh.corners(tet).map(|p| particle_numbers[p]),
            glued_to: tet.faces().map(|face| mesh.neighbor(face).map(face_number)),
            tag: mesh.tet_tag(tet),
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
                .map(|uvs| mesh.particles().map(|p| uvs[p].into()).collect()),
            uvs_are_filled: mesh.particle_uvs_are_filled,
            colors: mesh
                .particle_colors()
                .map(|colors| mesh.particles().map(|p| colors[p].into()).collect()),
            tets: tets.collect(),
            faces: faces.collect(),
            tag_names: tag_names.collect(),
        }
    }

    /// Makes the mesh again. The file may be damaged, so everything is checked.
    pub fn restore(self) -> Result<TetMesh> {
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
        for stored in &self.faces {
            *mesh.face_data_mut(self.face_id(stored.face)?) = FaceData {
                uvs: stored.uvs.map(|uvs| uvs.map(Vec2::from)),
                colors: stored.colors.map(|colors| colors.map(Vec4::from)),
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
        Ok(FaceId::new(TetId(number / 4), number as usize % 4))
    }
}
