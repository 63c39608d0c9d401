//! A mesh's wedge UVs with their textures, and the files beside it that hold them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::io::{self, FileTransaction};
use crate::surface::{Filter, Texture};
use crate::uv::WedgeCoords;

// What follows a mesh's stem in the names of its files.
const COORDS: &str = ".tetuv";
const ALBEDO: &str = "_Albedo.png";
const NORMAL_MAP: &str = "_Normal.png";
const ORM_MAP: &str = "_ORM.png";
pub(super) const SUFFIXES: [&str; 4] = [COORDS, ALBEDO, NORMAL_MAP, ORM_MAP];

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
    /// How `albedo` is magnified. A PNG cannot say so, and is written enlarged if this is `Nearest`.
    pub filter: Filter,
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

    /// As [`Self::beside`], but files that are named take the place of those beside the mesh. If `coords` is
    /// named, the textures are looked for beside that.
    pub(crate) fn find(mesh: &Path, coords: Option<&Path>, albedo: Option<&Path>) -> Result<Self> {
        let home = coords.unwrap_or(mesh);
        let albedo = albedo
            .map(Path::to_owned)
            .or_else(|| find_sibling(home, ALBEDO))
            .or_else(|| find_sibling(mesh, ALBEDO));
        let coords = coords
            .map(Path::to_owned)
            .or_else(|| Self::coords_beside(mesh));
        let wedge_coords = coords.as_ref().map(WedgeCoords::load).transpose()?;
        let load = |path: &Option<PathBuf>| path.as_ref().map(Texture::load).transpose();
        // These two mean nothing without the UVs that they were baked for.
        let baked_map = |suffix| coords.as_ref().and_then(|_| find_sibling(home, suffix));
        let normal_map = baked_map(NORMAL_MAP);
        let orm_map = baked_map(ORM_MAP);
        Ok(Self {
            wedge_coords,
            albedo: load(&albedo)?,
            filter: Filter::Linear,
            normal_map: load(&normal_map)?,
            orm_map: load(&orm_map)?,
            originals: Vec::new(),
            files: [coords, albedo, normal_map, orm_map]
                .into_iter()
                .flatten()
                .collect(),
        })
    }

    /// The `.tetuv` beside a mesh, if there is one.
    pub(crate) fn coords_beside(mesh: &Path) -> Option<PathBuf> {
        find_sibling(mesh, COORDS)
    }

    /// Whether any texture lies beside a mesh.
    pub(crate) fn has_maps_beside(mesh: &Path) -> bool {
        [ALBEDO, NORMAL_MAP, ORM_MAP]
            .iter()
            .any(|suffix| find_sibling(mesh, suffix).is_some())
    }

    /// Writes its files beside a mesh, all or none, and gives their paths. A normal or ORM map that was
    /// there for other UVs gets `.old` after its name.
    pub fn save_beside(&self, mesh: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let mut transaction = FileTransaction::default();
        let paths = self.stage(mesh.as_ref(), &mut transaction)?;
        transaction.commit()?;
        Ok(paths)
    }

    /// Adds the files of [`Self::save_beside`] to a transaction, and gives their paths.
    pub(crate) fn stage(
        &self,
        mesh: &Path,
        transaction: &mut FileTransaction,
    ) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        if let Some(coords) = &self.wedge_coords {
            let path = sibling(mesh, COORDS);
            // A bake that keeps its UVs has read this file, and leaves it alone.
            if !WedgeCoords::load(&path).is_ok_and(|old| old == *coords) {
                transaction.add(&path, |out| out.write_all(&coords.to_bytes()))?;
            }
            paths.push(path);
        }
        let originals: Vec<_> = self
            .originals
            .iter()
            .filter_map(|path| fs::canonicalize(path).ok())
            .collect();
        let is_original =
            |path: &Path| fs::canonicalize(path).is_ok_and(|path| originals.contains(&path));
        let albedo = match self.filter {
            Filter::Linear => self.albedo.clone(),
            Filter::Nearest => self.albedo.as_ref().map(Texture::enlarged),
        };
        for (map, suffix) in [
            (&albedo, ALBEDO),
            (&self.normal_map, NORMAL_MAP),
            (&self.orm_map, ORM_MAP),
        ] {
            // New UVs make an old normal or ORM map wrong, even if there is no new one to replace it.
            let outdates_old = self.wedge_coords.is_some() && suffix != ALBEDO;
            if map.is_none() && !outdates_old {
                continue;
            }
            // The old file may be named in any letter case, since on some systems that is the same file.
            let path = sibling(mesh, suffix);
            let old = io::in_any_case(&path);
            if let Some(old) = &old
                && is_original(old)
            {
                if map.as_ref().is_some_and(|map| has_same_pixels(old, map)) {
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

/// Whether a file holds the same image as a texture.
pub(super) fn has_same_pixels(file: &Path, texture: &Texture) -> bool {
    Texture::load(file).is_ok_and(|loaded| loaded.rgba() == texture.rgba())
}

/// The [`sibling`] of a mesh, in any letter case, if it exists.
pub(super) fn find_sibling(mesh: &Path, suffix: &str) -> Option<PathBuf> {
    io::in_any_case(&sibling(mesh, suffix))
}

/// The path beside a mesh whose name is the mesh's stem and then `suffix`.
pub(super) fn sibling(mesh: &Path, suffix: &str) -> PathBuf {
    let mut name = mesh.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    mesh.with_file_name(name)
}
