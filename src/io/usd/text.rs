//! USD's spelling of names, strings and numbers.

use std::fmt::{Display, Write};

use glam::{DAffine3, DMat4};

/// The most characters of a name that go into a prim's identifier.
const LONGEST_IDENTIFIER: usize = 64;

/// A prim's name may have only ASCII letters, digits and underscores, and may not start with a digit.
pub(super) fn identifier(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let word: String = name.chars().take(LONGEST_IDENTIFIER).map(plain).collect();
    if word.starts_with(|c: char| !c.is_ascii_digit()) {
        word
    } else {
        format!("_{word}")
    }
}

/// Any text as a string, which nothing in it can end.
pub(super) fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_ascii_control() => quoted += &format!("\\{:03o}", u32::from(c).max(1)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Shows as `(1, 2, 3)`.
pub(super) struct Tuple<T, const N: usize>(pub [T; N]);

impl<T: Display, const N: usize> Display for Tuple<T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (place, item) in self.0.iter().enumerate() {
            f.write_str(if place == 0 { "(" } else { ", " })?;
            item.fmt(f)?;
        }
        f.write_char(')')
    }
}

pub(super) fn array(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::from('[');
    for (place, item) in items.into_iter().enumerate() {
        let separator = if place == 0 { "" } else { ", " };
        // Writing to a string cannot fail.
        _ = write!(text, "{separator}{item}");
    }
    text + "]"
}

/// USD multiplies rows, so its rows are our columns.
pub(super) fn matrix(transform: DAffine3) -> String {
    Tuple(DMat4::from(transform).to_cols_array_2d().map(Tuple)).to_string()
}
