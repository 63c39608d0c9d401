//! Writing a scene's present state for other programs.

mod animation;
mod interior_atlas;
mod model_skin;
mod skins;

use std::path::Path;

pub use animation::AnimationExport;

use super::contents::Scene;
use super::thread;
use crate::error::{Error, Result};
use crate::io::{self, FileTransaction, Grid, Series, Welded};
use crate::progress::Progress;

/// What an export holds, as its extension decides.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Tets,
    Series,
    Skins,
    Usd,
    Scene,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match io::extension(path).as_str() {
            "toml" => Ok(Self::Scene),
            "pvd" => Ok(Self::Series),
            "usda" => Ok(Self::Usd),
            _ if Welded::check_format(path).is_ok() => Ok(Self::Skins),
            _ if Grid::check_format(path).is_ok() => Ok(Self::Tets),
            _ => {
                let cause = "an export must end in .vtu, .msh, .mesh, .node or .pvd, for the tets, \
                    or .glb, .gltf, .obj, .ply, .stl or .usda, for the skin, or .toml for the whole scene";
                Err(Error::invalid(cause).in_file(path))
            }
        }
    }
}

impl Scene {
    /// Writes the present state, in the format that the extension names.
    ///
    /// `.vtu`, `.msh`, `.mesh` and `.node` hold the tets, and a `.pvd` is a series of this one
    /// frame. `.glb`, `.gltf`, `.obj`, `.ply` and `.stl` hold the skins as they are drawn, with what
    /// cuts exposed baked to a material named `interior`, and the ties. A `.toml` is as from
    /// [`save`](Self::save), and a `.usda` as from an [`AnimationExport`] of this one frame.
    ///
    /// It needs no graphics adapter, writes all or nothing, and spares the files that the scene was read from.
    ///
    /// ```no_run
    /// let mut scene = tetskin::Scene::open("slices")?;
    /// for _ in 0..120 {
    ///     scene.step();
    /// }
    /// scene.export("slices.glb")?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.export_in(path.as_ref(), FileTransaction::sparing(&self.inputs))
    }

    /// As [`export`](Self::export), sparing whatever the transaction does.
    pub(crate) fn export_in(
        &mut self,
        path: &Path,
        mut transaction: FileTransaction,
    ) -> Result<()> {
        if ExportFormat::of(path)? == ExportFormat::Series {
            let mut series = Series::start(path, transaction)?;
            series.add(self.grid(), self.seconds_for(self.world.frame()))?;
            return series.finish();
        }
        self.stage_export(path, &mut transaction)?;
        transaction.commit()
    }

    /// Stages an export in any format but a series, which has a transaction of its own.
    pub(crate) fn stage_export(
        &mut self,
        path: &Path,
        transaction: &mut FileTransaction,
    ) -> Result<()> {
        match ExportFormat::of(path)? {
            ExportFormat::Tets | ExportFormat::Series => {
                let mut grid = self.grid();
                if io::extension(path) == "vtu" {
                    grid.drop_surfaces();
                }
                grid.stage(path, transaction)
            }
            ExportFormat::Skins => {
                self.rebuild_on_cpu();
                let bodies: Vec<_> = self
                    .skins()
                    .map(|(id, skin)| (self.world.body(id), skin))
                    .collect();
                let ties = self.world.ties();
                let threads = ties.filter_map(|id| thread::model_of(&self.world, id));
                skins::stage(&bodies, threads.collect(), path, transaction)
            }
            ExportFormat::Usd => {
                let mut export = AnimationExport::start(path, self)?;
                export.add(self)?;
                export.stage(transaction, &Progress::default())
            }
            ExportFormat::Scene => self.stage_save(path, transaction).map(drop),
        }
    }

    /// Every body's tets as they are now.
    pub(crate) fn grid(&self) -> Grid {
        let mut grid = Grid::default();
        // Pieces are numbered through the whole scene.
        let mut first_piece = 0;
        for (number, (id, body)) in self.world.bodies().enumerate() {
            let mesh = body.mesh();
            let rest = mesh.particles().map(|p| mesh.positions()[p].to_array());
            let velocities = mesh.particles().map(|p| body.velocities()[p].to_array());
            let pieces = mesh
                .tets()
                .map(|tet| (first_piece + body.piece_of(mesh.corners(tet)[0])) as i32);
            grid.add_mesh(mesh, body.positions());
            grid.add_point_data("rest", rest);
            grid.add_point_data("velocity", velocities);
            grid.add_tet_data("body", mesh.tets().map(|_| number as i32));
            grid.add_tet_data("piece", pieces);
            let stresses = self.world.stresses(id).unwrap_or_default();
            grid.add_tet_measure("stress", mesh.tets().map(|tet| stresses[tet].components()));
            grid.add_tet_measure(
                "von_mises",
                mesh.tets().map(|tet| [stresses[tet].von_mises()]),
            );
            first_piece += body.piece_count();
        }
        grid
    }
}
