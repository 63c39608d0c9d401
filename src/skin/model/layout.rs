//! The skin's vertices and indices for a mesh as it has been cut.
//!
//! The divided model's vertices come first, and keep their places for good. After an edit only the
//! patches and caps that it touched are made again, and all are then copied in after those vertices.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec3, Mat3, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::binding::Binding;
use super::deform::{Attachment, RestVertex};
use super::divided::Source;
use super::hosts::{self, Hosts, Rehosted};
use super::patches::{Crossing, Patch, PatchVertex, Patcher};
use super::wall::Wall;
use super::walls::{CappedWall, Walls};
use crate::mesh::geometry::area_vector;
use crate::mesh::{ParticleId, Tag, TetMesh, distinct};
use crate::sim::Body;
use crate::skin::Vertex;
use crate::skin::interior::exposed_color;
use crate::skin::part::PartVertex;
use crate::skin::smooth::EXPOSED_CREASE_ANGLE;

/// Fewer patches than this are not worth a thread's turn.
const MIN_PATCHES_PER_TASK: usize = 64;

/// The triangles of a [`ModelSkin`](crate::ModelSkin) that have one of the model's materials.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialRange {
    /// The material's name in the model's file, or an empty one.
    pub name: String,
    /// A range of [`ModelSkin::indices`](crate::ModelSkin::indices).
    pub indices: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    hosts: Hosts,
    walls: Walls,
    /// By the triangles that they replace.
    patches: BTreeMap<u32, Patch>,
    /// How each of the model's points follows its first host.
    attachments: Vec<Attachment>,

    /// One of each for each vertex.
    pub vertices: Vec<Vertex>,
    pub rest: Vec<RestVertex>,
    /// The patches' own vertices with all their UVs. They follow the divided model's.
    pub patch_vertices: Vec<PartVertex>,
    pub first_cap_vertex: usize,
    pub indices: Vec<u32>,
    /// One for each of the binding's parts. The caps' indices come after these.
    pub materials: Vec<MaterialRange>,
}

impl Layout {
    pub fn update(
        &mut self,
        binding: &Binding,
        body: &Body,
        region_colors: &BTreeMap<Tag, [f32; 3]>,
    ) {
        let mesh = body.mesh();
        let rehosted = self.hosts.update(binding, mesh);
        let touched = self.walls.update(binding, mesh);
        self.attach_model_vertices(binding, mesh, &rehosted);
        self.update_patches(binding, body, touched, &rehosted);
        self.list_model_triangles(binding);
        self.first_cap_vertex = self.vertices.len();
        self.list_caps(mesh, region_colors);
    }

    pub fn exposed(&self) -> Range<usize> {
        let first = self.materials.last().map_or(0, |last| last.indices.end);
        first..self.indices.len()
    }

    /// A vertex whose flesh is gone counts as on the first piece.
    pub fn piece_of(&self, vertex: usize, body: &Body) -> usize {
        let particle = self.rest[vertex].attachment.particle();
        if body.mesh().has_particle(particle) {
            body.piece_of(particle)
        } else {
            0
        }
    }

    /// For each vertex, a number that it shares with those that are always where it is.
    pub fn point_numbers(&self) -> Vec<u32> {
        let mut numbers = FxHashMap::default();
        let number_of = |vertex: &RestVertex| {
            let next = numbers.len() as u32;
            *numbers.entry(vertex.attachment.bits()).or_insert(next)
        };
        self.rest.iter().map(number_of).collect()
    }

    /// Where each triangle but the caps' lies in the model.
    pub fn sources(&self, binding: &Binding) -> Vec<Source> {
        let mut sources = Vec::with_capacity(self.indices.len() / 3);
        for (triangle, &whole) in (0..).zip(&binding.divided.sources) {
            let Some(patch) = self.patches.get(&triangle) else {
                sources.push(whole);
                continue;
            };
            let within = |corners: &[usize; 3]| {
                whole.within(corners.map(|vertex| patch.vertices[vertex].in_triangle().as_vec3()))
            };
            sources.extend(patch.triangles.iter().map(within));
        }
        sources
    }

