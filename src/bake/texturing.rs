//! A mesh's wedge UVs with their textures, and the files beside it that hold them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::io::{self, FileTransaction};
use crate::uv::WedgeCoords;
use crate::{Error, Result, Texture};

const COORDS: &str = ".tetuv";
const MAPS: [&str; 3] = ["_Albedo.png", "_Normal.png", "_ORM.png"];

/// What gives a mesh its look. [`Scene::assign`](crate::Scene::assign) puts it on a body.
///
/// ```no_run
/// use tetskin::{Body, Look, Material, Scene, bake::Texturing, io};
///
/// let mut scene = Scene::default();
/// let liver = scene.add(Body::new(io::load_tets("liver.msh")?, Material::default())?, Look::default());
/// scene.assign(liver, &Texturing::beside("liver.msh")?)?;
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Texturing {
    /// `<stem>.tetuv`.
    pub wedge_coords: Option<WedgeCoords>,
    /// `<stem>_Albedo.png`.
    pub albedo: Option<Texture>,
    /// `<stem>_Normal.png`.
    pub normal_map: Option<Texture>,
    /// `<stem>_ORM.png`: occlusion, roughness and metal.
    pub orm_map: Option<Texture>,
    /// The images that it was made from, which saving must not harm.
    pub(crate) originals: Vec<PathBuf>,
    /// The files that it was read from.
    pub(crate) files: Vec<PathBuf>,
}

impl Texturing {
    /// Reads whichever of its files lie beside a mesh, with the mesh's stem.
    pub fn beside(mesh: impl AsRef<Path>) -> Result<Self> {
        Self::find(mesh.as_ref(), None, None)
    }

    /// Named files take the place of those beside the mesh. Named coords bring the textures beside them.
    pub(crate) fn find(mesh: &Path, coords: Option<&Path>, albedo: Option<&Path>) -> Result<Self> {
        let existing = |home: &Path, suffix| io::in_any_case(&sibling(home, suffix));
        let home = coords.unwrap_or(mesh);
        let albedo = albedo
            .map(Path::to_owned)
            .or_else(|| existing(home, MAPS[0]))
            .or_else(|| existing(mesh, MAPS[0]));
        let coords = coords
            .map(Path::to_owned)
            .or_else(|| Self::coords_beside(mesh));
        let wedge_coords = coords.as_ref().map(WedgeCoords::load).transpose()?;
        let load = |path: &Option<PathBuf>| path.as_ref().map(Texture::load).transpose();
        // These two mean nothing without the UVs that they were baked for.
        let [normal_map, orm_map] =
            [1, 2].map(|map| coords.as_ref().and_then(|_| existing(home, MAPS[map])));
        Ok(Self {
            wedge_coords,
            albedo: load(&albedo)?,
            normal_map: load(&normal_map)?,
            orm_map: load(&orm_map)?,
            originals: Vec::new(),
            files: [coords, albedo, normal_map, orm_map]
                .into_iter()
                .flatten()
                .collect(),
        })
    }

    pub(crate) fn coords_beside(mesh: &Path) -> Option<PathBuf> {
        io::in_any_case(&sibling(mesh, COORDS))
    }

    pub(crate) fn has_maps_beside(mesh: &Path) -> bool {
        MAPS.iter()
            .any(|suffix| io::in_any_case(&sibling(mesh, suffix)).is_some())
    }

    /// Writes its files beside a mesh, all or none, and gives their paths. A normal or ORM map that was
    /// there for other UVs gets `.old` after its name.
    pub fn save_beside(&self, mesh: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let mut transaction = FileTransaction::default();
        let paths = self.stage(mesh.as_ref(), &mut transaction)?;
        transaction.commit().map(|()| paths)
    }

    pub(crate) fn stage(
        &self,
        mesh: &Path,
        transaction: &mut FileTransaction,
    ) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        if let Some(coords) = &self.wedge_coords {
            paths.push(sibling(mesh, COORDS));
            transaction.add(&paths[0], |out| out.write_all(&coords.to_bytes()))?;
        }
        let originals: Vec<_> = self
            .originals
            .iter()
            .filter_map(|path| fs::canonicalize(path).ok())
            .collect();
        for (map, suffix) in [&self.albedo, &self.normal_map, &self.orm_map]
            .into_iter()
            .zip(MAPS)
        {
            let path = sibling(mesh, suffix);
            let old = io::in_any_case(&path)
                .filter(|_| map.is_some() || (self.wedge_coords.is_some() && suffix != MAPS[0]));
            // In any letter case, since on some systems that is the same file.
            if let Some(old) = old
                .as_ref()
                .filter(|old| fs::canonicalize(old).is_ok_and(|old| originals.contains(&old)))
            {
                if map
                    .as_ref()
                    .is_some_and(|map| Texture::load(old).is_ok_and(|old| old.rgba() == map.rgba()))
                {
                    continue;
                }
                let cause = "it is one of the original's own images, and would be lost; write under another name or folder";
                return Err(Error::io(old, "write", cause));
            }
            match (map, old) {
                (Some(map), _) => {
                    transaction.add(&path, |out| map.write_png(out))?;
                    paths.push(path);
                }
                (None, Some(old)) => transaction.outdate(&old),
                (None, None) => {}
            }
        }
        Ok(paths)
    }
}

fn sibling(mesh: &Path, suffix: &str) -> PathBuf {
    let mut name = mesh.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    mesh.with_file_name(name)
}
