//! Text as people and programs save it: any encoding, line ending, spacing or exponent.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use glam::DVec3;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};
use crate::limits::JSON_DEPTH;
use crate::mesh::Tag;

/// How much of a file is looked at to tell its format. It leaves room for a long comment at the top.
const OPENING_BYTES: usize = 16_384;
/// The most bytes that an encoding is told by.
const SAMPLE_BYTES: usize = 16_384;
/// The most characters of a word that a message quotes.
const QUOTED_CHARS: usize = 32;

/// The text of a file in any encoding, without its byte-order mark, and with LF for every line break.
/// UTF-8 that has only LF is not copied.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    decode_as(detect_encoding(bytes), bytes)
}

/// As [`decode_text`], in a known encoding. A byte-order mark overrules it.
pub(super) fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Cow<'a, str> {
    let (text, ..) = encoding.decode(bytes);
    with_line_feeds(text)
}

/// A name in Unicode's composed form. macOS writes `ü` as two characters, and other systems as one.
pub(super) fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// The detector takes far longer than any of our parsers, so it is shown only the lines that can tell it something.
pub(super) fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let telling_lines = bytes
        .split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
        .filter(|line| !line.is_ascii());
    let sample: Vec<u8> = telling_lines
        .flatten()
        .take(SAMPLE_BYTES)
        .copied()
        .collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A sample that was cut short may end in the middle of a character.
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}

fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    }
}

/// Words a JSON parser's error for the user. `subject` is what the message calls the file.
pub(crate) fn json_error(subject: &str, cause: serde_json::Error) -> Error {
    // The parser has no error code for too much nesting, so its message is the only sign.
    if cause.to_string().starts_with("recursion limit") {
        Error::invalid(JSON_DEPTH)
            .at_line(cause.line())
            .caused_by(cause)
    } else {
        Error::invalid(format_args!("{subject} is damaged or cut short: {cause}")).caused_by(cause)
    }
}

/// The start of a file as lower-case text, for telling its format. Keywords are ASCII, and the
/// file may be binary, so no code page is looked for.
pub(super) fn opening(bytes: &[u8]) -> String {
    let (text, ..) = UTF_8.decode(&bytes[..bytes.len().min(OPENING_BYTES)]);
    with_line_feeds(text).to_ascii_lowercase()
}

/// A number, also with Fortran's `D` for its exponent.
pub(super) fn parse_number(word: &str) -> Option<f64> {
    word.parse()
        .ok()
        .or_else(|| word.replace(['D', 'd'], "e").parse().ok())
}

/// A word short and plain enough for a message.
pub(super) fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(QUOTED_CHARS).collect::<String>())
}

/// The words of a text, less its `#` comments, with the line that each is on.
#[derive(Clone)]
pub(super) struct Words<'a> {
    lines: std::str::Lines<'a>,
    words: std::str::SplitWhitespace<'a>,
    whole_line: &'a str,
    line: usize,
    /// Whether a missing word may be taken from the next line.
    wraps: bool,
}

impl<'a> Words<'a> {
    /// For formats in which line breaks mean nothing.
    pub fn flowing(text: &'a str) -> Self {
        Self {
            lines: text.lines(),
            words: "".split_whitespace(),
            whole_line: "",
            line: 0,
            wraps: true,
        }
    }

    /// For formats with a record on each line: call [`Self::next_line`] before each.
    pub fn by_line(text: &'a str) -> Self {
        Self {
            wraps: false,
            ..Self::flowing(text)
        }
    }

    /// Moves to the next line that has words, if there is one.
    pub fn next_line(&mut self) -> bool {
        for line in self.lines.by_ref() {
            self.line += 1;
            let content = line.split('#').next().unwrap_or_default().trim();
            if !content.is_empty() {
                self.words = content.split_whitespace();
                self.whole_line = line;
                return true;
            }
        }
        false
    }

    pub fn next(&mut self) -> Option<&'a str> {
        match self.words.next() {
            None if self.wraps && self.next_line() => self.words.next(),
            word => word,
        }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    pub fn left_on_line(&self) -> usize {
        self.words.clone().count()
    }

    /// The rest of the line as it is written, for a name that may have spaces or a `#` in it.
    pub fn rest_of_line(&mut self) -> &'a str {
        let start = self.words.next().map_or(self.whole_line.len(), |word| {
            word.as_ptr().addr() - self.whole_line.as_ptr().addr()
        });
        self.words = "".split_whitespace();
        let rest = &self.whole_line[start..];
        // A `#` starts a comment only after a space, and not before a digit, as in the name `Material #25`.
        let comment = rest.match_indices('#').find(|&(at, _)| {
            rest[..at].ends_with([' ', '\t'])
                && !rest[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        });
        rest[..comment.map_or(rest.len(), |(at, _)| at)].trim()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(cause).at_line(self.line.max(1))
    }

    fn parse<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let Some(word) = self.next() else {
            let ends = if self.clone().next_line() {
                "the line ends"
            } else {
                "the file is cut short"
            };
            return Err(self.error(format_args!("{ends} where {what} should be")));
        };
        parse(word)
            .ok_or_else(|| self.error(format_args!("expected {what}, found {}", quoted(word))))
    }

    pub fn number(&mut self, what: &str) -> Result<f64> {
        self.parse(what, parse_number)
    }

    /// Also takes a whole number written as `3.0` or `3e0`.
    pub fn integer<T: TryFrom<i64>>(&mut self, what: &str) -> Result<T> {
        let whole = |word: &str| {
            parse_number(word)
                .filter(|n| n.fract() == 0.0)
                .map(|n| n as i64)
        };
        self.parse(what, |word| {
            T::try_from(word.parse().ok().or_else(|| whole(word))?).ok()
        })
    }

    pub fn tag(&mut self) -> Result<Tag> {
        self.integer("a whole number for a tag")
    }

    pub fn point(&mut self) -> Result<DVec3> {
        let mut coordinate = || {
            self.parse("a finite coordinate", |w| {
                parse_number(w).filter(|n| n.is_finite())
            })
        };
        Ok(DVec3::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Reads indices, which `resolve` turns into places among the points or refuses with a cause.
    pub fn corners<const N: usize>(
        &mut self,
        resolve: impl Fn(i64) -> Result<u32, String>,
    ) -> Result<[u32; N]> {
        let mut corners = [0; N];
        for corner in &mut corners {
            *corner =
                resolve(self.integer("a point's index")?).map_err(|cause| self.error(cause))?;
        }
        Ok(corners)
    }
}
