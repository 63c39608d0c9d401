//! What is measured in each frame, for the report and the trace.

use std::io::Write;
use std::time::Instant;

use serde_json::json;

use crate::{FRAME, Scene};

/// A spreadsheet would take a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Default)]
pub(super) struct Log {
    step_ms: Vec<f64>,
    rebuild_ms: Vec<f64>,
    /// The trace's rows, less their frames and times.
    forces: Vec<Vec<f64>>,
}

impl Log {
    /// Steps the scene and rebuilds its skins.
    pub fn step(&mut self, scene: &mut Scene, is_traced: bool) {
        let timed = |work: fn(&mut Scene), scene: &mut Scene| {
            let start = Instant::now();
            work(scene);
            start.elapsed().as_secs_f64() * 1e3
        };
        self.step_ms.push(timed(Scene::step, scene));
        self.rebuild_ms
            .push(timed(|scene| scene.rebuild_skins().for_each(drop), scene));
        let row = || {
            scene
                .forces()
                .into_values()
                .flat_map(|force| force.to_array())
                .chain(scene.tensions().into_values())
        };
        self.forces.extend(is_traced.then(|| row().collect()));
    }

    pub fn summary(self) -> String {
        format!(
            "{} frames, at {:.2} ms a step",
            self.step_ms.len(),
            median(self.step_ms)
        )
    }

    pub fn report(self, scene: &Scene, threads: usize) -> serde_json::Value {
        let describe = |(_, body): (_, &crate::Body)| {
            json!({
                "particles": body.mesh().particle_count(),
                "tets": body.mesh().tet_count(),
                "boundary_triangles": body.mesh().boundary().count(),
                "pieces": body.piece_count(),
                "mass": body.mass(),
                "volume": body.volume(),
                "max_speed": body.max_speed(),
                "asleep": body.is_asleep(),
                "crumbs": body.crumbs().count,
                "crumb_mass": body.crumbs().mass,
            })
        };
        let forces = scene
            .forces()
            .into_iter()
            .map(|(name, force)| (name.to_owned(), json!(force.to_array())));
        json!({
            "format": 1,
            "frames": self.step_ms.len(),
            "substeps": scene.world.substeps(),
            "threads": threads,
            "simd": scene.world.settings().simd.name(),
            "step_ms_max": self.step_ms.iter().copied().fold(0.0, f64::max),
            "step_ms_median": median(self.step_ms),
            "rebuild_ms_median": median(self.rebuild_ms),
            "bodies": scene.world.bodies().map(describe).collect::<Vec<_>>(),
            "forces": forces.collect::<serde_json::Map<_, _>>(),
            "tensions": scene.tensions(),
        })
    }

    pub fn write_trace(&self, scene: &Scene, out: &mut dyn Write) -> std::io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let column = |name: &str, part: &str| {
            let is_blank = |c: char| c.is_whitespace() || c.is_control();
            let guard = if name
                .trim_start_matches(is_blank)
                .starts_with(FORMULA_STARTS)
            {
                "'"
            } else {
                ""
            };
            format!("{guard}{name}_{part}")
        };
        let forces = scene
            .forces()
            .into_keys()
            .flat_map(|name| ["x", "y", "z"].map(|axis| column(name, axis)));
        let columns = forces.chain(
            scene
                .tensions()
                .into_keys()
                .map(|name| column(&name, "tension")),
        );
        csv.write_record(
            ["frame".to_owned(), "time".to_owned()]
                .into_iter()
                .chain(columns),
        )?;
        // A saved scene starts part of the way along its timeline.
        for (frame, forces) in (scene.world.frame() - self.forces.len() as u64..).zip(&self.forces)
        {
            let numbers = [frame as f64, (frame + 1) as f64 * FRAME]
                .into_iter()
                .chain(forces.iter().copied());
            csv.write_record(numbers.map(|number| number.to_string()))?;
        }
        csv.flush()
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
