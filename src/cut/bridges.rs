//! Severing bridges: threads and narrow bands of flesh that are left where cuts meet.
//!
//! A bridge is a hole in a cut, so fronts run round it. The least area of faces that spans the hole is a
//! minimum cut between the tets of its two walls. All this is in the rest shape, so it does not matter
//! how far the wounds gape, nor what made them.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::chips::Opening;
use super::front::Front;
use super::min_cut::Network;
use super::necks::{self, rim_of, tets_at};
use super::snap::Snap;
use crate::mesh::geometry::area_vector;
use crate::mesh::{FaceId, ParticleId, TetMesh, distinct, sorted};
use crate::sim::Edit;

/// A longer chain of fronts is not looked at, which bounds the work.
const MAX_FRONTS: usize = 96;
/// How many rings of tets around the fronts may be searched for the faces that span them.
const MAX_RINGS: usize = 3;
/// In square spacings: fronts that go round more of their own walls than this are an incision's.
const MIN_INCISION: f64 = 0.1;
/// The same for the walls that strokes leave past the place where they meet, beside which may be a neck.
const MAX_OVERSHOOT: f64 = 1.0;
/// In square spacings: the cross-section of a thread, which is severed however short its rim is.
const THREAD_AREA: f64 = 0.5;
/// Severing a bridge must free no piece of fewer mean tets than this.
const CHIP_TETS: f64 = 4.0;
/// The same for a neck. What is smaller is a flap that hangs by it, and would be a shard.
const FLAP_TETS: f64 = 12.0;

/// Severs the bridges at these particles, except those that have a frozen one.
pub(super) fn sever(
    edit: &mut Edit,
    particles: &[ParticleId],
    snap: Snap,
    is_frozen: &dyn Fn(ParticleId) -> bool,
) {
    let mut seen = FxHashSet::default();
    for &particle in particles {
        let mesh = edit.mesh();
        let fronts = chain_from(mesh, particle, &mut seen);
        let ends = distinct(fronts.iter().flat_map(|front| [front.from, front.to]));
        if fronts.is_empty() || fronts.len() > MAX_FRONTS || ends.iter().any(|&end| is_frozen(end))
        {
            continue;
        }
        let tet_volume = edit.body().rest_metrics().volume;
        let max_area = max_area(mesh, &fronts, snap);
        let wall_area = -area_of_flesh_within(mesh, &fronts) / (snap.spacing * snap.spacing);
        let mut faces = None;
        if wall_area <= MIN_INCISION {
            faces = faces_spanning(mesh, &fronts, max_area, CHIP_TETS * tet_volume);
        }
        if faces.is_none() && wall_area <= MAX_OVERSHOOT {
            faces = necks::faces_across(mesh, &ends, max_area, FLAP_TETS * tet_volume);
        }
        if let Some(faces) = faces {
            edit.separate_faces(faces);
        }
    }
}

/// About the area that the fronts go round. It is negative if that is their own walls, as at any incision.
fn area_of_flesh_within(mesh: &TetMesh, fronts: &[Front]) -> f64 {
    let rest = mesh.positions();
    let ends = fronts.iter().map(|front| rest[front.from] + rest[front.to]);
    let center = ends.sum::<DVec3>() / (2 * fronts.len()) as f64;
    let area_before = |front: &Front| {
        let facing = area_vector(mesh.face_points(front.left)).normalize_or_zero();
        -facing.dot(area_vector([rest[front.from], rest[front.to], center])) / 2.0
    };
    fronts.iter().map(area_before).sum()
}

/// The largest bridge that these fronts could be the rim of: a thread, or a band as wide as the gap that is closed.
fn max_area(mesh: &TetMesh, fronts: &[Front], snap: Snap) -> f64 {
    let rest = mesh.positions();
    let lengths = fronts
        .iter()
        .map(|front| rest[front.from].distance(rest[front.to]));
    let band = snap.ahead * lengths.sum::<f64>() / 2.0;
    band.max(THREAD_AREA * snap.spacing * snap.spacing)
}

/// The faces that would sever the flesh within these fronts, if that is a bridge.
fn faces_spanning(
    mesh: &TetMesh,
    fronts: &[Front],
    max_area: f64,
    chip_volume: f64,
) -> Option<Vec<FaceId>> {
    let mut sides = [
        distinct(fronts.iter().map(|front| front.left.tet())),
        distinct(fronts.iter().map(|front| front.right.tet())),
    ];
    let mut region = sides.concat();
    for _ in 0..MAX_RINGS {
        region = tets_at(mesh, region.iter().flat_map(|&tet| mesh.corners(tet)));
        let [left, right] = sides.clone();
        let network = Network::within(mesh, &region, left, right);
        let faces = network.least_cut(max_area)?;

        // The cheapest way to part the walls may be to chip one off. Its side then has to take in more flesh.
        let mut opening = Opening::new(mesh, &faces, chip_volume);
        let mut has_chips = false;
        for side in 0..2 {
            let chips = sides[side].iter().filter_map(|&tet| opening.chip_at(tet));
            let chips = distinct(chips.flatten());
            has_chips |= !chips.is_empty();
            let beside = chips.iter().flat_map(|&tet| mesh.glued_tets(tet));
            let beside = beside.filter(|tet| !sides[1 - side].contains(tet));
            sides[side] = distinct(beside.chain(sides[side].iter().copied()));
        }
        if !has_chips && leaves_no_front(mesh, &faces) {
            return Some(faces);
        }
    }
    None
}

/// The fronts that are joined to a particle, all going the same way along their chain.
fn chain_from(mesh: &TetMesh, first: ParticleId, seen: &mut FxHashSet<ParticleId>) -> Vec<Front> {
    let mut fronts: Vec<Front> = Vec::new();
    if !seen.insert(first) {
        return fronts;
    }
    let mut waiting = vec![first];
    while fronts.len() <= MAX_FRONTS
        && let Some(particle) = waiting.pop()
    {
        for front in Front::all_at(mesh, particle) {
            let walls = sorted([front.left, front.right]);
            if fronts
                .iter()
                .any(|known| sorted([known.left, known.right]) == walls)
            {
                continue;
            }
            let is_backward = fronts.iter().any(|known| known.from == particle);
            if seen.insert(front.to) {
                waiting.push(front.to);
            }
            fronts.push(if is_backward { front.reversed() } else { front });
        }
    }
    fronts
}

/// Whether the rim of these faces is all on the boundary, so that opening them starts no new cut.
fn leaves_no_front(mesh: &TetMesh, faces: &[FaceId]) -> bool {
    rim_of(mesh, faces).into_iter().all(|[start, end]| {
        mesh.boundary_around(start)
            .any(|face| mesh.face_corners(face).contains(&end))
    })
}
