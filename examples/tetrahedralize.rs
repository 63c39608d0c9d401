//! Fills a surface model with tets, and writes `meshed.vtu`. Name a model, or it meshes two crossed boxes.

use tetskin::mesh::BoxBuilder;
use tetskin::{Surface, io, meshing};

fn main() -> tetskin::Result<()> {
    let model = match std::env::args_os().nth(1) {
        Some(path) => io::load_surface(path)?,
        None => {
            let bar = |size| {
                BoxBuilder::new(size)
                    .build()
                    .map(|mesh| Surface::of_boundary(&mesh).triangles().to_vec())
            };
            Surface::new([bar([0.3, 0.1, 0.08])?, bar([0.06, 0.3, 0.12])?].concat())?
        }
    };
    let meshed = meshing::tetrahedralize(&model, &meshing::Options::with_tets(5000))?;
    println!("{} tets. {}.", meshed.mesh.tet_count(), meshed.report);
    io::save_tets(&meshed.mesh, "meshed.vtu")
}
