//! Reading and writing tet meshes: TetGen, MEDIT and VTK's XML format.

mod medit;
mod tetgen;
mod text;
pub(crate) mod vtu;
mod whole_file;

use std::path::{Path, PathBuf};

pub(crate) use text::decode_text;
pub(crate) use whole_file::{check_folder, write_whole};

use crate::mesh::{RawMesh, TetMesh};
use crate::{Error, Result};

/// Loads a TetGen pair (name either file), a MEDIT `.mesh` or a `.vtu`.
pub fn load_tets(path: impl AsRef<Path>) -> Result<TetMesh> {
    let path = path.as_ref();
    let bytes = read_file(path)?;
    let raw = match extension(path).as_str() {
        "node" | "ele" if !medit::recognises(&bytes) => load_tetgen(path),
        _ => parse(&bytes),
    };
    raw.and_then(RawMesh::build).map_err(|error| error.in_file(path))
}

/// Loads a MEDIT `.mesh` or a `.vtu` from its bytes, which show which it is.
pub fn tets_from_bytes(bytes: &[u8]) -> Result<TetMesh> {
    parse(bytes)?.build()
}

/// Loads a TetGen mesh from the bytes of its `.node` and `.ele` files.
pub fn tets_from_tetgen(node: &[u8], ele: &[u8]) -> Result<TetMesh> {
    let mut reader = tetgen::Reader::from_nodes(node).map_err(|error| error.at(".node"))?;
    reader.read_tets(ele).map_err(|error| error.at(".ele"))?;
    reader.finish().build()
}

/// Saves a mesh as `.vtu`, with its region tags and particle UVs. The file is whole or untouched.
pub fn save_tets(mesh: &TetMesh, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if extension(path) != "vtu" {
        return Err(Error::invalid("tet meshes are saved as .vtu").in_file(path));
    }
    let mut grid = vtu::Grid::default();
    grid.add_mesh(mesh, mesh.positions());
    if let Some(uvs) = mesh.particle_uvs() {
        grid.add_point_data("uv", mesh.particles().map(|p| uvs[p].as_dvec2().to_array()));
    }
    write_whole(path, |out| grid.write(out))
}

fn parse(bytes: &[u8]) -> Result<RawMesh> {
    if vtu::recognises(bytes) {
        vtu::read(bytes)
    } else if medit::recognises(bytes) {
        medit::read(bytes)
    } else if bytes.trim_ascii().is_empty() {
        Err(Error::invalid("it is empty"))
    } else {
        Err(Error::invalid("it is not a tet mesh in a known format: TetGen (.node and .ele), MEDIT (.mesh) or .vtu"))
    }
}

fn load_tetgen(path: &Path) -> Result<RawMesh> {
    let [node, ele, face] = ["node", "ele", "face"].map(|extension| sibling(path, extension));
    let mut reader = tetgen::Reader::from_nodes(&read_file(&node)?).map_err(|e| e.in_file(&node))?;
    reader.read_tets(&read_file(&ele)?).map_err(|e| e.in_file(&ele))?;
    if face.is_file() {
        reader.read_faces(&read_file(&face)?).map_err(|e| e.in_file(&face))?;
    }
    Ok(reader.finish())
}

/// The file beside `path` with this extension, in whichever case it has.
fn sibling(path: &Path, wanted: &str) -> PathBuf {
    if extension(path) == wanted {
        return path.to_owned();
    }
    let capitalised = wanted[..1].to_uppercase() + &wanted[1..];
    let spellings = [wanted, &wanted.to_uppercase(), &capitalised].map(|e| path.with_extension(e));
    spellings.into_iter().find(|file| file.exists()).unwrap_or_else(|| path.with_extension(wanted))
}

/// In lower case, and empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::io(path, "read", cause))
}
