//! What a scene does at set frames. It keeps no state, so rewinding the world rewinds it.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::{Blade, BodyId, CutMode, FRAME, PinId, World};

#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    pub pins: Vec<ScriptedPin>,
    pub cuts: Vec<ScriptedCut>,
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
pub(super) struct ScriptedCut {
    pub frame: u64,
    pub frames: u32,
    pub blade: Blade,
    pub mode: CutMode,
}

#[derive(Clone, Debug)]
pub(super) enum Motion {
    Steady(DVec3),
    /// Frames in rising order, with the offset at each. It starts from no offset at frame 0.
    Path(Vec<(f64, DVec3)>),
}

impl Motion {
    fn offset(&self, frame: f64) -> DVec3 {
        match self {
            Self::Steady(velocity) => *velocity * frame * FRAME,
            Self::Path(keys) => {
                let (past, coming) = keys.split_at(keys.partition_point(|key| key.0 <= frame));
                let (start, from) = past.last().copied().unwrap_or((0.0, DVec3::ZERO));
                coming.first().map_or(from, |&(end, to)| from.lerp(to, (frame - start) / (end - start)))
            }
        }
    }
}

impl Timeline {
    /// Does what is due before the world's next step.
    pub fn apply(&self, world: &mut World) {
        let frame = world.frame();
        for cut in &self.cuts {
            if let Some(part) = frame.checked_sub(cut.frame).filter(|&part| part < cut.frames.into()) {
                world.cut(&cut.blade.part(part as u32, cut.frames), cut.mode);
            }
        }
        for scripted in &self.pins {
            let Some(body) = world.get_mut(scripted.body) else { continue };
            if scripted.until.is_some_and(|until| frame >= until) {
                body.release_pin(scripted.pin);
            } else {
                body.move_pin(scripted.pin, scripted.motion.offset(frame as f64 + 1.0));
            }
        }
    }

    pub fn forces(&self, world: &World) -> BTreeMap<&str, DVec3> {
        let mut forces = BTreeMap::new();
        for scripted in &self.pins {
            if let Some(name) = &scripted.name {
                let force = world.get(scripted.body).map(|body| body.pin_force(scripted.pin));
                *forces.entry(name.as_str()).or_default() += force.unwrap_or_default();
            }
        }
        forces
    }
}
