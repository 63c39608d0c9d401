// A ring's passes over its nodes. Each is the twin of the function of its name in src/ring.

struct Node {
    links: vec2u,
    weight: f32,
    grip: f32,
    limit: f32,
    push: f32,
    inset: f32,
    roundness: f32,
    slice: f32,
    is_source: u32,
    point: u32,
    pose: u32,
}

struct Link {
    node: u32,
    weight: f32,
}

struct Settings {
    tightness: f32,
    spread_strength: f32,
    radial_blend: f32,
    lambda: f32,
    mu: f32,
    edge_stiffness: f32,
    edge_tolerance: f32,
    slice_count: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
// After the nodes come the slices, of which only the links count.
@group(0) @binding(1) var<storage, read> nodes: array<Node>;
@group(0) @binding(2) var<storage, read> links: array<Link>;
@group(0) @binding(3) var<storage, read> poses: array<mat4x4f>;
@group(0) @binding(4) var<storage, read_write> points: array<vec4f>;
// After the nodes' places come the slices' mean radii.
@group(0) @binding(5) var<storage, read_write> before: array<vec4f>;
@group(0) @binding(6) var<storage, read> now: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> next: array<vec4f>;

fn node_count() -> u32 {
    return arrayLength(&nodes) - settings.slice_count;
}

// The way out from the axis, and the distance from it.
fn outward(at: vec4f) -> vec4f {
    let radius = length(at.xz);
    return vec4f(vec3f(at.x, 0.0, at.z) / max(radius, 1e-20), radius);
}

fn move_out(i: u32, by: f32) {
    next[i] = now[i] + vec4f(outward(now[i]).xyz * by, 0.0);
}

@compute @workgroup_size(64)
fn load(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    let pose = poses[nodes[id.x].pose];
    before[id.x] = vec4f(((points[nodes[id.x].point] - pose[3]) * pose).xyz, 0.0);
    next[id.x] = before[id.x];
}

@compute @workgroup_size(64)
fn store(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    points[nodes[id.x].point] += poses[nodes[id.x].pose] * (now[id.x] - before[id.x]);
}

@compute @workgroup_size(64)
fn tighten(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    let node = nodes[id.x];
    let radius = outward(now[id.x]).w;
    move_out(id.x, -min(settings.tightness * node.grip * max(radius - node.limit, 0.0), 0.95 * radius));
}

@compute @workgroup_size(64)
fn bulge(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    move_out(id.x, settings.tightness * nodes[id.x].push);
}

@compute @workgroup_size(64)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    let node = nodes[id.x];
    let own = now[id.x] - before[id.x];
    var toward = vec4f();
    for (var i = node.links.x; i < node.links.y; i++) {
        toward += (now[links[i].node] - before[links[i].node] - own) * links[i].weight;
    }
    next[id.x] = now[id.x] + toward * select(settings.spread_strength, 0.0, node.is_source != 0u);
}

@compute @workgroup_size(64)
fn mean_radius(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= settings.slice_count { return; }
    let range = nodes[node_count() + id.x].links;
    var mean = 0.0;
    for (var i = range.x; i < range.y; i++) {
        mean += outward(now[links[i].node]).w * links[i].weight;
    }
    before[node_count() + id.x] = vec4f(mean);
}

@compute @workgroup_size(64)
fn even_out(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    let node = nodes[id.x];
    let slice = node_count() + u32(node.slice);
    let mean = mix(before[slice].x, before[slice + 1u].x, fract(node.slice)) * node.inset;
    move_out(id.x, (mean - outward(now[id.x]).w) * settings.radial_blend * node.weight * node.roundness);
}

fn smooth_by(index: u32, step: f32) {
    if index >= node_count() { return; }
    let node = nodes[index];
    var toward = vec4f();
    for (var i = node.links.x; i < node.links.y; i++) {
        toward += (now[links[i].node] - now[index]) * links[i].weight;
    }
    next[index] = now[index] + toward * step;
}

@compute @workgroup_size(64)
fn smooth_in(@builtin(global_invocation_id) id: vec3u) {
    smooth_by(id.x, settings.lambda);
}

@compute @workgroup_size(64)
fn smooth_out(@builtin(global_invocation_id) id: vec3u) {
    smooth_by(id.x, settings.mu);
}

@compute @workgroup_size(64)
fn preserve(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count() { return; }
    let node = nodes[id.x];
    var pull = vec4f();
    for (var i = node.links.x; i < node.links.y; i++) {
        let edge = now[links[i].node] - now[id.x];
        let was = distance(before[links[i].node], before[id.x]);
        let allowed = clamp(length(edge), was * (1.0 - settings.edge_tolerance), was * (1.0 + settings.edge_tolerance));
        pull += edge * (1.0 - allowed / max(length(edge), 1e-15));
    }
    let count = max(node.links.y - node.links.x, 2u);
    next[id.x] = now[id.x] + pull * (settings.edge_stiffness * node.weight * (1.0 - node.grip) / f32(count));
}
