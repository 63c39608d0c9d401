//! Finding a ring's size and place from the limb that it is to go around.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::{Ring, Section, Sheet};
use crate::Result;
use crate::error::ensure;
use crate::mesh::geometry::ray_triangle;

/// For a ring that has no limb to go by.
const IDLE_RADIUS: f64 = 0.04;

impl Ring {
    /// Takes this share off the radius of the limb that is around `position`.
    pub(crate) fn squeezing(
        sheet: Sheet,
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
        let section = Section::of(sheet, probe.frame(), 0.0);
        Ok(Self::new(
            position,
            axis,
            section.map_or(IDLE_RADIUS, |section| section.circle().1 * (1.0 - squeeze)),
        ))
    }

    /// The centre and axis of the shortest way around the limb under a point of the skin.
    pub(crate) fn seat_under(sheet: Sheet, point: DVec3, outward: DVec3) -> Option<(DVec3, DVec3)> {
        let corners = sheet
            .triangles
            .iter()
            .map(|corners| corners.map(|point| sheet.points[point as usize]));
        let depths: Vec<_> = corners
            .filter_map(|corners| Some(ray_triangle(point, -outward, corners)?.0))
            .collect();
        let least = 1e-6 * depths.iter().copied().fold(0.0, f64::max);
        let thickness = depths
            .into_iter()
            .filter(|&depth| depth > least)
            .min_by(f64::total_cmp)?;
        let across = outward.any_orthonormal_vector();
        let axes = (0..12)
            .map(|step| DQuat::from_axis_angle(outward, PI * f64::from(step) / 12.0) * across);
        Self::seat_among(sheet, point - outward * thickness / 2.0, axes)
    }

    /// The same, for a point inside the limb: from the best of these axes, tilted for as long as that helps.
    pub(crate) fn seat_among(
        sheet: Sheet,
        inside: DVec3,
        axes: impl Iterator<Item = DVec3>,
    ) -> Option<(DVec3, DVec3)> {
        let measure = |axis: DVec3| {
            let frame = Self::new(inside, axis, 1.0).frame();
            let (center, radius) = Section::of(sheet, frame, 0.0)?.circle();
            Some((
                radius,
                frame.transform_point3(DVec3::new(center.x, 0.0, center.y)),
                axis,
            ))
        };
        let shorter = |a: &(f64, _, _), b: &(f64, _, _)| a.0.total_cmp(&b.0);
        let mut best = axes.filter_map(measure).min_by(shorter)?;
        for tilt in [0.3, 0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02] {
            let (u, v) = best.2.any_orthonormal_pair();
            let tilted = [u, -u, v, -v].map(|way| (best.2 + way * tilt).normalize());
            best = [best]
                .into_iter()
                .chain(tilted.into_iter().filter_map(measure))
                .min_by(shorter)?;
        }
        let (_, center, axis) = best;
        Some((center, axis * axis[axis.abs().max_position()].signum()))
    }
}
