// From a point of a body or a prop to its colour in the picture.

const VIEW_ALBEDO = 1u;
const VIEW_NORMALS = 2u;
const VIEW_CHECKER = 3u;

// A point of a triangle.
struct Spot {
    pixel: vec2f,
    position: vec3f,
    normal: vec3f,
    // At the pixel's centre.
    barycentric: vec3f,
    is_wired: bool,
}

// Redder as u grows and greener as v does, so a flip or a seam shows.
fn checker(uv: vec2f) -> vec3f {
    let squares = uv * 12.0;
    let wave = clamp((abs(fract(squares * 0.5 + 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(squares) + 1e-6), vec2f(-1.0), vec2f(1.0));
    return (0.55 + 0.35 * wave.x * wave.y) * vec3f(0.25 + 0.75 * fract(uv), 0.6);
}

// The normal, tilted by a normal map's vector. MikkTSpace's maps are made for the normal and the
// tangent just as they are interpolated, so neither may be normalised first.
fn tilted(normal: vec3f, tangent: vec4f, tilt: vec3f) -> vec3f {
    let bitangent = tangent.w * cross(normal, tangent.xyz);
    return normalize(tilt.x * tangent.xyz + tilt.y * bitangent + tilt.z * normal);
}

// The share of the sky that neither other flesh nor the floor hides from a point.
fn open_sky(spot: Spot, normal: vec3f) -> f32 {
    let near_floor = f32(frame_has(HAS_FLOOR)) * (1.0 - saturate(2.5 * map_point(frame.underside, spot.position).z));
    let over_floor = 1.0 - near_floor * near_floor * saturate(0.4 - 0.5 * normal.y);
    return over_floor * textureSampleLevel(occlusion_of_picture, smooth_sampler, spot.pixel / frame.size, 0.0).r;
}

fn finish(spot: Spot, surface: Surface) -> vec4f {
    let edges = spot.barycentric / (fwidth(spot.barycentric) + 1e-6);
    let wire = f32(frame_has(HAS_WIREFRAME) || spot.is_wired) * saturate(1.1 - min(edges.x, min(edges.y, edges.z)));
    let normal = normalize(spot.normal);
    let roughness = filtered_roughness(surface.roughness, surface.coat_normal);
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
            lit.roughness = roughness;
            lit.occlusion *= open_sky(spot, normal);
            let sun = sunlight(spot.position, normal, 2.0, select(3u, 8u, frame_has(IS_FINE)));
            color = develop(shade(lit, spot.position, sun, scattered_sunlight(spot.position, normal, surface.scatter)));
        }
    }
    return mix(color, vec4f(0.04, 0.04, 0.05, 1.0), 0.85 * wire);
}
