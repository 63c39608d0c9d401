//! Puts a strap on a rough limb, and draws what each stage of refinement does to the groove. Writes `ring_*.png`.

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::render::Renderer;
use tetskin::ring::{Refinement, Ring, Smoothing};
use tetskin::{Body, Camera, Look, Material, Overlay, Scene, TetMesh};

/// Turns on one stage of refinement.
type Stage = fn(&mut Refinement);

/// The stages, with the names of their pictures. Each is added to those before it.
const STAGES: [(&str, Stage); 6] = [
    ("0_raw", |_| {}),
    // This picture only adds an overlay, which shows where the later stages may move the skin.
    ("1_volume", |_| {}),
    ("2_spread", |refine| {
        refine.spread = true;
        refine.spread_iterations = 4;
    }),
    ("3_radial", |refine| refine.radial = true),
    ("4_surface", |refine| refine.smoothing = Smoothing::Taubin),
    ("5_edges", |refine| refine.edge_length = true),
];

/// A cylinder that stands on the ground, with flaws for the stages to smooth.
fn rough_limb() -> tetskin::Result<TetMesh> {
    let cylinder = CylinderBuilder::new(0.05, 0.3).cells(20, 70).build()?;
    let roughen = |&p: &DVec3| {
        let ridges = 0.04 * (5.0 * p.x.atan2(p.z) + 20.0 * p.y).sin();
        let noise = 0.012 * (1e4 * p.dot(dvec3(3.0, 5.0, 7.0))).sin();
        let swell = 1.0 + (ridges + noise);
        p * dvec3(swell, 1.0, swell) + DVec3::Y * 0.15
    };
    let points: Vec<_> = cylinder.positions().iter().map(roughen).collect();
    let tets: Vec<_> = cylinder
        .tets()
        .map(|tet| cylinder.corners(tet).map(|p| p.index() as u32))
        .collect();
    let mut mesh = TetMesh::new(&points, &tets)?;
    mesh.set_particle_colors(|_| [0.68, 0.36, 0.24, 1.0].into());
    Ok(mesh)
}

fn main() -> tetskin::Result<()> {
    // The strap is hidden so that its groove shows, and it starts with no refinement.
    let mut strap = Ring::new([0.0, 0.15, 0.0], DVec3::Y, 0.038);
    strap.falloff = 0.014;
    strap.bulge_width = 0.03;
    strap.visible = false;
    strap.refine.radial = false;
    strap.refine.smoothing = Smoothing::Off;
    strap.refine.edge_length = false;

    let body = Body::new(rough_limb()?, Material::default())?;
    let mut scene = Scene::default();
    let limb = scene.add(body, Look::default());
    let ring = scene.world.body_mut(limb).add_ring(strap)?;
    scene.camera = Some(Camera::new(dvec3(0.08, 0.18, 0.3), dvec3(0.0, 0.15, 0.0)));

    let mut renderer = Renderer::new()?;
    for (name, turn_on) in STAGES {
        let body = scene.world.body_mut(limb);
        body.configure_ring(ring, |ring| turn_on(&mut ring.refine))?;
        scene.look_mut(limb).overlay = (name == "1_volume").then_some(Overlay::SmoothingVolume);
        let picture = renderer.render(&mut scene, 400, 560)?;
        picture.save_png(format!("ring_{name}.png"))?;
    }
    Ok(())
}
