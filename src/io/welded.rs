//! A surface as every writer wants it: in named objects, with its corners joined into points.

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::surface::{Adjacency, Surface};

/// A surface that is ready to be written.
pub(crate) struct Welded<'a> {
    pub(super) surface: &'a Surface,
    /// For each corner, a number that all corners at one point share. The two sides of a cut touch, but do not share one.
    pub(super) points: Vec<[u32; 3]>,
    pub(super) objects: Vec<NamedObject>,
    /// Each corner's normal, or `None` if the surface has none at all.
    pub(super) normals: Option<Vec<[Vec3; 3]>>,
}

/// A named part of the surface, with at least one triangle.
pub(crate) struct NamedObject {
    pub name: String,
    pub triangles: Vec<usize>,
}

impl<'a> Welded<'a> {
    /// `points` numbers each triangle's corners, and `objects` shares out the triangles.
    pub fn new(surface: &'a Surface, points: Vec<[u32; 3]>, objects: Vec<NamedObject>) -> Self {
        debug_assert_eq!(points.len(), surface.triangles.len());
        let has_normals = surface
            .shading
            .iter()
            .any(|shading| shading.normals.is_some());
        let normals = has_normals.then(|| surface.normals());
        Self {
            surface,
            points,
            objects,
            normals,
        }
    }

    /// One object, whose corners are joined wherever they coincide.
    pub fn of(surface: &'a Surface) -> Self {
        let whole = NamedObject {
            name: "model".to_owned(),
            triangles: (0..surface.triangles.len()).collect(),
        };
        Self::new(
            surface,
            Adjacency::of(&surface.triangles).vertices,
            vec![whole],
        )
    }

    /// The colours of a triangle's corners, as linear RGB from 0 to 1. They are white if it has none.
    pub(super) fn colors(&self, triangle: usize) -> [Vec3; 3] {
        let colors = self.surface.shading[triangle]
            .colors
            .unwrap_or([Vec3::ONE; 3]);
        colors.map(|color| color.clamp(Vec3::ZERO, Vec3::ONE))
    }

    pub(super) fn has_colors(&self, triangles: &[usize]) -> bool {
        triangles
            .iter()
            .any(|&triangle| self.surface.shading[triangle].colors.is_some())
    }
}

/// Numbers keys from 0, in the order that they first come.
pub(crate) struct Numbering<K>(FxHashMap<K, u32>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq> Numbering<K> {
    /// The key's number, and whether it is new.
    pub fn number(&mut self, key: K) -> (u32, bool) {
        let next = self.0.len() as u32;
        let number = *self.0.entry(key).or_insert(next);
        (number, number == next)
    }
}

/// The bits of some floats, for use as a hash key. Adding 0 turns -0 into 0, so that the two are one key.
pub(crate) fn bits<const N: usize>(values: impl Into<[f32; N]>) -> [u32; N] {
    values.into().map(|value| (value + 0.0).to_bits())
}
