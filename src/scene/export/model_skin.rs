//! A model's skin as a surface with the model's own materials.

use crate::sim::Body;
use crate::skin::{ModelSkin, Source, Vertex};
use crate::surface::{Adjacency, Shading, Surface};

/// One body's triangles, ready to join the others.
pub(super) struct ExportedSkin {
    /// The triangles that cuts exposed are its last, and are yet to be painted.
    pub surface: Surface,
    /// For each triangle, the numbers of its corners. Corners with one number are welded.
    pub points: Vec<[u32; 3]>,
    /// For each triangle, the piece that it is on.
    pub pieces: Vec<usize>,
    /// The corners of the exposed triangles.
    pub exposed: Vec<[Vertex; 3]>,
}

impl ExportedSkin {
    /// As [`of_divided_model`](Self::of_divided_model), but with the model's own triangles if nothing has bent them.
    pub fn of_model(skin: &ModelSkin, body: &Body) -> Self {
        if !skin.is_untouched(body) {
            return Self::of_divided_model(skin, body);
        }
        let model = skin.model();
        let mut pieces = vec![0; model.triangles.len()];
        let (triangles, _) = skin.indices().as_chunks::<3>();
        for (source, corners) in skin.sources().iter().zip(triangles) {
            pieces[source.triangle as usize] = skin.piece_of(corners[0] as usize, body);
        }
        let mut surface = model.clone();
        for (shading, normals) in surface.shading.iter_mut().zip(model.normals()) {
            shading.normals = Some(normals);
        }
        Self {
            surface,
            points: Adjacency::of(&model.triangles).vertices,
            pieces,
            exposed: Vec::new(),
        }
    }

    /// With a triangle for each of the skin's.
    pub fn of_divided_model(skin: &ModelSkin, body: &Body) -> Self {
        let model = skin.model();
        let (triangles, _) = skin.indices().as_chunks::<3>();
        let piece_of = |corners: &[u32; 3]| skin.piece_of(corners[0] as usize, body);
        let sources = skin.sources();

        let vertices = |corners: &[u32; 3]| corners.map(|index| skin.vertices()[index as usize]);
        let shading_of =
            |source: &Source| model.shading[source.triangle as usize].within(source.weights);
        let shading = triangles.iter().enumerate().map(|(triangle, corners)| {
            let source = sources.get(triangle);
            Shading {
                normals: Some(vertices(corners).map(|vertex| vertex.normal.into())),
                ..source.map_or_else(Shading::default, shading_of)
            }
        });
        let parts = sources
            .iter()
            .map(|source| (source.triangle as usize, source.weights));
        let numbers = skin.point_numbers();
        let numbers_of = |corners: &[u32; 3]| corners.map(|index| numbers[index as usize]);
        Self {
            surface: Surface {
                triangles: (triangles.iter().map(|&corners| skin.corners(corners))).collect(),
                shading: shading.collect(),
                other_uvs: model.other_uvs_within(parts),
                materials: model.materials.clone(),
                ..Surface::empty()
            },
            points: triangles.iter().map(numbers_of).collect(),
            pieces: triangles.iter().map(piece_of).collect(),
            exposed: triangles[sources.len()..].iter().map(vertices).collect(),
        }
    }
}
