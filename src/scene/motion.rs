//! How a scripted pin or collider moves.

use glam::{DQuat, DVec3};

use super::placing::turn;
use crate::error::{Result, ensure};
use crate::sim::shorter_turn;

/// An offset that changes with the frame: a scene file's `velocity` or `path`. The default stays
/// still.
///
/// As a script's `turning` it is in degrees: a `spin` about an axis in the world, or `turns` about X, then Y, then Z.
///
/// ```
/// use tetskin::Motion;
///
/// let slide = Motion::steady([0.1, 0.0, 0.0]);
/// let down_and_back = Motion::path([(30.0, [0.0, -0.02, 0.0]), (60.0, [0.0; 3])]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Motion {
    /// A constant velocity, in metres a second.
    Steady(DVec3),
    /// Keyframes whose frames rise, from 0 or later. The offset is linear between them, starting
    /// from none at frame 0, and is held after the last.
    Path(Vec<Keyframe>),
}

/// A point on a [`Motion::Path`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// When the offset is reached. It need not be a whole number.
    pub frame: f64,
    /// In metres, from where the object is at frame 0.
    pub offset: DVec3,
}

/// What errors call the two kinds of motion.
#[derive(Clone, Copy)]
pub(super) struct MotionKeys {
    pub steady: &'static str,
    pub path: &'static str,
}

impl MotionKeys {
    pub const MOVING: Self = Self {
        steady: "velocity",
        path: "a `path`",
    };
    pub const TURNING: Self = Self {
        steady: "spin",
        path: "`turns`",
    };
}

impl Keyframe {
    /// This offset at this frame.
    pub fn new(frame: f64, offset: impl Into<DVec3>) -> Self {
        Self {
            frame,
            offset: offset.into(),
        }
    }
}

impl Default for Motion {
    fn default() -> Self {
        Self::Steady(DVec3::ZERO)
    }
}

impl Motion {
    /// A constant velocity, in metres a second.
    pub fn steady(velocity: impl Into<DVec3>) -> Self {
        Self::Steady(velocity.into())
    }

    /// A path through these frames and offsets.
    pub fn path(keyframes: impl IntoIterator<Item = (f64, impl Into<DVec3>)>) -> Self {
        let keyframes = keyframes
            .into_iter()
            .map(|(frame, offset)| Keyframe::new(frame, offset));
        Self::Path(keyframes.collect())
    }

    pub(super) fn check(&self, keys: MotionKeys) -> Result<()> {
        let MotionKeys { steady, path } = keys;
        match self {
            Self::Steady(velocity) => {
                ensure!(
                    velocity.is_finite(),
                    "`{steady}` must be finite, not {velocity}"
                );
            }
            Self::Path(keys) => {
                let is_finite = |key: &Keyframe| key.frame.is_finite() && key.offset.is_finite();
                ensure!(
                    keys.iter().all(is_finite),
                    "the numbers in {path} must be finite"
                );
                let rises = keys.is_sorted_by(|a, b| a.frame < b.frame)
                    && keys.iter().all(|key| key.frame >= 0.0);
                ensure!(rises, "the frames of {path} must rise, from 0 or later");
            }
        }
        Ok(())
    }

    /// As a turning: the turn of this frame's step, as an axis that is as long as the angle in radians.
    pub(super) fn turn_in(&self, frame: u64, time_step: f64) -> DVec3 {
        if let Self::Steady(spin) = *self {
            return spin.map(f64::to_radians) * time_step;
        }
        if self.offset_after(frame, time_step) == self.offset_before(frame, time_step) {
            return DVec3::ZERO;
        }
        let after = self.rotation_before(frame.saturating_add(1), time_step);
        shorter_turn(after * self.rotation_before(frame, time_step).inverse())
    }

    /// As a turning: all that it has turned before this frame's step.
    pub(super) fn rotation_before(&self, frame: u64, time_step: f64) -> DQuat {
        let degrees = self.offset_before(frame, time_step);
        match self {
            Self::Steady(_) => DQuat::from_scaled_axis(degrees.map(f64::to_radians)),
            Self::Path(_) => turn(degrees),
        }
    }

    /// Whether its offset at a frame depends on how long frames are.
    pub(super) fn depends_on_time_step(&self) -> bool {
        matches!(self, Self::Steady(velocity) if *velocity != DVec3::ZERO)
    }

    /// How far it moves in this frame's step.
    pub(super) fn shift_in(&self, frame: u64, time_step: f64) -> DVec3 {
        self.offset_after(frame, time_step) - self.offset_before(frame, time_step)
    }

    /// The offset before this frame's step, had every step taken `time_step` seconds.
    pub(crate) fn offset_before(&self, frame: u64, time_step: f64) -> DVec3 {
        self.offset_at(frame as f64, time_step)
    }

    /// The offset after this frame's step.
    pub(super) fn offset_after(&self, frame: u64, time_step: f64) -> DVec3 {
        self.offset_at(frame as f64 + 1.0, time_step)
    }

    fn offset_at(&self, frame: f64, time_step: f64) -> DVec3 {
        match self {
            Self::Steady(velocity) => *velocity * frame * time_step,
            Self::Path(keys) => {
                let (past, coming) = keys.split_at(keys.partition_point(|key| key.frame <= frame));
                let from = past
                    .last()
                    .copied()
                    .unwrap_or(Keyframe::new(0.0, DVec3::ZERO));
                let Some(to) = coming.first() else {
                    return from.offset;
                };
                debug_assert!(from.frame < to.frame, "a checked path rises");
                // A blend of two equal offsets is not always equal to them.
                if from.offset == to.offset {
                    return from.offset;
                }
                let share = (frame - from.frame) / (to.frame - from.frame);
                from.offset.lerp(to.offset, share)
            }
        }
    }
}
