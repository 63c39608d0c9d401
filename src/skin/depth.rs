//! Depth below the uncut skin, on a grid over the rest shape.

use glam::{DVec3, FloatExt, IVec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::mesh::geometry::{closest_on_triangle, tet_weights};
use crate::mesh::{Bounds, TetMesh};
use crate::meshing::SolidModel;

/// Cells along the longest side: a few for each tet, within limits.
const CELLS_PER_EDGE: f64 = 4.0;
const MIN_CELLS: f64 = 16.0;
const MAX_CELLS: f64 = 64.0;
/// Cells around the mesh, and around each face, that get exact distances.
const MARGIN: f64 = 1.5;
/// Lets a node that is on a face between two tets count as in them, despite rounding.
const WEIGHT_SLACK: f64 = 1e-9;
/// The diagonal directions in which the nearest points are handed across the grid, in turn.
const SWEEPS: [IVec3; 5] = [
    IVec3::ONE,
    IVec3::NEG_ONE,
    IVec3::new(1, -1, 1),
    IVec3::new(-1, 1, 1),
    IVec3::new(1, 1, -1),
];

/// A signed distance field. It is negative outside, so that it is 0 at the skin however the skin lies
/// between nodes.
#[derive(Debug)]
pub(crate) struct DepthGrid {
    /// Where the first node is.
    pub origin: DVec3,
    /// The distance between nodes.
    pub cell: f64,
    /// How many nodes there are along each axis.
    pub nodes: IVec3,
    /// One for each node, with x varying fastest.
    pub depths: Vec<f32>,
    /// The greatest depth, or half a cell if that is more.
    pub deepest: f32,
}

/// A [`DepthGrid`] as a saved body holds it. The order of the fields is part of the file format.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredGrid {
    origin: [f64; 3],
    cell: f64,
    nodes: [i32; 3],
    depths: Vec<f32>,
}

impl DepthGrid {
    pub fn stored(&self) -> StoredGrid {
        StoredGrid {
            origin: self.origin.into(),
            cell: self.cell,
            nodes: self.nodes.into(),
            depths: self.depths.clone(),
        }
    }

    /// Checks a grid that was read from a file.
    pub fn restore(stored: StoredGrid) -> Result<Self> {
        let StoredGrid {
            origin,
            cell,
            nodes,
            depths,
        } = stored;
        let origin = DVec3::from(origin);
        let nodes = IVec3::from(nodes);
        let is_sized = nodes.min_element() >= 2 && nodes.max_element() <= 2 * MAX_CELLS as i32;
        let is_finite = origin.is_finite()
            && cell > 0.0
            && cell.is_finite()
            && depths.iter().all(|depth| depth.is_finite());
        ensure!(
            is_sized && is_finite && nodes.element_product() as usize == depths.len(),
            "its grid of depths is damaged"
        );
        Ok(Self {
            origin,
            cell,
            nodes,
            deepest: depths.iter().copied().fold((cell / 2.0) as f32, f32::max),
            depths,
        })
    }

    pub fn center(&self) -> DVec3 {
        self.origin + (self.nodes - 1).as_dvec3() * self.cell / 2.0
    }

    /// Measures from the faces of the mesh that no cut exposed.
    pub(super) fn of(mesh: &TetMesh, mean_edge: f64) -> Self {
        let skin = mesh.boundary().filter(|&face| !mesh.is_exposed(face));
        let skin = skin.map(|face| mesh.face_points(face));
        let mut grid = Self::all_outside(skin, mesh.bounds(), mean_edge);
        grid.flip_inside_nodes(mesh);
        grid.flip_nodes_in_gaps();
        grid
    }

    /// Measures from a model's outer surface, over the tets that carry it.
    pub(super) fn of_model(model: &SolidModel, mesh: &TetMesh, mean_edge: f64) -> Self {
        let skin = model.outer_triangles().into_iter();
        let mut grid = Self::all_outside(skin, mesh.bounds(), mean_edge);
        let nodes: Vec<_> = nodes_between(IVec3::ZERO, grid.nodes - 1).collect();
        let signed = |(&node, &depth): (&IVec3, &f32)| {
            if model.contains(grid.position(node)) {
                -depth
            } else {
                depth
            }
        };
        grid.depths = nodes.par_iter().zip(&grid.depths).map(signed).collect();
        grid.deepest = grid.depths.iter().copied().fold(grid.deepest, f32::max);
        grid
    }

    /// The distances to a skin, all negative.
    fn all_outside(skin: impl Iterator<Item = [DVec3; 3]>, bounds: Bounds, mean_edge: f64) -> Self {
        let longest = bounds.size().max_element().max(f64::MIN_POSITIVE);
        let cell = longest / (CELLS_PER_EDGE * longest / mean_edge).clamp(MIN_CELLS, MAX_CELLS);
        let nodes = (bounds.size() / cell + 2.0 * MARGIN).ceil().as_ivec3() + 1;
        let origin = bounds.center() - (nodes - 1).as_dvec3() * cell / 2.0;
        let mut grid = Self {
            origin,
            cell,
            nodes,
            depths: Vec::new(),
            deepest: (cell / 2.0) as f32,
        };

        let nearest = grid.nearest_skin_points(skin);
        let distance = |node: IVec3| {
            grid.position(node)
                .distance(nearest[grid.index(node)])
                .min(longest) as f32
        };
        grid.depths = nodes_between(IVec3::ZERO, nodes - 1)
            .map(|node| -distance(node))
            .collect();
        grid
    }

