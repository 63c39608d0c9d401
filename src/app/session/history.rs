//! The steps of undo and redo. Each is a whole setup, which shares most of its tables with the others.

use std::collections::VecDeque;

use crate::scene::setup::{EntryId, Setup};

const MAX_STEPS: usize = 1000;

/// One state of the user's work.
#[derive(Clone)]
pub(super) struct Version {
    pub setup: Setup,
    /// Later edits have greater numbers.
    pub number: u64,
}

/// What an undo or a redo goes to.
pub(super) struct Step {
    /// That of the edit, for the Edit menu.
    pub name: String,
    pub version: Version,
    pub playhead: u64,
    pub selection: Option<EntryId>,
}

#[derive(Default)]
pub(super) struct History {
    /// In both lists, the last step is the nearest to the present.
    pub past: VecDeque<Step>,
    pub future: Vec<Step>,
    /// Whether another edit of the same name joins the latest step, as each move of a drag does.
    pub is_open: bool,
}

impl History {
    /// Takes the state from before an edit.
    pub fn record(&mut self, before: Step) {
        let joins = self.is_open
            && self
                .past
                .back()
                .is_some_and(|last| last.name == before.name);
        if !joins {
            self.past.push_back(before);
        }
        if self.past.len() > MAX_STEPS {
            self.past.pop_front();
        }
        self.is_open = true;
    }
}
