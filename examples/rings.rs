//! Puts a strap on a rough limb, and draws what each stage of refinement does to the groove. Writes `ring_*.png`.

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::render::Renderer;
use tetskin::ring::{Refinement, Ring, Smoothing};
use tetskin::{Body, Camera, Look, Material, Overlay, Scene, TetMesh};

fn main() -> tetskin::Result<()> {
    let cylinder = CylinderBuilder::new(0.05, 0.3).cells(20, 70).build()?;
    let roughen = |&p: &DVec3| {
        let lumps = 0.04 * (5.0 * p.x.atan2(p.z) + 20.0 * p.y).sin()
            + 0.012 * (1e4 * p.dot(dvec3(3.0, 5.0, 7.0))).sin();
        p * dvec3(1.0 + lumps, 1.0, 1.0 + lumps) + DVec3::Y * 0.15
    };
    let tets: Vec<_> = cylinder
        .tets()
        .map(|tet| cylinder.corners(tet).map(|p| p.index() as u32))
        .collect();
    let mut mesh = TetMesh::new(
        &cylinder.positions().iter().map(roughen).collect::<Vec<_>>(),
        &tets,
    )?;
    mesh.set_particle_colors(|_| [0.68, 0.36, 0.24, 1.0].into());

    let (mut scene, mut strap) = (
        Scene::default(),
        Ring::new([0.0, 0.15, 0.0], DVec3::Y, 0.038),
    );
    (strap.falloff, strap.bulge_width, strap.visible) = (0.014, 0.03, false);
    (
        strap.refine.radial,
        strap.refine.smoothing,
        strap.refine.edge_length,
    ) = (false, Smoothing::Off, false);
    let limb = scene.add(Body::new(mesh, Material::default())?, Look::default());
    let ring = scene.world.body_mut(limb).add_ring(strap)?;
    scene.camera = Some(Camera::new(dvec3(0.08, 0.18, 0.3), dvec3(0.0, 0.15, 0.0)));

    // Each stage is added to those before it.
    type Stage = fn(&mut Refinement);
    let stages: [(_, Stage); 6] = [
        ("0_raw", |_| {}),
        ("1_volume", |_| {}),
        ("2_spread", |refine| {
            (refine.spread, refine.spread_iterations) = (true, 4)
        }),
        ("3_radial", |refine| refine.radial = true),
        ("4_surface", |refine| refine.smoothing = Smoothing::Taubin),
        ("5_edges", |refine| refine.edge_length = true),
    ];
    let mut renderer = Renderer::new()?;
    for (name, add) in stages {
        scene
            .world
            .body_mut(limb)
            .configure_ring(ring, |ring| add(&mut ring.refine))?;
        scene.look_mut(limb).overlay = (name == "1_volume").then_some(Overlay::SmoothingVolume);
        renderer
            .render(&mut scene, 400, 560)?
            .save_png(format!("ring_{name}.png"))?;
    }
    Ok(())
}
