//! What contact and a noise field add to a step.
//!
//! Every run is the same, so each frame's least time over several runs leaves out the machine's noise.

use std::time::Instant;

use tetskin::glam::{DAffine3, DQuat, DVec3, dvec3};
use tetskin::mesh::{BoxBuilder, EllipsoidBuilder};
use tetskin::{Body, Collider, Material, Noise, NoiseField, Result, Shape, World};

const RUNS: usize = 4;
const FRAMES: usize = 15;
/// The distance between the bodies in a bin, in metres.
const SPACING: f64 = 0.125;

/// The mean time of a step in each world, in milliseconds. The worlds take turns, so that other load on the
/// machine falls on all alike.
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

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// Each body lands on the ground by itself.
    Apart,
    /// The bodies are dropped into a bin in five layers, and make a pile.
    Piled,
}

/// A world of cubes and lumps, five for each column, so many frames after they were dropped.
fn dropped(columns: [u32; 2], arrangement: Arrangement, frames: u32) -> Result<World> {
    let mut world = World::default();
    let count = columns[0] * columns[1];
    world.configure(|settings| settings.sleep = false).unwrap();
    for i in 0..5 * count {
        let mut mesh = match i % 3 {
            0 => EllipsoidBuilder::new([0.06, 0.045, 0.05])
                .cells(5)
                .build()?,
            _ => BoxBuilder::new([0.08; 3]).cells([5; 3]).build()?,
        };
        let cell = dvec3(
            (i % columns[0]).into(),
            (i / count).into(),
            (i % count / columns[0]).into(),
        );
        let position = match arrangement {
            Arrangement::Apart => dvec3(f64::from(i % 15), 0.15, f64::from(i / 15)) * 0.5,
            Arrangement::Piled => (cell + 0.5) * SPACING,
        };
        let turn = DQuat::from_scaled_axis(dvec3(1.0, 2.3, 3.7) * f64::from(i));
        mesh.transform(DAffine3::from_rotation_translation(turn, position))?;
        world.add(Body::new(mesh, Material::default())?);
    }
    if arrangement == Arrangement::Piled {
        let size = dvec3(columns[0].into(), 8.0, columns[1].into()) * SPACING;
        add_bin(&mut world, size)?;
    }
    for _ in 0..frames {
        world.step();
    }
    Ok(world)
}

/// Adds four walls around the box from the origin to `size`.
fn add_bin(world: &mut World, size: DVec3) -> Result<()> {
    for axis in [DVec3::X, DVec3::Z] {
        for sign in [1.0, -1.0] {
            let wall = Collider::new(Shape::Box((size + 0.1) * (1.0 - axis) + axis * 0.05))?;
            world.add_collider(wall.at(size / 2.0 + axis * sign * (size / 2.0 + 0.025)));
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pools = [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pools = pools.into_iter().collect::<Result<Vec<_>, _>>()?;
    for (when, frames) in [("As they land", 10), ("At rest", 150)] {
        let few = [
            dropped([2, 2], Arrangement::Apart, frames)?,
            dropped([2, 2], Arrangement::Piled, frames)?,
        ];
        let many = [
            dropped([8, 5], Arrangement::Apart, frames.min(30))?,
            dropped([8, 5], Arrangement::Piled, frames)?,
        ];
        let tets: usize = few[1]
            .bodies()
            .map(|(_, body)| body.mesh().tet_count())
            .sum();
        println!(
            "{when}: 20 pieces have {tets} tets, and take {} substeps",
            few[1].substeps()
        );
        for pool in &pools {
            let [apart, piled, many_apart, many_piled] =
                pool.install(|| step_times([&few[0], &few[1], &many[0], &many[1]]));
            print!(
                "  {} thread(s): {apart:.2} ms apart, and {:.2} times that piled; ",
                pool.current_num_threads(),
                piled / apart
            );
            println!(
                "200 cost {:.1} times as much apart, and {:.1} piled",
                many_apart / apart,
                many_piled / piled
            );
        }
    }
    let still = dropped([2, 2], Arrangement::Apart, 0)?;
    let mut windy = still.clone();
    let mut noise = Noise::default();
    noise.size = DVec3::splat(30.0);
    noise.force = 1.0;
    windy.add_field(NoiseField::new(noise)?);
    for pool in &pools {
        let [without, with] = pool.install(|| step_times([&still, &windy]));
        println!(
            "On {} thread(s), a field adds {:.1}%",
            pool.current_num_threads(),
            100.0 * (with / without - 1.0)
        );
    }
    Ok(())
}
