// The sun: its shadows, and the light that it sends through flesh.

@group(1) @binding(0) var sun_map: texture_depth_2d;
@group(1) @binding(1) var underside_map: texture_depth_2d;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;
// The sun's map again, to be read rather than compared.
@group(1) @binding(3) var sun_depths: texture_2d<f32>;

// Points spread evenly over the unit disc.
fn spiral(i: u32, count: u32) -> vec2f {
    let angle = f32(i) * 2.39996;
    return sqrt((f32(i) + 0.5) / f32(count)) * vec2f(cos(angle), sin(angle));
}

fn map_point(map: mat4x4f, position: vec3f) -> vec3f {
    let clip = map * vec4f(position, 1.0);
    return vec3f(0.5 + vec2f(0.5, -0.5) * clip.xy, min(clip.z, 1.0));
}

fn on_map(point: vec3f) -> bool {
    return all(abs(point.xy - 0.5) < vec2f(0.5));
}

// The share of the sun that reaches a point, blurred over so many texels.
fn sunlight(position: vec3f, normal: vec3f, blur: f32, samples: u32) -> f32 {
    let point = map_point(frame.sun, position + normal * frame.sun_texel * (1.0 + 1.2 * blur));
    if !on_map(point) {
        return 1.0;
    }
    let radius = blur / f32(textureDimensions(sun_map).x);
    var lit = 0.0;
    for (var i = 0u; i < samples; i++) {
        lit += textureSampleCompareLevel(sun_map, shadow_sampler, point.xy + radius * spiral(i, samples), point.z);
    }
    return lit / f32(samples);
}

// The share of the sun that reaches a point by way of the flesh. Each texel of the sun's map is a place where light
// goes in, and that fades with its distance from there (Dachsbacher and Stamminger 2003).
fn scattered_sunlight(position: vec3f, normal: vec3f, scatter: vec3f) -> vec3f {
    let reach = max(scatter.r, max(scatter.g, scatter.b));
    // From just under the skin, so that the outline of the flesh is not taken for a way in.
    let point = map_point(frame.sun, position - normal * 1.5 * frame.sun_texel);
    if reach == 0.0 || !on_map(point) {
        return vec3f(0.0);
    }
    let side = f32(textureDimensions(sun_depths).x);
    let samples = select(1u, 8u, frame_has(IS_FINE));
    let radius = select(0.0, min(reach, 24.0 * frame.sun_texel), frame_has(IS_FINE));
    var sum = vec3f(0.0);
    var whole = 0.0;
    for (var i = 0u; i < samples; i++) {
        let aside = radius * spiral(i, samples);
        let texel = clamp(point.xy * side + aside / frame.sun_texel, vec2f(0.0), vec2f(side - 1.0));
        let thickness = (point.z - textureLoad(sun_depths, vec2i(texel), 0).r) * frame.sun_depth;
        sum += exp(-length(vec3f(aside, thickness)) / scatter);
        whole += exp(-length(aside) / reach);
    }
    // A map that is too coarse to show so short a way would only show its texels.
    return sum / whole * smoothstep(1.0, 4.0, reach / frame.sun_texel);
}
