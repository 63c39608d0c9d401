// A surface under the sun and the environment. GGX reflection (Walter et al. 2007).

// Each level is blurred for a greater roughness, up to 1.
@group(1) @binding(4) var sky_map: texture_cube<f32>;
@group(1) @binding(5) var smooth_sampler: sampler;
@group(1) @binding(6) var occlusion_of_picture: texture_2d<f32>;

const SKY_LAST_LEVEL = 5.0;
// What flesh, and water, reflect head on.
const REFLECTANCE = vec3f(0.04);
// The sun is no point, so even a mirror's highlight is as wide as this GGX alpha makes it.
const SUN_WIDTH = 0.045;
// Of the light that has come through flesh: the share that leaves it every way, and the share that goes straight on.
const DIFFUSED = 0.4;
const FORWARD = 1.3;

struct Surface {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metal: f32,
    occlusion: f32,
    // How far red, green and blue light go under it, in metres.
    scatter: vec3f,
    // That of what reflects. A film of water is smoother than the flesh under it.
    coat_normal: vec3f,
}

fn in_sky_axes(direction: vec3f) -> vec3f {
    let turn = frame.sky_turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// What a white surface sends back of the environment.
fn sky_on(normal: vec3f) -> vec3f {
    let n = in_sky_axes(normal);
    let linear = frame.sky[0] + frame.sky[1] * n.x + frame.sky[2] * n.y + frame.sky[3] * n.z;
    let products = frame.sky[4] * n.x * n.y + frame.sky[5] * n.y * n.z + frame.sky[6] * n.z * n.x;
    let squares = frame.sky[7] * (3.0 * n.z * n.z - 1.0) + frame.sky[8] * (n.x * n.x - n.y * n.y);
    return max((linear + products + squares).rgb, vec3f(0.0));
}

fn sky_toward(direction: vec3f, roughness: f32) -> vec3f {
    return frame.ambient * textureSampleLevel(sky_map, smooth_sampler, in_sky_axes(direction), roughness * SKY_LAST_LEVEL).rgb;
}

fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    return head_on + (1.0 - head_on) * pow(1.0 - saturate(cosine), 5.0);
}

// The sun's highlight, per unit of its light.
fn highlight(normal: vec3f, to_eye: vec3f, roughness: f32, head_on: vec3f) -> vec3f {
    let half = normalize(to_eye + frame.to_sun);
    let alpha = min(roughness * roughness + SUN_WIDTH, 1.0);
    let nl = saturate(dot(normal, frame.to_sun));
    let nv = max(dot(normal, to_eye), 0.05);
    let nh = saturate(dot(normal, half));
    let spread = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);
    return spread * spread * visibility * fresnel(head_on, dot(half, to_eye)) * nl;
}

// A normal that turns within a pixel reflects as a rougher surface does (Kaplanyan et al. 2016).
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    let variance = 0.5 * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    return saturate(pow(pow(max(roughness, 0.01), 4.0) + min(variance, 0.2), 0.25));
}

fn shade(surface: Surface, position: vec3f, sun: f32, scattered: vec3f) -> vec3f {
    let to_eye = normalize(frame.eye.xyz - position);
    // What hides the sky also sends some of it back, in its own colour.
    let open = surface.occlusion;
    let sky = sky_on(surface.normal) * open / (1.0 - 0.6 * surface.albedo * (1.0 - open));
    let direct = saturate(dot(surface.normal, frame.to_sun)) * sun;
    let diffuse = surface.albedo * (sky + frame.sun_color * direct);

    let ahead = pow(saturate(-dot(to_eye, frame.to_sun)), 4.0);
    let unlit = (1.0 - direct) * (1.0 - direct);
    let glow = sqrt(surface.albedo) * frame.sun_color * scattered * (DIFFUSED + FORWARD * ahead) * unlit * open;

    let n = surface.coat_normal;
    let gloss = 1.0 - surface.roughness;
    let head_on = mix(REFLECTANCE, surface.albedo, surface.metal);
    let reflectance = mix(head_on, fresnel(head_on, dot(n, to_eye)), gloss * gloss * 0.6);
    let mirrored = sky_toward(reflect(-to_eye, n), surface.roughness) * reflectance * open;
    let shine = frame.sun_color * sun * highlight(n, to_eye, surface.roughness, head_on);
    return 0.96 * (1.0 - surface.metal) * (diffuse + glow) + shine + mirrored;
}

// Exposes it, leaves colours alone up to a knee, and then rolls them off toward white.
fn develop(light: vec3f) -> vec4f {
    let radiance = light * frame.exposure;
    let knee = 0.75;
    let peak = max(max(radiance.r, radiance.g), max(radiance.b, knee));
    let rolled = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return encode(mix(vec3f(rolled), radiance * rolled / peak, 1.0 / (1.0 + 0.3 * (peak - rolled))));
}
