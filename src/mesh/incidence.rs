//! Which tets meet at each particle: linked lists in two flat arrays, so a snapshot is two copies.

use fixedbitset::FixedBitSet;

use super::ids::{ParticleId, TetId};

/// Ends a list. Any other link is `4 * tet + corner`.
const END: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Incidence {
    /// For each particle, its list's first link.
    first: Vec<u32>,
    /// For each link, the one after it.
    next: Vec<u32>,
    /// The particles whose lists are not empty.
    used: FixedBitSet,
}

impl Incidence {
    pub fn is_used(&self, particle: ParticleId) -> bool {
        self.used.contains(particle.index())
    }

    pub fn used(&self) -> impl Iterator<Item = ParticleId> + '_ {
        self.used.ones().map(ParticleId::new)
    }

    pub fn around(&self, particle: ParticleId) -> impl Iterator<Item = TetId> + '_ {
        let some = |link: u32| (link != END).then_some(link);
        let first = self.first.get(particle.index()).copied().and_then(some);
        std::iter::successors(first, move |&link| some(self.next[link as usize]))
            .map(|link| TetId(link / 4))
    }

    pub fn insert(&mut self, particle: ParticleId, tet: TetId, corner: usize) {
        debug_assert!(corner < 4);
        let link = 4 * tet.index() + corner;
        self.first
            .resize(self.first.len().max(particle.index() + 1), END);
        self.next.resize(self.next.len().max(link + 1), END);
        self.next[link] = self.first[particle];
        self.first[particle] = link as u32;
        self.used.grow_and_insert(particle.index());
    }

    pub fn remove(&mut self, particle: ParticleId, tet: TetId, corner: usize) {
        debug_assert!(self.around(particle).any(|other| other == tet));
        let link = 4 * tet.0 + corner as u32;
        let after = self.next[link as usize];
        let mut at = self.first[particle];
        if at == link {
            self.first[particle] = after;
            self.used.set(particle.index(), after != END);
            return;
        }
        while self.next[at as usize] != link {
            at = self.next[at as usize];
        }
        self.next[at as usize] = after;
    }
}
