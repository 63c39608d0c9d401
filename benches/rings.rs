//! The cost of a surface ring on the processor.

use std::collections::HashSet;
use std::sync::LazyLock;

use divan::Bencher;
use tetskin::glam::DVec3;
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::Ring;
use tetskin::{Body, Material, Overlay, Skin};

/// The fewest hops that put 10,000 vertices in the smoothing volume.
static DEPTH: LazyLock<u32> = LazyLock::new(|| {
    (10..100)
        .find(|&depth| smoothed_vertices(&limb(true, depth)) >= 10_000)
        .unwrap()
});

fn main() {
    println!(
        "{} welded vertices in the smoothing volume",
        smoothed_vertices(&limb(true, *DEPTH))
    );
    divan::main();
}

/// The number of welded vertices that have a weight in the smoothing volume.
fn smoothed_vertices(body: &Body) -> usize {
    let mut skin = Skin::default();
    skin.look.overlay = Some(Overlay::SmoothingVolume);
    let weighted = skin
        .rebuild(body)
        .iter()
        .filter(|vertex| vertex.color[..3] != Overlay::color(0.0));
    weighted
        .map(|vertex| vertex.rest.map(f32::to_bits))
        .collect::<HashSet<_>>()
        .len()
}

fn limb(refined: bool, depth: u32) -> Body {
    let mut limb = Body::new(
        CylinderBuilder::new(0.05, 0.3).build().unwrap(),
        Material::default(),
    )
    .unwrap();
    let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04);
    ring.detail = 1.4;
    ring.refine.enabled = refined;
    ring.refine.depth = depth;
    limb.add_ring(ring).unwrap();
    limb
}

fn rebuild(bencher: Bencher, body: &Body, threads: usize) {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap();
    let mut skin = Skin::default();
    skin.rebuild(body);
    // A skin whose body has not moved is not rebuilt.
    let moved = || {
        let mut moved = body.clone();
        moved.set_motion(DVec3::X, DVec3::ZERO);
        moved
    };
    bencher
        .with_inputs(moved)
        .bench_local_refs(|body| pool.install(|| skin.rebuild(body).len()));
}

/// The whole skin, with all the default stages.
#[divan::bench(args = [1, 2], sample_count = 300)]
fn refined(bencher: Bencher, threads: usize) {
    rebuild(bencher, &limb(true, *DEPTH), threads);
}

#[divan::bench(args = [1, 2], sample_count = 300)]
fn raw(bencher: Bencher, threads: usize) {
    rebuild(bencher, &limb(false, *DEPTH), threads);
}

/// What a cut or a change to the ring costs.
#[divan::bench(sample_count = 20)]
fn remade(bencher: Bencher) {
    let body = limb(true, *DEPTH);
    let mut skin = Skin::default();
    bencher.bench_local(|| {
        skin.look.roughness = 1.0 - skin.look.roughness * 0.9;
        skin.rebuild(&body).len()
    });
}
