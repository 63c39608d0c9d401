//! Tightness and bulge: what the ring does to each point before any refinement.
//!
//! Which points are pulled, and how hard, is worked out at rest, so the groove keeps its place on the skin.

use std::f64::consts::TAU;

use glam::{DVec3, FloatExt, Vec3A};
use rayon::prelude::*;

use super::limb::{Hold, Limb};
use super::math::{radius_and_direction, radius_of, smoothstep};
use super::node::Node;
use super::settings::{BulgeSide, Ring};
use super::subdivide::Subdivided;
use crate::surface::{Bvh, Nearest};

/// The bulge's height over the groove's depth. The flesh then gains about what the groove takes.
const BULGE_GAIN: f64 = 0.35;
/// The bulge is highest this share of the falloff beyond the ring's edge, where the pull has almost faded.
const PEAK_IN_FALLOFF: f64 = 0.8;
/// The peak is also at least this share of the bulge's width out, so that a ring with no falloff has a round bulge.
const PEAK_IN_WIDTH: f64 = 0.3;
/// The bulge rises over this many times the distance to its peak.
const RISE_IN_PEAKS: f64 = 1.5;
/// The ring is sampled at this many heights, and a point takes the strongest pull that any has on it.
const LEVELS: u32 = 33;
/// The groove's depth is measured at this many angles around the axis.
const ANGLES: usize = 64;
/// A point of a cut that is this many times as far out as the limb's skin belongs to some other limb.
const OTHER_LIMB_RATIO: f64 = 1.05;
/// Radial smoothing divides by a node's inset, so even a point on the axis has this much.
const MIN_INSET: f64 = 1e-3;
/// As a share of half the ring's height. It keeps a point under a ring with no falloff in reach, despite rounding.
const LEVEL_TOLERANCE: f64 = 1e-9;
/// Displacement spreads from the points that get at least this share of the full pull or bulge.
const SOURCE_SHARE: f64 = 0.5;
/// A point is pulled at most this share of the way to the axis, so that the skin never turns inside out.
const MAX_PULL: f32 = 0.95;
/// Fewer points than this are not worth handing to another thread.
const MIN_POINTS_PER_TASK: usize = 1024;

/// Which of the faces that the ring holds a point is on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HeldOn {
    Nothing,
    CutOnly,
    OriginalSkin,
}

/// A node for every point, with its part in the tightness and the bulge. The other fields are for later stages.
pub(super) fn nodes(limb: &Limb, skin: &Subdivided, first_exposed: usize) -> Vec<Node> {
    let local = |point: DVec3| limb.to_ring.transform_point3(point);

    // Find the held points, and the held part of the original skin.
    let mut held_on = vec![HeldOn::Nothing; skin.rest.len()];
    let mut outer_skin = Vec::new();
    for (triangle, part) in skin.parts.iter().enumerate() {
        if limb.holds[part.face] != Hold::Held {
            continue;
        }
        let surface = if part.face < first_exposed {
            outer_skin.push(skin.points(triangle).map(local));
            HeldOn::OriginalSkin
        } else {
            HeldOn::CutOnly
        };
        for point in skin.triangles[triangle] {
            held_on[point as usize] = held_on[point as usize].max(surface);
        }
    }
    let outer_skin = Bvh::new(outer_skin);
    let depths = groove_depths(limb, &outer_skin);

    let node = |hits: &mut Vec<Nearest>, point: usize| {
        let at = local(skin.rest[point]);
        let is_in_reach = held_on[point] != HeldOn::Nothing && at.y.abs() < limb.ring.extent();
        if !is_in_reach {
            return Node::idle(point);
        }
        let skin_radius = outermost_radius(&outer_skin, at, limb.reach(), hits);
        let is_on_other_limb = held_on[point] == HeldOn::CutOnly
            && skin_radius.is_some_and(|radius| radius_of(at) > OTHER_LIMB_RATIO * radius);
        if is_on_other_limb {
            return Node::idle(point);
        }
        let skin_radius = skin_radius.unwrap_or(0.0).max(radius_of(at));
        gripped(limb, point, at, skin_radius, &depths)
    };
    (0..skin.rest.len())
        .into_par_iter()
        .with_min_len(MIN_POINTS_PER_TASK)
        .map_init(Vec::new, node)
        .collect()
}

/// The radius of the last skin that a ray meets within `reach`, going straight out from the axis through the
/// point `through`. `hits` is scratch space.
fn outermost_radius(
    skin: &Bvh,
    through: DVec3,
    reach: f64,
    hits: &mut Vec<Nearest>,
) -> Option<f64> {
    let start = DVec3::Y * through.y;
    let end = start + (through - start).normalize_or(DVec3::X) * reach;
    skin.crossings([start, end], hits);
    hits.last().map(|hit| hit.distance * reach)
}

