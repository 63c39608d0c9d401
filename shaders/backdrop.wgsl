// The floor and the haze or the environment behind it, as one triangle over the whole picture.

// As a roughness: the environment is out of focus behind the scene.
const BACKGROUND_BLUR = 0.1;
// As a share of a cell of the grid.
const LINE_WIDTH = 0.012;
const HAZE = vec3f(0.030, 0.034, 0.045);

@group(2) @binding(0) var floor_map: texture_2d<f32>;
@group(2) @binding(1) var floor_sampler: sampler;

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

// The sun and the sky on the floor near the bodies. Shade is soft, so a small map of it is enough.
@fragment
fn floor_shade(pixel: Pixel) -> @location(0) vec4f {
    let at = frame.floor_patch.xy + frame.floor_patch.z * pixel.corner * vec2f(1.0, -1.0);
    let position = vec3f(at.x, frame.ground, at.y);
    let open = openness(position);
    return vec4f(sunlight(position, vec3f(0.0), 9.0, 12u), open * open, 0.0, 1.0);
}

// The share of a pixel that the grid's lines cover, along each axis. It is the difference of their integral.
fn line_cover(cells: vec2f, footprint: vec2f) -> vec2f {
    let start = fract(cells) + (LINE_WIDTH - footprint) / 2.0;
    let end = start + footprint;
    let whole = (floor(end) - floor(start)) * LINE_WIDTH;
    return (whole + min(fract(end), vec2f(LINE_WIDTH)) - min(fract(start), vec2f(LINE_WIDTH))) / footprint;
}

@fragment
fn backdrop(pixel: Pixel) -> @location(0) vec4f {
    let ray = frame.forward.xyz + pixel.corner.x * frame.right.xyz + pixel.corner.y * frame.up.xyz;
    let distance = (frame.ground - frame.eye.y) / min(ray.y, -1e-6);
    let position = frame.eye.xz + ray.xz * distance;
    let cells = (position + frame.grid_offset) / frame.grid_spacing;
    let footprint = fwidth(cells) + 1e-6;
    let lines = line_cover(cells, footprint);
    let albedo = frame.floor_color * (1.0 + 0.22 * max(lines.x, lines.y) * f32(frame_has(HAS_GRID)));

    let on_patch = (position - frame.floor_patch.xy) / frame.floor_patch.z;
    let shade = textureSampleLevel(floor_map, floor_sampler, 0.5 + 0.5 * on_patch, 0.0).xy;
    let seen = select(vec2f(1.0), shade, all(abs(on_patch) < vec2f(1.0)));
    let light = frame.sun_color * max(frame.to_sun.y, 0.0) * seen.x + frame.sky_on_floor * seen.y;
    let clarity = 1.0 / (1.0 + 1.6 * dot(position, position) / dot(frame.eye.xyz, frame.eye.xyz));
    var beyond = HAZE;
    if frame_has(HAS_BACKGROUND) {
        beyond = sky_toward(normalize(ray), BACKGROUND_BLUR);
    }
    return develop(mix(beyond, albedo * light, select(0.0, clarity, frame_has(HAS_FLOOR) && distance > 0.0)));
}
