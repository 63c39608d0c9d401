//! Which of a block's batches a pair of tets can join, as bit sets over the batches.

use super::batch::{CORNERS, LANES};

pub(super) struct Vacancies {
    words: usize,
    filled: Vec<u8>,
    full: Vec<u64>,
    /// For each slot, the batches that use it.
    used: Vec<u64>,
}

impl Vacancies {
    pub fn new(slots: usize, most_batches: usize) -> Self {
        let words = most_batches.div_ceil(64);
        Self {
            words,
            filled: vec![0; most_batches],
            full: vec![0; words],
            used: vec![0; words * slots],
        }
    }

    pub fn first_for(&self, slots: [usize; CORNERS]) -> usize {
        let barred = |word: usize| {
            slots.iter().fold(self.full[word], |barred, &slot| {
                barred | self.used[slot * self.words + word]
            })
        };
        let word = (0..self.words)
            .take_while(|&word| barred(word) == u64::MAX)
            .count();
        64 * word + barred(word).trailing_ones() as usize
    }

    pub fn take(&mut self, batch: usize, slots: impl Iterator<Item = usize>) {
        let (word, bit) = (batch / 64, 1 << (batch % 64));
        self.filled[batch] += 1;
        if usize::from(self.filled[batch]) == LANES {
            self.full[word] |= bit;
        }
        slots.for_each(|slot| self.used[slot * self.words + word] |= bit);
    }
}
