// The inside of a body, as a function of rest position alone, so both sides of a cut agree.

// A rotation, so that the lattices of cells and seeds do not line up with cuts along the axes.
const ASKEW = mat3x3f(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);

struct Tissue {
    color: vec3f,
    // The gradient of a height field over the rest shape.
    slope: vec3f,
    // The share of its bumps that are too small to be in that.
    lost_relief: f32,
}

// Where a point is in a cell of cellular noise.
struct Cell {
    from_nucleus: vec3f,
    // How much further the second nearest nucleus is, which is 0 on the cell's wall.
    to_wall: f32,
    // From -0.5 to 0.5, and the same all over the cell.
    tint: f32,
}

// Where a point is in or beside a seed.
struct Seed {
    // From its middle, so that its outline is 1 away.
    offset: vec3f,
    cover: f32,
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

// Cellular noise (Worley 1996), with one nucleus near each point of the unit lattice.
fn nearest_cell(point: vec3f) -> Cell {
    var nearest = vec4f(9.0);
    var second = 9.0;
    var tint = 0.0;
    for (var i = 0u; i < 8u; i++) {
        let cell = floor(point) + cube_corner(i);
        let chance = random(cell) - 0.5;
        let offset = point - cell - 0.7 * chance;
        let distance = length(offset);
        second = min(second, max(distance, nearest.w));
        tint = select(tint, chance.x, distance < nearest.w);
        nearest = select(nearest, vec4f(offset, distance), distance < nearest.w);
    }
    return Cell(nearest.xyz, second - nearest.w, tint);
}

// Seeds lie in a shell, and point at the middle.
fn nearest_seed(point: vec3f, footprint: f32) -> Seed {
    let none = Seed(vec3f(9.0), 0.0);
    if look.seeds == 0.0 {
        return none;
    }
    let spacing = 0.017;
    let cell = floor(ASKEW * point / spacing);
    let center = (cell + 0.35 + 0.3 * random(cell)) * spacing * ASKEW;
    let luck = random(cell + 71.0);
    if luck.x >= look.seeds || abs(depth_at(center) / look.deepest - 0.5) > 0.17 {
        return none;
    }
    let along = normalize(normalize(center) + 0.5 * (luck - 0.5));
    let height = dot(point - center, along);
    let half_width = 0.0032 * (1.0 + 0.35 * clamp(height / 0.0055, -1.0, 1.0));
    let offset = along * height / 0.0055 + (point - center - along * height) / half_width;
    return Seed(offset, saturate((1.0 - length(offset)) * 0.003 / footprint + 0.5));
}

// `footprint` is a pixel's size on the surface: detail finer than that fades instead of sparkling.
fn tissue(rest: vec3f, footprint: f32) -> Tissue {
    let point = rest - look.center;
    let broad = noise(point / 0.021);
    let depth = max(depth_at(point), 0.0);
    let wavy_depth = depth * (1.0 + 0.25 * broad.x);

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
    // Fibres run nearly straight, where round cells are pushed about.
    let roundness = finest / max(grain.x, max(grain.y, grain.z));
    let fine = noise(2.3 * (point / grain) * ASKEW);
    let cell = nearest_cell(ASKEW * (point / grain) + (0.6 + 0.7 * roundness) * broad + 0.15 * fine);
    let blur = footprint / finest;
    let detail = 1.0 - smoothstep(0.2, 0.6, blur);
    let fine_detail = 1.0 - smoothstep(0.1, 0.35, blur);

    // A vein that is blurred by a pixel is wider, and as much fainter.
    let width = 0.2 + blur;
    let inner = smoothstep(0.0, width, cell.to_wall);
    let vein = mix(0.22, (1.0 - inner) * 0.2 / width, detail) * saturate(0.8 + 1.3 * broad.y);
    let shade = 1.0 + 0.3 * broad.z + 0.4 * fine.y * fine_detail + 0.35 * cell.tint * inner * detail;
    let color = mix(layer.color, layer.vein_color.rgb, vein) * shade;

    // Each cell bulges. A layer of one colour is smooth.
    let relief = saturate(20.0 * distance(layer.color, layer.vein_color.rgb));
    let bumps = 0.22 * fine * fine_detail - 0.5 * (cell.from_nucleus * ASKEW) * inner * detail;
    let slope = relief * (bumps * finest / grain + 0.3 * broad);
    let flesh = mix(layer.color, color, max(relief, 0.3));

    // A seed is a dome with a paler rim, in a hollow.
    let seed = nearest_seed(point, footprint);
    let out = length(seed.offset);
    let hollow = 1.0 - 0.45 * last * (1.0 - smoothstep(1.0, 1.35, out));
    let husk = mix(vec3f(0.012, 0.006, 0.004), vec3f(0.09, 0.025, 0.008), smoothstep(0.6, 1.0, out));
    let cover = seed.cover * last;
    return Tissue(mix(flesh * hollow, husk, cover), mix(slope, -0.8 * seed.offset, cover), relief * (1.0 - detail));
}
