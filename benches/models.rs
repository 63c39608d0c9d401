//! Meshing and baking. It takes the textured model that `TETSKIN_MODEL` names, or else the watermelon, and
//! bakes it onto the tet mesh that `TETSKIN_MESH` names, or else onto its own.

use std::sync::LazyLock;
use std::{env, fmt};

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

/// One line of the results.
#[derive(Clone, Copy)]
struct BakeCase {
    resolution: u32,
    threads: usize,
}

impl fmt::Display for BakeCase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.resolution, self.threads)
    }
}

/// The app previews at 320, and leaves a core for its frames.
const BAKE_CASES: [BakeCase; 4] = [
    BakeCase {
        resolution: 320,
        threads: 1,
    },
    BakeCase {
        resolution: 320,
        threads: 2,
    },
    BakeCase {
        resolution: 1024,
        threads: 1,
    },
    BakeCase {
        resolution: 1024,
        threads: 2,
    },
];

#[divan::bench(args = BAKE_CASES, sample_count = 9)]
fn bake_at_resolution_on_threads(bencher: divan::Bencher, case: BakeCase) {
    let mesh = env::var_os("TETSKIN_MESH")
        .map_or_else(|| meshed(10_000), |path| io::load_tets(path).unwrap());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(case.threads)
        .build()
        .unwrap();
    let mut options = bake::Options::default();
    options.layout.resolution = case.resolution;
    bencher.bench(|| pool.install(|| bake::bake(&mesh, &MODEL, &options).unwrap()));
}

fn main() {
    divan::main();
}
