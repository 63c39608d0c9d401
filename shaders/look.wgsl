// How one body is drawn.

struct Layer {
    color: vec3f,
    // The depth at which the next layer begins.
    bottom: f32,
    vein_color: vec4f,
    grain: vec4f,
}

const HAS_NORMAL_MAP = 1u;
const HAS_ORM_MAP = 2u;
const HAS_OVERLAY = 4u;
const IS_NEAREST = 8u;
const IS_MIKKTSPACE = 16u;

struct Look {
    // The middle of the depth grid in the rest shape, and the grid's size in metres.
    center: vec3f,
    roughness: f32,
    extent: vec3f,
    wetness: f32,
    layer_count: u32,
    seeds: f32,
    deepest: f32,
    flags: u32,
    // How far red, green and blue light go in it.
    scatter: vec4f,
    layers: array<Layer, 8>,
}

@group(2) @binding(0) var<uniform> look: Look;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
@group(2) @binding(2) var albedo_sampler: sampler;
@group(2) @binding(3) var depth_grid: texture_3d<f32>;
@group(2) @binding(4) var grid_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var orm_map: texture_2d<f32>;
@group(2) @binding(7) var linear_sampler: sampler;

fn place(position: vec3f) -> vec4f {
    return vec4f(position - frame.origin.xyz, 1.0);
}
