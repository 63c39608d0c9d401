//! A toy rabbit with a skeleton, weights and two clips. It faces +X, and lengths are in metres.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, DVec4, Vec3, dvec3};

use super::peach::ball;
use crate::mesh::geometry::closest_on_segment;
use crate::rig::{
    Clip, Influences, Interpolation, Joint, Node, Property, RiggingBuilder, Track, Transform,
};
use crate::scene::placing::turn;
use crate::skin::hex;
use crate::surface::{Surface, SurfaceMaterial};

const FUR: u32 = 0xc9a27c;
const PALE_FUR: u32 = 0xf1e6d6;
const PINK: u32 = 0xe0909a;
const DARK: u32 = 0x17110f;

/// Keys in each track of a clip.
const KEYS: u32 = 32;
/// A vertex's weight falls as this power of its distance from a bone.
const FALLOFF: i32 = 5;

// The joints, by their places among the nodes. Each ear has two.
const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
const EARS: [usize; 2] = [3, 5];
const FEET: [usize; 2] = [7, 8];
const PAWS: [usize; 2] = [9, 10];
/// The sign of each side's Z.
const SIDES: [f64; 2] = [1.0, -1.0];

struct Bone {
    name: String,
    parent: Option<usize>,
    ends: [DVec3; 2],
}

/// An ellipsoid, which these joints move.
struct Blob {
    center: DVec3,
    radii: DVec3,
    /// In degrees about X, Y and Z.
    tilt: DVec3,
    color: u32,
    joints: Vec<usize>,
}

pub(super) fn model() -> Surface {
    let bones = bones();
    let node_of = |bone: &Bone| Node {
        name: bone.name.clone(),
        parent: bone.parent,
        transform: Transform {
            translation: bone.ends[0]
                - bone
                    .parent
                    .map_or(DVec3::ZERO, |parent| bones[parent].ends[0]),
            ..Transform::IDENTITY
        },
    };
    let mut nodes: Vec<_> = bones.iter().map(node_of).collect();
    nodes.push(Node {
        name: "Rabbit".to_owned(),
        parent: None,
        transform: Transform::IDENTITY,
    });
    let mut rabbit = Surface::empty();
    for node in &nodes {
        rabbit.add_part(&node.name, node.parent.map(|parent| parent + 1));
    }

    let mut rig = RiggingBuilder::new(nodes);
    let skin = rig.add_skin("Skeleton");
    for (node, bone) in bones.iter().enumerate() {
        rig.add_joint(Joint {
            node,
            inverse_bind: DAffine3::from_translation(-bone.ends[0]),
            skin: Some(skin),
        });
    }
    for blob in blobs() {
        add_blob(&blob, &bones, &mut rabbit, &mut rig);
    }
    rabbit.set_part_from(0, rabbit.part_nodes.len() - 1);
    rig.add_clip(hop(bones[HIPS].ends[0]));
    rig.add_clip(look());
    rabbit.rigging = rig.finish();
    rabbit
}

fn bones() -> Vec<Bone> {
    let bone = |name: &str, parent, ends| Bone {
        name: name.to_owned(),
        parent,
        ends,
    };
    let hips = dvec3(-0.04, 0.06, 0.0);
    let chest = dvec3(0.02, 0.085, 0.0);
    let neck = dvec3(0.055, 0.12, 0.0);
    let mut bones = vec![
        bone("Hips", None, [hips, chest]),
        bone("Chest", Some(HIPS), [chest, neck]),
        bone("Head", Some(CHEST), [neck, dvec3(0.1, 0.135, 0.0)]),
    ];
    let sides = || ["R", "L"].into_iter().zip(SIDES);
    for (name, side) in sides() {
        let base = dvec3(0.06, 0.16, 0.016 * side);
        let middle = dvec3(0.055, 0.18, 0.022 * side);
        let first = bones.len();
        bones.push(bone(&format!("Ear.{name}"), Some(HEAD), [base, middle]));
        bones.push(bone(
            &format!("EarTip.{name}"),
            Some(first),
            [middle, dvec3(0.035, 0.26, 0.05 * side)],
        ));
    }
    for (name, side) in sides() {
        let ends = [
            dvec3(-0.05, 0.025, 0.045 * side),
            dvec3(0.015, 0.012, 0.05 * side),
        ];
        bones.push(bone(&format!("Foot.{name}"), Some(HIPS), ends));
    }
    for (name, side) in sides() {
        let ends = [
            dvec3(0.048, 0.07, 0.026 * side),
            dvec3(0.06, 0.01, 0.026 * side),
        ];
        bones.push(bone(&format!("Paw.{name}"), Some(CHEST), ends));
    }
    bones
}

