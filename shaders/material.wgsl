// How one part of a prop is drawn.

// A bit for each map.
const ALBEDO = 1u;
const NORMAL = 2u;
const OCCLUSION = 4u;
const ROUGHNESS = 8u;
const METAL = 16u;
const ALPHA = 32u;

// The colour texture has the alpha too, and its colours have been multiplied by it.
const IS_PREMULTIPLIED = 1u;
const IS_BLENDED = 2u;
const IS_WIRED = 4u;
// Its vertices are not three in a row, so a fragment cannot tell where its triangle's edges are.
const SHARES_VERTICES = 8u;

struct Material {
    placement: mat4x4f,
    // Each has a 1 in the channel of its map that holds the value.
    occlusion_channel: vec4f,
    roughness_channel: vec4f,
    metal_channel: vec4f,
    alpha_channel: vec4f,
    // Occlusion, roughness and metal where their maps are black, and where they are white.
    orm_low: vec3f,
    normal_strength: f32,
    orm_high: vec3f,
    // The least alpha that hides all that is behind.
    cutoff: f32,
    // How far red, green and blue light go in the body that it is the skin of.
    scatter: vec4f,
    layer: f32,
    flags: u32,
    // The maps that it has, and those of them that are magnified as flat squares.
    maps: u32,
    nearest_maps: u32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
@group(2) @binding(2) var albedo_sampler: sampler;
@group(2) @binding(3) var normal_map: texture_2d<f32>;
@group(2) @binding(4) var normal_sampler: sampler;
@group(2) @binding(5) var occlusion_map: texture_2d<f32>;
@group(2) @binding(6) var occlusion_sampler: sampler;
@group(2) @binding(7) var roughness_map: texture_2d<f32>;
@group(2) @binding(8) var roughness_sampler: sampler;
@group(2) @binding(9) var metal_map: texture_2d<f32>;
@group(2) @binding(10) var metal_sampler: sampler;
@group(2) @binding(11) var alpha_map: texture_2d<f32>;
@group(2) @binding(12) var alpha_sampler: sampler;

fn has_flag(flag: u32) -> bool {
    return (material.flags & flag) != 0u;
}

fn has_map(bit: u32) -> bool {
    return (material.maps & bit) != 0u;
}

// `bit` is that of the map.
fn sample_map(bit: u32, map: texture_2d<f32>, map_sampler: sampler, uv: vec2f, inward: vec2f) -> vec4f {
    let is_nearest = (material.nearest_maps & bit) != 0u;
    return textureSample(map, map_sampler, pulled_uv(uv, inward, textureDimensions(map), is_nearest));
}
