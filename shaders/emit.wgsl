// From the points that the rings have moved to a skin's positions, normals and tangents, as src/skin does it.

struct Wedge {
    // The tangent as a mix of its triangle's two edges.
    tangent: vec2f,
    // The members that share its normal.
    group: vec2u,
    point: u32,
    angle: f32,
}

// A wedge's part in MikkTSpace's normal and tangent: along its triangle's axes, and weighted by its angle.
struct Frame {
    normal: array<f32, 3>,
    tangent: array<f32, 3>,
    tangent_group: u32,
}

// In floats, from the start of a `Vertex`.
const STRIDE = 20u;
const NORMAL = 3u;
const TANGENT = 6u;

// For directions that have no length.
const UP = vec3f(0.0, 1.0, 0.0);
const RIGHT = vec3f(1.0, 0.0, 0.0);

@group(0) @binding(0) var<uniform> origin: vec4f;
@group(0) @binding(1) var<storage, read> wedges: array<Wedge>;
@group(0) @binding(2) var<storage, read> members: array<u32>;
@group(0) @binding(3) var<storage, read> points: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> vertices: array<f32>;
// A skin whose tangents are each face's own has no frames, and binds a single blank one.
@group(0) @binding(5) var<storage, read> frames: array<Frame>;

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

fn face_normal(wedge: u32) -> vec3f {
    let sides = edges(wedge);
    return unit(cross(sides[0], sides[1]), UP);
}

fn face_tangent(wedge: u32) -> vec3f {
    return unit(edges(wedge) * wedges[wedge].tangent, RIGHT);
}

fn vector(parts: array<f32, 3>) -> vec3f {
    return vec3f(parts[0], parts[1], parts[2]);
}

fn emit_per_face(index: u32) {
    let group = wedges[index].group;
    var normal = vec3f();
    for (var i = group.x; i < group.y; i++) {
        normal += face_normal(members[i]) * wedges[members[i]].angle;
    }
    write(STRIDE * index + NORMAL, unit(normal, UP));
    write(STRIDE * index + TANGENT, face_tangent(index));
}

fn emit_framed(index: u32) {
    let group = wedges[index].group;
    var normal = vec3f();
    var tangent = vec3f();
    for (var i = group.x; i < group.y; i++) {
        let member = members[i];
        let along = face_tangent(member);
        let out = face_normal(member);
        let axes = mat3x3f(along, cross(out, along), out);
        normal += axes * vector(frames[member].normal);
        if frames[member].tangent_group == frames[index].tangent_group {
            tangent += axes * vector(frames[member].tangent);
        }
    }
    normal = unit(normal, UP);
    write(STRIDE * index + NORMAL, normal);
    write(STRIDE * index + TANGENT, unit(tangent - normal * dot(normal, tangent), RIGHT));
}

@compute @workgroup_size(64)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&wedges) { return; }
    write(STRIDE * id.x, origin.xyz + points[wedges[id.x].point].xyz);
    if arrayLength(&frames) > 1u {
        emit_framed(id.x);
    } else {
        emit_per_face(id.x);
    }
}
