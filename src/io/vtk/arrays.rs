//! The values of a `DataArray`: text, base64 or raw, inline or appended, plain or compressed.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::ZlibDecoder;
use lzma_rust2::XzReader;

use super::document::{DataArray, Document};
use crate::error::{Error, Result, ensure};
use crate::io::fields::{ByteOrder, DOUBLE, FLOAT, Scalar};
use crate::io::text::{parse_number, quoted};
use crate::limits::NUMBERS;

/// The memory that the LZMA decoder may use, in KiB. It is twice the dictionary of the strongest preset.
const LZMA_KIB: u32 = 128 << 10;
/// No byte of LZ4 stands for more bytes than this.
const LZ4_RATIO: usize = 255;
/// How far decompression may go past the expected size. One more of the widest number shows that there is too much.
const OVERRUN_BYTES: usize = 8;

impl Document<'_> {
    /// An array's values, of which there must be exactly `count`. A double holds any index that fits in memory.
    pub(super) fn values(&self, array: &DataArray, count: usize) -> Result<Vec<f64>> {
        self.read_values(array, count)
            .map_err(|error| array.locate(error))
    }

    fn read_values(&self, array: &DataArray, count: usize) -> Result<Vec<f64>> {
        let values = match array.attributes.get("format") {
            "ascii" | "" => parse_words(&array.text)?,
            "binary" => self.decode(array, &unbase64(array.text.as_bytes()), count)?,
            "appended" => self.decode(array, &self.appended_at(array)?, count)?,
            other => {
                return Err(Error::invalid(format_args!(
                    "unknown format {}",
                    quoted(other)
                )));
            }
        };
        ensure!(
            values.len() == count,
            "it has {} values where {count} are needed",
            values.len()
        );
        Ok(values)
    }

    /// An array's part of the appended data, which runs up to the next array's offset.
    fn appended_at(&self, array: &DataArray) -> Result<Cow<'_, [u8]>> {
        let offset = array.attributes.count("offset")?;
        let next = self
            .offsets
            .get(self.offsets.partition_point(|&at| at <= offset))
            .copied();
        let end = next.unwrap_or(usize::MAX).min(self.appended.len());
        let bytes = self.appended.get(offset..end).ok_or_else(cut_short)?;
        Ok(if self.appended_is_base64 {
            unbase64(bytes).into()
        } else {
            bytes.into()
        })
    }

    /// Decodes a binary array: a header that gives its length, and then its values, which may be compressed.
    fn decode(&self, array: &DataArray, mut bytes: &[u8], count: usize) -> Result<Vec<f64>> {
        self.numbers_decoded
            .update(|so_far| so_far.saturating_add(count));
        NUMBERS.check(self.numbers_decoded.get())?;
        let kind = scalar(array.attributes.get("type"))?;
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

    /// Decompresses an array that should come to `expected` bytes.
    fn decompress(&self, compressor: &str, mut bytes: &[u8], expected: usize) -> Result<Vec<u8>> {
        // The header has the number of blocks, the plain sizes of a full block and of the last, and each compressed size.
        let blocks = self.header_word(&mut bytes)?;
        let full_size = self.header_word(&mut bytes)?;
        let _last_size = self.header_word(&mut bytes)?;
        let lengths = (0..blocks)
            .map(|_| self.header_word(&mut bytes))
            .collect::<Result<Vec<_>>>()?;

        let mut payload = Vec::new();
        for length in lengths {
            let block = bytes.split_off(..length).ok_or_else(cut_short)?;
            let room = expected
                .saturating_add(OVERRUN_BYTES)
                .saturating_sub(payload.len());
            let mut drain =
                |reader: &mut dyn Read| reader.take(room as u64).read_to_end(&mut payload);
            let done = match compressor {
                "vtkZLibDataCompressor" => drain(&mut ZlibDecoder::new(block)),
                "vtkLZMADataCompressor" => {
                    drain(&mut XzReader::new_mem_limit(block, false, LZMA_KIB))
                }
                "vtkLZ4DataCompressor" => {
                    lz4_flex::decompress(block, full_size.min(LZ4_RATIO * length))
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
                    .caused_by(cause)
            })?;
        }
        Ok(payload)
    }

    /// Takes one number of a binary array's header from the front of the bytes.
    fn header_word(&self, bytes: &mut &[u8]) -> Result<usize> {
        let is_wide = self.root.get("header_type") == "UInt64";
        let size = if is_wide { 8 } else { 4 };
        let word = bytes.split_off(..size).ok_or_else(cut_short)?;
        Ok(Scalar::Unsigned(size).decode(word, self.byte_order()) as usize)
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
    /// The array's line and name.
    pub(super) fn place(&self) -> String {
        let name = match self.attributes.get("Name") {
            "" => &self.section,
            name => name,
        };
        format!("line {}: array {}", self.line, quoted(name))
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(self.place())
    }
}

fn scalar(name: &str) -> Result<Scalar> {
    match name {
        "Float32" => return Ok(FLOAT),
        "Float64" => return Ok(DOUBLE),
        _ => {}
    }
    let size = match name.trim_start_matches('U') {
        "Int8" => 1,
        "Int16" => 2,
        "Int32" => 4,
        "Int64" => 8,
        _ => {
            return Err(Error::invalid(format_args!(
                "unknown type {}",
                quoted(name)
            )));
        }
    };
    Ok(if name.starts_with('U') {
        Scalar::Unsigned(size)
    } else {
        Scalar::Signed(size)
    })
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

/// Decodes base64 up to the first fault. Padding may come in the middle, since a header may be encoded on its own.
fn unbase64(text: &[u8]) -> Vec<u8> {
    let letters: Vec<u8> = text
        .iter()
        .copied()
        .take_while(|&c| c != b'<')
        .filter(|c| !c.is_ascii_whitespace())
        .collect();
    let mut bytes = Vec::new();
    let (quads, _) = letters.as_chunks::<4>();
    for run in quads.split_inclusive(|quad| quad[3] == b'=') {
        let Ok(decoded) = STANDARD.decode(run.as_flattened()) else {
            break;
        };
        bytes.extend(decoded);
    }
    bytes
}
