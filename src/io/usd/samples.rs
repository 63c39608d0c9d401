//! One attribute's values through time.
//!
//! A file lists each attribute's samples together, and a run gives them frame by frame, so they wait in a spool.

use std::io::{self, Write};

use crate::io::spool::{Record, Spool};

/// When a value is given, in time codes.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub now: f64,
    /// The frame before, if there was one.
    pub before: Option<f64>,
}

#[derive(Default)]
pub(super) struct Samples {
    /// The latest value, as text, and when that began.
    value: String,
    since: Option<f64>,
    /// The first and the last of the samples in the spool. There are none until the value changes.
    spooled: Option<[Record; 2]>,
}

impl Samples {
    /// A value that is as it was takes no room.
    pub fn set(&mut self, value: String, moment: Moment, spool: &mut Spool) -> io::Result<()> {
        if self.since.is_some() && value == self.value {
            return Ok(());
        }
        if let Some(since) = self.since {
            if self.spooled.is_none() {
                self.spool(since, spool)?;
            }
            // USD blends between samples of one length, so a value that has stood is given again where it ends.
            let can_blend = self.value.contains('(') && commas(&self.value) == commas(&value);
            if let Some(before) = moment.before.filter(|&before| can_blend && before > since) {
                self.spool(before, spool)?;
            }
            self.value = value;
            self.spool(moment.now, spool)?;
        } else {
            self.value = value;
        }
        self.since = Some(moment.now);
        Ok(())
    }

    pub fn constant(value: String) -> Self {
        Self {
            value,
            since: Some(0.0),
            spooled: None,
        }
    }

    /// Says what it was before it is first set, if that is not at the start.
    pub fn preset(&mut self, value: &str, moment: Moment) {
        self.value = value.to_owned();
        self.since = moment.before;
    }

    /// Writes the attribute, if it has been set. `declaration` is its type and its name.
    pub fn write(
        &self,
        declaration: &str,
        spool: &mut Spool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.write_with(declaration, "", spool, out)
    }

    /// As [`write`](Self::write), for a primvar with a value for each corner.
    pub fn write_face_varying(
        &self,
        declaration: &str,
        spool: &mut Spool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.write_with(
            declaration,
            r#" (interpolation = "faceVarying")"#,
            spool,
            out,
        )
    }

    fn write_with(
        &self,
        declaration: &str,
        metadata: &str,
        spool: &mut Spool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Some([first, _]) = self.spooled else {
            if self.since.is_some() {
                writeln!(out, "            {declaration} = {}{metadata}", self.value)?;
            }
            return Ok(());
        };
        if !metadata.is_empty() {
            writeln!(out, "            {declaration}{metadata}")?;
        }
        writeln!(out, "            {declaration}.timeSamples = {{")?;
        let mut line = Vec::new();
        let mut next = Some(first);
        while let Some(record) = next {
            next = spool.read(record, &mut line)?;
            out.write_all(&line)?;
        }
        writeln!(out, "            }}")
    }

    fn spool(&mut self, time: f64, spool: &mut Spool) -> io::Result<()> {
        let line = format!("                {time}: {},\n", self.value);
        let record = spool.add(line.as_bytes())?;
        let [_, last] = self.spooled.get_or_insert([record; 2]);
        if *last != record {
            let previous = std::mem::replace(last, record);
            spool.link(previous, record)?;
        }
        Ok(())
    }
}

fn commas(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b',').count()
}
