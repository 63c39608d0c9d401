//! An OBJ's syntax: a keyword and its words on each line.

use std::borrow::Cow;

use crate::error::Result;
use crate::io::text::Words;

/// Visits each line, with its keyword in lower case.
pub(super) fn each_statement<'a>(
    text: &'a str,
    mut visit: impl FnMut(&str, &mut Words<'a>) -> Result<()>,
) -> Result<()> {
    let mut words = Words::by_line(text);
    let mut keyword = String::new();
    while words.next_line() {
        keyword.replace_range(.., words.next().unwrap_or_default());
        keyword.make_ascii_lowercase();
        visit(&keyword, &mut words)?;
    }
    Ok(())
}

/// Joins each line that ends in a backslash to the next. The breaks that are taken out go after the joined line, so
/// that later lines keep their numbers.
pub(super) fn join_continued_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text;
    }
    let mut joined = String::with_capacity(text.len());
    let mut breaks = 0;
    for line in text.lines() {
        // A backslash in a comment continues nothing. Nor does one that may be half of a Shift-JIS character.
        let is_after_ascii =
            |start: &str| start.bytes().next_back().is_none_or(|byte| byte.is_ascii());
        let continued = match line.trim_end().strip_suffix('\\') {
            Some(start) if !line.contains('#') && is_after_ascii(start) => Some(start),
            _ => None,
        };
        joined.push_str(continued.unwrap_or(line));
        breaks += 1;
        if continued.is_some() {
            joined.push(' ');
        } else {
            joined.extend(std::iter::repeat_n('\n', breaks));
            breaks = 0;
        }
    }
    joined.into()
}
