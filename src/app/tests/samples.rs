//! Scenes and files that are small enough to keep the tests quick.

use std::path::{Path, PathBuf};

use super::driver::Driver;
use crate::mesh::{BoxBuilder, TetMesh};
use crate::scene::Scene;
use crate::sim::{Body, Material};
use crate::skin::Look;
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

/// That cube, with no floor to stop it falling.
pub fn cube_scene() -> Scene {
    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = None)
        .unwrap();
    scene.add(
        Body::new(cube(2), Material::default()).unwrap(),
        Look::default(),
    );
    scene
}

pub fn app_with_cube() -> Driver {
    Driver::new(cube_scene())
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
