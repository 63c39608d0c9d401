//! Bakes the shape of an untextured sculpt onto a coarse ball, and writes `sculpt.glb`. The ball keeps
//! the UVs that it has, as a mesh that was unwrapped in an editor would.

use tetskin::glam::DVec3;
use tetskin::mesh::EllipsoidBuilder;
use tetskin::uv::Mapping;
use tetskin::{Body, Look, Material, Scene, Surface, bake};

const RADIUS: f64 = 0.1;

/// Moves a point of the ball in or out, to make dimples and bumps.
fn sculpted(point: DVec3) -> DVec3 {
    let waves = (point * 12.0 / RADIUS).map(f64::sin);
    point * (1.0 + 0.06 * waves.element_product())
}

fn main() -> tetskin::Result<()> {
    let fine = EllipsoidBuilder::new([RADIUS; 3]).cells(48).build()?;
    let smooth = Surface::of_boundary(&fine);
    let triangles = smooth.triangles().iter();
    let sculpt = Surface::new(triangles.map(|corners| corners.map(sculpted)))?;

    let mesh = EllipsoidBuilder::new([RADIUS; 3]).cells(6).build()?;
    let mut options = bake::Options::default();
    options.layout.mapping = Mapping::Keep;
    let baked = bake::bake(&mesh, &sculpt, &options)?;
    println!("{baked}.");
    for warning in &baked.warnings {
        eprintln!("warning: {warning}");
    }

    let mut scene = Scene::default();
    let body = scene.add(Body::new(mesh, Material::default())?, Look::default());
    scene.assign(body, &baked.texturing)?;
    scene.export("sculpt.glb")
}
