//! Writing a scene's present state for other programs.

mod obj;

use std::path::Path;

use super::Scene;
use crate::io::{self, Drafts, Grid};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum ExportFormat {
    Vtu,
    Obj,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match io::extension(path).as_str() {
            "vtu" => Ok(Self::Vtu),
            "obj" => Ok(Self::Obj),
            _ => Err(Error::invalid("an export must end in .vtu, for the tets, or .obj, for the skin").in_file(path)),
        }
    }
}

impl Scene {
    /// Writes the tets to `.vtu`, or the skins to `.obj` with their materials and textures beside it.
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match ExportFormat::of(path)? {
            ExportFormat::Vtu => {
                let mut drafts = Drafts::default();
                self.grid().draft(path, &mut drafts)?;
                drafts.commit()
            }
            ExportFormat::Obj => {
                self.rebuild_skins().for_each(drop);
                obj::write(&self.skins().map(|(id, skin)| (self.world.body(id), skin)).collect::<Vec<_>>(), path)
            }
        }
    }

    fn grid(&self) -> Grid {
        let (mut grid, mut earlier_pieces) = (Grid::default(), 0);
        for (number, (_, body)) in self.world.bodies().enumerate() {
            let mesh = body.mesh();
            grid.add_mesh(mesh, body.positions());
            grid.add_point_data("rest", mesh.particles().map(|p| mesh.positions()[p].to_array()));
            grid.add_point_data("velocity", mesh.particles().map(|p| body.velocities()[p].to_array()));
            grid.add_tet_data("body", mesh.tets().map(|_| number as i32));
            grid.add_tet_data(
                "piece",
                mesh.tets().map(|t| (earlier_pieces + body.piece_of(mesh.corners(t)[0])) as i32),
            );
            earlier_pieces += body.piece_count();
        }
        grid
    }
}
