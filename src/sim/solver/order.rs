//! Ordering tasks that share things, so that many can run at once and the threads change no result.

use std::ops::Range;

use crate::sim::reuse::{Transient, refill};

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(in crate::sim) struct Order {
    /// Each task, and where its waits are.
    places: Vec<(usize, Range<usize>)>,
    waits: Vec<usize>,
    work: Transient<Work>,
}

#[derive(Default)]
struct Work {
    colors_at: Vec<u64>,
    colored: Vec<(u32, usize)>,
    last_user: Vec<u32>,
}

impl Order {
    /// Sorts tasks by a greedy colouring, so that neighbours in the list seldom need the same thing. One that
    /// needs nothing is left out.
    pub fn arrange<I: Iterator<Item = usize>>(
        &mut self,
        tasks: usize,
        things: usize,
        needs: impl Fn(usize) -> I,
    ) {
        let Work {
            colors_at,
            colored,
            last_user,
        } = &mut *self.work;
        refill(colors_at, std::iter::repeat_n(0, things));
        colored.clear();
        for task in (0..tasks).filter(|&task| needs(task).next().is_some()) {
            let taken = needs(task).fold(0, |taken, thing| taken | colors_at[thing]);
            // Running out of colours costs only speed: the waits below keep the order.
            let color = taken.trailing_ones().min(63);
            needs(task).for_each(|thing| colors_at[thing] |= 1 << color);
            colored.push((color, task));
        }
        colored.sort_unstable();

        refill(last_user, std::iter::repeat_n(NOBODY, things));
        self.places.clear();
        self.waits.clear();
        for (&(_, task), place) in colored.iter().zip(0..) {
            let first = self.waits.len();
            for earlier in needs(task).map(|thing| std::mem::replace(&mut last_user[thing], place))
            {
                if earlier != NOBODY
                    && earlier != place
                    && !self.waits[first..].contains(&(earlier as usize))
                {
                    self.waits.push(earlier as usize);
                }
            }
            self.places.push((task, first..self.waits.len()));
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The task at a place, and the earlier places that last used its things.
    pub fn at(&self, place: usize) -> (usize, &[usize]) {
        let (task, waits) = &self.places[place];
        (*task, &self.waits[waits.clone()])
    }
}
