//! Where nodes are: an instance's placement, a local system, and cylindrical and spherical coordinates.

use glam::{DAffine3, DMat3, DVec3};

use super::cards::{fields, numbers};
use super::deck::Block;
use crate::error::{Error, Result};

/// Reads an `*INSTANCE`'s data: a translation, and then a turn in degrees about the line between two points.
pub(super) fn placement(instance: &Block) -> Result<DAffine3> {
    let mut placement = DAffine3::IDENTITY;
    instance.each_line(|line| {
        let fields = fields(line);
        let [x, y, z, to_x, to_y, to_z, degrees] = numbers(&fields)?;
        let from = DVec3::new(x, y, z);
        if fields.len() <= 3 {
            placement = DAffine3::from_translation(from) * placement;
        } else if degrees != 0.0 {
            let axis = direction(DVec3::new(to_x, to_y, to_z) - from)?;
            let turn = DAffine3::from_axis_angle(axis, degrees.to_radians());
            placement = DAffine3::from_translation(from)
                * turn
                * DAffine3::from_translation(-from)
                * placement;
        }
        Ok(())
    })?;
    Ok(placement)
}

/// Reads a `*SYSTEM`'s data: its origin, a point on its X axis, and a point in its XY plane. All are optional.
pub(super) fn local_system(system: &Block) -> Result<DAffine3> {
    let mut points = Vec::new();
    system.each_line(|line| {
        for coordinates in fields(line).chunks(3) {
            points.push(DVec3::from(numbers(coordinates)?));
        }
        Ok(())
    })?;
    frame(&points).map_err(|error| system.locate(error))
}

fn frame(points: &[DVec3]) -> Result<DAffine3> {
    let (origin, x, z) = match *points {
        [] => return Ok(DAffine3::IDENTITY),
        [origin] => return Ok(DAffine3::from_translation(origin)),
        [origin, on_x] => (origin, direction((on_x - origin).with_z(0.0))?, DVec3::Z),
        [origin, on_x, in_plane, ..] => {
            let x = direction(on_x - origin)?;
            (origin, x, direction(x.cross(in_plane - origin))?)
        }
    };
    Ok(DAffine3::from_mat3_translation(
        DMat3::from_cols(x, z.cross(x), z),
        origin,
    ))
}

/// A node's coordinates as x, y and z. `system` is its `*NODE`'s parameter, and angles are in degrees.
pub(super) fn rectangular(coordinates: [f64; 3], system: Option<&str>) -> DVec3 {
    let [radius, azimuth, third] = coordinates;
    let outward = || glam::DVec2::from_angle(azimuth.to_radians());
    match system {
        Some("c" | "C") => (outward() * radius).extend(third),
        Some("s" | "S") => {
            let (sin, cos) = third.to_radians().sin_cos();
            (outward() * cos).extend(sin) * radius
        }
        _ => coordinates.into(),
    }
}

fn direction(vector: DVec3) -> Result<DVec3> {
    vector
        .try_normalize()
        .ok_or_else(|| Error::invalid("its points give no axis"))
}
