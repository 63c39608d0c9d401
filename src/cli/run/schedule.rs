//! Which frames of a run are kept.

use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::Limit;

/// Which states a series or a recording keeps: the start, every so many frames, and the end.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub every: u64,
    pub last: u64,
}

impl Schedule {
    pub fn has(self, frame: u64) -> bool {
        frame.is_multiple_of(self.every) || frame == self.last
    }

    /// Refuses a schedule that would put more states in `file` than the limit allows.
    pub fn check(self, limit: &Limit, file: &Path) -> Result<()> {
        let refuse = |error| Error::invalid(format_args!("{error}; raise --every")).in_file(file);
        limit
            .check(self.last.div_ceil(self.every) + 1)
            .map_err(refuse)
    }
}
