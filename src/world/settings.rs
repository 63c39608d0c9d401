//! What a world imposes on all its bodies.

use glam::DVec3;

use crate::Result;
use crate::error::ensure;
use crate::sim::Simd;

const MAX_GRAVITY: f64 = 1e6;
const MAX_SUBSTEPS: u32 = 10_000;

/// Change these with [`World::configure`](crate::World::configure).
///
/// ```
/// let mut world = tetskin::World::default();
/// world.configure(|settings| (settings.friction, settings.substeps) = (0.8, Some(40)))?;
/// assert!(world.configure(|settings| settings.friction = -1.0).is_err());
/// assert_eq!(world.settings().friction, 0.8);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// In metres a second squared.
    pub gravity: DVec3,
    /// The floor's height, if there is a floor.
    pub ground: Option<f64>,
    /// Coulomb's coefficient against the floor, colliders and flesh.
    pub friction: f64,
    /// Substeps in a step. `None` chooses them from the meshes and materials.
    pub substeps: Option<u32>,
    /// The most steps that one call of [`World::advance`](crate::World::advance) takes.
    pub max_steps: u32,
    /// The solver's instruction set. Results differ between them in the last digits.
    pub simd: Simd,
    /// Whether pieces that have been still for half a second are left out of the step, until something acts on them.
    pub sleep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: DVec3::new(0.0, -9.81, 0.0),
            ground: Some(0.0),
            friction: 0.5,
            substeps: None,
            max_steps: 4,
            simd: Simd::default(),
            sleep: true,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let Self {
            gravity,
            friction,
            max_steps,
            ..
        } = *self;
        let (ground, substeps) = (self.ground.unwrap_or(0.0), self.substeps.unwrap_or(1));
        ensure!(
            gravity.length() <= MAX_GRAVITY,
            "`gravity` must be at most {MAX_GRAVITY:e} m/s² long, not {:e}",
            gravity.length()
        );
        ensure!(ground.is_finite(), "`ground` must be finite, not {ground}");
        ensure!(
            friction >= 0.0 && friction.is_finite(),
            "`friction` must be finite and at least 0, not {friction}"
        );
        ensure!(
            (1..=MAX_SUBSTEPS).contains(&substeps),
            "`substeps` must be from 1 to {MAX_SUBSTEPS}, not {substeps}"
        );
        ensure!(max_steps > 0, "`max_steps` must be at least 1");
        Ok(())
    }
}
