//! What the builders share: the lattice that each bends into its shape, and UVs that wrap around it.

use std::f64::consts::TAU;

use glam::{DVec3, UVec3, Vec2};

use crate::error::{Result, ensure};
use crate::limits::TETS;
use crate::mesh::geometry::mean;
use crate::mesh::tet_mesh::TetMesh;

/// Each of a cell's six tets is a path along its edges from one end of its diagonal to the other
/// (the Kuhn triangulation). These are the axes of each path's first two steps.
const PATHS: [[usize; 2]; 6] = [[0, 1], [1, 2], [2, 0], [1, 0], [2, 1], [0, 2]];
/// The paths before this one are right-handed, and the rest are left-handed.
const FIRST_LEFT_HANDED: usize = 3;

/// A grid over the cube from -1 to 1, with six tets to a cell, moved by `place`.
///
/// `mirrored` points each cell's diagonal away from the centre. Then no tet has all its corners
/// on the skin, so the cube can be rounded without flattening any.
pub(super) fn lattice(
    cells: UVec3,
    mirrored: bool,
    place: impl Fn(DVec3) -> DVec3,
) -> Result<TetMesh> {
    ensure!(
        cells.min_element() > 0,
        "a shape needs at least one cell along each axis, not {cells}"
    );
    TETS.check((6.0 * cells.as_dvec3().element_product()) as u64)
        .map_err(|error| error.at(format_args!("{cells} cells")))?;
    let nodes = cells + 1;
    let all = |n: UVec3| {
        (0..n.element_product()).map(move |i| UVec3::new(i / (n.y * n.z), i / n.z % n.y, i % n.z))
    };
    let points: Vec<_> = all(nodes)
        .map(|node| place(node.as_dvec3() / cells.as_dvec3() * 2.0 - 1.0))
        .collect();

    let mut tets = Vec::new();
    for cell in all(cells) {
        // This is 1 on each axis along which the cell is mirrored.
        let flip = UVec3::from((cell * 2 + 1).cmplt(cells)) * u32::from(mirrored);
        let index =
            |step: UVec3| (cell + (step ^ flip)).dot(UVec3::new(nodes.y * nodes.z, nodes.z, 1));
        let is_reflected = flip.element_sum() % 2 == 1;
        for (path, axes) in PATHS.into_iter().enumerate() {
            let [a, b] = axes.map(|axis| UVec3::AXES[axis]);
            let mut tet = [UVec3::ZERO, a, a + b, UVec3::ONE].map(index);
            let is_left_handed = path >= FIRST_LEFT_HANDED;
            if is_left_handed != is_reflected {
                tet.swap(2, 3);
            }
            tets.push(tet);
        }
    }
    TetMesh::new(&points, &tets)
}

pub(super) fn check_size(size: DVec3) -> Result<()> {
    ensure!(
        size.is_finite() && size.min_element() > 0.0,
        "a shape's size must be positive, not {size}"
    );
    Ok(())
}

/// UVs that go once around the Y axis, with the seam at -Z. A triangle at the seam gets u = 0 or
/// u = 1 there, whichever is on its own side.
pub(super) fn wrapped_uvs(triangle: [DVec3; 3], v: impl Fn(DVec3) -> f64) -> [Vec2; 3] {
    let turn = |p: DVec3| 0.5 + p.x.atan2(p.z) / TAU;
    let middle = turn(mean(triangle));
    triangle.map(|p| {
        // A pole has no longitude of its own.
        let on_axis = p.x.hypot(p.z) < 1e-9 * p.y.abs();
        let u = if on_axis {
            middle
        } else {
            turn(p) + (middle - turn(p)).round()
        };
        Vec2::new(u as f32, v(p) as f32)
    })
}
