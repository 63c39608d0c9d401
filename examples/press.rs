//! Presses a sphere into a block, and prints its force beside Hertz's formula for a half-space.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Collider, Material, Shape, World};

const RADIUS: f64 = 0.05;

fn main() -> tetskin::Result<()> {
    let (mut world, material) = (World::default(), Material::default());
    world.configure(|settings| {
        (settings.gravity, settings.ground, settings.friction) = (DVec3::ZERO, Some(-0.06), 0.0)
    })?;
    world.add(Body::new(
        BoxBuilder::new([0.2, 0.12, 0.2])
            .cells([20, 12, 20])
            .build()?,
        material,
    )?);
    let start = DVec3::Y * (0.06 + RADIUS);
    let sphere = world.add_collider(Collider::new(Shape::Sphere(RADIUS))?.at(start));
    for frame in 1..=240 {
        let depth = 0.012 * f64::from(frame) / 240.0;
        world
            .collider_mut(sphere)
            .into_iter()
            .for_each(|sphere| sphere.move_to(start - DVec3::Y * depth));
        world.step();
        if let Some(sphere) = world.collider(sphere).filter(|_| frame % 40 == 0) {
            let hertz = 4.0 / 3.0 * material.young / (1.0 - material.poisson.powi(2))
                * RADIUS.sqrt()
                * depth.powf(1.5);
            println!(
                "{:4.1} mm: {:6.2} N; Hertz has {hertz:.2}",
                1e3 * depth,
                sphere.force().y
            );
        }
    }
    Ok(())
}
