//! The surface models that are compiled in.

use glam::DVec2;

use crate::error::Result;
use crate::scene::spelling::choose;
use crate::surface::Surface;

type Maker = fn() -> Surface;

const MODELS: [(&str, Maker); 3] = [
    ("bowl", bowl),
    ("peach", super::peach::model),
    ("rabbit", super::rabbit::model),
];

pub(in crate::scene) fn is_model(name: &str) -> bool {
    MODELS.iter().any(|&(own, _)| own == name)
}

pub(crate) fn model(name: &str) -> Result<Surface> {
    let make = choose("built-in model", name, &MODELS)?;
    Ok(make())
}

/// A bowl that stands on a flat foot at the origin. Lengths are in metres.
fn bowl() -> Surface {
    const FOOT_RADIUS: f64 = 0.07;
    const FOOT_THICKNESS: f64 = 0.01;
    // The wall is two arcs about one centre, which is above the foot's edge.
    const OUTER_RADIUS: f64 = 0.2;
    const INNER_RADIUS: f64 = 0.19;
    const STEPS: u32 = 12;
    const DEGREES_PER_STEP: f64 = 6.0;

    let wall = |radius: f64, step: u32| {
        let angle = (f64::from(step) * DEGREES_PER_STEP - 90.0).to_radians();
        DVec2::new(FOOT_RADIUS, OUTER_RADIUS) + DVec2::from_angle(angle) * radius
    };
    // The profile goes up the outside, over the rim and down the inside.
    let mut profile = vec![DVec2::ZERO];
    profile.extend((0..=STEPS).map(|step| wall(OUTER_RADIUS, step)));
    profile.extend((0..=STEPS).rev().map(|step| wall(INNER_RADIUS, step)));
    profile.push(DVec2::Y * FOOT_THICKNESS);
    Surface::revolved(&profile, 64)
}
