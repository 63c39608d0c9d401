//! A scene file as it is being read: the line that an error is about, and the files that it names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;

use super::loaded::Loaded;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{self, Model};
use crate::limits;
use crate::progress::Progress;
use crate::scene::builtin;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::origin::Origin;
use crate::scene::spelling::unknown;
use crate::surface::{Environment, Surface, Texture};

/// The parser's words for Rust's types, and what a user is told instead.
const PLAIN_WORDS: [(&str, &str); 5] = [
    ("expected f32", "expected a number"),
    ("expected f64", "expected a number"),
    ("expected i32", "expected a whole number"),
    ("expected u32", "expected a whole number, 0 or more"),
    ("expected u64", "expected a whole number, 0 or more"),
];

const WINDOWS_PATH_HINT: &str =
    "in double quotes a backslash starts an escape, so write a path with `/`, or in single quotes";

/// Something odd about a table, not yet with its line.
pub(super) type Warning = String;

/// What a table has added to a scene.
pub(super) struct Applied {
    pub item: Item,
    pub warning: Option<Warning>,
}

impl From<Item> for Applied {
    fn from(item: Item) -> Self {
        Self {
            item,
            warning: None,
        }
    }
}

pub(in crate::scene) struct Source<'a> {
    pub(super) text: &'a str,
    folder: &'a Path,
    /// The meshes and models that a program has given, by the names that stand for them.
    pub given: Option<&'a BTreeMap<String, Model>>,
    /// Whether errors and warnings say which line they are about.
    pub has_lines: bool,
    pub progress: Progress,
    pub loaded: Arc<Loaded>,
    /// What each table has added, by its place in the text.
    pub made: RefCell<BTreeMap<usize, Item>>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, folder: &'a Path) -> Self {
        Self {
            text,
            folder,
            given: None,
            has_lines: true,
            progress: Progress::default(),
            loaded: Arc::default(),
            made: RefCell::default(),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| self.explain(&error))
    }

    /// The path of a file that the scene names.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.join(name);
        if name.is_ascii() {
            return path;
        }
        io::in_any_case(&path).unwrap_or(path)
    }

    pub(super) fn given(&self, name: &str) -> Option<&Model> {
        self.given?.get(name)
    }

    /// The surface model with this name: one that was given, one that is built in, or else a file.
    pub(super) fn model(&self, name: &str) -> Result<Surface> {
        match (self.given(name), name.strip_prefix(builtin::PREFIX)) {
            (Some(given), _) => Ok(given.clone().into_surface(None)),
            (None, Some(name)) => builtin::model(name),
            (None, None) => self
                .loaded
                .models
                .get(self.path(name), |path| io::load_surface(path)),
        }
    }

    /// Loads an image. Bodies that name the same one share it, so that exports hold it once.
    pub(super) fn texture(&self, name: &str) -> Result<Texture> {
        self.loaded
            .textures
            .get(self.path(name), |path| Texture::load(path))
    }

    pub(super) fn environment(&self, name: &str) -> Result<Environment> {
        self.loaded
            .environments
            .get(self.path(name), |path| Environment::load(path))
    }

    /// Loads what a saved body was made from. Bodies that name the same file share its contents.
    pub(super) fn origin(&self, name: &str) -> Result<Origin> {
        self.loaded
            .origins
            .get(self.path(name), |path| Origin::load(path))
    }

    /// The first origin that was read from this one's file, so that a save holds the file once.
    pub(super) fn share_origin(&self, origin: Origin) -> Result<Origin> {
        if !origin.skipped.is_empty() {
            return Ok(origin);
        }
        self.loaded.origins.get(origin.file.clone(), |_| Ok(origin))
    }

    /// Applies tables in order, and notes what each adds and warns of.
    pub(super) fn apply_each<'t, T: 't, A: Into<Applied>>(
        &self,
        tables: impl IntoIterator<Item = &'t Spanned<T>>,
        scene: &mut Scene,
        apply: impl Fn(&T, &mut Scene) -> Result<A>,
    ) -> Result<()> {
        for table in tables {
            let Applied { item, warning } = self.within(table, |table| apply(table, scene))?.into();
            self.made.borrow_mut().insert(table.span().start, item);
            scene.warnings.extend(self.with_line(table, warning));
        }
        Ok(())
    }

    /// Runs `read` on a table. An error gets the line of the first key that it names in backticks,
    /// or else the table's own line.
    pub(super) fn within<T, R>(
        &self,
        table: &Spanned<T>,
        read: impl FnOnce(&T) -> Result<R>,
    ) -> Result<R> {
        read(table.get_ref()).map_err(|error| {
            let start = table.span().start;
            let message = error.to_string();
            let key = quoted_names(&message).next();
            let offset = key.and_then(|key| self.find_key(key, start));
            // A path such as "C:\new\table.obj" is valid TOML, with a line break and a tab in it.
            let has_escapes = error.kind() == ErrorKind::Io && message.contains(char::is_control);
            let error = match key {
                Some(key) if has_escapes => {
                    let cause = format!("`{key}`: there is no such file; {WINDOWS_PATH_HINT}");
                    Error::new(ErrorKind::Io, cause)
                }
                _ => error,
            };
            self.placed(error, self.line_at(offset.unwrap_or(start)))
        })
    }

    /// Puts a table's line before its warning, if it gave one.
    pub(super) fn with_line<T>(
        &self,
        table: &Spanned<T>,
        warning: Option<Warning>,
    ) -> Option<String> {
        if !self.has_lines {
            return warning;
        }
        warning.map(|warning| format!("line {}: {warning}", self.line_at(table.span().start)))
    }

    fn placed(&self, error: Error, line: usize) -> Error {
        if self.has_lines {
            error.at_line(line)
        } else {
            error
        }
    }

    /// The line of a byte offset, counted from 1.
    fn line_at(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        1 + before.filter(|&byte| byte == b'\n').count()
    }

    /// The offset at which a key is assigned, between `start` and the next table's header.
    fn find_key(&self, key: &str, start: usize) -> Option<usize> {
        let rest = self.text.get(start..)?;
        let table = &rest[..rest.find("\n[").unwrap_or(rest.len())];
        let is_assignment = |&at: &usize| {
            let before = table[..at].trim_end_matches([' ', '\t']);
            let after = table[at + key.len()..].trim_start();
            before.ends_with(['\n', '{', ',']) && after.starts_with('=')
        };
        let at = table
            .match_indices(key)
            .map(|(at, _)| at)
            .find(is_assignment)?;
        Some(start + at)
    }

    /// The first key that is assigned on a line.
    fn key_on_line(&self, line: usize) -> Option<&str> {
        let (key, _) = self.text.lines().nth(line - 1)?.split_once('=')?;
        Some(key.trim())
    }

    /// Whether a line holds text in double quotes that is wrong only because of its backslashes.
    fn has_bad_escape(&self, line: usize) -> bool {
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let is_valid = |text: &str| text.parse::<toml::Table>().is_ok();
        text.contains('"') && !is_valid(text) && is_valid(&text.replace('\\', "/"))
    }

    /// Rewords the parser's error: with its line and key, and the nearest name for an unknown one.
    fn explain(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let line = self.line_at(offset);
        let message = if self.has_bad_escape(line) {
            WINDOWS_PATH_HINT
        } else {
            error.message().trim()
        };
        let mut cause = if let Some(cause) = explain_name(message) {
            cause
        } else if message.contains("recursion") {
            limits::TOML_DEPTH.to_string()
        } else if let Some(key) = self.key_on_line(line) {
            format!("`{key}`: {message}")
        } else {
            message.to_owned()
        };
        for (rust, plain) in PLAIN_WORDS {
            cause = cause.replace(rust, plain);
        }
        self.placed(Error::invalid(cause).caused_by(error.clone()), line)
    }
}

/// Rewords serde's message if it is about an unknown or missing name. Such a message quotes that
/// name first, and then those that it expected.
fn explain_name(message: &str) -> Option<String> {
    let (complaint, _) = message.split_once(" `")?;
    let mut names = quoted_names(message);
    let name = names.next()?;
    match complaint {
        "unknown field" => Some(unknown("key", name, names)),
        "unknown variant" => Some(unknown("value", name, names)),
        "missing field" => Some(format!("the key `{name}` is missing")),
        _ => None,
    }
}

/// The parts of a message that are in backticks.
fn quoted_names(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}
