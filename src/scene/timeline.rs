//! What a scene does at set frames. It keeps no state, so rewinding the world rewinds it.

use std::collections::BTreeMap;

use glam::DVec3;

use super::values::{Numbers, Vector};
use crate::error::ensure;
use crate::ring::RingMode;
use crate::{Blade, Body, BodyId, ColliderId, CutMode, FRAME, PinId, Result, RingId, World};

#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    pub pins: Vec<ScriptedPin>,
    pub colliders: Vec<ScriptedCollider>,
    pub cuts: Vec<ScriptedCut>,
    pub rings: Vec<ScriptedRing>,
}

#[derive(Clone, Debug)]
pub(super) struct ScriptedPin {
    pub name: Option<String>,
    pub body: BodyId,
    pub pin: PinId,
    pub motion: Motion,
    pub until: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct ScriptedCollider {
    pub name: Option<String>,
    pub collider: ColliderId,
    pub motion: Motion,
}

#[derive(Clone, Debug)]
pub(super) struct ScriptedCut {
    pub frame: u64,
    pub frames: u32,
    pub blade: Blade,
    pub mode: CutMode,
}

#[derive(Clone, Debug)]
pub(super) struct ScriptedRing {
    pub name: Option<String>,
    pub body: BodyId,
    pub ring: RingId,
    pub frame: u64,
    pub frames: u32,
    pub until: Option<u64>,
}

impl ScriptedRing {
    /// How far it is closed in this frame's step.
    pub fn progress(&self, frame: u64) -> f64 {
        let closed = (frame + 1).saturating_sub(self.frame) as f64 / f64::from(self.frames);
        if self.until.is_some_and(|until| frame >= until) {
            0.0
        } else {
            closed.min(1.0)
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Motion {
    Steady(DVec3),
    /// Frames in rising order, with the offset at each. It starts from no offset at frame 0.
    Path(Vec<(f64, DVec3)>),
}

impl Motion {
    pub fn read(velocity: Option<Vector>, path: Option<&[Numbers<4>]>) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::Steady(velocity.unwrap_or_default().into()));
        };
        ensure!(
            velocity.is_none(),
            "give a `path` or a `velocity`, not both"
        );
        let keys: Vec<_> = path
            .iter()
            .map(|Numbers([frame, offset @ ..])| (*frame, DVec3::from(*offset)))
            .collect();
        let rising = keys.is_sorted_by(|a, b| a.0 < b.0) && keys.iter().all(|key| key.0 >= 0.0);
        ensure!(rising, "the frames of a `path` must rise, from 0 or later");
        Ok(Self::Path(keys))
    }

    pub fn offset(&self, frame: f64) -> DVec3 {
        match self {
            Self::Steady(velocity) => *velocity * frame * FRAME,
            Self::Path(keys) => {
                let (past, coming) = keys.split_at(keys.partition_point(|key| key.0 <= frame));
                let (start, from) = past.last().copied().unwrap_or((0.0, DVec3::ZERO));
                coming.first().map_or(from, |&(end, to)| {
                    from.lerp(to, (frame - start) / (end - start))
                })
            }
        }
    }
}

impl Timeline {
    /// Does what is due before the world's next step.
    pub fn apply(&self, world: &mut World) {
        let frame = world.frame();
        for cut in &self.cuts {
            if let Some(part) = frame
                .checked_sub(cut.frame)
                .filter(|&part| part < cut.frames.into())
            {
                world.cut(&cut.blade.part(part as u32, cut.frames), cut.mode);
            }
        }
        for ScriptedCollider {
            collider, motion, ..
        } in &self.colliders
        {
            // By its stride, so that one which has been moved by hand carries on from there.
            let stride = motion.offset(frame as f64 + 1.0) - motion.offset(frame as f64);
            if let Some(collider) = world
                .collider_mut(*collider)
                .filter(|_| stride != DVec3::ZERO)
            {
                collider.move_to(collider.position() + stride);
            }
        }
        for scripted in &self.rings {
            world
                .get_mut(scripted.body)
                .into_iter()
                .for_each(|body| body.set_ring_progress(scripted.ring, scripted.progress(frame)));
        }
        for scripted in &self.pins {
            let Some(body) = world.get_mut(scripted.body) else {
                continue;
            };
            if scripted.until.is_some_and(|until| frame >= until) {
                body.release_pin(scripted.pin);
            } else {
                body.move_pin(scripted.pin, scripted.motion.offset(frame as f64 + 1.0));
            }
        }
    }

    pub fn tensions(&self, world: &World) -> BTreeMap<String, f64> {
        let mut tensions = BTreeMap::new();
        for (number, scripted) in self.rings.iter().enumerate() {
            let is_physical = |body: &&Body| {
                body.ring(scripted.ring)
                    .is_some_and(|ring| ring.mode == RingMode::Physical)
            };
            if let Some(body) = world.get(scripted.body).filter(is_physical) {
                let name = scripted
                    .name
                    .clone()
                    .unwrap_or_else(|| format!("ring{number}"));
                *tensions.entry(name).or_default() += body.ring_tension(scripted.ring);
            }
        }
        tensions
    }

    pub fn forces(&self, world: &World) -> BTreeMap<&str, DVec3> {
        let mut forces = BTreeMap::new();
        for scripted in &self.pins {
            if let Some(name) = &scripted.name {
                let force = world
                    .get(scripted.body)
                    .map(|body| body.pin_force(scripted.pin));
                *forces.entry(name.as_str()).or_default() += force.unwrap_or_default();
            }
        }
        for scripted in &self.colliders {
            if let Some(name) = &scripted.name {
                let force = world
                    .collider(scripted.collider)
                    .map(|collider| collider.force());
                *forces.entry(name.as_str()).or_default() += force.unwrap_or_default();
            }
        }
        forces
    }
}
