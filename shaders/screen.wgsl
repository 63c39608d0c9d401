// What the passes that draw a picture share with the one that hands it over.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
}

// One triangle over the whole target.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4f(corner, 0.0, 1.0), corner);
}

// The sRGB transfer curve, from linear to encoded. The picture is not of an sRGB format, because
// OpenGL cannot view one as the plain kind that egui needs.
fn encode(linear: vec3f) -> vec4f {
    let curve = 1.055 * pow(max(linear, vec3f(0.0)), vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curve, linear * 12.92, linear <= vec3f(0.0031308)), 1.0);
}

// The inverse of `encode`.
fn decode(encoded: vec3f) -> vec3f {
    let curve = pow((encoded + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}
