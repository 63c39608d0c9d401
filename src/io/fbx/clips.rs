//! An FBX's takes as clips. ufbx bakes their layers, pivots and curves into linear keys.

use std::collections::HashMap;

use glam::{DVec4, Vec4};

use super::convert::{rotation, vector};
use crate::io::text::quoted;
use crate::rig::{Clip, Interpolation, Property, Track};
use crate::surface::Surface;

/// Keys a second, where a curve is not straight.
const SAMPLE_RATE: f64 = 60.0;
/// What ufbx may allocate to bake one take.
const MEMORY: usize = 512 << 20;

/// The rig's morph targets for each blend channel, by its element's id. It has one for each node with its mesh.
pub(super) type Channels = HashMap<u32, Vec<usize>>;

/// What is damaged is left out, and the surface is warned.
pub(super) fn read_clip(
    scene: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    channels: &Channels,
    surface: &mut Surface,
) -> Clip {
    let limited = || ufbx::AllocatorOpts {
        memory_limit: MEMORY,
        ..Default::default()
    };
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        resample_rate: SAMPLE_RATE,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..Default::default()
    };
    let name = stack.element.name.to_string();
    let mut tracks = match ufbx::bake_anim(scene, &stack.anim, options) {
        Ok(baked) => tracks_of(&baked, channels),
        Err(error) => {
            let cause = error.description.to_lowercase();
            surface.warn(format!("the clip {} is left out: {cause}", quoted(&name)));
            Vec::new()
        }
    };
    tracks.retain(|track| {
        let warn = |error: &_| {
            let name = quoted(&name);
            surface.warn(format!("a track of the clip {name} is left out: {error}"));
        };
        track.check().inspect_err(warn).is_ok()
    });
    Clip { name, tracks }
}

fn tracks_of(baked: &ufbx::BakedAnim, channels: &Channels) -> Vec<Track> {
    let of_vector = |key: &ufbx::BakedVec3| (key.time, vector(key.value).extend(0.0));
    let of_rotation = |key: &ufbx::BakedQuat| (key.time, DVec4::from(rotation(key.value)));
    let of_percent = |key: &ufbx::BakedVec3| (key.time, DVec4::X * key.value.x / 100.0);
    let mut tracks = Vec::new();
    for keys in &baked.nodes {
        let node = keys.typed_id as usize;
        tracks.extend([
            track(
                Property::Translation(node),
                keys.translation_keys.iter().map(of_vector),
            ),
            track(
                Property::Rotation(node),
                keys.rotation_keys.iter().map(of_rotation),
            ),
            track(Property::Scale(node), keys.scale_keys.iter().map(of_vector)),
        ]);
    }
    for element in &baked.elements {
        let mut properties = element.props.iter();
        let Some(weights) = properties.find(|property| property.name == "DeformPercent") else {
            continue;
        };
        for &morph in channels.get(&element.element_id).into_iter().flatten() {
            tracks.push(track(
                Property::Weight(morph),
                weights.keys.iter().map(of_percent),
            ));
        }
    }
    tracks
}

fn track(property: Property, keys: impl Iterator<Item = (f64, DVec4)>) -> Track {
    let keys = keys.map(|(time, value)| (time as f32, value.as_vec4()));
    let (times, values): (Vec<f32>, Vec<Vec4>) = keys.unzip();
    Track {
        property,
        interpolation: Interpolation::Linear,
        times,
        values,
    }
}
