//! How many threads to use, and how they wait. None of it changes a result.
//!
//! A thread that the system preempts holds up all the others, for far longer than it would take
//! them to do its share. So a worker that notices this leaves, and the next runs go without it.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// With fewer tets than this to itself, a thread costs more than it does.
const TETS_PER_WORKER: usize = 2000;
/// No short task takes this long, and no turn of a spin, unless its thread was preempted.
const PREEMPTION: Duration = Duration::from_millis(1);
/// After this long, a wait sleeps. Yielding instead would give a busy program a whole time slice.
const SPIN: Duration = Duration::from_micros(300);
const SLEEP: Duration = Duration::from_micros(50);
/// The most runs that a worker is kept out of, before it is tried again.
const MAX_BACKOFF: u32 = 64;

/// How many threads so many tets are worth. It is never more than the cores, since the rest could only wait.
pub(crate) fn workers_for(tets: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    if tets < 2 * TETS_PER_WORKER {
        return 1;
    }
    rayon::current_num_threads()
        .min(*CORES)
        .min(tets / TETS_PER_WORKER)
}

/// Does work on so many tets from inside the thread pool, if they are worth several threads. The
/// pool is then woken once, rather than for each parallel loop.
pub(crate) fn in_pool(tets: usize, work: impl FnOnce() + Send) {
    if workers_for(tets) > 1 {
        rayon::scope(|_| work());
    } else {
        work();
    }
}

/// Keeps workers out of the next runs after they have been preempted.
#[derive(Default)]
pub(super) struct Throttle {
    /// How many workers are kept out, and for how many more runs.
    excluded: usize,
    runs_left: u32,
    /// How many runs the next exclusion lasts. It doubles while workers are preempted as soon as they are back.
    backoff: u32,
}

impl Throttle {
    /// How many of the workers that a run wants it may have.
    pub fn begin_run(&mut self, wanted: usize) -> usize {
        if self.runs_left == 0 {
            self.excluded = 0;
        }
        self.runs_left = self.runs_left.saturating_sub(1);
        wanted.saturating_sub(self.excluded).max(1)
    }

    pub fn end_run(&mut self, preempted: usize) {
        if preempted > 0 {
            self.excluded += preempted;
            self.runs_left = self.backoff;
            self.backoff = (2 * self.backoff + 1).min(MAX_BACKOFF);
        } else if self.excluded == 0 {
            self.backoff /= 4;
        }
    }
}

/// Notices when one worker has been preempted.
#[derive(Default)]
pub(super) struct PreemptionDetector {
    pub was_preempted: bool,
}

impl PreemptionDetector {
    /// Runs something that is known to be short.
    pub fn time(&mut self, work: impl FnOnce()) {
        let start = Instant::now();
        work();
        self.was_preempted |= start.elapsed() > PREEMPTION;
    }

    /// If a wait should be short and is not, the awaited thread has no core: perhaps this one has it.
    pub fn wait(&mut self, should_be_short: bool, is_ready: impl Fn() -> bool) {
        if is_ready() {
            return;
        }
        self.time(|| {
            let start = Instant::now();
            while !is_ready() && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        });
        self.was_preempted |= should_be_short && !is_ready();
        while !is_ready() {
            std::thread::sleep(SLEEP);
        }
    }
}
