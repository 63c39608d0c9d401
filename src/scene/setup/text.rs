//! A setup from TOML, and as TOML that a person can read.

use std::fmt::Write;
use std::path::PathBuf;

use toml::{Table, Value};

use super::document::Setup;
use super::entry::{EntryId, Kind};
use super::keys::Keys;
use crate::error::Result;
use crate::scene::tables::{FORMAT, SceneFile, Source};

/// In characters. A list that is longer is spread over lines.
const LINE_WIDTH: usize = 100;
/// How many plain numbers then go on each.
const NUMBERS_IN_LINE: usize = 12;

impl Setup {
    pub fn from_toml(text: &str, folder: PathBuf) -> Result<Self> {
        let source = Source::new(text, &folder);
        SceneFile::parse(&source)?;
        let mut file: Table = source.parse()?;
        let mut setup = Self::new(folder.clone());
        for kind in Kind::SETTINGS {
            if let Some(Value::Table(table)) = file.remove(&kind.name()) {
                setup.change_keys(setup.settings(kind), |keys| *keys = Keys(table));
            }
        }
        for kind in Kind::OBJECTS {
            setup.add_listed(kind, None, &mut file);
        }
        setup.verbatim = Some(text.into());
        Ok(setup)
    }

    /// Takes the tables of one kind out of the table that lists them.
    fn add_listed(&mut self, kind: Kind, parent: Option<EntryId>, outer: &mut Table) {
        let Some(Value::Array(listed)) = outer.remove(&kind.name()) else {
            return;
        };
        for table in listed {
            let Value::Table(mut table) = table else {
                continue;
            };
            let id = self.add(kind, parent, Keys::default());
            if kind == Kind::Body {
                for inner in Kind::OF_BODIES {
                    self.add_listed(inner, Some(id), &mut table);
                }
            }
            self.change_keys(id, |keys| *keys = Keys(table));
        }
    }

    pub fn to_toml(&self) -> String {
        let mut text = format!("format = {FORMAT}\n");
        for (_, entry) in self.in_order() {
            let name = entry.kind.name();
            let header = match entry.parent {
                Some(_) => format!("[[body.{name}]]"),
                None if Kind::OBJECTS.contains(&entry.kind) => format!("[[{name}]]"),
                None if entry.keys.0.is_empty() => continue,
                None => format!("[{name}]"),
            };
            _ = writeln!(text, "\n{header}");
            let mut keys: Vec<_> = entry.keys.0.iter().collect();
            keys.sort_by_key(|(name, value)| (*name != "name", is_list_of_lists(value)));
            for (name, value) in keys {
                _ = writeln!(text, "{name} = {}", laid_out(value));
            }
        }
        text
    }
}

fn is_list_of_lists(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_array)
}

fn laid_out(value: &Value) -> String {
    let line = value.to_string();
    let Some(list) = value.as_array().filter(|_| line.len() > LINE_WIDTH) else {
        return line;
    };
    let in_line = if is_list_of_lists(value) {
        1
    } else {
        NUMBERS_IN_LINE
    };
    let mut text = "[\n".to_owned();
    for row in list.chunks(in_line) {
        let cells: Vec<_> = row.iter().map(Value::to_string).collect();
        _ = writeln!(text, "    {},", cells.join(", "));
    }
    text + "]"
}

#[cfg(test)]
impl Setup {
    /// The keys that a scene file takes in the table that some text opens, as its reader lists them.
    pub fn keys_taken_after(text: &str) -> Vec<String> {
        let read =
            toml::from_str::<crate::scene::tables::SceneFile>(&format!("{text}\nunknown = 0"));
        let error = read.err().expect("it has an unknown key");
        let quoted = error.message().split('`').skip(3).step_by(2);
        quoted.map(str::to_owned).collect()
    }
}
