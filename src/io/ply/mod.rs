//! PLY, in text or binary: a header that lists elements and their properties, then the records.

mod elements;
mod read;
mod write;

pub(super) use read::{read, recognises};
pub(super) use write::stage;
