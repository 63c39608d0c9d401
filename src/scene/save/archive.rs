//! A saved scene, with the files beside it, as one run of bytes. `docs/formats.md` has the layout.

use std::fs;
use std::io;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure};
use crate::scene::contents::Scene;

const MAGIC: &[u8; 8] = b"TETSCENE";
const VERSION: u32 = 1;
const SCENE_FILE: &str = "scene.toml";

/// The order of these fields is the archive's.
#[derive(Deserialize, Serialize)]
struct Entry {
    /// From the scene's folder, with `/` between its parts.
    path: String,
    bytes: Vec<u8>,
}

impl Scene {
    /// All that [`save`](Self::save) would write, for sending to another process. It passes through a temporary folder.
    ///
    /// ```
    /// let mut scene = tetskin::Scene::open("cube")?;
    /// scene.step();
    /// let copy = tetskin::Scene::from_bytes(&scene.to_bytes()?)?;
    /// assert_eq!(copy.world.frame(), 1);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn to_bytes(&mut self) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().map_err(temporary_failure)?;
        self.export(folder.path().join(SCENE_FILE))?;
        let mut entries = Vec::new();
        gather(folder.path(), "", &mut entries).map_err(temporary_failure)?;
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        postcard::to_extend(&entries, header).map_err(Error::invalid)
    }

    /// The scene that [`to_bytes`](Self::to_bytes) gave these for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some((version, payload)) = bytes
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
        else {
            return Err(Error::invalid("the bytes are not those of a scene"));
        };
        let version = u32::from_le_bytes(*version);
        ensure!(
            version == VERSION,
            "the scene's bytes have format {version}, and this version of tetskin reads format {VERSION}"
        );
        let entries: Vec<Entry> = postcard::from_bytes(payload).map_err(|cause| {
            Error::invalid(format_args!("the scene's bytes are damaged: {cause}"))
        })?;

        let folder = tempfile::tempdir().map_err(temporary_failure)?;
        for Entry { path, bytes } in entries {
            let stays_inside = Path::new(&path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            ensure!(
                stays_inside,
                "the scene's bytes name a file outside its folder"
            );
            let path = folder.path().join(path);
            let made = fs::create_dir_all(path.parent().unwrap_or(folder.path()));
            made.and_then(|()| fs::write(path, bytes))
                .map_err(temporary_failure)?;
        }
        let mut scene = Self::open(folder.path().join(SCENE_FILE))?;
        scene.inputs.clear();
        // A world that is still being built is no mistake.
        if scene.world.bodies().next().is_none() {
            scene.warnings.clear();
        }
        Ok(scene)
    }
}

fn gather(folder: &Path, prefix: &str, entries: &mut Vec<Entry>) -> io::Result<()> {
    for found in fs::read_dir(folder)? {
        let found = found?;
        let path = format!("{prefix}{}", found.file_name().display());
        if found.file_type()?.is_dir() {
            gather(&found.path(), &format!("{path}/"), entries)?;
        } else {
            let bytes = fs::read(found.path())?;
            entries.push(Entry { path, bytes });
        }
    }
    Ok(())
}

fn temporary_failure(cause: io::Error) -> Error {
    Error::io_failure(&std::env::temp_dir(), "write", cause)
}
