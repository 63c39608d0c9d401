//! The cost of a step. An item is one tet for one substep, so 100 Mitem/s is 10 ns.

use divan::Bencher;
use divan::counter::ItemsCount;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, Material, Simd, Skin, World};

const SUBSTEPS: u32 = 40;

fn main() {
    divan::main();
}

/// 104,448 tets.
fn beam() -> Body {
    let mesh = BoxBuilder::new([0.425, 0.1, 0.1]).cells([68, 16, 16]).build().unwrap();
    let mut body = Body::new(mesh, Material::default()).unwrap();
    body.pin_where(|p| p.x < -0.212);
    body
}

fn step(bencher: Bencher, simd: Simd, threads: usize) {
    let (mut world, body) = (World::default(), beam());
    let items = ItemsCount::new(body.mesh().tet_count() * SUBSTEPS as usize);
    world.add(body);
    world
        .configure(|settings| (settings.ground, settings.substeps, settings.simd) = (Some(-0.2), Some(SUBSTEPS), simd))
        .unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    bencher.counter(items).bench_local(|| pool.install(|| world.step()));
}

#[divan::bench(args = Simd::available().into_iter().map(Simd::name), sample_count = 40)]
fn one_thread(bencher: Bencher, name: &str) {
    step(bencher, Simd::available().into_iter().find(|simd| simd.name() == name).unwrap(), 1);
}

#[divan::bench(sample_count = 40)]
fn two_threads(bencher: Bencher) {
    step(bencher, Simd::default(), 2);
}

#[divan::bench]
fn rebuild_skin(bencher: Bencher) {
    let (body, mut skin) = (beam(), Skin::default());
    skin.rebuild(&body);
    bencher.bench_local(|| skin.rebuild(&body).len());
}
