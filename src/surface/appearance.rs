//! How a model looks: its UVs, materials, colours and normals.

use glam::{DVec3, Vec2, Vec3};

use super::adjacency::smooth_normals;
use super::material::{Map, SurfaceMaterial};
use super::model::{Shading, Surface};
use super::texture::Texture;
use crate::error::{Result, ensure};
use crate::mesh::distinct;

/// In degrees. Where a model gives no normals, edges that turn by more than this are sharp.
const DEFAULT_CREASE_ANGLE: f32 = 45.0;

/// The grey of a triangle that has no colour of any kind, in linear light.
const UNPAINTED_GREY: f32 = 0.6;

impl Surface {
    /// A triangle's UVs in its colour texture, with (0, 0) at the image's lower left corner.
    pub fn uvs(&self, triangle: usize) -> Option<[Vec2; 3]> {
        let uvs = self.shading[triangle].uvs?;
        let albedo = self.material(triangle).albedo.as_ref();
        Some(albedo.map_or(uvs, |map| uvs.map(|uv| map.transform.transform_point2(uv))))
    }

    /// A triangle's UVs in the set that a map names, before the map's transform.
    /// Set 0 is the one that the colour texture uses.
    pub(crate) fn uvs_in_set(&self, triangle: usize, set: usize) -> Option<[Vec2; 3]> {
        match set.checked_sub(1) {
            None => self.shading[triangle].uvs,
            Some(other) => *self.other_uvs.get(other)?.get(triangle)?,
        }
    }

    /// The corners and UVs of each triangle that has UVs. Fails if there are none.
    pub(crate) fn triangles_with_uvs(
        &self,
    ) -> Result<impl Iterator<Item = ([DVec3; 3], [Vec2; 3])>> {
        ensure!(self.has_uvs(), "{}", Self::NO_UVS);
        Ok((0..self.triangles().len()).filter_map(|t| Some((self.triangles()[t], self.uvs(t)?))))
    }

    /// Whether any triangle has UVs.
    pub fn has_uvs(&self) -> bool {
        self.shading.iter().any(|shading| shading.uvs.is_some())
    }

    /// The colour textures that its triangles use, each once.
    pub fn textures(&self) -> Vec<Texture> {
        let mut textures = Vec::new();
        let maps = self
            .used_materials()
            .filter_map(|material| material.albedo.as_ref());
        for map in maps {
            if !textures.contains(&map.texture) {
                textures.push(map.texture.clone());
            }
        }
        textures
    }

    /// Makes this the colour of every material. Fails if the model has no UVs.
    pub fn set_albedo(&mut self, texture: Texture) -> Result<()> {
        ensure!(
            self.has_uvs(),
            "{}, so an image cannot be laid on it",
            Self::NO_UVS
        );
        for material in &mut self.materials {
            material.color = Some(Vec3::ONE);
            match &mut material.albedo {
                Some(map) => map.texture = texture.clone(),
                None => material.albedo = Some(Map::new(texture.clone())),
            }
        }
        if self.textures_replace_colors {
            self.let_textures_replace_colors();
        }
        Ok(())
    }

    /// Drops the vertex colours of textured triangles, here and when a texture is set later. A scan holds
    /// its one look both ways, so their product would be too dark.
    pub(crate) fn let_textures_replace_colors(&mut self) {
        self.textures_replace_colors = true;
        for triangle in 0..self.triangles.len() {
            if self.is_textured(triangle) {
                self.shading[triangle].colors = None;
            }
        }
    }

    pub(crate) fn material(&self, triangle: usize) -> &SurfaceMaterial {
        &self.materials[self.shading[triangle].material as usize]
    }

    pub(crate) fn used_materials(&self) -> impl Iterator<Item = &SurfaceMaterial> {
        self.used_material_numbers()
            .into_iter()
            .map(|index| &self.materials[index as usize])
    }

    /// The indices of the materials that some triangle uses, in order.
    pub(crate) fn used_material_numbers(&self) -> Vec<u32> {
        distinct(
            self.shading
                .chunk_by(|a, b| a.material == b.material)
                .map(|run| run[0].material),
        )
    }

    /// Whether it has a texture, a material's colour or vertex colours.
    pub(crate) fn has_color(&self) -> bool {
        self.used_materials()
            .any(|material| material.color.is_some() || material.albedo.is_some())
            || self.shading.iter().any(|shading| shading.colors.is_some())
    }

    /// Whether it has triangles, and the alphas of their materials alone make all of them wholly clear.
    pub(crate) fn is_invisible(&self) -> bool {
        let mut alphas = self.used_materials().map(|material| &material.alpha);
        !self.triangles.is_empty() && alphas.all(|alpha| alpha.mode.coverage(alpha.factor) == 0.0)
    }

    /// Whether its look varies: by a texture or a normal map, by vertex colours, or between materials.
    pub(crate) fn has_pattern(&self) -> bool {
        (0..self.triangles.len()).any(|triangle| {
            let Shading { uvs, colors, .. } = self.shading[triangle];
            let is_bumpy = uvs.is_some() && self.material(triangle).normal.is_some();
            self.is_textured(triangle)
                || is_bumpy
                || colors.is_some()
                || self.tint(triangle) != self.tint(0)
        })
    }

    /// The colour that multiplies a triangle's texture and vertex colours.
    pub(crate) fn tint(&self, triangle: usize) -> Vec3 {
        let is_painted = self.is_textured(triangle) || self.shading[triangle].colors.is_some();
        self.material(triangle)
            .color
            .unwrap_or(Vec3::splat(if is_painted { 1.0 } else { UNPAINTED_GREY }))
    }

    fn is_textured(&self, triangle: usize) -> bool {
        self.shading[triangle].uvs.is_some() && self.material(triangle).albedo.is_some()
    }

    /// The file's normals, or smooth ones where it has none.
    pub(crate) fn normals(&self) -> Vec<[Vec3; 3]> {
        let given = self.shading.iter().map(|shading| shading.normals);
        if let Some(normals) = given.clone().collect() {
            return normals;
        }
        let smooth = smooth_normals(&self.triangles, DEFAULT_CREASE_ANGLE);
        given
            .zip(smooth)
            .map(|(given, smooth)| given.unwrap_or(smooth))
            .collect()
    }
}
