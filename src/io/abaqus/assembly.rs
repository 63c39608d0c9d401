//! Putting a deck's parts together: each instance in its place, and all of them one mesh.

use std::path::Path;

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::cards::key;
use super::coordinates::placement;
use super::deck::{Block, Deck, Size};
use super::scope::{Geometry, Scope};
use super::sets::{Kind, Set, Sets};
use super::tags::tagged_mesh;
use crate::error::{Error, Result};
use crate::io::text::quoted;
use crate::mesh::{RawMesh, distinct};

/// The keywords that make or move nodes or elements by a rule. Without them the mesh would be wrong.
const GENERATORS: [&str; 7] = [
    "ngen", "nfill", "ncopy", "nmap", "elgen", "elcopy", "import",
];
/// The keywords that join parts which share no nodes.
const JOINERS: [&str; 2] = ["tie", "embeddedelement"];
/// So many things of one kind are named in a warning.
const MAX_LISTED: usize = 5;

/// A part in its place.
struct Instance<'a> {
    name: &'a str,
    placement: DAffine3,
    /// The part's blocks, and then its own.
    blocks: Vec<&'a Block>,
}

/// A deck's blocks, by what they belong to.
#[derive(Default)]
struct Assembly<'a> {
    instances: Vec<Instance<'a>>,
    /// Those outside any part or instance. A deck with no parts has only these.
    blocks: Vec<&'a Block>,
}

/// The path, if there is one, leads to the files that it includes.
pub(in crate::io) fn read(bytes: &[u8], path: Option<&Path>) -> Result<RawMesh> {
    let deck = Deck::read(bytes, path)?;
    let mesh = Assembly::of(&deck.blocks).and_then(|assembly| assembly.mesh());
    if deck.missing.is_empty() {
        return mesh;
    }
    let missing = format!(
        "included files that were not found: {}",
        listed(deck.missing.clone())
    );
    match mesh {
        Ok(mut mesh) if mesh.has_solids() => {
            mesh.remarks.warnings.push(missing);
            Ok(mesh)
        }
        Ok(_) => Err(Error::invalid(missing)),
        Err(error) => Err(Error::invalid(format_args!("{error}; {missing}"))),
    }
}

impl<'a> Assembly<'a> {
    fn of(blocks: &'a [Block]) -> Result<Self> {
        let mut assembly = Self::default();
        let mut parts = Vec::new();
        let mut placed = Vec::new();
        let mut rest = blocks.iter();
        while let Some(block) = rest.next() {
            let mut until = |end: &str| -> Vec<_> {
                rest.by_ref()
                    .take_while(|inner| inner.keyword.name != end)
                    .collect()
            };
            match &*block.keyword.name {
                "part" => parts.push(Instance {
                    name: block.keyword.get("name").unwrap_or_default(),
                    placement: DAffine3::IDENTITY,
                    blocks: until("endpart"),
                }),
                "instance" => placed.push((block, until("endinstance"))),
                _ => assembly.blocks.push(block),
            }
        }
        if let Some(block) = blocks
            .iter()
            .find(|block| GENERATORS.contains(&&*block.keyword.name))
        {
            return Err(block.locate(Error::invalid(format_args!(
                "*{} is not read. Import the deck in Abaqus/CAE and write it again, which lists every node and element",
                block.keyword.name.to_uppercase()
            ))));
        }

        let parts_by_name: FxHashMap<_, _> =
            parts.iter().map(|part| (key(part.name), part)).collect();
        let mut size = Size::default();
        for (block, own_blocks) in placed {
            let locate = |error| block.locate(error);
            let part_name = block.keyword.require("part").map_err(locate)?;
            let part = parts_by_name.get(&key(part_name)).ok_or_else(|| {
                locate(Error::invalid(format_args!(
                    "there is no part named {}",
                    quoted(part_name)
                )))
            })?;
            for inner in &part.blocks {
                size.add(inner.size).map_err(locate)?;
            }
            assembly.instances.push(Instance {
                name: block.keyword.get("name").unwrap_or(part_name),
                placement: placement(block)?,
                blocks: [&part.blocks[..], &own_blocks[..]].concat(),
            });
        }
        // A deck that was saved before it had an assembly has each part once.
        if assembly.instances.is_empty() {
            assembly.instances = parts;
        }
        Ok(assembly)
    }

    fn mesh(&self) -> Result<RawMesh> {
        let mut geometry = Geometry::default();
        let mut scopes = Vec::new();
        let mut whole_instances = Vec::new();
        for instance in &self.instances {
            let first = geometry.elements.len() as u32;
            scopes.push(Scope::read(
                &instance.blocks,
                instance.placement,
                &mut geometry,
            )?);
            whole_instances.push(Set {
                name: instance.name.to_owned(),
                kind: Kind::Elements,
                instance: None,
                is_internal: false,
                members: (first..geometry.elements.len() as u32).collect(),
            });
        }
        scopes.push(Scope::read(
            &self.blocks,
            DAffine3::IDENTITY,
            &mut geometry,
        )?);

        let names: Vec<_> = self
            .instances
            .iter()
            .map(|instance| instance.name)
            .collect();
        let mut sets = Sets::new(&scopes, &names, &geometry.elements);
        let blocks_of_scopes = self
            .instances
            .iter()
            .map(|instance| &instance.blocks)
            .chain([&self.blocks]);
        for (scope, blocks) in blocks_of_scopes.enumerate() {
            sets.read(scope, blocks)?;
        }
        let Sets {
            mut list, unknown, ..
        } = sets;
        if whole_instances.len() > 1 {
            list.extend(whole_instances);
        }

        let warnings = self.warnings(&geometry, Vec::from_iter(unknown));
        let mut mesh = tagged_mesh(geometry, &list, &names)?;
        mesh.remarks.warnings = warnings;
        Ok(mesh)
    }

    /// `unknown` is what the sets named and could not find.
    fn warnings(&self, geometry: &Geometry, unknown: Vec<String>) -> Vec<String> {
        let mut warnings = Vec::new();
        if !geometry.left_out.is_empty() {
            let counted = geometry
                .left_out
                .iter()
                .map(|(name, count)| format!("{count} of {}", quoted(name)));
            warnings.push(format!(
                "elements left out, since they are not solid: {}",
                listed(counted.collect())
            ));
        }
        if !unknown.is_empty() {
            warnings.push(format!(
                "left out of sets, since they are not known: {}",
                listed(unknown)
            ));
        }
        if self
            .blocks
            .iter()
            .any(|block| JOINERS.contains(&&*block.keyword.name))
        {
            warnings.push("ties and embedded elements are not read, so parts that share no nodes are separate pieces".into());
        }
        warnings
    }
}

fn listed(things: Vec<String>) -> String {
    let mut things = distinct(things);
    if things.len() > MAX_LISTED {
        things.truncate(MAX_LISTED);
        things.push("others".into());
    }
    things.join(", ")
}
