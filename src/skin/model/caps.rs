//! The part of a wall that is inside the model.
//!
//! The wall is triangulated along its segments, and each region between them is kept or dropped by
//! the model's winding number. No loop has to close, so open and crossing models get caps too.

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use spade::handles::{FixedVertexHandle, VertexHandle};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::binding::Binding;
use super::deform::Attachment;
use super::wall::{Junction, Segment, Wall};
use crate::mesh::DisjointSets;
use crate::mesh::geometry::{blend, mean, triangle_weights};
use crate::mesh::predicates::End;

/// A weight that is smaller than this is taken as 0, since the triangulation refuses tiny numbers.
const LEAST_WEIGHT: f64 = 1e-30;
/// Segments that cross within this share of an end only meet there.
const END_SHARE: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub(super) struct Cap {
    pub vertices: Vec<CapVertex>,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CapVertex {
    pub attachment: Attachment,
    pub rest: Vec3,
    pub depth: f32,
    /// The weights of the wall's corners.
    pub in_wall: Vec3,
}

/// A vertex of the triangulation.
#[derive(Clone, Copy)]
struct Site {
    /// The weights of the wall's second and third corners.
    at: DVec2,
    /// A bit for each side of the wall that it is on.
    sides: u8,
    /// `None` for a corner of the wall, and where two segments cross.
    junction: Option<Junction>,
}

type Mesh = ConstrainedDelaunayTriangulation<Site>;

struct Triangulated {
    mesh: Mesh,
    /// A segment that crosses an earlier one is left out.
    has_every_segment: bool,
}

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.at.x, self.at.y)
    }
}

impl Site {
    fn corner(corner: usize) -> Self {
        Self {
            at: [DVec2::ZERO, DVec2::X, DVec2::Y][corner],
            sides: 1 << corner | 1 << ((corner + 2) % 3),
            junction: None,
        }
    }

    fn of_junction(wall: &Wall, junction: Junction) -> Self {
        let [_, u, v] = triangle_weights(junction.anchor, wall.corners)
            .map(|weight| if weight > LEAST_WEIGHT { weight } else { 0.0 });
        Self {
            at: DVec2::new(u, v),
            sides: match junction.end {
                End::FaceSide(side) => 1 << side,
                End::TriangleSide(_) => 0,
            },
            junction: Some(junction),
        }
    }

    fn weights(&self) -> [f64; 3] {
        [1.0 - self.at.x - self.at.y, self.at.x, self.at.y]
    }

    fn vertex(&self, wall: &Wall, binding: &Binding) -> CapVertex {
        let (attachment, rest) = if let Some(junction) = self.junction {
            (junction.attachment, junction.anchor + junction.offset)
        } else {
            let anchor = blend(wall.corners, self.weights());
            let weights = wall.particles.into_iter().zip(self.weights());
            let weights = weights.filter(|&(_, weight)| weight != 0.0);
            (binding.attach(weights, anchor, DVec3::ZERO), anchor)
        };
        CapVertex {
            attachment,
            rest: rest.as_vec3(),
            depth: binding.depth_at(rest.as_vec3()),
            in_wall: DVec3::from(self.weights()).as_vec3(),
        }
    }
}

impl Cap {
    pub fn of(wall: &Wall, binding: &Binding) -> Self {
        if wall.segments.is_empty() {
            if !binding.solid.contains(mean(wall.corners)) {
                return Self::default();
            }
            let corner = |corner| Site::corner(corner).vertex(wall, binding);
            return Self {
                vertices: (0..3).map(corner).collect(),
                triangles: vec![[0, 1, 2]],
            };
        }

        let mut cap = Self::default();
        let Some(triangulated) = triangulate(wall) else {
            return cap;
        };
        let mesh = &triangulated.mesh;
        let mut numbers = vec![None; mesh.num_vertices()];
        for triangle in inner_triangles(&triangulated, wall, binding) {
            let triangle = triangle.map(|site| {
                *numbers[site.index()].get_or_insert_with(|| {
                    let vertex = mesh.vertex(site).data().vertex(wall, binding);
                    cap.vertices.push(vertex);
                    cap.vertices.len() as u32 - 1
                })
            });
            cap.triangles.push(triangle);
        }
        cap
    }
}

/// The wall's triangulation. `None` if the wall has no area.
fn triangulate(wall: &Wall) -> Option<Triangulated> {
    let sites = |segment: &Segment| segment.ends.map(|end| Site::of_junction(wall, end));
    let segments: Vec<_> = wall.segments.iter().map(sites).collect();
    let plain = Triangulated::along(&segments)?;
    if plain.has_every_segment {
        return Some(plain);
    }
    Triangulated::along(&split_at_crossings(&segments))
}

