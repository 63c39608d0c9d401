//! A mesh as a saved body holds it: with its cuts and wedges, and with no gaps in its numbering.

use glam::{DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::attributes::FaceData;
use super::{FaceId, MAX_COORDINATE, ParticleId, Tag, TagName, TetId, TetMesh};
use crate::Result;
use crate::error::ensure;

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredMesh {
    particles: Vec<([f64; 3], Tag)>,
    uvs: Option<Vec<[f32; 2]>>,
    uvs_are_filled: bool,
    colors: Option<Vec<[f32; 4]>>,
    /// Corners, the face that each side is glued to, and a tag. A face is 4 × its tet + its side.
    tets: Vec<([u32; 4], [Option<u32>; 4], Tag)>,
    faces: Vec<StoredFace>,
    tag_names: Vec<(String, u8, Tag)>,
}

#[derive(Deserialize, Serialize)]
struct StoredFace {
    face: u32,
    uvs: Option<[[f32; 2]; 3]>,
    colors: Option<[[f32; 4]; 3]>,
    tag: Tag,
    exposed: bool,
}

impl StoredMesh {
    pub fn of(mesh: &TetMesh) -> Self {
        let (particle_numbers, mut tet_numbers) =
            (mesh.particle_numbers(), vec![0; mesh.tet_slots()]);
        mesh.tets()
            .zip(0..)
            .for_each(|(tet, number)| tet_numbers[tet] = number);
        let number = |face: FaceId| 4 * tet_numbers[face.tet()] + face.side() as u32;
        let tet = |tet: TetId| {
            let glued = tet.faces().map(|face| mesh.neighbor(face).map(number));
            (
                mesh.corners(tet).map(|p| particle_numbers[p]),
                glued,
                mesh.tet_tag(tet),
            )
        };
        let face = |(face, data): (FaceId, &FaceData)| StoredFace {
            face: number(face),
            uvs: data.uvs.map(|uvs| uvs.map(Into::into)),
            colors: data.colors.map(|colors| colors.map(Into::into)),
            tag: data.tag,
            exposed: data.exposed,
        };
        Self {
            particles: mesh
                .particles()
                .map(|p| (mesh.positions[p].into(), mesh.particle_tag(p)))
                .collect(),
            uvs: mesh
                .particle_uvs()
                .map(|uvs| mesh.particles().map(|p| uvs[p].into()).collect()),
            uvs_are_filled: mesh.particle_uvs_are_filled,
            colors: mesh
                .particle_colors()
                .map(|colors| mesh.particles().map(|p| colors[p].into()).collect()),
            tets: mesh.tets().map(tet).collect(),
            faces: mesh.faces.iter().map(face).collect(),
            tag_names: mesh
                .tag_names
                .iter()
                .map(|group| (group.name.clone(), group.dimension, group.tag))
                .collect(),
        }
    }

    pub fn restore(self) -> Result<TetMesh> {
        crate::limits::TETS.check(self.tets.len())?;
        let (positions, tags): (Vec<_>, _) = self
            .particles
            .into_iter()
            .map(|(at, tag)| (DVec3::from(at), tag))
            .unzip();
        ensure!(
            positions
                .iter()
                .all(|at| at.length() <= 2.0 * MAX_COORDINATE),
            "a point is out of range"
        );
        let mut mesh = TetMesh::without_tets(positions, tags);
        mesh.particle_uvs = self
            .uvs
            .map(|uvs| uvs.into_iter().map(Vec2::from).collect());
        mesh.particle_uvs_are_filled = self.uvs_are_filled;
        mesh.particle_colors = self
            .colors
            .map(|colors| colors.into_iter().map(Vec4::from).collect());
        mesh.tag_names = self
            .tag_names
            .iter()
            .map(|(name, dimension, tag)| TagName::new(name, *dimension, *tag))
            .collect();

        let face = |number: u32| {
            ensure!(
                number as usize / 4 < self.tets.len(),
                "face {number} is out of range"
            );
            Ok(FaceId::new(TetId(number / 4), number as usize % 4))
        };
        for &(corners, glued, tag) in &self.tets {
            ensure!(
                corners
                    .iter()
                    .all(|&corner| (corner as usize) < mesh.positions.len()),
                "a corner is out of range"
            );
            for (own, other) in mesh
                .push_tet(corners.map(ParticleId), tag)
                .faces()
                .into_iter()
                .zip(glued)
            {
                mesh.set_neighbor(own, other.map(face).transpose()?);
            }
        }
        for StoredFace {
            face: number,
            uvs,
            colors,
            tag,
            exposed,
        } in self.faces
        {
            let (uvs, colors) = (
                uvs.map(|uvs| uvs.map(Vec2::from)),
                colors.map(|colors| colors.map(Vec4::from)),
            );
            *mesh.face_data_mut(face(number)?) = FaceData {
                uvs,
                colors,
                tag,
                exposed,
            };
        }
        mesh.validate().map(|()| mesh)
    }
}
