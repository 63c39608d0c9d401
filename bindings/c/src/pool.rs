//! The threads that scenes share. They end with the last scene, so that an engine can unload the library.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::status::{Failure, Result, TetskinStatus};

static SHARED: Mutex<Weak<Pool>> = Mutex::new(Weak::new());

pub struct Pool {
    threads: ThreadPool,
    /// It is dropped after `threads`, which tells them to end.
    _joiner: Joiner,
}

struct Joiner(Vec<JoinHandle<()>>);

impl Drop for Joiner {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            _ = thread.join();
        }
        // Rayon's queues leave a record for each thread, which leak checkers report until another sweeps it up.
        let sweeper = thread::Builder::new().spawn(|| crossbeam_epoch::pin().flush());
        _ = sweeper.map(JoinHandle::join);
    }
}

impl Pool {
    pub fn shared() -> Result<Arc<Self>> {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = shared.upgrade() {
            return Ok(pool);
        }
        let mut joiner = Joiner(Vec::new());
        let builder = ThreadPoolBuilder::new().spawn_handler(|worker| {
            let thread = thread::Builder::new().spawn(|| worker.run())?;
            joiner.0.push(thread);
            Ok(())
        });
        let threads = builder
            .build()
            .map_err(|cause| Failure::new(TetskinStatus::Internal, cause))?;
        let pool = Arc::new(Self {
            threads,
            _joiner: joiner,
        });
        *shared = Arc::downgrade(&pool);
        Ok(pool)
    }

    pub fn run<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        self.threads.install(job)
    }
}
