//! Fitting fields into as few words as possible. No field straddles two words.

use std::cmp::Reverse;

use super::{Field, Grid};

/// Something that needs room: one field, or a [`Grid`] of `count` fields.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub bits: u8,
    pub count: u32,
}

impl Item {
    pub fn total_bits(self) -> usize {
        usize::from(self.bits) * self.count as usize
    }
}

/// Returns each item's first field, and the number of words. It keeps to `sequence` unless that costs a word.
pub(super) fn allocate(items: &[Item], sequence: &[usize]) -> (Vec<Field>, usize) {
    /// In a wider state one word matters less than keeping neighbours together.
    const FEW_WORDS: usize = 4;
    let mut attempts = vec![first_fit(items, sequence, 1), first_fit(items, sequence, FEW_WORDS)];
    if attempts[1].1 <= FEW_WORDS {
        let mut largest_first = sequence.to_vec();
        largest_first.sort_by_key(|&item| Reverse(items[item].total_bits()));
        attempts.push(first_fit(items, &largest_first, FEW_WORDS));
    }
    attempts.into_iter().min_by_key(|(_, words)| *words).expect("there are two attempts at least")
}

/// Puts each item in the first of the last `open` words that has room.
fn first_fit(items: &[Item], sequence: &[usize], open: usize) -> (Vec<Field>, usize) {
    let (mut fields, mut used) = (vec![Field::default(); items.len()], Vec::<usize>::new());
    for &index in sequence {
        let item = items[index];
        let roomy = (used.len().saturating_sub(open)..used.len()).find(|&word| used[word] + item.total_bits() <= 64);
        let (word, shift) = roomy.map_or((used.len(), 0), |word| (word, used[word]));
        fields[index] = Field { word: word as u32, shift: shift as u8, bits: item.bits };
        let grid = Grid { first: fields[index], length: item.count };
        for field in (0..item.count).map(|element| grid.field(element)) {
            used.resize(used.len().max(field.word as usize + 1), 0);
            used[field.word as usize] += usize::from(item.bits);
        }
    }
    (fields, used.len().max(1))
}
