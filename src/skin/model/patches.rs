//! What is left of a triangle that cuts have touched.
//!
//! Its outlines are traced with the flesh on the left: along a wall's segments, and along the triangle's
//! own sides from where one wall lets them into the flesh to where the next lets them out. The two sides
//! of a cut are in one place, so they are told apart by walking through the tets, and never by distance.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::binding::Binding;
use super::deform::Attachment;
use super::ear_clipping;
use super::hosts::{self, Hosts};
use super::wall::{Segment, Wall};
use crate::mesh::predicates::{End, Passage, passage};
use crate::mesh::{FaceId, TetId, TetMesh};
use crate::sim::Body;

/// A side is shorter than an edge of the uncut mesh, so it passes through far fewer tets than this.
const MAX_STEPS: usize = 256;

/// The triangles that are drawn in place of one. There are none if its flesh is gone.
#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    pub vertices: Vec<PatchVertex>,
    pub triangles: Vec<[usize; 3]>,
    /// Whether it hangs on one tet, so that any edit may leave it stale.
    pub is_makeshift: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PatchVertex {
    /// A corner of the triangle, which follows its point's first host as in any other triangle.
    Corner(usize),
    Own {
        attachment: Attachment,
        /// The weights of the triangle's corners.
        in_triangle: DVec3,
    },
}

/// A segment on the triangle, and the wall that it is on.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'a> {
    pub wall: &'a Wall,
    pub segment: &'a Segment,
}

/// One triangle, in the mesh as it now is.
pub(super) struct Patcher<'a> {
    binding: &'a Binding,
    body: &'a Body,
    mesh: &'a TetMesh,
    hosts: &'a Hosts,
    triangle: u32,
    points: [usize; 3],
    crossings: &'a [Crossing<'a>],
    /// The stations that some outline has passed.
    passed: Vec<Station>,
}

/// A corner of an outline, from which the next can be found.
#[derive(Clone, Copy, PartialEq)]
enum Station {
    /// A corner of the triangle, in a tet.
    Corner(usize, TetId),
    /// The start of a crossing.
    Start(usize),
    /// The end of a crossing, on a side of the triangle.
    End(usize),
}

impl PatchVertex {
    pub fn in_triangle(&self) -> DVec3 {
        match *self {
            Self::Corner(corner) => DVec3::AXES[corner],
            Self::Own { in_triangle, .. } => in_triangle,
        }
    }
}

