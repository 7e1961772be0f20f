//! Many states side by side, so that one vector instruction works on eight of them.
//!
//! A *column* has the same 32 bits of each state of a tile. Nothing here branches on a state.

/// The states in a tile. A column of so many just fits in the vector registers.
pub(super) const LANES: usize = 64;

pub(super) type Column = [u32; LANES];

/// Room for `count` columns.
pub(super) fn columns(count: usize) -> Vec<Column> {
    vec![[0; LANES]; count]
}

/// Puts the halves of the words of a `tile` in `columns`. Lanes without a state keep what they had.
#[inline(always)]
pub(super) fn load(tile: &[u64], columns: &mut [Column]) {
    let words = columns.len() / 2;
    for (word, [low, high]) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        for ((low, high), state) in low.iter_mut().zip(high).zip(tile.chunks_exact(words)) {
            (*low, *high) = (state[word] as u32, (state[word] >> 32) as u32);
        }
    }
}

/// Inverts the bits of a `tile` that are set in `changes`.
#[inline(always)]
pub(super) fn flip(tile: &mut [u64], changes: &[Column]) {
    let words = changes.len() / 2;
    for (word, [low, high]) in changes.as_chunks().0.iter().enumerate() {
        for ((&low, &high), state) in low.iter().zip(high).zip(tile.chunks_exact_mut(words)) {
            state[word] ^= u64::from(high) << 32 | u64::from(low);
        }
    }
}

/// Leaves in `columns` the bits in which they differ from `others`.
#[inline(always)]
pub(super) fn differ(columns: &mut [Column], others: &[Column]) {
    columns.as_flattened_mut().iter_mut().zip(others.as_flattened()).for_each(|(bits, other)| *bits ^= other);
}

/// Exchanges `lesser` and `greater` in the lanes where they are out of order, as numbers of several digits.
#[inline(always)]
pub(super) fn order(lesser: &mut [Column], greater: &mut [Column]) {
    if let ([lesser], [greater]) = (&mut *lesser, &mut *greater) {
        for (lesser, greater) in lesser.iter_mut().zip(greater) {
            (*lesser, *greater) = (u32::min(*lesser, *greater), u32::max(*lesser, *greater));
        }
        return;
    }
    let mut exchanged = [0; LANES];
    for (lesser, greater) in lesser.iter().zip(&*greater) {
        for lane in 0..LANES {
            exchanged[lane] =
                exchanged[lane] & all_if(lesser[lane] == greater[lane]) | all_if(lesser[lane] > greater[lane]);
        }
    }
    for (lesser, greater) in lesser.iter_mut().zip(greater) {
        for lane in 0..LANES {
            let change = (lesser[lane] ^ greater[lane]) & exchanged[lane];
            (lesser[lane], greater[lane]) = (lesser[lane] ^ change, greater[lane] ^ change);
        }
    }
}

/// All bits or none.
#[inline(always)]
pub(super) fn all_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}
