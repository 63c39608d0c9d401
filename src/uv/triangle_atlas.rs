//! The Per-Triangle Atlas: each triangle, unstretched, in a cell of its own, packed on shelves.

use glam::{DVec2, DVec3, dvec2};

use super::fitting::{extent, largest_fit};
use crate::mesh::geometry::area_vector;

/// The padding is shrunk if it would leave each cell less than this share of the padding's own width.
const MIN_CELL_TO_PADDING: f64 = 0.02;
/// Padding that had to be shrunk takes this share of the square's side.
const SHRUNK_PADDING_SHARE: f64 = 0.4;
/// A minimum cell that had to be shrunk takes this share of the room, which leaves some for larger triangles.
const SHRUNK_CELL_SHARE: f64 = 0.6;
/// The search for the scale starts from 0, and its steps are cheap, so it takes many.
const BISECTION_STEPS: u32 = 40;

/// The UVs. Shrinks the padding and the minimum cell only if nothing fits otherwise.
pub(super) fn lay_out(
    triangles: &[[DVec3; 3]],
    min_cell: &mut f64,
    padding: &mut f64,
) -> Vec<[DVec2; 3]> {
    let flat: Vec<_> = triangles
        .iter()
        .map(|&triangle| flattened(triangle))
        .collect();
    // Each box starts at the origin, so its highest corner is its size. The tallest go first.
    let sizes: Vec<_> = flat.iter().map(|&corners| extent(corners)[1]).collect();
    let mut order: Vec<_> = (0..flat.len()).collect();
    order.sort_by(|&a, &b| sizes[b].y.total_cmp(&sizes[a].y));

    make_room(flat.len(), min_cell, padding);
    // At this scale the triangles' boxes would cover the whole square.
    let box_area: f64 = sizes.iter().map(|size| size.element_product()).sum();
    let too_large = box_area.sqrt().recip();
    let attempt = |scale: f64| shelve(&sizes, &order, scale, *min_cell, *padding);
    let Packing { scale, offsets } =
        largest_fit(Packing::default(), 0.0..too_large, BISECTION_STEPS, attempt);
    flat.iter()
        .zip(offsets)
        .map(|(corners, offset)| corners.map(|corner| offset + corner * scale))
        .collect()
}

/// Shrinks the padding and the minimum cell, if `count` such cells would not fit in a square grid.
fn make_room(count: usize, min_cell: &mut f64, padding: &mut f64) {
    let per_side = (count as f64).sqrt().ceil();
    let room_per_cell = |padding: f64| (1.0 - padding) / per_side - padding;
    if room_per_cell(*padding) <= MIN_CELL_TO_PADDING * *padding {
        *padding = SHRUNK_PADDING_SHARE / (per_side + 1.0);
    }
    // A cell that would fit exactly is shrunk too, since rounding could push the last one out.
    let room = room_per_cell(*padding);
    if *min_cell >= room * (1.0 - 1e-9) {
        *min_cell = SHRUNK_CELL_SHARE * room;
    }
}

/// Where the triangles go in the unit square.
#[derive(Default)]
struct Packing {
    scale: f64,
    /// The lower left corner of each triangle's box.
    offsets: Vec<DVec2>,
}

/// Puts scaled boxes on shelves, in this order, from the bottom left. `None` if they do not fit.
fn shelve(
    sizes: &[DVec2],
    order: &[usize],
    scale: f64,
    min_cell: f64,
    padding: f64,
) -> Option<Packing> {
    let mut offsets = vec![DVec2::ZERO; sizes.len()];
    let mut cursor = DVec2::splat(padding);
    let mut shelf_height = 0.0_f64;
    for &triangle in order {
        let size = sizes[triangle] * scale;
        let cell = size.max(DVec2::splat(min_cell));
        if cursor.x + cell.x + padding > 1.0 {
            cursor = dvec2(padding, cursor.y + shelf_height + padding);
            shelf_height = 0.0;
        }
        if (cursor + cell).max_element() + padding > 1.0 {
            return None;
        }
        offsets[triangle] = cursor + (cell - size) / 2.0;
        cursor.x = cursor.x + cell.x + padding;
        shelf_height = shelf_height.max(cell.y);
    }
    Some(Packing { scale, offsets })
}

/// A triangle laid flat, with its first edge along u, and the lower left corner of its box at the origin.
fn flattened(triangle @ [a, b, _]: [DVec3; 3]) -> [DVec2; 3] {
    let along = (b - a).normalize();
    let across = area_vector(triangle).normalize().cross(along);
    let flat = triangle.map(|corner| dvec2((corner - a).dot(along), (corner - a).dot(across)));
    let [low, _] = extent(flat);
    flat.map(|corner| corner - low)
}
