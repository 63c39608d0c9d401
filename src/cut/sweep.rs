//! Where a moving blade meets moving flesh.
//!
//! Over one sweep both move steadily, as time goes from 0 to 1. Two edges, or a point and a face,
//! can meet only when their four points are in one plane: a root of a cubic (Provot 1997).

use glam::{DMat3, DVec3};

use super::Blade;
use crate::mesh::geometry::{closest_on_segment, ray_triangle, tet_weights, triangle_weights};
use crate::mesh::{Blend, Bounds, ParticleId, TetId, TetMesh};

/// In time and along edges, so that nothing slips between two sweeps or two edges.
const SLACK: f64 = 1e-6;

pub(super) struct Sweep<'a> {
    pub blade: &'a Blade,
    pub mesh: &'a TetMesh,
    pub before: &'a [DVec3],
    pub after: &'a [DVec3],
    pub fresh: bool,
}

/// A point's positions at times 0 and 1.
pub(super) type Path = [DVec3; 2];

/// The blade's edge passing through a segment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub time: f64,
    pub along_blade: f64,
    pub along_segment: f64,
}

impl Sweep<'_> {
    pub fn path(&self, particle: ParticleId) -> Path {
        [self.before[particle], self.after[particle]]
    }

    fn tip(&self, end: usize) -> Path {
        [self.blade.before[end], self.blade.after[end]]
    }

    /// Every tet that the blade may meet: those that are not wholly to one side of its box.
    pub fn nearby_tets(&self) -> Vec<TetId> {
        let ([a, b], [c, d]) = (self.blade.before, self.blade.after);
        let along = (b - a + d - c).normalize_or(DVec3::X);
        let across = along
            .cross(c - a + d - b)
            .try_normalize()
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let axes = DMat3::from_cols(along, across, along.cross(across)).transpose();
        let quad = Bounds::around([a, b, c, d].map(|corner| axes * (corner - a)));
        let quad = quad.grown(SLACK * quad.size().length());
        let outside = |point: DVec3| {
            let local = axes * (point - a);
            (local.cmplt(quad.min).bitmask() | local.cmpgt(quad.max).bitmask() << 3) as u8
        };
        let sides: Vec<u8> = self
            .before
            .iter()
            .zip(self.after)
            .map(|(&from, &to)| outside(from) & outside(to))
            .collect();
        self.mesh
            .tets()
            .filter(|&tet| {
                self.mesh
                    .corners(tet)
                    .iter()
                    .fold(u8::MAX, |all, &p| all & sides[p])
                    == 0
            })
            .collect()
    }

    pub fn crossing(&self, [p, q]: [Path; 2]) -> Option<Crossing> {
        coplanar_times([self.tip(0), self.tip(1), p, q]).find_map(|time| {
            let ([a, b], p, q) = (self.blade.edge_at(time), at(p, time), at(q, time));
            let normal = (b - a).cross(q - p);
            let parallel =
                normal.length_squared() <= 1e-14 * a.distance_squared(b) * p.distance_squared(q);
            let [along_blade, along_segment] = [q - p, b - a]
                .map(|other| (p - a).cross(other).dot(normal) / normal.length_squared());
            let inside = [along_blade, along_segment]
                .iter()
                .all(|along| (-SLACK..=1.0 + SLACK).contains(along));
            (inside && !parallel).then(|| Crossing {
                time,
                along_blade,
                along_segment: along_segment.clamp(0.0, 1.0),
            })
        })
    }

    /// The points of a tet that are on the rim of the swept surface: where the blade's tips pass,
    /// and where its edge starts and finishes.
    pub fn rim_points_in(&self, tet: TetId) -> impl Iterator<Item = Blend> + '_ {
        let paths = self.mesh.corners(tet).map(|p| self.path(p));
        let center = paths[0][1];
        let reach = paths
            .as_flattened()
            .iter()
            .map(|p| p.distance_squared(center))
            .fold(0.0, f64::max)
            * (1.0 + 1e-3);
        let is_near =
            move |segment| closest_on_segment(center, segment).distance_squared(center) <= reach;

        let rests = self
            .resting_times()
            .filter(move |&time| is_near(self.blade.edge_at(time)));
        let tips = (0..2)
            .filter(move |&end| is_near(self.tip(end)))
            .flat_map(move |end| {
                tet.faces()
                    .into_iter()
                    .filter_map(move |face| self.tip_through(end, self.mesh.face_corners(face)))
            });
        rests
            .flat_map(move |time| self.edge_points_in(tet, time))
            .chain(tips)
    }

    /// Whether the rim comes anywhere near the body. That of a slice right through does not.
    pub fn rim_is_near(&self) -> bool {
        let bounds = Bounds::around(self.before.iter().chain(self.after).copied());
        let mut rim = self
            .resting_times()
            .map(|time| self.blade.edge_at(time))
            .chain([self.tip(0), self.tip(1)]);
        rim.any(|segment| {
            closest_on_segment(bounds.center(), segment).distance(bounds.center())
                <= 0.51 * bounds.size().length()
        })
    }

    fn resting_times(&self) -> impl Iterator<Item = f64> + use<> {
        [
            self.fresh.then_some(0.0),
            self.blade.finished.then_some(1.0),
        ]
        .into_iter()
        .flatten()
    }

    /// Where the edge, held still at time 0 or 1, ends in a tet or pierces its faces.
    pub fn edge_points_in(&self, tet: TetId, time: f64) -> impl Iterator<Item = Blend> + '_ {
        let ([a, b], corners) = (self.blade.edge_at(time), self.mesh.corners(tet));
        let points = corners.map(|p| at(self.path(p), time));
        let ends = [a, b]
            .into_iter()
            .filter_map(move |end| inside(corners, tet_weights(end, points)?));
        ends.chain(tet.faces().into_iter().filter_map(move |face| {
            let (along, weights) = ray_triangle(a, b - a, face.corners().map(|i| points[i]))?;
            inside(self.mesh.face_corners(face), weights).filter(|_| along <= 1.0)
        }))
    }

    fn tip_through(&self, end: usize, face: [ParticleId; 3]) -> Option<Blend> {
        let [p, q, r] = face.map(|particle| self.path(particle));
        coplanar_times([p, q, r, self.tip(end)]).find_map(|time| {
            inside(
                face,
                triangle_weights(
                    at(self.tip(end), time),
                    [p, q, r].map(|path| at(path, time)),
                ),
            )
        })
    }

    /// Columns: the blade's edge, its movement through the flesh at a crossing, and their unit normal.
    pub fn frame_at(&self, crossing: Crossing, point: &Blend) -> DMat3 {
        let [a, b] = self.blade.edge_at(crossing.time);
        let [from, to] =
            [self.blade.before, self.blade.after].map(|[a, b]| a.lerp(b, crossing.along_blade));
        let motion = to - from - (point.of(self.after) - point.of(self.before));
        DMat3::from_cols(b - a, motion, (b - a).cross(motion).normalize_or_zero())
    }
}

