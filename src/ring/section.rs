//! Where a plane across a ring's axis meets the skin that goes around it.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::mesh::DisjointSets;

/// In radians. A closed loop turns through nothing about a point outside it, and an arc of it through little.
const LEAST_TURN: f64 = 1.0;

/// A welded surface at rest.
#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub points: &'a [DVec3],
    pub triangles: &'a [[u32; 3]],
}

/// A point on an edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// Below the plane, and above it.
    pub ends: [u32; 2],
    pub share: f64,
    /// The ring's X and Z.
    pub at: DVec2,
}

pub(crate) struct Section {
    /// Each with its triangle.
    pub segments: Vec<(usize, [Crossing; 2])>,
}

impl Section {
    /// At this height in a ring's frame. `None` if no skin goes around the axis there.
    pub fn of(sheet: Sheet, frame: DAffine3, height: f64) -> Option<Self> {
        let to_ring = frame.inverse();
        let segment = |(index, corners): (usize, &[u32; 3])| {
            let local = corners.map(|point| {
                to_ring.transform_point3(sheet.points[point as usize]) - DVec3::Y * height
            });
            let crossing = |low: usize, high: usize| {
                let share = local[low].y / (local[low].y - local[high].y);
                let at = if share < 1.0 {
                    local[low].lerp(local[high], share)
                } else {
                    local[high]
                };
                Crossing {
                    ends: [corners[low], corners[high]],
                    share,
                    at: at.xz() + 0.0,
                }
            };
            let is_above = |corner: usize| local[corner % 3].y >= 0.0;
            let rising = (0..3).find(|&i| !is_above(i) && is_above(i + 1))?;
            let falling = (0..3).find(|&i| is_above(i) && !is_above(i + 1))?;
            Some((
                index,
                [
                    crossing(rising, (rising + 1) % 3),
                    crossing((falling + 1) % 3, falling),
                ],
            ))
        };
        let mut segments: Vec<_> = sheet
            .triangles
            .iter()
            .enumerate()
            .filter_map(segment)
            .collect();

        // Joined by place, so that a loop is still one after a cut has parted it.
        let (mut sets, mut first_at) = (DisjointSets::new(segments.len()), FxHashMap::default());
        for (index, (_, ends)) in segments.iter().enumerate() {
            for end in ends {
                sets.join([
                    index,
                    *first_at
                        .entry(end.at.to_array().map(f64::to_bits))
                        .or_insert(index),
                ]);
            }
        }
        let (loops, count) = sets.into_labels();
        let mut turns = vec![0.0; count];
        for ((_, [a, b]), &number) in segments.iter().zip(&loops) {
            turns[number as usize] += a.at.perp_dot(b.at).atan2(a.at.dot(b.at));
        }
        let mut goes_around = loops
            .iter()
            .map(|&number| turns[number as usize].abs() > LEAST_TURN);
        segments.retain(|_| goes_around.next() == Some(true));
        (!segments.is_empty()).then_some(Self { segments })
    }

    pub fn crossings(&self) -> impl Iterator<Item = Crossing> + '_ {
        self.segments.iter().flat_map(|segment| segment.1)
    }

    pub fn greatest_radius(&self) -> f64 {
        self.crossings()
            .map(|crossing| crossing.at.length())
            .fold(0.0, f64::max)
    }

    /// The way that a taut string would go around it, from X toward Z (Andrew 1979).
    pub fn hull(&self) -> Vec<Crossing> {
        let mut sorted: Vec<_> = self.crossings().collect();
        sorted.sort_by(|a, b| a.at.x.total_cmp(&b.at.x).then(a.at.y.total_cmp(&b.at.y)));
        sorted.dedup_by_key(|crossing| crossing.at);
        let half = |crossings: &mut dyn Iterator<Item = &Crossing>| {
            let mut kept: Vec<Crossing> = Vec::new();
            for &next in crossings {
                // Points along a flat side are kept, since the string presses on them once it bites.
                while let [.., a, b] = kept[..]
                    && (b.at - a.at).perp_dot(next.at - b.at)
                        < -1e-6 * a.at.distance_squared(next.at)
                {
                    kept.pop();
                }
                kept.push(next);
            }
            kept
        };
        let mut hull = [half(&mut sorted.iter()), half(&mut sorted.iter().rev())].concat();
        let center = hull.iter().map(|crossing| crossing.at).sum::<DVec2>() / hull.len() as f64;
        hull.sort_by(|a, b| {
            (a.at - center)
                .to_angle()
                .total_cmp(&(b.at - center).to_angle())
        });
        hull.dedup_by_key(|crossing| crossing.at);
        hull
    }

    /// The middle of that string, and the radius of a circle as long as it.
    pub fn circle(&self) -> (DVec2, f64) {
        let hull = self.hull();
        let sides = || {
            hull.iter()
                .zip(hull.iter().cycle().skip(1))
                .map(|(a, b)| (a.at, b.at))
        };
        let length: f64 = sides().map(|(a, b)| a.distance(b)).sum();
        (
            sides()
                .map(|(a, b)| a.midpoint(b) * a.distance(b))
                .sum::<DVec2>()
                / length,
            length / TAU,
        )
    }
}
