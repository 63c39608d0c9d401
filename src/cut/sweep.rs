//! Where a moving blade meets moving flesh: continuous collision detection.
//!
//! Over one sweep both move steadily, as time goes from 0 to 1. Two edges, or a point and a face,
//! can meet only when their four points are in one plane: a root of a cubic (Provot 1997).

use glam::{DAffine3, DMat3, DVec3};

use super::blade::Blade;
use crate::mesh::geometry::{closest_on_segment, ray_triangle, tet_weights, triangle_weights};
use crate::mesh::{Blend, Bounds, ParticleId, TetId, TetMesh};
use crate::sim::Body;

/// The tolerance in time and along edges, so that nothing slips between two sweeps or two edges.
const SLACK: f64 = 1e-6;
/// Two edges are parallel if the squared sine of their angle is at most this. Where they cross would
/// be decided by rounding.
const PARALLEL_SINE_SQUARED: f64 = 1e-14;
/// Grows the squared radius of a tet's bounding sphere, so that its furthest corner is well inside.
const TET_SPHERE_MARGIN: f64 = 1.0 + 1e-3;
/// A change in a volume is only rounding if it is under this share of the product of its sides.
const ROUNDING: f64 = 1e-13;
/// The bit of an outcode that says it has been worked out.
const IS_KNOWN: u8 = 1 << 7;
/// Enough halvings to find a time to within 1e-13 of a sweep.
const BISECTIONS: usize = 44;

/// The motion of a blade and of a body's particles, over the same span of time.
pub(super) struct Sweep<'a> {
    pub blade: &'a Blade,
    pub body: &'a Body,
    pub mesh: &'a TetMesh,
    /// The particles' positions at time 0.
    pub before: &'a [DVec3],
    /// The particles' positions at time 1.
    pub after: &'a [DVec3],
    /// No particle moves further than this between the two.
    pub travel: f64,
    /// Whether the stroke starts with this sweep.
    pub is_first: bool,
}

/// A point's positions at times 0 and 1.
pub(super) type Path = [DVec3; 2];

/// The blade's edge passing through a segment. Each field goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub time: f64,
    pub along_blade: f64,
    pub along_segment: f64,
}

/// A box that is turned to lie along the swept surface, so it is thin however the blade is held.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    to_local: DAffine3,
    bounds: Bounds,
}

impl Reach {
    /// A bit for each of the box's six planes that a point stays outside, as in Cohen-Sutherland clipping.
    #[inline]
    pub fn outcode(&self, [from, to]: Path) -> u8 {
        let [from, to] = [from, to].map(|point| self.to_local.transform_point3(point));
        let below = from.max(to).cmplt(self.bounds.min).bitmask();
        let above = from.min(to).cmpgt(self.bounds.max).bitmask();
        (below | above << 3) as u8
    }
}

