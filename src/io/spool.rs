//! A nameless file that holds the frames of an export until it is finished, so that memory need not.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::guard::resolved;

/// Records, each of which may lead to another. The system removes its file however the program ends.
pub(crate) struct Spool {
    file: File,
}

/// Where a record starts: with its length, then the start of the next or 0, and then its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record(u64);

impl Spool {
    /// It is put beside the output, since the system's folder for such files is often held in memory.
    pub fn beside(output: &Path) -> io::Result<Self> {
        let output = resolved(output);
        let file = tempfile::tempfile_in(output.parent().unwrap_or(&output))?;
        Ok(Self { file })
    }

    pub fn add(&mut self, bytes: &[u8]) -> io::Result<Record> {
        let start = self.file.seek(SeekFrom::End(0))?;
        let header = [bytes.len() as u64, 0];
        self.file.write_all(bytemuck::bytes_of(&header))?;
        self.file.write_all(bytes)?;
        Ok(Record(start))
    }

    /// Has a record lead to a later one.
    pub fn link(&mut self, from: Record, to: Record) -> io::Result<()> {
        self.file
            .seek(SeekFrom::Start(from.0 + size_of::<u64>() as u64))?;
        self.file.write_all(bytemuck::bytes_of(&to.0))
    }

    /// Puts a record's bytes in `bytes`, and gives the record that it leads to.
    pub fn read(&mut self, record: Record, bytes: &mut Vec<u8>) -> io::Result<Option<Record>> {
        let mut header = [0u64; 2];
        self.file.seek(SeekFrom::Start(record.0))?;
        self.file.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let [length, next] = header;
        bytes.resize(length as usize, 0);
        self.file.read_exact(bytes)?;
        Ok((next != 0).then_some(Record(next)))
    }
}
