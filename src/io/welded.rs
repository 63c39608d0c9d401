//! A surface as every writer wants it: in named objects, with its corners joined into points.

use std::hash::Hash;
use std::path::Path;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{FileTransaction, extension, gltf, obj, ply, stl};
use crate::surface::Adjacency;
use crate::{Error, Result, Surface};

pub(crate) struct Welded<'a> {
    pub(super) surface: &'a Surface,
    /// For each corner, a number that those at one point share. The lips of a cut touch, and yet do not share one.
    pub(super) points: Vec<[u32; 3]>,
    /// Each one's name and triangles. None is empty.
    pub(super) objects: Vec<(String, Vec<usize>)>,
    /// `None` if the surface has none at all.
    pub(super) normals: Option<Vec<[Vec3; 3]>>,
}

impl<'a> Welded<'a> {
    pub fn new(
        surface: &'a Surface,
        points: Vec<[u32; 3]>,
        objects: Vec<(String, Vec<usize>)>,
    ) -> Self {
        let normals = surface
            .shading
            .iter()
            .any(|shading| shading.normals.is_some())
            .then(|| surface.normals());
        Self {
            surface,
            points,
            objects,
            normals,
        }
    }

    /// One object, whose corners are joined wherever they coincide.
    pub fn of(surface: &'a Surface) -> Self {
        let whole = ("model".to_owned(), (0..surface.triangles.len()).collect());
        Self::new(
            surface,
            Adjacency::of(&surface.triangles).vertices,
            vec![whole],
        )
    }

    /// Fails unless the extension is that of a format that surfaces are written in.
    pub fn check_format(path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "obj" | "glb" | "gltf" | "ply" | "stl" => Ok(()),
            _ => Err(
                Error::invalid("a model's name must end in .obj, .glb, .gltf, .ply or .stl")
                    .in_file(path),
            ),
        }
    }

    pub fn stage(&self, path: &Path, transaction: &mut FileTransaction) -> Result<()> {
        Self::check_format(path)?;
        match extension(path).as_str() {
            "obj" => obj::stage(self, path, transaction),
            "glb" => transaction.add(path, |out| gltf::write_glb(self, out)),
            "gltf" => transaction.add(path, |out| gltf::write_gltf(self, out)),
            "ply" => ply::stage(self, path, transaction),
            _ => transaction.add(path, |out| stl::write(self.surface, out)),
        }
    }

    /// Linear RGB from 0 to 1, and white where a triangle has none.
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
pub(super) struct Numbering<K>(FxHashMap<K, u32>);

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

/// Floats as a key, in which -0 is 0.
pub(super) fn bits<const N: usize>(values: impl Into<[f32; N]>) -> [u32; N] {
    values.into().map(|value| (value + 0.0).to_bits())
}
