//! Where a plane across a ring's axis meets the skin that goes around it.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::mesh::DisjointSets;

/// A curve goes around the axis if it sweeps more than this angle about it, in radians. A closed loop sweeps
/// no angle about a point outside it, and an arc of such a loop sweeps little.
const MIN_WINDING_ANGLE: f64 = 1.0;
/// The hull keeps a point that is this slightly concave, so that rounding drops none from a flat side.
const FLAT_TOLERANCE: f64 = 1e-6;

/// A surface at rest, whose triangles share the points at which they are joined.
#[derive(Clone, Copy)]
pub(crate) struct WeldedSurface<'a> {
    pub points: &'a [DVec3],
    pub triangles: &'a [[u32; 3]],
}

/// The point at which an edge crosses the plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// The edge's end below the plane, and its end above.
    pub ends: [u32; 2],
    /// How far along the edge it is, from 0 at the lower end to 1 at the upper.
    pub share: f64,
    /// Its X and Z in ring space.
    pub at: DVec2,
}

/// The line along which one triangle crosses the plane.
pub(crate) struct Segment {
    pub triangle: usize,
    /// Where its rising edge and its falling edge cross, in that order.
    pub crossings: [Crossing; 2],
}

/// A circle in the plane, in the X and Z of ring space.
pub(crate) struct Circle {
    pub center: DVec2,
    pub radius: f64,
}

/// A cross-section of the limb that a ring is on.
pub(crate) struct Section {
    pub segments: Vec<Segment>,
}

impl Section {
    /// The section at this height in a ring's frame. `None` if no skin goes around the axis there.
    pub fn of(surface: WeldedSurface, frame: DAffine3, height: f64) -> Option<Self> {
        let to_ring = frame.inverse();
        let to_plane = |point: u32| {
            to_ring.transform_point3(surface.points[point as usize]) - DVec3::Y * height
        };
        let mut segments = Vec::new();
        for (triangle, &corners) in surface.triangles.iter().enumerate() {
            if let Some(crossings) = cross_plane(corners, corners.map(to_plane)) {
                segments.push(Segment {
                    triangle,
                    crossings,
                });
            }
        }
        keep_curves_around_axis(&mut segments);
        (!segments.is_empty()).then_some(Self { segments })
    }

    /// Both ends of every segment.
    pub fn crossings(&self) -> impl Iterator<Item = Crossing> + '_ {
        self.segments.iter().flat_map(|segment| segment.crossings)
    }

    /// How far the skin reaches from the axis.
    pub fn greatest_radius(&self) -> f64 {
        self.crossings()
            .map(|crossing| crossing.at.length())
            .fold(0.0, f64::max)
    }

    /// The convex hull, which is the path of a taut string around the limb, in order from X toward Z.
    pub fn hull(&self) -> Vec<Crossing> {
        let mut sorted: Vec<_> = self.crossings().collect();
        sorted.sort_by(|a, b| a.at.x.total_cmp(&b.at.x).then(a.at.y.total_cmp(&b.at.y)));
        sorted.dedup_by_key(|crossing| crossing.at);
        let mut hull = monotone_chain(sorted.iter());
        hull.extend(monotone_chain(sorted.iter().rev()));

        // The two chains share points, and sorting by angle brings the copies together.
        let center = hull.iter().map(|crossing| crossing.at).sum::<DVec2>() / hull.len() as f64;
        let angle = |crossing: &Crossing| (crossing.at - center).to_angle();
        hull.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        hull.dedup_by_key(|crossing| crossing.at);
        hull
    }

    /// The circle that is as long as the convex hull's perimeter, and has the same centroid.
    pub fn circle(&self) -> Circle {
        let hull = self.hull();
        let sides = || {
            hull.iter()
                .zip(hull.iter().cycle().skip(1))
                .map(|(a, b)| (a.at, b.at))
        };
        let perimeter: f64 = sides().map(|(a, b)| a.distance(b)).sum();
        let moment: DVec2 = sides().map(|(a, b)| a.midpoint(b) * a.distance(b)).sum();
        Circle {
            center: moment / perimeter,
            radius: perimeter / TAU,
        }
    }
}

/// Where a triangle's rising edge and its falling edge cross the plane y = 0, if they do. `local` has the
/// positions of its corners.
fn cross_plane(corners: [u32; 3], local: [DVec3; 3]) -> Option<[Crossing; 2]> {
    let crossing = |low: usize, high: usize| {
        let share = local[low].y / (local[low].y - local[high].y);
        // A corner on the plane must give exactly the same point for all of its edges.
        let at = if share < 1.0 {
            local[low].lerp(local[high], share)
        } else {
            local[high]
        };
        Crossing {
            ends: [corners[low], corners[high]],
            share,
            // Adding 0 turns -0 into 0, so that equal points have equal bits.
            at: at.xz() + 0.0,
        }
    };
    let is_above = |corner: usize| local[corner % 3].y >= 0.0;
    let rising = (0..3).find(|&i| !is_above(i) && is_above(i + 1))?;
    let falling = (0..3).find(|&i| is_above(i) && !is_above(i + 1))?;
    Some([
        crossing(rising, (rising + 1) % 3),
        crossing((falling + 1) % 3, falling),
    ])
}

/// Joins the segments into curves, and drops the curves that do not go around the axis.
fn keep_curves_around_axis(segments: &mut Vec<Segment>) {
    // Segments are joined by position rather than by edge, so that a loop is still one after a cut parts it.
    let mut sets = DisjointSets::new(segments.len());
    let mut first_segment_at = FxHashMap::default();
    for (index, segment) in segments.iter().enumerate() {
        for end in &segment.crossings {
            let position = end.at.to_array().map(f64::to_bits);
            let first = *first_segment_at.entry(position).or_insert(index);
            sets.join([index, first]);
        }
    }
    let curves = sets.into_labels();
    debug_assert_eq!(curves.of_member.len(), segments.len());

    let mut winding_angles = vec![0.0; curves.count];
    for (segment, &curve) in segments.iter().zip(&curves.of_member) {
        let [a, b] = &segment.crossings;
        winding_angles[curve as usize] += a.at.perp_dot(b.at).atan2(a.at.dot(b.at));
    }
    let mut goes_around = curves
        .of_member
        .iter()
        .map(|&curve| winding_angles[curve as usize].abs() > MIN_WINDING_ANGLE);
    segments.retain(|_| goes_around.next() == Some(true));
}

/// One half of the convex hull of points that are sorted along X (Andrew 1979).
fn monotone_chain<'a>(sorted: impl Iterator<Item = &'a Crossing>) -> Vec<Crossing> {
    let mut chain: Vec<Crossing> = Vec::new();
    for &next in sorted {
        // Points along a flat side are kept, since a string presses on them once it sinks in.
        while let [.., a, b] = chain[..]
            && (b.at - a.at).perp_dot(next.at - b.at)
                < -FLAT_TOLERANCE * a.at.distance_squared(next.at)
        {
            chain.pop();
        }
        chain.push(next);
    }
    chain
}
