// A body's depth alone, as the sun sees it and as the floor does.

@vertex
fn from_sun(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return frame.sun * place(position);
}

@vertex
fn from_floor(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return frame.underside * place(position);
}
