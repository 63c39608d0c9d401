//! What cutting costs on about 40,000 tets, against ordinary frames of the same body.
//!
//! A frame is the cut, the step with automatic substeps, and the skin. Every run is the same, so
//! each frame's least time over several runs leaves out the machine's noise but no real spike.

use std::time::Instant;

use tetskin::glam::dvec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Blade, Body, BodyId, CutMode, Material, Skin, World};

const RUNS: usize = 7;
const FRAMES: u32 = 60;

/// Milliseconds for each frame, sorted.
fn frame_times(world: &World, id: BodyId, cut: Option<(Blade, CutMode)>) -> Vec<f64> {
    let mut times = vec![f64::MAX; FRAMES as usize];
    for _ in 0..RUNS {
        let (mut world, mut skin) = (world.clone(), Skin::default());
        world.step();
        skin.rebuild(world.body(id));
        for (frame, time) in (0..FRAMES).zip(&mut times) {
            let start = Instant::now();
            cut.iter()
                .for_each(|(blade, mode)| _ = world.cut(&blade.part(frame, FRAMES), *mode));
            world.step();
            skin.rebuild(world.body(id));
            *time = time.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.sort_by(f64::total_cmp);
    times
}

fn measure() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| settings.sleep = false).unwrap();
    world.configure(|settings| settings.ground = Some(-0.06))?;
    let id = world.add(Body::new(
        BoxBuilder::new([0.24, 0.12, 0.24])
            .cells([24, 12, 24])
            .build()?,
        Material::default(),
    )?);
    (0..30).for_each(|_| world.step());
    let size = |world: &World| (world.body(id).mesh().tet_count(), world.substeps());
    let median = |world: &World| frame_times(world, id, None)[FRAMES as usize / 2];
    let (ordinary, (tets, substeps)) = (median(&world), size(&world));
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

    for incision in 0..100 {
        let (turn, reach) = (
            f64::from(incision) * 2.39996,
            0.1 * (f64::from(incision) / 100.0).sqrt(),
        );
        let (center, half) = (
            dvec3(turn.cos(), 0.0, turn.sin()) * reach,
            dvec3((3.0 * turn).cos(), 0.0, (3.0 * turn).sin()) * 0.02,
        );
        let edge = |at: tetskin::glam::DVec3| [at.with_y(0.1), at.with_y(0.053)];
        world.cut(
            &Blade::sweep(edge(center - half), edge(center + half)),
            CutMode::Exact,
        );
    }
    let (after, (tets_after, substeps_after)) = (median(&world), size(&world));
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