/// How far the ring presses the skin in, at each angle around the axis.
fn groove_depths(limb: &Limb, outer_skin: &Bvh) -> [f64; ANGLES] {
    let mut hits = Vec::new();
    std::array::from_fn(|step| {
        let angle = TAU * step as f64 / ANGLES as f64;
        let (sin, cos) = angle.sin_cos();
        outermost_radius(
            outer_skin,
            DVec3::new(cos, 0.0, sin),
            limb.reach(),
            &mut hits,
        )
        .map_or(0.0, |radius| (radius - limb.ring.radius).max(0.0))
    })
}

/// The node of a point that the ring holds. `at` is its position in ring space.
///
/// `skin_radius` is the radius of the outermost skin beyond it. A point further in moves in proportion, so
/// that cut faces and layers of clothing keep their order.
fn gripped(limb: &Limb, point: usize, at: DVec3, skin_radius: f64, depths: &[f64; ANGLES]) -> Node {
    let ring = limb.ring;
    let angle = at.z.atan2(at.x).rem_euclid(TAU);
    let fade = limb.fade(at);
    let inset = (radius_of(at) / skin_radius).max(MIN_INSET);
    let pull = strongest_pull(ring, angle, at.y, skin_radius);

    let column = angle / TAU * ANGLES as f64;
    let depth = depths[column as usize % ANGLES]
        .lerp(depths[(column as usize + 1) % ANGLES], column.fract());
    let swell = bulge_profile(ring, at.y);
    let push = BULGE_GAIN * ring.bulge * depth * swell * inset * fade;

    let roundness = fade * (1.0 - smoothstep(ring.height / 2.0, ring.extent(), at.y.abs()));
    let spreads_bulge = ring.refine.spread_bulge && push > 0.0 && swell >= SOURCE_SHARE;
    Node {
        limit: (pull.radius * inset) as f32,
        grip: (pull.strength * fade) as f32,
        push: push as f32,
        inset: inset as f32,
        roundness: roundness as f32,
        is_source: (pull.strength >= SOURCE_SHARE || spreads_bulge).into(),
        ..Node::idle(point)
    }
}

/// What one level of the ring does to the skin.
#[derive(Default)]
struct Pull {
    /// The radius that it pulls the skin toward.
    radius: f64,
    /// How much of the way there it pulls it, from 0 to 1.
    strength: f64,
}

/// The pull of the level of the ring that moves the skin furthest, at this angle and height.
fn strongest_pull(ring: &Ring, angle: f64, height: f64, skin_radius: f64) -> Pull {
    let half_height = ring.height / 2.0;
    let pull_of = |level: f64| {
        let distance = (height - level * half_height).abs() - LEVEL_TOLERANCE * half_height;
        (distance < ring.falloff).then(|| Pull {
            radius: ring.inner_radius(angle, level),
            strength: cubic_falloff(distance, ring.falloff),
        })
    };
    let depth = |pull: &Pull| (skin_radius - pull.radius) * pull.strength;

    // Levels run from -1 at the ring's bottom edge to 1 at its top.
    let levels = (0..LEVELS).map(|level| 2.0 * f64::from(level) / f64::from(LEVELS - 1) - 1.0);
    let nearest_level = (height / half_height).clamp(-1.0, 1.0);
    levels
        .chain([nearest_level])
        .filter_map(pull_of)
        .filter(|pull| pull.radius < skin_radius)
        .max_by(|a, b| depth(a).total_cmp(&depth(b)))
        .unwrap_or_default()
}

/// The share of the full bulge at a height. It rises from 0 at the ring's edge, and fades out at the ring's extent.
fn bulge_profile(ring: &Ring, height: f64) -> f64 {
    let is_on_side = match ring.bulge_side {
        BulgeSide::Both => true,
        BulgeSide::Top => height > 0.0,
        BulgeSide::Bottom => height < 0.0,
    };
    let half_height = ring.height / 2.0;
    let past_edge = height.abs() - half_height;
    let peak = (PEAK_IN_FALLOFF * ring.falloff).max(PEAK_IN_WIDTH * ring.bulge_width);
    let rise = 1.0 - cubic_falloff(past_edge, RISE_IN_PEAKS * peak);
    let fall = 1.0 - smoothstep(peak, ring.extent() - half_height, past_edge);
    rise * fall * f64::from(is_on_side)
}

/// Falls from 1 to 0 over `reach`. It is steep at first and then rounds off, as flesh is beside what presses on it.
fn cubic_falloff(distance: f64, reach: f64) -> f64 {
    if distance <= 0.0 {
        1.0
    } else {
        (1.0 - distance / reach).max(0.0).powi(3)
    }
}

/// Pulls a node in toward the axis.
pub(super) fn tighten(node: &Node, at: Vec3A, tightness: f32) -> Vec3A {
    let (radius, outward) = radius_and_direction(at);
    let pull = tightness * node.grip * (radius - node.limit).max(0.0);
    at - outward * pull.min(MAX_PULL * radius)
}

/// Pushes a node out from the axis.
pub(super) fn bulge(node: &Node, at: Vec3A, tightness: f32) -> Vec3A {
    let (_, outward) = radius_and_direction(at);
    at + outward * (tightness * node.push)
}
