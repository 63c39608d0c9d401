//! Scenes and files that are small enough to keep the tests quick.

use std::path::{Path, PathBuf};

use super::driver::Driver;
use crate::io;
use crate::mesh::{BoxBuilder, TetMesh};
use crate::surface::Texture;

/// A cube of 0.2 m about the origin, with the whole texture on each side.
const CUBE_OBJ: &str = "\
v -.1 -.1 -.1\nv .1 -.1 -.1\nv .1 .1 -.1\nv -.1 .1 -.1
v -.1 -.1 .1\nv .1 -.1 .1\nv .1 .1 .1\nv -.1 .1 .1
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
f 4/1 3/2 2/3 1/4\nf 5/1 6/2 7/3 8/4\nf 1/1 2/2 6/3 5/4
f 2/1 3/2 7/3 6/4\nf 3/1 4/2 8/3 7/4\nf 4/1 1/2 5/3 8/4
";

/// The same cube, as tets.
pub fn cube(cells: u32) -> TetMesh {
    BoxBuilder::new([0.2; 3]).cells([cells; 3]).build().unwrap()
}

/// That cube as a scene, with no floor to stop it falling.
pub const CUBE: &str = "
[world]
ground = false
[[body]]
name = 'cube'
mesh = 'builtin:box'
sides = [0.2, 0.2, 0.2]
tets = 100
position = [0, -0.1, 0]
";

/// A slab on the floor that is pinned by its base, and seen from above and in front. Its top is at y = 0.04.
pub const SLAB: &str = "
[camera]
eye = [0, 0.3, 0.2]
target = [0, 0.02, 0]
[[body]]
name = 'slab'
mesh = 'builtin:box'
sides = [0.12, 0.04, 0.08]
tets = 400
young = 2e4
[[body.pin]]
name = 'base'
min = [-1, -1, -1]
max = [1, 0.001, 1]
";

/// One table of every kind.
pub const EVERYTHING: &str = "
[world]
substeps = 4
[camera]
eye = [0, 0.3, 0.2]
target = [0, 0.02, 0]
[[body]]
name = 'slab'
mesh = 'builtin:box'
sides = [0.12, 0.04, 0.08]
tets = 150
layer = [{ color = '#aa3344', thickness = 0.01 }]
region = [{ name = 'lump', shape = 'sphere', radius = 0.015, position = [0.02, 0.02, 0], young = 2e5 }]
pin = [{ name = 'base', min = [-1, -1, -1], max = [1, 0.001, 1] }]
force = [{ name = 'push', force = [0.1, 0, 0], at = [0, 0.04, 0], radius = 0.05 }]
[[collider]]
name = 'ball'
shape = 'sphere'
radius = 0.01
position = [0, 0.051, 0]
path = [[0, 0, 0, 0], [20, 0, -0.005, 0]]
[[noise]]
name = 'wind'
[[ring]]
name = 'band'
position = [-0.03, 0.02, 0]
axis = [1, 0, 0]
radius = 0.04
detail = 0
[[prop]]
name = 'dish'
mesh = 'builtin:bowl'
position = [1, 0, 0]
[[cut]]
name = 'slice'
frame = 1
blade = [[0.045, -1, -1], [0.045, 1, -1], [0.045, 1, 1], [0.045, -1, 1]]
[[tie]]
name = 'thread'
from = { body = 0, rest = [-0.05, 0.04, 0] }
to = { at = [-0.05, 0.1, 0] }
[[grab]]
name = 'hand'
rest = [0, 0.04, 0.03]
radius = 0.02
velocity = [0, 0.05, 0]
";

/// What the outliner lists.
pub fn names_in(app: &Driver) -> Vec<String> {
    let session = app.session();
    session
        .setup()
        .entries()
        .map(|(id, _)| session.label(id))
        .collect()
}

pub fn app_with_cube() -> Driver {
    Driver::new(CUBE)
}

/// Writes the cube's tets, and opens them.
pub fn app_with_cube_file(folder: &Path) -> Driver {
    let path = folder.join("cube.vtu");
    io::save_tets(&cube(2), &path).unwrap();
    Driver::opening(&path)
}

pub fn write_model(folder: &Path) -> PathBuf {
    let path = folder.join("model.obj");
    std::fs::write(&path, CUBE_OBJ).unwrap();
    path
}

/// Writes a picture of 2 by 2 texels.
pub fn write_picture(folder: &Path) -> PathBuf {
    let path = folder.join("picture.png");
    let picture = Texture::from_rgba(2, 2, [200, 40, 40, 255].repeat(4)).unwrap();
    picture.save_png(&path).unwrap();
    path
}
