// A body's triangles: the old skin, and the faces that cuts exposed.

const DRY_ROUGHNESS = 0.65;
const WET_ROUGHNESS = 0.08;
const LOST_BUMP_ROUGHNESS = 0.1;
const COAT_SMOOTHING = 0.5;
const WET_DARKENING = 0.12;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) rest: vec3f,
    @location(5) tangent: vec4f,
}

// edges.wgsl says why values are interpolated in two ways.
struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    @location(4) rest: vec3f,
    @location(5) barycentric: vec3f,
    @location(6) @interpolate(perspective, centroid) tangent: vec4f,
}

@vertex
fn corner(in: Corner, @builtin(vertex_index) index: u32) -> Fragment {
    let position = place(in.position);
    return Fragment(frame.camera * position, position.xyz, in.normal, in.uv, in.color, in.rest, weights_of(index), in.tangent);
}

fn spot_of(in: Fragment, inward: vec2f) -> Spot {
    return Spot(in.clip.xy, pulled(in.position, inward), in.normal, in.barycentric, false);
}

// A face's own tangent, of unit length and at right angles to a unit normal.
fn squared_to(normal: vec3f, tangent: vec4f) -> vec4f {
    let along = tangent.xyz - normal * dot(normal, tangent.xyz);
    return vec4f(along / max(length(along), 1e-20), tangent.w);
}

fn painted(in: Fragment, inward: vec2f) -> Surface {
    let at = vec2f(in.uv.x, 1.0 - in.uv.y);
    let albedo_at = pulled_uv(at, inward, textureDimensions(albedo_map), (look.flags & IS_NEAREST) != 0u);
    // Flesh is solid, so the texture's alpha is not used.
    let texel = textureSample(albedo_map, albedo_sampler, albedo_at);
    let paint = select(texel.rgb, vec3f(1.0), (look.flags & HAS_OVERLAY) != 0u);
    let albedo = select(paint * in.color.rgb, checker(in.uv), frame.view == VIEW_CHECKER);
    var normal = normalize(in.normal);
    if (look.flags & HAS_NORMAL_MAP) != 0u {
        let tilt = 2.0 * textureSample(normal_map, linear_sampler, at).xyz - 1.0;
        if (look.flags & IS_MIKKTSPACE) != 0u {
            normal = tilted(in.normal, in.tangent, tilt);
        } else {
            normal = tilted(normal, squared_to(normal, in.tangent), tilt);
        }
    }
    var orm = vec3f(1.0, look.roughness, 0.0);
    if (look.flags & HAS_ORM_MAP) != 0u {
        orm = textureSample(orm_map, linear_sampler, at).rgb;
    }
    return Surface(albedo, normal, orm.g, orm.b, orm.r, look.scatter.rgb, normal);
}

@fragment
fn skin(in: Fragment) -> @location(0) vec4f {
    let inward = step_inside(in.barycentric);
    return finish(spot_of(in, inward), painted(in, inward));
}

@fragment
fn exposed(in: Fragment) -> @location(0) vec4f {
    let inward = step_inside(in.barycentric);
    let rest_x = dpdx(in.rest);
    let rest_y = dpdy(in.rest);
    let inside = tissue(pulled(in.rest, inward), max(max(length(rest_x), length(rest_y)), 1e-9));

    // Tilt the normal by the slope, carried from the rest shape through the screen (Mikkelsen 2010).
    let normal = normalize(in.normal);
    let across_y = cross(dpdy(in.position), normal);
    let across_x = cross(normal, dpdx(in.position));
    let area = dot(dpdx(in.position), across_y);
    let tilt = (dot(inside.slope, rest_x) * across_y + dot(inside.slope, rest_y) * across_x) * sign(area);
    let bumpy = normalize(normal - tilt / max(abs(area), 1e-30));

    // Water lies in the hollows, and darkens what it wets. Bumps that are too small to see make it rough.
    let coat_normal = normalize(mix(bumpy, normal, COAT_SMOOTHING * look.wetness));
    let albedo = mix(inside.color, in.color.rgb, in.color.a) * (1.0 - WET_DARKENING * look.wetness);
    let roughness = mix(DRY_ROUGHNESS, WET_ROUGHNESS, look.wetness) + LOST_BUMP_ROUGHNESS * inside.lost_relief;
    return finish(spot_of(in, inward), Surface(albedo, bumpy, roughness, 0.0, 1.0, look.scatter.rgb, coat_normal));
}
