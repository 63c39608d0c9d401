//! Undo and redo, from snapshots. [`Snapshots`] is the mechanism, and [`History`] uses it for worlds.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::state::World;

/// What a history keeps by default.
const DEFAULT_MAX_BYTES: usize = 512 << 20;

/// Earlier and later states of a world. Stepping on from one gives what it would have given then.
/// A [`SceneHistory`](crate::SceneHistory) keeps looks, names and the timeline as well.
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
    worlds: Snapshots<World>,
}

impl Default for History {
    /// Keeps up to 512 MiB.
    fn default() -> Self {
        Self::with_max_bytes(DEFAULT_MAX_BYTES)
    }
}

impl History {
    /// Forgets the oldest states to stay within this much memory.
    pub fn with_max_bytes(max_bytes: usize) -> Self {
        Self {
            worlds: Snapshots::with_max_bytes(max_bytes),
        }
    }

    /// Keeps the state from before a change, and forgets what could be redone.
    pub fn record(&mut self, before: World) {
        self.worlds.record(before);
    }

    /// Goes back one state, and says whether there was one.
    pub fn undo(&mut self, world: &mut World) -> bool {
        self.worlds
            .undo(|earlier| std::mem::replace(world, earlier))
    }

    /// Goes forward to where an undo left off, and says whether there was one.
    pub fn redo(&mut self, world: &mut World) -> bool {
        self.worlds.redo(|later| std::mem::replace(world, later))
    }

    /// Whether there is a state to go back to.
    pub fn can_undo(&self) -> bool {
        self.worlds.can_undo()
    }

    /// Whether there is a state to go forward to.
    pub fn can_redo(&self) -> bool {
        self.worlds.can_redo()
    }

    /// About how much memory the states take.
    pub fn bytes(&self) -> usize {
        self.worlds.bytes()
    }
}

/// A state that can say how much memory it holds.
pub(crate) trait Snapshot {
    /// About how much memory it alone holds.
    fn own_bytes(&self) -> usize;

    /// The large things that it may share with other states.
    fn shared(&self) -> Vec<Shared> {
        Vec::new()
    }
}

impl Snapshot for World {
    fn own_bytes(&self) -> usize {
        self.bytes()
    }
}

/// An allocation that several states may hold, and that is to be counted once.
pub(crate) struct Shared {
    address: usize,
    bytes: usize,
}

impl Shared {
    pub fn new<T: ?Sized>(allocation: &Arc<T>, bytes: usize) -> Self {
        Self {
            address: Arc::as_ptr(allocation).addr(),
            bytes,
        }
    }
}

/// The states before and after the present one, within a limit on their memory.
#[derive(Clone, Debug)]
pub(crate) struct Snapshots<T> {
    /// In both lists, the last state is the nearest to the present.
    past: VecDeque<T>,
    future: VecDeque<T>,
    max_bytes: usize,
}

impl<T: Snapshot> Default for Snapshots<T> {
    fn default() -> Self {
        Self::with_max_bytes(DEFAULT_MAX_BYTES)
    }
}

impl<T: Snapshot> Snapshots<T> {
    pub fn with_max_bytes(max_bytes: usize) -> Self {
        Self {
            past: VecDeque::new(),
            future: VecDeque::new(),
            max_bytes,
        }
    }

    /// Keeps the state from before a change, and forgets what could be redone.
    pub fn record(&mut self, before: T) {
        self.future.clear();
        self.past.push_back(before);
        self.trim();
    }

    /// Says whether there was an earlier state. `swap` makes it the present one, and gives back the
    /// state that it replaced.
    pub fn undo(&mut self, swap: impl FnOnce(T) -> T) -> bool {
        let Some(earlier) = self.past.pop_back() else {
            return false;
        };
        self.future.push_back(swap(earlier));
        self.trim();
        true
    }

    /// As [`undo`](Self::undo), for a later state.
    pub fn redo(&mut self, swap: impl FnOnce(T) -> T) -> bool {
        let Some(later) = self.future.pop_back() else {
            return false;
        };
        self.past.push_back(swap(later));
        self.trim();
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// What the nearest state shares is left out. The present state most likely holds it too, so
    /// forgetting states would not free it, and large textures would leave no room for any undo.
    pub fn bytes(&self) -> usize {
        let Some(nearest) = self.past.back().or(self.future.back()) else {
            return 0;
        };
        let mut seen: FxHashSet<_> = nearest
            .shared()
            .iter()
            .map(|shared| shared.address)
            .collect();
        let mut total = 0;
        for state in self.past.iter().chain(&self.future) {
            total += state.own_bytes();
            for shared in state.shared() {
                if seen.insert(shared.address) {
                    total += shared.bytes;
                }
            }
        }
        total
    }

    fn trim(&mut self) {
        while self.bytes() > self.max_bytes {
            if self.past.pop_front().is_none() {
                self.future.pop_front();
            }
        }
    }
}
