//! Long work on threads of its own, so that frames keep coming.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use eframe::egui::{self, Ui};

use super::widgets::progress_bar;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

/// How soon a frame is asked for while a job runs, to look for its result and move its bar.
const POLL: Duration = Duration::from_millis(30);
/// Work that takes less than this gets no progress bar, which would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(400);

/// At most one piece of work. Dropping it, or starting another, cancels it.
pub(super) struct Job<T> {
    running: Option<Running<T>>,
}

struct Running<T> {
    /// What it is doing, for its progress bar.
    label: String,
    began: Instant,
    progress: Progress,
    result: Receiver<Result<T>>,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { running: None }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if let Some(running) = &self.running {
            running.progress.cancel();
        }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        label: impl Into<String>,
        work: impl FnOnce(Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        let watched = progress.clone();
        let (sender, result) = mpsc::channel();
        // The work gets a pool of its own, so that it does not hold up the simulation's.
        let spare_cores = rayon::current_num_threads().saturating_sub(1).max(1);
        // A thread that cannot start drops the sender, which `finished` reports.
        _ = std::thread::Builder::new().spawn(move || {
            if let Ok(pool) = rayon::ThreadPoolBuilder::new()
                .num_threads(spare_cores)
                .build()
            {
                _ = sender.send(pool.install(|| work(watched)));
            }
        });
        Self {
            running: Some(Running {
                label: label.into(),
                began: Instant::now(),
                progress,
                result,
            }),
        }
    }

    /// Blocks until there is a result, if there is any work.
    pub fn wait(self) -> Result<Option<T>> {
        let result_of =
            |running: &Running<T>| running.result.recv().unwrap_or_else(|_| Err(stopped()));
        self.running.as_ref().map(result_of).transpose()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether it has been running for long enough to be worth a progress bar.
    pub fn is_slow(&self) -> bool {
        self.running
            .as_ref()
            .is_some_and(|running| running.began.elapsed() > NOTICEABLE)
    }

    /// Gives the result once, when the work has ended. Work that was cancelled has none.
    pub fn finished(&mut self, ctx: &egui::Context) -> Option<Result<T>> {
        let result = self.running.as_ref()?.result.try_recv();
        ctx.request_repaint_after(POLL);
        let result = match result {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(stopped()),
            Ok(result) => result,
        };
        self.running = None;
        match result {
            Err(error) if error.kind() == ErrorKind::Cancelled => None,
            result => Some(result),
        }
    }

    /// Shows a progress bar and a Cancel button, while there is work.
    pub fn show(&self, ui: &mut Ui) {
        if let Some(running) = &self.running
            && progress_bar(ui, &running.label, running.progress.fraction())
        {
            running.progress.cancel();
        }
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::Io, "the work stopped with no result")
}
