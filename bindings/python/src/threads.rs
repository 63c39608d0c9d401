//! Where the library's work runs: without the GIL, on threads that a forked process makes afresh.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process, thread};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tetskin::Progress;

use crate::error::{Failure, Result, fail};

/// The longest that Ctrl+C waits to be noticed.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a cancelled job gets to take its temporary files away.
const TIME_TO_STOP: Duration = Duration::from_millis(500);

/// Rayon's global pool is not used, since a forked child would wait forever on threads that only its parent has.
static POOL: Mutex<Option<OwnedPool>> = Mutex::new(None);

struct OwnedPool {
    /// The id of the process that made it.
    owner: u32,
    pool: Arc<ThreadPool>,
}

/// Asking for the GIL's token keeps a fork from finding the lock taken.
pub fn pool(_: Python) -> Result<Arc<ThreadPool>> {
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(OwnedPool { owner, pool }) = &*slot
        && *owner == process::id()
    {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().build().map_err(Failure::new)?);
    let inherited = slot.replace(OwnedPool {
        owner: process::id(),
        pool: pool.clone(),
    });
    // Dropping a parent's pool would wake threads that do not exist here.
    mem::forget(inherited);
    Ok(pool)
}

/// Runs a job to its end.
pub fn run<T: Send>(py: Python, job: impl FnOnce() -> tetskin::Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    Ok(py.detach(|| pool.install(job))?)
}

/// Runs a job until it ends or a signal raises an exception. Then it is cancelled, or if it takes no notice of
/// `progress`, left to end by itself.
pub fn run_interruptibly<T: Send + 'static>(
    py: Python,
    progress: &Progress,
    job: impl FnOnce() -> tetskin::Result<T> + Send + 'static,
) -> Result<T> {
    let pool = pool(py)?;
    watch(py, progress, move || Ok(pool.install(job)?))
}

/// As [`run_interruptibly`], for a job that enters the pool by itself.
pub fn watch<T: Send + 'static>(
    py: Python,
    progress: &Progress,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, mut receiver) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || _ = sender.send(job()))
        .map_err(Failure::new)?;
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(SIGNAL_INTERVAL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => {
                fail!("tetskin has a fault, and the call was given up")
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(interruption) = py.check_signals() {
            progress.cancel();
            _ = wait(TIME_TO_STOP);
            return Err(interruption.into());
        }
    }
}
