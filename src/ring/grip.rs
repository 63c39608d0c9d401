//! Tightness and bulge: what the ring does to each point before any refinement.
//!
//! Who is pulled, and how hard, is settled at rest, so the groove keeps its place on the skin.

use std::f64::consts::TAU;

use glam::{DVec3, FloatExt, Vec3A};
use rayon::prelude::*;

use super::limb::{Hold, Limb};
use super::patch::Node;
use super::subdivide::Subdivided;
use super::{BulgeSide, ease, radius_of};
use crate::surface::{Bvh, Nearest};

/// The bulge's height over the groove's depth. The flesh then gains about what the groove takes.
const BULGE_GAIN: f64 = 0.35;
/// The pull is the strongest that any of so many levels of the ring has on a point.
const LEVELS: u32 = 33;
const ANGLES: usize = 64;

/// Nodes for all the points, with their parts in tightness and bulge. The rest is left for the later stages.
pub(super) fn nodes(limb: &Limb, skin: &Subdivided, first_exposed: usize) -> Vec<Node> {
    let local = |point: DVec3| limb.to_ring.transform_point3(point);
    let held =
        || (0..skin.triangles.len()).filter(|&t| limb.holds[skin.parts[t].face] == Hold::Held);
    // Whether each is on the old skin, or only on a cut.
    let mut is_outside = vec![None; skin.rest.len()];
    for t in held() {
        for point in skin.triangles[t] {
            *is_outside[point as usize].get_or_insert(false) |= skin.parts[t].face < first_exposed;
        }
    }
    let outside = held()
        .filter(|&t| skin.parts[t].face < first_exposed)
        .map(|t| skin.points(t).map(local));
    let outside = Bvh::new(outside.collect());
    let outermost = |hits: &mut Vec<Nearest>, toward: DVec3| {
        let axis = DVec3::Y * toward.y;
        outside.crossings(
            [
                axis,
                axis + (toward - axis).normalize_or(DVec3::X) * limb.reach(),
            ],
            hits,
        );
        hits.last().map(|hit| hit.distance * limb.reach())
    };
    let depths: [f64; ANGLES] = std::array::from_fn(|i| {
        let (sin, cos) = (TAU * i as f64 / ANGLES as f64).sin_cos();
        outermost(&mut Vec::new(), DVec3::new(cos, 0.0, sin))
            .map_or(0.0, |girth| (girth - limb.ring.radius).max(0.0))
    });

    let node = |hits: &mut Vec<Nearest>, (point, is_outside): (usize, Option<bool>)| {
        let (at, idle) = (local(skin.rest[point]), Node::idle(point));
        let Some(is_outside) = is_outside.filter(|_| at.y.abs() < limb.ring.extent()) else {
            return idle;
        };
        match outermost(hits, at) {
            // A cut through some other limb.
            Some(girth) if !is_outside && radius_of(at) > 1.05 * girth => idle,
            girth => gripped(
                limb,
                at,
                girth.unwrap_or(0.0).max(radius_of(at)),
                &depths,
                idle,
            ),
        }
    };
    is_outside
        .into_par_iter()
        .enumerate()
        .with_min_len(1024)
        .map_init(Vec::new, node)
        .collect()
}

/// `girth` is the radius of the outermost skin beyond it. What is further in moves in proportion, so that
/// cut faces and layers of clothing keep their order.
fn gripped(limb: &Limb, at: DVec3, girth: f64, depths: &[f64; ANGLES], idle: Node) -> Node {
    let (ring, angle) = (limb.ring, at.z.atan2(at.x).rem_euclid(TAU));
    let (half, fade, inset) = (
        ring.height / 2.0,
        limb.fade(at),
        (radius_of(at) / girth).max(1e-3),
    );
    let levels = (0..LEVELS).map(|level| 2.0 * f64::from(level) / f64::from(LEVELS - 1) - 1.0);
    let pulls = levels
        .chain([(at.y / half).clamp(-1.0, 1.0)])
        .filter_map(|level| {
            let distance = (at.y - level * half).abs() - 1e-9 * half;
            (distance < ring.falloff).then(|| {
                (
                    ring.inner_radius(angle, level),
                    dent(distance, ring.falloff),
                )
            })
        });
    let pulls = pulls.filter(|&(limit, _)| limit < girth);
    let strongest = pulls.max_by(|a, b| ((girth - a.0) * a.1).total_cmp(&((girth - b.0) * b.1)));
    let (limit, grip) = strongest.unwrap_or_default();

    let is_on_side = match ring.bulge_side {
        BulgeSide::Both => true,
        BulgeSide::Top => at.y > 0.0,
        BulgeSide::Bottom => at.y < 0.0,
    };
    let (beyond, turn) = (at.y.abs() - half, angle / TAU * ANGLES as f64);
    let peak = (0.8 * ring.falloff).max(0.3 * ring.bulge_width);
    let swell = (1.0 - dent(beyond, 1.5 * peak))
        * (1.0 - ease(peak, ring.extent() - half, beyond))
        * f64::from(is_on_side);
    let depth =
        depths[turn as usize % ANGLES].lerp(depths[(turn as usize + 1) % ANGLES], turn.fract());
    let push = BULGE_GAIN * ring.bulge * depth * swell * inset * fade;
    Node {
        limit: (limit * inset) as f32,
        grip: (grip * fade) as f32,
        push: push as f32,
        inset: inset as f32,
        roundness: (fade * (1.0 - ease(half, ring.extent(), at.y.abs()))) as f32,
        is_source: (grip >= 0.5 || (ring.refine.spread_bulge && push > 0.0 && swell >= 0.5)).into(),
        ..idle
    }
}

/// From 1 to 0. Flesh leaves the edge of what presses on it steeply, and rounds off beyond.
fn dent(distance: f64, reach: f64) -> f64 {
    if distance <= 0.0 {
        1.0
    } else {
        (1.0 - distance / reach).max(0.0).powi(3)
    }
}

/// The distance from the axis, and the way out from it.
#[inline]
pub(super) fn outward(at: Vec3A) -> (f32, Vec3A) {
    let flat = at.with_y(0.0);
    let radius = flat.length();
    (radius, flat / radius.max(1e-20))
}

pub(super) fn tighten(node: &Node, at: Vec3A, tightness: f32) -> Vec3A {
    let (radius, out) = outward(at);
    at - out * (tightness * node.grip * (radius - node.limit).max(0.0)).min(0.95 * radius)
}

pub(super) fn bulge(node: &Node, at: Vec3A, tightness: f32) -> Vec3A {
    at + outward(at).1 * (tightness * node.push)
}
