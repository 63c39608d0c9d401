//! How each key is shown, as `keys.toml` lists it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use crate::app::picker::Files;
use crate::scene::setup::{Keys, Kind};
use crate::scene::takes_sides;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Schema {
    /// The names of each table's sections, in order.
    tables: BTreeMap<String, Vec<String>>,
    sections: BTreeMap<String, Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::app) struct Section {
    /// With none, it cannot be folded.
    pub title: Option<String>,
    #[serde(default)]
    pub open: bool,
    #[serde(deserialize_with = "keys_in_order")]
    pub keys: Vec<Key>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::app) struct Key {
    #[serde(skip)]
    pub name: String,
    pub label: String,
    pub tip: String,
    pub control: Control,
    /// What it is shown in. Its value, its range and its default are in the scene file's units.
    pub unit: Option<String>,
    /// That of a slider. A value that is typed may be outside it.
    pub range: Option<[f64; 2]>,
    pub log: bool,
    /// Whether a slider has whole numbers.
    pub whole: bool,
    /// The least that a whole number may be.
    pub least: i64,
    /// The words that it may be, and those that the program supplies.
    pub options: Vec<String>,
    pub presets: Option<Presets>,
    pub files: Option<Files>,
    /// What it comes to when it is not given, unless the scene says otherwise.
    pub default: Option<Value>,
    /// What it means to leave it out, if that is not the same as any value.
    pub unset: Option<String>,
    /// Whether its table cannot do without it.
    pub required: bool,

    /// The keys that go when it is set, and those that come with it.
    pub excludes: Vec<String>,
    pub brings: Vec<String>,
    /// Whether setting it makes `shape` a mesh.
    pub sets_shape: bool,
    /// It applies only if its table has one of these keys.
    with: Vec<String>,
    /// It applies only if its table has none of these.
    without: Vec<String>,
    /// It applies only to these shapes.
    shapes: Vec<String>,
    /// It applies only to such bodies.
    pub bodies: Option<Bodies>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::app) enum Control {
    Flag,
    Number,
    Whole,
    /// A whole number in hexadecimal.
    Bits,
    Vector,
    /// A height, or `false`.
    Ground,
    Color,
    Choice,
    File,
    Text,
    /// A list of texts.
    Names,
    /// A point, or lists of them.
    Points,
    /// Keyframes.
    Track,
    /// Any value, as it is written in a file.
    #[default]
    Raw,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::app) enum Presets {
    Material,
    Look,
    Interior,
    Clip,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::app) enum Bodies {
    /// From a `.tetbody`.
    Saved,
    /// Any other.
    New,
    /// From a tet mesh's or a model's file.
    File,
    /// Built in, and made to measure.
    Sized,
    // Only the built scene tells whether a body is one of these last three.
    /// From a surface model, or with one as its skin.
    Model,
    /// From a surface model, or made to measure.
    Meshed,
    /// With clips to play.
    Rigged,
}

fn keys_in_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Key>, D::Error> {
    let key = |(name, fields): (String, Value)| {
        let key: Key = fields.try_into().map_err(serde::de::Error::custom)?;
        Ok(Key { name, ..key })
    };
    Table::deserialize(deserializer)?
        .into_iter()
        .map(key)
        .collect()
}

/// A kind's sections, each with its name.
pub(in crate::app) fn sections_of(
    kind: Kind,
) -> impl Iterator<Item = (&'static str, &'static Section)> {
    static SCHEMA: LazyLock<Schema> =
        LazyLock::new(|| toml::from_str(include_str!("keys.toml")).expect("keys.toml is valid"));
    let names = SCHEMA.tables[&kind.name()].iter();
    names.map(|name| (name.as_str(), &SCHEMA.sections[name]))
}

pub(in crate::app) fn keys_of(kind: Kind) -> impl Iterator<Item = &'static Key> {
    sections_of(kind).flat_map(|(_, section)| &section.keys)
}

impl Key {
    /// Its label with its unit.
    pub fn title(&self) -> String {
        match &self.unit {
            Some(unit) => format!("{}, {unit}", self.label),
            None => self.label.clone(),
        }
    }

    /// How many of its unit there are in one of the scene file's.
    pub fn factor(&self) -> f64 {
        match self.unit.as_deref() {
            Some("mm" | "ms") => 1e3,
            Some("%") => 100.0,
            Some("kPa") => 1e-3,
            _ => 1.0,
        }
    }

    /// Whether it means anything beside these keys.
    pub fn applies(&self, keys: &Keys) -> bool {
        let mesh = keys.text("mesh").unwrap_or_default();
        let suits_body = match self.bodies {
            None | Some(Bodies::Rigged) => true,
            Some(Bodies::Saved) => keys.is_saved_body(),
            Some(Bodies::New | Bodies::Model | Bodies::Meshed) => !keys.is_saved_body(),
            Some(Bodies::File) => !keys.is_saved_body() && !mesh.starts_with("builtin:"),
            Some(Bodies::Sized) => takes_sides(mesh),
        };
        let has = |name: &String| keys.has(name);
        let is_shape = |shape: &String| keys.text("shape") == Some(shape);
        suits_body
            && (self.with.is_empty() || self.with.iter().any(has))
            && !self.without.iter().any(has)
            && (self.shapes.is_empty() || self.shapes.iter().any(is_shape))
    }
}
