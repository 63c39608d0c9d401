// From the points that the rings have moved to a skin's positions, normals and tangents, as src/skin does it.

struct Wedge {
    // The tangent as a mix of its triangle's two edges.
    tangent: vec2f,
    // The members that share its normal.
    group: vec2u,
    point: u32,
    angle: f32,
}

// In floats, from the start of a `Vertex`.
const STRIDE = 20u;
const NORMAL = 3u;
const TANGENT = 6u;

@group(0) @binding(0) var<uniform> origin: vec4f;
@group(0) @binding(1) var<storage, read> wedges: array<Wedge>;
@group(0) @binding(2) var<storage, read> members: array<u32>;
@group(0) @binding(3) var<storage, read> points: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> vertices: array<f32>;

fn edges(wedge: u32) -> mat2x3f {
    let first = wedge - wedge % 3u;
    let corner = points[wedges[first].point].xyz;
    return mat2x3f(points[wedges[first + 1u].point].xyz - corner, points[wedges[first + 2u].point].xyz - corner);
}

fn unit(way: vec3f, otherwise: vec3f) -> vec3f {
    let longest = max(max(abs(way.x), abs(way.y)), abs(way.z));
    return select(otherwise, normalize(way / longest), longest > 1e-30);
}

fn write(at: u32, value: vec3f) {
    vertices[at] = value.x;
    vertices[at + 1u] = value.y;
    vertices[at + 2u] = value.z;
}

@compute @workgroup_size(64)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&wedges) { return; }
    let wedge = wedges[id.x];
    let up = vec3f(0.0, 1.0, 0.0);
    var normal = vec3f();
    for (var i = wedge.group.x; i < wedge.group.y; i++) {
        let sides = edges(members[i]);
        normal += unit(cross(sides[0], sides[1]), up) * wedges[members[i]].angle;
    }
    write(STRIDE * id.x, origin.xyz + points[wedge.point].xyz);
    write(STRIDE * id.x + NORMAL, unit(normal, up));
    write(STRIDE * id.x + TANGENT, unit(edges(id.x) * wedge.tangent, vec3f(1.0, 0.0, 0.0)));
}
