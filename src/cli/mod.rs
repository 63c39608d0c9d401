//! The command line.

mod alignment;
mod bake;
mod export;
mod import_uvs;
mod info;
mod progress;
mod ring;
mod run;
mod tetrahedralize;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{Error, ErrorKind, Result, Surface};

/// A real-time softbody simulator that you can cut.
#[derive(Parser)]
#[command(name = "tetskin", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// Opens the app on a scene (.toml), a tet mesh, a surface model or a built-in scene's name
    #[arg(default_value = "watermelon")]
    file: PathBuf,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Describes a tet mesh or a surface model
    Info(info::Arguments),
    /// Simulates a scene without a window
    Run(run::Arguments),
    /// Fills a surface model with tets
    Tetrahedralize(tetrahedralize::Arguments),
    /// Gives a tet mesh UVs, and paints a model's look onto them
    Bake(bake::Arguments),
    /// Converts a tet mesh, or writes its textured boundary
    Export(export::Arguments),
    /// Takes UVs for a tet mesh from a model
    ImportUvs(import_uvs::Arguments),
    /// Presses the groove of a strap into a model
    Ring(ring::Arguments),
}

/// Runs the `tetskin` program.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let done = match arguments.command {
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Run(arguments)) => run::run(&arguments),
        Some(Command::Tetrahedralize(arguments)) => tetrahedralize::run(&arguments),
        Some(Command::Bake(arguments)) => bake::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::ImportUvs(arguments)) => import_uvs::run(&arguments),
        Some(Command::Ring(arguments)) => ring::run(&arguments),
        #[cfg(feature = "app")]
        None => crate::app::run(&arguments.file),
        #[cfg(not(feature = "app"))]
        None => Err(Error::new(ErrorKind::Graphics, "this build has no `app` feature; `tetskin run` works without it")),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn load_model(path: &Path) -> Result<Surface> {
    crate::io::load_surface(path).inspect(|model| warn_of_model(model, path))
}

fn warn_of_model(model: &Surface, path: &Path) {
    model.warnings().iter().for_each(|warning| tell("warning", &format!("{}: {warning}", path.display())));
}

fn tell(kind: &str, message: &str) {
    // There is nowhere left to report a failure of standard error.
    _ = writeln!(io::stderr(), "{kind}: {message}");
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

/// A reader that has stopped listening, as `head` does, is no error.
fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match content(&mut io::stdout().lock()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Io, format_args!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}
