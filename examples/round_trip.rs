//! Exports a skin as `round_trip.obj`, edits its UVs as another program would, and imports them.

use std::fs;

use tetskin::bake::Texturing;
use tetskin::uv::UvMap;
use tetskin::{Scene, io};

const OBJ: &str = "round_trip.obj";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::open("slices")?;
    (0..90).for_each(|_| scene.step());
    scene.export(OBJ)?;

    // The editor's part: it swaps u and v.
    let swapped = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["vt", u, v] => format!("vt {v} {u}\n"),
        _ => format!("{line}\n"),
    };
    fs::write(
        OBJ,
        fs::read_to_string(OBJ)?
            .lines()
            .map(swapped)
            .collect::<String>(),
    )?;

    let (id, body) = scene.world.bodies().next().ok_or("the scene has no body")?;
    let face = body
        .mesh()
        .boundary()
        .next()
        .ok_or("the body has no skin")?;
    println!("before: {:?}", body.mesh().wedge_uvs(face));
    let mut texturing = Texturing::default();
    texturing.wedge_coords =
        Some(UvMap::beside(OBJ)?.import(body.mesh(), &io::load_surface(OBJ)?)?);
    scene.assign(id, &texturing)?;
    println!("after:  {:?}", scene.world.body(id).mesh().wedge_uvs(face));
    Ok(())
}
