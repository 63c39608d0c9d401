//! The meshes and the settings that each engine may choose from, and how near each comes to the true solid.

use std::fmt;

use tetskin::{Body, Element};

use crate::engines::{Engine, Mesh, Method, Rapier, Tetskin, beam};
use crate::{median, time};

/// In metres, from quadratic hexahedra that were refined until it stopped changing.
const TRUE_SAG: f64 = 7.680e-3;
const TOLERANCE: f64 = 0.05;
pub const FRAMES: usize = 60;
/// The error is the worst in so many frames at the end.
const JUDGED_FRAMES: usize = 15;

#[derive(Clone, Copy)]
pub enum Setting {
    /// With so many substeps, or automatic ones.
    Tetskin(Element, Option<u32>),
    /// Its implicit solver in one substep, with at most so many iterations. That beats its other
    /// methods, and more substeps with fewer iterations.
    Rapier(usize),
}

pub struct Trial {
    pub setting: Setting,
    pub milliseconds: f64,
    /// As a share of the true sag. It is positive for too much sag.
    pub error: f64,
}

/// One engine on one mesh, with more and more work.
pub struct Series {
    pub name: String,
    pub beam: Body,
    pub trials: Vec<Trial>,
}

impl Setting {
    pub fn engine(self, beam: &Body) -> Box<dyn Engine> {
        match self {
            Self::Tetskin(element, substeps) => Box::new(Tetskin::new(beam, element, substeps)),
            Self::Rapier(iterations) => Box::new(Rapier::new(beam, Method::Fem(iterations), 1)),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tetskin(_, None) => write!(f, "automatic substeps"),
            Self::Tetskin(_, Some(substeps)) => write!(f, "{substeps} substeps"),
            Self::Rapier(iterations) => write!(f, "{iterations} iterations"),
        }
    }
}

impl Trial {
    /// Lets the beam sag.
    fn run(beam: &Body, setting: Setting) -> Self {
        let rest = beam.positions();
        let tip: Vec<_> = (0..rest.len())
            .filter(|&particle| rest[particle].x > 0.1999)
            .collect();
        let mut engine = setting.engine(beam);
        let mut times = Vec::new();
        let mut errors = Vec::new();
        for _ in 0..FRAMES {
            times.push(time(&mut *engine));
            let sags = tip
                .iter()
                .map(|&particle| rest[particle].y - engine.height(particle));
            errors.push(sags.sum::<f64>() / tip.len() as f64 / TRUE_SAG - 1.0);
        }
        let judged = errors[FRAMES - JUDGED_FRAMES..].iter().copied();
        Self {
            setting,
            milliseconds: median(times),
            error: judged
                .max_by(|a, b| a.abs().total_cmp(&b.abs()))
                .unwrap_or_default(),
        }
    }

    fn is_accurate(&self) -> bool {
        self.error.abs() <= TOLERANCE
    }
}

impl Series {
    fn run(engine: &str, mesh: Mesh, settings: impl IntoIterator<Item = Setting>) -> Self {
        let beam = beam(mesh);
        let name = format!("{engine}, {} tets", beam.mesh().tet_count());
        let mut trials = Vec::new();
        for setting in settings {
            let trial = Trial::run(&beam, setting);
            println!(
                "{:56} {:8.3} ms {:+8.1}%",
                format!("{name}, {setting}"),
                trial.milliseconds,
                100.0 * trial.error
            );
            trials.push(trial);
        }
        Self { name, beam, trials }
    }

    pub fn first_accurate(&self) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.is_accurate())
    }

    /// The first that is accurate, as all after it are.
    pub fn first_converged(&self) -> Option<&Trial> {
        self.trials
            .iter()
            .rev()
            .take_while(|trial| trial.is_accurate())
            .last()
    }
}

pub fn run_all() -> Vec<Series> {
    let mut all = Vec::new();
    for mesh in [
        Mesh::Regular(2),
        Mesh::Generated(600),
        Mesh::Generated(2000),
    ] {
        let settings =
            [None, Some(150)].map(|substeps| Setting::Tetskin(Element::Smoothed, substeps));
        all.push(Series::run("tetskin", mesh, settings));
    }
    let settings = [None, Some(300)].map(|substeps| Setting::Tetskin(Element::Linear, substeps));
    all.push(Series::run(
        "tetskin, linear",
        Mesh::Generated(26_000),
        settings,
    ));

    let choices: [(Mesh, &[usize]); _] = [
        (Mesh::Generated(600), &[30, 40, 45, 50, 60, 80, 200]),
        (Mesh::Generated(2000), &[50, 70, 80, 90, 100, 300]),
        (Mesh::Generated(10_000), &[100, 150, 175, 200, 400]),
        (Mesh::Generated(20_000), &[150, 200, 225, 250, 300, 500]),
        (Mesh::Generated(26_000), &[150, 200, 225, 250, 300, 500]),
    ];
    for (mesh, iterations) in choices {
        all.push(Series::run(
            "Rapier",
            mesh,
            iterations.iter().copied().map(Setting::Rapier),
        ));
    }
    all
}
