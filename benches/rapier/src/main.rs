//! tetskin and Rapier on the same meshes, in one run and on one thread. Give a file's name for a plot in SVG.

mod engines;
mod plot;

use std::time::Instant;

use engines::{Engine, Method, Rapier, Tetskin, beam};

/// Of the beam six cells across, by Newton's method in double precision.
const TRUE_SAG: f64 = 0.058041;
const FRAMES: usize = 120;

struct Trial {
    series: String,
    substeps: u32,
    milliseconds: f64,
    /// As a share of the true sag: the worst of the last half second.
    error: f64,
}

fn main() -> std::io::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(substep);
    let trials = pool.install(accuracy);
    std::env::args().nth(1).map_or(Ok(()), |path| std::fs::write(path, plot::svg(&trials)))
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
    let (mut ours, mut theirs) = (Tetskin::new(&beam, SUBSTEPS), Rapier::new(&beam, Method::EdgesAndVolumes, SUBSTEPS));
    let turn = |_| (median((0..5).map(|_| time(&mut ours)).collect()), time(&mut theirs));
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..15).map(turn).unzip();
    let tets = beam.mesh().tet_count();
    let [ours, theirs] = [ours, theirs].map(|frames| median(frames) * 1e6 / f64::from(SUBSTEPS) / tets as f64);
    println!(
        "{tets} tets, ns a tet and substep: tetskin {ours:.2}, Rapier {theirs:.1}, or {:.1} times\n",
        theirs / ours
    );
}

fn accuracy() -> Vec<Trial> {
    let (beam, mut trials) = (beam(6), Vec::new());
    let tip: Vec<_> = beam.positions().iter().enumerate().filter(|(_, at)| at.x > 0.1999).collect();
    let mut run = |series: String, substeps: u32, engine: &mut dyn Engine| {
        let frame = |_| {
            let milliseconds = time(engine);
            let sag =
                tip.iter().map(|&(particle, rest)| rest.y - engine.height(particle)).sum::<f64>() / tip.len() as f64;
            (milliseconds, (sag / TRUE_SAG - 1.0).abs())
        };
        let (times, errors): (Vec<_>, Vec<_>) = (0..FRAMES).map(frame).unzip();
        let error = errors[FRAMES - 30..].iter().copied().max_by(f64::total_cmp).unwrap_or_default();
        let trial = Trial { series, substeps, milliseconds: median(times), error };
        println!("{:28} {substeps:4} substeps {:8.2} ms {:8.1}%", trial.series, trial.milliseconds, 100.0 * error);
        trials.push(trial);
    };
    for substeps in [20, 30, 40, 42, 43, 44, 45, 46, 48, 52, 60, 70] {
        run("tetskin".to_owned(), substeps, &mut Tetskin::new(&beam, substeps));
    }
    let settings: [(Method, &[u32]); _] = [
        (Method::Corotational, &[8, 32]),
        (Method::Fem(20), &[4, 6, 8, 9]),
        (Method::Fem(40), &[2, 3, 4, 5]),
        (Method::Fem(80), &[1, 2, 3]),
        (Method::Fem(100), &[1, 2]),
        (Method::Fem(180), &[1]),
        (Method::Fem(190), &[1]),
        (Method::Fem(200), &[1]),
        (Method::Fem(220), &[1, 2]),
        (Method::FemNeoHookean(100), &[1, 2]),
    ];
    for (method, counts) in settings {
        counts.iter().for_each(|&substeps| {
            run(format!("Rapier {method:?}"), substeps, &mut Rapier::new(&beam, method, substeps))
        });
    }
    let best = |engine: &str| {
        let accurate = trials.iter().filter(|trial| trial.series.starts_with(engine) && trial.error <= 0.05);
        accurate.min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds))
    };
    if let Some((ours, theirs)) = best("tetskin").zip(best("Rapier")) {
        println!("\nThe cheapest frames within 5%:");
        [ours, theirs]
            .iter()
            .for_each(|t| println!("{} with {} substeps: {:.2} ms", t.series, t.substeps, t.milliseconds));
        println!("or {:.1} times", theirs.milliseconds / ours.milliseconds);
    }
    trials
}
