//! A region seen through the skin: the faces of its border, drawn faintly over the picture.

use eframe::egui::{Color32, Mesh, Painter, Rgba};
use glam::DVec3;

use crate::app::projection::Projection;
use crate::mesh::geometry::area_vector;
use crate::mesh::{FaceId, Tag};
use crate::sim::Body;

/// How opaque the selected region is, and any other.
const SELECTED_ALPHA: f32 = 0.6;
const ALPHA: f32 = 0.2;
/// The share of its colour that a face keeps when it is seen edge on.
const AMBIENT: f32 = 0.25;

pub(super) struct RegionGhost<'a> {
    pub body: &'a Body,
    pub tag: Tag,
    /// Linear RGB.
    pub color: [f32; 3],
    pub is_selected: bool,
}

impl RegionGhost<'_> {
    pub fn paint(&self, painter: &Painter, projection: Projection) {
        let mesh = self.body.mesh();
        let is_border = |&face: &FaceId| {
            mesh.neighbor(face)
                .is_some_and(|other| mesh.tet_tag(other.tet()) != self.tag)
        };
        let tets = mesh.tets().filter(|&tet| mesh.tet_tag(tet) == self.tag);
        let mut shape = Mesh::default();
        for face in tets.flat_map(|tet| tet.faces()).filter(is_border) {
            let corners = mesh.face_corners(face);
            let points = corners.map(|p| self.body.positions()[p]);
            self.add_face(&mut shape, points, projection);
        }
        painter.add(shape);
    }

    /// Only faces that look toward the eye are drawn, so that a simple shape needs no sorting.
    fn add_face(&self, shape: &mut Mesh, points: [DVec3; 3], projection: Projection) {
        let to_eye = (projection.camera.eye - points[0]).normalize_or_zero();
        let facing = area_vector(points).normalize_or_zero().dot(to_eye) as f32;
        let [Some(a), Some(b), Some(c)] = points.map(|point| projection.project(point)) else {
            return;
        };
        if facing <= 0.0 {
            return;
        }
        let [red, green, blue] = self
            .color
            .map(|part| part * (AMBIENT + (1.0 - AMBIENT) * facing));
        let alpha = if self.is_selected {
            SELECTED_ALPHA
        } else {
            ALPHA
        };
        let color = Color32::from(Rgba::from_rgb(red, green, blue)).gamma_multiply(alpha);
        let first = shape.vertices.len() as u32;
        for corner in [a, b, c] {
            shape.colored_vertex(corner, color);
        }
        shape.add_triangle(first, first + 1, first + 2);
    }
}
