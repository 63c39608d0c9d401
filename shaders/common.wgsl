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
    has_ground: u32,
    view: u32,
    wireframe: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
