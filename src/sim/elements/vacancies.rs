//! Which of a block's batches a pair of tets can join, as bit sets over the batches.

use super::batch::{CORNERS, LANES};

const WORD_BITS: usize = u64::BITS as usize;

pub(super) struct Vacancies {
    /// The length of one bit set.
    words: usize,
    /// For each batch, how many of its lanes are taken.
    lanes_taken: Vec<u8>,
    /// The batches that have no lane left.
    full: Vec<u64>,
    /// For each slot, the batches that use it.
    using_slot: Vec<u64>,
}

impl Vacancies {
    pub fn new(slots: usize, most_batches: usize) -> Self {
        let words = most_batches.div_ceil(WORD_BITS);
        Self {
            words,
            lanes_taken: vec![0; most_batches],
            full: vec![0; words],
            using_slot: vec![0; words * slots],
        }
    }

    /// The first batch that has a free lane and none of these slots.
    pub fn first_for(&self, slots: [usize; CORNERS]) -> usize {
        let barred = |word: usize| {
            let using = slots
                .iter()
                .map(|&slot| self.using_slot[slot * self.words + word]);
            using.fold(self.full[word], |barred, batches| barred | batches)
        };
        let word = (0..self.words)
            .take_while(|&word| barred(word) == u64::MAX)
            .count();
        WORD_BITS * word + barred(word).trailing_ones() as usize
    }

    /// Takes a lane of a batch, for a pair with these slots.
    pub fn take(&mut self, batch: usize, slots: impl Iterator<Item = usize>) {
        debug_assert!(usize::from(self.lanes_taken[batch]) < LANES);
        let word = batch / WORD_BITS;
        let bit = 1 << (batch % WORD_BITS);
        self.lanes_taken[batch] += 1;
        if usize::from(self.lanes_taken[batch]) == LANES {
            self.full[word] |= bit;
        }
        for slot in slots {
            self.using_slot[slot * self.words + word] |= bit;
        }
    }
}
