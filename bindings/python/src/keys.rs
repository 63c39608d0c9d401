//! Keyword arguments as a scene file's keys, so that the library alone knows and checks them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyRange, PyTuple};
use serde::de::DeserializeOwned;
use tetskin::Tables;
use tetskin::io::Model;
use toml::{Table, Value};

use crate::arrays::Object;
use crate::error::{Failure, Result, fail};
use crate::handle::Handle;
use crate::mesh::TetMesh;
use crate::surface::Surface;
use crate::world::World;

/// No key nests so deeply. It stops a list that holds itself.
const MAX_DEPTH: usize = 8;

pub type Keywords<'py> = Bound<'py, PyDict>;

/// The keys of one table, with the meshes and models that they refer to.
pub struct Keys<'a> {
    world: &'a World,
    table: Table,
    models: BTreeMap<String, Model>,
}

impl<'a> Keys<'a> {
    pub fn new(world: &'a World, keywords: Option<&Keywords>) -> Result<Self> {
        let mut keys = Self {
            world,
            table: Table::new(),
            models: BTreeMap::new(),
        };
        if let Some(keywords) = keywords {
            keys.table = keys.table_of(keywords, 0)?;
        }
        Ok(keys)
    }

    pub fn insert(&mut self, key: &str, value: impl Into<Value>) {
        self.table.insert(key.to_owned(), value.into());
    }

    pub fn insert_object(&mut self, key: &str, object: &Object) -> Result<()> {
        let value = self.value_of(key, object, 0)?;
        self.insert(key, value);
        Ok(())
    }

    /// Has what they describe start now, unless they say when.
    pub fn start_now(&mut self, py: Python) -> Result<()> {
        let frame = self.world.frame(py)? as i64;
        self.table.entry("frame").or_insert(frame.into());
        Ok(())
    }

    /// As `[name]`.
    pub fn in_table(mut self, name: &str) -> Self {
        self.table = Table::from_iter([(name.to_owned(), self.table.into())]);
        self
    }

    /// As `[[name]]`.
    pub fn in_list(mut self, name: &str) -> Self {
        self.table = Table::from_iter([(name.to_owned(), vec![self.table].into())]);
        self
    }

    pub fn into_tables(self) -> Result<Tables> {
        let mut tables = Tables::new(toml::to_string(&self.table).map_err(Failure::new)?);
        tables.models = self.models;
        tables.has_lines = false;
        Ok(tables)
    }

    fn table_of(&mut self, dict: &Bound<PyDict>, depth: usize) -> Result<Table> {
        let mut table = Table::new();
        // Converting a value can run Python's code, which might change the dict itself.
        for (key, object) in dict.copy()? {
            let key: String = key.extract()?;
            if !object.is_none() {
                let value = self.value_of(&key, &object, depth)?;
                table.insert(key, value);
            } else if key == "ground" {
                // TOML has no None, so a scene file writes no floor as `false`. Other keys are left out.
                table.insert(key, false.into());
            }
        }
        Ok(table)
    }

    fn value_of(&mut self, key: &str, object: &Object, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            fail!("`{key}` is nested too deeply");
        }
        let is_sequence = object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>()
            || object.is_instance_of::<PyRange>();
        let value = if object.is_instance_of::<PyBool>() {
            object.is_truthy()?.into()
        } else if object.is_instance_of::<PyInt>() {
            let integer = object.extract::<i64>();
            integer
                .map_err(|_| Failure::new(format!("`{key}` is too large")))?
                .into()
        } else if object.is_instance_of::<PyFloat>() {
            object.extract::<f64>()?.into()
        } else if is_sequence {
            let items = object
                .try_iter()?
                .map(|item| self.value_of(key, &item?, depth + 1));
            items.collect::<Result<Vec<_>>>()?.into()
        } else if let Ok(dict) = object.cast::<PyDict>() {
            self.table_of(dict, depth + 1)?.into()
        } else if let Ok(handle) = object.cast::<Handle>() {
            (handle.get().number_in(object.py(), self.world)? as i64).into()
        } else if let Ok(mesh) = object.cast::<TetMesh>() {
            self.name_model(key, Model::Tets(mesh.get().0.clone()))
        } else if let Ok(surface) = object.cast::<Surface>() {
            self.name_model(key, Model::Surface(surface.get().0.clone()))
        } else if let Ok(text) = object.extract::<PathBuf>() {
            text.display().to_string().into()
        } else if object.hasattr("tolist")? {
            self.value_of(key, &object.call_method0("tolist")?, depth + 1)?
        } else {
            fail!("`{key}` cannot be a {}", object.get_type().name()?);
        };
        Ok(value)
    }

    /// The name stands where a file's would, in messages too.
    fn name_model(&mut self, key: &str, model: Model) -> Value {
        let mut name = format!("the given {key}");
        if self.models.contains_key(&name) {
            name = format!("{name} {}", self.models.len() + 1);
        }
        self.models.insert(name.clone(), model);
        name.into()
    }
}

/// One of an enum's variants, by its name in a scene file.
pub fn choice<T: DeserializeOwned>(key: &str, name: &str) -> Result<T> {
    let chosen = Value::from(name).try_into();
    chosen.map_err(|error: toml::de::Error| Failure::new(format!("`{key}`: {}", error.message())))
}
