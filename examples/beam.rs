//! A clamped beam, against the finite-element answer for the same mesh.

use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, World};

/// By Newton's method, in double precision.
const TRUE_SAG: f64 = 0.058041;

fn main() -> tetskin::Result<()> {
    for substeps in [Some(20), Some(40), None, Some(100)] {
        let mesh = BoxBuilder::new([0.4, 0.1, 0.1]).cells([24, 6, 6]).build()?;
        let (root, tip) = (mesh.particles_tagged(4), mesh.particles_tagged(3));
        let mut body = Body::new(mesh, Material::new(5e5, 0.45, 1000.0))?;
        let clamp = body.pin(root);

        let mut world = World::default();
        world.configure(|settings| (settings.ground, settings.substeps) = (None, substeps))?;
        let beam = world.add(body);
        (0..300).for_each(|_| world.step());

        let body = world.body(beam);
        let sag = tip.iter().map(|&p| -body.positions()[p].y).sum::<f64>() / tip.len() as f64;
        let (error, force) = (100.0 * (sag / TRUE_SAG - 1.0), -body.pin_force(clamp).y);
        println!(
            "{:3} substeps: sag {sag:.4} m ({error:+.1}%), clamp {force:.2} N",
            world.substeps()
        );
    }
    Ok(())
}
