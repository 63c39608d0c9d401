//! Undo and redo, from snapshots of the whole world.

use std::collections::VecDeque;

use super::state::World;

/// Earlier and later states of a world. Stepping on from one gives what it would have given then.
///
/// ```
/// # let mut world = tetskin::World::default();
/// let mut history = tetskin::History::default();
/// history.record(world.clone());
/// world.step();
/// assert!(history.undo(&mut world));
/// assert_eq!(world.frame(), 0);
/// ```
#[derive(Clone, Debug)]
pub struct History {
    past: VecDeque<World>,
    future: VecDeque<World>,
    max_bytes: usize,
}

impl Default for History {
    /// Keeps up to 512 MiB.
    fn default() -> Self {
        Self::with_max_bytes(512 << 20)
    }
}

impl History {
    /// Forgets the oldest states to stay within this much memory.
    pub fn with_max_bytes(max_bytes: usize) -> Self {
        Self {
            past: VecDeque::new(),
            future: VecDeque::new(),
            max_bytes,
        }
    }

    /// Keeps the state from before a change, and forgets what could be redone.
    pub fn record(&mut self, before: World) {
        self.future.clear();
        self.past.push_back(before);
        self.trim();
    }

    /// Goes back one state, and says whether there was one.
    pub fn undo(&mut self, world: &mut World) -> bool {
        let Some(earlier) = self.past.pop_back() else {
            return false;
        };
        self.future.push_back(std::mem::replace(world, earlier));
        self.trim();
        true
    }

    /// Goes forward to where an undo left off, and says whether there was one.
    pub fn redo(&mut self, world: &mut World) -> bool {
        let Some(later) = self.future.pop_back() else {
            return false;
        };
        self.past.push_back(std::mem::replace(world, later));
        self.trim();
        true
    }

    /// Whether there is a state to go back to.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Whether there is a state to go forward to.
    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// About how much memory the states take.
    pub fn bytes(&self) -> usize {
        self.past.iter().chain(&self.future).map(World::bytes).sum()
    }

    fn trim(&mut self) {
        while self.bytes() > self.max_bytes {
            if self.past.pop_front().is_none() {
                self.future.pop_front();
            }
        }
    }
}
