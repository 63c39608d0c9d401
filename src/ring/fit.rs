//! Finding a ring's size and place from the limb that it is to go around.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::section::{Circle, Section, WeldedSurface};
use super::settings::Ring;
use crate::error::{Result, ensure};
use crate::mesh::geometry::ray_triangle;

/// The radius of a ring that has no limb to measure.
const IDLE_RADIUS: f64 = 0.04;
/// How many axes are tried under a point of the skin, spread over half a turn about its normal.
const TRIAL_AXES: u32 = 12;
/// The steps of the search for the best axis, roughly in radians. They shrink so that it settles.
const TILTS: [f64; 8] = [0.3, 0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02];
/// A hit nearer than this share of the furthest is the face that the ray started from.
const SELF_HIT_SHARE: f64 = 1e-6;

impl Ring {
    /// A ring that takes the share `squeeze` off the radius of the limb that is around `position`.
    pub(crate) fn squeezing(
        surface: WeldedSurface,
        position: DVec3,
        axis: DVec3,
        squeeze: f64,
    ) -> Result<Self> {
        ensure!(
            (0.0..1.0).contains(&squeeze),
            "`squeeze` must be at least 0 and below 1, not {squeeze}"
        );
        let probe = Self::new(position, axis, 1.0);
        probe.check_place()?;
        let radius = Section::of(surface, probe.frame(), 0.0).map_or(IDLE_RADIUS, |section| {
            section.circle().radius * (1.0 - squeeze)
        });
        Ok(Self::new(position, axis, radius))
    }
}

/// A place where a ring could sit on a limb.
pub(super) struct Seat {
    pub center: DVec3,
    pub axis: DVec3,
    /// The radius of a circle that is as long as the way around the limb.
    radius: f64,
}

impl Seat {
    /// The shortest way around the limb under a point of the skin.
    pub fn under(surface: WeldedSurface, point: DVec3, outward: DVec3) -> Option<Self> {
        let inside = point - outward * thickness_under(surface, point, outward)? / 2.0;
        let across = outward.any_orthonormal_vector();
        let axes = (0..TRIAL_AXES).map(|step| {
            let angle = PI * f64::from(step) / f64::from(TRIAL_AXES);
            DQuat::from_axis_angle(outward, angle) * across
        });
        Self::best_of(surface, inside, axes)
    }

    /// The shortest way around the limb that has the point `inside`. The search starts from the best of these
    /// axes, and tilts it wherever that helps.
    pub fn best_of(
        surface: WeldedSurface,
        inside: DVec3,
        axes: impl Iterator<Item = DVec3>,
    ) -> Option<Self> {
        let mut best = axes
            .filter_map(|axis| Self::measure(surface, inside, axis))
            .min_by(|a, b| a.radius.total_cmp(&b.radius))?;
        for tilt in TILTS {
            let axis = best.axis;
            let (u, v) = axis.any_orthonormal_pair();
            for toward in [u, -u, v, -v] {
                if let Some(tilted) =
                    Self::measure(surface, inside, (axis + toward * tilt).normalize())
                    && tilted.radius.total_cmp(&best.radius).is_lt()
                {
                    best = tilted;
                }
            }
        }
        // The axis could point either way, so its largest component is made positive.
        best.axis *= best.axis[best.axis.abs().max_position()].signum();
        Some(best)
    }

    /// The seat in the plane through `inside` that is across `axis`, if skin goes around that point there.
    fn measure(surface: WeldedSurface, inside: DVec3, axis: DVec3) -> Option<Self> {
        let frame = Ring::new(inside, axis, 1.0).frame();
        let Circle { center, radius } = Section::of(surface, frame, 0.0)?.circle();
        Some(Self {
            center: frame.transform_point3(DVec3::new(center.x, 0.0, center.y)),
            axis,
            radius,
        })
    }
}

/// How far it is from a point of the skin, straight through the flesh, to the other side.
fn thickness_under(surface: WeldedSurface, point: DVec3, outward: DVec3) -> Option<f64> {
    let depth_of = |corners: &[u32; 3]| {
        let triangle = corners.map(|corner| surface.points[corner as usize]);
        let (depth, ..) = ray_triangle(point, -outward, triangle)?;
        Some(depth)
    };
    let depths: Vec<_> = surface.triangles.iter().filter_map(depth_of).collect();
    let least = SELF_HIT_SHARE * depths.iter().copied().fold(0.0, f64::max);
    depths
        .into_iter()
        .filter(|&depth| depth > least)
        .min_by(f64::total_cmp)
}
