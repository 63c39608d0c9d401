//! Presses a sphere into a block, and prints its force beside Hertz's formula for a half-space.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Collider, Material, Shape, World};

const RADIUS: f64 = 0.05;
const BLOCK_HEIGHT: f64 = 0.12;
const FINAL_DEPTH: f64 = 0.012;
/// The press is slow, since the formula is for a body at rest.
const FRAMES: u32 = 240;

/// The force on a rigid sphere that is this deep in an elastic half-space, with no friction.
fn hertz_force(material: Material, depth: f64) -> f64 {
    4.0 / 3.0 * material.young / (1.0 - material.poisson.powi(2)) * RADIUS.sqrt() * depth.powf(1.5)
}

fn main() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| {
        settings.gravity = DVec3::ZERO;
        settings.ground = Some(-BLOCK_HEIGHT / 2.0);
        settings.friction = 0.0;
    })?;
    let material = Material::default();
    let mesh = BoxBuilder::new([0.2, BLOCK_HEIGHT, 0.2])
        .cells([20, 12, 20])
        .build()?;
    world.add(Body::new(mesh, material)?);

    // The sphere starts just touching the block.
    let start = DVec3::Y * (BLOCK_HEIGHT / 2.0 + RADIUS);
    let sphere = world.add_collider(Collider::new(Shape::Sphere(RADIUS))?.at(start));
    for frame in 1..=FRAMES {
        let depth = FINAL_DEPTH * f64::from(frame) / f64::from(FRAMES);
        if let Some(collider) = world.collider_mut(sphere) {
            collider.move_to(start - DVec3::Y * depth);
        }
        world.step();
        if frame % 40 == 0
            && let Some(collider) = world.collider(sphere)
        {
            println!(
                "{:4.1} mm: {:6.2} N; Hertz has {:.2}",
                1e3 * depth,
                collider.force().y,
                hertz_force(material, depth)
            );
        }
    }
    Ok(())
}
