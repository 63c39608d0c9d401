//! A blade's movement, and the ways that it can cut.

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::mesh::MAX_COORDINATE;
use crate::mesh::geometry::closest_on_triangle;

/// Two directions span no area if the sine of their angle is at most this, which is only rounding.
const MIN_SINE: f64 = 1e-9;

/// How a blade parts the flesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CutMode {
    /// Makes new faces on the surface that the blade swept.
    #[default]
    Exact,
    /// Unglues the faces nearest that surface. It adds no tets, and the cut is as rough as the mesh.
    Split,
    /// Removes the tets that the blade touches.
    Remove,
}

/// The move of a straight cutting edge from one place to another.
///
/// A sweep that starts exactly where an earlier one ended carries on that stroke, and allows for
/// how the flesh has moved in between.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut world = World::default();
/// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
/// // An edge along Z comes down through the cube, over four frames.
/// let stroke = Blade::sweep([[0.05, 0.2, -1.0], [0.05, 0.2, 1.0]], [[0.05, -0.2, -1.0], [0.05, -0.2, 1.0]]);
/// for frame in 0..4 {
///     world.cut(&stroke.part(frame, 4), CutMode::Exact);
///     world.step();
/// }
/// assert_eq!(world.body(id).piece_count(), 2);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Blade {
    pub(crate) before: [DVec3; 2],
    pub(crate) after: [DVec3; 2],
    pub(crate) finished: bool,
    pub(crate) snap: Option<f64>,
    pub(crate) push: f64,
}

impl Blade {
    /// The edge moves from `before` to `after`. Each gives its two ends, in the same order.
    pub fn sweep(before: [impl Into<DVec3>; 2], after: [impl Into<DVec3>; 2]) -> Self {
        Self {
            before: before.map(Into::into),
            after: after.map(Into::into),
            finished: true,
            snap: None,
            push: 0.0,
        }
    }

    /// Says that another sweep will follow. An exact cut then trails the edge by up to a tet, rather
    /// than adding particles wherever each frame happens to leave it.
    pub fn unfinished(self) -> Self {
        Self {
            finished: false,
            ..self
        }
    }

    /// Has an exact cut join any earlier one that is within this many metres, instead of shaving a film
    /// off its wall or leaving a thread between the two. With 0 it joins only what the mesh cannot tell apart.
    /// A distance that is negative or not a number is ignored.
    ///
    /// Without this, the distance is about a third of the mesh's edge where a tip of the blade is in the flesh,
    /// and a twentieth where the blade goes right through.
    pub fn snap(self, distance: f64) -> Self {
        Self {
            snap: Some(distance),
            ..self
        }
    }

    /// Has the pieces that it frees move apart at this many metres a second. Momentum is kept.
    pub fn push(self, speed: f64) -> Self {
        Self {
            push: speed,
            ..self
        }
    }

    /// Part `index` of this sweep, divided into `count` equal ones: one for each frame, say.
    pub fn part(&self, index: u32, count: u32) -> Self {
        let at = |step: u32| match step {
            0 => self.before,
            _ if step >= count => self.after,
            _ => self.edge_at(f64::from(step) / f64::from(count)),
        };
        let next = index.saturating_add(1);
        Self {
            before: at(index),
            after: at(next),
            finished: self.finished && next >= count,
            ..*self
        }
    }

    /// As [`part`](Self::part), for a stroke whose edge passes through other places on its way. Each part is as
    /// long as the others, and is one sweep for each straight stretch of it.
    ///
    /// ```
    /// # use tetskin::{glam::{DVec3, dvec3}, mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([6; 3]).build()?, Material::default())?);
    /// // An upright edge goes once round a circle, and cuts out a plug.
    /// let edge = |step: u32| {
    ///     let (sin, cos) = (f64::from(step) * 15.0).to_radians().sin_cos();
    ///     [1.0, -1.0].map(|y| dvec3(0.06 * cos, y, 0.06 * sin))
    /// };
    /// let places: Vec<_> = (1..24).map(edge).collect();
    /// for sweep in Blade::sweep(edge(0), edge(0)).part_via(&places, 0, 1) {
    ///     world.cut(&sweep, CutMode::Exact);
    /// }
    /// assert_eq!(world.body(id).piece_count(), 2);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn part_via(&self, places: &[[DVec3; 2]], index: u32, count: u32) -> Vec<Self> {
        if places.is_empty() {
            return vec![self.part(index, count)];
        }
        let stretches = self.stretches_via(places);
        let total: f64 = stretches.iter().map(Self::travel).sum();
        let distance_at = |step: u32| total * (f64::from(step) / f64::from(count.max(1))).min(1.0);
        let next = index.saturating_add(1);
        let first = distance_at(index);
        let last = if next >= count {
            f64::INFINITY
        } else {
            distance_at(next)
        };

