//! Writing a scene's present state for other programs.

mod interior_atlas;
mod skins;

use std::path::Path;

use super::Scene;
use crate::io::{self, FileTransaction, Grid, Series, Welded};
use crate::{Error, FRAME, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Tets,
    Series,
    Skins,
    Scene,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        let cause = "an export must end in .vtu, .msh, .mesh, .node or .pvd, for the tets, or .glb, .gltf, .obj, \
            .ply or .stl, for the skin, or .toml for the whole scene";
        match io::extension(path).as_str() {
            "toml" => Ok(Self::Scene),
            "pvd" => Ok(Self::Series),
            _ if Welded::check_format(path).is_ok() => Ok(Self::Skins),
            _ => Grid::check_format(path)
                .map(|()| Self::Tets)
                .map_err(|_| Error::invalid(cause).in_file(path)),
        }
    }
}

impl Scene {
    /// Writes the present state, in the format that the extension names.
    ///
    /// `.vtu`, `.msh`, `.mesh` and `.node` hold the tets, and a `.pvd` is a series of this one frame. `.glb`, `.gltf`,
    /// `.obj`, `.ply` and `.stl` hold the skins as they are drawn, with what cuts exposed baked to a material named
    /// `interior`. A `.toml` is as from [`save`](Self::save). It needs no adapter, writes all or nothing, and
    /// spares the files that the scene was read from.
    ///
    /// ```no_run
    /// let mut scene = tetskin::Scene::open("slices")?;
    /// (0..120).for_each(|_| scene.step());
    /// scene.export("slices.glb")?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut transaction) = (path.as_ref(), FileTransaction::sparing(&self.inputs));
        match ExportFormat::of(path)? {
            ExportFormat::Tets => {
                let mut grid = self.grid();
                if io::extension(path) == "vtu" {
                    grid.drop_surfaces();
                }
                grid.stage(path, &mut transaction)?;
            }
            ExportFormat::Series => {
                let mut series = Series::start(path, &self.inputs)?;
                series.add(self.grid(), self.world.frame() as f64 * FRAME)?;
                return series.finish();
            }
            ExportFormat::Scene => return transaction.check(path).and_then(|()| self.save(path)),
            ExportFormat::Skins => {
                self.rebuild_skins().for_each(drop);
                let bodies: Vec<_> = self
                    .skins()
                    .map(|(id, skin)| (self.world.body(id), skin))
                    .collect();
                skins::stage(&bodies, path, &mut transaction)?;
            }
        }
        transaction.commit()
    }

    /// Every body's tets as they are now.
    pub(crate) fn grid(&self) -> Grid {
        let (mut grid, mut earlier_pieces) = (Grid::default(), 0);
        for (number, (_, body)) in self.world.bodies().enumerate() {
            let mesh = body.mesh();
            grid.add_mesh(mesh, body.positions());
            grid.add_point_data(
                "rest",
                mesh.particles().map(|p| mesh.positions()[p].to_array()),
            );
            grid.add_point_data(
                "velocity",
                mesh.particles().map(|p| body.velocities()[p].to_array()),
            );
            grid.add_tet_data("body", mesh.tets().map(|_| number as i32));
            grid.add_tet_data(
                "piece",
                mesh.tets()
                    .map(|t| (earlier_pieces + body.piece_of(mesh.corners(t)[0])) as i32),
            );
            earlier_pieces += body.piece_count();
        }
        grid
    }
}
