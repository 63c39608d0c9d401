//! The command line.

mod alignment;
mod bake;
mod examples;
mod export;
mod import_uvs;
mod info;
mod interrupt;
mod progress;
mod ring;
mod run;
mod tetrahedralize;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Error, ErrorKind, Result, Surface};

/// A real-time softbody simulator that you can cut.
#[derive(Parser)]
#[command(name = "tetskin", version, args_conflicts_with_subcommands = true, after_help = examples::PROGRAM)]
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
    #[command(after_help = examples::INFO)]
    Info(info::Arguments),
    /// Simulates a scene without a window
    #[command(after_help = examples::RUN)]
    Run(run::Arguments),
    /// Fills a surface model with tets
    #[command(after_help = examples::TETRAHEDRALIZE)]
    Tetrahedralize(tetrahedralize::Arguments),
    /// Gives a tet mesh UVs, and paints a model's look onto them
    #[command(after_help = examples::BAKE)]
    Bake(bake::Arguments),
    /// Converts a tet mesh, or writes its textured boundary
    #[command(after_help = examples::EXPORT)]
    Export(export::Arguments),
    /// Takes UVs for a tet mesh from a model
    #[command(after_help = examples::IMPORT_UVS)]
    ImportUvs(import_uvs::Arguments),
    /// Presses the groove of a strap into a model
    #[command(after_help = examples::RING)]
    Ring(ring::Arguments),
    /// Prints a script that lets a shell complete these commands
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that is to run it
        shell: clap_complete::Shell,
    },
}

/// Runs the `tetskin` program.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Err(cause) = interrupt::clean_up_on_signals() {
        tell(
            "warning",
            &format!("Ctrl-C may leave a temporary file: {cause}"),
        );
    }
    let done = match arguments.command {
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Run(arguments)) => run::run(&arguments),
        Some(Command::Tetrahedralize(arguments)) => tetrahedralize::run(&arguments),
        Some(Command::Bake(arguments)) => bake::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::ImportUvs(arguments)) => import_uvs::run(&arguments),
        Some(Command::Ring(arguments)) => ring::run(&arguments),
        Some(Command::Completions { shell }) => print_completions(shell),
        #[cfg(feature = "app")]
        None => crate::app::run(&arguments.file),
        #[cfg(not(feature = "app"))]
        None => Err(Error::new(
            ErrorKind::Graphics,
            "this build has no `app` feature; `tetskin run` works without it",
        )),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if its output fails, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tetskin", &mut script);
    print(|out| out.write_all(&script))
}

fn load_model(path: &Path) -> Result<Surface> {
    crate::io::load_surface(path).inspect(|model| warn_of_model(model, path))
}

fn warn_of_model(model: &Surface, path: &Path) {
    model
        .warnings()
        .iter()
        .for_each(|warning| tell("warning", &format!("{}: {warning}", path.display())));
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
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Io,
            format_args!("cannot write to standard output: {cause}"),
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_in_the_help_are_good_usage() {
        let program = Arguments::command();
        for help in program
            .get_subcommands()
            .filter_map(clap::Command::get_after_help)
        {
            for line in help.to_string().lines().skip(1) {
                let words = line.split_whitespace().take_while(|&word| word != ">");
                assert!(
                    Arguments::try_parse_from(words).is_ok_and(|parsed| parsed.command.is_some()),
                    "{line}"
                );
            }
        }
    }
}