        let mut sweeps = Vec::new();
        let mut start = 0.0;
        for stretch in stretches {
            let end = start + stretch.travel();
            let edge_at = |distance: f64| match (distance - start) / stretch.travel() {
                _ if distance >= end => stretch.after,
                share if share > 0.0 => stretch.edge_at(share),
                _ => stretch.before,
            };
            if start < end && start < last && end > first {
                sweeps.push(Self {
                    before: edge_at(first),
                    after: edge_at(last),
                    finished: false,
                    ..*self
                });
            }
            start = end;
        }
        if let Some(sweep) = sweeps.last_mut().filter(|_| next >= count) {
            sweep.finished = self.finished;
        }
        sweeps
    }

    /// The moves from each place of the edge to the next.
    pub(crate) fn stretches_via(&self, places: &[[DVec3; 2]]) -> Vec<Self> {
        let starts = [&self.before].into_iter().chain(places);
        let ends = places.iter().chain([&self.after]);
        let stretch = |(&before, &after)| Self {
            before,
            after,
            ..*self
        };
        starts.zip(ends).map(stretch).collect()
    }

    /// The mean of the distances that its tips go.
    fn travel(&self) -> f64 {
        (self.before[0].distance(self.after[0]) + self.before[1].distance(self.after[1])) / 2.0
    }

    /// The edge's two ends at a time from 0 to 1.
    pub(super) fn edge_at(&self, time: f64) -> [DVec3; 2] {
        [0, 1].map(|end| self.before[end].lerp(self.after[end], time))
    }

    /// Where one end of the edge, 0 or 1, is before and after.
    pub(super) fn tip_path(&self, end: usize) -> [DVec3; 2] {
        [self.before[end], self.after[end]]
    }

    /// The swept surface's unit normal, from the mean edge and the mean motion, or zero if it has none.
    pub(super) fn normal(&self) -> DVec3 {
        let [a, b] = self.before;
        let [c, d] = self.after;
        (b - a + d - c).cross(c - a + d - b).normalize_or_zero()
    }

    /// How far a point is from the swept surface, taken as two triangles.
    pub(super) fn distance_to(&self, point: DVec3) -> f64 {
        let [a, b] = self.before;
        let [d, c] = self.after;
        let distance = |triangle| closest_on_triangle(point, triangle).distance(point);
        distance([a, b, c]).min(distance([a, c, d]))
    }

    /// Fails if a number is out of range. Such a blade cuts nothing, or has that number ignored.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.is_in_range(),
            "the ends of the blade must be finite, and within {MAX_COORDINATE:e} m"
        );
        for (key, value) in [("snap", self.snap.unwrap_or(0.0)), ("push", self.push)] {
            ensure!(
                value >= 0.0 && value.is_finite(),
                "`{key}` must be finite and at least 0, not {value}"
            );
        }
        Ok(())
    }

    /// Whether every corner is within the range of coordinates. Further out, rounding leaves the
    /// swept surface no definite place among the particles.
    pub(crate) fn is_in_range(&self) -> bool {
        self.before
            .iter()
            .chain(&self.after)
            .all(|end| end.abs().cmple(DVec3::splat(MAX_COORDINATE)).all())
    }

    /// Whether the edge sweeps a surface, rather than staying on one line.
    pub(crate) fn has_area(&self) -> bool {
        let [a, b] = self.before;
        let [c, d] = self.after;
        let spans = |u: DVec3, v: DVec3| u.cross(v).length() > MIN_SINE * u.length() * v.length();
        spans(b - a, c - a) || spans(b - a, d - a) || spans(d - c, a - c)
    }
}
