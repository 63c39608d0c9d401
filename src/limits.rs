//! How much a file or a command may ask for. A size that is known in advance is checked before the memory or the
//! time is spent. All are listed in `docs/limits.md`. The range of a single setting is beside that setting.

use std::fmt;

use crate::error::{Result, ensure};

const MIB: u64 = 1 << 20;

pub(crate) const FILE_BYTES: Limit = Limit::bytes(2048 * MIB, "in a file");
pub(crate) const SCENE_BYTES: Limit = Limit::bytes(16 * MIB, "in a scene file");
/// Many buffers may name the same file, so the limit on a file does not bound their sum.
pub(crate) const BUFFER_BYTES: Limit = Limit::bytes(2048 * MIB, "in a glTF's buffers");
pub(crate) const IMAGE_BYTES: Limit = Limit::bytes(512 * MIB, "in a decoded image");
pub(crate) const MODEL_IMAGE_BYTES: Limit = Limit::bytes(4096 * MIB, "in a model's decoded images");

pub(crate) const TETS: Limit = Limit::count(20_000_000, "tets in a mesh");
/// For formats that count tets together with triangles and others.
pub(crate) const CELLS: Limit = Limit::count(25_000_000, "cells of all kinds in a mesh");
/// Instances multiply, so a small file can describe more than memory holds.
pub(crate) const TRIANGLES: Limit = Limit::count(20_000_000, "triangles in a model");
/// Compressed and sparse arrays also let a small file describe more than memory holds.
pub(crate) const NUMBERS: Limit = Limit::count(
    250_000_000,
    "numbers in a .vtu's arrays or a glTF's accessor",
);
/// Many tracks and morph targets may name the same accessor.
pub(crate) const RIG_NUMBERS: Limit =
    Limit::count(250_000_000, "numbers in a model's clips and morph targets");
/// In an Abaqus deck, includes and instances multiply the text, and sets that name sets multiply their members.
pub(crate) const DECK_BYTES: Limit = Limit::bytes(
    2048 * MIB,
    "in an .inp, counting every include and instance",
);
pub(crate) const DECK_LINES: Limit = Limit::count(
    50_000_000,
    "lines in an .inp, counting every include and instance",
);
pub(crate) const DECK_FILES: Limit = Limit::count(1000, "includes in an .inp");
pub(crate) const INCLUDE_DEPTH: Limit = Limit::count(32, "levels of includes in an .inp");
pub(crate) const SET_MEMBERS: Limit = Limit::count(100_000_000, "members of an .inp's sets");
pub(crate) const TAG_NAMES: Limit = Limit::count(1_000_000, "names of tags in an .inp");
pub(crate) const SCENE_TABLES: Limit = Limit::count(
    2000,
    "bodies, colliders, fields, rings, props, ties and grabs in a scene",
);

pub(crate) const NODE_DEPTH: Limit = Limit::count(1000, "levels of nodes in a model");
pub(crate) const XML_DEPTH: Limit = Limit::count(128, "levels of nesting in XML");
/// The JSON parser enforces this itself. It is here for the message.
pub(crate) const JSON_DEPTH: Limit = Limit::count(127, "levels of nesting in JSON");
/// The TOML parser enforces this itself. It is here for the message.
pub(crate) const TOML_DEPTH: Limit = Limit::count(80, "levels of nesting in TOML");

pub(crate) const FRAMES: Limit = Limit::count(10_000_000, "frames in a run");
pub(crate) const SERIES_FILES: Limit = Limit::count(100_000, "steps in a .pvd");
#[cfg(feature = "render")]
pub(crate) const SEQUENCE_PICTURES: Limit = Limit::count(1_000_000, "pictures in a sequence");
#[cfg(feature = "render")]
pub(crate) const GIF_PICTURES: Limit = Limit::count(20_000, "pictures in a GIF");
#[cfg(feature = "render")]
pub(crate) const GIF_BYTES: Limit = Limit::bytes(1024 * MIB, "in a GIF");

/// The most of something that is allowed. It displays as the message that refuses more.
pub(crate) struct Limit {
    pub most: u64,
    is_bytes: bool,
    /// What the message says after the amount.
    things: &'static str,
}

impl Limit {
    const fn count(most: u64, things: &'static str) -> Self {
        Self {
            most,
            is_bytes: false,
            things,
        }
    }

    const fn bytes(most: u64, place: &'static str) -> Self {
        Self {
            most,
            is_bytes: true,
            things: place,
        }
    }

    /// Fails if the amount is over the limit.
    pub fn check(&self, amount: impl TryInto<u64>) -> Result<()> {
        ensure!(
            amount.try_into().is_ok_and(|amount| amount <= self.most),
            "{self}"
        );
        Ok(())
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { most, things, .. } = self;
        if self.is_bytes {
            write!(f, "it is over the limit of {} MiB {things}", most / MIB)
        } else {
            write!(f, "it is over the limit of {most} {things}")
        }
    }
}
