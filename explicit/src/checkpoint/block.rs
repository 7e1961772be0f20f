//! Some states in a file, under one checksum.
//!
//! A block starts with its checksum, the depth at which its states wait or else all ones, and their number. Zeros pad it
//! to whole pages, so that it can go to the disk without passing through the page cache.

use spelunk_runtime::search::Load;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const HEADER_BYTES: usize = 24;
pub const USUAL_BYTES: usize = 512 << 10;
const PAGE_BYTES: usize = 4096;
const EXPANDED: u64 = u64::MAX;

/// What the records of a block are.
#[derive(Clone, Copy, Debug)]
pub struct Format<'a> {
    /// The bytes of each word of a state.
    pub word_bytes: &'a [u8],
    /// The depth of waiting states. Each is followed by the command that led to it, in four bytes.
    pub depth: Option<u64>,
}

impl Format<'_> {
    fn record_bytes(self) -> usize {
        self.word_bytes.iter().map(|&bytes| usize::from(bytes)).sum::<usize>() + 4 * usize::from(self.depth.is_some())
    }

    /// The most records of a block.
    fn capacity(self) -> usize {
        ((USUAL_BYTES - HEADER_BYTES) / self.record_bytes()).max(1)
    }

    /// The size of a block of `count` records, if there can be one.
    pub fn block_bytes(self, count: u64) -> Option<usize> {
        let count = usize::try_from(count).ok().filter(|&count| count <= self.capacity())?;
        Some((HEADER_BYTES + count * self.record_bytes()).next_multiple_of(PAGE_BYTES))
    }

    /// Sets `load` to the records of `block`, which has 8 bytes to spare.
    pub fn decode(self, block: &[u8], load: &mut Load) {
        let (count, mut position) = (header(block).1 as usize, HEADER_BYTES);
        let mut take = |bytes: u8| {
            let word = u64::from_le_bytes(*block[position..].first_chunk().expect("there are bytes to spare"));
            position += usize::from(bytes);
            word & u64::MAX >> (64 - 8 * bytes)
        };
        load.states.resize(count * self.word_bytes.len(), 0);
        load.via.clear();
        for state in load.states.chunks_exact_mut(self.word_bytes.len()) {
            state.iter_mut().zip(self.word_bytes).for_each(|(word, &bytes)| *word = take(bytes));
            if self.depth.is_some() {
                load.via.push(take(4) as u32);
            }
        }
    }
}

/// The depth and the number of records of the block that starts with `bytes`.
pub fn header(bytes: &[u8]) -> (Option<u64>, u64) {
    let [depth, count] = [1, 2].map(|word| u64::from_le_bytes(bytes.as_chunks().0[word]));
    (Some(depth).filter(|&depth| depth != EXPANDED), count)
}

/// It also covers the block's place, so that one from elsewhere does not pass.
pub fn checksum(block: &[u8], file: &str, offset: u64) -> [u8; 8] {
    xxh3_64_with_seed(&block[8..], xxh3_64(file.as_bytes()) ^ offset).to_le_bytes()
}

/// A block that is being filled.
#[derive(Default)]
pub struct Block {
    /// The block starts at the first page of this.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    count: usize,
    depth: Option<u64>,
}

impl Block {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Adds as many of `states` as go in, each with its entry of `via`, and returns how many that is.
    pub fn fill(&mut self, format: Format<'_>, states: &[u64], via: &[u32]) -> usize {
        if self.is_empty() {
            let bytes = format.block_bytes(format.capacity() as u64).expect("so many fit") + PAGE_BYTES + 8;
            if self.buffer.len() < bytes {
                self.buffer = vec![0; bytes];
            }
            self.start = self.buffer.as_ptr().addr().wrapping_neg() % PAGE_BYTES;
            (self.end, self.depth) = (self.start + HEADER_BYTES, format.depth);
        }
        let count = if self.depth == format.depth { via.len().min(format.capacity() - self.count) } else { 0 };
        let (buffer, mut end) = (&mut self.buffer[..], self.end);
        // A whole word is quicker to write than some of its bytes, and the next one covers the rest.
        let mut put = |word: u64, bytes: u8| {
            *buffer[end..].first_chunk_mut().expect("there are bytes to spare") = word.to_le_bytes();
            end += usize::from(bytes);
        };
        if let (&[bytes], None) = (format.word_bytes, format.depth) {
            states[..count].iter().for_each(|&word| put(word, bytes));
        } else {
            for (state, &via) in states.chunks_exact(format.word_bytes.len()).zip(&via[..count]) {
                state.iter().zip(format.word_bytes).for_each(|(&word, &bytes)| put(word, bytes));
                put(via.into(), if format.depth.is_some() { 4 } else { 0 });
            }
        }
        (self.end, self.count) = (end, self.count + count);
        count
    }

    /// Its bytes for that place. It is empty afterwards.
    pub fn finish(&mut self, file: &str, offset: u64) -> &[u8] {
        let used = self.end - self.start;
        let block = &mut self.buffer[self.start..][..used.next_multiple_of(PAGE_BYTES)];
        block[used..].fill(0);
        block[8..16].copy_from_slice(&self.depth.unwrap_or(EXPANDED).to_le_bytes());
        block[16..HEADER_BYTES].copy_from_slice(&(std::mem::take(&mut self.count) as u64).to_le_bytes());
        let checksum = checksum(block, file, offset);
        block[..8].copy_from_slice(&checksum);
        block
    }
}
