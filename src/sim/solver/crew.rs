//! How many threads to use, and how they wait. None of it changes a result.
//!
//! A thread that the system sets aside holds up all the others, for far longer than it would take them to do
//! its share. So a thread that notices this leaves, and the next passes go without it.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// With fewer tets than this to itself, a thread costs more than it does.
const TETS_PER_WORKER: usize = 2000;
/// No block takes this long, and no turn of a spin.
const SET_ASIDE: Duration = Duration::from_millis(1);
/// After this long, a wait sleeps. Yielding instead would give a busy program a whole time slice.
const SPIN: Duration = Duration::from_micros(300);
const NAP: Duration = Duration::from_micros(50);
const MAX_PASSES_SHORT_HANDED: u32 = 64;

/// No more threads than cores: the rest could only wait.
pub(in crate::sim) fn workers(tets: usize) -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    if tets < 2 * TETS_PER_WORKER {
        1
    } else {
        rayon::current_num_threads()
            .min(*CORES)
            .min(tets / TETS_PER_WORKER)
    }
}

#[derive(Default)]
pub(super) struct Crew {
    /// How many stay away, and for how many more passes.
    absent: usize,
    passes: u32,
    /// It doubles while they are set aside as soon as they are back.
    next_absence: u32,
}

impl Crew {
    pub fn muster(&mut self, wanted: usize) -> usize {
        self.absent *= usize::from(self.passes > 0);
        self.passes = self.passes.saturating_sub(1);
        wanted.saturating_sub(self.absent).max(1)
    }

    pub fn dismiss(&mut self, set_aside: usize) {
        if set_aside > 0 {
            (self.absent, self.passes) = (self.absent + set_aside, self.next_absence);
            self.next_absence = (2 * self.next_absence + 1).min(MAX_PASSES_SHORT_HANDED);
        } else if self.absent == 0 {
            self.next_absence /= 4;
        }
    }
}

/// One thread's watch for being set aside.
#[derive(Default)]
pub(super) struct Watch {
    pub was_set_aside: bool,
}

impl Watch {
    /// Runs something that is known to be short.
    pub fn time(&mut self, work: impl FnOnce()) {
        let start = Instant::now();
        work();
        self.was_set_aside |= start.elapsed() > SET_ASIDE;
    }

    /// If the wait should be short and is not, the awaited thread has no core: perhaps this one has it.
    pub fn wait(&mut self, is_short: bool, is_ready: impl Fn() -> bool) {
        if is_ready() {
            return;
        }
        self.time(|| {
            let start = Instant::now();
            while !is_ready() && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        });
        self.was_set_aside |= is_short && !is_ready();
        while !is_ready() {
            std::thread::sleep(NAP);
        }
    }
}
