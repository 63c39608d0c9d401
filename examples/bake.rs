//! Bakes a model onto a coarse mesh of it, and draws the two side by side in `bake.png`.
//! Name a textured model, or it takes the watermelon.

use tetskin::glam::{DAffine3, DVec3};
use tetskin::render::Renderer;
use tetskin::{Body, Camera, Look, Material, Scene, bake, io, meshing};

fn main() -> tetskin::Result<()> {
    let mut original = match std::env::args_os().nth(1) {
        Some(path) => io::load_surface(path)?,
        None => {
            Scene::open("watermelon")?.export("melon.obj")?;
            io::load_surface("melon.obj")?
        }
    };

    // Fill the model with tets, and bake its look onto their skin.
    let mesh = meshing::tetrahedralize(&original, &meshing::Options::with_tets(2000))?.mesh;
    let baked = bake::bake(&mesh, &original, &bake::Options::default())?;
    println!("{baked}.");

    // Stand the baked body on the ground.
    let bounds = mesh.bounds();
    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = Some(bounds.min.y))?;
    let body = scene.add(Body::new(mesh, Material::default())?, Look::default());
    scene.assign(body, &baked.texturing)?;

    // Show the original to its left.
    let aside = DVec3::NEG_X * 1.2 * bounds.size().x;
    original.transform(DAffine3::from_translation(aside))?;
    scene.show(&original);

    let middle = scene.bounds().center();
    let eye = middle + DVec3::new(0.0, 0.5, 1.3) * scene.bounds().size().length();
    scene.camera = Some(Camera::new(eye, middle));
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("bake.png")
}
