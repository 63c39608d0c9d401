//! A clamped beam, against the true solid.

use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, World};

/// The tip's sag in metres, from quadratic hexahedra. The gravity is a tenth of the Earth's.
const TRUE_SAG: f64 = 7.680e-3;

// A box's sides have the tags 1 to 6, in the order +Z, -Z, +X, -X, +Y, -Y.
const TIP_TAG: i32 = 3;
const ROOT_TAG: i32 = 4;

fn main() -> tetskin::Result<()> {
    // With `None`, the world chooses the number of substeps.
    for substeps in [Some(20), Some(40), None, Some(100)] {
        let mesh = BoxBuilder::new([0.4, 0.1, 0.1]).cells([24, 6, 6]).build()?;
        let root = mesh.particles_tagged(ROOT_TAG);
        let tip = mesh.particles_tagged(TIP_TAG);
        let mut body = Body::new(mesh, Material::new(5e5, 0.45, 1000.0))?;
        let clamp = body.pin(root);

        let mut world = World::default();
        world.configure(|settings| {
            settings.ground = None;
            settings.gravity /= 10.0;
            settings.substeps = substeps;
        })?;
        let beam = world.add(body);
        // Five seconds are enough for it to come to rest.
        for _ in 0..300 {
            world.step();
        }

        let body = world.body(beam);
        let sag = tip.iter().map(|&p| -body.positions()[p].y).sum::<f64>() / tip.len() as f64;
        let error = 100.0 * (sag / TRUE_SAG - 1.0);
        let force = -body.pin_force(clamp).y;
        println!(
            "{:3} substeps: sag {sag:.5} m ({error:+.1}%), clamp {force:.2} N",
            world.substeps()
        );
    }
    Ok(())
}
