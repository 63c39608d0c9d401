// A studio: one sun with shadows, two soft boxes and a sky. GGX reflection (Walter et al. 2007).

@group(1) @binding(0) var sun_map: texture_depth_2d;
@group(1) @binding(1) var underside_map: texture_depth_2d;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;

const PI = 3.14159265;
// What a white surface that faces each of these sends back.
const SUN = vec3f(0.86, 0.81, 0.74);
const SKY = vec3f(0.33, 0.36, 0.42);
const BOUNCE = vec3f(0.15, 0.14, 0.14);
const TO_FILL = vec3f(0.74, 0.3, 0.6);
const TO_RIM = vec3f(0.35, 0.56, -0.75);

struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metal: f32,
    // How far light seeps past the edge of the shade, as it does in flesh.
    translucency: f32,
    occlusion: f32,
}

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

fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return head_on + (1.0 - head_on) * pow(1.0 - saturate(cosine), 5.0);
}

// The highlight of one light, per unit of its radiance.
fn highlight(normal: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32, head_on: vec3f) -> vec3f {
    let half = normalize(to_eye + to_light);
    let alpha = max(roughness * roughness, 0.02);
    let nl = saturate(dot(normal, to_light));
    let nv = max(dot(normal, to_eye), 0.05);
    let nh = saturate(dot(normal, half));
    let spread = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);
    return spread * spread * visibility * fresnel(head_on, dot(half, to_eye)) * nl;
}

fn surroundings(direction: vec3f) -> vec3f {
    return mix(BOUNCE, SKY, 0.5 + 0.5 * direction.y);
}

fn shade(surface: Surface, position: vec3f, sun: f32) -> vec3f {
    let n = surface.normal;
    let to_eye = normalize(frame.eye.xyz - position);
    let facing = dot(n, frame.to_sun);
    let seep = surface.translucency * sqrt(surface.albedo) * 0.35 * (1.0 - abs(facing)) * (0.4 + 0.6 * sun);
    let soft = surroundings(n) + 0.2 * saturate(dot(n, TO_FILL)) + 0.18 * saturate(dot(n, TO_RIM));
    let diffuse = SUN * (saturate(facing) * sun + seep) + soft * surface.occlusion;

    let gloss = 1.0 - surface.roughness;
    let broad = mix(surface.roughness, 1.0, 0.15);
    let head_on = mix(vec3f(0.04), surface.albedo, surface.metal);
    let boxes = 0.45 * highlight(n, to_eye, TO_FILL, broad, head_on) + 0.6 * highlight(n, to_eye, TO_RIM, broad, head_on);
    let mirrored = surroundings(reflect(-to_eye, n)) * mix(head_on, fresnel(head_on, dot(n, to_eye)), gloss * gloss);
    let specular = SUN * sun * highlight(n, to_eye, frame.to_sun, surface.roughness, head_on);
    return 0.96 * (1.0 - surface.metal) * surface.albedo * diffuse + specular + (boxes + mirrored) * surface.occlusion;
}

// Leaves colours alone up to a knee, then rolls them off toward white.
fn develop(radiance: vec3f) -> vec4f {
    let knee = 0.75;
    let peak = max(max(radiance.r, radiance.g), max(radiance.b, knee));
    let rolled = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return encode(mix(vec3f(rolled), radiance * rolled / peak, 1.0 / (1.0 + 0.3 * (peak - rolled))));
}
