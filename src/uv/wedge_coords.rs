//! Wedge attributes apart from their mesh, and the `.tetuv` file that holds them.

use std::path::Path;

use glam::{Vec2, Vec4};

use super::stamp::{Stamp, face_numberer, invalid_payload};
use crate::Result;
use crate::error::ensure;
use crate::io::{self, ByteOrder, FLOAT, Fields, Scalar};
use crate::mesh::TetMesh;

const SIGNATURE: &[u8; 8] = b"TETUV\r\n\0";
const VERSION: u32 = 1;
const WORD: Scalar = Scalar::Unsigned(4);
const UVS: &[u8] = b"UVS ";
const COLORS: &[u8] = b"COLR";
const EXPOSED: &[u8] = b"EXPO";

/// The UVs of a mesh's wedges, stamped so that they go on no other mesh.
///
/// ```
/// use tetskin::{mesh::BoxBuilder, uv::WedgeCoords};
///
/// let mut mesh = BoxBuilder::new([1.0; 3]).build()?;
/// let bytes = WedgeCoords::of(&mesh).to_bytes();
/// mesh.clear_wedge_uvs();
/// WedgeCoords::from_bytes(&bytes)?.apply(&mut mesh)?;
/// assert!(mesh.boundary().all(|face| mesh.wedge_uvs(face).is_some()));
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct WedgeCoords {
    stamp: Stamp,
    /// Each with its face's number.
    uvs: Vec<(u32, [f32; 6])>,
    colors: Vec<(u32, [f32; 12])>,
    exposed: Vec<(u32, [f32; 0])>,
}

impl WedgeCoords {
    /// The wedge UVs and colours of a mesh's boundary, and which faces cuts have exposed.
    pub fn of(mesh: &TetMesh) -> Self {
        let number = face_numberer(mesh);
        let mut coords = Self::stamped(Stamp::of(mesh));
        for face in mesh.boundary() {
            coords.uvs.extend(
                mesh.wedge_uvs(face)
                    .map(|uvs| (number(face), bytemuck::cast(uvs))),
            );
            coords.colors.extend(
                mesh.wedge_colors(face)
                    .map(|colors| (number(face), bytemuck::cast(colors))),
            );
            coords
                .exposed
                .extend(mesh.is_exposed(face).then(|| (number(face), [])));
        }
        coords
    }

    /// Takes UVs for each face of the boundary, in order. Those with none keep what they have.
    pub(crate) fn with_uvs(
        mesh: &TetMesh,
        uvs: impl IntoIterator<Item = Option<[Vec2; 3]>>,
    ) -> Self {
        let number = face_numberer(mesh);
        let faces = mesh.boundary().zip(uvs);
        let uvs = faces.filter_map(|(face, uvs)| {
            Some((number(face), bytemuck::cast(uvs.or(mesh.wedge_uvs(face))?)))
        });
        Self {
            uvs: uvs.collect(),
            ..Self::of(mesh)
        }
    }

    fn stamped(stamp: Stamp) -> Self {
        Self {
            stamp,
            uvs: Vec::new(),
            colors: Vec::new(),
            exposed: Vec::new(),
        }
    }

    /// Puts them in place of the mesh's wedge UVs. If they are not for this mesh, nothing changes.
    pub fn apply(&self, mesh: &mut TetMesh) -> Result<()> {
        let faces = self.stamp.faces_of(mesh, "Bake it again for this mesh")?;
        mesh.clear_wedge_uvs();
        for &(face, uvs) in &self.uvs {
            mesh.set_wedge_uvs(faces[face as usize], bytemuck::cast(uvs));
        }
        for &(face, colors) in &self.colors {
            mesh.set_wedge_colors(faces[face as usize], bytemuck::cast::<_, [Vec4; 3]>(colors));
        }
        for face in self.exposed.iter().map(|&(face, _)| faces[face as usize]) {
            // A slit one face wide is glued again when its mesh is read back.
            if mesh.neighbor(face).is_none() {
                mesh.mark_exposed(face);
            }
        }
        Ok(())
    }

    /// Reads a `.tetuv`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&io::read_file(path)?).map_err(|error| error.in_file(path))
    }

    /// Writes a `.tetuv`, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        io::write_whole(path.as_ref(), |out| out.write_all(&self.to_bytes()))
    }

    /// Reads the bytes of a `.tetuv`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes).map_err(invalid_payload)
    }

    /// The bytes of a `.tetuv`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Stamp {
            tets,
            particles,
            topology,
        } = self.stamp;
        let mut bytes = SIGNATURE.to_vec();
        bytes.extend(
            [VERSION, tets, particles, topology]
                .into_iter()
                .flat_map(u32::to_le_bytes),
        );
        write_chunk(UVS, &self.uvs, &mut bytes);
        write_chunk(COLORS, &self.colors, &mut bytes);
        write_chunk(EXPOSED, &self.exposed, &mut bytes);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), "it is empty");
        ensure!(
            bytes.starts_with(SIGNATURE),
            "it is not a .tetuv, or its start is damaged"
        );
        let (content, checksum) = bytes.split_at(bytes.len() - 4);
        let mut fields = Fields::new(content, Some(ByteOrder::Little));
        fields.take(SIGNATURE.len(), "the version")?;
        let version: u32 = fields.integer(WORD, "the version")?;
        ensure!(
            version == VERSION,
            "it has version {version}, and this version of tetskin reads version {VERSION}"
        );
        ensure!(
            checksum == crc32fast::hash(content).to_le_bytes(),
            "it is damaged or cut short: its checksum is wrong"
        );

        let mut word = || fields.integer(WORD, "the stamp");
        let mut coords = Self::stamped(Stamp {
            tets: word()?,
            particles: word()?,
            topology: word()?,
        });
        while !fields.rest().is_empty() {
            let (name, length) = (
                fields.take(4, "a chunk's name")?,
                fields.count(WORD, "bytes")?,
            );
            let chunk = fields.take(length, "a chunk")?;
            match name {
                UVS => coords.uvs = read_chunk(chunk, coords.stamp)?,
                COLORS => coords.colors = read_chunk(chunk, coords.stamp)?,
                EXPOSED => coords.exposed = read_chunk(chunk, coords.stamp)?,
                _ => {}
            }
        }
        ensure!(
            coords.uvs.len() + coords.colors.len() + coords.exposed.len() > 0,
            "it is empty: it has no wedges"
        );
        Ok(coords)
    }
}

fn write_chunk<const N: usize>(name: &[u8], records: &[(u32, [f32; N])], bytes: &mut Vec<u8>) {
    if !records.is_empty() {
        bytes.extend(name);
        bytes.extend(((4 + 4 * N) as u32 * records.len() as u32).to_le_bytes());
        for (face, values) in records {
            bytes.extend(face.to_le_bytes());
            bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
    }
}

fn read_chunk<const N: usize>(chunk: &[u8], stamp: Stamp) -> Result<Vec<(u32, [f32; N])>> {
    let (mut fields, mut records) = (Fields::new(chunk, Some(ByteOrder::Little)), Vec::new());
    while !fields.rest().is_empty() {
        let (face, values): (u32, _) = (
            fields.integer(WORD, "a face")?,
            fields.values(FLOAT, N, "a wedge")?,
        );
        ensure!(
            face / 4 < stamp.tets,
            "face {face} is out of range for {} tets",
            stamp.tets
        );
        ensure!(
            values.iter().all(|value| value.is_finite()),
            "face {face} has a value that is not finite"
        );
        records.push((face, std::array::from_fn(|i| values[i] as f32)));
    }
    Ok(records)
}
