//! A model's named parts, and choosing among them.

use wildmatch::WildMatchPattern;

use super::model::Surface;
use crate::error::{Result, ensure};

/// The most names that a message lists.
const LISTED_NAMES: usize = 20;

/// Only `*` is special. The wildcard for a single character is set to NUL, which no name has.
type Pattern = WildMatchPattern<'*', '\0'>;

/// An object, a group or a node of a model's file.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartNode {
    pub name: String,
    /// Its parent's place in the list, which is before its own.
    pub parent: Option<usize>,
}

impl Surface {
    /// The names of the objects or nodes that have triangles, in the order of the file, each once.
    pub fn parts(&self) -> Vec<&str> {
        let names = self.part_names();
        let mut seen = std::collections::HashSet::from([""]);
        let runs = self.shading.chunk_by(|a, b| a.part == b.part);
        let used = runs.map(|run| names[run[0].part as usize]);
        used.filter(|name| seen.insert(name)).collect()
    }

    /// The model with only the parts that `parts` names, or all if that is empty, less those that `skip` names.
    ///
    /// In a name, `*` stands for any text. A node takes those under it along. It fails if one of `parts`
    /// names nothing, or if nothing is left. One of `skip` that names nothing gets a warning.
    ///
    /// ```no_run
    /// let knight = tetskin::io::load_surface("knight.glb")?;
    /// let unarmed = knight.choose_parts(&[], &["*Sword", "Shield"])?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn choose_parts(&self, parts: &[&str], skip: &[&str]) -> Result<Self> {
        let names_something = |pattern: &str| self.has_any(&self.nodes_named(&[pattern]));
        for &pattern in parts {
            ensure!(names_something(pattern), "{}", self.no_such_part(pattern));
        }
        let is_wanted = self.nodes_named(if parts.is_empty() { &["*"] } else { parts });
        let is_skipped = self.nodes_named(skip);
        let mut chosen = self.with_nodes(|node| is_wanted[node] && !is_skipped[node])?;
        for pattern in skip.iter().filter(|pattern| !names_something(pattern)) {
            chosen.warn(format!(
                "nothing is skipped, since {}",
                self.no_such_part(pattern)
            ));
        }
        Ok(chosen)
    }

    /// The model without the triangles of exactly these of its [`parts`](Self::parts).
    #[cfg(feature = "app")]
    pub(crate) fn without_parts(&self, skipped: &[String]) -> Result<Self> {
        let names = self.part_names();
        self.with_nodes(|node| !skipped.iter().any(|name| name == names[node]))
    }

    /// The node of its rig that a triangle belongs to. A rig has the same nodes, but for the first.
    pub(crate) fn rig_node(&self, triangle: usize) -> usize {
        self.shading[triangle].part as usize - 1
    }

    /// Adds a node, and gives its place.
    pub(crate) fn add_part(&mut self, name: &str, parent: Option<usize>) -> usize {
        let name = name.to_owned();
        self.part_nodes.push(PartNode { name, parent });
        self.part_nodes.len() - 1
    }

    /// Gives a node the triangles from this one on.
    pub(crate) fn set_part_from(&mut self, first: usize, node: usize) {
        for shading in &mut self.shading[first..] {
            shading.part = node as u32;
        }
    }

    /// For each node: its own name, or else that of the nearest over it that has one.
    fn part_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        for node in &self.part_nodes {
            let inherited = node.parent.filter(|_| node.name.is_empty());
            names.push(inherited.map_or(&node.name, |parent| names[parent]));
        }
        names
    }

    /// For each node, whether it or one over it fits a pattern.
    fn nodes_named(&self, patterns: &[&str]) -> Vec<bool> {
        let patterns: Vec<_> = patterns.iter().map(|text| Pattern::new(text)).collect();
        let mut fits: Vec<bool> = Vec::new();
        for node in &self.part_nodes {
            let is_named = patterns.iter().any(|pattern| pattern.matches(&node.name));
            fits.push(is_named || node.parent.is_some_and(|parent| fits[parent]));
        }
        fits
    }

    fn has_any(&self, nodes: &[bool]) -> bool {
        self.shading
            .iter()
            .any(|shading| nodes[shading.part as usize])
    }

    fn with_nodes(&self, is_kept: impl Fn(usize) -> bool) -> Result<Self> {
        let mut kept: Vec<_> = (0..self.triangles.len()).collect();
        kept.retain(|&triangle| is_kept(self.shading[triangle].part as usize));
        ensure!(!kept.is_empty(), "all its parts are skipped");

        let mut chosen = self.clone();
        chosen.triangles = kept
            .iter()
            .map(|&triangle| self.triangles[triangle])
            .collect();
        chosen.shading = kept
            .iter()
            .map(|&triangle| self.shading[triangle])
            .collect();
        for set in &mut chosen.other_uvs {
            *set = kept
                .iter()
                .map_while(|&triangle| set.get(triangle).copied())
                .collect();
        }
        Ok(chosen)
    }

    fn no_such_part(&self, pattern: &str) -> String {
        let names = self.parts();
        let listed = names.iter().take(LISTED_NAMES);
        let listed: Vec<_> = listed.map(|name| format!("{name:?}")).collect();
        let known = match names.len() - listed.len() {
            _ if names.is_empty() => "none has a name".to_owned(),
            0 => format!("it has {}", listed.join(", ")),
            more => format!("it has {} and {more} more", listed.join(", ")),
        };
        format!("no part of the model is named {pattern:?}; {known}")
    }
}