impl Blob {
    fn new(center: [f64; 3], radii: [f64; 3], color: u32, joints: &[usize]) -> Self {
        Self {
            center: center.into(),
            radii: radii.into(),
            tilt: DVec3::ZERO,
            color,
            joints: joints.to_vec(),
        }
    }

    fn tilted(self, tilt: [f64; 3]) -> Self {
        Self {
            tilt: tilt.into(),
            ..self
        }
    }
}

fn blobs() -> Vec<Blob> {
    let trunk = Blob::new(
        [-0.015, 0.07, 0.0],
        [0.085, 0.058, 0.054],
        FUR,
        &[HIPS, CHEST],
    );
    let head = Blob::new([0.074, 0.135, 0.0], [0.046, 0.036, 0.035], FUR, &[HEAD]);
    let nose = Blob::new([0.118, 0.128, 0.0], [0.005, 0.005, 0.007], PINK, &[HEAD]);
    let tail = Blob::new([-0.098, 0.05, 0.0], [0.02; 3], PALE_FUR, &[HIPS]);
    let mut blobs = vec![
        trunk.tilted([0.0, 0.0, 25.0]),
        head.tilted([0.0, 0.0, -15.0]),
        nose,
        tail,
    ];
    for (number, side) in SIDES.into_iter().enumerate() {
        blobs.extend(blobs_of_side(number, side));
    }
    blobs
}

fn blobs_of_side(number: usize, side: f64) -> [Blob; 6] {
    let ear_joints = [HEAD, EARS[number], EARS[number] + 1];
    let ear_tilt = [17.0 * side, 0.0, 13.0];
    let ear = Blob::new(
        [0.049, 0.208, 0.031 * side],
        [0.01, 0.06, 0.017],
        FUR,
        &ear_joints,
    );
    let lining = Blob::new(
        [0.0525, 0.213, 0.0325 * side],
        [0.0065, 0.044, 0.0105],
        PINK,
        &ear_joints,
    );
    let eye = Blob::new([0.093, 0.144, 0.025 * side], [0.007; 3], DARK, &[HEAD]);
    let haunch = Blob::new(
        [-0.04, 0.048, 0.036 * side],
        [0.042, 0.038, 0.026],
        FUR,
        &[HIPS],
    );
    let foot = Blob::new(
        [-0.018, 0.013, 0.048 * side],
        [0.044, 0.013, 0.016],
        PALE_FUR,
        &[FEET[number]],
    );
    let paw = Blob::new(
        [0.053, 0.04, 0.026 * side],
        [0.014, 0.04, 0.013],
        PALE_FUR,
        &[PAWS[number]],
    );
    [
        ear.tilted(ear_tilt),
        lining.tilted(ear_tilt),
        eye,
        haunch,
        foot,
        paw.tilted([0.0, 0.0, 10.0]),
    ]
}

