//! Meshing and baking. It takes the textured model that `TETSKIN_MODEL` names, or else the watermelon, and
//! bakes it onto the tet mesh that `TETSKIN_MESH` names, or else onto its own.

use std::env;
use std::sync::LazyLock;

use tetskin::{Scene, Surface, TetMesh, bake, io, meshing};

static MODEL: LazyLock<Surface> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let melon = folder.path().join("melon.obj");
    Scene::open("watermelon").unwrap().export(&melon).unwrap();
    io::load_surface(env::var_os("TETSKIN_MODEL").map_or(melon, Into::into)).unwrap()
});

fn meshed(tets: usize) -> TetMesh {
    meshing::tetrahedralize(&MODEL, &meshing::Options::with_tets(tets))
        .unwrap()
        .mesh
}

#[divan::bench(args = [10_000, 100_000], sample_count = 7)]
fn tetrahedralize(bencher: divan::Bencher, tets: usize) {
    LazyLock::force(&MODEL);
    bencher.bench(|| meshed(tets));
}

/// The app previews at 320, and leaves a core for its frames.
#[divan::bench(args = [(320, 1), (320, 2), (1024, 1), (1024, 2)], sample_count = 9)]
fn bake_at_resolution_on_threads(bencher: divan::Bencher, (resolution, threads): (u32, usize)) {
    let mesh = env::var_os("TETSKIN_MESH")
        .map_or_else(|| meshed(10_000), |path| io::load_tets(path).unwrap());
    let (pool, mut options) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap(),
        bake::Options::default(),
    );
    options.layout.resolution = resolution;
    bencher.bench(|| pool.install(|| bake::bake(&mesh, &MODEL, &options).unwrap()));
}

fn main() {
    divan::main();
}
