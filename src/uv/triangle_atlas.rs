//! The Per-Triangle Atlas: each triangle, unstretched, in a cell of its own, packed on shelves.

use glam::{DVec2, DVec3, dvec2};

use super::layout::{extent, largest_fit};
use crate::mesh::geometry::area_vector;

/// Shrinks the minimum cell, and then the padding, only if nothing fits otherwise.
pub(super) fn lay_out(
    triangles: &[[DVec3; 3]],
    min_cell: &mut f64,
    padding: &mut f64,
) -> Vec<[DVec2; 3]> {
    let flat: Vec<_> = triangles
        .iter()
        .map(|&triangle| flattened(triangle))
        .collect();
    let sizes: Vec<_> = flat.iter().map(|&corners| extent(corners)[1]).collect();
    let mut order: Vec<_> = (0..flat.len()).collect();
    order.sort_by(|&a, &b| sizes[b].y.total_cmp(&sizes[a].y));

    // What each cell and its padding could have, if all were alike.
    let per_side = (flat.len() as f64).sqrt().ceil();
    let room = |padding: f64| (1.0 - padding) / per_side - padding;
    if room(*padding) <= 0.02 * *padding {
        *padding = 0.4 / (per_side + 1.0);
    }
    if *min_cell >= room(*padding) * (1.0 - 1e-9) {
        // Not all of the room, or there would be none for the larger triangles.
        *min_cell = 0.6 * room(*padding);
    }

    let shelve = |scale: f64| {
        let (mut places, mut at, mut shelf) = (
            vec![DVec2::ZERO; flat.len()],
            DVec2::splat(*padding),
            0.0f64,
        );
        for &triangle in &order {
            let size = sizes[triangle] * scale;
            let cell = size.max(DVec2::splat(*min_cell));
            if at.x + cell.x + *padding > 1.0 {
                (at, shelf) = (dvec2(*padding, at.y + shelf + *padding), 0.0);
            }
            if (at + cell).max_element() + *padding > 1.0 {
                return None;
            }
            places[triangle] = at + (cell - size) / 2.0;
            (at.x, shelf) = (at.x + cell.x + *padding, shelf.max(cell.y));
        }
        Some((scale, places))
    };
    let too_large = sizes
        .iter()
        .map(|size| size.element_product())
        .sum::<f64>()
        .sqrt()
        .recip();
    let (scale, places) = largest_fit((0.0, Vec::new()), [0.0, too_large], 40, shelve);
    flat.iter()
        .zip(places)
        .map(|(corners, place)| corners.map(|corner| place + corner * scale))
        .collect()
}

/// With AB along u, and the lower left corner of its box at the origin.
fn flattened(triangle @ [a, b, _]: [DVec3; 3]) -> [DVec2; 3] {
    let along = (b - a).normalize();
    let across = area_vector(triangle).normalize().cross(along);
    let flat = triangle.map(|corner| dvec2((corner - a).dot(along), (corner - a).dot(across)));
    flat.map(|corner| corner - extent(flat)[0])
}
