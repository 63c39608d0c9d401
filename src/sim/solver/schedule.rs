//! Sharing a frame's substeps among threads, with one fork and one join.
//!
//! Threads draw numbered tickets, and each ticket waits only for earlier ones. So any number of
//! threads can finish the frame, and one that the system has not yet started holds nobody up.

use std::cmp::Reverse;
use std::num::NonZero;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::scratch::Scratch;

/// With fewer tets than this to itself, a thread costs more than it does.
const TETS_PER_WORKER: usize = 2000;
const SPINS_BEFORE_YIELDING: u32 = 200;

/// No more threads than cores: the rest could only wait.
pub(super) fn workers(tets: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    rayon::current_num_threads().min(*CORES).min(tets / TETS_PER_WORKER).max(1)
}

/// A substep is all the movers, then all the sweepers, then all the touchers.
pub(super) struct Plan<'a, M, S> {
    pub movers: Vec<M>,
    /// Each waits for the sweepers at these places, counted from this first one.
    pub sweepers: Vec<(S, usize, &'a [usize])>,
    /// Each waits for the touchers at these places.
    pub touchers: &'a [(usize, Vec<usize>)],
}

/// On a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

/// Tells the other threads not to wait for one that panicked.
struct Alarm<'a>(&'a AtomicBool);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Relaxed);
    }
}

impl<M: Sync, S: Sync> Plan<'_, M, S> {
    /// The movers run once more at the end, if it is the end of the frame.
    pub fn run(
        &self,
        workers: usize,
        substeps: Range<u32>,
        ends_frame: bool,
        advance: impl Fn(&M, u32) + Sync,
        sweep: impl Fn(&S, &mut Scratch) + Sync,
        touch: impl Fn(usize, u32) + Sync,
    ) {
        let (movers, first_toucher) = (self.movers.len(), self.movers.len() + self.sweepers.len());
        let per_substep = first_toucher + self.touchers.len();
        let tickets = per_substep * substeps.len() + if ends_frame { movers } else { 0 };
        let (drawn, finished, failed) = (Counter::default(), Counter::default(), AtomicBool::new(false));
        // How many times each place has been done.
        let done: Vec<Counter> = (0..per_substep).map(|_| Counter::default()).collect();

        // Every other round takes the bodies backward, and so starts with those that are still in the cache.
        let mut backward: Vec<_> = (0..self.sweepers.len()).collect();
        backward.sort_by_key(|&sweeper| Reverse(self.sweepers[sweeper].1));

        let wait = |counter: &Counter, at_least: usize| {
            let mut spins = 0;
            while counter.0.load(Acquire) < at_least && !failed.load(Relaxed) {
                if spins < SPINS_BEFORE_YIELDING {
                    spins += 1;
                    std::hint::spin_loop();
                } else {
                    std::thread::yield_now();
                }
            }
        };
        let work = || {
            let (_alarm, mut scratch) = (Alarm(&failed), Scratch::default());
            for ticket in std::iter::repeat_with(|| drawn.0.fetch_add(1, Relaxed)).take_while(|&t| t < tickets) {
                let (round, mut place) = (ticket / per_substep, ticket % per_substep);
                if round % 2 == 1 && (movers..first_toucher).contains(&place) {
                    place = movers + backward[place - movers];
                }
                let substep = substeps.start + round as u32;
                if place < movers {
                    wait(&finished, round * per_substep);
                    advance(&self.movers[place], substep);
                } else if place < first_toucher {
                    let (sweeper, first, waits_for) = &self.sweepers[place - movers];
                    wait(&finished, round * per_substep + movers);
                    waits_for.iter().for_each(|earlier| wait(&done[movers + first + earlier], round + 1));
                    sweep(sweeper, &mut scratch);
                } else {
                    let (task, waits_for) = &self.touchers[place - first_toucher];
                    wait(&finished, round * per_substep + first_toucher);
                    waits_for.iter().for_each(|earlier| wait(&done[first_toucher + earlier], round + 1));
                    touch(*task, substep);
                }
                done[place].0.store(round + 1, Release);
                finished.0.fetch_add(1, Release);
            }
        };
        rayon::in_place_scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn seven_threads_keep_every_wait() {
        let waits: [&[usize]; 5] = [&[], &[], &[0], &[1, 2], &[0]];
        let touchers = &[(5, vec![]), (6, vec![0])];
        let plan = Plan { movers: vec![0, 1, 2], sweepers: (0..5).map(|i| (i, 0, waits[i])).collect(), touchers };
        let log = Mutex::new(Vec::new());
        let record = |task: usize| {
            std::thread::yield_now();
            log.lock().unwrap().push(task);
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
        pool.install(|| {
            plan.run(
                7,
                0..200,
                true,
                |&mover, _| record(10 + mover),
                |&sweeper, _| record(sweeper),
                |task, _| record(task),
            )
        });

        let log = log.into_inner().unwrap();
        assert_eq!(log.len(), 200 * 10 + 3);
        for substep in log.chunks_exact(10) {
            assert!(substep[..3].iter().all(|&task| task >= 10) && substep[8..] == [5, 6]);
            let place = |task| substep.iter().position(|&t| t == task).unwrap();
            assert!((0..5).all(|i| waits[i].iter().all(|&earlier| place(earlier) < place(i))));
        }
    }
}
