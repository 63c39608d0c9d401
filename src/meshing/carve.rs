//! Cutting the lattice along the solid's skin. No vertex of the lattice counts as on the skin, so the
//! result's boundary is always manifold.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::complex::{Complex, Edge, Vertex};
use super::plan::Plan;
use super::samples::{Kind, Sample};
use super::solid::Solid;
use crate::mesh::DisjointSets;
use crate::surface::Nearest;

/// A cut or a split stays this share of its edge from the ends.
const MARGIN: f64 = 0.03;
/// A piece or a cavity with less than this share of the lattice's volume inside the solid is a speck.
const SPECK: f64 = 1e-4;

pub(super) fn carve(
    mut lattice: Complex,
    solid: &Solid,
    mut samples: Vec<Sample>,
    plan: &Plan,
) -> Complex {
    let mut inside: Vec<bool> = lattice
        .points
        .par_iter()
        .map(|&point| solid.contains(point))
        .collect();
    split_at_thin_parts(&mut lattice, &mut inside, solid, plan);
    let edges = lattice.edges();
    remove_specks(&lattice, &edges, &mut inside);

    let crossing = |&[a, b]: &Edge| match [a, b].map(|end| inside[end as usize]) {
        [true, false] => Some([a, b]),
        [false, true] => Some([b, a]),
        _ => None,
    };
    let crossing: Vec<_> = edges.iter().filter_map(crossing).collect();
    let cut = |hits: &mut Vec<_>, edge: &Edge| {
        find_cut(edge.map(|end| lattice.point(end)), solid, plan, hits)
    };
    let cuts: Vec<_> = crossing.par_iter().map_init(Vec::new, cut).collect();

    let mut carved = Complex::default();
    lattice
        .points
        .iter()
        .for_each(|&point| _ = carved.add_vertex(point));
    let cut_of: FxHashMap<_, _> = crossing
        .iter()
        .zip(&cuts)
        .map(|(&edge, cut)| (edge, carved.add_vertex(cut.0)))
        .collect();
    for corners in lattice.tets().map(|tet| lattice.corners(tet)) {
        add_inside_of(
            corners,
            &inside,
            |from, to| cut_of[&[from, to]],
            &mut carved,
        );
    }
    // A hole's cap has no samples of its own.
    let on_caps = (lattice.points.len() as Vertex..)
        .zip(&cuts)
        .filter(|(_, cut)| !cut.1);
    samples.extend(
        on_caps.map(|(vertex, cut)| Sample::new(cut.0, carved.normal_at(vertex), Kind::Smooth)),
    );
    carved.attach_samples(samples, plan.cell);
    (carved.fit.model, carved.fit.lift) = (Some(solid.bvh.clone()), plan.thinnest / 2.0);
    carved
}

/// Gives a vertex to each wall, and each gap, that an edge passes right through.
fn split_at_thin_parts(lattice: &mut Complex, inside: &mut Vec<bool>, solid: &Solid, plan: &Plan) {
    let middle = |hits: &mut Vec<Nearest>, edge: Edge| {
        let (ends, is_inside) = (edge.map(|end| lattice.point(end)), inside[edge[0] as usize]);
        if is_inside != inside[edge[1] as usize] {
            return None;
        }
        solid.bvh.crossings(ends, hits);
        hits.array_windows().find_map(|[near, far]| {
            let [normal, far_normal] = [near, far].map(|hit| solid.normals[hit.triangle]);
            let width = (far.distance - near.distance) * (ends[1] - ends[0]).dot(normal).abs();
            // An edge that only clips a crease of something thick would leave a strand there, or a tunnel.
            let is_thin = || {
                normal.dot(far_normal) < 0.1
                    || (!is_inside
                        && solid
                            .thickness(solid.bvh.point(near), normal, plan.cell, &mut Vec::new())
                            .is_finite())
            };
            let share = near.distance.midpoint(far.distance);
            let counts = width > if is_inside { plan.narrowest } else { 1e-7 } && is_thin();
            (counts && solid.contains(ends[0].lerp(ends[1], share)) != is_inside).then(|| {
                (
                    edge,
                    ends[0].lerp(ends[1], share.clamp(MARGIN, 1.0 - MARGIN)),
                )
            })
        })
    };
    let splits: Vec<_> = lattice
        .edges()
        .into_par_iter()
        .map_init(Vec::new, middle)
        .flatten()
        .collect();
    for (edge, point) in splits {
        let patch = lattice.split_patch(edge, point);
        lattice.replace(&patch);
        inside.push(!inside[edge[0] as usize]);
    }
}

fn remove_specks(lattice: &Complex, edges: &[Edge], inside: &mut [bool]) {
    let mut sets = DisjointSets::new(inside.len());
    let ends = edges.iter().map(|edge| edge.map(|end| end as usize));
    ends.filter(|&[a, b]| inside[a] == inside[b])
        .for_each(|ends| sets.join(ends));
    let (parts, count) = sets.into_labels();
    let (mut volumes, mut whole) = (vec![0.0; count], 0.0);
    for corners in lattice.tets().map(|tet| lattice.corners(tet)) {
        let volume = lattice.volume(corners);
        for corner in corners.map(|corner| corner as usize) {
            volumes[parts[corner] as usize] += volume;
            whole += if inside[corner] { volume } else { 0.0 };
        }
    }
    inside
        .iter_mut()
        .zip(parts)
        .for_each(|(inside, part)| *inside ^= volumes[part as usize] < SPECK * whole);
}

/// Where an edge leaves the solid, and whether that is through a triangle.
fn find_cut(
    [from, to]: [DVec3; 2],
    solid: &Solid,
    plan: &Plan,
    hits: &mut Vec<Nearest>,
) -> (DVec3, bool) {
    solid.bvh.crossings([from, to], hits);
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
            let (point, normal) = (from.lerp(to, hit.distance), solid.normals[hit.triangle]);
            let lift = (plan.thinnest - solid.thickness(point, normal, plan.thinnest, hits))
                .max(0.0)
                / 2.0;
            hit.distance + lift / (to - from).dot(normal).max(0.3 * from.distance(to))
        }
        None => (2..9).fold(0.5, |share, i| {
            share
                + 0.5f64.powi(i)
                    * if solid.contains(from.lerp(to, share)) {
                        1.0
                    } else {
                        -1.0
                    }
        }),
    };
    (
        from.lerp(to, share.clamp(MARGIN, 1.0 - MARGIN)),
        exit.is_some(),
    )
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
    let tets: &[[Vertex; 4]] = match corners
        .iter()
        .filter(|&&corner| inside[corner as usize])
        .count()
    {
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
        if let (Some(apex), None) = (old.next(), old.next()) {
            out.add_skin(tet, apex);
        }
    }
}

/// Each quad is divided from its lowest vertex, so neighbours agree (Dompierre et al. 1999).
fn prism(mut ends: [[Vertex; 3]; 2]) -> [[Vertex; 4]; 3] {
    let lowest = (0..6).min_by_key(|&i| ends.as_flattened()[i]).unwrap_or(0);
    ends.rotate_left(lowest / 3);
    ends.iter_mut().for_each(|end| end.rotate_left(lowest % 3));
    let [[a, b, c], [d, e, f]] = ends;
    if b.min(f) < c.min(e) {
        [[a, b, c, f], [a, b, f, e], [a, e, f, d]]
    } else {
        [[a, b, c, e], [a, e, c, f], [a, e, f, d]]
    }
}
