//! `--render` in a build that cannot draw.

use super::arguments::Arguments;
use crate::error::{Error, ErrorKind, Result};
use crate::io::FileTransaction;
use crate::scene::Scene;

/// Stands in for the real writer. It has no values, so only `start` can ever be called.
pub(super) enum PictureWriter {}

impl PictureWriter {
    pub fn start(arguments: &Arguments, _: &Scene, _: FileTransaction) -> Result<Option<Self>> {
        let refusal = Error::new(
            ErrorKind::Graphics,
            "this build has no `render` feature, which --render needs",
        );
        if arguments.render.is_some() {
            Err(refusal)
        } else {
            Ok(None)
        }
    }

    pub fn place_camera(&self, _: &mut Scene, _: &rayon::ThreadPool) -> Result<()> {
        match *self {}
    }

    pub fn record(&mut self, _: &mut Scene, _: u64) -> Result<()> {
        match *self {}
    }

    pub fn finish(self, _: &mut Scene) -> Result<()> {
        match self {}
    }
}
