//! Writing a model with its rig: its nodes, skins, morph targets and clips.

use std::collections::BTreeMap;
use std::io;

use glam::{DAffine3, DMat4, Vec4};
use serde_json::{Value, json};

use super::write::{Contents, CornerId, PrimitiveSource, Writer};
use super::write_buffer::{Buffer, push, set_list};
use super::write_motion::{Animation, Keys, MorphTarget, node_json};
use crate::io::welded::{Numbering, Welded};
use crate::rig::{Clip, Influences, Interpolation, Property, Rig, Rigging, Track, Transform};
use crate::surface::{Adjacency, Surface};

/// The joints in each of a vertex's `JOINTS_n`.
const JOINTS_PER_SET: usize = 4;

impl Contents {
    pub fn of_rigged(model: &Surface, rigging: &Rigging) -> io::Result<Self> {
        let rig = &*rigging.rig;
        let unposed = model.unposed(rigging);
        let welded = Welded::new(&unposed, points_of(&unposed), Vec::new());
        let mut writer = RigWriter {
            writer: Writer::new(&welded),
            model: &welded,
            rigging,
            skins: Vec::new(),
            skin_numbers: BTreeMap::new(),
            morphs: BTreeMap::new(),
        };
        let tops = writer.add_nodes();
        for (node, triangles) in triangles_by_node(model) {
            writer.add_mesh(node, &triangles)?;
        }
        let animations = rig.clips.iter().filter_map(|clip| writer.animation(clip));
        let animations = animations.collect();

        let mut contents = writer.writer.finish(tops);
        set_list(&mut contents.root, "skins", writer.skins);
        set_list(&mut contents.root, "animations", animations);
        Ok(contents)
    }
}

/// Corners are one point if they coincide, and have the same influences.
fn points_of(model: &Surface) -> Vec<[u32; 3]> {
    let mut numbering = Numbering::default();
    let coincident = Adjacency::of(&model.triangles).vertices;
    let triangles = coincident.into_iter().zip(&model.shading);
    let numbered = triangles.map(|(points, shading)| {
        [0, 1, 2].map(|i| numbering.number([points[i], shading.influences[i]]).0)
    });
    numbered.collect()
}

fn triangles_by_node(model: &Surface) -> BTreeMap<usize, Vec<usize>> {
    let mut by_node = BTreeMap::<_, Vec<_>>::new();
    for triangle in 0..model.triangles.len() {
        by_node
            .entry(model.rig_node(triangle))
            .or_default()
            .push(triangle);
    }
    by_node
}

struct RigWriter<'a> {
    writer: Writer<'a>,
    model: &'a Welded<'a>,
    rigging: &'a Rigging,
    skins: Vec<Value>,
    /// Their indices, by the rig's joints that they have.
    skin_numbers: BTreeMap<Vec<u32>, usize>,
    /// The rig's morph targets for each node that has been given a mesh with some.
    morphs: BTreeMap<usize, Vec<usize>>,
}

