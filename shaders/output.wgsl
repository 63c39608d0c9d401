// Copies a finished picture, which is sRGB-encoded, into a texture of the caller's.

@group(0) @binding(0) var picture: texture_2d<f32>;

fn light_at(texel: vec2i) -> vec3f {
    return decode(textureLoad(picture, texel, 0).rgb);
}

// The mean of a pixel's four texels in a picture of twice the size, in linear light.
fn mean_light(pixel: vec2i) -> vec3f {
    let first = 2 * pixel;
    let upper = light_at(first) + light_at(first + vec2i(1, 0));
    let lower = light_at(first + vec2i(0, 1)) + light_at(first + vec2i(1, 1));
    return (upper + lower) / 4.0;
}

@fragment
fn copy_encoded(pixel: Pixel) -> @location(0) vec4f {
    return textureLoad(picture, vec2i(pixel.clip.xy), 0);
}

@fragment
fn copy_linear(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(light_at(vec2i(pixel.clip.xy)), 1.0);
}

@fragment
fn halve_encoded(pixel: Pixel) -> @location(0) vec4f {
    return encode(mean_light(vec2i(pixel.clip.xy)));
}

@fragment
fn halve_linear(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(mean_light(vec2i(pixel.clip.xy)), 1.0);
}
