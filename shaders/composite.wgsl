// Lays the translucent parts over the rest of the picture, in linear light.

// sRGB-encoded.
@group(0) @binding(0) var behind: texture_2d<f32>;
// Linear, and multiplied by its alpha.
@group(0) @binding(1) var in_front: texture_2d<f32>;

@fragment
fn composite(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    let front = textureLoad(in_front, texel, 0);
    return encode(front.rgb + (1.0 - front.a) * decode(textureLoad(behind, texel, 0).rgb));
}