impl Sweep<'_> {
    pub fn path(&self, particle: ParticleId) -> Path {
        [self.before[particle], self.after[particle]]
    }

    /// The path of a point between particles.
    pub fn path_of(&self, point: &Blend) -> Path {
        [point.of(self.before), point.of(self.after)]
    }

    /// The box around the swept surface, grown by a margin.
    pub fn reach(&self, margin: f64) -> Reach {
        let [a, b] = self.blade.before;
        let [c, d] = self.blade.after;
        let along = (b - a + d - c).normalize_or(DVec3::X);
        let normal = along
            .cross(c - a + d - b)
            .try_normalize()
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let turn = DMat3::from_cols(along, normal, along.cross(normal)).transpose();
        let to_local = DAffine3::from_mat3(turn) * DAffine3::from_translation(-a);
        let bounds = Bounds::around([a, b, c, d].map(|corner| to_local.transform_point3(corner)));
        Reach {
            to_local,
            bounds: bounds.grown(margin + SLACK * bounds.size().length()),
        }
    }

    /// The broad phase: every tet that is not wholly to one side of the swept surface's box.
    pub fn nearby_tets(&self) -> Vec<TetId> {
        self.tets_within(0.0)
    }

    /// The same, in order, for that box grown by a margin.
    pub fn tets_within(&self, margin: f64) -> Vec<TetId> {
        let reach = self.reach(margin);
        let may_meet = |group: Bounds| group.transformed(reach.to_local).meets(reach.bounds);
        let mut outcodes = vec![0; self.after.len()];
        let mut tets = Vec::new();
        for &tet in self
            .body
            .tets_that_may_pass(self.travel, may_meet)
            .flatten()
        {
            let mut common = !IS_KNOWN;
            for corner in self.mesh.corners(tet) {
                if outcodes[corner] == 0 {
                    outcodes[corner] = IS_KNOWN | reach.outcode(self.path(corner));
                }
                common &= outcodes[corner];
            }
            if common == 0 {
                tets.push(tet);
            }
        }
        tets.sort_unstable();
        tets
    }

    /// The first time that the blade's edge passes through the segment between two moving points.
    pub fn crossing(&self, ends: [Path; 2]) -> Option<Crossing> {
        self.blade.crossing(ends)
    }

    /// The points of a tet that are on the rim of the swept surface: where the edge lies as the
    /// stroke starts and finishes, and where the blade's tips pass through its faces.
    pub fn rim_points_in(&self, tet: TetId) -> impl Iterator<Item = Blend> + '_ {
        let is_near = self.proximity_test(tet);
        let on_edge = self
            .stroke_end_times()
            .filter(move |&time| is_near(self.blade.edge_at(time)))
            .flat_map(move |time| self.edge_points_in(tet, time));
        on_edge.chain(self.points_pierced_in(tet, is_near))
    }

    /// Whether a tip of the blade is in a tet at any time.
    pub fn has_tip_in(&self, tet: TetId) -> bool {
        let is_near = self.proximity_test(tet);
        let corners = self.mesh.corners(tet);
        let ends_inside = |&tip: &DVec3| {
            is_near([tip; 2])
                && tet_weights(tip, corners.map(|corner| self.after[corner]))
                    .is_some_and(|weights| blend_if_inside(corners, weights).is_some())
        };
        self.blade.after.iter().any(ends_inside)
            || self.points_pierced_in(tet, is_near).next().is_some()
    }

    /// A test of whether a segment meets a sphere around the tet's whole motion. It rules out most cheaply.
    fn proximity_test(&self, tet: TetId) -> impl Fn([DVec3; 2]) -> bool + Copy + use<> {
        let paths = self.mesh.corners(tet).map(|corner| self.path(corner));
        let [_, center] = paths[0];
        let radius_squared = paths
            .as_flattened()
            .iter()
            .map(|point| point.distance_squared(center))
            .fold(0.0, f64::max)
            * TET_SPHERE_MARGIN;
        move |segment| {
            closest_on_segment(center, segment).distance_squared(center) <= radius_squared
        }
    }

    /// Where the blade's tips pass through a tet's faces.
    fn points_pierced_in(
        &self,
        tet: TetId,
        is_near: impl Fn([DVec3; 2]) -> bool,
    ) -> impl Iterator<Item = Blend> {
        let tips = (0..2).map(|end| self.blade.tip_path(end));
        tips.filter(move |&tip| is_near(tip)).flat_map(move |tip| {
            let faces = tet.faces().into_iter();
            faces.filter_map(move |face| self.point_pierced(tip, self.mesh.face_corners(face)))
        })
    }

    /// The times in this sweep at which the stroke starts or finishes, so that the edge is on the rim.
    fn stroke_end_times(&self) -> impl Iterator<Item = f64> + use<> {
        let start = self.is_first.then_some(0.0);
        let finish = self.blade.finished.then_some(1.0);
        start.into_iter().chain(finish)
    }

    /// Where the edge, held still at time 0 or 1, ends in a tet or pierces its faces.
    pub fn edge_points_in(&self, tet: TetId, time: f64) -> impl Iterator<Item = Blend> + '_ {
        debug_assert!(time == 0.0 || time == 1.0);
        let [a, b] = self.blade.edge_at(time);
        let corners = self.mesh.corners(tet);
        let points = corners.map(|corner| position_at(self.path(corner), time));
        let tips = [a, b]
            .into_iter()
            .filter_map(move |tip| blend_if_inside(corners, tet_weights(tip, points)?));
        let pierced = tet.faces().into_iter().filter_map(move |face| {
            let (along, weights) = ray_triangle(a, b - a, face.corners().map(|i| points[i]))?;
            if along <= 1.0 {
                blend_if_inside(self.mesh.face_corners(face), weights)
            } else {
                None
            }
        });
        tips.chain(pierced)
    }

    /// The first point at which a tip of the blade passes through a moving face.
    fn point_pierced(&self, tip: Path, face: [ParticleId; 3]) -> Option<Blend> {
        let [p, q, r] = face.map(|corner| self.path(corner));
        coplanar_times([p, q, r, tip]).find_map(|time| {
            let triangle = [p, q, r].map(|path| position_at(path, time));
            blend_if_inside(face, triangle_weights(position_at(tip, time), triangle))
        })
    }

    /// The swept surface's frame at a crossing. Its columns are the blade's edge, the edge's motion
    /// relative to the flesh at `point`, and their unit normal.
    pub fn frame_at(&self, crossing: Crossing, point: &Blend) -> DMat3 {
        let [a, b] = self.blade.edge_at(crossing.time);
        let on_blade = |[a, b]: [DVec3; 2]| a.lerp(b, crossing.along_blade);
        let blade_motion = on_blade(self.blade.after) - on_blade(self.blade.before);
        let [from, to] = self.path_of(point);
        let motion = blade_motion - (to - from);
        DMat3::from_cols(b - a, motion, (b - a).cross(motion).normalize_or_zero())
    }
}

