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

/// A welded surface at rest.
#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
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

/// A cross-section of the limb that a ring is on.
pub(crate) struct Section {
    /// Each triangle that crosses the plane, and where its rising edge and its falling edge do so.
    pub segments: Vec<(usize, [Crossing; 2])>,
}

impl Section {
    /// The section at this height in a ring's frame. `None` if no skin goes around the axis there.
    pub fn of(sheet: Sheet, frame: DAffine3, height: f64) -> Option<Self> {
        let to_ring = frame.inverse();
        let to_plane =
            |point: u32| to_ring.transform_point3(sheet.points[point as usize]) - DVec3::Y * height;
        let mut segments = Vec::new();
        for (triangle, &corners) in sheet.triangles.iter().enumerate() {
            if let Some(ends) = cross_plane(corners, corners.map(to_plane)) {
                segments.push((triangle, ends));
            }
        }
        keep_curves_around_axis(&mut segments);
        (!segments.is_empty()).then_some(Self { segments })
    }

    /// Both ends of every segment.
    pub fn crossings(&self) -> impl Iterator<Item = Crossing> + '_ {
        self.segments.iter().flat_map(|&(_, ends)| ends)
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

    /// The centroid of the convex hull's perimeter, and the radius of a circle with as long a perimeter.
    pub fn circle(&self) -> (DVec2, f64) {
        let hull = self.hull();
        let sides = || {
            hull.iter()
                .zip(hull.iter().cycle().skip(1))
                .map(|(a, b)| (a.at, b.at))
        };
        let perimeter: f64 = sides().map(|(a, b)| a.distance(b)).sum();
        let moment: DVec2 = sides().map(|(a, b)| a.midpoint(b) * a.distance(b)).sum();
        (moment / perimeter, perimeter / TAU)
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
fn keep_curves_around_axis(segments: &mut Vec<(usize, [Crossing; 2])>) {
    // Segments are joined by position rather than by edge, so that a loop is still one after a cut parts it.
    let mut sets = DisjointSets::new(segments.len());
    let mut first_segment_at = FxHashMap::default();
    for (index, (_, ends)) in segments.iter().enumerate() {
        for end in ends {
            let position = end.at.to_array().map(f64::to_bits);
            let first = *first_segment_at.entry(position).or_insert(index);
            sets.join([index, first]);
        }
    }
    let (curve_of, curve_count) = sets.into_labels();
    debug_assert_eq!(curve_of.len(), segments.len());

    let mut winding_angles = vec![0.0; curve_count];
    for ((_, [a, b]), &curve) in segments.iter().zip(&curve_of) {
        winding_angles[curve as usize] += a.at.perp_dot(b.at).atan2(a.at.dot(b.at));
    }
    let mut goes_around = curve_of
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
