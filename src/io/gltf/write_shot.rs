//! Writing a recorded run as one animation, of nodes that move, morph, appear and vanish.
//!
//! glTF cannot hide a node, so one that is not shown has a scale of 0.

use std::io;
use std::path::Path;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::write::{Contents, CornerId, PrimitiveSource, Writer};
use super::write_buffer::{Buffer, push, set_list};
use super::write_motion::{Animation, Keys, MorphTarget, node_json};
use crate::error::Result;
use crate::io::welded::Welded;
use crate::io::whole_file::FileTransaction;
use crate::progress::Progress;
use crate::rig::{Interpolation, Transform};

/// In radians, about 8 degrees. A mode that turns the normals less on average leaves them alone, which halves its size.
const LEAST_MEAN_TURN: f32 = 0.14;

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
    pub modes: Vec<Mode>,
    /// In seconds.
    pub times: Vec<f32>,
}

/// One way in which a mesh deforms.
pub(crate) struct Mode {
    /// One for each point.
    pub offsets: Vec<Vec3>,
    /// What those are multiplied by, at each of the mesh's times.
    pub amounts: Vec<f32>,
}

impl Mode {
    /// The least and the greatest of its amounts, and of 0.
    fn range(&self) -> [f32; 2] {
        [f32::min, f32::max].map(|extreme| self.amounts.iter().copied().fold(0.0, extreme))
    }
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
        // If it was cancelled, that is the error to report, and not the failed write.
        progress.reach(0.0).and(staged)
    }

    fn contents(&self, model: &Welded, progress: &Progress) -> io::Result<Contents> {
        let mut writer = Writer::new(model);
        writer.buffer.is_compact = true;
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
                    json["camera"] = push(&mut cameras, camera(lens)).into();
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
        let targets = targets_of(mesh, model, source);
        set_list(
            primitive,
            "targets",
            targets.iter().map(|target| target.add_to(buffer)).collect(),
        );
    };
    let index = writer.add_mesh(name, &mesh.triangles, extend)?;
    let first_weights = weights_of(mesh).into_iter().next().unwrap_or_default();
    set_list(
        &mut writer.meshes[index],
        "weights",
        first_weights.into_iter().map(Value::from).collect(),
    );
    Ok(index)
}

/// Blender and some engines keep weights from 0 to 1. So the first target, whose weight is always 1, takes every
/// mode to its least amount, and each of the others takes one mode from there to its greatest.
fn targets_of(mesh: &ShotMesh, model: &Welded, source: &PrimitiveSource) -> Vec<MorphTarget> {
    let target_of = |mode: &Mode| {
        let offset_of = |CornerId { triangle, corner }| {
            mode.offsets[(model.points[triangle][corner] - mesh.first_point) as usize]
        };
        MorphTarget::new(model, source, offset_of, mode.range())
    };
    let mut targets: Vec<_> = mesh.modes.par_iter().map(target_of).collect();
    let Some(first) = targets.first() else {
        return targets;
    };
    let mut lowest = MorphTarget {
        offsets: vec![Vec3::ZERO; first.offsets.len()],
        normal_changes: vec![Vec3::ZERO; first.normal_changes.len()],
    };
    for (target, mode) in targets.iter_mut().zip(&mesh.modes) {
        let [least, most] = mode.range();
        let turns = target
            .normal_changes
            .iter()
            .map(|change| change.length() * most.max(-least));
        if turns.sum::<f32>() < LEAST_MEAN_TURN * target.normal_changes.len() as f32 {
            target.normal_changes.fill(Vec3::ZERO);
        }
        let own = target.offsets.iter_mut().chain(&mut target.normal_changes);
        for (own, sum) in own.zip(lowest.offsets.iter_mut().chain(&mut lowest.normal_changes)) {
            *sum += *own * least;
            *own *= most - least;
        }
    }
    targets.insert(0, lowest);
    targets
}

/// For each of a mesh's times, a weight for each of its targets. It is empty if there are none.
fn weights_of(mesh: &ShotMesh) -> Vec<Vec<f32>> {
    if mesh.modes.is_empty() {
        return Vec::new();
    }
    let ranges: Vec<_> = mesh.modes.iter().map(Mode::range).collect();
    let at = |frame: usize| {
        let modes = mesh.modes.iter().zip(&ranges);
        let shares =
            modes.map(|(mode, [least, most])| (mode.amounts[frame] - least) / (most - least));
        std::iter::once(1.0).chain(shares).collect()
    };
    (0..mesh.times.len()).map(at).collect()
}

fn add_weights(node: usize, mesh: &ShotMesh, animation: &mut Animation, buffer: &mut Buffer) {
    if !mesh.modes.is_empty() {
        let keys = Keys {
            node,
            path: "weights",
            interpolation: Interpolation::Linear,
            times: &mesh.times,
            values: &weights_of(mesh).concat(),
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
