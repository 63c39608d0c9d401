//! Ordering tasks that share resources, so that many can run at once and the threads change no result.

use std::ops::Range;

use crate::sim::reuse::{Transient, refill};

/// Colours are bits of a `u64`. Running out costs only speed, since the dependencies keep the order.
const LAST_COLOR: u32 = 63;

/// A list of tasks, in which each depends on the earlier ones that last used its resources.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    entries: Vec<Entry>,
    /// Places in `entries`.
    dependencies: Vec<usize>,
    coloring: Transient<Coloring>,
}

#[derive(Clone, Debug)]
struct Entry {
    task: usize,
    /// A range of [`Order::dependencies`].
    dependencies: Range<usize>,
}

#[derive(Default)]
struct Coloring {
    /// For each resource: a bit for the colour of each task that uses it.
    colors_taken: Vec<u64>,
    tasks: Vec<ColoredTask>,
    /// For each resource: the place of the latest task that uses it.
    last_users: Vec<Option<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ColoredTask {
    color: u32,
    task: usize,
}

impl Order {
    /// Sorts tasks by a greedy graph colouring, so that neighbours in the list seldom need the same
    /// resource. A task that needs none is left out.
    pub fn arrange<I: Iterator<Item = usize>>(
        &mut self,
        task_count: usize,
        resource_count: usize,
        resources_of: impl Fn(usize) -> I,
    ) {
        let Coloring {
            colors_taken,
            tasks,
            last_users,
        } = &mut *self.coloring;

        // Give each task the first colour that none of its resources has.
        refill(colors_taken, std::iter::repeat_n(0, resource_count));
        tasks.clear();
        for task in 0..task_count {
            if resources_of(task).next().is_none() {
                continue;
            }
            let taken =
                resources_of(task).fold(0, |taken, resource| taken | colors_taken[resource]);
            let color = taken.trailing_ones().min(LAST_COLOR);
            for resource in resources_of(task) {
                colors_taken[resource] |= 1 << color;
            }
            tasks.push(ColoredTask { color, task });
        }
        tasks.sort_unstable();

        // In that order, make each task depend on the last user of each of its resources.
        refill(last_users, std::iter::repeat_n(None, resource_count));
        self.entries.clear();
        self.dependencies.clear();
        for (place, &ColoredTask { task, .. }) in tasks.iter().enumerate() {
            let first = self.dependencies.len();
            for resource in resources_of(task) {
                let Some(earlier) = last_users[resource].replace(place as u32) else {
                    continue;
                };
                let earlier = earlier as usize;
                if earlier != place && !self.dependencies[first..].contains(&earlier) {
                    self.dependencies.push(earlier);
                }
            }
            self.entries.push(Entry {
                task,
                dependencies: first..self.dependencies.len(),
            });
        }
    }

    /// The tasks, in order.
    pub fn tasks(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| entry.task)
    }

    /// The earlier places whose tasks must finish before the one at this place begins.
    pub fn dependencies(&self, place: usize) -> &[usize] {
        &self.dependencies[self.entries[place].dependencies.clone()]
    }
}
