//! Surface rings on the model's skin. They divide and move its triangles as they do the boundary's.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::deform::RestVertex;
use super::divided::Source;
use super::layout::Layout;
use crate::mesh::geometry::{area_vector, mix};
use crate::ring::{Deformer, Ring, WeldedSurface, Workspace};
use crate::sim::Body;
use crate::skin::Vertex;

#[derive(Clone, Debug)]
pub(super) struct Grooves {
    deformer: Arc<Deformer>,
    /// For each vertex of the layout, its point among the deformer's.
    pub point_of_vertex: Vec<u32>,
    /// For each point that the deformer is given, a vertex that is there.
    vertex_of_point: Vec<u32>,
    /// The vertices that dividing has added, which are the layout's last.
    added: Vec<AddedVertex>,
    // The rest is kept only for its memory.
    work: Workspace,
    given: Vec<DVec3>,
    normals_before: Vec<[Vec3; 2]>,
    normals_after: Vec<[Vec3; 2]>,
}

/// A vertex within a triangle of the undivided layout.
#[derive(Clone, Copy, Debug)]
pub(super) struct AddedVertex {
    pub corners: [u32; 3],
    pub weights: Vec3,
}

impl Grooves {
    /// Divides the layout's triangles near the rings. Gives `None` if no ring touches anything.
    pub fn new(layout: &mut Layout, body: &Body, rings: &[&Ring]) -> Option<Self> {
        if rings.is_empty() {
            return None;
        }
        let point_of_vertex = layout.point_numbers();
        let mut vertex_of_point = Vec::new();
        for (vertex, &point) in (0..).zip(&point_of_vertex) {
            if point as usize == vertex_of_point.len() {
                vertex_of_point.push(vertex);
            }
        }
        let rest_of = |&vertex: &u32| Vec3::from(layout.vertices[vertex as usize].rest).as_dvec3();
        let points: Vec<_> = vertex_of_point.iter().map(rest_of).collect();
        let corners = layout.indices.iter();
        let corners: Vec<_> = corners.map(|&v| point_of_vertex[v as usize]).collect();
        let surface = WeldedSurface {
            points: &points,
            triangles: corners.as_chunks().0,
        };
        let piece_of = |point: usize| layout.piece_of(vertex_of_point[point] as usize, body) as u32;
        let deformer = Deformer::new(surface, layout.exposed().start / 3, piece_of, rings)?;

        let mut grooves = Self {
            deformer: Arc::new(deformer),
            point_of_vertex,
            vertex_of_point,
            added: Vec::new(),
            work: Workspace::default(),
            given: Vec::new(),
            normals_before: Vec::new(),
            normals_after: Vec::new(),
        };
        grooves.divide(layout);
        Some(grooves)
    }

    /// Gives the layout the deformer's triangles, and a vertex for each of their new corners.
    fn divide(&mut self, layout: &mut Layout) {
        let skin = &self.deformer.skin;
        let undivided = std::mem::take(&mut layout.indices);
        let (undivided, _) = undivided.as_chunks::<3>();
        let mut numbers = FxHashMap::default();
        for (part, points) in skin.parts.iter().zip(&skin.triangles) {
            let corners = undivided[part.face];
            for (&point, weights) in points.iter().zip(part.weights) {
                let is_here = |&corner: &u32| self.point_of_vertex[corner as usize] == point;
                let index = corners.into_iter().find(is_here).unwrap_or_else(|| {
                    *numbers.entry((part.face, point)).or_insert_with(|| {
                        let added = AddedVertex { corners, weights };
                        self.added.push(added);
                        self.point_of_vertex.push(point);
                        added.add_to(layout)
                    })
                });
                layout.indices.push(index);
            }
        }
        let moved = |index: usize| 3 * skin.parts.partition_point(|part| part.face < index / 3);
        for material in &mut layout.materials {
            material.indices = moved(material.indices.start)..moved(material.indices.end);
        }
    }