pub(super) fn at([from, to]: Path, time: f64) -> DVec3 {
    from.lerp(to, time)
}

fn inside<const N: usize>(corners: [ParticleId; N], weights: [f64; N]) -> Option<Blend> {
    weights
        .iter()
        .all(|&weight| weight >= -SLACK)
        .then(|| Blend::new(corners.into_iter().zip(weights)))
}

/// The times at which four moving points pass through one plane, in order.
fn coplanar_times([origin, rest @ ..]: [Path; 4]) -> impl Iterator<Item = f64> {
    let [u, v, w] = rest.map(|path| path[0] - origin[0]);
    let [du, dv, dw] = rest.map(|path| path[1] - path[0] - (origin[1] - origin[0]));
    let (fixed, mixed, moving) = (u.cross(v), u.cross(dv) + du.cross(v), du.cross(dv));
    let [c0, c1, c2, c3] = [
        fixed.dot(w),
        fixed.dot(dw) + mixed.dot(w),
        mixed.dot(dw) + moving.dot(w),
        moving.dot(dw),
    ];
    let cubic = move |t: f64| c0 + t * (c1 + t * (c2 + t * c3));

    // Between its turning points the cubic has one root at most.
    let (first, last) = (-SLACK, 1.0 + SLACK);
    let q = -(c2 + (c2 * c2 - 3.0 * c3 * c1).sqrt().copysign(c2));
    let [a, b] = [q / (3.0 * c3), c1 / q].map(|turn| {
        if turn.is_nan() {
            last
        } else {
            turn.clamp(first, last)
        }
    });
    // Points that never leave one plane have roots made of rounding.
    let size = (u.length() + du.length()) * (v.length() + dv.length()) * (w.length() + dw.length());
    let moves = c1.abs() + c2.abs() + c3.abs() > 1e-13 * size;
    let spans = [(first, a.min(b)), (a.min(b), a.max(b)), (a.max(b), last)];
    spans
        .into_iter()
        .filter(move |&(low, high)| moves && (cubic(low) < 0.0) != (cubic(high) < 0.0))
        .map(move |(mut low, mut high)| {
            let rising = cubic(low) < 0.0;
            for _ in 0..44 {
                let middle = low.midpoint(high);
                (low, high) = if (cubic(middle) < 0.0) == rising {
                    (middle, high)
                } else {
                    (low, middle)
                };
            }
            low
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::dvec3;

    #[test]
    fn all_three_roots_of_a_cubic_are_found() {
        // The triple product is (t - 0.2)(t - 0.5)(t - 0.9).
        let axis = |axis: DVec3, root: f64| [axis * -root, axis * (1.0 - root)];
        let paths = [
            [DVec3::ZERO; 2],
            axis(DVec3::X, 0.5),
            axis(DVec3::Y, 0.9),
            axis(DVec3::Z, 0.2),
        ];
        let roots: Vec<_> = coplanar_times(paths).collect();
        assert!(
            DVec3::from_slice(&roots).abs_diff_eq(dvec3(0.2, 0.5, 0.9), 1e-9),
            "{roots:?}"
        );
    }
}