    /// Leaves only the divided model's own vertices, each attached to its point's first host.
    fn attach_model_vertices(&mut self, binding: &Binding, mesh: &TetMesh, rehosted: &Rehosted) {
        let divided = &binding.divided;
        if self.attachments.is_empty() {
            self.attachments = vec![Attachment::default(); divided.points.len()];
            for vertex in &divided.vertices {
                self.push_vertex(vertex, Attachment::default());
            }
        }
        self.vertices.truncate(divided.vertices.len());
        self.rest.truncate(divided.vertices.len());
        self.patch_vertices.clear();

        for point in rehosted.all.ones() {
            let host = self.hosts.of(point).first();
            let attachment = host.map(|&tet| hosts::attach(binding, mesh, point, tet));
            self.attachments[point] = attachment.unwrap_or_default();
        }
        for (vertex, &point) in self.rest.iter_mut().zip(&divided.point_of_vertex) {
            if rehosted.all.contains(point as usize) {
                vertex.attachment = self.attachments[point as usize];
            }
        }
    }

    fn update_patches(
        &mut self,
        binding: &Binding,
        body: &Body,
        mut touched: Vec<u32>,
        rehosted: &Rehosted,
    ) {
        for point in rehosted.irregular.ones() {
            binding
                .triangle_tree
                .visit_near([binding.anchors[point]], |triangle| {
                    if binding.divided.points_of(triangle).contains(&point) {
                        touched.push(triangle as u32);
                    }
                });
        }
        // Whether these bridge a cut can change with an edit that is far from them.
        touched.extend(&binding.leaving);
        let makeshifts = self.patches.iter().filter(|(_, patch)| patch.is_makeshift);
        touched.extend(makeshifts.map(|(&triangle, _)| triangle));
        let touched = distinct(touched);

        let mut crossings: FxHashMap<u32, Vec<Crossing>> = touched
            .iter()
            .map(|&triangle| (triangle, Vec::new()))
            .collect();
        for CappedWall { wall, .. } in &self.walls.list {
            for segment in &wall.segments {
                if let Some(list) = crossings.get_mut(&segment.triangle) {
                    list.push(Crossing { wall, segment });
                }
            }
        }
        // The walls' own order changes with edits that leave the triangle alone.
        for list in crossings.values_mut() {
            list.sort_by_key(|crossing| crossing.wall.particles);
        }
        let patch_of = |triangle: &u32| {
            Patcher::new(binding, body, &self.hosts, *triangle, &crossings[triangle]).patch()
        };
        let tasks = touched.par_iter().with_min_len(MIN_PATCHES_PER_TASK);
        let patches: Vec<_> = tasks.map(patch_of).collect();
        for (triangle, patch) in touched.into_iter().zip(patches) {
            match patch {
                Some(patch) => self.patches.insert(triangle, patch),
                None => self.patches.remove(&triangle),
            };
        }
    }

    fn list_model_triangles(&mut self, binding: &Binding) {
        let divided = &binding.divided;
        let patches = std::mem::take(&mut self.patches);
        self.indices.clear();
        self.materials.clear();
        for (part, triangles) in divided.parts.iter().zip(&divided.part_triangles) {
            let first_index = self.indices.len();
            let mut next = triangles.start;
            for (&triangle, patch) in patches.range(triangles.start as u32..triangles.end as u32) {
                let triangle = triangle as usize;
                self.indices
                    .extend(divided.triangles[next..triangle].as_flattened());
                self.push_patch(binding, triangle, patch);
                next = triangle + 1;
            }
            self.indices
                .extend(divided.triangles[next..triangles.end].as_flattened());
            self.materials.push(MaterialRange {
                name: part.material.name.clone(),
                indices: first_index..self.indices.len(),
            });
        }
        self.patches = patches;
    }

