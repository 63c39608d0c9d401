//! `.tetbody`: one body of a saved scene. `docs/formats.md` has the layout.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure};
use crate::io;
use crate::mesh::StoredMesh;
use crate::ring::StoredRing;
use crate::sim::{Body, Material, StoredState};
use crate::skin::{DepthGrid, StoredGrid};

const MAGIC: &[u8; 8] = b"TETBODY\n";
const VERSION: u32 = 1;

// Where each part of the file starts, in bytes.
const VERSION_AT: usize = 8;
const CHECKSUM_AT: usize = 12;
const PAYLOAD_AT: usize = 16;

/// The order of the fields is the order in the file.
#[derive(Deserialize, Serialize)]
struct Payload {
    mesh: StoredMesh,
    state: StoredState,
    rings: Vec<StoredRing>,
    depths: StoredGrid,
}

pub(in crate::scene) struct SavedBody {
    pub body: Body,
    /// It is restored once the body has its rings again.
    pub state: Vec<StoredRing>,
    /// Depths below the skin of the uncut body, which cannot be computed from the cut one.
    pub depths: DepthGrid,
}

pub(super) fn write(body: &Body, depths: &DepthGrid, out: &mut dyn Write) -> std::io::Result<()> {
    let payload = Payload {
        mesh: StoredMesh::of(body.mesh()),
        state: StoredState::of(body),
        rings: body.stored_rings(),
        depths: depths.stored(),
    };
    let bytes = postcard::to_stdvec(&payload).map_err(std::io::Error::other)?;
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    out.write_all(&crc32fast::hash(&bytes).to_le_bytes())?;
    out.write_all(&bytes)
}

impl SavedBody {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&io::read_file(path)?).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let Payload {
            mesh,
            state,
            rings,
            depths,
        } = postcard::from_bytes(checked_payload(bytes)?)
            .map_err(|cause| Error::invalid(format_args!("it is damaged: {cause}")))?;
        let mut body = Body::new(mesh.restore()?, Material::default())?;
        state.restore(&mut body)?;
        Ok(Self {
            body,
            state: rings,
            depths: DepthGrid::restore(depths)?,
        })
    }
}

/// Checks the header, and returns the bytes that follow it.
fn checked_payload(bytes: &[u8]) -> Result<&[u8]> {
    ensure!(
        bytes.starts_with(MAGIC) && bytes.len() >= PAYLOAD_AT,
        "it is not a saved body, or is cut short"
    );
    let u32_at = |at: usize| u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4]));
    let version = u32_at(VERSION_AT);
    ensure!(
        version == VERSION,
        "the file has format {version}, and this version of tetskin reads format {VERSION}"
    );
    let payload = &bytes[PAYLOAD_AT..];
    ensure!(
        u32_at(CHECKSUM_AT) == crc32fast::hash(payload),
        "it is damaged or cut short: its checksum is wrong"
    );
    Ok(payload)
}
