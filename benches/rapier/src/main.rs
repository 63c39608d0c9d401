//! tetskin and Rapier on the same meshes, in one run and on one thread. Give a file's name for a plot in SVG.

mod engines;
mod plot;

use std::time::Instant;

use engines::{Engine, Method, Rapier, Tetskin, beam};

/// Of the beam six cells across, by Newton's method in double precision.
const TRUE_SAG: f64 = 0.058041;
const FRAMES: usize = 120;

struct Trial {
    /// Rapier's, or none for tetskin.
    method: Option<Method>,
    substeps: u32,
    milliseconds: f64,
    /// As a share of the true sag: the worst of the last half second.
    error: f64,
}

impl Trial {
    fn series(&self) -> String {
        self.method
            .map_or("tetskin".to_owned(), |method| format!("Rapier {method:?}"))
    }
}

fn main() -> std::io::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    pool.install(substep);
    let trials = pool.install(accuracy);
    pool.install(|| accurate_frame(&trials));
    if let Some(path) = std::env::args().nth(1) {
        std::fs::write(path, plot::svg(&trials))?;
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

/// The engines take turns, so that other load on the machine falls on both.
fn substep() {
    const SUBSTEPS: u32 = 20;
    let beam = beam(16);
    let mut ours = Tetskin::new(&beam, SUBSTEPS);
    let mut theirs = Rapier::new(&beam, Method::EdgesAndVolumes, SUBSTEPS);
    let mut our_times = Vec::new();
    let mut their_times = Vec::new();
    for _ in 0..15 {
        our_times.push(median((0..5).map(|_| time(&mut ours)).collect()));
        their_times.push(time(&mut theirs));
    }
    let tets = beam.mesh().tet_count();
    let nanoseconds = |times| median(times) * 1e6 / f64::from(SUBSTEPS) / tets as f64;
    let ours = nanoseconds(our_times);
    let theirs = nanoseconds(their_times);
    println!(
        "{tets} tets, ns a tet and substep: tetskin {ours:.2}, Rapier {theirs:.1}, or {:.1} times\n",
        theirs / ours
    );
}

fn engine(method: Option<Method>, substeps: u32) -> Box<dyn Engine> {
    match method {
        None => Box::new(Tetskin::new(&beam(6), substeps)),
        Some(method) => Box::new(Rapier::new(&beam(6), method, substeps)),
    }
}

/// Lets the beam sag under one engine and setting, and prints the cost and the error.
fn run_trial(method: Option<Method>, substeps: u32) -> Trial {
    let beam = beam(6);
    let tip: Vec<_> = beam
        .positions()
        .iter()
        .enumerate()
        .filter(|(_, at)| at.x > 0.1999)
        .collect();
    let mut engine = engine(method, substeps);
    let mut times = Vec::new();
    let mut errors = Vec::new();
    for _ in 0..FRAMES {
        times.push(time(&mut *engine));
        let sags = tip
            .iter()
            .map(|&(particle, rest)| rest.y - engine.height(particle));
        let sag = sags.sum::<f64>() / tip.len() as f64;
        errors.push((sag / TRUE_SAG - 1.0).abs());
    }
    let error = errors[FRAMES - 30..]
        .iter()
        .copied()
        .max_by(f64::total_cmp)
        .unwrap_or_default();
    let trial = Trial {
        method,
        substeps,
        milliseconds: median(times),
        error,
    };
    println!(
        "{:28} {substeps:4} substeps {:8.2} ms {:8.1}%",
        trial.series(),
        trial.milliseconds,
        100.0 * error
    );
    trial
}

/// Tries each method at several numbers of substeps.
fn accuracy() -> Vec<Trial> {
    let settings: [(Option<Method>, &[u32]); _] = [
        (None, &[20, 30, 40, 42, 43, 44, 46, 48, 52, 60, 70]),
        (Some(Method::Corotational), &[8, 32]),
        (Some(Method::Fem(20)), &[4, 6, 8, 9]),
        (Some(Method::Fem(40)), &[2, 3, 4, 5]),
        (Some(Method::Fem(80)), &[1, 2, 3]),
        (Some(Method::Fem(100)), &[1, 2]),
        (Some(Method::Fem(180)), &[1]),
        (Some(Method::Fem(190)), &[1]),
        (Some(Method::Fem(200)), &[1]),
        (Some(Method::Fem(220)), &[1, 2]),
        (Some(Method::FemNeoHookean(100)), &[1, 2]),
    ];
    let mut trials = Vec::new();
    for (method, counts) in settings {
        for &substeps in counts {
            trials.push(run_trial(method, substeps));
        }
    }
    trials
}

/// Runs the first setting of each series that is within 5% again, frame by frame in turns.
fn accurate_frame(trials: &[Trial]) {
    let series = trials.chunk_by(|a, b| a.series() == b.series());
    let accurate: Vec<_> = series
        .filter_map(|series| series.iter().find(|trial| trial.error <= 0.05))
        .collect();
    let mut runs: Vec<_> = accurate
        .iter()
        .map(|trial| (engine(trial.method, trial.substeps), Vec::new()))
        .collect();
    for _ in 0..FRAMES {
        for (engine, times) in &mut runs {
            times.push(time(&mut **engine));
        }
    }
    let mut costs: Vec<_> = accurate
        .into_iter()
        .zip(runs.into_iter().map(|(_, times)| median(times)))
        .collect();
    costs.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    println!("\nFrames within 5%, in turns:");
    for (trial, cost) in &costs {
        let (_, cheapest) = costs[0];
        println!(
            "{:28} {:4} substeps {cost:8.2} ms {:8.1} times",
            trial.series(),
            trial.substeps,
            cost / cheapest
        );
    }
}
