//! What a rig, or a hold with no rig, adds to a frame with its skin. It runs on one thread.
//!
//! Give it a model's file and a clip, or nothing for the rabbit.

use std::time::Instant;

use tetskin::{Result, Scene};

const FRAMES: u32 = 90;
/// Each figure is the least of so many runs.
const RUNS: usize = 5;

/// In milliseconds.
fn frame_time(text: &str) -> Result<f64> {
    let start = Scene::from_toml(text, "")?;
    let mut least = f64::INFINITY;
    for _ in 0..RUNS {
        let mut scene = start.clone();
        scene.step();
        scene.rebuild_skins().count();
        let clock = Instant::now();
        for _ in 0..FRAMES {
            scene.step();
            scene.rebuild_skins().count();
        }
        least = least.min(1e3 * clock.elapsed().as_secs_f64() / f64::from(FRAMES));
    }
    Ok(least)
}

fn measure(mesh: &str, clip: &str) -> Result<()> {
    for size in [0.3, 1.5] {
        let text = |keys: &str| {
            format!(
                "[world]\nsleep = false\n[[body]]\nmesh = '{mesh}'\nskin = 'model'\nsize = {size}\n{keys}"
            )
        };
        let plain = frame_time(&text(""))?;
        println!("{size} m long, with no hold: {plain:.2} ms");
        for (name, keys) in [
            ("playing", format!("animation = '{clip}'")),
            ("keeping its shape", "hold = 0.5".to_owned()),
        ] {
            let time = frame_time(&text(&keys))?;
            println!(
                "  {name}: {time:.2} ms, {:+.0}%",
                100.0 * (time / plain - 1.0)
            );
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench");
    let mesh = arguments.next().unwrap_or("builtin:rabbit".to_owned());
    let clip = arguments.next().unwrap_or("Hop".to_owned());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    Ok(pool.install(|| measure(&mesh, &clip))?)
}
