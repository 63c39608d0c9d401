//! Depth below the uncut skin, on a grid over the rest shape.

use glam::{DVec3, FloatExt, IVec3};

use crate::Result;
use crate::error::ensure;
use crate::mesh::geometry::{closest_on_triangle, tet_weights};
use crate::mesh::{Bounds, TetMesh};

/// Cells along the longest side: a few for each tet, within limits.
const CELLS_PER_EDGE: f64 = 4.0;
const CELLS: (f64, f64) = (16.0, 64.0);
/// Cells around the mesh, and around each face, that get exact distances.
const MARGIN: f64 = 1.5;

/// Negative outside, so that it is 0 at the skin however the skin lies between nodes.
#[derive(Debug)]
pub(crate) struct DepthGrid {
    pub origin: DVec3,
    pub cell: f64,
    pub nodes: IVec3,
    /// x varies fastest.
    pub depths: Vec<f32>,
    /// The greatest depth, or half a cell if that is more.
    pub deepest: f32,
}

/// Its origin, cell, nodes and depths, as a saved body holds them.
pub(crate) type StoredGrid = ([f64; 3], f64, [i32; 3], Vec<f32>);

impl DepthGrid {
    pub fn stored(&self) -> StoredGrid {
        (
            self.origin.into(),
            self.cell,
            self.nodes.into(),
            self.depths.clone(),
        )
    }

    pub fn restore((origin, cell, nodes, depths): StoredGrid) -> Result<Self> {
        let (origin, nodes) = (DVec3::from(origin), IVec3::from(nodes));
        let is_sized = nodes.min_element() >= 2 && nodes.max_element() <= 2 * CELLS.1 as i32;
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

    /// For what has no inside.
    #[cfg(feature = "render")]
    pub fn empty() -> Self {
        Self {
            origin: DVec3::ZERO,
            cell: 1.0,
            nodes: IVec3::ONE,
            depths: vec![0.0],
            deepest: 1.0,
        }
    }

    pub(super) fn of(mesh: &TetMesh, mean_edge: f64) -> Self {
        let bounds = mesh.bounds();
        let longest = bounds.size().max_element().max(f64::MIN_POSITIVE);
        let cell = longest / (CELLS_PER_EDGE * longest / mean_edge).clamp(CELLS.0, CELLS.1);
        let nodes = (bounds.size() / cell + 2.0 * MARGIN).ceil().as_ivec3() + 1;
        let origin = bounds.center() - (nodes - 1).as_dvec3() * cell / 2.0;
        let mut grid = Self {
            origin,
            cell,
            nodes,
            depths: Vec::new(),
            deepest: (cell / 2.0) as f32,
        };

        let nearest = grid.nearest_skin_points(mesh);
        let distance = |node: IVec3| {
            grid.position(node)
                .distance(nearest[grid.index(node)])
                .min(longest) as f32
        };
        grid.depths = nodes_between(IVec3::ZERO, nodes - 1)
            .map(|node| -distance(node))
            .collect();
        for points in mesh.tets().map(|tet| mesh.tet_points(tet)) {
            for node in grid.nodes_in(Bounds::around(points)) {
                let index = grid.index(node);
                let inside = |weights: [f64; 4]| weights.iter().all(|&weight| weight >= -1e-9);
                if grid.depths[index] < 0.0
                    && tet_weights(grid.position(node), points).is_some_and(inside)
                {
                    grid.depths[index] *= -1.0;
                    grid.deepest = grid.deepest.max(grid.depths[index]);
                }
            }
        }
        grid
    }

    pub(super) fn sample(&self, point: DVec3) -> f32 {
        let at =
            ((point - self.origin) / self.cell).clamp(DVec3::ZERO, (self.nodes - 1).as_dvec3());
        let low = at.as_ivec3().min(self.nodes - 2);
        let (share, first) = ((at - low.as_dvec3()).as_vec3(), self.index(low));
        let along_x = |offset: IVec3| {
            let index = first + self.index(offset);
            self.depths[index].lerp(self.depths[index + 1], share.x)
        };
        let along_y = |offset: IVec3| along_x(offset).lerp(along_x(offset + IVec3::Y), share.y);
        along_y(IVec3::ZERO).lerp(along_y(IVec3::Z), share.z)
    }

    /// Exact near the skin. Further in, nodes hand their points on to their neighbours (Danielsson 1980).
    fn nearest_skin_points(&self, mesh: &TetMesh) -> Vec<DVec3> {
        let mut nearest = vec![DVec3::INFINITY; self.nodes.element_product() as usize];
        let offer = |nearest: &mut [DVec3], node: IVec3, point: DVec3| {
            let (best, at) = (&mut nearest[self.index(node)], self.position(node));
            if point.distance_squared(at) < best.distance_squared(at) {
                *best = point;
            }
        };
        for face in mesh.boundary().filter(|&face| !mesh.is_exposed(face)) {
            let triangle = mesh.face_corners(face).map(|p| mesh.positions()[p]);
            for node in self.nodes_in(Bounds::around(triangle).grown(MARGIN * self.cell)) {
                offer(
                    &mut nearest,
                    node,
                    closest_on_triangle(self.position(node), triangle),
                );
            }
        }
        let last = self.nodes - 1;
        for step in [
            IVec3::ONE,
            IVec3::NEG_ONE,
            IVec3::new(1, -1, 1),
            IVec3::new(-1, 1, 1),
            IVec3::new(1, 1, -1),
        ] {
            for count in nodes_between(IVec3::ZERO, last) {
                let node = IVec3::select(step.cmpgt(IVec3::ZERO), count, last - count);
                for axis in IVec3::AXES.into_iter().filter(|axis| axis.dot(count) > 0) {
                    let point = nearest[self.index(node - axis * step)];
                    offer(&mut nearest, node, point);
                }
            }
        }
        nearest
    }

    fn index(&self, node: IVec3) -> usize {
        (node.x + self.nodes.x * (node.y + self.nodes.y * node.z)) as usize
    }

    fn position(&self, node: IVec3) -> DVec3 {
        self.origin + node.as_dvec3() * self.cell
    }

    fn nodes_in(&self, bounds: Bounds) -> impl Iterator<Item = IVec3> + use<> {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) / self.cell);
        nodes_between(
            low.ceil().as_ivec3().max(IVec3::ZERO),
            high.floor().as_ivec3().min(self.nodes - 1),
        )
    }
}

fn nodes_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (low.x..high.x + 1).map(move |x| IVec3::new(x, y, z)))
}
