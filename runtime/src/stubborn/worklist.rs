//! Commands that wait for their turn, a word of them at a time.

/// A bit set, and a queue of its words that are not zero.
pub(super) struct Worklist<'a> {
    bits: &'a mut [u64],
    /// It has room for a word for each command, since none is added twice between two clearings.
    queue: &'a mut [u64],
    head: usize,
    tail: usize,
}

impl<'a> Worklist<'a> {
    pub fn new(bits: &'a mut [u64], queue: &'a mut [u64]) -> Self {
        bits.fill(0);
        Self { bits, queue, head: 0, tail: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, word: usize, bits: u64) {
        if self.bits[word] == 0 && bits != 0 {
            self.queue[self.tail] = word as u64;
            self.tail += 1;
        }
        self.bits[word] |= bits;
    }

    #[inline(always)]
    pub fn remove(&mut self, word: usize, bits: u64) {
        self.bits[word] &= !bits;
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<usize> {
        while self.head < self.tail {
            let word = self.queue[self.head] as usize;
            let bits = self.bits[word];
            self.bits[word] = bits & bits.wrapping_sub(1);
            self.head += usize::from(self.bits[word] == 0);
            if bits != 0 {
                return Some(64 * word + bits.trailing_zeros() as usize);
            }
        }
        None
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.queue[self.head..self.tail].iter().for_each(|&word| self.bits[word as usize] = 0);
        (self.head, self.tail) = (0, 0);
    }
}
