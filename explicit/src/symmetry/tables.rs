//! Functions from words to words in which each field of the input contributes some bits on its own.
//!
//! Neighbouring fields share a table of all their contributions, so such a function takes a lookup for each byte or so.

use super::slots::Slot;

/// As many words as one instruction combines.
pub(super) type Block = [u64; 4];

/// The bits that index a table, unless one field has more.
const WINDOW: u8 = 8;
/// Larger tables would mostly miss the caches.
const MOST_BLOCKS: usize = (4 << 20) / size_of::<Block>();

/// A field of the input.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub slot: Slot,
    /// Whether each of its bits contributes on its own too.
    pub is_linear: bool,
}

pub(super) struct Tables {
    windows: Vec<Window>,
    /// The length of a row.
    blocks: usize,
    rows: Vec<Block>,
}

struct Window {
    word: usize,
    shift: u8,
    mask: usize,
    /// Where its table starts.
    start: usize,
}

/// An input, or some of its bits from the bit `low` on.
struct Piece {
    input: usize,
    slot: Slot,
    low: u8,
}

impl Tables {
    /// For an output of `width` words, in which `contribute` flips the bits for a raw value of one of `inputs`.
    pub fn new(inputs: &[Input], width: usize, contribute: impl Fn(usize, u64, &mut [u64])) -> Option<Self> {
        let pieces = pieces(inputs);
        let mut tables = Self { windows: Vec::new(), blocks: width.div_ceil(4), rows: Vec::new() };
        let mut rest = &pieces[..];
        while let [first, ..] = rest {
            let end = |piece: &Piece| piece.slot.shift + piece.slot.bits - first.slot.shift;
            let shares = |piece: &&Piece| piece.slot.word == first.slot.word && end(piece) <= WINDOW;
            let neighbours;
            (neighbours, rest) = rest.split_at(1 + rest[1..].iter().take_while(shares).count());
            tables.add(neighbours, end(&neighbours[neighbours.len() - 1]), &contribute)?;
        }
        Some(tables)
    }

    /// Adds the table for `neighbours`, which span so many `bits`.
    fn add(&mut self, neighbours: &[Piece], bits: u8, contribute: &impl Fn(usize, u64, &mut [u64])) -> Option<()> {
        let (Slot { word, shift, .. }, start) = (neighbours[0].slot, self.rows.len());
        let rows = 1usize.checked_shl(bits.into()).filter(|&rows| rows <= (MOST_BLOCKS - start) / self.blocks)?;
        self.windows.push(Window { word: word as usize, shift, mask: rows - 1, start });
        self.rows.resize(start + rows * self.blocks, Block::default());
        for (index, row) in (0u64..).zip(self.rows[start..].chunks_exact_mut(self.blocks)) {
            for Piece { input, slot, low } in neighbours {
                contribute(*input, (index >> (slot.shift - shift) & slot.top()) << low, row.as_flattened_mut());
            }
        }
        Some(())
    }

    /// Room for an output.
    pub fn output(&self) -> Vec<Block> {
        vec![Block::default(); self.blocks]
    }

    #[inline(always)]
    pub fn apply(&self, input: &[u64], output: &mut [Block]) {
        for (position, block) in output.iter_mut().enumerate() {
            *block = self.windows.iter().fold(Block::default(), |sum, window| {
                let index = (input[window.word] >> window.shift) as usize & window.mask;
                let row = &self.rows[window.start + index * self.blocks + position];
                [sum[0] ^ row[0], sum[1] ^ row[1], sum[2] ^ row[2], sum[3] ^ row[3]]
            });
        }
    }
}

/// In the order of their bits.
fn pieces(inputs: &[Input]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (input, &Input { slot, is_linear }) in inputs.iter().enumerate() {
        let length = if is_linear { WINDOW } else { slot.bits };
        for low in (0..slot.bits).step_by(length.into()) {
            pieces.push(Piece {
                input,
                slot: Slot { shift: slot.shift + low, bits: length.min(slot.bits - low), ..slot },
                low,
            });
        }
    }
    pieces.sort_unstable_by_key(|piece| (piece.slot.word, piece.slot.shift));
    pieces
}
