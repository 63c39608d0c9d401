//! Writing a scene's present state for other programs.

mod obj;

use std::path::Path;

use super::Scene;
use crate::io::{self, Drafts, Grid};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Tets,
    Obj,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        let cause = "an export must end in .vtu, .msh, .mesh or .node, for the tets, or .obj, for the skin";
        match io::extension(path).as_str() {
            "obj" => Ok(Self::Obj),
            _ => Grid::check_format(path).map(|()| Self::Tets).map_err(|_| Error::invalid(cause).in_file(path)),
        }
    }
}

impl Scene {
    /// Writes the tets to `.vtu`, `.msh`, `.mesh` or `.node`; or the skins to `.obj`, with their materials,
    /// textures and `.uvmap` beside it. It writes all or nothing, and never over a file that the scene was read from.
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut drafts) = (path.as_ref(), Drafts::sparing(&self.inputs));
        match ExportFormat::of(path)? {
            ExportFormat::Tets => {
                let mut grid = self.grid();
                if io::extension(path) == "vtu" {
                    grid.drop_surfaces();
                }
                grid.draft(path, &mut drafts)?;
            }
            ExportFormat::Obj => {
                self.rebuild_skins().for_each(drop);
                let bodies: Vec<_> = self.skins().map(|(id, skin)| (self.world.body(id), skin)).collect();
                obj::draft(&bodies, path, &mut drafts)?;
            }
        }
        drafts.commit()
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
