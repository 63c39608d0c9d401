//! Writing a recorded run as one animation, of nodes that move, morph, appear and vanish.
//!
//! glTF cannot hide a node, so one that is not shown has a scale of 0.

use std::io;
use std::path::Path;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::write::{Contents, CornerId, PrimitiveSource, Writer};
use super::write_buffer::{Buffer, push, set_list};
use super::write_motion::{Animation, Keys, Weights, morph_target, node_json};
use crate::error::Result;
use crate::io::welded::Welded;
use crate::io::whole_file::FileTransaction;
use crate::progress::Progress;
use crate::rig::{Interpolation, Transform};

/// A run, as the nodes that play it.
#[derive(Default)]
pub(crate) struct Shot {
    /// Parents come before their children.
    pub nodes: Vec<ShotNode>,
}

pub(crate) struct ShotNode {
    pub name: String,
    pub parent: Option<usize>,
    /// In seconds. There is at least one.
    pub times: Vec<f32>,
    /// One for each time. It moves steadily between them, but its scale changes at once.
    pub transforms: Vec<Transform>,
    pub content: NodeContent,
}

pub(crate) enum NodeContent {
    Nothing,
    Mesh(ShotMesh),
    Camera(Lens),
}

pub(crate) struct ShotMesh {
    /// Among the model's.
    pub triangles: Vec<usize>,
    /// The least of the numbers of their points, which follow on from it.
    pub first_point: u32,
    /// Each has an offset for each point.
    pub targets: Vec<Vec<Vec3>>,
    /// In seconds.
    pub times: Vec<f32>,
    /// For each of those times, one for each target.
    pub weights: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Lens {
    /// From the bottom of the picture to the top, in degrees.
    pub fov: f64,
    pub aspect: f64,
    /// The nearest and the furthest that it sees, in metres.
    pub near: f64,
    pub far: f64,
}

impl Shot {
    /// `model` has the triangles of all its meshes. `progress` is only asked whether to stop.
    pub fn stage(
        &self,
        model: &Welded,
        path: &Path,
        transaction: &mut FileTransaction,
        progress: &Progress,
    ) -> Result<()> {
        let staged = transaction.add(path, |out| {
            self.contents(model, progress)?.write_as(path, out)
        });
        progress.reach(0.0).and(staged)
    }

    fn contents(&self, model: &Welded, progress: &Progress) -> io::Result<Contents> {
        let mut writer = Writer::new(model);
        let mut animation = Animation::default();
        let mut cameras = Vec::new();
        let mut tops = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            progress.reach(0.0).map_err(io::Error::other)?;
            let mut json = node_json(&node.name, node.transforms[0]);
            add_transforms(index, node, &mut animation, &mut writer.buffer);
            match &node.content {
                NodeContent::Nothing => {}
                NodeContent::Mesh(mesh) => {
                    json["mesh"] = add_mesh(&node.name, mesh, model, &mut writer)?.into();
                    add_weights(index, mesh, &mut animation, &mut writer.buffer);
                }
                NodeContent::Camera(lens) => {
                    json["camera"] = push(&mut cameras, camera(lens)).into()
                }
            }
            let children =
                (0..self.nodes.len()).filter(|&other| self.nodes[other].parent == Some(index));
            set_list(&mut json, "children", children.map(Value::from).collect());
            writer.nodes.push(json);
            if node.parent.is_none() {
                tops.push(index);
            }
        }
        let mut contents = writer.finish(tops);
        set_list(&mut contents.root, "cameras", cameras);
        let animations = Vec::from_iter(animation.finish("simulation"));
        set_list(&mut contents.root, "animations", animations);
        Ok(contents)
    }
}

fn add_mesh(name: &str, mesh: &ShotMesh, model: &Welded, writer: &mut Writer) -> io::Result<usize> {
    let extend = |primitive: &mut Value, source: &PrimitiveSource, buffer: &mut Buffer| {
        let target = |offsets: &Vec<Vec3>| {
            let offset_of = |CornerId { triangle, corner }| {
                offsets[(model.points[triangle][corner] - mesh.first_point) as usize]
            };
            morph_target(model, source, offset_of, Weights::Signed, buffer)
        };
        set_list(
            primitive,
            "targets",
            mesh.targets.iter().map(target).collect(),
        );
    };
    let index = writer.add_mesh(name, &mesh.triangles, extend)?;
    let first_weights = mesh.weights.iter().take(mesh.targets.len());
    let first_weights = first_weights.map(|&weight| weight.into()).collect();
    set_list(&mut writer.meshes[index], "weights", first_weights);
    Ok(index)
}

fn add_weights(node: usize, mesh: &ShotMesh, animation: &mut Animation, buffer: &mut Buffer) {
    if !mesh.targets.is_empty() {
        let keys = Keys {
            node,
            path: "weights",
            interpolation: Interpolation::Linear,
            times: &mesh.times,
            values: &mesh.weights,
        };
        animation.add(&keys, buffer);
    }
}

/// Adds a channel for each part of a node's transform that changes.
fn add_transforms(index: usize, node: &ShotNode, animation: &mut Animation, buffer: &mut Buffer) {
    let mut add = |path, interpolation, times: &[f32], values: Vec<f32>| {
        let width = values.len() / times.len();
        if values.chunks(width).any(|row| *row != values[..width]) {
            let keys = Keys {
                node: index,
                path,
                interpolation,
                times,
                values: &values,
            };
            animation.add(&keys, buffer);
        }
    };
    let numbers = |vector: DVec3| vector.as_vec3().to_array();
    let all = node.transforms.iter();
    let translations = all.clone().flat_map(|each| numbers(each.translation));
    add(
        "translation",
        Interpolation::Linear,
        &node.times,
        translations.collect(),
    );

    // Some programs blend a quaternion's parts one by one, so each is given the sign nearer to the last.
    let mut rotations = Vec::new();
    let mut last = node.transforms[0].rotation;
    for Transform { rotation, .. } in all.clone() {
        last = if rotation.dot(last) < 0.0 {
            -*rotation
        } else {
            *rotation
        };
        rotations.extend(last.as_quat().to_array());
    }
    add("rotation", Interpolation::Linear, &node.times, rotations);

    let mut steps: Vec<_> = node
        .times
        .iter()
        .zip(all)
        .map(|(&time, each)| (time, each.scale))
        .collect();
    steps.dedup_by_key(|&mut (_, scale)| scale);
    let times: Vec<_> = steps.iter().map(|&(time, _)| time).collect();
    let scales = steps.iter().flat_map(|&(_, scale)| numbers(scale));
    add("scale", Interpolation::Step, &times, scales.collect());
}

fn camera(lens: &Lens) -> Value {
    let perspective = json!({
        "yfov": lens.fov.to_radians(),
        "aspectRatio": lens.aspect,
        "znear": lens.near,
        "zfar": lens.far,
    });
    json!({"type": "perspective", "perspective": perspective})
}
