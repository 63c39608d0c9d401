//! Cutting the lattice along the solid's skin. No vertex of the lattice counts as on the skin, so the
//! result's boundary is always manifold.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cell::{Edge, Vertex};
use super::complex::Complex;
use super::plan::Plan;
use super::samples::{Kind, Sample};
use super::solid::Solid;
use crate::mesh::DisjointSets;
use crate::surface::Nearest;

/// A cut or a split stays this share of its edge from the ends.
const MARGIN: f64 = 0.03;
/// A piece or a cavity with less than this share of the lattice's volume inside the solid is a speck.
const SPECK: f64 = 1e-4;

/// The two sides of a wall face away from each other: the cosine of their normals is below this.
const WALL_COSINE: f64 = 0.1;
/// A wall that is thinner than this is only rounding.
const MIN_WALL: f64 = 1e-7;
/// An edge that grazes the skin is lifted as if it met the normal at this cosine, so that its cut stays near.
const MIN_LIFT_COSINE: f64 = 0.3;
/// This finds the cap of a hole to under 1% of an edge.
const BISECTIONS: i32 = 7;

/// Where an edge leaves the solid.
struct Cut {
    point: DVec3,
    /// Whether it leaves through a hole in the model, rather than through a triangle.
    is_on_cap: bool,
}

/// The part of the lattice that is inside the solid, with the samples attached to its skin.
pub(super) fn carve(
    mut lattice: Complex,
    solid: &Solid,
    mut samples: Vec<Sample>,
    plan: &Plan,
) -> Complex {
    // Decide which vertices are inside.
    let mut inside: Vec<bool> = lattice
        .points
        .par_iter()
        .map(|&point| solid.contains(point))
        .collect();
    split_at_thin_parts(&mut lattice, &mut inside, solid, plan);
    let edges = lattice.edges();
    remove_specks(&lattice, &edges, &mut inside);

    // Find where each edge from inside to outside leaves the solid.
    let outward = |&[a, b]: &Edge| match [a, b].map(|end| inside[end as usize]) {
        [true, false] => Some([a, b]),
        [false, true] => Some([b, a]),
        _ => None,
    };
    let crossing: Vec<_> = edges.iter().filter_map(outward).collect();
    let cut = |hits: &mut Vec<_>, edge: &Edge| {
        find_cut(edge.map(|end| lattice.point(end)), solid, plan, hits)
    };
    let cuts: Vec<_> = crossing.par_iter().map_init(Vec::new, cut).collect();

    // Keep the inner part of each tet.
    let mut carved = Complex::default();
    for &point in &lattice.points {
        carved.add_vertex(point);
    }
    let mut cut_of = FxHashMap::with_capacity_and_hasher(cuts.len(), Default::default());
    for (&edge, cut) in crossing.iter().zip(&cuts) {
        cut_of.insert(edge, carved.add_vertex(cut.point));
    }
    for tet in lattice.tets() {
        add_inside_of(
            lattice.corners(tet),
            &inside,
            |from, to| cut_of[&[from, to]],
            &mut carved,
        );
    }

    // A hole's cap has no samples of its own, so its cuts stand in for them.
    let first_cut = lattice.points.len() as Vertex;
    for (vertex, cut) in (first_cut..).zip(&cuts) {
        if cut.is_on_cap {
            samples.push(Sample::new(
                cut.point,
                carved.normal_at(vertex),
                Kind::Smooth,
            ));
        }
    }
    carved.attach_samples(samples, plan.cell);
    carved.fit.model = Some(solid.bvh.clone());
    carved.fit.lift = plan.thinnest / 2.0;
    carved
}

/// Gives a vertex to each wall, and each gap, that an edge passes right through.
fn split_at_thin_parts(lattice: &mut Complex, inside: &mut Vec<bool>, solid: &Solid, plan: &Plan) {
    let split_of = |hits: &mut Vec<Nearest>, edge: Edge| {
        let is_inside = inside[edge[0] as usize];
        if is_inside != inside[edge[1] as usize] {
            return None;
        }
        let ends = edge.map(|end| lattice.point(end));
        Some((edge, find_thin_part(ends, is_inside, solid, plan, hits)?))
    };
    let splits: Vec<_> = lattice
        .edges()
        .into_par_iter()
        .map_init(Vec::new, split_of)
        .flatten()
        .collect();
    for (edge, point) in splits {
        let patch = lattice.split_patch(edge, point);
        lattice.replace(&patch);
        inside.push(!inside[edge[0] as usize]);
    }
    debug_assert_eq!(inside.len(), lattice.points.len());
}

/// The middle of the first gap along an edge whose ends are inside, or of the first wall along one
/// whose ends are outside.
fn find_thin_part(
    [from, to]: [DVec3; 2],
    is_inside: bool,
    solid: &Solid,
    plan: &Plan,
    hits: &mut Vec<Nearest>,
) -> Option<DVec3> {
    let least_width = if is_inside { plan.narrowest } else { MIN_WALL };
    solid.bvh.crossings([from, to], hits);
    for [near, far] in hits.array_windows() {
        let normal = solid.normals[near.triangle];
        let width = (far.distance - near.distance) * (to - from).dot(normal).abs();
        // An edge that only clips a crease of something thick would leave a strand there, or a tunnel.
        let is_thin = || {
            let thickness =
                || solid.thickness(solid.bvh.point(near), normal, plan.cell, &mut Vec::new());
            normal.dot(solid.normals[far.triangle]) < WALL_COSINE
                || (!is_inside && thickness().is_finite())
        };
        let share = near.distance.midpoint(far.distance);
        if width > least_width && is_thin() && solid.contains(from.lerp(to, share)) != is_inside {
            return Some(from.lerp(to, share.clamp(MARGIN, 1.0 - MARGIN)));
        }
    }
    None
}

