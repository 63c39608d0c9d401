//! Things by their ids, kept in one slice so that a step can name them by index.

#[derive(Clone, Debug)]
pub(super) struct Registry<Id, T> {
    /// Sorted, one for each item.
    pub ids: Vec<Id>,
    pub items: Vec<T>,
}

impl<Id, T> Default for Registry<Id, T> {
    fn default() -> Self {
        Self {
            ids: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl<Id: Copy + Ord, T> Registry<Id, T> {
    /// Adds an item, whose id is greater than all the others.
    pub fn push(&mut self, id: Id, item: T) {
        debug_assert!(self.ids.last().is_none_or(|&last| last < id));
        self.ids.push(id);
        self.items.push(item);
    }

    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    pub fn remove(&mut self, index: usize) -> T {
        self.ids.remove(index);
        self.items.remove(index)
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        Some(&self.items[self.index_of(id)?])
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        let index = self.index_of(id)?;
        Some(&mut self.items[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.ids.iter().copied().zip(&self.items)
    }
}
