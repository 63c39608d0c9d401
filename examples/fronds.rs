//! Sways a rooted strip in a drifting noise field, and prints where its tip goes.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, Noise, NoiseField, World};

fn main() -> tetskin::Result<()> {
    let mut world = World::default();
    world.configure(|settings| (settings.gravity, settings.ground) = (DVec3::Y * 2.0, None))?;
    let mut frond = Body::new(
        BoxBuilder::new([0.05, 0.4, 0.012])
            .cells([4, 24, 1])
            .build()?,
        Material::default(),
    )?;
    frond.pin_where(|point| point.y < -0.19);
    let frond = world.add(frond);

    let mut current = Noise::default();
    (current.force, current.step, current.offset_speed) = (3.0, DVec3::splat(0.4), DVec3::X * 0.1);
    world.add_field(NoiseField::new(current)?);
    for _ in 0..12 {
        (0..30).for_each(|_| world.step());
        let tip = world
            .body(frond)
            .positions()
            .iter()
            .max_by(|a, b| a.y.total_cmp(&b.y));
        println!(
            "{:4.1} s: {:.3}",
            world.frame() as f64 / 60.0,
            tip.copied().unwrap_or_default()
        );
    }
    Ok(())
}
