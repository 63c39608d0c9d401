//! The keys of one table, read and written without its schema.

use std::collections::BTreeSet;

use glam::DVec3;
use toml::{Table, Value};

use crate::io;
use crate::scene::up::Up;

/// A name with a dot in it, such as `from.body`, is a key of an inner table.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Keys(pub Table);

/// A number without the noise that arithmetic leaves in its last digits, so that it reads well in a file.
pub(crate) fn number(value: f64) -> Value {
    // Adding zero turns -0 into 0.
    Value::Float(format!("{value:.11e}").parse().unwrap_or(value) + 0.0)
}

pub(crate) fn point(point: DVec3) -> Value {
    Value::Array(point.to_array().map(number).into())
}

/// To the power of ten that is at most a ten-thousandth of `size`. No hand is steadier than that.
pub(crate) fn rounded(point: DVec3, size: f64) -> DVec3 {
    let per_unit = 10f64.powf(4.0 - size.log10().floor());
    (point * per_unit).round() / per_unit
}

/// A length, rounded as a point is.
pub(crate) fn length(length: f64, size: f64) -> Value {
    number(rounded(DVec3::splat(length), size).x)
}

impl Keys {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        match name.split_once('.') {
            Some((outer, inner)) => self.0.get(outer)?.get(inner),
            None => self.0.get(name),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let Some((outer, inner)) = name.split_once('.') else {
            self.0.insert(name.to_owned(), value.into());
            return;
        };
        if let Value::Table(table) = self.0.entry(outer).or_insert(Table::new().into()) {
            table.insert(inner.to_owned(), value.into());
        }
    }

    pub fn remove(&mut self, name: &str) {
        let Some((outer, inner)) = name.split_once('.') else {
            self.0.remove(name);
            return;
        };
        if let Some(Value::Table(table)) = self.0.get_mut(outer) {
            table.remove(inner);
            if table.is_empty() {
                self.0.remove(outer);
            }
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.clone().try_into().ok()
    }

    pub fn whole(&self, name: &str) -> Option<u64> {
        self.get(name)?.as_integer()?.try_into().ok()
    }

    pub fn set_whole(&mut self, name: &str, value: u64) {
        self.set(name, i64::try_from(value).unwrap_or(i64::MAX));
    }

    pub fn vector(&self, name: &str) -> Option<DVec3> {
        self.get(name)?.clone().try_into().ok()
    }

    /// The key that says where the thing is. A body may have a `center` in place of a `position`.
    pub fn position_key(&self) -> &'static str {
        if self.has("center") {
            "center"
        } else {
            "position"
        }
    }

    /// What its `visible` comes to.
    pub fn is_visible(&self) -> bool {
        self.flag("visible").unwrap_or(true)
    }

    pub fn up(&self) -> Up {
        let up = self.get("up").and_then(|up| up.clone().try_into().ok());
        up.unwrap_or_default()
    }

    /// Those that only one of the two has, or that they give other values.
    pub fn differing<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(other.0.keys()).map(String::as_str);
        names
            .filter(|&name| self.get(name) != other.get(name))
            .collect()
    }

    /// Whether they are a body's, whose mesh is a `.tetbody`.
    pub fn is_saved_body(&self) -> bool {
        self.text("mesh")
            .is_some_and(|mesh| io::extension(mesh.as_ref()) == "tetbody")
    }
}
