// How much of the sky each pixel sees, from the horizons in a map of depths (Jimenez et al. 2016).

@group(1) @binding(0) var eye_depths: texture_2d<f32>;
@group(2) @binding(0) var noisy_occlusion: texture_2d<f32>;

// In radians. Facets that meet at less than this are meant to be smooth, and hide nothing from each other.
const HORIZON_BIAS = 0.1;

fn depth_of(texel: vec2i) -> f32 {
    return textureLoad(eye_depths, clamp(texel, vec2i(0), vec2i(textureDimensions(eye_depths)) - 1), 0).r;
}

fn distance_at(depth: f32) -> f32 {
    return frame.near / max(1.0 - depth, 1e-6);
}

// A texel's width one metre away.
fn texel_slope() -> vec2f {
    return 2.0 * vec2f(length(frame.right.xyz), length(frame.up.xyz)) / vec2f(textureDimensions(eye_depths));
}

// What a texel shows, in the camera's axes, but with Y down and Z ahead.
fn point_at(texel: vec2i) -> vec3f {
    let from_middle = vec2f(texel) + 0.5 - 0.5 * vec2f(textureDimensions(eye_depths));
    return vec3f(from_middle * texel_slope(), 1.0) * distance_at(depth_of(texel));
}

// Along the surface, by whichever neighbour is more likely to be on it.
fn tangent_at(texel: vec2i, point: vec3f, way: vec2i) -> vec3f {
    let ahead = point_at(texel + way) - point;
    let behind = point - point_at(texel - way);
    return select(behind, ahead, abs(ahead.z) < abs(behind.z));
}

// The angle from the eye to the highest flesh along a line of texels. It is no more than `lowest`.
fn horizon(texel: vec2i, point: vec3f, reach: vec2f, lowest: f32, jitter: f32) -> f32 {
    let steps = select(3u, 7u, frame_has(IS_FINE));
    let to_eye = normalize(-point);
    var highest = cos(lowest);
    for (var i = 0u; i < steps; i++) {
        // Most steps are near, where the walls of a narrow wound are.
        let share = pow((f32(i) + jitter) / f32(steps), 2.5);
        let way = point_at(texel + vec2i(round(reach * share + 1.5 * normalize(reach)))) - point;
        let nearness = saturate(2.0 - length(way) / frame.occlusion_radius);
        highest = max(highest, mix(cos(lowest), dot(normalize(way), to_eye), nearness));
    }
    return min(acos(clamp(highest, -1.0, 1.0)) + HORIZON_BIAS, lowest);
}

// The cosine-weighted sky between the eye's direction and a horizon, in a plane where the normal has this angle.
fn open_arc(angle: f32, normal_angle: f32) -> f32 {
    return (cos(normal_angle) + 2.0 * angle * sin(normal_angle) - cos(2.0 * angle - normal_angle)) / 4.0;
}

@fragment
fn occlusion(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    if depth_of(texel) == 1.0 {
        return vec4f(1.0);
    }
    let point = point_at(texel);
    let to_eye = normalize(-point);
    let normal = normalize(cross(tangent_at(texel, point, vec2i(0, 1)), tangent_at(texel, point, vec2i(1, 0))));
    let radius = frame.occlusion_radius / (point.z * texel_slope().y);
    let jitter = dither(vec2u(texel).yx + vec2u(1u, 2u));

    let slices = select(1u, 3u, frame_has(IS_FINE));
    var open = 0.0;
    var whole = 1e-6;
    for (var i = 0u; i < slices; i++) {
        let angle = PI * (f32(i) + dither(vec2u(texel))) / f32(slices);
        let way = vec2f(cos(angle), sin(angle));
        let sideways = normalize(vec3f(way, 0.0) - to_eye * dot(way, to_eye.xy));
        let in_slice = vec2f(dot(normal, sideways), max(dot(normal, to_eye), 1e-3));
        let tilt = atan2(in_slice.x, in_slice.y);
        let ahead = horizon(texel, point, way * radius, PI / 2.0 + tilt, jitter);
        let behind = horizon(texel, point, -way * radius, PI / 2.0 - tilt, jitter);
        open += length(in_slice) * (open_arc(ahead, tilt) + open_arc(-behind, tilt));
        whole += length(in_slice) * (open_arc(PI / 2.0 + tilt, tilt) + open_arc(tilt - PI / 2.0, tilt));
    }
    return vec4f(open / whole);
}

// Each square of 4 by 4 texels has looked in every direction, so their mean is smooth. It stops at outlines.
@fragment
fn smoothed_occlusion(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    let depth = depth_of(texel);
    if depth == 1.0 {
        return vec4f(1.0);
    }
    let last = vec2i(textureDimensions(noisy_occlusion)) - 1;
    let distance = distance_at(depth);
    let greatest_step = 12.0 * distance * texel_slope().y;
    var sum = vec2f(0.0);
    for (var i = 0; i < 16; i++) {
        let other = clamp(texel + vec2i(i & 3, i >> 2u) - 1, vec2i(0), last);
        let weight = saturate(1.0 - abs(distance_at(depth_of(other)) - distance) / greatest_step);
        sum += weight * vec2f(textureLoad(noisy_occlusion, other, 0).r, 1.0);
    }
    return vec4f(sum.x / sum.y);
}
