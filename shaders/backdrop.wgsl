// The floor and the haze behind it, as one triangle over the whole picture.

const FLOOR = vec3f(0.135, 0.14, 0.155);
const HAZE = vec3f(0.030, 0.034, 0.045);

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4f(corner, 0.0, 1.0), frame.forward.xyz + corner.x * frame.right.xyz + corner.y * frame.up.xyz);
}

// How much of the sky a point of the floor sees. Far samples count only flesh that is high up too.
fn openness(position: vec3f) -> f32 {
    let point = map_point(frame.underside, position);
    if !on_map(point) {
        return 1.0;
    }
    var open = 0.0;
    for (var i = 0u; i < 16u; i++) {
        let reach = (f32(i) + 1.0) / 16.0;
        let offset = 0.11 * reach * normalize(spiral(i, 16u));
        open += textureSampleCompareLevel(underside_map, shadow_sampler, point.xy + offset, 0.08 + 0.5 * reach);
    }
    return open / 16.0;
}

@fragment
fn backdrop(pixel: Pixel) -> @location(0) vec4f {
    let distance = (frame.ground - frame.eye.y) / min(pixel.ray.y, -1e-6);
    let position = frame.eye.xyz + pixel.ray * distance;
    let cells = (position.xz + frame.grid_offset) / frame.grid_spacing;
    let footprint = fwidth(cells);
    if frame.has_ground == 0u || distance <= 0.0 {
        return encode(HAZE);
    }
    let lines = saturate(1.0 - abs(fract(cells + 0.5) - 0.5) / footprint) * saturate(1.0 - 6.0 * footprint);
    let albedo = FLOOR * (1.0 + 0.22 * max(lines.x, lines.y));
    let open = openness(position);
    let light = SKY * open * open + SUN * frame.to_sun.y * sunlight(position, vec3f(0.0), 5.0);
    let far = length(position.xz) / length(frame.eye.xyz);
    return encode(mix(HAZE, albedo * light, 1.0 / (1.0 + 1.6 * far * far)));
}
