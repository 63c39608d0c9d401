//! Exports a skin as `round_trip.obj`, edits its UVs as another program would, and imports them.

use std::fs;

use tetskin::bake::Texturing;
use tetskin::uv::UvMap;
use tetskin::{Scene, io};

const OBJ: &str = "round_trip.obj";

/// Stands for the other program: it swaps u and v in the text of an OBJ file.
fn swap_uvs(obj: &str) -> String {
    obj.lines()
        .map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            ["vt", u, v] => format!("vt {v} {u}\n"),
            _ => format!("{line}\n"),
        })
        .collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::open("slices")?;
    for _ in 0..90 {
        scene.step();
    }
    // This also writes a `.uvmap` beside the OBJ, which ties its triangles to the mesh's faces.
    scene.export(OBJ)?;

    let edited = swap_uvs(&fs::read_to_string(OBJ)?);
    fs::write(OBJ, edited)?;

    let (id, body) = scene.world.bodies().next().ok_or("the scene has no body")?;
    let mesh = body.mesh();
    let face = mesh.boundary().next().ok_or("the body has no skin")?;
    println!("before: {:?}", mesh.wedge_uvs(face));

    let uv_map = UvMap::beside(OBJ)?;
    let surface = io::load_surface(OBJ)?;
    let mut texturing = Texturing::default();
    texturing.wedge_coords = Some(uv_map.import(mesh, &surface)?);
    scene.assign(id, &texturing)?;
    println!("after:  {:?}", scene.world.body(id).mesh().wedge_uvs(face));
    Ok(())
}
