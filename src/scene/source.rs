//! A scene file as it is being read: the line that an error is about, and the images that it names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::Spanned;

use crate::{Error, Result, Texture};

const PLAIN_WORDS: [(&str, &str); 5] = [
    ("expected f32", "expected a number"),
    ("expected f64", "expected a number"),
    ("expected i32", "expected a whole number"),
    ("expected u32", "expected a whole number, 0 or more"),
    ("expected u64", "expected a whole number, 0 or more"),
];

pub(super) struct Source<'a> {
    pub text: &'a str,
    pub folder: &'a Path,
    textures: RefCell<BTreeMap<PathBuf, Texture>>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, folder: &'a Path) -> Self {
        Self {
            text,
            folder,
            textures: RefCell::default(),
        }
    }

    /// Bodies that name one image share it, and so exports hold it once.
    pub fn texture(&self, name: &str) -> Result<Texture> {
        let (path, mut textures) = (self.folder.join(name), self.textures.borrow_mut());
        let texture = textures
            .get(&path)
            .cloned()
            .map_or_else(|| Texture::load(&path), Ok)?;
        Ok(textures.entry(path).or_insert(texture).clone())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }

    /// Runs `read` on a table. An error gets the line of the first key that it names in backticks.
    pub fn within<T, R>(
        &self,
        table: &Spanned<T>,
        read: impl FnOnce(&T) -> Result<R>,
    ) -> Result<R> {
        read(table.get_ref()).map_err(|error| {
            let (start, message) = (table.span().start, error.to_string());
            let offset = message
                .split('`')
                .nth(1)
                .and_then(|key| self.find_key(key, start));
            error.at_line(self.line_at(offset.unwrap_or(start)))
        })
    }

    fn find_key(&self, key: &str, from: usize) -> Option<usize> {
        let rest = self.text.get(from..)?;
        let table = &rest[..rest.find("\n[").unwrap_or(rest.len())];
        let is_key = |&at: &usize| {
            let before = table[..at].trim_end_matches([' ', '\t']);
            before.ends_with(['\n', '{', ','])
                && table[at + key.len()..].trim_start().starts_with('=')
        };
        table
            .match_indices(key)
            .map(|(at, _)| at)
            .find(is_key)
            .map(|at| from + at)
    }

    /// Rewords the parser's error: with its line and key, and the nearest name for an unknown one.
    pub fn explain(&self, error: &toml::de::Error) -> Error {
        let (message, line) = (
            error.message().trim(),
            self.line_at(error.span().map_or(0, |span| span.start)),
        );
        let mut names = message.split('`').skip(1).step_by(2);
        let key = self
            .text
            .lines()
            .nth(line - 1)
            .and_then(|line| line.split_once('='))
            .map(|(key, _)| key.trim());
        let cause = match (
            message.split_once(" `").map(|(start, _)| start),
            names.next(),
            key,
        ) {
            (Some("unknown field"), Some(name), _) => unknown("key", name, names),
            (Some("unknown variant"), Some(name), _) => unknown("value", name, names),
            (Some("missing field"), Some(name), _) => format!("the key `{name}` is missing"),
            _ if message.contains("recursion") => crate::limits::TOML_DEPTH.to_string(),
            (_, _, Some(key)) => format!("`{key}`: {message}"),
            _ => message.to_owned(),
        };
        Error::invalid(
            PLAIN_WORDS
                .iter()
                .fold(cause, |cause, (rust, plain)| cause.replace(rust, plain)),
        )
        .at_line(line)
    }
}

/// Says that a name is unknown, and which known one is nearest.
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let lower = name.to_lowercase();
    let likeness = |other: &&str| {
        strsim::jaro_winkler(&lower, other)
            + if lower.len() > 3 && other.contains(&lower) {
                0.5
            } else {
                0.0
            }
    };
    match known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {what} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {what} `{name}`"),
    }
}
