//! `--render` in a build that cannot draw.

use super::Arguments;
use crate::{Error, ErrorKind, Result, Scene};

/// There is never one.
pub(super) enum Photographer {}

impl Photographer {
    pub fn hire(arguments: &Arguments, _: &Scene) -> Result<Option<Self>> {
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

    pub fn aim(&self, _: &mut Scene, _: &rayon::ThreadPool) -> Result<()> {
        match *self {}
    }

    pub fn watch(&mut self, _: &mut Scene, _: u64) -> Result<()> {
        match *self {}
    }

    pub fn finish(self, _: &mut Scene) -> Result<()> {
        match self {}
    }
}
