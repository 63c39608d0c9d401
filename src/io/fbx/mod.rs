//! FBX, through ufbx, which also brings it to metres with Y up.

mod convert;
mod materials;
mod pose;
mod read;
mod scene;

pub(super) use read::{read, recognises};
