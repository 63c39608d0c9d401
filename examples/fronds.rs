//! Sways a rooted strip in a drifting noise field, and prints where its tip goes.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, Noise, NoiseField, World};

fn main() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| {
        // A weak upward pull stands in for buoyancy.
        settings.gravity = DVec3::Y * 2.0;
        settings.ground = None;
    })?;

    let mesh = BoxBuilder::new([0.05, 0.4, 0.012])
        .cells([4, 24, 1])
        .build()?;
    let mut body = Body::new(mesh, Material::default())?;
    body.pin_where(|point| point.y < -0.19);
    let frond = world.add(body);

    let mut current = Noise::default();
    current.force = 3.0;
    current.step = DVec3::splat(0.4);
    current.offset_speed = DVec3::X * 0.1;
    world.add_field(NoiseField::new(current)?);

    for _ in 0..12 {
        for _ in 0..30 {
            world.step();
        }
        let seconds = world.frame() as f64 / 60.0;
        let positions = world.body(frond).positions();
        if let Some(tip) = positions.iter().max_by(|a, b| a.y.total_cmp(&b.y)) {
            println!("{seconds:4.1} s: {tip:.3}");
        }
    }
    Ok(())
}
