//! Union-find, in which a set's lowest member is its root.

#[derive(Default)]
pub(crate) struct DisjointSets {
    /// No parent is higher than its child, and a root is its own parent.
    parents: Vec<u32>,
}

/// The sets, numbered from 0 in the order of their lowest members.
pub(crate) struct Labels {
    /// The number of each member's set.
    pub of_member: Vec<u32>,
    /// How many sets there are.
    pub count: usize,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self {
            parents: (0..count as u32).collect(),
        }
    }

    /// Starts again with each member in a set of its own, and keeps the memory.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    pub fn join<const N: usize>(&mut self, members: [usize; N]) {
        // Most calls find them joined already.
        if members
            .iter()
            .all(|&member| self.parents[member] == self.parents[members[0]])
        {
            return;
        }
        let roots = members.map(|member| self.root(member) as u32);
        let lowest = roots.into_iter().fold(u32::MAX, u32::min);
        for root in roots {
            self.parents[root as usize] = lowest;
        }
        for member in members {
            self.parents[member] = lowest;
        }
    }

    /// Numbers the sets without gaps.
    pub fn into_labels(self) -> Labels {
        // Parents come before their children, so labels can overwrite them in one pass.
        let mut labels = self.parents;
        let mut count = 0;
        for member in 0..labels.len() {
            let parent = labels[member] as usize;
            debug_assert!(parent <= member);
            let is_root = parent == member;
            labels[member] = if is_root { count } else { labels[parent] };
            count += u32::from(is_root);
        }
        Labels {
            of_member: labels,
            count: count as usize,
        }
    }

    /// The lowest member of this one's set. It halves the path on the way.
    pub fn root(&mut self, member: usize) -> usize {
        let mut at = member as u32;
        while self.parents[at as usize] != at {
            self.parents[at as usize] = self.parents[self.parents[at as usize] as usize];
            at = self.parents[at as usize];
        }
        at as usize
    }
}
