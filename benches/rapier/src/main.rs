//! tetskin and Rapier in one run and on one thread. Give a file's name for a plot in SVG.

mod engines;
mod plot;
mod trials;

use std::time::Instant;

use engines::{Engine, Mesh, Method, Rapier, Tetskin, beam};
use tetskin::Element;
use trials::{FRAMES, Series, Trial};

fn main() -> std::io::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    pool.install(substep);
    let all = pool.install(trials::run_all);
    pool.install(|| {
        println!("\nWithin 5%, and still so with more work:");
        compare(&all, Series::first_converged);
        println!("\nWithin 5%, if only because too little work makes up for locking:");
        compare(&all, Series::first_accurate);
    });
    if let Some(path) = std::env::args().nth(1) {
        std::fs::write(path, plot::svg(&all))?;
    }
    Ok(())
}

fn time(engine: &mut dyn Engine) -> f64 {
    let start = Instant::now();
    engine.step();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The engines take turns, so that other load on the machine falls on all alike.
fn substep() {
    const SUBSTEPS: u32 = 20;
    let beam = beam(Mesh::Regular(16));
    let mut ours = [Element::Linear, Element::Smoothed]
        .map(|element| Tetskin::new(&beam, element, Some(SUBSTEPS)));
    let mut theirs = Rapier::new(&beam, Method::EdgesAndVolumes, SUBSTEPS);
    let mut our_times = [Vec::new(), Vec::new()];
    let mut their_times = Vec::new();
    for _ in 0..15 {
        for (engine, times) in ours.iter_mut().zip(&mut our_times) {
            times.push(median((0..5).map(|_| time(engine)).collect()));
        }
        their_times.push(time(&mut theirs));
    }
    let tets = beam.mesh().tet_count();
    let nanoseconds = |times| median(times) * 1e6 / f64::from(SUBSTEPS) / tets as f64;
    let [linear, smoothed] = our_times.map(nanoseconds);
    let theirs = nanoseconds(their_times);
    println!("{tets} tets, ns a tet and substep:");
    println!("linear {linear:.2}");
    println!("smoothed {smoothed:.2}, or {:.2} times", smoothed / linear);
    println!("Rapier {theirs:.1}, or {:.1} times\n", theirs / linear);
}

/// Runs the chosen trial of each series again, in turns, and lists them by cost.
fn compare(all: &[Series], choose: fn(&Series) -> Option<&Trial>) {
    struct Run {
        name: String,
        engine: Box<dyn Engine>,
        times: Vec<f64>,
    }
    let run_of = |series: &Series| {
        let setting = choose(series)?.setting;
        Some(Run {
            name: format!("{}, {setting}", series.name),
            engine: setting.engine(&series.beam),
            times: Vec::new(),
        })
    };
    let mut runs: Vec<_> = all.iter().filter_map(run_of).collect();
    // Only the second of two steps counts, since the first finds another turn's data in the caches.
    for _ in 0..FRAMES / 2 {
        for run in &mut runs {
            run.engine.step();
            run.times.push(time(&mut *run.engine));
        }
    }
    let mut costs: Vec<_> = runs
        .into_iter()
        .map(|run| (median(run.times), run.name))
        .collect();
    costs.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    for (cost, name) in &costs {
        let (cheapest, _) = costs[0];
        println!("{name:56} {cost:8.3} ms {:8.1} times", cost / cheapest);
    }
}
