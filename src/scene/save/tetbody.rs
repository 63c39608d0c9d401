//! `.tetbody`: one body of a saved scene. `docs/formats.md` has the layout.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::ensure;
use crate::mesh::StoredMesh;
use crate::sim::StoredState;
use crate::skin::{DepthGrid, StoredGrid};
use crate::{Body, Error, Material, Result, io};

const MAGIC: &[u8; 8] = b"TETBODY\n";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Payload(StoredMesh, StoredState, StoredGrid);

pub(in crate::scene) struct SavedBody {
    pub body: Body,
    pub state: StoredState,
    /// Of the uncut body, which the cut one cannot give.
    pub depths: DepthGrid,
}

pub(super) fn write(body: &Body, depths: &DepthGrid, out: &mut dyn Write) -> std::io::Result<()> {
    let payload = Payload(
        StoredMesh::of(body.mesh()),
        StoredState::of(body),
        depths.stored(),
    );
    let bytes = postcard::to_stdvec(&payload).map_err(std::io::Error::other)?;
    [
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &crc32fast::hash(&bytes).to_le_bytes(),
        &bytes,
    ]
    .iter()
    .try_for_each(|part| out.write_all(part))
}

impl SavedBody {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&io::read_file(path)?).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(
            bytes.starts_with(MAGIC) && bytes.len() >= 16,
            "it is not a saved body, or is cut short"
        );
        let [version, checksum] =
            [8, 12].map(|at| u32::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 4])));
        ensure!(
            version == VERSION,
            "the file has format {version}, and this version of tetskin reads format {VERSION}"
        );
        ensure!(
            checksum == crc32fast::hash(&bytes[16..]),
            "it is damaged or cut short: its checksum is wrong"
        );
        let Payload(mesh, state, depths) = postcard::from_bytes(&bytes[16..])
            .map_err(|cause| Error::invalid(format_args!("it is damaged: {cause}")))?;
        let mut body = Body::new(mesh.restore()?, Material::default())?;
        state.restore(&mut body)?;
        Ok(Self {
            body,
            state,
            depths: DepthGrid::restore(depths)?,
        })
    }
}
