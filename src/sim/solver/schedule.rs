//! Sharing a frame's substeps among threads, with one fork and one join.
//!
//! Threads draw numbered tickets, and each ticket waits only for earlier ones. So any number of
//! threads can finish the frame, and one that the system has not yet started holds nobody up.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::crew::{Crew, Watch};
use super::order::Order;
use super::scratch::Scratch;
use crate::sim::reuse::refill;

/// What a substep is made of: all the sweepers, then all the touchers.
pub(super) trait Work: Sync {
    fn sweepers(&self, body: usize) -> &Order;
    /// Each block gets one more turn after the last substep, with `None`.
    fn sweep(&self, body: usize, block: usize, scratch: &mut Scratch, substep: Option<u32>);
    fn touchers(&self) -> &Order;
    fn touch(&self, task: usize, substep: u32);
}

#[derive(Default)]
pub(in crate::sim) struct Plan {
    /// Each is a body, and a place in its order.
    sweepers: Vec<[usize; 2]>,
    /// Every other round takes the bodies backward, and so starts with those that are still in the cache.
    backward: Vec<usize>,
    /// How many times each sweeper and toucher has been done.
    done: Vec<Counter>,
    crew: Crew,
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
    /// Each body comes with its number of blocks.
    pub(super) fn lay_out(&mut self, bodies: impl Iterator<Item = (usize, usize)>) {
        refill(
            &mut self.sweepers,
            bodies.flat_map(|(body, blocks)| (0..blocks).map(move |place| [body, place])),
        );
        refill(&mut self.backward, 0..self.sweepers.len());
        self.backward.sort_unstable_by_key(|&sweeper| {
            (std::cmp::Reverse(self.sweepers[sweeper][0]), sweeper)
        });
    }

    pub(super) fn run(&mut self, work: &impl Work, workers: usize, substeps: Range<u32>) {
        let (sweepers, per_substep) = (
            self.sweepers.len(),
            self.sweepers.len() + work.touchers().len(),
        );
        let tickets = per_substep * substeps.len() + sweepers;
        let (drawn, finished, failed) = (
            Counter::default(),
            Counter::default(),
            AtomicBool::new(false),
        );
        refill(&mut self.done, (0..per_substep).map(|_| Counter::default()));

        let workers = self.crew.muster(workers);
        let at_work = AtomicUsize::new(workers);
        fork(workers, &|| {
            let (_alarm, mut scratch, mut watch) =
                (Alarm(&failed), Scratch::default(), Watch::default());
            for ticket in std::iter::repeat_with(|| drawn.0.fetch_add(1, Relaxed))
                .take_while(|&t| t < tickets)
            {
                let mut wait = |is_short: bool, counter: &Counter, at_least: usize| {
                    watch.wait(is_short, || {
                        counter.0.load(Acquire) >= at_least || failed.load(Relaxed)
                    });
                };
                let (round, mut place) = (ticket / per_substep, ticket % per_substep);
                let substep = substeps.start + round as u32;
                // A sweeper is short, and a toucher may not be.
                wait(per_substep == sweepers, &finished, round * per_substep);
                if place < sweepers {
                    place = if round % 2 == 1 {
                        self.backward[place]
                    } else {
                        place
                    };
                    let [body, own_place] = self.sweepers[place];
                    let (block, waits_for) = work.sweepers(body).at(own_place);
                    waits_for.iter().for_each(|earlier| {
                        wait(true, &self.done[place - own_place + earlier], round + 1)
                    });
                    watch.time(|| {
                        work.sweep(
                            body,
                            block,
                            &mut scratch,
                            (substep < substeps.end).then_some(substep),
                        )
                    });
                } else {
                    let (task, waits_for) = work.touchers().at(place - sweepers);
                    wait(true, &finished, round * per_substep + sweepers);
                    waits_for
                        .iter()
                        .for_each(|earlier| wait(false, &self.done[sweepers + earlier], round + 1));
                    work.touch(task, substep);
                }
                self.done[place].0.store(round + 1, Release);
                finished.0.fetch_add(1, Release);
                // The last one stays.
                let leave = |count: usize| (count > 1).then(|| count - 1);
                if std::mem::take(&mut watch.was_set_aside)
                    && at_work.fetch_update(Relaxed, Relaxed, leave).is_ok()
                {
                    return;
                }
            }
        });
        self.crew.dismiss(workers - at_work.into_inner());
    }
}

/// By joins, which allocate nothing, where spawns would.
fn fork(workers: usize, work: &(impl Fn() + Sync)) {
    if workers > 1 {
        rayon::join(
            || fork(workers / 2, work),
            || fork(workers - workers / 2, work),
        );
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
        fn sweepers(&self, _: usize) -> &Order {
            &self.0
        }
        fn sweep(&self, _: usize, block: usize, _: &mut Scratch, _: Option<u32>) {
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
        plan.lay_out([(0, 5)].into_iter());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(7)
            .build()
            .unwrap();
        pool.install(|| plan.run(&work, 7, 0..200));

        let log = work.2.into_inner().unwrap();
        assert_eq!(log.len(), 200 * 7 + 5);
        for substep in log.chunks_exact(7) {
            assert_eq!(substep[5..], [5, 6]);
            let place = |task| substep.iter().position(|&t| t == task).unwrap();
            assert!(
                [[0, 2], [0, 4], [1, 3], [2, 3]]
                    .iter()
                    .all(|&[earlier, later]| place(earlier) < place(later))
            );
        }
    }
}
