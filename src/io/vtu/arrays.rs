//! The values of a `DataArray`: text, base64 or raw, inline or appended, plain or deflated.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;

use super::document::{DataArray, Document};
use crate::error::ensure;
use crate::io::text::{parse_number, quoted};
use crate::{Error, Result};

impl Document<'_> {
    /// Exactly `count` values. Doubles hold every index that fits in memory.
    pub(super) fn values(&self, array: &DataArray, count: usize) -> Result<Vec<f64>> {
        let values = match array.attributes.get("format") {
            "ascii" | "" => parse_words(&array.text),
            "binary" => self.decode(array, &unbase64(array.text.as_bytes()), count),
            "appended" => self.appended_at(array).and_then(|bytes| self.decode(array, &bytes, count)),
            other => Err(Error::invalid(format_args!("unknown format {}", quoted(other)))),
        };
        let counted = values.and_then(|values| {
            ensure!(values.len() == count, "it has {} values where {count} are needed", values.len());
            Ok(values)
        });
        counted.map_err(|error| array.locate(error))
    }

    fn appended_at(&self, array: &DataArray) -> Result<Cow<'_, [u8]>> {
        let offset = array.attributes.count("offset")?;
        let arrays = self.pieces.iter().flat_map(|piece| &piece.arrays);
        let next = arrays.filter_map(|other| other.attributes.count("offset").ok()).filter(|&at| at > offset).min();
        let end = next.unwrap_or(usize::MAX).min(self.appended.len());
        let bytes = self.appended.get(offset..end).ok_or_else(cut_short)?;
        Ok(if self.appended_is_base64 { unbase64(bytes).into() } else { bytes.into() })
    }

    fn decode(&self, array: &DataArray, mut bytes: &[u8], count: usize) -> Result<Vec<f64>> {
        let (size, convert): (usize, fn(u64) -> f64) = match array.attributes.get("type") {
            "Float32" => (4, |bits| f32::from_bits(bits as u32).into()),
            "Float64" => (8, f64::from_bits),
            "Int8" => (1, |bits| (bits as i8).into()),
            "Int16" => (2, |bits| (bits as i16).into()),
            "Int32" => (4, |bits| (bits as i32).into()),
            "Int64" => (8, |bits| bits as i64 as f64),
            "UInt8" => (1, |bits| bits as f64),
            "UInt16" => (2, |bits| bits as f64),
            "UInt32" => (4, |bits| bits as f64),
            "UInt64" => (8, |bits| bits as f64),
            other => return Err(Error::invalid(format_args!("unknown type {}", quoted(other)))),
        };
        let payload: Cow<[u8]> = match self.root.get("compressor") {
            "" => {
                let length = self.header_word(&mut bytes)?;
                bytes.get(..length).ok_or_else(cut_short)?.into()
            }
            "vtkZLibDataCompressor" => self.inflate(bytes, count.saturating_mul(size))?.into(),
            other => {
                let cause = format_args!("{} is not supported: save it with ZLib or no compression", quoted(other));
                return Err(Error::invalid(cause));
            }
        };
        Ok(payload.chunks_exact(size).map(|value| convert(self.word(value))).collect())
    }

    /// The header is the number of blocks, two sizes before compression, and each size after.
    fn inflate(&self, mut bytes: &[u8], expected: usize) -> Result<Vec<u8>> {
        let blocks = self.header_word(&mut bytes)?;
        let header = (0..blocks.saturating_add(2)).map(|_| self.header_word(&mut bytes)).collect::<Result<Vec<_>>>()?;
        let mut payload = Vec::new();
        for &length in &header[2..] {
            let block = bytes.split_off(..length).ok_or_else(cut_short)?;
            // A little over is enough to show that there is too much.
            let room = expected.saturating_add(8) - payload.len();
            let inflated = ZlibDecoder::new(block).take(room as u64).read_to_end(&mut payload);
            inflated.map_err(|cause| Error::invalid(format_args!("its compressed data is damaged: {cause}")))?;
        }
        Ok(payload)
    }

    fn header_word(&self, bytes: &mut &[u8]) -> Result<usize> {
        let size = if self.root.get("header_type") == "UInt64" { 8 } else { 4 };
        Ok(self.word(bytes.split_off(..size).ok_or_else(cut_short)?) as usize)
    }

    fn word(&self, bytes: &[u8]) -> u64 {
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }
}

impl DataArray {
    pub(super) fn locate(&self, error: Error) -> Error {
        let name = Some(self.attributes.get("Name")).filter(|name| !name.is_empty()).unwrap_or(&self.section);
        error.at(format_args!("array {}", quoted(name))).at_line(self.line)
    }
}

fn cut_short() -> Error {
    Error::invalid("its data is damaged or cut short")
}

fn parse_words(text: &str) -> Result<Vec<f64>> {
    let refuse = |word| Error::invalid(format_args!("expected a number, found {}", quoted(word)));
    text.split_whitespace().map(|word| parse_number(word).ok_or_else(|| refuse(word))).collect()
}

/// Decodes as far as the text is sound. A header may be encoded apart, with padding of its own.
fn unbase64(text: &[u8]) -> Vec<u8> {
    let letters: Vec<u8> =
        text.iter().copied().take_while(|&c| c != b'<').filter(|c| !c.is_ascii_whitespace()).collect();
    let mut bytes = Vec::new();
    for run in letters.as_chunks::<4>().0.split_inclusive(|quad| quad[3] == b'=') {
        let Ok(decoded) = STANDARD.decode(run.as_flattened()) else { break };
        bytes.extend(decoded);
    }
    bytes
}
