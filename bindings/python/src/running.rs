//! Stepping a world, and cutting it.

use std::time::Instant;

use pyo3::prelude::*;
use tetskin::glam::DVec3;
use tetskin::{Blade, Item, Ray};

use crate::arrays::{self, Object};
use crate::body::Body;
use crate::error::{Result, check_not_negative, fail};
use crate::handle::Handle;
use crate::keys::choice;
use crate::record::Record;
use crate::threads::SIGNAL_INTERVAL;
use crate::world::{State, World};

impl State {
    /// Takes steps until they are done or it is time to look for signals, and says how many.
    fn step_a_while(&mut self, frames: i64) -> Result<i64> {
        let start = Instant::now();
        let mut taken = 0;
        while taken < frames && start.elapsed() < SIGNAL_INTERVAL {
            self.scene.step();
            self.events.extend_from_slice(self.scene.world.events());
            self.record()?;
            taken += 1;
        }
        Ok(taken)
    }
}

fn edge(value: &Object, name: &str) -> Result<[DVec3; 2]> {
    let ends = arrays::points(value, name, 2)?;
    Ok([ends[0], ends[1]])
}

#[pymethods]
impl World {
    /// Takes so many steps. Ctrl+C stops it between two of them, and it can go on from there.
    #[pyo3(signature = (frames = 1))]
    fn step(&self, py: Python, frames: i64) -> Result<()> {
        if frames < 0 {
            fail!("`frames` must be at least 0, not {frames}");
        }
        self.state(py)?.events.clear();
        let mut left = frames;
        while left > 0 {
            left -= self.work(py, |state| state.step_a_while(left))?;
            py.check_signals()?;
        }
        Ok(())
    }

    /// Takes the whole steps that fit in so many seconds of real time, keeps the rest for the next call, and says
    /// how many it took. A machine that cannot keep up sees slow motion.
    fn advance(&self, py: Python, seconds: f64) -> Result<u32> {
        check_not_negative("seconds", seconds)?;
        self.work(py, |state| {
            let taken = state.scene.advance(seconds);
            state.events = state.scene.world.events().to_vec();
            state.record()?;
            Ok(taken)
        })
    }

    /// Cuts all that an edge sweeps from `before` to `after`, each its two ends, and gives the bodies that it changed.
    ///
    /// `mode` is "exact", "split" or "remove". Pass finished=False when the stroke goes on in the next frame.
    /// `snap` and `push` are those of a scene's [[cut]]. Tough flesh is cut only after the next step.
    #[pyo3(signature = (before, after, mode = "exact", *, finished = true, snap = None, push = 0.0, bodies = None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn cut<'py>(
        slf: &Bound<'py, Self>,
        before: &Object,
        after: &Object,
        mode: &str,
        finished: bool,
        snap: Option<f64>,
        push: f64,
        bodies: Option<Vec<Bound<Body>>>,
    ) -> Result<Vec<Object<'py>>> {
        let mode = choice("mode", mode)?;
        let mut blade = Blade::sweep(edge(before, "before")?, edge(after, "after")?).push(push);
        if let Some(snap) = snap {
            blade = blade.snap(snap);
        }
        if !finished {
            blade = blade.unfinished();
        }
        blade.check()?;
        let mut chosen = Vec::new();
        for body in bodies.iter().flatten() {
            // This fails if the body has been removed, or is in another world.
            body.get().handle.number_in(slf.py(), slf.get())?;
            chosen.push(body.get().id);
        }
        let cuts_all = bodies.is_none();
        let cuts = slf.get().work(slf.py(), |state| {
            state.blade = Some(blade);
            Ok(state
                .scene
                .world
                .cut_where(&blade, mode, |id| cuts_all || chosen.contains(&id)))
        })?;
        cuts.iter()
            .map(|&(id, _)| Handle::of(slf, Item::Body(id)))
            .collect()
    }

    /// In newtons, with which tough flesh resisted the latest `cut` in the last step.
    #[getter]
    fn blade_force<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let state = self.state(py)?;
        let force = state
            .blade
            .map(|blade| state.scene.world.blade_force(&blade));
        drop(state);
        Ok(arrays::vector(py, force.unwrap_or_default()))
    }

    /// Where a ray first meets a body's boundary, or None.
    fn raycast<'py>(
        slf: &Bound<'py, Self>,
        origin: &Object,
        direction: &Object,
    ) -> Result<Option<Object<'py>>> {
        let py = slf.py();
        let ray = Ray {
            origin: arrays::point(origin, "origin")?,
            direction: arrays::point(direction, "direction")?,
        };
        let Some((id, hit)) = slf
            .get()
            .work(py, |state| Ok(state.scene.world.raycast(ray)))?
        else {
            return Ok(None);
        };
        let record = Record::new(py);
        record.set("body", Handle::of(slf, Item::Body(id))?)?;
        record.set("distance", hit.distance)?;
        record.set("point", arrays::vector(py, hit.point))?;
        record.set("normal", arrays::vector(py, hit.normal))?;
        record.finish("Hit").map(Some)
    }
}
