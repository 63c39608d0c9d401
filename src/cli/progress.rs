//! A progress bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::progress::Progress;

/// The width of the bar, in characters.
const WIDTH: usize = 30;
/// The time between redraws. A job that ends sooner than this shows no bar.
const REDRAW: Duration = Duration::from_millis(100);

/// Runs `job` while another thread draws its progress. The bar is wiped at the end.
pub(super) fn with_bar<T>(label: &str, progress: &Progress, job: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return job();
    }
    std::thread::scope(|scope| {
        // Nothing is ever sent: dropping the sender, when the job ends, is what stops the loop.
        let (_running, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut line = String::new();
            while done.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                let fraction = progress.fraction();
                let filled = "#".repeat((fraction * WIDTH as f32) as usize);
                line = format!("{label} [{filled:<WIDTH$}] {:3.0}%", 100.0 * fraction);
                _ = write!(io::stderr(), "\r{line}");
            }
            _ = write!(io::stderr(), "\r{}\r", " ".repeat(line.len()));
        });
        job()
    })
}
