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
    @location(5) tangent: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) rest: vec3f,
    @location(5) barycentric: vec3f,
    @location(6) tangent: vec4f,
}

@vertex
fn corner(in: Corner, @builtin(vertex_index) index: u32) -> Fragment {
    let position = place(in.position);
    let barycentric = vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u));
    let normal = (look.placement * vec4f(in.normal, 0.0)).xyz;
    let tangent = vec4f((look.placement * vec4f(in.tangent.xyz, 0.0)).xyz, in.tangent.w);
    return Fragment(frame.camera * position, position.xyz, normal, in.uv, in.color, in.rest, barycentric, tangent);
}

// Redder as u grows and greener as v does, so a flip or a seam shows.
fn checker(uv: vec2f) -> vec3f {
    let squares = uv * 12.0;
    let wave = clamp((abs(fract(squares * 0.5 + 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(squares) + 1e-6), vec2f(-1.0), vec2f(1.0));
    return (0.55 + 0.35 * wave.x * wave.y) * vec3f(0.25 + 0.75 * fract(uv), 0.6);
}

fn finish(in: Fragment, surface: Surface) -> vec4f {
    let edges = in.barycentric / (fwidth(in.barycentric) + 1e-6);
    let wire = f32(frame.wireframe != 0u || (look.flags & IS_WIRED) != 0u) * saturate(1.1 - min(edges.x, min(edges.y, edges.z)));
    let normal = normalize(in.normal);
    var color: vec4f;
    switch frame.view {
        case VIEW_ALBEDO: {
            color = encode(surface.albedo);
        }
        case VIEW_NORMALS: {
            color = vec4f(0.5 + 0.5 * surface.normal, 1.0);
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

fn painted(in: Fragment) -> Surface {
    let at = vec2f(in.uv.x, 1.0 - in.uv.y);
    let texel = textureSample(albedo_map, albedo_sampler, at);
    let paint = select(texel.rgb, vec3f(1.0), (look.flags & HAS_OVERLAY) != 0u);
    let albedo = select(paint * in.color.rgb, checker(in.uv), frame.view == VIEW_CHECKER);
    var normal = normalize(in.normal);
    if (look.flags & HAS_NORMAL_MAP) != 0u {
        let tilt = 2.0 * textureSample(normal_map, albedo_sampler, at).xyz - 1.0;
        let across = cross(normal, in.tangent.xyz);
        let up = across / max(length(across), 1e-20);
        normal = normalize(tilt.x * cross(up, normal) + tilt.y * in.tangent.w * up + tilt.z * normal);
    }
    var orm = vec3f(1.0, look.roughness, 0.0);
    if (look.flags & HAS_ORM_MAP) != 0u {
        orm = textureSample(orm_map, albedo_sampler, at).rgb;
    }
    return Surface(albedo, normal, orm.g, orm.b, 0.3, orm.r);
}

@fragment
fn skin(in: Fragment) -> @location(0) vec4f {
    return finish(in, painted(in));
}

// Clear where it faces the eye, so that what it lies over still shows, and blue at its outline.
@fragment
fn ghost(in: Fragment) -> @location(0) vec4f {
    let rim = pow(1.0 - saturate(dot(normalize(in.normal), normalize(frame.eye.xyz - in.position))), 2.0);
    return mix(vec4f(finish(in, painted(in)).rgb, 0.4), vec4f(0.35, 0.75, 1.0, 0.95), rim);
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
    return finish(in, Surface(albedo, bumpy, mix(0.65, 0.16, look.wetness), 0.0, 1.0, 1.0));
}
