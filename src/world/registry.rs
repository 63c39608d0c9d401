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
    /// Adds an item, or replaces the one with this id.
    pub fn insert(&mut self, id: Id, item: T) {
        self.remove(id);
        let place = self.ids.partition_point(|&other| other < id);
        self.ids.insert(place, id);
        self.items.insert(place, item);
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let place = self.ids.binary_search(&id).ok()?;
        self.ids.remove(place);
        Some(self.items.remove(place))
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        Some(&self.items[self.ids.binary_search(&id).ok()?])
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        Some(&mut self.items[self.ids.binary_search(&id).ok()?])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.ids.iter().copied().zip(&self.items)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id, &mut T)> {
        self.ids.iter().copied().zip(&mut self.items)
    }
}