impl Blade {
    /// Whether the edge passes through the segment between two moving points.
    pub(crate) fn crosses(&self, ends: [Path; 2]) -> bool {
        self.crossing(ends).is_some()
    }

    fn crossing(&self, [start, end]: [Path; 2]) -> Option<Crossing> {
        let paths = [self.tip_path(0), self.tip_path(1), start, end];
        coplanar_times(paths).find_map(|time| {
            // The two lines are now in one plane, so they meet unless they are parallel.
            let [a, b] = self.edge_at(time);
            let p = position_at(start, time);
            let q = position_at(end, time);
            let normal = (b - a).cross(q - p);
            let are_parallel = normal.length_squared()
                <= PARALLEL_SINE_SQUARED * a.distance_squared(b) * p.distance_squared(q);
            let along_blade = (p - a).cross(q - p).dot(normal) / normal.length_squared();
            let along_segment = (p - a).cross(b - a).dot(normal) / normal.length_squared();

            let is_within = |along: f64| (-SLACK..=1.0 + SLACK).contains(&along);
            let meets = !are_parallel && is_within(along_blade) && is_within(along_segment);
            meets.then(|| Crossing {
                time,
                along_blade,
                along_segment: along_segment.clamp(0.0, 1.0),
            })
        })
    }
}

pub(super) fn position_at([from, to]: Path, time: f64) -> DVec3 {
    from.lerp(to, time)
}

/// The point with these barycentric weights, if it is in the triangle or tet.
fn blend_if_inside<const N: usize>(corners: [ParticleId; N], weights: [f64; N]) -> Option<Blend> {
    let is_inside = weights.iter().all(|&weight| weight >= -SLACK);
    is_inside.then(|| Blend::new(corners.into_iter().zip(weights)))
}

/// The times at which four moving points pass through one plane, in order.
fn coplanar_times([origin, others @ ..]: [Path; 4]) -> impl Iterator<Item = f64> {
    // Seen from the first point, the others are at u + t du, v + t dv and w + t dw. They are in a
    // plane with it when their triple product is zero, and that is a cubic in t.
    let [u, v, w] = others.map(|path| path[0] - origin[0]);
    let [du, dv, dw] = others.map(|path| path[1] - path[0] - (origin[1] - origin[0]));
    let constant = u.cross(v);
    let linear = u.cross(dv) + du.cross(v);
    let quadratic = du.cross(dv);
    let cubic = Cubic {
        c0: constant.dot(w),
        c1: constant.dot(dw) + linear.dot(w),
        c2: linear.dot(dw) + quadratic.dot(w),
        c3: quadratic.dot(dw),
    };

    // Points that never leave one plane have roots made of rounding.
    let size = (u.length() + du.length()) * (v.length() + dv.length()) * (w.length() + dw.length());
    let varies = cubic.c1.abs() + cubic.c2.abs() + cubic.c3.abs() > ROUNDING * size;
    cubic
        .monotonic_spans(-SLACK, 1.0 + SLACK)
        .into_iter()
        .filter(move |&span| varies && cubic.changes_sign(span))
        .map(move |span| cubic.root_in(span))
}

/// The polynomial c0 + c1 t + c2 t² + c3 t³.
#[derive(Clone, Copy)]
struct Cubic {
    c0: f64,
    c1: f64,
    c2: f64,
    c3: f64,
}

impl Cubic {
    fn is_negative_at(self, t: f64) -> bool {
        self.c0 + t * (self.c1 + t * (self.c2 + t * self.c3)) < 0.0
    }

    fn changes_sign(self, [low, high]: [f64; 2]) -> bool {
        self.is_negative_at(low) != self.is_negative_at(high)
    }

    /// Divides a range at the turning points, so that each part has one root at most. A part is
    /// empty where a turning point is missing or out of range.
    fn monotonic_spans(self, first: f64, last: f64) -> [[f64; 2]; 3] {
        // These are the derivative's roots, by the form of the quadratic formula that does not cancel.
        let Self { c1, c2, c3, .. } = self;
        let q = -(c2 + (c2 * c2 - 3.0 * c3 * c1).sqrt().copysign(c2));
        let in_range = |turn: f64| {
            if turn.is_nan() {
                last
            } else {
                turn.clamp(first, last)
            }
        };
        let a = in_range(q / (3.0 * c3));
        let b = in_range(c1 / q);
        [[first, a.min(b)], [a.min(b), a.max(b)], [a.max(b), last]]
    }

    /// Finds by bisection the root in a span over which the sign changes.
    fn root_in(self, [mut low, mut high]: [f64; 2]) -> f64 {
        debug_assert!(low <= high);
        debug_assert!(self.changes_sign([low, high]));
        let starts_negative = self.is_negative_at(low);
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            if self.is_negative_at(middle) == starts_negative {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }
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
