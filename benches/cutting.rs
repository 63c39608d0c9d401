//! What cutting costs on about 40,000 tets, against ordinary frames of the same body.
//!
//! A frame is the cut, the step with automatic substeps, and the skin. Every run is the same, so
//! each frame's least time over several runs leaves out the machine's noise but no real spike.

use std::time::Instant;

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::{Blade, Body, BodyId, CutMode, Material, Skin, World};

const RUNS: usize = 7;
const FRAMES: u32 = 60;
/// Points that each turn by this many radians from the last spread evenly over a disc.
const GOLDEN_ANGLE: f64 = 2.39996;

/// Milliseconds for each frame, sorted.
fn frame_times(world: &World, id: BodyId, cut: Option<(Blade, CutMode)>) -> Vec<f64> {
    let mut times = vec![f64::MAX; FRAMES as usize];
    for _ in 0..RUNS {
        let mut world = world.clone();
        let mut skin = Skin::default();
        world.step();
        skin.rebuild(world.body(id));
        for (frame, time) in (0..FRAMES).zip(&mut times) {
            let start = Instant::now();
            if let Some((blade, mode)) = &cut {
                world.cut(&blade.part(frame, FRAMES), *mode);
            }
            world.step();
            skin.rebuild(world.body(id));
            *time = time.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.sort_by(f64::total_cmp);
    times
}

/// The least milliseconds of a few frames in a row, for a world that is too slow for whole runs.
fn least_frame_time(world: &mut World, id: BodyId) -> f64 {
    let mut skin = Skin::default();
    let mut least = f64::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        world.step();
        skin.rebuild(world.body(id));
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
    }
    least
}

/// Makes a hundred shallow incisions, spread over the top of the block.
fn incise_all_over(world: &mut World) {
    for incision in 0..100 {
        let turn = f64::from(incision) * GOLDEN_ANGLE;
        let reach = 0.1 * (f64::from(incision) / 100.0).sqrt();
        let center = dvec3(turn.cos(), 0.0, turn.sin()) * reach;
        let half = dvec3((3.0 * turn).cos(), 0.0, (3.0 * turn).sin()) * 0.02;
        let edge = |at: DVec3| [at.with_y(0.1), at.with_y(0.053)];
        let blade = Blade::sweep(edge(center - half), edge(center + half));
        world.cut(&blade, CutMode::Exact);
    }
}

fn measure() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| settings.sleep = false).unwrap();
    world.configure(|settings| settings.ground = Some(-0.06))?;
    let mesh = BoxBuilder::new([0.24, 0.12, 0.24])
        .cells([24, 12, 24])
        .build()?;
    let id = world.add(Body::new(mesh, Material::default())?);
    for _ in 0..30 {
        world.step();
    }
    let ordinary = frame_times(&world, id, None)[FRAMES as usize / 2];
    let tets = world.body(id).mesh().tet_count();
    let substeps = world.substeps();
    println!("  an ordinary frame: {ordinary:.2} ms, for {tets} tets and {substeps} substeps");

    let through = Blade::sweep(
        [[0.013, 0.07, -1.0], [0.043, 0.07, 1.0]],
        [[-0.01, -0.07, -1.0], [0.02, -0.07, 1.0]],
    );
    let scalpel = Blade::sweep(
        [[-0.1, 0.1, -0.03], [-0.1, 0.05, -0.03]],
        [[0.1, 0.1, 0.04], [0.1, 0.05, 0.04]],
    );
    for (name, blade, mode) in [
        ("exact", through, CutMode::Exact),
        ("split", through, CutMode::Split),
        ("scalpel", scalpel, CutMode::Exact),
    ] {
        let worst = frame_times(&world, id, Some((blade, mode)))[FRAMES as usize - 1];
        println!(
            "  the worst frame of a cut, {name}: {worst:.2} ms, {:.2} times that",
            worst / ordinary
        );
    }

    incise_all_over(&mut world);
    let after = least_frame_time(&mut world, id);
    let tets_after = world.body(id).mesh().tet_count();
    let substeps_after = world.substeps();
    let per_tet = (after / tets_after as f64) / (ordinary / tets as f64);
    println!(
        "  after 100 incisions: {after:.2} ms, for {tets_after} tets and {substeps_after} substeps"
    );
    println!(
        "  a tet then costs {per_tet:.2} times as much a frame, and {:.2} a substep",
        per_tet * f64::from(substeps) / f64::from(substeps_after)
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for threads in [1, 2] {
        println!("{threads} thread(s)");
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?
            .install(measure)?;
    }
    Ok(())
}