    fn push_patch(&mut self, binding: &Binding, triangle: usize, patch: &Patch) {
        let corners = binding.divided.triangles[triangle];
        let index_of = |vertex: &PatchVertex| match *vertex {
            PatchVertex::Corner(corner) => corners[corner],
            PatchVertex::Own {
                attachment,
                in_triangle,
            } => {
                let corners = corners.map(|corner| &binding.divided.vertices[corner as usize]);
                let vertex = PartVertex::blend(corners, in_triangle.as_vec3());
                self.patch_vertices.push(vertex);
                self.push_vertex(&vertex, attachment)
            }
        };
        let indices: SmallVec<[u32; 16]> = patch.vertices.iter().map(index_of).collect();
        let corners = patch.triangles.as_flattened().iter();
        self.indices.extend(corners.map(|&vertex| indices[vertex]));
    }

    fn push_vertex(&mut self, vertex: &PartVertex, attachment: Attachment) -> u32 {
        let [u, v] = vertex.uvs[0];
        self.vertices.push(Vertex {
            tangent: vertex.tangent,
            uv: [u, 1.0 - v],
            color: vertex.color,
            rest: vertex.position,
            ..Vertex::default()
        });
        self.rest.push(RestVertex {
            attachment,
            normal: vertex.normal.into(),
            tangent: Vec3::from_slice(&vertex.tangent),
        });
        self.vertices.len() as u32 - 1
    }

    fn list_caps(&mut self, mesh: &TetMesh, region_colors: &BTreeMap<Tag, [f32; 3]>) {
        let normals = WallNormals::of(&self.walls.list);
        for CappedWall { wall, cap } in &self.walls.list {
            if cap.triangles.is_empty() {
                continue;
            }
            let first = self.vertices.len() as u32;
            let color = exposed_color(region_colors, mesh.tet_tag(wall.face.tet()));
            let normals = normals.at_corners(wall);
            let along = (wall.corners[1] - wall.corners[0]).as_vec3();
            for vertex in &cap.vertices {
                self.vertices.push(Vertex {
                    tangent: Vec4::ONE.into(),
                    color: color.into(),
                    rest: vertex.rest.into(),
                    depth: vertex.depth,
                    ..Vertex::default()
                });
                let normal = (normals * vertex.in_wall).normalize_or(Vec3::Y);
                self.rest.push(RestVertex {
                    attachment: vertex.attachment,
                    normal,
                    tangent: along.reject_from_normalized(normal).normalize_or(Vec3::X),
                });
            }
            let corners = cap.triangles.as_flattened().iter();
            self.indices.extend(corners.map(|corner| first + corner));
        }
    }
}

/// The area vectors of the walls at each particle, sorted by particle.
struct WallNormals {
    areas: Vec<(ParticleId, DVec3)>,
}

impl WallNormals {
    fn of(walls: &[CappedWall]) -> Self {
        let of_wall = |CappedWall { wall, .. }: &CappedWall| {
            let area = area_vector(wall.corners);
            wall.particles.map(|particle| (particle, area))
        };
        let mut areas: Vec<_> = walls.iter().flat_map(of_wall).collect();
        areas.sort_by_key(|&(particle, _)| particle);
        Self { areas }
    }

    /// A column for each corner: the mean normal of the walls there, but for those beyond a crease.
    fn at_corners(&self, wall: &Wall) -> Mat3 {
        let least_cosine = f64::from(EXPOSED_CREASE_ANGLE).to_radians().cos();
        let own = area_vector(wall.corners).normalize_or_zero();
        let [a, b, c] = wall.particles.map(|particle| {
            let first = self.areas.partition_point(|&(other, _)| other < particle);
            let here = self.areas[first..]
                .iter()
                .take_while(|&&(other, _)| other == particle);
            let alike = here
                .map(|&(_, area)| area)
                .filter(|area| area.dot(own) > least_cosine * area.length());
            alike.sum::<DVec3>().normalize_or(own).as_vec3()
        });
        Mat3::from_cols(a, b, c)
    }
}
