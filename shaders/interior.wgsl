// The inside of a body, as a function of rest position alone, so both sides of a cut agree.

// A rotation, so that the lattices of cells and seeds do not line up with cuts along the axes.
const ASKEW = mat3x3f(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);

struct Tissue {
    color: vec3f,
    // The gradient of a height field over the rest shape.
    slope: vec3f,
}

fn depth_at(point: vec3f) -> f32 {
    return look.deepest * textureSampleLevel(depth_grid, grid_sampler, 0.5 + point / look.extent, 0.0).r;
}

// Three numbers from 0 to 1 for each cell (the pcg3d hash of Jarzynski and Olano 2020).
fn random(cell: vec3f) -> vec3f {
    var v = bitcast<vec3u>(vec3i(cell)) * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> vec3u(16u);
    }
    return vec3f(v >> vec3u(8u)) / 16777216.0;
}

fn cube_corner(i: u32) -> vec3f {
    return vec3f(vec3u(i, i >> 1u, i >> 2u) & vec3u(1u));
}

// Three channels of smooth noise, from -0.5 to 0.5.
fn noise(point: vec3f) -> vec3f {
    let eased = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    var sum = vec3f(0.0);
    for (var i = 0u; i < 8u; i++) {
        let weight = mix(1.0 - eased, eased, cube_corner(i));
        sum += random(floor(point) + cube_corner(i)) * weight.x * weight.y * weight.z;
    }
    return sum - 0.5;
}

// The way from the nearest cell's nucleus, and the distance to the cell's wall (Worley 1996).
fn cells(point: vec3f) -> vec4f {
    var nearest = vec4f(9.0);
    var second = 9.0;
    for (var i = 0u; i < 8u; i++) {
        let cell = floor(point) + cube_corner(i);
        let offset = point - cell - 0.7 * (random(cell) - 0.5);
        let distance = length(offset);
        second = min(second, max(distance, nearest.w));
        nearest = select(nearest, vec4f(offset, distance), distance < nearest.w);
    }
    return vec4f(nearest.xyz, second - nearest.w);
}

// How much of a seed covers the point. Seeds lie in a shell, and point at the middle.
fn seed(point: vec3f, footprint: f32) -> f32 {
    let spacing = 0.017;
    let cell = floor(ASKEW * point / spacing);
    let center = (cell + 0.35 + 0.3 * random(cell)) * spacing * ASKEW;
    let luck = random(cell + 71.0);
    if luck.x >= look.seeds || abs(depth_at(center) / look.deepest - 0.5) > 0.17 {
        return 0.0;
    }
    let along = normalize(normalize(center) + 0.5 * (luck - 0.5));
    let height = dot(point - center, along) / 0.006;
    let width = length(cross(point - center, along)) / (0.0034 * (1.0 + 0.35 * clamp(height, -1.0, 1.0)));
    return saturate((1.0 - length(vec2f(height, width))) * 0.003 / footprint + 0.5);
}

// `footprint` is a pixel's size on the surface: detail finer than that fades instead of sparkling.
fn tissue(rest: vec3f, footprint: f32) -> Tissue {
    let point = rest - look.center;
    let broad = noise(point / 0.021);
    let fine = noise(point * ASKEW / 0.0037);
    let depth = max(depth_at(point), 0.0);
    let wavy_depth = depth * (1.0 + 0.25 * broad.x + 0.12 * fine.x);

    var layer = look.layers[0];
    var last = f32(look.layer_count == 1u);
    for (var i = 1u; i < look.layer_count; i++) {
        let border = look.layers[i - 1u].bottom;
        let blur = 0.16 * border + footprint;
        let share = smoothstep(border - blur, border + blur, wavy_depth);
        layer.color = mix(layer.color, look.layers[i].color, share);
        layer.vein_color = mix(layer.vein_color, look.layers[i].vein_color, share);
        layer.grain = select(layer.grain, look.layers[i].grain, share > 0.5);
        last = share;
    }

    let grain = layer.grain.xyz;
    let finest = min(grain.x, min(grain.y, grain.z));
    let cell = cells(ASKEW * (point / grain) + 1.3 * broad + 0.55 * fine);
    let detail = 1.0 - smoothstep(0.2, 0.7, footprint / finest);
    let vein = mix(0.3, 1.0 - smoothstep(0.0, 0.28, cell.w), detail) * saturate(0.65 + 1.3 * broad.y);
    let color = mix(layer.color, layer.vein_color.rgb, vein) * (1.0 + 0.3 * broad.z + 0.2 * fine.y * detail);
    // A layer of one colour is smooth.
    let relief = saturate(20.0 * distance(layer.color, layer.vein_color.rgb));
    let slope = relief * (detail * (0.3 * fine - 0.25 * (cell.xyz * ASKEW) * finest / grain) + 0.2 * broad);

    let pip = seed(point, footprint) * last;
    return Tissue(mix(mix(layer.color, color, max(relief, 0.3)), vec3f(0.014, 0.007, 0.004), pip), slope * (1.0 - pip));
}
