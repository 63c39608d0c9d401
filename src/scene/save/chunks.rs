//! The named chunks that a `.tetbody` is made of.
//!
//! A chunk's layout never changes once it is released. Something new gets a chunk of its own, which
//! a reader treats as optional, so the file needs no new version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure};

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Chunks(Vec<Chunk>);

#[derive(Deserialize, Serialize)]
struct Chunk {
    name: String,
    need: Need,
    bytes: Vec<u8>,
}

/// What a reader that does not know a chunk is to do.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Need {
    /// Warn, and go on without it.
    Optional,
    /// Refuse the file, which would be misread without it.
    Required,
}

impl Chunks {
    pub fn put(&mut self, name: &str, need: Need, value: &impl Serialize) -> postcard::Result<()> {
        debug_assert!(self.0.iter().all(|chunk| chunk.name != name));
        self.0.push(Chunk {
            name: name.to_owned(),
            need,
            bytes: postcard::to_stdvec(value)?,
        });
        Ok(())
    }

    /// Takes a chunk out, if it is there.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(place) = self.0.iter().position(|chunk| chunk.name == name) else {
            return Ok(None);
        };
        let chunk = self.0.remove(place);
        match postcard::from_bytes(&chunk.bytes) {
            Ok(value) => Ok(Some(value)),
            Err(cause) => Err(Error::invalid(format_args!(
                "its chunk {name:?} is damaged: {cause}"
            ))),
        }
    }

    pub fn take_required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.take(name)?
            .ok_or_else(|| Error::invalid(format_args!("it has no chunk {name:?}")))
    }

    /// Gives a warning for each chunk that was not taken, or fails if one of those is required.
    pub fn finish(self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for Chunk { name, need, .. } in self.0 {
            ensure!(
                need == Need::Optional,
                "it needs a later version of tetskin, which knows its chunk {name:?}"
            );
            warnings.push(format!(
                "this version of tetskin does not know its chunk {name:?}, and leaves that out"
            ));
        }
        Ok(warnings)
    }
}