fn add_blob(blob: &Blob, bones: &[Bone], rabbit: &mut Surface, rig: &mut RiggingBuilder) {
    /// In metres: about how long the triangles are.
    const EDGE: f64 = 0.006;
    const LEAST_RINGS: u32 = 10;
    let rings = (TAU / 2.0 * blob.radii.element_sum() / 3.0 / EDGE) as u32;
    let mut part = ball(rings.max(LEAST_RINGS), |at| at);
    for (shading, corners) in part.shading.iter_mut().zip(&part.triangles) {
        shading.normals = Some(corners.map(|at| at.as_vec3()));
    }
    let rotation = turn(blob.tilt);
    part.transform_from(
        0,
        DAffine3::from_scale_rotation_translation(blob.radii, rotation, blob.center),
    );

    let mut weigh = |at: DVec3| {
        let mut influences = Influences::default();
        for &joint in &blob.joints {
            let distance = closest_on_segment(at, bones[joint].ends).distance(at);
            influences.add_joint(
                joint as u32,
                (EDGE / (distance + EDGE)).powi(FALLOFF) as f32,
            );
        }
        rig.add_influences(influences)
    };
    let mut places = HashMap::new();
    for (shading, corners) in part.shading.iter_mut().zip(&part.triangles) {
        shading.influences = corners.map(|at| {
            *places
                .entry(at.to_array().map(f64::to_bits))
                .or_insert_with(|| weigh(at))
        });
    }

    let material = material_of(blob.color);
    let known = rabbit.materials.iter().position(|known| *known == material);
    let place = known.unwrap_or_else(|| {
        rabbit.materials.push(material);
        rabbit.materials.len() - 1
    });
    rabbit.append(&part, 0..part.triangles.len(), place as u32);
}

fn material_of(color: u32) -> SurfaceMaterial {
    let (name, roughness) = match color {
        FUR => ("Fur", 0.85),
        PALE_FUR => ("Pale fur", 0.85),
        PINK => ("Skin", 0.6),
        _ => ("Eyes", 0.15),
    };
    SurfaceMaterial {
        name: name.to_owned(),
        color: Some(Vec3::from(hex(color))),
        roughness: Some(roughness),
        ..SurfaceMaterial::default()
    }
}

/// A looping track, from a function of the angle round the loop.
fn track(property: Property, seconds: f32, value_at: impl Fn(f64) -> DVec4) -> Track {
    let shares = (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    Track {
        property,
        interpolation: Interpolation::Linear,
        times: shares.clone().map(|share| share * seconds).collect(),
        values: shares
            .map(|share| value_at(TAU * f64::from(share)).as_vec4())
            .collect(),
    }
}

fn pitch(degrees: f64) -> DVec4 {
    DQuat::from_rotation_z(degrees.to_radians()).into()
}

/// It hops on the spot. The ears have no keys, so all their motion is the flesh's own.
fn hop(hips: DVec3) -> Clip {
    const SECONDS: f32 = 0.75;
    const HEIGHT: f64 = 0.09;
    // From 0 on the ground to 1 at the top of the hop.
    let lift = |angle: f64| (angle / 2.0).sin().powi(4);
    let rock = move |angle: f64| angle.sin() * lift(angle).sqrt();
    let mut tracks = vec![
        track(Property::Translation(HIPS), SECONDS, |angle| {
            (hips + DVec3::Y * HEIGHT * lift(angle)).extend(0.0)
        }),
        track(Property::Rotation(HIPS), SECONDS, |angle| {
            pitch(22.0 * rock(angle) + 10.0 * lift(angle))
        }),
        track(Property::Rotation(HEAD), SECONDS, |angle| {
            pitch(-8.0 * rock(angle))
        }),
    ];
    for (foot, paw) in FEET.into_iter().zip(PAWS) {
        tracks.push(track(Property::Rotation(foot), SECONDS, |angle| {
            pitch(-50.0 * lift(angle))
        }));
        tracks.push(track(Property::Rotation(paw), SECONDS, |angle| {
            pitch(40.0 * lift(angle))
        }));
    }
    Clip {
        name: "Hop".to_owned(),
        tracks,
    }
}

/// It turns its head sharply from side to side.
fn look() -> Clip {
    const SECONDS: f32 = 2.0;
    let yaw = |angle: f64, degrees: f64| {
        DQuat::from_rotation_y((degrees * (4.0 * angle.sin()).tanh()).to_radians()).into()
    };
    Clip {
        name: "Look".to_owned(),
        tracks: vec![
            track(Property::Rotation(HEAD), SECONDS, |angle| yaw(angle, 35.0)),
            track(Property::Rotation(CHEST), SECONDS, |angle| yaw(angle, 8.0)),
        ],
    }
}
