//! Sets of nodes and of elements, surfaces, and the materials that sections give to sets.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::cards::{fields, key, label, unquoted};
use super::deck::Block;
use super::scope::{Element, Labels, Scope};
use crate::error::{Result, ensure};
use crate::io::text::quoted;
use crate::limits::SET_MEMBERS;
use crate::mesh::distinct;

/// A member of a surface is its element's index times this, plus the face's place in that element.
pub(super) const FACES_PER_ELEMENT: u32 = 6;

/// What a set's members are. Each kind has its own names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Nodes,
    Elements,
    Faces,
    /// The elements that have a material.
    Material,
}

pub(super) struct Set {
    pub name: String,
    pub kind: Kind,
    /// The instance that it belongs to. It is `None` for the assembly's.
    pub instance: Option<usize>,
    /// Whether Abaqus/CAE made it, to define a section or a surface with.
    pub is_internal: bool,
    /// Some may be there twice.
    pub members: Vec<u32>,
}

/// The sets of every scope. The last scope is the assembly's, and the others are instances.
pub(super) struct Sets<'a> {
    pub list: Vec<Set>,
    /// What was named in a set and could not be followed.
    pub unknown: BTreeSet<String>,
    scopes: &'a [Scope<'a>],
    elements: &'a [Element],
    /// Each instance's scope by its name.
    instances: FxHashMap<String, usize>,
    /// Each set's place in the list, by its scope, kind and name.
    places: FxHashMap<(usize, Kind, String), usize>,
    /// How many members have been looked at. Sets that name sets multiply them.
    members_visited: usize,
}