    /// `None` for a vertex that the layout had before it was divided.
    #[cfg(feature = "render")]
    pub fn added_vertex(&self, index: usize) -> Option<AddedVertex> {
        let first = self.point_of_vertex.len() - self.added.len();
        Some(self.added[index.checked_sub(first)?])
    }

    /// From the sources of the undivided triangles, those of their parts.
    pub fn divide_sources(&self, sources: &[Source]) -> Vec<Source> {
        let parts = self.deformer.skin.parts.iter();
        parts
            .map_while(|part| Some(sources.get(part.face)?.within(part.weights)))
            .collect()
    }

    /// Presses the grooves into vertices that the tets have just moved.
    pub fn press(&mut self, layout: &mut Layout, body: &Body) {
        let position_of = |&v: &u32| Vec3::from(layout.vertices[v as usize].position).as_dvec3();
        self.given.clear();
        self.given
            .extend(self.vertex_of_point.iter().map(position_of));
        let progress = |index| {
            body.surface_rings()
                .nth(index)
                .map_or(1.0, |ring| ring.progress)
        };
        self.deformer.follow(&self.given, progress, &mut self.work);

        // The model's own normals are kept, and turned by as much as the surface turns.
        let triangles = &self.deformer.skin.triangles;
        let first_cap = layout.exposed().start / 3;
        measure_normals(
            &self.work.points,
            triangles,
            first_cap,
            &mut self.normals_before,
        );
        self.deformer.deform(&mut self.work);
        measure_normals(
            &self.work.points,
            triangles,
            first_cap,
            &mut self.normals_after,
        );
        let first_added = self.point_of_vertex.len() - self.added.len();
        for (index, &point) in self.point_of_vertex.iter().enumerate() {
            let point = point as usize;
            let original = match index.checked_sub(first_added) {
                Some(place) => self.added[place].corners[0] as usize,
                None => index,
            };
            // A point has two normals: one among the model's triangles, and one among the caps.
            let kind = usize::from(original >= layout.first_cap_vertex);
            let turn = self.normals_after[point][kind] - self.normals_before[point][kind];
            let vertex = &mut layout.vertices[index];
            let normal = Vec3::from(vertex.normal);
            vertex.normal = (normal + turn).normalize_or(normal).into();
            vertex.position = self.work.points[point].as_vec3().into();
        }
    }
}

impl AddedVertex {
    /// Its attachment serves only to turn its normal, so a corner's will do.
    fn add_to(self, layout: &mut Layout) -> u32 {
        let weights = self.weights.as_dvec3().to_array();
        let vertices = self.corners.map(|corner| layout.vertices[corner as usize]);
        let rest = self.corners.map(|corner| layout.rest[corner as usize]);
        layout.vertices.push(Vertex {
            uv: mix(vertices.map(|vertex| glam::Vec2::from(vertex.uv)), weights).into(),
            color: mix(
                vertices.map(|vertex| glam::Vec4::from(vertex.color)),
                weights,
            )
            .into(),
            rest: mix(vertices.map(|vertex| Vec3::from(vertex.rest)), weights).into(),
            depth: mix(vertices.map(|vertex| vertex.depth), weights),
            ..vertices[0]
        });
        layout.rest.push(RestVertex {
            attachment: rest[self.weights.max_position()].attachment,
            normal: mix(rest.map(|corner| corner.normal), weights),
            tangent: mix(rest.map(|corner| corner.tangent), weights),
        });
        layout.vertices.len() as u32 - 1
    }
}

/// For each point, its normal among the model's triangles, and among the caps.
fn measure_normals(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    first_cap: usize,
    normals: &mut Vec<[Vec3; 2]>,
) {
    normals.clear();
    normals.resize(points.len(), [Vec3::ZERO; 2]);
    for (triangle, corners) in triangles.iter().enumerate() {
        let area = area_vector(corners.map(|point| points[point as usize])).as_vec3();
        for &point in corners {
            normals[point as usize][usize::from(triangle >= first_cap)] += area;
        }
    }
    for normal in normals.as_flattened_mut() {
        *normal = normal.normalize_or_zero();
    }
}
