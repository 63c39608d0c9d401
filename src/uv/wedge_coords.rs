//! Wedge attributes apart from their mesh, and the `.tetuv` file that holds them.
//!
//! The file is little-endian. It has a signature, a version, a stamp, some chunks, and a CRC-32 of all that. A
//! chunk has a four-byte name, its length in bytes, and a list of records.

use std::path::Path;

use glam::{Vec2, Vec4};

use super::frames::store_frames;
use super::stamp::{Stamp, face_numberer, invalid_payload};
use crate::error::{Result, ensure};
use crate::io::{self, ByteOrder, FLOAT, Fields, Scalar};
use crate::mesh::TetMesh;

const SIGNATURE: &[u8; 8] = b"TETUV\r\n\0";
const VERSION: u32 = 1;
const WORD: Scalar = Scalar::Unsigned(4);
// The names of the chunks.
const UVS: &[u8] = b"UVS ";
const COLORS: &[u8] = b"COLR";
const EXPOSED: &[u8] = b"EXPO";
const MIKKTSPACE: &[u8] = b"MIKK";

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
    uvs: Vec<Record<6>>,
    colors: Vec<Record<12>>,
    /// The faces that cuts have exposed.
    exposed: Vec<Record<0>>,
    /// Whether a normal map on these UVs is for MikkTSpace's tangents, rather than each face's own.
    pub(crate) is_mikktspace: bool,
}

/// The `N` values that a face has, for all three of its wedges.
#[derive(Clone, Debug, PartialEq)]
struct Record<const N: usize> {
    /// The face's number, as [`face_numberer`] gives it.
    face: u32,
    values: [f32; N],
}

impl WedgeCoords {
    /// The wedge UVs and colours of a mesh's boundary, and which faces cuts have exposed.
    pub fn of(mesh: &TetMesh) -> Self {
        let number = face_numberer(mesh);
        let mut coords = Self::stamped(Stamp::of(mesh));
        coords.is_mikktspace = mesh.has_wedge_frames();
        for face in mesh.boundary() {
            if let Some(uvs) = mesh.wedge_uvs(face) {
                coords.uvs.push(Record {
                    face: number(face),
                    values: bytemuck::cast(uvs),
                });
            }
            if let Some(colors) = mesh.wedge_colors(face) {
                coords.colors.push(Record {
                    face: number(face),
                    values: bytemuck::cast(colors),
                });
            }
            if mesh.is_exposed(face) {
                coords.exposed.push(Record {
                    face: number(face),
                    values: [],
                });
            }
        }
        coords
    }

    /// Takes UVs for each face of the boundary, in order. Those with none keep what they have.
    /// Any normal map for new UVs is still to be made, so they are for MikkTSpace.
    pub(crate) fn with_uvs(
        mesh: &TetMesh,
        uvs: impl IntoIterator<Item = Option<[Vec2; 3]>>,
    ) -> Self {
        let number = face_numberer(mesh);
        let faces = mesh.boundary().zip(uvs);
        let uvs = faces.filter_map(|(face, uvs)| {
            let uvs = uvs.or(mesh.wedge_uvs(face))?;
            Some(Record {
                face: number(face),
                values: bytemuck::cast(uvs),
            })
        });
        Self {
            uvs: uvs.collect(),
            is_mikktspace: true,
            ..Self::of(mesh)
        }
    }

    /// Coords with no records.
    fn stamped(stamp: Stamp) -> Self {
        Self {
            stamp,
            uvs: Vec::new(),
            colors: Vec::new(),
            exposed: Vec::new(),
            is_mikktspace: false,
        }
    }

    /// Puts them in place of the mesh's wedge UVs. If they are not for this mesh, nothing changes.
    pub fn apply(&self, mesh: &mut TetMesh) -> Result<()> {
        let faces = self.stamp.faces_of(mesh, "Bake it again for this mesh")?;
        mesh.clear_wedge_uvs();
        for &Record { face, values } in &self.uvs {
            mesh.set_wedge_uvs(faces[face as usize], bytemuck::cast(values));
        }
        for &Record { face, values } in &self.colors {
            mesh.set_wedge_colors(faces[face as usize], bytemuck::cast::<_, [Vec4; 3]>(values));
        }
        for record in &self.exposed {
            let face = faces[record.face as usize];
            // A slit that is one face wide closes again when its mesh is read back, so the face may now be inside.
            if mesh.neighbor(face).is_none() {
                mesh.mark_exposed(face);
            }
        }
        if self.is_mikktspace {
            store_frames(mesh);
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
        if self.is_mikktspace {
            // This chunk is only a mark, so its length is 0.
            bytes.extend(MIKKTSPACE);
            bytes.extend(0u32.to_le_bytes());
        }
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
            let name = fields.take(4, "a chunk's name")?;
            let length = fields.count(WORD, "bytes")?;
            let chunk = fields.take(length, "a chunk")?;
            match name {
                UVS => coords.uvs = read_chunk(chunk, coords.stamp)?,
                COLORS => coords.colors = read_chunk(chunk, coords.stamp)?,
                EXPOSED => coords.exposed = read_chunk(chunk, coords.stamp)?,
                MIKKTSPACE => coords.is_mikktspace = true,
                // Unknown chunks are skipped, so that more can be added without a new version.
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

/// Appends a chunk to `bytes`, unless it would be empty.
fn write_chunk<const N: usize>(name: &[u8], records: &[Record<N>], bytes: &mut Vec<u8>) {
    if !records.is_empty() {
        bytes.extend(name);
        bytes.extend(((4 + 4 * N) as u32 * records.len() as u32).to_le_bytes());
        for Record { face, values } in records {
            bytes.extend(face.to_le_bytes());
            bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
    }
}

/// Reads the records of a chunk, and checks them against the stamp.
fn read_chunk<const N: usize>(chunk: &[u8], stamp: Stamp) -> Result<Vec<Record<N>>> {
    let mut fields = Fields::new(chunk, Some(ByteOrder::Little));
    let mut records = Vec::new();
    while !fields.rest().is_empty() {
        let face: u32 = fields.integer(WORD, "a face")?;
        let values = fields.values(FLOAT, N, "a wedge")?;
        ensure!(
            face / 4 < stamp.tets,
            "face {face} is out of range for {} tets",
            stamp.tets
        );
        ensure!(
            values.iter().all(|value| value.is_finite()),
            "face {face} has a value that is not finite"
        );
        records.push(Record {
            face,
            values: std::array::from_fn(|i| values[i] as f32),
        });
    }
    Ok(records)
}
