//! What the commands say: results on standard output, and all else on standard error.

use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::surface::Surface;

/// Writes `kind: message` to standard error.
pub(super) fn tell(kind: &str, message: &str) {
    // There is nowhere left to report a failure of standard error.
    _ = writeln!(io::stderr(), "{kind}: {message}");
}

pub(super) fn warn(warning: &str) {
    tell("warning", warning);
}

pub(super) fn warn_all(warnings: &[String]) {
    for warning in warnings {
        warn(warning);
    }
}

/// Prints a model's warnings, each after the name of its file.
pub(super) fn warn_of_model(model: &Surface, path: &Path) {
    for warning in model.warnings() {
        warn(&format!("{}: {warning}", path.display()));
    }
}

/// Loads a surface model and prints its warnings.
pub(super) fn load_model(path: &Path) -> Result<Surface> {
    let model = crate::io::load_surface(path)?;
    warn_of_model(&model, path);
    Ok(model)
}

/// Writes to standard output. A reader that has stopped listening, as `head` does, is no error.
pub(super) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match content(&mut io::stdout().lock()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Io,
            format_args!("cannot write to standard output: {cause}"),
        )
        .caused_by(cause)),
        _ => Ok(()),
    }
}
