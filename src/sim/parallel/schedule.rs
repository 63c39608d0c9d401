//! Running rounds of tasks on several threads, with one fork and one join.
//!
//! A round is a list of stages, and a stage begins when the one before it has finished. Within a
//! stage, a task waits only for the tasks that it depends on.
//!
//! Threads draw numbered tickets, and each ticket waits only for earlier ones. So any number of
//! threads can finish the run, and one that the system has not yet started holds nobody up.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::order::Order;
use super::workers::{PreemptionDetector, Throttle};
use crate::sim::reuse::refill;

/// How long the tasks of a stage take. A long wait for a short task shows that a thread was preempted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duration {
    Short,
    Unknown,
}

/// The tasks of one round, each described by a `T`.
pub(crate) struct Schedule<T> {
    stages: Vec<Stage>,
    entries: Vec<Entry<T>>,
    /// Places in `entries`.
    dependencies: Vec<usize>,
    /// The places in the order that odd rounds take them: each stage's lists from last to first.
    /// So a round starts with the data that the one before left in the cache.
    alternate_places: Vec<usize>,
    /// For each entry: how many rounds of it are done.
    rounds_done: Vec<Counter>,
    throttle: Throttle,
}

struct Stage {
    first_place: usize,
    duration: Duration,
}

struct Entry<T> {
    task: T,
    stage: usize,
    /// A range of [`Schedule::dependencies`].
    dependencies: Range<usize>,
}

/// A count with a cache line to itself, so that threads do not contend for its neighbours.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

/// What the workers of one run share.
#[derive(Default)]
struct Run {
    ticket_count: usize,
    drawn: Counter,
    finished: Counter,
    workers_left: AtomicUsize,
    has_panicked: AtomicBool,
}

/// Tells the other threads not to wait for one that panicked.
struct PanicGuard<'a>(&'a AtomicBool);

impl Drop for PanicGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Relaxed);
    }
}

impl<T> Default for Schedule<T> {
    fn default() -> Self {
        Self {
            stages: Vec::new(),
            entries: Vec::new(),
            dependencies: Vec::new(),
            alternate_places: Vec::new(),
            rounds_done: Vec::new(),
            throttle: Throttle::default(),
        }
    }
}

impl<T: Copy + Sync> Schedule<T> {
    pub fn clear(&mut self) {
        self.stages.clear();
        self.entries.clear();
        self.dependencies.clear();
        self.alternate_places.clear();
    }

    /// Adds a stage, made of lists of tasks. Tasks of different lists must share nothing.
    pub fn add_stage<'a, F: Fn(usize) -> T>(
        &mut self,
        duration: Duration,
        lists: impl IntoIterator<Item = (&'a Order, F)>,
    ) {
        let first_place = self.entries.len();
        for (order, describe) in lists {
            let list_start = self.entries.len();
            for (place, task) in order.tasks().enumerate() {
                let first = self.dependencies.len();
                let dependencies = order.dependencies(place).iter();
                self.dependencies
                    .extend(dependencies.map(|earlier| list_start + earlier));
                self.entries.push(Entry {
                    task: describe(task),
                    stage: self.stages.len(),
                    dependencies: first..self.dependencies.len(),
                });
            }
            // Each list goes in backward, and the whole stage is turned round below.
            self.alternate_places
                .extend((list_start..self.entries.len()).rev());
        }
        self.alternate_places[first_place..].reverse();
        if self.entries.len() > first_place {
            self.stages.push(Stage {
                first_place,
                duration,
            });
        }
    }

    /// Runs whole rounds, and then the first stage once more. `work` gets a task, the number of its
    /// round, and memory that belongs to its thread.
    pub fn run<M: Default>(
        &mut self,
        workers: usize,
        rounds: usize,
        work: impl Fn(T, usize, &mut M) + Sync,
    ) {
        let first_stage_len = self
            .stages
            .get(1)
            .map_or(self.entries.len(), |second| second.first_place);
        refill(
            &mut self.rounds_done,
            self.entries.iter().map(|_| Counter::default()),
        );
        let workers = self.throttle.begin_run(workers);
        let run = Run {
            ticket_count: self.entries.len() * rounds + first_stage_len,
            workers_left: AtomicUsize::new(workers),
            ..Run::default()
        };
        fork(workers, &|| self.work_through(&run, &work));
        self.throttle
            .end_run(workers - run.workers_left.into_inner());
    }

