//! A progress bar on standard error, if that is a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::Progress;

const WIDTH: usize = 30;

pub(super) fn with_bar<T>(progress: &Progress, job: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return job();
    }
    std::thread::scope(|scope| {
        let (_running, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                let filled = "#".repeat((progress.fraction() * WIDTH as f32) as usize);
                _ = write!(io::stderr(), "\r[{filled:<WIDTH$}]");
            }
            _ = write!(io::stderr(), "\r {:WIDTH$} \r", "");
        });
        job()
    })
}
