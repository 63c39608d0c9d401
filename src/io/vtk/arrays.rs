//! The values of a `DataArray`: text, base64 or raw, inline or appended, plain or compressed.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;
use lzma_rust2::XzReader;

use super::document::{DataArray, Document};
use crate::error::ensure;
use crate::io::fields::{ByteOrder, Scalar};
use crate::io::text::{parse_number, quoted};
use crate::limits::NUMBERS;
use crate::{Error, Result};

impl Document<'_> {
    /// Exactly `count` values. Doubles hold every index that fits in memory.
    pub(super) fn values(&self, array: &DataArray, count: usize) -> Result<Vec<f64>> {
        let values = match array.attributes.get("format") {
            "ascii" | "" => parse_words(&array.text),
            "binary" => self.decode(array, &unbase64(array.text.as_bytes()), count),
            "appended" => self
                .appended_at(array)
                .and_then(|bytes| self.decode(array, &bytes, count)),
            other => Err(Error::invalid(format_args!(
                "unknown format {}",
                quoted(other)
            ))),
        };
        let counted = values.and_then(|values| {
            ensure!(
                values.len() == count,
                "it has {} values where {count} are needed",
                values.len()
            );
            Ok(values)
        });
        counted.map_err(|error| array.locate(error))
    }

    fn appended_at(&self, array: &DataArray) -> Result<Cow<'_, [u8]>> {
        let offset = array.attributes.count("offset")?;
        let arrays = self
            .pieces
            .iter()
            .flat_map(|piece| &piece.arrays)
            .chain(&self.fields);
        let next = arrays
            .filter_map(|other| other.attributes.count("offset").ok())
            .filter(|&at| at > offset)
            .min();
        let end = next.unwrap_or(usize::MAX).min(self.appended.len());
        let bytes = self.appended.get(offset..end).ok_or_else(cut_short)?;
        Ok(if self.appended_is_base64 {
            unbase64(bytes).into()
        } else {
            bytes.into()
        })
    }

    fn decode(&self, array: &DataArray, mut bytes: &[u8], count: usize) -> Result<Vec<f64>> {
        self.numbers_decoded
            .update(|so_far| so_far.saturating_add(count));
        NUMBERS.check(self.numbers_decoded.get())?;
        let name = array.attributes.get("type");
        let kind = match name {
            "Float32" => Scalar::Float(4),
            "Float64" => Scalar::Float(8),
            _ => {
                let size = ["Int8", "Int16", "Int32", "Int64"]
                    .iter()
                    .position(|&int| int == name.trim_start_matches('U'));
                let size = 1
                    << size.ok_or_else(|| {
                        Error::invalid(format_args!("unknown type {}", quoted(name)))
                    })?;
                if name.starts_with('U') {
                    Scalar::Unsigned(size)
                } else {
                    Scalar::Signed(size)
                }
            }
        };
        let payload: Cow<[u8]> = match self.root.get("compressor") {
            "" => {
                let length = self.header_word(&mut bytes)?;
                bytes.get(..length).ok_or_else(cut_short)?.into()
            }
            compressor => self
                .decompress(compressor, bytes, count.saturating_mul(kind.size()))?
                .into(),
        };
        Ok(payload
            .chunks_exact(kind.size())
            .map(|value| kind.decode(value, self.byte_order()))
            .collect())
    }

    /// The header is the number of blocks, two sizes before compression, and each size after.
    fn decompress(&self, compressor: &str, mut bytes: &[u8], expected: usize) -> Result<Vec<u8>> {
        /// Twice the dictionary of the strongest preset.
        const LZMA_KIB: u32 = 128 << 10;
        /// No byte of LZ4 stands for more bytes than this.
        const LZ4_RATIO: usize = 255;
        let blocks = self.header_word(&mut bytes)?;
        let header = (0..blocks.saturating_add(2))
            .map(|_| self.header_word(&mut bytes))
            .collect::<Result<Vec<_>>>()?;
        let mut payload = Vec::new();
        for &length in &header[2..] {
            let block = bytes.split_off(..length).ok_or_else(cut_short)?;
            // A little over is enough to show that there is too much.
            let room = expected.saturating_add(8).saturating_sub(payload.len());
            let mut drain = |reader: &mut dyn Read| {
                reader.take(room as u64).read_to_end(&mut payload).map(drop)
            };
            let done = match compressor {
                "vtkZLibDataCompressor" => drain(&mut ZlibDecoder::new(block)),
                "vtkLZMADataCompressor" => {
                    drain(&mut XzReader::new_mem_limit(block, false, LZMA_KIB))
                }
                "vtkLZ4DataCompressor" => {
                    lz4_flex::decompress(block, header[0].min(LZ4_RATIO * length))
                        .map_err(std::io::Error::other)
                        .and_then(|plain| drain(&mut &plain[..]))
                }
                other => {
                    return Err(Error::invalid(format_args!(
                        "unknown compressor {}",
                        quoted(other)
                    )));
                }
            };
            done.map_err(|cause| {
                Error::invalid(format_args!("its compressed data is damaged: {cause}"))
            })?;
        }
        Ok(payload)
    }

    fn header_word(&self, bytes: &mut &[u8]) -> Result<usize> {
        let kind = Scalar::Unsigned(if self.root.get("header_type") == "UInt64" {
            8
        } else {
            4
        });
        Ok(kind.decode(
            bytes.split_off(..kind.size()).ok_or_else(cut_short)?,
            self.byte_order(),
        ) as usize)
    }

    fn byte_order(&self) -> ByteOrder {
        if self.root.get("byte_order") == "BigEndian" {
            ByteOrder::Big
        } else {
            ByteOrder::Little
        }
    }
}

impl DataArray {
    pub(super) fn locate(&self, error: Error) -> Error {
        let name = Some(self.attributes.get("Name"))
            .filter(|name| !name.is_empty())
            .unwrap_or(&self.section);
        error
            .at(format_args!("array {}", quoted(name)))
            .at_line(self.line)
    }
}

fn cut_short() -> Error {
    Error::invalid("its data is damaged or cut short")
}

fn parse_words(text: &str) -> Result<Vec<f64>> {
    let refuse = |word| Error::invalid(format_args!("expected a number, found {}", quoted(word)));
    text.split_whitespace()
        .map(|word| parse_number(word).ok_or_else(|| refuse(word)))
        .collect()
}

/// Decodes as far as the text is sound. A header may be encoded apart, with padding of its own.
fn unbase64(text: &[u8]) -> Vec<u8> {
    let letters: Vec<u8> = text
        .iter()
        .copied()
        .take_while(|&c| c != b'<')
        .filter(|c| !c.is_ascii_whitespace())
        .collect();
    let mut bytes = Vec::new();
    for run in letters
        .as_chunks::<4>()
        .0
        .split_inclusive(|quad| quad[3] == b'=')
    {
        let Ok(decoded) = STANDARD.decode(run.as_flattened()) else {
            break;
        };
        bytes.extend(decoded);
    }
    bytes
}
