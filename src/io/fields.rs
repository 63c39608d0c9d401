//! A cursor for the formats whose headers are text, and whose numbers are either text or binary.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};
use glam::DVec3;

use super::text::{decode_text, parse_number, quoted};
use crate::error::{Error, Result};

/// How a number is stored in binary, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

pub(super) const INT: Scalar = Scalar::Signed(4);
pub(crate) const FLOAT: Scalar = Scalar::Float(4);
pub(super) const DOUBLE: Scalar = Scalar::Float(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl Scalar {
    pub fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }

    /// Decodes one number of [`size`](Self::size) bytes. A double holds exactly any index that fits in memory.
    pub fn decode(self, bytes: &[u8], order: ByteOrder) -> f64 {
        debug_assert_eq!(bytes.len(), self.size());
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let bits = if order == ByteOrder::Big {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        };
        match self {
            Self::Signed(size) => {
                // Shifting up and back down again extends the sign.
                let unused_bits = 64 - 8 * size;
                ((bits << unused_bits) as i64 >> unused_bits) as f64
            }
            Self::Unsigned(_) => bits as f64,
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
        }
    }
}

/// The bytes without a byte-order mark. Only an all-text file can be UTF-16.
pub(super) fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some(_) => decode_text(bytes).into_owned().into_bytes().into(),
    }
}

/// A position in a file's bytes, from which words and numbers are read.
///
/// A `what` or `things` argument is what an error message calls the thing that was expected.
#[derive(Clone)]
pub(crate) struct Fields<'a> {
    bytes: &'a [u8],
    at: usize,
    /// How [`value`](Self::value) reads: `None` is text.
    pub binary: Option<ByteOrder>,
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8], binary: Option<ByteOrder>) -> Self {
        Self {
            bytes,
            at: 0,
            binary,
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// An error at the current position: a line in a text file, and a byte in a binary one.
    pub fn error(&self, cause: impl Display) -> Error {
        let error = Error::invalid(cause);
        if self.binary.is_some() {
            return error.at(format_args!("byte {}", self.at));
        }
        let lines = decode_text(&self.bytes[..self.at])
            .trim_end()
            .lines()
            .count();
        error.at_line(lines.max(1))
    }

    /// The next word, on whichever line, passing over `#` comments.
    pub fn word(&mut self) -> Option<&'a str> {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            if *self.rest().first()? != b'#' {
                let word = self.take_while(|byte| !byte.is_ascii_whitespace());
                return Some(std::str::from_utf8(word).unwrap_or("\u{fffd}"));
            }
            self.line_bytes();
        }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().word()
    }

    /// Takes the next word if it is this one, in any case.
    pub fn accept(&mut self, word: &str) -> bool {
        let is_next = self
            .peek()
            .is_some_and(|next| next.eq_ignore_ascii_case(word));
        if is_next {
            self.word();
        }
        is_next
    }

    /// The rest of the line, trimmed. Binary data starts right after it.
    pub fn line(&mut self) -> Cow<'a, str> {
        decode_text(self.line_bytes())
    }

    /// The same, for a line that may be binary data, in which looking for a code page is wasted time.
    pub fn line_bytes(&mut self) -> &'a [u8] {
        let line = self.take_while(|byte| byte != b'\n' && byte != b'\r');
        self.at += if self.rest().starts_with(b"\r\n") {
            2
        } else {
            self.rest().len().min(1)
        };
        line.trim_ascii()
    }

    /// Goes to just after the next occurrence of the marker, in any case, and says whether there was one.
    pub fn skip_past(&mut self, marker: &[u8]) -> bool {
        let found = self
            .rest()
            .windows(marker.len())
            .position(|window| window.eq_ignore_ascii_case(marker));
        if let Some(start) = found {
            self.at += start + marker.len();
        }
        found.is_some()
    }

    pub fn take(&mut self, count: usize, what: &str) -> Result<&'a [u8]> {
        let bytes = self
            .rest()
            .get(..count)
            .ok_or_else(|| self.cut_short(what))?;
        self.at += count;
        Ok(bytes)
    }

    pub fn expect_word(&mut self, what: &str) -> Result<&'a str> {
        self.word().ok_or_else(|| self.cut_short(what))
    }

    /// A number that is text even in a binary file.
    pub fn number(&mut self, what: &str) -> Result<f64> {
        let word = self.expect_word(what)?;
        parse_number(word)
            .ok_or_else(|| self.error(format_args!("expected {what}, found {}", quoted(word))))
    }

    /// A number in the file's own encoding. `kind` matters only if that is binary.
    pub fn value(&mut self, kind: Scalar, what: &str) -> Result<f64> {
        match self.binary {
            Some(order) => Ok(kind.decode(self.take(kind.size(), what)?, order)),
            None => self.number(what),
        }
    }

    pub fn integer<T: TryFrom<i64>>(&mut self, kind: Scalar, what: &str) -> Result<T> {
        let value = self.value(kind, what)?;
        self.whole(value, what)
    }

    /// How many of something follow, which is refused if the rest of the file could not hold them.
    pub fn count(&mut self, kind: Scalar, things: &str) -> Result<usize> {
        let count = self.value(kind, "a count")?;
        self.plausible(count, things)
    }

    /// A [`count`](Self::count) that is text even in a binary file.
    pub fn text_count(&mut self, things: &str) -> Result<usize> {
        let count = self.number(&format!("the number of {things}"))?;
        self.plausible(count, things)
    }

    pub fn point(&mut self, kind: Scalar) -> Result<DVec3> {
        let mut coordinate = || self.value(kind, "a coordinate");
        let point = DVec3::new(coordinate()?, coordinate()?, coordinate()?);
        if point.is_finite() {
            Ok(point)
        } else {
            Err(self.error(format_args!("the point {point} is not finite")))
        }
    }

    pub fn values(&mut self, kind: Scalar, count: usize, what: &str) -> Result<Vec<f64>> {
        (0..count).map(|_| self.value(kind, what)).collect()
    }

    pub fn skip(&mut self, kind: Scalar, count: usize, what: &str) -> Result<()> {
        for _ in 0..count {
            self.value(kind, what)?;
        }
        Ok(())
    }

    fn whole<T: TryFrom<i64>>(&self, value: f64, what: &str) -> Result<T> {
        match T::try_from(value as i64) {
            Ok(whole) if value.fract() == 0.0 => Ok(whole),
            _ => Err(self.error(format_args!("expected {what}, found {value}"))),
        }
    }

    /// Each thing takes at least a byte, so a larger count is damage, and no memory should be spent on it.
    fn plausible(&self, count: f64, things: &str) -> Result<usize> {
        let count: usize = self.whole(count, "a count")?;
        let left = self.rest().len();
        if count > left {
            let cause = format_args!(
                "it declares {count} {things}, but has only {left} bytes left: it is damaged or cut short"
            );
            return Err(self.error(cause));
        }
        Ok(count)
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest
            .iter()
            .position(|&byte| !test(byte))
            .unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn cut_short(&self, what: &str) -> Error {
        self.error(format_args!("the file is cut short where {what} should be"))
    }
}
