//! Reading and writing tet meshes and surface models. Files are known by their content.

mod companions;
mod fbx;
mod fields;
mod find;
mod gltf;
mod gmsh;
mod grid;
mod image;
mod medit;
mod meshb;
mod obj;
mod ply;
#[cfg(feature = "render")]
mod recording;
mod stl;
mod tetgen;
mod text;
mod vtk;
mod welded;
mod whole_file;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use companions::Companions;
pub(crate) use fields::{ByteOrder, FLOAT, Fields, Scalar};
#[cfg(feature = "app")]
pub(crate) use find::IMAGE_EXTENSIONS;
pub(crate) use find::in_any_case;
pub(crate) use grid::Grid;
#[cfg(feature = "render")]
pub(crate) use recording::Recording;
pub(crate) use text::{decode_text, json_error};
pub(crate) use vtk::Series;
pub(crate) use welded::Welded;
pub(crate) use whole_file::{FileTransaction, abandon_transactions, check_output, write_whole};

use crate::limits::{FILE_BYTES, SCENE_BYTES};
use crate::mesh::{RawMesh, TetMesh};
use crate::{Error, ErrorKind, Result, Surface};
use find::Images;

type Recogniser = fn(&[u8]) -> bool;
type TetReader = fn(&[u8]) -> Result<RawMesh>;
type SurfaceReader = fn(&[u8], &mut Surface, &mut Images) -> Result<()>;

const TET_READERS: [(Recogniser, TetReader); 5] = [
    (meshb::recognises, meshb::read),
    (vtk::legacy::recognises, vtk::legacy::read),
    (vtk::xml::recognises, vtk::xml::read),
    (gmsh::recognises, gmsh::read),
    (medit::recognises, medit::read),
];

/// Each with the extension that chooses it when no content is recognised, for the sake of its error.
const SURFACE_READERS: [(&str, Recogniser, SurfaceReader); 5] = [
    ("gltf", gltf::recognises, gltf::read),
    ("fbx", fbx::recognises, fbx::read),
    ("ply", ply::recognises, ply::read),
    ("stl", stl::recognises, stl::read),
    ("obj", obj::recognises, obj::read),
];

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A tet mesh.
    Tets(TetMesh),
    /// A surface model.
    Surface(Surface),
}

/// Loads a tet mesh or a surface model, whichever the file is.
///
/// ```no_run
/// use tetskin::{io, meshing};
///
/// let mesh = match io::load("whatever.dat")? {
///     io::Model::Surface(model) => meshing::tetrahedralize(&model, &Default::default())?.mesh,
///     _ => io::load_tets("whatever.dat")?,
/// };
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> Result<Model> {
    let path = path.as_ref();
    parse(&read_file(path)?, Some(path)).map_err(|error| error.in_file(path))
}

/// Loads a Gmsh, MEDIT or VTK file, or a TetGen pair by the name of either.
///
/// ```no_run
/// let liver = tetskin::io::load_tets("liver.msh")?;
/// println!("{} tets, and {}", liver.tet_count(), liver.repairs());
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn load_tets(path: impl AsRef<Path>) -> Result<TetMesh> {
    load(&path)?
        .into_tets()
        .map_err(|error| error.in_file(path.as_ref()))
}

/// Loads an OBJ, glTF, GLB, FBX, STL or PLY file with its textures, or takes a tet mesh's boundary.
///
/// ```no_run
/// let fox = tetskin::io::load_surface("fox.glb")?;
/// fox.warnings().iter().for_each(|warning| eprintln!("{warning}"));
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn load_surface(path: impl AsRef<Path>) -> Result<Surface> {
    load(path).map(Model::into_surface)
}

/// Loads a Gmsh, MEDIT or VTK file from its bytes.
///
/// ```
/// let medit = b"MeshVersionFormatted 1 Dimension 3
///     Vertices 4  0 0 0 0  1 0 0 0  0 1 0 0  0 0 1 0
///     Tetrahedra 1  1 2 3 4 7  End";
/// assert_eq!(tetskin::io::tets_from_bytes(medit)?.tet_count(), 1);
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn tets_from_bytes(bytes: &[u8]) -> Result<TetMesh> {
    parse(bytes, None)?.into_tets()
}

/// Loads a surface model from its bytes. No other file is read, so only embedded textures are found.
///
/// ```
/// let quad = tetskin::io::surface_from_bytes(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
/// assert_eq!(quad.triangles().len(), 2);
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn surface_from_bytes(bytes: &[u8]) -> Result<Surface> {
    parse(bytes, None).map(Model::into_surface)
}

