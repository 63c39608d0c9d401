// Keeping interpolated values within their triangle.
//
// With MSAA, a pixel's centre can be outside a triangle that covers some of its samples, and a value
// that is extrapolated to there can be anything. Most values are therefore interpolated at the
// centroid of the covered samples. But derivatives need evenly spaced points, so a value that has
// them taken is interpolated at the centre, and is then pulled back into the triangle.

// A pulled point has this much of each corner, so that rounding cannot leave it outside.
const MIN_WEIGHT = 1e-4;

// The barycentric weights of a vertex, where triangles are three in a row.
fn weights_of(index: u32) -> vec3f {
    return vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u));
}

// The step, in pixels, from a pixel's centre into its triangle. It is zero if the centre is inside.
fn step_inside(weights: vec3f) -> vec2f {
    let clamped = max(weights, vec3f(MIN_WEIGHT));
    let change = (clamped / (clamped.x + clamped.y + clamped.z) - weights).xy;
    let dx = dpdx(weights.xy);
    let dy = dpdy(weights.xy);
    let determinant = dx.x * dy.y - dx.y * dy.x;
    let solved = vec2f(change.x * dy.y - change.y * dy.x, dx.x * change.y - dx.y * change.x) / determinant;
    return select(vec2f(0.0), solved, any(weights < vec3f(0.0)) && abs(determinant) > 1e-20);
}

fn pulled(value: vec3f, inward: vec2f) -> vec3f {
    return value + inward.x * dpdx(value) + inward.y * dpdy(value);
}

// Where to sample an image of this size. Only a texel that is drawn as a flat square has a sharp edge
// to stray over. Any other filter already blends all that is within half a pixel.
fn pulled_uv(uv: vec2f, inward: vec2f, size: vec2u, is_nearest: bool) -> vec2f {
    let is_magnified = all(fwidth(uv) * vec2f(size) < vec2f(1.0));
    return select(uv, pulled(vec3f(uv, 0.0), inward).xy, is_nearest && is_magnified);
}
