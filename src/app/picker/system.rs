//! The system's own file dialog.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::request::Request;

/// With this set, the app always uses its own dialog.
const OPT_OUT: &str = "TETSKIN_OWN_DIALOG";
/// A desktop with no dialog answers as if that had been cancelled, and sooner than a person could.
const LEAST_HUMAN_TIME: Duration = Duration::from_millis(700);

pub(super) struct SystemDialog {
    answers: Receiver<Outcome>,
}

pub(super) enum Outcome {
    Chosen(PathBuf),
    Cancelled,
    /// The desktop has no dialog.
    Missing,
}

impl SystemDialog {
    /// It must be called on the window's thread.
    pub fn open(request: &Request, suggestion: &Path) -> Option<Self> {
        if cfg!(test) || std::env::var_os(OPT_OUT).is_some() {
            return None;
        }
        let mut dialog = rfd::AsyncFileDialog::new().set_title(&request.title);
        dialog = dialog.add_filter(request.types(), &request.extensions);
        dialog = match suggestion
            .parent()
            .zip(suggestion.file_name())
            .filter(|_| !suggestion.is_dir())
        {
            Some((folder, name)) => dialog
                .set_directory(folder)
                .set_file_name(name.to_string_lossy()),
            None => dialog.set_directory(suggestion),
        };
        let began = Instant::now();
        let chosen: Pin<Box<dyn Future<Output = _> + Send>> = if request.is_to_write {
            Box::pin(dialog.save_file())
        } else {
            Box::pin(dialog.add_filter("All files", &["*"]).pick_file())
        };
        let (sender, answers) = mpsc::channel();
        let wait = move || {
            _ = sender.send(match pollster::block_on(chosen) {
                Some(file) => Outcome::Chosen(file.path().to_owned()),
                None if began.elapsed() < LEAST_HUMAN_TIME => Outcome::Missing,
                None => Outcome::Cancelled,
            });
        };
        std::thread::Builder::new().spawn(wait).ok()?;
        Some(Self { answers })
    }

    pub fn outcome(&self) -> Option<Outcome> {
        match self.answers.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Outcome::Missing),
        }
    }
}
