// Lays the translucent parts over the rest of the picture, in linear light.

// sRGB-encoded, and then multiplied by its alpha, as the result is.
@group(0) @binding(0) var behind: texture_2d<f32>;
// Linear, and multiplied by its alpha.
@group(0) @binding(1) var in_front: texture_2d<f32>;

@fragment
fn composite(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    let front = textureLoad(in_front, texel, 0);
    let back = textureLoad(behind, texel, 0);
    let showing = (1.0 - front.a) * back.a;
    let alpha = front.a + showing;
    let light = front.rgb + showing * decode(back.rgb / max(back.a, 1e-6));
    return encode(light / max(alpha, 1e-6)) * alpha;
}
