//! FBX, through ufbx, which also brings it to metres with Y up.

mod clips;
mod convert;
mod materials;
mod pose;
mod read;
mod rigging;
mod scene;

pub(super) use read::{read, recognises};
