//! Fills a surface model with tets, and writes `meshed.vtu`. Name a model, or it meshes two crossed boxes.

use tetskin::mesh::BoxBuilder;
use tetskin::{Surface, io, meshing};

/// Two boxes that pass through each other, which the mesher takes as one solid.
fn crossed_boxes() -> tetskin::Result<Surface> {
    let mut triangles = Vec::new();
    for size in [[0.3, 0.1, 0.08], [0.06, 0.3, 0.12]] {
        let mesh = BoxBuilder::new(size).build()?;
        triangles.extend_from_slice(Surface::of_boundary(&mesh).triangles());
    }
    Surface::new(triangles)
}

fn main() -> tetskin::Result<()> {
    let model = match std::env::args_os().nth(1) {
        Some(path) => io::load_surface(path)?,
        None => crossed_boxes()?,
    };
    let meshed = meshing::tetrahedralize(&model, &meshing::Options::with_tets(5000))?;
    println!("{} tets. {}.", meshed.mesh.tet_count(), meshed.report);
    io::save_tets(&meshed.mesh, "meshed.vtu")
}
