// What every pass shares. Positions are measured from the camera's target, for precision.

struct Frame {
    camera: mat4x4f,
    sun: mat4x4f,
    // Looks up from the floor, for the soft shade under a body.
    underside: mat4x4f,
    origin: vec4f,
    eye: vec4f,
    // A pixel's ray is forward + x * right + y * up.
    right: vec4f,
    up: vec4f,
    forward: vec4f,
    // The middle (x, z) and half the side of the square of floor that can be in shade.
    floor_patch: vec4f,
    to_sun: vec3f,
    // The width of a texel of the sun's map, in metres.
    sun_texel: f32,
    grid_offset: vec2f,
    grid_spacing: f32,
    ground: f32,
    // What a white surface that faces the sun sends back.
    sun_color: vec3f,
    // How deep the sun's map is, in metres.
    sun_depth: f32,
    // The same for the environment, as nine spherical harmonics, in its own axes.
    sky: array<vec4f, 9>,
    floor_color: vec3f,
    // A factor for the environment's map.
    ambient: f32,
    // What a white floor sends back of the environment.
    sky_on_floor: vec3f,
    exposure: f32,
    // The cosine and the sine of the environment's turn.
    sky_turn: vec2f,
    // Of the picture, in pixels.
    size: vec2f,
    near: f32,
    // How far off flesh may be, in metres, and still hide the sky from a point.
    occlusion_radius: f32,
    view: u32,
    flags: u32,
}

const PI = 3.14159265;

const HAS_FLOOR = 1u;
const HAS_GRID = 2u;
const HAS_BACKGROUND = 4u;
const HAS_WIREFRAME = 8u;
const IS_FINE = 16u;

fn frame_has(flag: u32) -> bool {
    return (frame.flags & flag) != 0u;
}

// A point as the eye sees it, with a depth that grows with its distance, as a shadow map's does.
fn seen_from_eye(position: vec4f) -> vec4f {
    let clip = frame.camera * position;
    return vec4f(clip.xy, clip.w - clip.z, clip.w);
}

// From 0 to 1, evenly spread over each square of 4 by 4 texels (Bayer 1973).
fn dither(texel: vec2u) -> f32 {
    let diagonal = texel.x ^ texel.y;
    let rank = ((diagonal & 1u) << 3u) | ((texel.y & 1u) << 2u) | (diagonal & 2u) | ((texel.y & 2u) >> 1u);
    return (f32(rank) + 0.5) / 16.0;
}

@group(0) @binding(0) var<uniform> frame: Frame;