impl<'a> Patcher<'a> {
    pub fn new(
        binding: &'a Binding,
        body: &'a Body,
        hosts: &'a Hosts,
        triangle: u32,
        crossings: &'a [Crossing<'a>],
    ) -> Self {
        Self {
            binding,
            body,
            mesh: body.mesh(),
            hosts,
            triangle,
            points: binding.divided.points_of(triangle as usize),
            crossings,
            passed: Vec::new(),
        }
    }

    /// `None` if the triangle can be drawn as it is.
    pub fn patch(mut self) -> Option<Patch> {
        let hosts = self.points.map(|point| self.hosts.of(point));
        if self.crossings.is_empty() {
            if hosts.iter().any(|hosts| hosts.is_empty()) {
                return Some(Patch::default());
            }
            if let [&[a], &[b], &[c]] = hosts {
                return self.may_bridge([a, b, c]).then(|| self.on_one_side());
            }
        }
        Some(match self.outlines() {
            Some(outlines) => self.fill(outlines),
            None => self.on_one_side(),
        })
    }

    /// Whether the triangle, which meets no wall, may have gone around the rim of one.
    fn may_bridge(&self, hosts: [TetId; 3]) -> bool {
        if self.binding.leaving.binary_search(&self.triangle).is_err() {
            return false;
        }
        let corners = hosts.map(|tet| self.mesh.corners(tet));
        let [a, b, c] = corners.map(|corners| self.body.piece_of(corners[0]));
        let touch = |i: usize| corners[i].iter().any(|p| corners[(i + 1) % 3].contains(p));
        let is_by_wall = || {
            corners
                .as_flattened()
                .iter()
                .any(|&p| self.mesh.is_on_wall(p))
        };
        a != b || b != c || (!(0..3).all(touch) && is_by_wall())
    }

    /// The whole triangle, held by one tet, so that it bridges no cut.
    fn on_one_side(&self) -> Patch {
        let hosts = self.points.map(|point| self.hosts.of(point));
        let Some(&tet) = hosts.iter().find_map(|hosts| hosts.first()) else {
            return Patch::default();
        };
        Patch {
            vertices: (0..3).map(|corner| self.corner_in(corner, tet)).collect(),
            triangles: vec![[0, 1, 2]],
            is_makeshift: true,
        }
    }

    /// `None` if one does not close within one piece, as may happen where the triangle passes outside the tets.
    fn outlines(&mut self) -> Option<Vec<Vec<Station>>> {
        let starts = (0..self.crossings.len()).map(Station::Start);
        let hosts = self.hosts.of(self.points[0]).iter();
        let mut outlines = Vec::new();
        for first in starts.chain(hosts.map(|&tet| Station::Corner(0, tet))) {
            let first_place = self.passed.len();
            let mut station = first;
            while !self.passed.contains(&station) {
                self.passed.push(station);
                station = self.after(station)?;
            }
            let piece_of = |&station: &Station| self.piece_of(station);
            let mut pieces = self.passed[first_place..].iter().map(piece_of);
            if station != first || pieces.any(|piece| piece != self.piece_of(first)) {
                return None;
            }
            if self.passed.len() > first_place {
                outlines.push(self.passed[first_place..].to_vec());
            }
        }
        Some(outlines)
    }

    fn piece_of(&self, station: Station) -> usize {
        let tet = match station {
            Station::Corner(_, tet) => tet,
            Station::Start(index) | Station::End(index) => self.crossings[index].wall.face.tet(),
        };
        self.body.piece_of(self.mesh.corners(tet)[0])
    }

    fn after(&self, station: Station) -> Option<Station> {
        match station {
            Station::Corner(corner, tet) => self.along_side(corner, tet),
            Station::End(index) => {
                let Crossing { wall, segment } = self.crossings[index];
                let (End::TriangleSide(side) | End::FaceSide(side)) = segment.ends[1].end;
                self.along_side(side.into(), wall.face.tet())
            }
            Station::Start(index) => {
                let Crossing { wall, segment } = self.crossings[index];
                let End::FaceSide(side) = segment.ends[1].end else {
                    return Some(Station::End(index));
                };
                self.start_on(self.mesh.boundary_across(wall.face, wall.side(side)))
            }
        }
    }

    fn start_on(&self, face: FaceId) -> Option<Station> {
        let mut crossings = self.crossings.iter();
        let index = crossings.position(|crossing| crossing.wall.face == face)?;
        Some(Station::Start(index))
    }

    /// Walks along a side from a tet that it passes through, to a wall or to the next corner.
    fn along_side(&self, side: usize, mut tet: TetId) -> Option<Station> {
        let anchors = self.binding.anchored(self.triangle);
        let next = (side + 1) % 3;
        let is_exit = |&face: &FaceId| {
            passage([anchors[side], anchors[next]], self.mesh.face_points(face))
                == Some(Passage::Out)
        };
        for _ in 0..MAX_STEPS {
            let Some(exit) = tet.faces().into_iter().find(is_exit) else {
                return Some(Station::Corner(next, tet));
            };
            match self.mesh.neighbor(exit) {
                Some(neighbor) => tet = neighbor.tet(),
                None if self.mesh.is_exposed(exit) => return self.start_on(exit),
                None => break,
            }
        }

        // The side has left the tets. It comes back before the next wall, or else before its end.
        let leaves_here = |&index: &usize| {
            self.crossings[index].segment.ends[0].end == End::TriangleSide(side as u8)
        };
        let wall = (0..self.crossings.len()).find(leaves_here);
        let host = self.hosts.of(self.points[next]).first();
        wall.map(Station::Start)
            .or(host.map(|&tet| Station::Corner(next, tet)))
    }

    fn corner_in(&self, corner: usize, tet: TetId) -> PatchVertex {
        let point = self.points[corner];
        if self.hosts.of(point) == [tet] {
            return PatchVertex::Corner(corner);
        }
        PatchVertex::Own {
            attachment: hosts::attach(self.binding, self.mesh, point, tet),
            in_triangle: DVec3::AXES[corner],
        }
    }

    fn vertex_at(&self, station: Station) -> PatchVertex {
        let junction = match station {
            Station::Corner(corner, tet) => return self.corner_in(corner, tet),
            Station::Start(index) => self.crossings[index].segment.ends[0],
            Station::End(index) => self.crossings[index].segment.ends[1],
        };
        PatchVertex::Own {
            attachment: junction.attachment,
            in_triangle: junction.in_triangle,
        }
    }

    fn fill(&self, outlines: Vec<Vec<Station>>) -> Patch {
        let mut patch = Patch::default();
        let mut places = Vec::new();
        let mut outers = Vec::new();
        let mut islands = Vec::new();
        let mut holes = Vec::new();
        for stations in outlines {
            let first = places.len();
            for &station in &stations {
                let vertex = self.vertex_at(station);
                patch.vertices.push(vertex);
                places.push(vertex.in_triangle().yz());
            }
            let outline: Vec<_> = (first..places.len()).collect();
            let is_within = |station: &Station| matches!(station, Station::Start(_));
            if !stations.iter().all(is_within) {
                outers.push(outline);
            } else if ear_clipping::is_outer(&outline, &places) {
                islands.push(outline);
            } else {
                holes.push(outline);
            }
        }

        for hole in holes {
            let distance = |outline: &Vec<usize>| {
                let middle = outline.iter().map(|&i| places[i]).sum::<DVec2>();
                places[hole[0]].distance(middle / outline.len() as f64)
            };
            let around = outers
                .iter_mut()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            if let Some(outline) = around {
                ear_clipping::bridge(outline, &hole, &places);
            }
        }
        for outline in outers.into_iter().chain(islands) {
            patch
                .triangles
                .extend(ear_clipping::triangulate(outline, &places));
        }
        patch
    }
}