impl Triangulated {
    fn along(segments: &[[Site; 2]]) -> Option<Self> {
        let mut mesh = Mesh::new();
        for corner in 0..3 {
            mesh.insert(Site::corner(corner)).ok()?;
        }
        // Segments that meet have equal junctions there, and so get one vertex.
        let mut constraints = Vec::with_capacity(segments.len());
        for &[from, to] in segments {
            constraints.push([mesh.insert(from).ok()?, mesh.insert(to).ok()?]);
        }

        // Rounding leaves the sites on a side not quite in line, so the side is made to go through each.
        for side in 0..3 {
            let along = |site: &Site| site.at.distance(Site::corner(side).at);
            let mut sites: Vec<_> = mesh
                .vertices()
                .filter(|site| site.data().sides & 1 << side != 0)
                .collect();
            sites.sort_by(|a, b| along(a.data()).total_cmp(&along(b.data())));
            constraints.extend(sites.array_windows().map(|[a, b]| [a.fix(), b.fix()]));
        }
        let mut has_every_segment = true;
        for [from, to] in constraints {
            has_every_segment &= from == to || !mesh.try_add_constraint(from, to).is_empty();
        }
        Some(Self {
            mesh,
            has_every_segment,
        })
    }

    /// Whether each region between the segments is all on one side of the model. A line of them stops
    /// within the wall at the rim of an open model.
    fn is_watertight(&self) -> bool {
        let is_loose_end = |site: VertexHandle<'_, Site, _, _, _>| {
            let constraints = site.out_edges().filter(|edge| edge.is_constraint_edge());
            constraints.count() == 1
        };
        self.has_every_segment && !self.mesh.vertices().any(is_loose_end)
    }
}

/// Splits the segments where they cross, as those of a model that crosses itself do. The triangulation
/// could do this too, but panics on segments that nearly coincide.
fn split_at_crossings(segments: &[[Site; 2]]) -> Vec<[Site; 2]> {
    let mut chains: Vec<_> = segments.iter().map(|ends| ends.to_vec()).collect();
    for (first, &[a, b]) in segments.iter().enumerate() {
        for (second, &[c, d]) in segments[..first].iter().enumerate() {
            let crossing = (b.at - a.at).perp_dot(d.at - c.at);
            let shares =
                [d.at - c.at, b.at - a.at].map(|way| (c.at - a.at).perp_dot(way) / crossing);
            if shares
                .iter()
                .all(|share| (END_SHARE..1.0 - END_SHARE).contains(share))
            {
                let site = Site {
                    at: a.at.lerp(b.at, shares[0]),
                    sides: 0,
                    junction: None,
                };
                chains[first].push(site);
                chains[second].push(site);
            }
        }
    }
    let mut parts = Vec::new();
    for mut chain in chains {
        let start = chain[0].at;
        chain.sort_by(|a, b| a.at.distance(start).total_cmp(&b.at.distance(start)));
        parts.extend(chain.array_windows());
    }
    parts
}

/// The triangles that are inside the model.
fn inner_triangles(
    triangulated: &Triangulated,
    wall: &Wall,
    binding: &Binding,
) -> Vec<[FixedVertexHandle; 3]> {
    let mesh = &triangulated.mesh;
    let mut regions = DisjointSets::new(mesh.num_all_faces());
    if triangulated.is_watertight() {
        for edge in mesh.undirected_edges() {
            if !edge.is_constraint_edge() {
                let edge = edge.as_directed();
                regions.join([edge.face().index(), edge.rev().face().index()]);
            }
        }
    }
    let is_on_one_side = |sites: [&Site; 3]| sites[0].sides & sites[1].sides & sites[2].sides != 0;
    let mut faces: Vec<_> = mesh
        .inner_faces()
        .filter(|face| !is_on_one_side(face.vertices().each_ref().map(|site| site.data())))
        .collect();

    // A region is tested at its largest triangle, whose middle is well clear of the model.
    faces.sort_by(|a, b| b.area().total_cmp(&a.area()));
    let mut is_inside = FxHashMap::default();
    faces.retain(|face| {
        *is_inside
            .entry(regions.root(face.index()))
            .or_insert_with(|| {
                let Point2 { x, y } = face.center();
                binding
                    .solid
                    .contains(blend(wall.corners, [1.0 - x - y, x, y]))
            })
    });
    let sites = faces.into_iter().map(|face| face.vertices());
    sites.map(|sites| sites.map(|site| site.fix())).collect()
}
