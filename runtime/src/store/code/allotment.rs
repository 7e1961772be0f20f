//! Which bits of a key hold the number of each part.
//!
//! A part whose numbers outgrow their bits gets the lowest bit that is still free. That bit is zero in every key so far,
//! so keys stay valid and as short as can be. The price is that a number's bits are scattered. To read or write the
//! numbers, a key is permuted into a **row**, in which they stand side by side.

use crate::memory::OutOfMemory;

pub(super) struct Allotment {
    /// The part that each bit of a key belongs to, from the lowest up.
    owners: Vec<usize>,
    fields: Vec<Field>,
    to_row: Permutation,
    to_key: Permutation,
}

/// Where a part's number is in a row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Field {
    shift: u32,
    /// The greatest number that fits.
    pub top: u64,
}

impl Field {
    #[inline(always)]
    pub fn read(self, row: u64) -> usize {
        (row >> self.shift & self.top) as usize
    }

    /// A row that has only `number`, which fits.
    #[inline(always)]
    pub fn row(self, number: u64) -> u64 {
        number << self.shift
    }

    /// Gives the rows at `positions` other numbers, and says whether all fit.
    #[inline(always)]
    pub fn write(self, rows: &mut [u64], positions: &[u32], numbers: &[u32]) -> bool {
        let mut any = 0;
        for (&position, &number) in positions.iter().zip(numbers) {
            let row = &mut rows[position as usize];
            (*row, any) = (*row & !self.row(self.top) | self.row(number.into()), any | number);
        }
        u64::from(any) <= self.top
    }
}

impl Allotment {
    /// Room for one value of each part.
    pub fn new(parts: usize) -> Self {
        let fields = vec![Field::default(); parts];
        Self { owners: Vec::new(), fields, to_row: Permutation::new(&[]), to_key: Permutation::new(&[]) }
    }

    /// The bits of a key, once there is room for so many values of each part. A part never gives a bit back.
    pub fn bits_for(&self, counts: impl Iterator<Item = u64>) -> u32 {
        counts.zip(&self.fields).map(|(count, field)| bits_of(count).max(field.top.count_ones())).sum()
    }

    /// Makes room for so many values of each part.
    pub fn widen(&mut self, counts: impl Iterator<Item = u64>) -> Result<(), OutOfMemory> {
        let mut owners = self.owners.clone();
        for (part, (count, field)) in counts.zip(&self.fields).enumerate() {
            owners.extend((field.top.count_ones()..bits_of(count)).map(|_| part));
        }
        if owners.len() > 64 {
            return Err(OutOfMemory);
        }
        let (mut key_bits, mut row_bits) = (Vec::new(), vec![0; owners.len()]);
        for (part, field) in self.fields.iter_mut().enumerate() {
            let shift = key_bits.len();
            key_bits.extend((0..owners.len()).filter(|&bit| owners[bit] == part));
            *field = Field { shift: shift as u32 % 64, top: (1 << (key_bits.len() - shift)) - 1 };
        }
        key_bits.iter().enumerate().for_each(|(row_bit, &key_bit)| row_bits[key_bit] = row_bit);
        (self.owners, self.to_row, self.to_key) = (owners, Permutation::new(&row_bits), Permutation::new(&key_bits));
        Ok(())
    }

    /// For each part, the bits of a key that have its number, the lowest first.
    pub fn key_bits(&self) -> Vec<Vec<u32>> {
        let mut bits = vec![Vec::new(); self.fields.len()];
        self.owners.iter().zip(0..).for_each(|(&part, bit)| bits[part].push(bit));
        bits
    }

    #[inline(always)]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    #[inline(always)]
    pub fn row(&self, key: u64) -> u64 {
        self.to_row.apply(key)
    }

    #[inline(always)]
    pub fn key(&self, row: u64) -> u64 {
        self.to_key.apply(row)
    }
}

/// The bits that it takes to number `count` values.
fn bits_of(count: u64) -> u32 {
    count.next_power_of_two().ilog2()
}

/// A permutation of a word's bits, as a table for each byte. The instructions that could do it are slow on many processors.
struct Permutation(Box<[[u64; 256]; 8]>);

impl Permutation {
    /// Bit i goes to `targets[i]`.
    fn new(targets: &[usize]) -> Self {
        let mut tables = Box::new([[0; 256]; 8]);
        for (table, targets) in tables.iter_mut().zip(targets.chunks(8)) {
            for byte in 1..1 << targets.len() {
                table[byte] = table[byte & (byte - 1)] | 1 << targets[byte.trailing_zeros() as usize];
            }
        }
        Self(tables)
    }

    #[inline(always)]
    fn apply(&self, word: u64) -> u64 {
        (0..8).fold(0, |image, byte| image | self.0[byte][usize::from((word >> (8 * byte)) as u8)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_numbers_while_parts_widen_up_to_a_whole_word() {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(1), [1u64; 5]);
        let (mut allotment, mut earlier) = (Allotment::new(counts.len()), Vec::new());
        for bits in 1..=64 {
            counts[random.usize(..4)] *= 2;
            allotment.widen(counts.into_iter()).unwrap();
            let numbers = counts.map(|count| random.u64(..count));
            let row = allotment.fields().iter().zip(numbers).fold(0, |row, (field, number)| row | field.row(number));
            earlier.push((allotment.key(row), numbers));
            for &(key, numbers) in &earlier {
                assert!(key.leading_zeros() >= 64 - bits);
                assert!(allotment.fields().iter().map(|field| field.read(allotment.row(key)) as u64).eq(numbers));
            }
        }
        counts[4] = 2;
        assert_eq!(allotment.widen(counts.into_iter()), Err(OutOfMemory));
    }
}
