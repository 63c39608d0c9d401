//! How a scene is lit, and what is behind it.

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::surface::Environment;

/// In stops, either way. Nothing is left to see beyond it.
const MAX_EXPOSURE: f64 = 20.0;

/// A scene file's `[lighting]`. The default is a studio.
///
/// ```
/// let mut scene = tetskin::Scene::open("slices")?;
/// scene.lighting.sun = Some([0.0, 0.3, -1.0].into()); // From behind, so that thin flesh glows.
/// scene.lighting.exposure = 0.5;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The light from all around, which wet flesh reflects. `None` is the studio.
    pub environment: Option<Environment>,
    /// How far that is turned about Y, in degrees.
    pub turn: f64,
    /// A factor for its light.
    pub ambient: f64,
    /// The way to the one light that casts shadows. `None` is the brightest of the environment.
    pub sun: Option<DVec3>,
    /// A factor for that light.
    pub sun_strength: f64,
    /// In stops: each doubles the brightness.
    pub exposure: f64,
    /// Whether the environment is drawn behind the scene, in place of a dark haze.
    pub background: bool,
    /// Whether the floor is drawn, if the world has one.
    pub floor: bool,
    /// In linear RGB.
    pub floor_color: [f32; 3],
    /// Whether the floor has lines on it.
    pub grid: bool,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            environment: None,
            turn: 0.0,
            ambient: 1.0,
            sun: None,
            sun_strength: 1.0,
            exposure: 0.0,
            background: false,
            floor: true,
            floor_color: [0.135, 0.14, 0.155],
            grid: true,
        }
    }
}

impl Lighting {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.turn.is_finite(), "`turn` must be finite");
        for (key, factor) in [
            ("ambient", self.ambient),
            ("sun_strength", self.sun_strength),
        ] {
            ensure!(
                factor >= 0.0 && factor.is_finite(),
                "`{key}` must be finite and at least 0, not {factor}"
            );
        }
        ensure!(
            self.sun.is_none_or(|way| way.try_normalize().is_some()),
            "`sun` is a direction, and must not be zero"
        );
        ensure!(
            self.exposure.abs() <= MAX_EXPOSURE,
            "`exposure` must be from -{MAX_EXPOSURE} to {MAX_EXPOSURE} stops, not {}",
            self.exposure
        );
        Ok(())
    }
}
