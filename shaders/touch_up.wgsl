// The last passes over a picture: smoothing its jagged edges, and outlining what is selected.

@group(1) @binding(0) var selection_depths: texture_2d<f32>;
@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var picture_sampler: sampler;

// An edge with less contrast than this shows no steps.
const MIN_CONTRAST = 0.09;
// In pixels: the longest step that is smoothed.
const MAX_SPAN = 8.0;
const OUTLINE = vec3f(1.0, 0.66, 0.18);
// In texels of the selection's map.
const OUTLINE_WIDTH = 2;

fn brightness(color: vec4f) -> f32 {
    return dot(color.rgb, vec3f(0.3, 0.59, 0.11));
}

fn color_at(place: vec2f) -> vec4f {
    return textureSampleLevel(picture, picture_sampler, place / frame.size, 0.0);
}

fn brightness_at(texel: vec2i) -> f32 {
    return brightness(textureLoad(picture, clamp(texel, vec2i(0), vec2i(frame.size) - 1), 0));
}

// Blurs each edge along its own length (after Lottes 2009).
@fragment
fn smooth_edges(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    let own = textureLoad(picture, texel, 0);
    let corners = vec4f(
        brightness_at(texel + vec2i(-1, -1)), brightness_at(texel + vec2i(1, -1)),
        brightness_at(texel + vec2i(-1, 1)), brightness_at(texel + vec2i(1, 1)),
    );
    let darkest = min(brightness(own), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    let brightest = max(brightness(own), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if brightest - darkest < MIN_CONTRAST {
        return own;
    }
    let slope = vec2f(dot(corners, vec4f(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)));
    let along = vec2f(slope.y, -slope.x) / (min(abs(slope.x), abs(slope.y)) + 0.1 * (brightest - darkest));
    let span = clamp(along, vec2f(-MAX_SPAN), vec2f(MAX_SPAN));
    let near = (color_at(pixel.clip.xy - span / 6.0) + color_at(pixel.clip.xy + span / 6.0)) / 2.0;
    let far = (color_at(pixel.clip.xy - span / 2.0) + color_at(pixel.clip.xy + span / 2.0)) / 2.0;
    let wide = (near + far) / 2.0;
    // The longer blur may have run on to something else.
    return select(wide, near, brightness(wide) < darkest || brightness(wide) > brightest);
}

fn is_selected(texel: vec2i) -> f32 {
    let last = vec2i(textureDimensions(selection_depths)) - 1;
    return f32(textureLoad(selection_depths, clamp(texel, vec2i(0), last), 0).r < 1.0);
}

@fragment
fn outline(pixel: Pixel) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy * vec2f(textureDimensions(selection_depths)) / frame.size);
    let sides = is_selected(texel + vec2i(OUTLINE_WIDTH, 0)) + is_selected(texel - vec2i(OUTLINE_WIDTH, 0));
    let ends = is_selected(texel + vec2i(0, OUTLINE_WIDTH)) + is_selected(texel - vec2i(0, OUTLINE_WIDTH));
    return vec4f(OUTLINE, saturate(0.75 * (sides + ends)) * (1.0 - is_selected(texel)));
}
