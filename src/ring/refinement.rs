//! The settings of the five stages that clean up a raw groove.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::mesh::MAX_COORDINATE;

/// The limit on every count of iterations or hops, which bounds the cost of a frame.
const MAX_ITERATIONS: f64 = 1000.0;
/// How many times higher Taubin smoothing may make a ripple, over all of its iterations.
const MAX_RIPPLE_GROWTH: f64 = 10.0;

/// The ripple that grows most is looked for in this many steps across the range of frequencies.
const FREQUENCY_STEPS: u32 = 40;

/// Which vertices the later stages may move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Volume {
    /// Those that the ring moved, and less and less those that are more edges away from them.
    #[default]
    Depth,
    /// All that are in the ring's box, even on surfaces that the ring does not grip, with a hard edge.
    Bounds,
    /// Only those that the ring moved.
    Off,
}

/// How the weight of [`Volume::Depth`] falls with the number of edges from the moved vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Curve {
    /// Steadily.
    Linear,
    /// Quickly at first.
    Quadratic,
    /// Slowly at both ends.
    #[default]
    Hermite,
}

/// How the surface is smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Smoothing {
    /// Each step toward the neighbours is followed by one away, which keeps the volume (Taubin 1995).
    #[default]
    Taubin,
    /// Only toward them, which shrinks the flesh.
    Laplacian,
    /// Not at all.
    Off,
}

/// The stages run in the order of these fields, which are also the keys of `[ring.refine]`.
///
/// ```
/// use tetskin::ring::{Ring, Smoothing, Volume};
///
/// let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04);
/// ring.refine.volume = Volume::Bounds;
/// ring.refine.smoothing = Smoothing::Laplacian;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a [ring.refine] table")]
#[non_exhaustive]
pub struct Refinement {
    /// Without it, no stage runs.
    pub enabled: bool,
    /// Which vertices the later stages may move.
    pub volume: Volume,
    /// How many edges away from the moved vertices the weight of [`Volume::Depth`] reaches 0.
    pub depth: u32,
    /// How that weight falls on the way to 0.
    pub curve: Curve,
    /// How much longer the box of [`Volume::Bounds`] is at the top.
    pub expand_top: f64,
    /// How much longer that box is at the bottom.
    pub expand_bottom: f64,
    /// Whether the groove's displacement diffuses outward. It needs [`Volume::Depth`].
    pub spread: bool,
    /// Whether the bulge's displacement diffuses too.
    pub spread_bulge: bool,
    /// Each iteration takes the displacement one edge further.
    pub spread_iterations: u32,
    /// How much diffuses in each iteration, from 0 to 1.
    pub spread_strength: f64,
    /// Whether the radii at each height along the axis are evened out.
    pub radial: bool,
    /// How far the radii are evened out, from 0 to 1. At 1 the limb becomes round.
    pub radial_blend: f64,
    /// The distance between the heights at which radii are averaged.
    pub slice_height: f64,
    /// How the surface is smoothed.
    pub smoothing: Smoothing,
    /// The number of smoothing steps, or of pairs of steps in Taubin's method.
    pub smoothing_iterations: u32,
    /// The step toward the neighbours, from 0 to 1.
    pub lambda: f64,
    /// Taubin's step away, from -1 to 0. It should be a little larger than `lambda`.
    pub mu: f64,
    /// Whether edges are drawn back toward their lengths without the ring.
    pub edge_length: bool,
    /// How hard edges are drawn back, from 0 to 1.
    pub edge_stiffness: f64,
    /// How many times edges are drawn back.
    pub edge_iterations: u32,
    /// The share of its length that an edge may gain or lose freely.
    pub edge_tolerance: f64,
}

impl Default for Refinement {
    fn default() -> Self {
        Self {
            enabled: true,
            volume: Volume::default(),
            depth: 10,
            curve: Curve::default(),
            expand_top: 0.01,
            expand_bottom: 0.01,
            spread: false,
            spread_bulge: false,
            spread_iterations: 10,
            spread_strength: 0.5,
            radial: true,
            radial_blend: 0.8,
            slice_height: 0.005,
            smoothing: Smoothing::default(),
            smoothing_iterations: 20,
            lambda: 0.5,
            mu: -0.53,
            edge_length: true,
            edge_stiffness: 0.8,
            edge_iterations: 5,
            edge_tolerance: 0.2,
        }
    }
}

impl Refinement {
    /// Fails if any setting is out of range.
    pub(super) fn check(&self) -> Result<()> {
        let check_count = |key, count: u32| check_range(key, count.into(), 0.0, MAX_ITERATIONS);
        check_range("depth", self.depth.into(), 1.0, MAX_ITERATIONS)?;
        check_range("expand_top", self.expand_top, 0.0, MAX_COORDINATE)?;
        check_range("expand_bottom", self.expand_bottom, 0.0, MAX_COORDINATE)?;
        check_count("spread_iterations", self.spread_iterations)?;
        check_range("spread_strength", self.spread_strength, 0.0, 1.0)?;
        check_range("radial_blend", self.radial_blend, 0.0, 1.0)?;
        check_range("slice_height", self.slice_height, 1e-9, MAX_COORDINATE)?;
        check_count("smoothing_iterations", self.smoothing_iterations)?;
        check_range("lambda", self.lambda, 0.0, 1.0)?;
        check_range("mu", self.mu, -1.0, 0.0)?;
        check_range("edge_stiffness", self.edge_stiffness, 0.0, 1.0)?;
        check_count("edge_iterations", self.edge_iterations)?;
        check_range("edge_tolerance", self.edge_tolerance, 0.0, 1.0)?;
        ensure!(
            self.smoothing != Smoothing::Taubin || self.ripple_growth() <= MAX_RIPPLE_GROWTH,
            "with this `lambda` and `mu`, so many `smoothing_iterations` would make ripples grow over tenfold"
        );
        Ok(())
    }

    /// The greatest factor by which all the iterations of Taubin smoothing multiply a ripple.
    fn ripple_growth(&self) -> f64 {
        // A pair of steps multiplies a ripple by (1 - λk)(1 - μk), where its frequency k is from 0 to 2.
        let gain = |k: f64| ((1.0 - self.lambda * k) * (1.0 - self.mu * k)).abs();
        let frequency_at = |step: u32| 2.0 * f64::from(step) / f64::from(FREQUENCY_STEPS);
        let frequencies = (0..=FREQUENCY_STEPS).map(frequency_at);
        let worst = frequencies.map(gain).fold(0.0, f64::max);
        worst.powf(self.smoothing_iterations.into())
    }
}

/// Fails, naming the setting `key`, unless its value is from `least` to `most`.
pub(super) fn check_range(key: &str, value: f64, least: f64, most: f64) -> Result<()> {
    ensure!(
        (least..=most).contains(&value),
        "`{key}` must be from {least} to {most}, not {value}"
    );
    Ok(())
}
