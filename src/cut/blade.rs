//! A blade's movement, and the ways that it can cut.

use glam::DVec3;

use crate::mesh::MAX_COORDINATE;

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
}

impl Blade {
    /// The edge moves from `before` to `after`. Each gives its two ends, in the same order.
    pub fn sweep(before: [impl Into<DVec3>; 2], after: [impl Into<DVec3>; 2]) -> Self {
        Self {
            before: before.map(Into::into),
            after: after.map(Into::into),
            finished: true,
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
        }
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
