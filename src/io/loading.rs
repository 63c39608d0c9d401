//! Loading a model: telling which format it is in, and handing it to that format's reader.

use std::path::{Path, PathBuf};

use super::contents::{Contents, has_only_faces, surface_of_faces};
use super::files::{extension, read_file};
use super::find::Images;
use super::{abaqus, fbx, gltf, gmsh, medit, meshb, obj, ply, stl, tetgen, vtk};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{RawMesh, TetMesh};
use crate::surface::Surface;

/// A format of tet meshes that is known by its content.
struct TetFormat {
    recognises: fn(&[u8]) -> bool,
    /// The path, if there is one, leads to the files that go with it.
    read: fn(&[u8], Option<&Path>) -> Result<Contents>,
    /// How to get tets, for a file that has none.
    advice: &'static str,
}

/// A format of surface models.
struct SurfaceFormat {
    /// These choose the format when no content is recognised, so that its reader can say what is wrong.
    extensions: &'static [&'static str],
    recognises: fn(&[u8]) -> bool,
    read: fn(&[u8], &mut Surface, &mut Images) -> Result<()>,
}

/// The first format that recognises a file reads it, and these are tried before the surface formats.
const TET_FORMATS: [TetFormat; 6] = [
    TetFormat {
        recognises: meshb::recognises,
        read: |bytes, _| meshb::read(bytes).map(Contents::from),
        advice: MESH_THE_VOLUME,
    },
    TetFormat {
        recognises: vtk::legacy::recognises,
        read: |bytes, _| vtk::legacy::read(bytes),
        advice: VTK_ADVICE,
    },
    TetFormat {
        recognises: vtk::xml::recognises,
        read: |bytes, _| vtk::xml::read(bytes),
        advice: VTK_ADVICE,
    },
    TetFormat {
        recognises: gmsh::recognises,
        read: |bytes, _| gmsh::read(bytes).map(Contents::from),
        advice: "In Gmsh, mesh it in 3D and add a Physical Volume: once there are physical groups, only their elements are saved",
    },
    TetFormat {
        recognises: medit::recognises,
        read: |bytes, _| medit::read(bytes).map(Contents::from),
        advice: MESH_THE_VOLUME,
    },
    TetFormat {
        recognises: abaqus::recognises,
        read: |bytes, path| abaqus::read(bytes, path).map(Contents::from),
        advice: "Mesh its volume with solid elements, such as C3D4, and write the deck again",
    },
];

const MESH_THE_VOLUME: &str = "Mesh its volume, and save it again";
const VTK_ADVICE: &str = "In ParaView, apply Tetrahedralize, and save it again";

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
    parse(&read_file(path)?, Some(path), Wanted::Either).map_err(|error| error.in_file(path))
}

/// Loads an Abaqus, Gmsh, MEDIT or VTK file, or a TetGen pair by the name of either.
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

/// Loads an OBJ, glTF, GLB, FBX, STL, PLY or VTK model with its textures. Of a mesh, it takes the
/// boundary, or the faces if those are all that it has.
///
/// ```no_run
/// let fox = tetskin::io::load_surface("fox.glb")?;
/// for warning in fox.warnings() {
///     eprintln!("{warning}");
/// }
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn load_surface(path: impl AsRef<Path>) -> Result<Surface> {
    let path = path.as_ref();
    let model = parse(&read_file(path)?, Some(path), Wanted::Surface);
    Ok(model
        .map_err(|error| error.in_file(path))?
        .into_surface(Some(path)))
}

/// Loads an Abaqus, Gmsh, MEDIT or VTK file from its bytes. No other file is read.
///
/// ```
/// let medit = b"MeshVersionFormatted 1 Dimension 3
///     Vertices 4  0 0 0 0  1 0 0 0  0 1 0 0  0 0 1 0
///     Tetrahedra 1  1 2 3 4 7  End";
/// assert_eq!(tetskin::io::tets_from_bytes(medit)?.tet_count(), 1);
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn tets_from_bytes(bytes: &[u8]) -> Result<TetMesh> {
    parse(bytes, None, Wanted::Either)?.into_tets()
}

/// Loads a surface model from its bytes. No other file is read, so only embedded textures are found.
///
/// ```
/// let quad = tetskin::io::surface_from_bytes(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
/// assert_eq!(quad.triangles().len(), 2);
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn surface_from_bytes(bytes: &[u8]) -> Result<Surface> {
    Ok(parse(bytes, None, Wanted::Surface)?.into_surface(None))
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

    pub(crate) fn into_surface(self, path: Option<&Path>) -> Surface {
        match self {
            Self::Tets(mesh) => Surface {
                files: path.map(files_of_tets).unwrap_or_default(),
                warnings: mesh.warnings().to_vec(),
                ..Surface::of_boundary(&mesh)
            },
            Self::Surface(surface) => surface,
        }
    }
}

/// The files that hold a tet mesh: TetGen's three, an Abaqus deck with its includes, or else only the one that is named.
pub(crate) fn files_of_tets(path: &Path) -> Vec<PathBuf> {
    [tetgen::files(path), abaqus::included_files(path)].concat()
}

/// What the caller can use.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// A mesh that has only faces is then refused, since it was most likely meant to have tets.
    Either,
    Surface,
}

/// Reads a model from its bytes. The path, if there is one, leads to the files that go with it.
fn parse(bytes: &[u8], path: Option<&Path>, wanted: Wanted) -> Result<Model> {
    if bytes.trim_ascii().is_empty() {
        return Err(Error::invalid("it is empty"));
    }
    if let Some(format) = TET_FORMATS.iter().find(|format| (format.recognises)(bytes)) {
        let mut surface = match (format.read)(bytes, path)? {
            Contents::Surface(surface) => surface,
            Contents::Cells(mesh) if wanted == Wanted::Surface && has_only_faces(&mesh) => {
                surface_of_faces(&mesh)?
            }
            Contents::Cells(mesh) => return build(*mesh, format.advice),
        };
        surface.files = path.map(files_of_tets).unwrap_or_default();
        return Ok(Model::Surface(surface));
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
        (Some(path), "node" | "ele" | "face") => build(
            tetgen::load(path)?,
            "Run TetGen with -p, which fills a surface with tets",
        ),
        (_, "tetuv") => Err(Error::new(
            ErrorKind::NoSimulationMesh,
            "there is no simulation mesh in it: it holds only UVs. Open the mesh that it lies beside",
        )),
        _ => Err(Error::invalid(
            "it is not in a known format. Tet meshes are Abaqus, Gmsh, MEDIT, TetGen or VTK; surface models are OBJ, \
             glTF, FBX, STL, PLY or VTK",
        )),
    }
}

/// Builds a mesh, or says what its file has in place of tets, and gives the advice.
fn build(mesh: RawMesh, advice: &str) -> Result<Model> {
    if mesh.has_solids() {
        return mesh.build().map(Model::Tets);
    }
    let mut sentences = vec![mesh.why_no_tets(), advice.to_owned()];
    if has_only_faces(&mesh) {
        sentences
            .push("Or, if its surface is closed, fill it with `tetskin tetrahedralize`".into());
    }
    let mut cause = sentences.join(". ");
    for warning in &mesh.remarks.warnings {
        cause = format!("{cause} ({warning})");
    }
    Err(Error::invalid(cause))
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
