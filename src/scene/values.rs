//! The kinds of value in a scene file. Each checks itself, so the parser can say where it failed.

use glam::DVec3;
use serde::Deserialize;

use super::source::unknown;
use crate::error::ensure;
use crate::mesh::{ParticleId, Tag, TagName};
use crate::skin::hex;
use crate::surface::to_linear;
use crate::{Result, TetMesh};

/// So many finite numbers.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub(super) struct Numbers<const N: usize>(pub [f64; N]);

pub(super) type Vector = Numbers<3>;

impl<const N: usize> TryFrom<Vec<f64>> for Numbers<N> {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        if let Some(bad) = numbers.iter().find(|number| !number.is_finite()) {
            return Err(format!("{bad} is not a finite number"));
        }
        numbers
            .try_into()
            .map(Self)
            .map_err(|numbers: Vec<_>| format!("expected {N} numbers, found {}", numbers.len()))
    }
}

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; 3])
    }
}

impl From<Vector> for DVec3 {
    fn from(vector: Vector) -> Self {
        vector.0.into()
    }
}

/// Written in sRGB, and held in linear light.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Color(pub [f32; 3]);

impl TryFrom<toml::Value> for Color {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let digits = value
            .as_str()
            .and_then(|text| text.strip_prefix('#'))
            .filter(|digits| digits.len() == 6);
        let from_hex = digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(hex);
        let linear = value
            .get("linear")
            .and_then(|rgb| rgb.clone().try_into::<Vector>().ok());
        let numbers = value
            .try_into::<Vector>()
            .ok()
            .filter(|rgb| rgb.0.iter().all(|c| (0.0..=1.0).contains(c)));
        let color = from_hex
            .or(linear.map(|rgb| rgb.0.map(|c| c as f32)))
            .or(numbers.map(|rgb| rgb.0.map(|c| to_linear(c as f32))));
        color
            .map(Self)
            .ok_or("a colour is three numbers from 0 to 1, or \"#rrggbb\"")
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected the floor's height, or false")]
pub(super) enum Ground {
    Height(f64),
    Present(bool),
}

impl Ground {
    pub fn height(self) -> Option<f64> {
        match self {
            Self::Height(height) => Some(height),
            Self::Present(present) => present.then_some(0.0),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a tag's number, or its name in quotes")]
pub(super) enum TagKey {
    Number(Tag),
    Name(String),
}

impl TagKey {
    pub fn regions(&self, mesh: &TetMesh) -> Result<Vec<Tag>> {
        match self {
            Self::Number(tag) => Ok(vec![*tag]),
            Self::Name(name) => {
                let regions = || mesh.tag_names().iter().filter(|group| group.dimension == 3);
                let tags: Vec<_> = regions()
                    .filter(|group| group.name == *name)
                    .map(|group| group.tag)
                    .collect();
                ensure!(
                    !tags.is_empty(),
                    "`tag`: {}",
                    unknown("region", name, regions().map(name_of))
                );
                let is_used = mesh.tets().any(|tet| tags.contains(&mesh.tet_tag(tet)));
                ensure!(
                    is_used,
                    "`tag`: no tet is left in `{name}`, since a tet in several groups keeps only the smallest"
                );
                Ok(tags)
            }
        }
    }

    pub fn particles(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        let (particles, otherwise) = match self {
            Self::Number(tag) => (
                mesh.particles_tagged(*tag),
                format!("nothing in the mesh has the `tag` {tag}"),
            ),
            Self::Name(name) => {
                let others = mesh
                    .tag_names()
                    .iter()
                    .map(name_of)
                    .filter(|other| other != name);
                (
                    mesh.particles_named(name),
                    format!("`tag`: {}", unknown("name", name, others)),
                )
            }
        };
        ensure!(!particles.is_empty(), "{otherwise}");
        Ok(particles)
    }
}

fn name_of(group: &TagName) -> &str {
    &group.name
}
