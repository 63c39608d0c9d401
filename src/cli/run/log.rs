//! What is measured in each frame, for the report and the trace.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Instant;

use glam::DVec3;
use serde_json::json;

use crate::io::column_name;
use crate::scene::Scene;
use crate::sim::Body;

#[derive(Default)]
pub(super) struct Log {
    step_ms: Vec<f64>,
    rebuild_ms: Vec<f64>,
    /// The rows of the trace, without their columns for the frame and the time.
    forces: Vec<Vec<f64>>,
}

impl Log {
    /// Steps the scene and rebuilds its skins, and times both.
    pub fn step(&mut self, scene: &mut Scene, is_traced: bool) {
        self.step_ms.push(milliseconds_for(|| scene.step()));
        self.rebuild_ms
            .push(milliseconds_for(|| scene.rebuild_on_cpu()));
        if is_traced {
            let forces = scene
                .forces()
                .into_values()
                .flat_map(|force| force.to_array());
            let tensions = scene.tensions().into_values();
            let torques = scene.torques().into_values().flat_map(<[f64; 3]>::from);
            self.forces
                .push(forces.chain(tensions).chain(torques).collect());
        }
    }

    pub fn summary(self) -> String {
        format!(
            "{} frames, at {:.2} ms a step",
            self.step_ms.len(),
            median(self.step_ms)
        )
    }

    pub fn report(self, scene: &Scene, threads: usize) -> serde_json::Value {
        json!({
            "format": 1,
            "frames": self.step_ms.len(),
            "substeps": scene.world.substeps(),
            "threads": threads,
            "simd": scene.world.settings().simd.name(),
            "step_ms_max": self.step_ms.iter().copied().fold(0.0, f64::max),
            "step_ms_median": median(self.step_ms),
            "rebuild_ms_median": median(self.rebuild_ms),
            "bodies": scene.world.bodies().map(|(id, body)| describe(body, scene.world.substeps_of(id))).collect::<Vec<_>>(),
            "forces": as_arrays(scene.forces()),
            "tensions": scene.tensions(),
            "torques": as_arrays(scene.torques()),
        })
    }

    pub fn write_trace(&self, scene: &Scene, out: &mut dyn Write) -> std::io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(trace_header(scene))?;
        // A saved scene starts part of the way along its timeline.
        let first_frame = scene.world.frame() - self.forces.len() as u64;
        for (frame, forces) in (first_frame..).zip(&self.forces) {
            let numbers = [frame as f64, scene.seconds_for(frame + 1)]
                .into_iter()
                .chain(forces.iter().copied());
            csv.write_record(numbers.map(|number| number.to_string()))?;
        }
        csv.flush()
    }
}

fn as_arrays(vectors: BTreeMap<&str, DVec3>) -> BTreeMap<&str, [f64; 3]> {
    let entries = vectors.into_iter();
    entries
        .map(|(name, vector)| (name, vector.into()))
        .collect()
}

fn describe(body: &Body, substeps: Option<u32>) -> serde_json::Value {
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
        "substeps": substeps,
        "inverted_tets": body.inverted_tets(),
    })
}

fn trace_header(scene: &Scene) -> Vec<String> {
    let mut columns = vec!["frame".to_owned(), "time".to_owned()];
    for name in scene.forces().into_keys() {
        columns.extend(["x", "y", "z"].map(|axis| column_name(name, axis)));
    }
    for name in scene.tensions().into_keys() {
        columns.push(column_name(&name, "tension"));
    }
    for name in scene.torques().into_keys() {
        columns.extend(["torque_x", "torque_y", "torque_z"].map(|part| column_name(name, part)));
    }
    columns
}

fn milliseconds_for(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