/// Loads a TetGen mesh from the bytes of its `.node` and `.ele` files.
///
/// ```
/// let node = b"4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n";
/// assert_eq!(tetskin::io::tets_from_tetgen(node, b"1 4 0\n1 1 2 3 4\n")?.tet_count(), 1);
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn tets_from_tetgen(node: &[u8], ele: &[u8]) -> Result<TetMesh> {
    let mut reader = tetgen::Reader::from_nodes(node).map_err(|error| error.at(".node"))?;
    reader.read_tets(ele).map_err(|error| error.at(".ele"))?;
    reader.finish().build()
}

/// Saves a mesh with its tags as `.vtu`, `.msh`, `.mesh`, or `.node` and `.ele`, whole or not at all.
///
/// Only `.vtu` holds particle UVs, and only it and `.msh` hold the names of tags.
///
/// ```no_run
/// use tetskin::io;
///
/// io::save_tets(&io::load_tets("liver.msh")?, "liver.vtu")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn save_tets(mesh: &TetMesh, path: impl AsRef<Path>) -> Result<()> {
    let mut transaction = FileTransaction::default();
    Grid::of(mesh).stage(path.as_ref(), &mut transaction)?;
    transaction.commit()
}

/// Saves a model as `.obj`, `.glb`, `.gltf`, `.ply` or `.stl`, with as much of its look as the format holds.
///
/// An OBJ's `.mtl`, and the PNGs of an OBJ or a PLY, go beside it. Corners at one position become one vertex.
/// It writes all or nothing, and never over a file that the model was read from.
///
/// ```no_run
/// use tetskin::io;
///
/// io::save_surface(&io::load_surface("mug.fbx")?, "mug.glb")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn save_surface(model: &Surface, path: impl AsRef<Path>) -> Result<()> {
    let mut transaction = FileTransaction::sparing(&model.files);
    Welded::of(model).stage(path.as_ref(), &mut transaction)?;
    transaction.commit()
}

impl Model {
    fn into_tets(self) -> Result<TetMesh> {
        match self {
            Self::Tets(mesh) => Ok(mesh),
            Self::Surface(_) => Err(Error::new(
                ErrorKind::NoSimulationMesh,
                "there is no simulation mesh in it: it is a surface model, which `tetskin tetrahedralize` fills with tets",
            )),
        }
    }

    fn into_surface(self) -> Surface {
        match self {
            Self::Tets(mesh) => Surface::of_boundary(&mesh),
            Self::Surface(surface) => surface,
        }
    }
}

fn parse(bytes: &[u8], path: Option<&Path>) -> Result<Model> {
    if bytes.trim_ascii().is_empty() {
        return Err(Error::invalid("it is empty"));
    }
    if let Some((_, read)) = TET_READERS.iter().find(|(recognises, _)| recognises(bytes)) {
        return read(bytes)?.build().map(Model::Tets);
    }
    let extension = path
        .map(extension)
        .unwrap_or_default()
        .replace("glb", "gltf");
    let by_content = SURFACE_READERS
        .iter()
        .find(|(_, recognises, _)| recognises(bytes));
    if let Some((.., read)) =
        by_content.or_else(|| SURFACE_READERS.iter().find(|reader| reader.0 == extension))
    {
        let (mut surface, mut images) = (Surface::empty(), Images::beside(path));
        read(bytes, &mut surface, &mut images)?;
        images.report_to(&mut surface);
        return surface.checked().map(Model::Surface);
    }
    match (path, extension.as_str()) {
        (Some(path), "node" | "ele" | "face") => tetgen::load(path)?.build().map(Model::Tets),
        (_, "tetuv") => Err(Error::new(
            ErrorKind::NoSimulationMesh,
            "there is no simulation mesh in it: it holds only UVs. Open the mesh that it lies beside",
        )),
        _ => Err(Error::invalid(
            "it is not in a known format. Tet meshes are Gmsh, MEDIT, TetGen or VTK; surface models are OBJ, glTF, \
             FBX, STL or PLY",
        )),
    }
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// The files that hold a tet mesh.
pub(crate) fn files_of_tets(path: &Path) -> Vec<PathBuf> {
    if matches!(extension(path).as_str(), "node" | "ele" | "face") {
        tetgen::siblings(path).into()
    } else {
        vec![path.into()]
    }
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let limit = if extension(path) == "toml" {
        SCENE_BYTES
    } else {
        FILE_BYTES
    };
    let (check, unreadable) = (
        |size: u64| limit.check(size).map_err(|error| error.in_file(path)),
        |cause| Error::io(path, "read", cause),
    );
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check(size)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size as usize)
        .map_err(|cause| unreadable(cause.into()))?;
    // A pipe has no size until it has been read.
    file.take(limit.most + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    check(bytes.len() as u64).map(|()| bytes)
}