impl<'a> Sets<'a> {
    pub fn new(scopes: &'a [Scope<'a>], instance_names: &[&str], elements: &'a [Element]) -> Self {
        Self {
            list: Vec::new(),
            unknown: BTreeSet::new(),
            scopes,
            elements,
            instances: instance_names
                .iter()
                .map(|name| key(name))
                .zip(0..)
                .collect(),
            places: FxHashMap::default(),
            members_visited: 0,
        }
    }

    /// Reads one scope's sets, and then its surfaces and sections, which may name sets that come later.
    pub fn read(&mut self, scope: usize, blocks: &[&Block]) -> Result<()> {
        for defined in &self.scopes[scope].defined {
            let keyword = &defined.block.keyword;
            let (kind, parameter) = match &*keyword.name {
                "node" => (Kind::Nodes, "nset"),
                _ => (Kind::Elements, "elset"),
            };
            if let Some(name) = keyword.get(parameter) {
                self.set(scope, kind, name).members.extend(&defined.members);
            }
        }
        for block in blocks {
            match &*block.keyword.name {
                "nset" => self.read_set(scope, Kind::Nodes, block)?,
                "elset" => self.read_set(scope, Kind::Elements, block)?,
                _ => {}
            }
        }
        for block in blocks {
            match &*block.keyword.name {
                "surface" => self.read_surface(scope, block)?,
                "solidsection" => self
                    .read_section(scope, block)
                    .map_err(|error| block.locate(error))?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The set with this name, which is made if it is new.
    fn set(&mut self, scope: usize, kind: Kind, name: &str) -> &mut Set {
        let place = *self
            .places
            .entry((scope, kind, key(name)))
            .or_insert(self.list.len());
        if place == self.list.len() {
            self.list.push(Set {
                name: name.to_owned(),
                kind,
                instance: (scope + 1 < self.scopes.len()).then_some(scope),
                is_internal: false,
                members: Vec::new(),
            });
        }
        &mut self.list[place]
    }

    fn read_set(&mut self, scope: usize, kind: Kind, block: &Block) -> Result<()> {
        let keyword = &block.keyword;
        // The keyword is also the parameter that names the set.
        let Some(name) = keyword.get(&keyword.name) else {
            return Ok(());
        };
        let mut members_scope = scope;
        if let Some(instance) = keyword.get("instance") {
            let Some(&found) = self.instances.get(&key(instance)) else {
                self.note_unknown(quoted(instance));
                return Ok(());
            };
            members_scope = found;
        }

        let mut members = Vec::new();
        if kind == Kind::Nodes
            && let Some(elements) = keyword.get("elset")
        {
            for element in self.named(members_scope, Kind::Elements, elements)? {
                let Element { shape, corners } = &self.elements[element as usize];
                members.extend(&corners[..shape.corner_count()]);
            }
        }
        let is_generated = keyword.get("generate").is_some();
        block.each_line(|line| {
            let mut fields = fields(line);
            fields.retain(|field| !field.is_empty());
            if is_generated {
                members.extend(self.generated(members_scope, kind, &fields)?);
            } else {
                for field in fields {
                    members.extend(self.named(members_scope, kind, field)?);
                }
            }
            Ok(())
        })?;
        let set = self.set(scope, kind, name);
        set.is_internal = keyword.get("internal").is_some();
        set.members.extend(distinct(members));
        Ok(())
    }

    fn read_surface(&mut self, scope: usize, block: &Block) -> Result<()> {
        let kind = match block.keyword.get("type").map(key).as_deref() {
            None | Some("element") => Kind::Faces,
            Some("node") => Kind::Nodes,
            // The others are analytical, and no part of the mesh.
            _ => return Ok(()),
        };
        let Some(name) = block.keyword.get("name") else {
            return Ok(());
        };
        let mut members = Vec::new();
        block.each_line(|line| {
            let fields = fields(line);
            if kind == Kind::Nodes {
                members.extend(self.named(scope, Kind::Nodes, fields[0])?);
                return Ok(());
            }
            let side = key(fields.get(1).unwrap_or(&""));
            let side = side
                .strip_prefix('s')
                .and_then(|number| number.parse::<u32>().ok());
            let mut has_no_side = false;
            for element in self.named(scope, Kind::Elements, fields[0])? {
                let shape = self.elements[element as usize].shape;
                // Both sides of a shell are the same face.
                let side = if shape.is_solid() { side } else { Some(1) };
                match side.filter(|side| (1..=shape.faces().len() as u32).contains(side)) {
                    Some(side) => members.push(element * FACES_PER_ELEMENT + side - 1),
                    None => has_no_side = true,
                }
            }
            if has_no_side {
                self.note_unknown(format!("a face of {}", quoted(fields[0])));
            }
            Ok(())
        })?;
        self.set(scope, kind, name).members.extend(members);
        Ok(())
    }

    fn read_section(&mut self, scope: usize, block: &Block) -> Result<()> {
        if let Some(elements) = block.keyword.get("elset")
            && let Some(material) = block.keyword.get("material")
        {
            let members = self.named(scope, Kind::Elements, elements)?;
            // All instances share the materials.
            let assembly = self.scopes.len() - 1;
            self.set(assembly, Kind::Material, material)
                .members
                .extend(members);
        }
        Ok(())
    }

    fn labels(&self, scope: usize, kind: Kind) -> &'a Labels {
        let scope = &self.scopes[scope];
        if kind == Kind::Nodes {
            &scope.nodes
        } else {
            &scope.elements
        }
    }

    fn note_unknown(&mut self, what: String) {
        /// It is more than a warning lists. A damaged deck could give one for every field.
        const MAX_UNKNOWN: usize = 16;
        if self.unknown.len() < MAX_UNKNOWN {
            self.unknown.insert(what);
        }
    }

    fn visit(&mut self, members: usize) -> Result<()> {
        self.members_visited += members;
        SET_MEMBERS.check(self.members_visited)
    }

    /// The members that a field stands for: a number or a set's name, with or without an instance's name before it.
    fn named(&mut self, scope: usize, kind: Kind, field: &str) -> Result<Vec<u32>> {
        let in_scope = |scope: usize, name: &str| match label(unquoted(name)) {
            // A number that is not known is of an element that was left out, such as a beam.
            Ok(number) => Some(
                self.labels(scope, kind)
                    .get(&number)
                    .into_iter()
                    .copied()
                    .collect(),
            ),
            Err(_) => {
                let &place = self.places.get(&(scope, kind, key(name)))?;
                Some(self.list[place].members.clone())
            }
        };
        let in_instance = || {
            let (instance, name) = field.split_once('.')?;
            in_scope(*self.instances.get(&key(instance))?, name)
        };
        let Some(members): Option<Vec<u32>> = in_scope(scope, field).or_else(in_instance) else {
            self.note_unknown(quoted(unquoted(field)));
            return Ok(Vec::new());
        };
        self.visit(members.len())?;
        Ok(members)
    }

    /// The members that a line of `GENERATE` stands for: a first number, a last, and a step.
    fn generated(&mut self, scope: usize, kind: Kind, fields: &[&str]) -> Result<Vec<u32>> {
        ensure!(
            fields.len() >= 2,
            "GENERATE needs a first and a last number"
        );
        let range = label(fields[0])?..=label(fields[1])?;
        let step = fields.get(2).map_or(Ok(1), |step| label(step))?.max(1);
        let labels = self.labels(scope, kind);
        let steps = range.end().saturating_sub(*range.start()) / step;
        // A range may go far past the numbers that are in use.
        if steps < labels.len() as u64 {
            self.visit(steps as usize)?;
            let numbers = range.step_by(step as usize);
            Ok(numbers
                .filter_map(|number| labels.get(&number).copied())
                .collect())
        } else {
            self.visit(labels.len())?;
            let is_member = |number: &u64| {
                range.contains(number) && (number - range.start()).is_multiple_of(step)
            };
            Ok(labels
                .iter()
                .filter(|(number, _)| is_member(number))
                .map(|(_, &index)| index)
                .collect())
        }
    }
}
