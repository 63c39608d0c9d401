//! Loading a model: telling which format it is in, and handing it to that format's reader.

use std::path::Path;

use super::files::{extension, read_file};
use super::find::Images;
use super::{fbx, gltf, gmsh, medit, meshb, obj, ply, stl, tetgen, vtk};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{RawMesh, TetMesh};
use crate::surface::Surface;

/// A format of tet meshes that is held in one file.
struct TetFormat {
    recognises: fn(&[u8]) -> bool,
    read: fn(&[u8]) -> Result<RawMesh>,
}

/// A format of surface models.
struct SurfaceFormat {
    /// These choose the format when no content is recognised, so that its reader can say what is wrong.
    extensions: &'static [&'static str],
    recognises: fn(&[u8]) -> bool,
    read: fn(&[u8], &mut Surface, &mut Images) -> Result<()>,
}

/// The first format that recognises a file reads it, and these are tried before the surface formats.
const TET_FORMATS: [TetFormat; 5] = [
    TetFormat {
        recognises: meshb::recognises,
        read: meshb::read,
    },
    TetFormat {
        recognises: vtk::legacy::recognises,
        read: vtk::legacy::read,
    },
    TetFormat {
        recognises: vtk::xml::recognises,
        read: vtk::xml::read,
    },
    TetFormat {
        recognises: gmsh::recognises,
        read: gmsh::read,
    },
    TetFormat {
        recognises: medit::recognises,
        read: medit::read,
    },
];

const SURFACE_FORMATS: [SurfaceFormat; 5] = [
    SurfaceFormat {
        extensions: &["gltf", "glb"],
        recognises: gltf::recognises,
        read: gltf::read,
    },
    SurfaceFormat {
        extensions: &["fbx"],
        recognises: fbx::recognises,
        read: fbx::read,
    },
    SurfaceFormat {
        extensions: &["ply"],
        recognises: ply::recognises,
        read: ply::read,
    },
    SurfaceFormat {
        extensions: &["stl"],
        recognises: stl::recognises,
        read: stl::read,
    },
    SurfaceFormat {
        extensions: &["obj"],
        recognises: obj::recognises,
        read: obj::read,
    },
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
/// for warning in fox.warnings() {
///     eprintln!("{warning}");
/// }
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

/// Reads a model from its bytes. The path, if there is one, leads to the files that go with it.
fn parse(bytes: &[u8], path: Option<&Path>) -> Result<Model> {
    if bytes.trim_ascii().is_empty() {
        return Err(Error::invalid("it is empty"));
    }
    if let Some(format) = TET_FORMATS.iter().find(|format| (format.recognises)(bytes)) {
        return (format.read)(bytes)?.build().map(Model::Tets);
    }

    let extension = path.map(extension).unwrap_or_default();
    if let Some(format) = surface_format(bytes, &extension) {
        let mut surface = Surface::empty();
        let mut images = Images::beside(path);
        (format.read)(bytes, &mut surface, &mut images)?;
        images.report_to(&mut surface);
        return surface.checked().map(Model::Surface);
    }

    // TetGen's files are bare numbers, so only their names tell what they are.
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

/// The surface format that recognises the content, or else the one that the extension names.
fn surface_format(bytes: &[u8], extension: &str) -> Option<&'static SurfaceFormat> {
    let by_content = SURFACE_FORMATS
        .iter()
        .find(|format| (format.recognises)(bytes));
    by_content.or_else(|| {
        SURFACE_FORMATS
            .iter()
            .find(|format| format.extensions.contains(&extension))
    })
}
