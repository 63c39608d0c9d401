//! Reading a file into memory, within the limit on its size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::{FILE_BYTES, SCENE_BYTES};

/// The path's extension in lower case, or an empty string if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Reads a whole file. A scene file has a lower limit than the rest.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let limit = if extension(path) == "toml" {
        SCENE_BYTES
    } else {
        FILE_BYTES
    };
    let check_size = |size: u64| limit.check(size).map_err(|error| error.in_file(path));
    let unreadable = |cause: std::io::Error| Error::io_failure(path, "read", cause);

    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size as usize)
        .map_err(|cause| unreadable(cause.into()))?;
    // A pipe has no size until it has been read, so the size is checked again afterwards.
    file.take(limit.most + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}
