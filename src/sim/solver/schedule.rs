//! Sharing a frame's substeps among threads, with one fork and one join.
//!
//! Threads draw numbered tickets, and each ticket waits only for earlier ones. So any number of
//! threads can finish the frame, and one that the system has not yet started holds nobody up.

use std::num::NonZero;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::order::Order;
use super::scratch::Scratch;
use crate::sim::reuse::refill;

/// With fewer tets than this to itself, a thread costs more than it does.
const TETS_PER_WORKER: usize = 2000;
const SPINS_BEFORE_YIELDING: u32 = 200;

/// No more threads than cores: the rest could only wait.
pub(in crate::sim) fn workers(tets: usize) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    rayon::current_num_threads().min(*CORES).min(tets / TETS_PER_WORKER).max(1)
}

/// What a substep is made of: all the movers, then all the sweepers, then all the touchers.
pub(super) trait Work: Sync {
    fn advance(&self, body: usize, chunk: usize, substep: u32);
    fn sweepers(&self, body: usize) -> &Order;
    fn sweep(&self, body: usize, block: usize, scratch: &mut Scratch);
    fn touchers(&self) -> &Order;
    fn touch(&self, task: usize, substep: u32);
}

#[derive(Default)]
pub(in crate::sim) struct Plan {
    /// Each is a body, and a chunk of it or a place in its order.
    movers: Vec<[usize; 2]>,
    sweepers: Vec<[usize; 2]>,
    /// Every other round takes the bodies backward, and so starts with those that are still in the cache.
    backward: Vec<usize>,
    /// How many times each sweeper and toucher has been done.
    done: Vec<Counter>,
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

impl Plan {
    /// Each body comes with its numbers of chunks and blocks.
    pub(super) fn lay_out(&mut self, bodies: impl Iterator<Item = (usize, [usize; 2])> + Clone) {
        let all =
            |kind: usize| bodies.clone().flat_map(move |(body, counts)| (0..counts[kind]).map(move |i| [body, i]));
        refill(&mut self.movers, all(0));
        refill(&mut self.sweepers, all(1));
        refill(&mut self.backward, 0..self.sweepers.len());
        self.backward.sort_unstable_by_key(|&sweeper| (std::cmp::Reverse(self.sweepers[sweeper][0]), sweeper));
    }

    /// The movers run once more at the end, if it is the end of the frame.
    pub(super) fn run(&mut self, work: &impl Work, workers: usize, substeps: Range<u32>, ends_frame: bool) {
        let (movers, first_toucher) = (self.movers.len(), self.movers.len() + self.sweepers.len());
        let per_substep = first_toucher + work.touchers().len();
        let tickets = per_substep * substeps.len() + if ends_frame { movers } else { 0 };
        let (drawn, finished, failed) = (Counter::default(), Counter::default(), AtomicBool::new(false));
        refill(&mut self.done, (0..per_substep).map(|_| Counter::default()));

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
        fork(workers, &|| {
            let (_alarm, mut scratch) = (Alarm(&failed), Scratch::default());
            for ticket in std::iter::repeat_with(|| drawn.0.fetch_add(1, Relaxed)).take_while(|&t| t < tickets) {
                let (round, mut place) = (ticket / per_substep, ticket % per_substep);
                if round % 2 == 1 && (movers..first_toucher).contains(&place) {
                    place = movers + self.backward[place - movers];
                }
                let substep = substeps.start + round as u32;
                if place < movers {
                    wait(&finished, round * per_substep);
                    work.advance(self.movers[place][0], self.movers[place][1], substep);
                } else if place < first_toucher {
                    let [body, own_place] = self.sweepers[place - movers];
                    let (block, waits_for) = work.sweepers(body).at(own_place);
                    wait(&finished, round * per_substep + movers);
                    waits_for.iter().for_each(|earlier| wait(&self.done[place - own_place + earlier], round + 1));
                    work.sweep(body, block, &mut scratch);
                } else {
                    let (task, waits_for) = work.touchers().at(place - first_toucher);
                    wait(&finished, round * per_substep + first_toucher);
                    waits_for.iter().for_each(|earlier| wait(&self.done[first_toucher + earlier], round + 1));
                    work.touch(task, substep);
                }
                self.done[place].0.store(round + 1, Release);
                finished.0.fetch_add(1, Release);
            }
        });
    }
}

/// By joins, which allocate nothing, where spawns would.
fn fork(workers: usize, work: &(impl Fn() + Sync)) {
    if workers > 1 {
        rayon::join(|| fork(workers / 2, work), || fork(workers - workers / 2, work));
    } else {
        work();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    const NEEDS: [&[usize]; 5] = [&[0, 1], &[2], &[0, 3], &[2, 3], &[1]];

    #[derive(Default)]
    struct Logged(Order, Order, Mutex<Vec<usize>>);

    impl Logged {
        fn record(&self, task: usize) {
            std::thread::yield_now();
            self.2.lock().unwrap().push(task);
        }
    }

    impl Work for Logged {
        fn advance(&self, _: usize, chunk: usize, _: u32) {
            self.record(10 + chunk);
        }
        fn sweepers(&self, _: usize) -> &Order {
            &self.0
        }
        fn sweep(&self, _: usize, block: usize, _: &mut Scratch) {
            self.record(block);
        }
        fn touchers(&self) -> &Order {
            &self.1
        }
        fn touch(&self, task: usize, _: u32) {
            self.record(5 + task);
        }
    }

    #[test]
    fn seven_threads_keep_every_wait() {
        let (mut plan, mut work) = (Plan::default(), Logged::default());
        work.0.arrange(5, 4, |task| NEEDS[task].iter().copied());
        work.1.arrange(2, 1, |_| 0..1);
        plan.lay_out([(0, [3, 5])].into_iter());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
        pool.install(|| plan.run(&work, 7, 0..200, true));

        let log = work.2.into_inner().unwrap();
        assert_eq!(log.len(), 200 * 10 + 3);
        for substep in log.chunks_exact(10) {
            assert!(substep[..3].iter().all(|&task| task >= 10) && substep[8..] == [5, 6]);
            let place = |task| substep.iter().position(|&t| t == task).unwrap();
            assert!([[0, 2], [0, 4], [1, 3], [2, 3]].iter().all(|&[earlier, later]| place(earlier) < place(later)));
        }
    }
}
