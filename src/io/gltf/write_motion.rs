//! The parts of a glTF that move: nodes' transforms, morph targets and animations.

use glam::Vec3;
use serde_json::{Value, json};

use super::animations::INTERPOLATIONS;
use super::write::{CornerId, PrimitiveSource};
use super::write_buffer::{Buffer, push};
use crate::io::morphed_normals::MorphedNormals;
use crate::io::welded::Welded;
use crate::rig::{Interpolation, Transform};
use crate::surface::Corner;

/// The JSON of a node, with those parts of its transform that are not the default.
pub(super) fn node_json(name: &str, transform: Transform) -> Value {
    let mut node = json!({});
    if !name.is_empty() {
        node["name"] = name.into();
    }
    let usual = Transform::IDENTITY;
    if transform.translation != usual.translation {
        node["translation"] = json!(transform.translation.to_array());
    }
    if transform.rotation != usual.rotation {
        node["rotation"] = json!(
            transform
                .rotation
                .to_array()
                .map(|part| part.clamp(-1.0, 1.0))
        );
    }
    if transform.scale != usual.scale {
        node["scale"] = json!(transform.scale.to_array());
    }
    node
}

/// How a morph target changes each of a primitive's vertices.
pub(super) struct MorphTarget {
    pub offsets: Vec<Vec3>,
    /// It is empty if the model has no normals.
    pub normal_changes: Vec<Vec3>,
}

impl MorphTarget {
    /// Its normals turn as the surface does, between two weights.
    pub fn new(
        model: &Welded,
        source: &PrimitiveSource,
        offset_of: impl Fn(CornerId) -> Vec3,
        [least, most]: [f32; 2],
    ) -> Self {
        let mut target = Self {
            offsets: source.corners.iter().map(|&id| offset_of(id)).collect(),
            normal_changes: Vec::new(),
        };
        let Some(normals) = &model.normals else {
            return target;
        };
        let corner_at = |CornerId { triangle, corner }| Corner {
            normal: Some(normals[triangle][corner]),
            ..Corner::at(model.surface.triangles[triangle][corner])
        };
        let normals_at = |weight: f32| {
            let mut morphed = MorphedNormals::default();
            for &triangle in source.triangles {
                let ids = [0, 1, 2].map(|corner| CornerId { triangle, corner });
                morphed.add_triangle(
                    ids.map(corner_at),
                    ids.map(|id| (offset_of(id) * weight).into()),
                );
            }
            let corners = source.corners.iter();
            corners.map(move |&id| morphed.of(&corner_at(id)).unwrap_or_default())
        };
        let ends = normals_at(least).zip(normals_at(most));
        target.normal_changes = ends
            .map(|(low, high)| (high - low) / (most - least))
            .collect();
        target
    }

    /// Adds its data to the buffer, and gives its JSON.
    pub fn add_to(&self, buffer: &mut Buffer) -> Value {
        let mut target = json!({"POSITION": buffer.add_positions(&self.offsets)});
        if !self.normal_changes.is_empty() {
            target["NORMAL"] = buffer.add_vectors(&self.normal_changes).into();
        }
        target
    }
}

/// Keys for one property of a node.
pub(super) struct Keys<'a> {
    pub node: usize,
    /// What glTF calls the property.
    pub path: &'a str,
    pub interpolation: Interpolation,
    pub times: &'a [f32],
    pub values: &'a [f32],
}

/// An animation that is being put together.
#[derive(Default)]
pub(super) struct Animation {
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The last times that were added, and their accessor. Most channels share those.
    times: Option<(Vec<f32>, usize)>,
}

impl Animation {
    pub fn add(&mut self, keys: &Keys, buffer: &mut Buffer) {
        let width = match keys.path {
            "weights" => 1,
            "rotation" => 4,
            _ => 3,
        };
        let mut names = INTERPOLATIONS.into_iter();
        let name = names.find_map(|(name, kind)| (kind == keys.interpolation).then_some(name));
        let sampler = json!({
            "input": self.times_accessor(keys.times, buffer),
            "output": buffer.add_numbers(keys.values, width),
            "interpolation": name,
        });
        let sampler = push(&mut self.samplers, sampler);
        let target = json!({"node": keys.node, "path": keys.path});
        self.channels
            .push(json!({"sampler": sampler, "target": target}));
    }

    /// `None` if it moves nothing, which glTF forbids.
    pub fn finish(self, name: &str) -> Option<Value> {
        (!self.channels.is_empty())
            .then(|| json!({"name": name, "samplers": self.samplers, "channels": self.channels}))
    }

    fn times_accessor(&mut self, times: &[f32], buffer: &mut Buffer) -> usize {
        if let Some((_, accessor)) = self.times.as_ref().filter(|(last, _)| last == times) {
            return *accessor;
        }
        // glTF's times must start from 0, and each must be after the last.
        let mut rising = Vec::new();
        for &time in times {
            let earliest = rising.last().map_or(0.0, |last: &f32| last.next_up());
            rising.push(time.max(earliest));
        }
        let accessor = buffer.add_numbers(&rising, 1);
        buffer.accessors[accessor]["min"] = json!([rising.first()]);
        buffer.accessors[accessor]["max"] = json!([rising.last()]);
        self.times = Some((times.to_vec(), accessor));
        accessor
    }
}
