// A body's depth alone, as the sun sees it, as the floor does, and as the eye does.

@vertex
fn from_sun(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return frame.sun * place(position);
}

@vertex
fn from_eye(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return seen_from_eye(place(position));
}

@vertex
fn from_floor(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return frame.underside * place(position);
}