    /// Makes the depth positive at each node that is in a tet, and finds the greatest.
    fn flip_inside_nodes(&mut self, mesh: &TetMesh) {
        let is_inside = |weights: [f64; 4]| weights.iter().all(|&weight| weight >= -WEIGHT_SLACK);
        for tet in mesh.tets() {
            let points = mesh.tet_points(tet);
            for node in self.nodes_in(Bounds::around(points)) {
                let index = self.index(node);
                if self.depths[index] < 0.0
                    && tet_weights(self.position(node), points).is_some_and(is_inside)
                {
                    self.depths[index] *= -1.0;
                    self.deepest = self.deepest.max(self.depths[index]);
                }
            }
        }
    }

    /// Cuts leave thin gaps in the rest shape, where a node is in no tet and would show as a spot of skin. One that
    /// is over a cell from the skin must be on the same side of it as its neighbours.
    fn flip_nodes_in_gaps(&mut self) {
        let is_in_gap = |&node: &IVec3| {
            let mut neighbours = IVec3::AXES
                .into_iter()
                .flat_map(|axis| [node - axis, node + axis]);
            f64::from(self.depths[self.index(node)]) < -MARGIN * self.cell
                && neighbours.any(|neighbour| self.depths[self.index(neighbour)] > 0.0)
        };
        let in_gaps: Vec<_> = nodes_between(IVec3::ONE, self.nodes - 2)
            .filter(is_in_gap)
            .collect();
        for node in in_gaps {
            let index = self.index(node);
            self.depths[index] *= -1.0;
            self.deepest = self.deepest.max(self.depths[index]);
        }
    }

    /// The depth at a point of the rest shape, by trilinear interpolation.
    pub(super) fn sample(&self, point: DVec3) -> f32 {
        let at =
            ((point - self.origin) / self.cell).clamp(DVec3::ZERO, (self.nodes - 1).as_dvec3());
        let low = at.as_ivec3().min(self.nodes - 2);
        let share = (at - low.as_dvec3()).as_vec3();
        let first = self.index(low);
        let along_x = |offset: IVec3| {
            let index = first + self.index(offset);
            self.depths[index].lerp(self.depths[index + 1], share.x)
        };
        let along_y = |offset: IVec3| along_x(offset).lerp(along_x(offset + IVec3::Y), share.y);
        along_y(IVec3::ZERO).lerp(along_y(IVec3::Z), share.z)
    }

    /// For each node, the nearest point of the uncut skin.
    fn nearest_skin_points(&self, skin: impl Iterator<Item = [DVec3; 3]>) -> Vec<DVec3> {
        let mut nearest = vec![DVec3::INFINITY; self.nodes.element_product() as usize];

        // Near the skin, they are exact.
        for triangle in skin {
            for node in self.nodes_in(Bounds::around(triangle).grown(MARGIN * self.cell)) {
                let point = closest_on_triangle(self.position(node), triangle);
                self.keep_if_nearer(&mut nearest, node, point);
            }
        }

        // Further off, each node tries the points of the neighbours behind it (Danielsson 1980).
        let last = self.nodes - 1;
        for direction in SWEEPS {
            for steps in nodes_between(IVec3::ZERO, last) {
                let node = IVec3::select(direction.cmpgt(IVec3::ZERO), steps, last - steps);
                for axis in IVec3::AXES.into_iter().filter(|axis| axis.dot(steps) > 0) {
                    let point = nearest[self.index(node - axis * direction)];
                    self.keep_if_nearer(&mut nearest, node, point);
                }
            }
        }
        nearest
    }

    #[inline]
    fn keep_if_nearer(&self, nearest: &mut [DVec3], node: IVec3, point: DVec3) {
        let position = self.position(node);
        let best = &mut nearest[self.index(node)];
        if point.distance_squared(position) < best.distance_squared(position) {
            *best = point;
        }
    }

    fn index(&self, node: IVec3) -> usize {
        (node.x + self.nodes.x * (node.y + self.nodes.y * node.z)) as usize
    }

    fn position(&self, node: IVec3) -> DVec3 {
        self.origin + node.as_dvec3() * self.cell
    }

    fn nodes_in(&self, bounds: Bounds) -> impl Iterator<Item = IVec3> + use<> {
        let low = (bounds.min - self.origin) / self.cell;
        let high = (bounds.max - self.origin) / self.cell;
        nodes_between(
            low.ceil().as_ivec3().max(IVec3::ZERO),
            high.floor().as_ivec3().min(self.nodes - 1),
        )
    }
}

/// The nodes of a box, with both its corners, and with x varying fastest.
fn nodes_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (low.x..high.x + 1).map(move |x| IVec3::new(x, y, z)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::BoxBuilder;
    use crate::mesh::geometry::mean;

    #[test]
    fn gaps_deep_in_a_mesh_leave_its_depths_as_they_were() {
        let mut mesh = BoxBuilder::new([0.2; 3]).cells([8; 3]).build().unwrap();
        let whole = DepthGrid::of(&mesh, 0.037);
        let is_deep = |&tet: &_| mean(mesh.tet_points(tet)).abs().max_element() < 0.05;
        let gaps: Vec<_> = mesh.tets().filter(is_deep).step_by(29).collect();
        assert!(gaps.len() > 10);
        mesh.remove_tets(gaps);
        assert!(DepthGrid::of(&mesh, 0.037).depths == whole.depths);
    }
}
