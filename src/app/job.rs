//! Long work on threads of its own, so that frames keep coming.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use eframe::egui::{self, ProgressBar, Ui};

use crate::{Error, ErrorKind, Progress, Result};

/// At most one piece of work. Dropping it, or starting another, cancels it.
pub(super) struct Job<T>(Option<(Progress, Receiver<Result<T>>)>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(progress, _)| progress.cancel());
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce(Progress) -> Result<T> + Send + 'static) -> Self {
        let (progress, (sender, receiver)) = (Progress::default(), mpsc::channel());
        let (watched, spare_cores) = (
            progress.clone(),
            rayon::current_num_threads().saturating_sub(1).max(1),
        );
        // A thread that cannot start drops the sender, which `finished` reports.
        _ = std::thread::Builder::new().spawn(move || {
            if let Ok(pool) = rayon::ThreadPoolBuilder::new()
                .num_threads(spare_cores)
                .build()
            {
                _ = sender.send(pool.install(|| work(watched)));
            }
        });
        Self(Some((progress, receiver)))
    }

    /// Blocks until there is a result, if there is any work.
    pub fn wait(self) -> Result<Option<T>> {
        self.0
            .as_ref()
            .and_then(|(_, receiver)| receiver.recv().ok())
            .transpose()
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once. Work that was cancelled has none.
    pub fn finished(&mut self, ctx: &egui::Context) -> Option<Result<T>> {
        let result = self.0.as_ref()?.1.try_recv();
        ctx.request_repaint_after(Duration::from_millis(30));
        let result = match result {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => {
                Err(Error::new(ErrorKind::Io, "the work stopped with no result"))
            }
            Ok(result) => result,
        };
        self.0 = None;
        Some(result).filter(|result| {
            !result
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Cancelled)
        })
    }

    /// A bar, and a button that asks it to stop.
    pub fn show(&self, ui: &mut Ui) {
        let Some((progress, _)) = &self.0 else { return };
        ui.horizontal(|ui| {
            if ui
                .add_sized([70.0, 26.0], egui::Button::new("Cancel"))
                .clicked()
            {
                progress.cancel();
            }
            ui.add(ProgressBar::new(progress.fraction()).show_percentage());
        });
    }
}
