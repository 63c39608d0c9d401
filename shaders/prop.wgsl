// A prop's triangles, in the picture and in the shadow maps.

// How much nearer the eye each layer is drawn, as a share of its distance. It is more than the
// rounding of depths, even on OpenGL, and about a tenth of a pixel's width.
const LAYER_LIFT = 1e-4;
// Rounding matters more where a surface is seen at a slant, so the lift grows, down to this cosine.
const MIN_LIFT_COSINE = 0.1;

// Each map has its own UVs, and they come two to a vector.
struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) albedo_normal: vec4f,
    @location(5) occlusion_roughness: vec4f,
    @location(6) metal_alpha: vec4f,
}

// edges.wgsl says why values are interpolated in two ways.
struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) tangent: vec4f,
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    @location(4) albedo_normal: vec4f,
    @location(5) occlusion_roughness: vec4f,
    @location(6) metal_alpha: vec4f,
    @location(7) barycentric: vec3f,
}

fn projected(in: Corner, index: u32, projection: mat4x4f) -> Fragment {
    let position = (material.placement * vec4f(in.position, 1.0)).xyz - frame.origin.xyz;
    // The placement scales alike on every axis, and directions must keep their lengths.
    let scale = length(material.placement[0].xyz);
    let normal = (material.placement * vec4f(in.normal, 0.0)).xyz / scale;
    let tangent = vec4f((material.placement * vec4f(in.tangent.xyz, 0.0)).xyz / scale, in.tangent.w);
    return Fragment(
        projection * vec4f(position, 1.0),
        position, normal, tangent, in.color, in.albedo_normal, in.occlusion_roughness, in.metal_alpha,
        select(weights_of(index), vec3f(1.0 / 3.0), has_flag(SHARES_VERTICES)),
    );
}

@vertex
fn corner(in: Corner, @builtin(vertex_index) index: u32) -> Fragment {
    var out = projected(in, index, frame.camera);
    // Only the depth changes, so that a decal stays where it is in the picture.
    let to_eye = frame.eye.xyz - out.position;
    let cosine = abs(dot(out.normal, to_eye)) / max(length(out.normal) * length(to_eye), 1e-30);
    out.clip.z *= 1.0 + LAYER_LIFT * material.layer / max(cosine, MIN_LIFT_COSINE);
    return out;
}

@vertex
fn from_sun(in: Corner) -> Fragment {
    return projected(in, 0u, frame.sun);
}

@vertex
fn from_floor(in: Corner) -> Fragment {
    return projected(in, 0u, frame.underside);
}

@vertex
fn from_eye(in: Corner) -> Fragment {
    var out = projected(in, 0u, frame.camera);
    out.clip = seen_from_eye(vec4f(out.position, 1.0));
    return out;
}

// The colour in linear light, and the alpha.
fn base_color(in: Fragment, inward: vec2f) -> vec4f {
    var color = in.color;
    if has_map(ALBEDO) {
        let texel = sample_map(ALBEDO, albedo_map, albedo_sampler, in.albedo_normal.xy, inward);
        let divided = vec4f(saturate(texel.rgb / max(texel.a, 1e-4)), texel.a);
        color *= select(vec4f(texel.rgb, 1.0), divided, has_flag(IS_PREMULTIPLIED));
    }
    if has_map(ALPHA) {
        let texel = sample_map(ALPHA, alpha_map, alpha_sampler, in.metal_alpha.zw, inward);
        color.a *= dot(texel, material.alpha_channel);
    }
    return color;
}

// The share of what is behind that an alpha hides.
fn coverage(alpha: f32) -> f32 {
    return select(f32(alpha >= material.cutoff), saturate(alpha), has_flag(IS_BLENDED));
}

fn occlusion_roughness_metal(in: Fragment, inward: vec2f) -> vec3f {
    var shares = vec3f(1.0);
    if has_map(OCCLUSION) {
        let texel = sample_map(OCCLUSION, occlusion_map, occlusion_sampler, in.occlusion_roughness.xy, inward);
        shares.x = dot(texel, material.occlusion_channel);
    }
    if has_map(ROUGHNESS) {
        let texel = sample_map(ROUGHNESS, roughness_map, roughness_sampler, in.occlusion_roughness.zw, inward);
        shares.y = dot(texel, material.roughness_channel);
    }
    if has_map(METAL) {
        let texel = sample_map(METAL, metal_map, metal_sampler, in.metal_alpha.xy, inward);
        shares.z = dot(texel, material.metal_channel);
    }
    return saturate(mix(material.orm_low, material.orm_high, shares));
}

// The colour in the picture, sRGB-encoded, and the alpha.
fn painted(in: Fragment) -> vec4f {
    let inward = step_inside(in.barycentric);
    let base = base_color(in, inward);
    let uv = vec2f(in.albedo_normal.x, 1.0 - in.albedo_normal.y);
    let albedo = select(base.rgb, checker(uv), frame.view == VIEW_CHECKER);
    var normal = normalize(in.normal);
    if has_map(NORMAL) {
        let texel = sample_map(NORMAL, normal_map, normal_sampler, in.albedo_normal.zw, inward);
        let tilt = (2.0 * texel.xyz - 1.0) * vec3f(vec2f(material.normal_strength), 1.0);
        normal = tilted(in.normal, in.tangent, tilt);
    }
    let orm = occlusion_roughness_metal(in, inward);
    let spot = Spot(in.clip.xy, pulled(in.position, inward), in.normal, in.barycentric, has_flag(IS_WIRED));
    return vec4f(finish(spot, Surface(albedo, normal, orm.g, orm.b, orm.r, material.scatter.rgb, normal)).rgb, base.a);
}

@fragment
fn opaque(in: Fragment) -> @location(0) vec4f {
    return vec4f(painted(in).rgb, 1.0);
}

// Only what hides all that is behind it.
@fragment
fn cut_out(in: Fragment) -> @location(0) vec4f {
    let color = painted(in);
    if color.a < material.cutoff {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

// What `cut_out` leaves of a blended part, in linear light.
@fragment
fn translucent(in: Fragment) -> @location(0) vec4f {
    let color = painted(in);
    return vec4f(decode(saturate(color.rgb)), coverage(color.a) * f32(color.a < material.cutoff));
}

// Clear where it faces the eye, so that what it lies over still shows, and blue at its outline.
@fragment
fn ghost(in: Fragment) -> @location(0) vec4f {
    let color = painted(in);
    let rim = pow(1.0 - saturate(dot(normalize(in.normal), normalize(frame.eye.xyz - in.position))), 2.0);
    let ghostly = mix(vec4f(color.rgb, 0.4), vec4f(0.35, 0.75, 1.0, 0.95), rim);
    return vec4f(ghostly.rgb, ghostly.a * coverage(color.a));
}

// A shadow map has only depths, so a part covers a share of its texels. The shadow's blur evens them out.
@fragment
fn cut_out_shadow(in: Fragment) {
    if coverage(base_color(in, vec2f(0.0)).a) < dither(vec2u(in.clip.xy)) {
        discard;
    }
}
