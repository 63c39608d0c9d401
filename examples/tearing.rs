//! Pulls a bar until it tears, and prints the force as it goes.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, World};

const LENGTH: f64 = 0.2;

fn main() -> tetskin::Result<()> {
    let mut material = Material::default();
    material.tear_strain = Some(0.8);
    let mesh = BoxBuilder::new([LENGTH, 0.04, 0.04])
        .cells([20, 4, 4])
        .build()?;
    let mut body = Body::new(mesh, material)?;
    // One pin holds the left end still, and the other pulls the right end.
    body.pin_where(|p| p.x < -0.099);
    let pulled = body.pin_where(|p| p.x > 0.099);

    let mut world = World::default();
    world.configure(|settings| settings.ground = None)?;
    let bar = world.add(body);
    for percent in 1..=100 {
        let offset = DVec3::X * (LENGTH / 100.0) * f64::from(percent);
        world.body_mut(bar).move_pin(pulled, offset);
        for _ in 0..2 {
            world.step();
        }
        if percent % 10 == 0 {
            let body = world.body(bar);
            println!(
                "{percent:3}% longer: {:5.1} N, {} piece(s)",
                -body.pin_force(pulled).x,
                body.piece_count()
            );
        }
    }
    Ok(())
}
