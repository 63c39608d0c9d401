// A body's triangles: the old skin, and the faces that cuts exposed.

const VIEW_ALBEDO = 1u;
const VIEW_NORMALS = 2u;
const VIEW_CHECKER = 3u;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) rest: vec3f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) rest: vec3f,
    @location(5) barycentric: vec3f,
}

@vertex
fn corner(in: Corner, @builtin(vertex_index) index: u32) -> Fragment {
    let position = place(in.position);
    let barycentric = vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u));
    return Fragment(frame.camera * position, position.xyz, in.normal, in.uv, in.color, in.rest, barycentric);
}

// Redder as u grows and greener as v does, so a flip or a seam shows.
fn checker(uv: vec2f) -> vec3f {
    let squares = uv * 12.0;
    let wave = clamp((abs(fract(squares * 0.5 + 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(squares) + 1e-6), vec2f(-1.0), vec2f(1.0));
    return (0.55 + 0.35 * wave.x * wave.y) * vec3f(0.25 + 0.75 * fract(uv), 0.6);
}

fn finish(in: Fragment, surface: Surface) -> vec4f {
    let edges = in.barycentric / (fwidth(in.barycentric) + 1e-6);
    let wire = f32(frame.wireframe) * saturate(1.1 - min(edges.x, min(edges.y, edges.z)));
    let normal = normalize(in.normal);
    var color: vec4f;
    switch frame.view {
        case VIEW_ALBEDO: {
            color = encode(surface.albedo);
        }
        case VIEW_NORMALS: {
            color = vec4f(0.5 + 0.5 * normal, 1.0);
        }
        default: {
            var lit = surface;
            // The floor hides some of the sky from whatever is near it and faces down.
            let near_floor = f32(frame.has_ground) * (1.0 - saturate(2.5 * map_point(frame.underside, in.position).z));
            lit.occlusion *= 1.0 - near_floor * near_floor * saturate(0.4 - 0.5 * normal.y);
            color = develop(shade(lit, in.position, sunlight(in.position, normal, 2.0, 5u)));
        }
    }
    return mix(color, vec4f(0.04, 0.04, 0.05, 1.0), 0.85 * wire);
}

@fragment
fn skin(in: Fragment) -> @location(0) vec4f {
    let texel = textureSample(albedo_map, albedo_sampler, vec2f(in.uv.x, 1.0 - in.uv.y));
    let albedo = select(texel.rgb * in.color.rgb, checker(in.uv), frame.view == VIEW_CHECKER);
    return finish(in, Surface(albedo, normalize(in.normal), look.roughness, 0.3, 1.0));
}

@fragment
fn exposed(in: Fragment) -> @location(0) vec4f {
    let rest_x = dpdx(in.rest);
    let rest_y = dpdy(in.rest);
    let inside = tissue(in.rest, max(max(length(rest_x), length(rest_y)), 1e-9));

    // Tilt the normal by the slope, carried from the rest shape through the screen (Mikkelsen 2010).
    let normal = normalize(in.normal);
    let across_y = cross(dpdy(in.position), normal);
    let across_x = cross(normal, dpdx(in.position));
    let area = dot(dpdx(in.position), across_y);
    let tilt = (dot(inside.slope, rest_x) * across_y + dot(inside.slope, rest_y) * across_x) * sign(area);
    let bumpy = normalize(normal - tilt / max(abs(area), 1e-30));

    let albedo = mix(inside.color, in.color.rgb, in.color.a);
    return finish(in, Surface(albedo, bumpy, mix(0.65, 0.16, look.wetness), 1.0, 1.0));
}
