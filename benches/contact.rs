//! What contact and a noise field add to a step.
//!
//! Every run is the same, so each frame's least time over several runs leaves out the machine's noise.

use std::time::Instant;

use tetskin::glam::{DAffine3, DQuat, DVec3, dvec3};
use tetskin::mesh::{BoxBuilder, EllipsoidBuilder};
use tetskin::{Body, Collider, Material, Noise, NoiseField, Result, Shape, World};

const RUNS: usize = 7;
const FRAMES: usize = 30;
const SPACING: f64 = 0.125;

/// The mean of some frames, in milliseconds, for each world. They take turns, and so share the noise.
fn step_times<const N: usize>(worlds: [&World; N]) -> [f64; N] {
    let mut times = [[f64::MAX; FRAMES]; N];
    for _ in 0..RUNS {
        for (mut world, times) in worlds.map(World::clone).into_iter().zip(&mut times) {
            world.step();
            for time in times {
                let start = Instant::now();
                world.step();
                *time = time.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
    }
    times.map(|times| times.iter().sum::<f64>() / FRAMES as f64)
}

/// Cubes and lumps, dropped in five layers. In a bin, they make a pile.
fn dropped(columns: [u32; 2], in_bin: bool, frames: u32) -> Result<World> {
    let (mut world, count) = (World::default(), columns[0] * columns[1]);
    for i in 0..5 * count {
        let mut mesh = match i % 3 {
            0 => EllipsoidBuilder::new([0.06, 0.045, 0.05]).cells(6).build()?,
            _ => BoxBuilder::new([0.08; 3]).cells([6; 3]).build()?,
        };
        let cell = dvec3((i % columns[0]).into(), (i / count).into(), (i % count / columns[0]).into());
        let apart = dvec3(f64::from(i % 15), 0.15, f64::from(i / 15)) * 0.5;
        let turn = DQuat::from_scaled_axis(dvec3(1.0, 2.3, 3.7) * f64::from(i));
        mesh.transform(DAffine3::from_rotation_translation(turn, if in_bin { (cell + 0.5) * SPACING } else { apart }))?;
        world.add(Body::new(mesh, Material::default())?);
    }
    let size = dvec3(columns[0].into(), 8.0, columns[1].into()) * SPACING;
    for (axis, sign) in
        [(DVec3::X, 1.0), (DVec3::X, -1.0), (DVec3::Z, 1.0), (DVec3::Z, -1.0)].into_iter().filter(|_| in_bin)
    {
        let wall = Collider::new(Shape::Box((size + 0.1) * (1.0 - axis) + axis * 0.05))?;
        world.add_collider(wall.at(size / 2.0 + axis * sign * (size / 2.0 + 0.025)));
    }
    (0..frames).for_each(|_| world.step());
    Ok(world)
}

fn measure() -> Result<()> {
    for (when, frames) in [("as they land", 10), ("at rest", 150)] {
        let (apart, pile, large) =
            (dropped([2, 2], false, frames)?, dropped([2, 2], true, frames)?, dropped([8, 5], true, frames)?);
        let tets: usize = pile.bodies().map(|(_, body)| body.mesh().tet_count()).sum();
        let ([apart, piled, large], substeps) = (step_times([&apart, &pile, &large]), pile.substeps());
        println!(
            "  {when}: 20 pieces, of {tets} tets with {substeps} substeps, take {apart:.2} ms apart and {piled:.2} piled"
        );
        println!(
            "    the pile costs {:.2} times as much, and 200 pieces {:.1} times that",
            piled / apart,
            large / piled
        );
    }
    let still = dropped([2, 2], false, 0)?;
    let (mut stirred, mut noise) = (still.clone(), Noise::default());
    (noise.size, noise.force) = (DVec3::splat(30.0), 1.0);
    stirred.add_field(NoiseField::new(noise)?);
    let [without, with] = step_times([&still, &stirred]);
    println!("  a field adds {:.1}% to {without:.2} ms", 100.0 * (with / without - 1.0));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for threads in [1, 2] {
        println!("{threads} thread(s)");
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(measure)?;
    }
    Ok(())
}
