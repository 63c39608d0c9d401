//! The `mesh`, `up` and `scale` keys, which colliders and props share.

use glam::DVec3;

use super::source::Source;
use super::values::check_positive;
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::placing::placement;
use crate::scene::up::Up;
use crate::surface::Surface;

/// Loads a model, stands it upright and scales it, and tells the scene of its files and warnings.
pub(super) fn load(
    name: &str,
    up: Option<Up>,
    scale: Option<f64>,
    scene: &mut Scene,
    source: &Source,
) -> Result<Surface> {
    let mut model = source.model(name).map_err(|error| error.at("`mesh`"))?;

    let scale = check_positive("scale", scale.unwrap_or(1.0))?;
    let upright = up.unwrap_or_default().to_upright();
    model
        .transform(placement(scale, DVec3::ZERO, DVec3::ZERO) * upright)
        .map_err(|error| error.at("`scale`"))?;

    scene.inputs.extend(model.files.iter().cloned());
    for warning in model.warnings() {
        scene.warnings.push(format!("{name}: {warning}"));
    }
    Ok(model)
}
