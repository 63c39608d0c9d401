//! The cost of a surface ring on the processor.

use divan::Bencher;
use tetskin::glam::DVec3;
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::Ring;
use tetskin::{Body, Material, Overlay, Skin};

fn main() {
    let mut skin = Skin::default();
    skin.look.overlay = Some(Overlay::SmoothingVolume);
    let is_weighed = |vertex: &&tetskin::Vertex| vertex.color[..3] != Overlay::color(0.0);
    let weighed = skin.rebuild(&limb(true)).iter().filter(is_weighed).map(|vertex| vertex.rest.map(f32::to_bits));
    println!("{} welded vertices in the smoothing volume", weighed.collect::<std::collections::HashSet<_>>().len());
    divan::main();
}

fn limb(refined: bool) -> Body {
    let mut limb = Body::new(CylinderBuilder::new(0.05, 0.3).build().unwrap(), Material::default()).unwrap();
    let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], 0.04);
    (ring.detail, ring.refine.enabled) = (1.25, refined);
    limb.add_ring(ring).unwrap();
    limb
}

fn rebuild(bencher: Bencher, body: &Body, threads: usize) {
    let (pool, mut skin) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Skin::default());
    skin.rebuild(body);
    // A skin whose body has not moved is not rebuilt.
    let moved = || {
        let mut moved = body.clone();
        moved.set_motion(DVec3::X, DVec3::ZERO);
        moved
    };
    bencher.with_inputs(moved).bench_local_refs(|body| pool.install(|| skin.rebuild(body).len()));
}

/// The whole skin, with all the default stages.
#[divan::bench(args = [1, 2], sample_count = 300)]
fn refined(bencher: Bencher, threads: usize) {
    rebuild(bencher, &limb(true), threads);
}

#[divan::bench(args = [1, 2], sample_count = 300)]
fn raw(bencher: Bencher, threads: usize) {
    rebuild(bencher, &limb(false), threads);
}

/// What a cut or a change to the ring costs.
#[divan::bench(sample_count = 20)]
fn remade(bencher: Bencher) {
    let (body, mut skin) = (limb(true), Skin::default());
    bencher.bench_local(|| {
        skin.look.roughness = 1.0 - skin.look.roughness * 0.9;
        skin.rebuild(&body).len()
    });
}
