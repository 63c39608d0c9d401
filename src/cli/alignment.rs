//! The flags that move a model onto a mesh.

use glam::{DAffine3, DVec3};

use super::upright::Upright;
use crate::error::{Result, ensure};
use crate::scene::placement;

#[derive(clap::Args)]
pub(super) struct Alignment {
    #[command(flatten)]
    upright: Upright,
    /// Moves the model, after scaling and turning it
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    position: Option<DVec3>,
    /// Turns the model about X, then Y, then Z, in degrees
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    rotation: Option<DVec3>,
    /// Scales the model about its origin
    #[arg(
        long,
        value_name = "S",
        default_value_t = 1.0,
        allow_negative_numbers = true
    )]
    scale: f64,
}

impl Alignment {
    pub fn transform(&self) -> Result<DAffine3> {
        ensure!(
            self.scale > 0.0 && self.scale.is_finite(),
            "--scale must be finite and above 0, not {}",
            self.scale
        );
        let rotation = self.rotation.unwrap_or_default();
        let position = self.position.unwrap_or_default();
        Ok(placement(self.scale, rotation, position) * self.upright.transform())
    }
}

/// Reads `X,Y,Z` as three finite numbers.
pub(super) fn parse_vector(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|number| number.trim().parse().ok())
        .collect();
    let vector = numbers
        .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok())
        .map(DVec3::from);
    vector
        .filter(|vector| vector.is_finite())
        .ok_or("expected three numbers, such as 90,0,0")
}
