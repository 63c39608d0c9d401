//! `tetskin run`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use glam::DVec3;
use serde_json::json;

use crate::scene::ExportFormat;
use crate::{Error, ErrorKind, FRAME, Result, Scene, io};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.toml), a tet mesh, a surface model or a built-in scene's name
    scene: PathBuf,
    /// How many frames of 1/60 s to simulate
    #[arg(long, value_name = "N", default_value_t = 120)]
    frames: u64,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Writes counts, timings and forces as JSON; `-` prints them
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Writes the last frame's tets (.vtu, .msh, .mesh, .node) or skin (.obj); may be repeated
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,
    /// Draws the last frame
    #[arg(long, value_name = "FILE.png")]
    render: Option<PathBuf>,
    /// The size of that picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// Writes the force on each named pin and collider for every frame; `-` prints it
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height from 1 to 8192, such as 1280x720")
}

/// What was measured in each frame.
#[derive(Default)]
struct Log {
    step_ms: Vec<f64>,
    rebuild_ms: Vec<f64>,
    forces: Vec<Vec<DVec3>>,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|cause| Error::new(ErrorKind::Io, format_args!("cannot start threads: {cause}")))?;
    let mut scene = pool.install(|| Scene::open(&arguments.scene))?;
    super::warn(scene.warnings());
    // Whatever can be refused is refused before the work, not after it.
    arguments.export.iter().try_for_each(|path| ExportFormat::of(path).map(drop))?;
    let outputs = [&arguments.report, &arguments.render, &arguments.trace].into_iter().flatten();
    outputs.chain(&arguments.export).try_for_each(|path| io::check_output(path, &scene.inputs))?;
    // On this thread: a graphics driver may crash if a thread that used it is still ending as the program exits.
    let photograph = arguments.render.as_deref().map(|path| photographer(path, arguments.size)).transpose()?;

    let log = pool.install(|| simulate(&mut scene, arguments.frames));
    arguments.export.iter().try_for_each(|path| scene.export(path))?;
    if let Some(path) = &arguments.trace {
        write_or_print(path, |out| write_trace(&scene, &log, out))?;
    }
    if let Some(photograph) = photograph {
        photograph(&mut scene)?;
    }
    match &arguments.report {
        Some(path) => {
            write_or_print(path, |out| writeln!(out, "{:#}", report(&scene, log, pool.current_num_threads())))
        }
        None => {
            let summary = format!("{} frames, at {:.2} ms a step", arguments.frames, median(log.step_ms));
            super::tell("done", &summary);
            Ok(())
        }
    }
}

fn simulate(scene: &mut Scene, frames: u64) -> Log {
    let mut log = Log::default();
    let timed = |work: fn(&mut Scene), scene: &mut Scene| {
        let start = Instant::now();
        work(scene);
        start.elapsed().as_secs_f64() * 1e3
    };
    // The skins measure depth from the first shape that they see, which must be the uncut one.
    scene.rebuild_skins().for_each(drop);
    for _ in 0..frames {
        log.step_ms.push(timed(Scene::step, scene));
        log.rebuild_ms.push(timed(|scene| scene.rebuild_skins().for_each(drop), scene));
        log.forces.push(scene.forces().into_values().collect());
    }
    log
}

#[cfg(feature = "render")]
fn photographer(path: &Path, [width, height]: [u32; 2]) -> Result<impl FnOnce(&mut Scene) -> Result<()>> {
    if io::extension(path) != "png" {
        return Err(Error::invalid("a picture must end in .png").in_file(path));
    }
    let mut renderer = crate::render::Renderer::new()?;
    Ok(move |scene: &mut Scene| renderer.render(scene, width, height)?.save_png(path))
}

#[cfg(not(feature = "render"))]
fn photographer(_: &Path, _: [u32; 2]) -> Result<fn(&mut Scene) -> Result<()>> {
    Err(Error::new(ErrorKind::Graphics, "this build has no `render` feature, which --render needs"))
}

fn report(scene: &Scene, log: Log, threads: usize) -> serde_json::Value {
    let describe = |(_, body): (_, &crate::Body)| {
        json!({
            "particles": body.mesh().particle_count(),
            "tets": body.mesh().tet_count(),
            "boundary_triangles": body.mesh().boundary().count(),
            "pieces": body.piece_count(),
            "mass": body.mass(),
            "volume": body.volume(),
            "max_speed": body.max_speed(),
            "crumbs": body.crumbs().count,
            "crumb_mass": body.crumbs().mass,
        })
    };
    let forces = scene.forces().into_iter().map(|(name, force)| (name.to_owned(), json!(force.to_array())));
    json!({
        "format": 1,
        "frames": scene.world.frame(),
        "substeps": scene.world.substeps(),
        "threads": threads,
        "simd": scene.world.settings().simd.name(),
        "step_ms_max": log.step_ms.iter().copied().fold(0.0, f64::max),
        "step_ms_median": median(log.step_ms),
        "rebuild_ms_median": median(log.rebuild_ms),
        "bodies": scene.world.bodies().map(describe).collect::<Vec<_>>(),
        "forces": forces.collect::<serde_json::Map<_, _>>(),
    })
}

fn write_trace(scene: &Scene, log: &Log, out: &mut dyn Write) -> std::io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let columns = scene.forces().into_keys().flat_map(|name| {
        // A spreadsheet would take a cell that starts with one of these for a formula.
        let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        ["x", "y", "z"].map(|axis| format!("{guard}{name}_{axis}"))
    });
    csv.write_record(["frame".to_owned(), "time".to_owned()].into_iter().chain(columns))?;
    for (frame, forces) in log.forces.iter().enumerate() {
        let numbers =
            [frame as f64, (frame + 1) as f64 * FRAME].into_iter().chain(forces.iter().flat_map(DVec3::to_array));
        csv.write_record(numbers.map(|number| number.to_string()))?;
    }
    csv.flush()
}

fn write_or_print(path: &Path, content: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    if path == Path::new("-") { super::print(content) } else { io::write_whole(path, content) }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