    /// One worker's part in a run.
    fn work_through<M: Default>(&self, run: &Run, work: &impl Fn(T, usize, &mut M)) {
        let _guard = PanicGuard(&run.has_panicked);
        let mut memory = M::default();
        let mut detector = PreemptionDetector::default();
        loop {
            let ticket = run.drawn.0.fetch_add(1, Relaxed);
            if ticket >= run.ticket_count {
                return;
            }
            let round = ticket / self.entries.len();
            let turn = ticket % self.entries.len();
            let place = if round % 2 == 1 {
                self.alternate_places[turn]
            } else {
                turn
            };
            let entry = &self.entries[place];

            self.wait_for_turn(entry, round, run, &mut detector);
            match self.stages[entry.stage].duration {
                Duration::Short => detector.time(|| work(entry.task, round, &mut memory)),
                Duration::Unknown => work(entry.task, round, &mut memory),
            }
            self.rounds_done[place].0.store(round + 1, Release);
            run.finished.0.fetch_add(1, Release);

            if std::mem::take(&mut detector.was_preempted) && run.try_to_leave() {
                return;
            }
        }
    }

    fn wait_for_turn(
        &self,
        entry: &Entry<T>,
        round: usize,
        run: &Run,
        detector: &mut PreemptionDetector,
    ) {
        let mut wait = |awaited: &Stage, counter: &Counter, at_least: usize| {
            let is_ready = || counter.0.load(Acquire) >= at_least || run.has_panicked.load(Relaxed);
            detector.wait(awaited.duration == Duration::Short, is_ready);
        };
        let stage = &self.stages[entry.stage];
        let previous = entry.stage.checked_sub(1).unwrap_or(self.stages.len() - 1);
        wait(
            &self.stages[previous],
            &run.finished,
            round * self.entries.len() + stage.first_place,
        );
        for &earlier in &self.dependencies[entry.dependencies.clone()] {
            wait(stage, &self.rounds_done[earlier], round + 1);
        }
    }
}

impl Run {
    /// Takes one worker out of the run, and says whether it may go. The last must stay.
    fn try_to_leave(&self) -> bool {
        let one_fewer = |count: usize| (count > 1).then(|| count - 1);
        self.workers_left
            .fetch_update(Relaxed, Relaxed, one_fewer)
            .is_ok()
    }
}

/// Runs the same work on several threads. It uses joins, which allocate nothing, where spawns would.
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

    #[test]
    fn seven_threads_keep_every_stage_and_dependency() {
        const RESOURCES: [&[usize]; 5] = [&[0, 1], &[2], &[0, 3], &[2, 3], &[1]];
        let mut five = Order::default();
        five.arrange(5, 4, |task| RESOURCES[task].iter().copied());
        let mut two = Order::default();
        two.arrange(2, 1, |_| 0..1);
        let numbered_from = |first: usize| move |task: usize| first + task;

        let mut schedule = Schedule::default();
        schedule.add_stage(
            Duration::Short,
            [(&five, numbered_from(0)), (&two, numbered_from(5))],
        );
        schedule.add_stage(Duration::Unknown, [(&two, numbered_from(7))]);
        schedule.add_stage(Duration::Unknown, [(&two, numbered_from(9))]);
        let log = Mutex::new(Vec::new());
        let record = |task: usize, _: usize, (): &mut ()| {
            std::thread::yield_now();
            log.lock().unwrap().push(task);
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(7)
            .build()
            .unwrap();
        pool.install(|| schedule.run(7, 200, record));

        let log = log.into_inner().unwrap();
        assert_eq!(log.len(), 200 * 11 + 7);
        for round in log.chunks_exact(11) {
            assert_eq!(round[7..], [7, 8, 9, 10]);
            let place = |task| round.iter().position(|&other| other == task).unwrap();
            for [earlier, later] in [[0, 2], [0, 4], [1, 3], [2, 3], [5, 6]] {
                assert!(place(earlier) < place(later));
            }
        }
    }
}
