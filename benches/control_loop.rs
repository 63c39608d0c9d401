//! A loop that moves a tool, steps, and reads the force and the positions, on 10,368 tets.
//!
//! `bindings/python/benches/control_loop.py` is the same loop in Python.

use std::hint::black_box;
use std::time::Instant;

use tetskin::glam::DVec3;
use tetskin::io::Model;
use tetskin::mesh::BoxBuilder;
use tetskin::{Item, Result, Scene, Tables};

const FRAMES: u32 = 200;
/// The figure is the least of so many runs.
const RUNS: usize = 7;

const SCENE: &str = "
    world = { sleep = false }
    body = [{ mesh = 'block', center = [0, 0.1, 0], pin = [{ tag = 6 }] }]
    collider = [{ shape = 'sphere', radius = 0.03, position = [0, 0.23, 0] }]
";

/// In milliseconds.
fn frame_time() -> Result<f64> {
    let block = BoxBuilder::new([0.2; 3]).cells([12; 3]).build()?;
    let mut tables = Tables::new(SCENE);
    tables.models.insert("block".into(), Model::Tets(block));
    let mut scene = Scene::default();
    let [Item::Body(body), _, probe] = scene.add_tables(&tables)?[..] else {
        unreachable!("there is a body, a pin and a collider");
    };

    let clock = Instant::now();
    for frame in 0..FRAMES {
        scene.steer(probe, DVec3::Y * (0.23 - 1e-4 * f64::from(frame)), None)?;
        scene.step();
        black_box((scene.load_on(probe)?, scene.world.body(body).positions()));
    }
    Ok(1e3 * clock.elapsed().as_secs_f64() / f64::from(FRAMES))
}

fn main() -> Result<()> {
    let mut least = f64::INFINITY;
    for _ in 0..RUNS {
        least = least.min(frame_time()?);
    }
    println!("one world: {least:.3} ms a frame");
    Ok(())
}
