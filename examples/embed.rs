//! A softbody inside your own loop, with no renderer: `cargo run --example embed --no-default-features`.

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::EllipsoidBuilder;
use tetskin::{Body, Material, Ray, Skin, World};

fn main() -> tetskin::Result<()> {
    let mut world = World::default();
    // Or `tetskin::io::load_tets("liver.mesh")?`.
    let mesh = EllipsoidBuilder::new([0.1, 0.08, 0.1]).build()?;
    let ball = world.add(Body::new(mesh, Material::default())?);
    let mut skin = Skin::default();

    for frame in 0..90 {
        // Once the ball has settled, poke it from the side.
        if frame == 60 {
            let poke = Ray {
                origin: dvec3(-1.0, 0.08, 0.0),
                direction: DVec3::X,
            };
            if let Some((body, hit)) = world.raycast(poke) {
                let radius = 0.05;
                let impulse = poke.direction * 2.0;
                world
                    .body_mut(body)
                    .apply_impulse(hit.point, radius, impulse);
            }
        }
        // Pass the time that your frame took. The world takes whole steps of 1/60 s, and keeps the rest.
        world.advance(1.0 / 75.0);
        let vertices = skin.rebuild(world.body(ball));
        if frame % 15 == 14 {
            println!(
                "{} vertices to upload, centred on {:.3}",
                vertices.len(),
                world.body(ball).center_of_mass()
            );
        }
    }
    Ok(())
}