/// Drops the tiny pieces and fills the tiny cavities.
fn remove_specks(lattice: &Complex, edges: &[Edge], inside: &mut [bool]) {
    let mut sets = DisjointSets::new(inside.len());
    for edge in edges {
        let [a, b] = edge.map(|end| end as usize);
        if inside[a] == inside[b] {
            sets.join([a, b]);
        }
    }
    let parts = sets.into_labels();
    let mut volumes = vec![0.0; parts.count];
    let mut whole = 0.0;
    for corners in lattice.tets().map(|tet| lattice.corners(tet)) {
        let volume = lattice.volume(corners);
        for corner in corners.map(|corner| corner as usize) {
            volumes[parts.of_member[corner] as usize] += volume;
            whole += if inside[corner] { volume } else { 0.0 };
        }
    }
    for (is_inside, part) in inside.iter_mut().zip(parts.of_member) {
        if volumes[part as usize] < SPECK * whole {
            *is_inside = !*is_inside;
        }
    }
}

/// Where an edge from inside to outside leaves the solid, once thin parts are thickened.
fn find_cut([from, to]: [DVec3; 2], solid: &Solid, plan: &Plan, hits: &mut Vec<Nearest>) -> Cut {
    solid.bvh.crossings([from, to], hits);
    // The exit is the first hit with a wide enough gap after it, or else the last.
    let is_exit = |[near, far]: &&[Nearest; 2]| {
        (far.distance - near.distance) * from.distance(to) > plan.narrowest
            && !solid.contains(from.lerp(to, near.distance.midpoint(far.distance)))
    };
    let exit = hits
        .array_windows()
        .find(is_exit)
        .map(|[near, _]| *near)
        .or(hits.last().copied());
    let share = match exit {
        Some(hit) => {
            let point = from.lerp(to, hit.distance);
            let normal = solid.normals[hit.triangle];
            let thickness = solid.thickness(point, normal, plan.thinnest, hits);
            let lift = (plan.thinnest - thickness).max(0.0) / 2.0;
            let rise = (to - from)
                .dot(normal)
                .max(MIN_LIFT_COSINE * from.distance(to));
            hit.distance + lift / rise
        }
        None => bisect_to_cap([from, to], solid),
    };
    Cut {
        point: from.lerp(to, share.clamp(MARGIN, 1.0 - MARGIN)),
        is_on_cap: exit.is_none(),
    }
}

/// The share of an edge at which it leaves the solid, where it crosses no triangle.
fn bisect_to_cap([from, to]: [DVec3; 2], solid: &Solid) -> f64 {
    let mut share = 0.5;
    let mut step = 0.25;
    for _ in 0..BISECTIONS {
        if solid.contains(from.lerp(to, share)) {
            share += step;
        } else {
            share -= step;
        }
        step /= 2.0;
    }
    share
}

/// Adds the part of a tet that is inside, with the skin that closes it.
fn add_inside_of(
    mut corners: [Vertex; 4],
    inside: &[bool],
    cut: impl Fn(Vertex, Vertex) -> Vertex,
    out: &mut Complex,
) {
    corners.sort_by_key(|&corner| !inside[corner as usize]);
    let [a, b, c, d] = corners;
    let inside_count = corners
        .iter()
        .filter(|&&corner| inside[corner as usize])
        .count();
    let tets: &[[Vertex; 4]] = match inside_count {
        0 => &[],
        1 => &[[a, cut(a, b), cut(a, c), cut(a, d)]],
        2 => &prism([[a, cut(a, c), cut(a, d)], [b, cut(b, c), cut(b, d)]]),
        3 => &prism([[a, b, c], [cut(a, d), cut(b, d), cut(c, d)]]),
        _ => &[corners],
    };
    for &tet in tets {
        let tet = out.upright(tet);
        out.add_cell(tet);
        // Cuts are numbered after the lattice's vertices, and a face of three cuts is skin.
        let mut old = tet
            .into_iter()
            .filter(|&corner| (corner as usize) < inside.len());
        if let Some(apex) = old.next()
            && old.next().is_none()
        {
            out.add_skin(tet, apex);
        }
    }
}

/// The three tets of a prism. Each quad is divided from its lowest vertex, so neighbours agree (Dompierre et al. 1999).
fn prism(mut ends: [[Vertex; 3]; 2]) -> [[Vertex; 4]; 3] {
    let lowest = (0..6).min_by_key(|&i| ends.as_flattened()[i]).unwrap_or(0);
    ends.rotate_left(lowest / 3);
    for end in &mut ends {
        end.rotate_left(lowest % 3);
    }
    let [[a, b, c], [d, e, f]] = ends;
    if b.min(f) < c.min(e) {
        [[a, b, c, f], [a, b, f, e], [a, e, f, d]]
    } else {
        [[a, b, c, e], [a, e, c, f], [a, e, f, d]]
    }
}