impl RigWriter<'_> {
    /// Adds the rig's nodes under their own indices, and gives those that have no parent.
    fn add_nodes(&mut self) -> Vec<usize> {
        let rig = &self.rigging.rig;
        let nodes = &mut self.writer.nodes;
        let mut children = vec![Vec::new(); rig.nodes.len()];
        let mut tops = Vec::new();
        for (place, node) in rig.nodes.iter().enumerate() {
            nodes.push(node_json(&node.name, node.transform));
            match node.parent {
                Some(parent) => children[parent].push(Value::from(place)),
                None => tops.push(place),
            }
        }
        for (node, children) in nodes.iter_mut().zip(children) {
            set_list(node, "children", children);
        }
        if self.rigging.placement == DAffine3::IDENTITY {
            return tops;
        }
        let mut placement = node_json("", Transform::of(self.rigging.placement));
        placement["children"] = tops.into();
        vec![push(nodes, placement)]
    }

    fn add_mesh(&mut self, node: usize, triangles: &[usize]) -> io::Result<()> {
        let model = self.model;
        let rigging = self.rigging;
        let rig = &*rigging.rig;
        let influences_at = |CornerId { triangle, corner }| {
            &rigging.influences[model.surface.shading[triangle].influences[corner] as usize]
        };
        let morphs = (0..rig.morphs.len()).filter(|&morph| rig.morphs[morph].node == node);
        let morphs: Vec<_> = morphs.collect();
        let joints = skin_joints(model.surface, triangles, rigging);

        let extend = |primitive: &mut Value, source: &PrimitiveSource, buffer: &mut Buffer| {
            if !joints.is_empty() {
                let vertices: Vec<_> = source.corners.iter().map(|&id| influences_at(id)).collect();
                add_weights(&mut primitive["attributes"], &vertices, &joints, buffer);
            }
            let target = |&morph: &usize| {
                let offset_of = |id| influences_at(id).offset_in(morph as u32);
                MorphTarget::new(model, source, offset_of, [0.0, 1.0]).add_to(buffer)
            };
            set_list(primitive, "targets", morphs.iter().map(target).collect());
        };
        let mesh = self
            .writer
            .add_mesh(&rig.nodes[node].name, triangles, extend)?;
        self.writer.nodes[node]["mesh"] = mesh.into();
        if !joints.is_empty() {
            self.writer.nodes[node]["skin"] = self.skin(joints).into();
        }
        if !morphs.is_empty() {
            let of_mesh = morphs.iter().map(|&morph| &rig.morphs[morph]);
            let mesh = &mut self.writer.meshes[mesh];
            mesh["weights"] = of_mesh.clone().map(|morph| morph.weight).collect();
            mesh["extras"]["targetNames"] = of_mesh.map(|morph| morph.name.as_str()).collect();
            self.morphs.insert(node, morphs);
        }
        Ok(())
    }

    /// The index of the skin with these of the rig's joints, which is added if it is new.
    fn skin(&mut self, numbers: Vec<u32>) -> usize {
        if let Some(&known) = self.skin_numbers.get(&numbers) {
            return known;
        }
        self.skin_numbers.insert(numbers.clone(), self.skins.len());
        let rig = &self.rigging.rig;
        let joints: Vec<_> = numbers
            .iter()
            .map(|&joint| rig.joints[joint as usize])
            .collect();
        let matrices = joints
            .iter()
            .map(|joint| DMat4::from(joint.inverse_bind).as_mat4());
        let entries: Vec<_> = matrices.flat_map(|matrix| matrix.to_cols_array()).collect();
        let nodes: Value = joints.iter().map(|joint| joint.node).collect();
        let mut skin = json!({"joints": nodes});
        if let Some(number) = joints.iter().find_map(|joint| joint.skin) {
            skin["name"] = rig.skin_names[number].clone().into();
        }
        skin["inverseBindMatrices"] = self.writer.buffer.add_numbers(&entries, 16).into();
        push(&mut self.skins, skin)
    }

    fn animation(&mut self, clip: &Clip) -> Option<Value> {
        let mut animation = Animation::default();
        for track in &clip.tracks {
            let (node, path, width) = match track.property {
                Property::Translation(node) => (node, "translation", 3),
                Property::Rotation(node) => (node, "rotation", 4),
                Property::Scale(node) => (node, "scale", 3),
                Property::Weight(_) => continue,
            };
            let rows = track.values.iter().map(Vec4::to_array);
            let values: Vec<_> = rows.flat_map(|row| row.into_iter().take(width)).collect();
            let keys = Keys {
                node,
                path,
                interpolation: track.interpolation,
                times: &track.times,
                values: &values,
            };
            animation.add(&keys, &mut self.writer.buffer);
        }
        for (&node, morphs) in &self.morphs {
            let tracks = weight_tracks(&self.rigging.rig, clip, morphs);
            let Some(first) = tracks.first() else {
                continue;
            };
            let row = |place: usize| tracks.iter().map(move |track| track.values[place].x);
            let values: Vec<_> = (0..first.values.len()).flat_map(row).collect();
            let keys = Keys {
                node,
                path: "weights",
                interpolation: first.interpolation,
                times: &first.times,
                values: &values,
            };
            animation.add(&keys, &mut self.writer.buffer);
        }
        animation.finish(&clip.name)
    }
}

