//! Scratch memory for the loops over a batch.

/// The first `length` items of `buffer`, whatever they are. It never shrinks, so it is seldom filled.
#[inline(always)]
pub(super) fn room<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

/// Lists in `room` the positions below `count` that pass `test`, without a branch on that.
#[inline(always)]
pub(super) fn pick(room: &mut [u32], count: usize, mut test: impl FnMut(usize) -> bool) -> &[u32] {
    let mut picked = 0;
    for position in 0..count {
        room[picked] = position as u32;
        picked += usize::from(test(position));
    }
    &room[..picked]
}
