//! Reading a document's animations as clips. A damaged track is left out, with a warning.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, DVec4, Vec4};
use gltf_json::{Accessor, Index};
use serde::Deserialize;
use serde_json::Value;

use super::accessors::Rows;
use super::document::Document;
use crate::error::{Error, Result};
use crate::io::text::quoted;
use crate::limits::RIG_NUMBERS;
use crate::rig::{Clip, Interpolation, Property, Track};
use crate::surface::Surface;

/// How glTF spells each.
pub(super) const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("LINEAR", Interpolation::Linear),
    ("STEP", Interpolation::Step),
    ("CUBICSPLINE", Interpolation::Cubic),
];

/// What a clip can move.
pub(super) struct Targets {
    /// The rig's node for each of the document's.
    pub nodes: HashMap<usize, usize>,
    /// The morph targets of each of the rig's nodes whose mesh was loaded.
    pub morphs: HashMap<usize, Range<usize>>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    interpolation: Option<String>,
}

/// `numbers` counts all that have been read for the rig.
pub(super) fn read_clip(
    document: &Document,
    json: &Value,
    targets: &Targets,
    numbers: &mut usize,
    surface: &mut Surface,
) -> Clip {
    let name = json["name"].as_str().unwrap_or_default();
    let mut tracks = Vec::new();
    for channel in json["channels"].as_array().into_iter().flatten() {
        match read_channel(document, channel, &json["samplers"], targets, numbers) {
            Ok(read) => tracks.extend(read),
            Err(error) => surface.warn(format!(
                "a track of the clip {} is left out: {error}",
                quoted(name)
            )),
        }
    }
    Clip {
        name: name.to_owned(),
        tracks,
    }
}

/// Weights give a track for each morph target.
fn read_channel(
    document: &Document,
    channel: &Value,
    samplers: &Value,
    targets: &Targets,
    numbers: &mut usize,
) -> Result<Vec<Track>> {
    let Channel { sampler, target } = Channel::deserialize(channel).map_err(Error::invalid)?;
    let sampler = Sampler::deserialize(&samplers[sampler])
        .map_err(|_| Error::invalid(format_args!("its sampler {sampler} is missing or damaged")))?;
    let Some(node) = target.node else {
        return Err(Error::invalid("it moves something other than a node"));
    };
    let Some(&node) = targets.nodes.get(&node) else {
        return Err(Error::invalid(format_args!("there is no node {node}")));
    };
    let properties: Vec<_> = match target.path.as_str() {
        "translation" => vec![Property::Translation(node)],
        "rotation" => vec![Property::Rotation(node)],
        "scale" => vec![Property::Scale(node)],
        "weights" => {
            let morphs = targets.morphs.get(&node).cloned().unwrap_or_default();
            morphs.map(Property::Weight).collect()
        }
        path => {
            return Err(Error::invalid(format_args!(
                "{} is not known",
                quoted(path)
            )));
        }
    };

    let times = document.counted_rows(sampler.input)?;
    let values = document.counted_rows(sampler.output)?;
    *numbers += times.len().saturating_mul(properties.len()) + 4 * values.len();
    RIG_NUMBERS.check(*numbers)?;
    let times = (0..times.len()).filter_map(|key| times.get(key));
    let times: Vec<_> = times.map(|[time]| time as f32).collect();
    let interpolation = sampler.interpolation()?;
    let track_of = |(first, &property): (usize, &Property)| {
        let rows = (first..values.len()).step_by(properties.len());
        let values = rows.filter_map(|row| value_at(&values, row, property));
        let track = Track {
            property,
            interpolation,
            times: times.clone(),
            values: values.collect(),
        };
        track.check().map(|()| track)
    };
    properties.iter().enumerate().map(track_of).collect()
}

impl Sampler {
    fn interpolation(&self) -> Result<Interpolation> {
        let name = self.interpolation.as_deref().unwrap_or("LINEAR");
        let mut all = INTERPOLATIONS.into_iter();
        let known = all.find_map(|(own, kind)| (own == name).then_some(kind));
        known.ok_or_else(|| Error::invalid(format_args!("{} is no interpolation", quoted(name))))
    }
}

fn value_at(values: &Rows, row: usize, property: Property) -> Option<Vec4> {
    let value = match property {
        Property::Rotation(_) => DVec4::from_array(values.get(row)?),
        Property::Weight(_) => DVec4::X * values.get::<1>(row)?[0],
        _ => DVec3::from_array(values.get(row)?).extend(0.0),
    };
    Some(value.as_vec4())
}
