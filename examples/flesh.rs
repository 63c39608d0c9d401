//! A beam of nearly incompressible flesh, with each element, against the true solid.

use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Element, Material, Stress, World};

/// In metres, from quadratic hexahedra.
const TRUE_SAG: f64 = 7.605e-3;

fn main() -> tetskin::Result<()> {
    for element in [Element::Linear, Element::Smoothed] {
        let mut material = Material::new(5e5, 0.49, 1000.0);
        material.element = element;
        let mesh = BoxBuilder::new([0.4, 0.1, 0.1]).cells([16, 4, 4]).build()?;
        let mut beam = Body::new(mesh, material)?;
        beam.pin_where(|at| at.x < -0.199);

        let mut world = World::default();
        world.configure(|settings| {
            settings.ground = None;
            settings.gravity = DVec3::NEG_Y * 0.981;
        })?;
        let id = world.add(beam);
        for _ in 0..150 {
            world.step();
        }

        let sag = -0.05 - world.body(id).bounds().min.y;
        let stresses = world.stresses(id).unwrap_or_default();
        let greatest = stresses.iter().map(Stress::von_mises).fold(0.0, f64::max);
        println!(
            "{element:?}: {:.0}% of the true sag, in {} substeps, with up to {greatest:.0} Pa",
            100.0 * sag / TRUE_SAG,
            world.substeps()
        );
    }
    Ok(())
}