/// The rig's joints that some triangles need as a skin, in order: all of each skin that they use, and their
/// node itself if it carries some of them. It gives none if the node carries all.
fn skin_joints(model: &Surface, triangles: &[usize], rigging: &Rigging) -> Vec<u32> {
    let joints = &rigging.rig.joints;
    let mut is_used = vec![false; joints.len()];
    let mut is_skin_used = vec![false; rigging.rig.skin_names.len()];
    for place in triangles
        .iter()
        .flat_map(|&each| model.shading[each].influences)
    {
        for each in &rigging.influences[place as usize].joints {
            is_used[each.joint as usize] = true;
            if let Some(skin) = joints[each.joint as usize].skin {
                is_skin_used[skin] = true;
            }
        }
    }
    if !is_skin_used.contains(&true) {
        return Vec::new();
    }
    let is_needed = |&joint: &usize| {
        is_used[joint] || joints[joint].skin.is_some_and(|skin| is_skin_used[skin])
    };
    (0..joints.len())
        .filter(is_needed)
        .map(|joint| joint as u32)
        .collect()
}

/// `skin` has the rig's joints that the primitive's skin has, in order.
fn add_weights(
    attributes: &mut Value,
    vertices: &[&Influences],
    skin: &[u32],
    buffer: &mut Buffer,
) {
    let most = vertices.iter().map(|vertex| vertex.joints.len()).max();
    for set in 0..most.unwrap_or(0).div_ceil(JOINTS_PER_SET) {
        let in_set = |vertex: &Influences| {
            std::array::from_fn(|i| vertex.joints.get(JOINTS_PER_SET * set + i).copied())
        };
        let joints = vertices.iter().map(|vertex| {
            let place = |joint: u32| skin.partition_point(|&other| other < joint) as u16;
            in_set(vertex).map(|each| each.map_or(0, |each| place(each.joint)))
        });
        let weights = vertices
            .iter()
            .map(|vertex| in_set(vertex).map(|each| each.map_or(0.0, |each| each.weight)));
        attributes[format!("JOINTS_{set}")] = buffer.add_joints(joints).into();
        attributes[format!("WEIGHTS_{set}")] = buffer.add_attribute::<4>(weights).into();
    }
}

/// A track for each of a mesh's morph targets, all with the same keys, as glTF needs. It gives none if the
/// clip leaves them alone.
fn weight_tracks(rig: &Rig, clip: &Clip, morphs: &[usize]) -> Vec<Track> {
    let track_of = |&morph: &usize| {
        let mut tracks = clip.tracks.iter();
        tracks.rfind(|track| track.property == Property::Weight(morph))
    };
    let given: Vec<_> = morphs.iter().filter_map(track_of).collect();
    let Some(&first) = given.first() else {
        return Vec::new();
    };
    let is_alike =
        |track: &&Track| track.times == first.times && track.interpolation == first.interpolation;
    if given.len() == morphs.len() && given.iter().all(is_alike) {
        return given.into_iter().cloned().collect();
    }

    let mut times: Vec<_> = given
        .iter()
        .flat_map(|track| &track.times)
        .copied()
        .collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let resampled = |&morph: &usize| {
        let unmoved = Vec4::X * rig.morphs[morph].weight as f32;
        let value_at = |&time: &f32| {
            track_of(&morph).map_or(unmoved, |track| track.sample(time.into()).as_vec4())
        };
        Track {
            property: Property::Weight(morph),
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values: times.iter().map(value_at).collect(),
        }
    };
    morphs.iter().map(resampled).collect()
}
