//! A register machine for the routines that are not compiled.
//!
//! An instruction is two words. The first holds, from its low end, an operation (8 bits) and the operands `d` (16),
//! `a` (16) and `b` (24); the second is the immediate. A field is `a = shift | bits << 8` in word `b`.

use super::Trouble;

/// The bytecode of a program.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The instructions.
    pub instructions: &'a [u64],
    /// The first instruction of each routine.
    pub entries: &'a [u32],
    /// What `LOOKUP` reads.
    pub constants: &'a [u64],
    /// How many registers the routines need.
    pub registers: usize,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Numbering { $($name),* }
        $($(#[$doc])* pub const $name: u8 = Numbering::$name as u8;)*
    };
}

/// The operations. `x` is register `a`, and `y` is register `b` or, where `b` is `IMMEDIATE`, the immediate.
pub mod op {
    /// In place of register `b`.
    pub const IMMEDIATE: usize = 0xff_ffff;

    operations! {
        /// `d = y`
        COPY
        /// `d = field + immediate`
        FIELD
        /// `d += field * immediate`
        ACCUMULATE
        /// `d = low <= field <= low + span`, with `immediate = low | span << 32`
        WITHIN
        /// Returns 0 unless the field is as for `WITHIN`.
        REQUIRE
        /// `d =` the number of bits of the immediate that are set in word `b`
        COUNT
        /// `d = grid[x]`, with `immediate = shift | bits << 8 | fields to a word << 16 | length << 32` and the first
        /// word in `b`
        ELEMENT
        /// `d =` the first index from `x` on at which the grid is not zero, or else its length
        OCCUPIED
        /// `d = constants[immediate + x]`
        LOOKUP
        /// `d =` whether no command is enabled
        DEADLOCK
        /// `d = x op y` for this and the following; division by zero gives zero.
        ADD SUB MUL DIV REM SHL SHR AND OR XOR EQ NE LT LE GT GE
        /// `d = x`, cut to the type
        U8 I16 I32
        /// Trouble number `d` unless `x` is between the two words of the next instruction, which is skipped.
        CHECK
        /// A fault if `x` is zero.
        NON_ZERO
        /// Goes to the instruction in the immediate: always, or by the value of `x`.
        JUMP JUMP_IF JUMP_UNLESS
        /// `field = d`
        STORE
        /// `grid[x] = d`
        STORE_ELEMENT
        /// `field = immediate`
        SET
        /// `field += immediate`, or an overflow
        BUMP
        /// `field = immediate`, or an overflow if it was not zero
        OCCUPY
        /// Trouble number `d`: 0 is a fault, and 1 an overflow.
        FAIL
        /// Returns 0 if `x` is.
        RETURN_UNLESS
        /// Returns `y`.
        RETURN
    }
}

/// A state that a routine may read, and perhaps write.
pub trait Words: AsRef<[u64]> {
    /// Replaces the bits of `mask << shift` in a word by those of `value << shift`.
    fn put(&mut self, word: usize, shift: usize, mask: u64, value: u64);
}

impl Words for &[u64] {
    /// Routines with a value do not write.
    #[inline(always)]
    fn put(&mut self, _: usize, _: usize, _: u64, _: u64) {}
}

impl Words for &mut [u64] {
    #[inline(always)]
    fn put(&mut self, word: usize, shift: usize, mask: u64, value: u64) {
        self[word] = self[word] & !(mask << shift) | (value & mask) << shift;
    }
}

/// Division that is total.
#[inline(always)]
pub fn divide(x: i64, y: i64) -> i64 {
    if y == 0 { 0 } else { x.wrapping_div(y) }
}

/// The remainder of [`divide`].
#[inline(always)]
pub fn remainder(x: i64, y: i64) -> i64 {
    if y == 0 { 0 } else { x.wrapping_rem(y) }
}

/// The mask of the field that `a` describes.
#[inline(always)]
pub fn mask(a: usize) -> u64 {
    u64::MAX >> (64usize.wrapping_sub(a >> 8 & 0xff) & 63)
}

/// The word and the shift of a grid's field.
#[inline(always)]
fn element(first_word: usize, grid: u64, index: i64) -> (usize, usize) {
    let (index, per_word, bits) = (index as u32, (grid >> 16 & 0xff) as u32, (grid >> 8 & 0xff) as u32);
    let (word, nth) = if index < per_word { (0, index) } else { (index / per_word, index % per_word) };
    (first_word + word as usize, (grid as u32 + nth * bits) as usize & 63)
}

/// The first index from `start` on at which a grid is not zero, or else its length. It reads a word at a time.
#[inline(always)]
pub fn occupied(state: &[u64], first_word: usize, grid: u64, start: i64) -> i64 {
    let (length, per_word, bits) = ((grid >> 32) as u32, (grid >> 16 & 0xff) as u32, (grid >> 8 & 0xff) as u32);
    let (mut word, mut shift) = element(first_word, grid, start);
    let (mut index, mut left) = (start as u32, per_word - start as u32 % per_word);
    while index < length {
        let rest = state[word] >> shift;
        if rest != 0 && rest.trailing_zeros() / bits < left {
            return length.min(index + rest.trailing_zeros() / bits).into();
        }
        (word, shift, index, left) = (word + 1, 0, index + left, per_word);
    }
    length.into()
}

/// Runs a routine. Reading never panics, even on bits that no reachable state has.
#[inline(always)]
pub fn run(
    code: &Code<'_>,
    routine: u32,
    mut state: impl Words,
    deadlock: bool,
    registers: &mut [u64],
) -> Result<i64, Trouble> {
    let (instructions, mut next) = (code.instructions.as_chunks().0, code.entries[routine as usize] as usize);
    loop {
        let [head, immediate] = instructions[next];
        next += 1;
        let (d, a, b) = (head as usize >> 8 & 0xffff, head as usize >> 24 & 0xffff, (head >> 40) as usize);
        let x = || registers[a] as i64;
        let y = || *registers.get(b).unwrap_or(&immediate) as i64;
        let field = || state.as_ref()[b] >> (a & 63) & mask(a);
        let within = || field().wrapping_sub(immediate & 0xffff_ffff) <= immediate >> 32;
        let trouble = || if d == 0 { Trouble::Fault } else { Trouble::Outgrown };
        registers[d] = match head as u8 {
            op::COPY => y(),
            op::FIELD => field().wrapping_add(immediate) as i64,
            op::ACCUMULATE => registers[d].wrapping_add(field().wrapping_mul(immediate)) as i64,
            op::WITHIN => within().into(),
            op::COUNT => (state.as_ref()[b] & immediate).count_ones().into(),
            op::ELEMENT => {
                let (word, shift) = element(b, immediate, x());
                (state.as_ref().get(word).unwrap_or(&0) >> shift & mask(immediate as usize)) as i64
            }
            op::OCCUPIED => occupied(state.as_ref(), b, immediate, x()),
            op::LOOKUP => *code.constants.get(immediate.wrapping_add(x() as u64) as usize).unwrap_or(&0) as i64,
            op::DEADLOCK => deadlock.into(),
            op::ADD => x().wrapping_add(y()),
            op::SUB => x().wrapping_sub(y()),
            op::MUL => x().wrapping_mul(y()),
            op::DIV => divide(x(), y()),
            op::REM => remainder(x(), y()),
            op::SHL => x() << (y() & 63),
            op::SHR => x() >> (y() & 63),
            op::AND => x() & y(),
            op::OR => x() | y(),
            op::XOR => x() ^ y(),
            op::EQ => (x() == y()).into(),
            op::NE => (x() != y()).into(),
            op::LT => (x() < y()).into(),
            op::LE => (x() <= y()).into(),
            op::GT => (x() > y()).into(),
            op::GE => (x() >= y()).into(),
            op::U8 => (x() as u8).into(),
            op::I16 => (x() as i16).into(),
            op::I32 => (x() as i32).into(),
            without_result => {
                match without_result {
                    op::REQUIRE if !within() => return Ok(0),
                    op::RETURN_UNLESS if x() == 0 => return Ok(0),
                    op::RETURN => return Ok(y()),
                    op::CHECK if x() < instructions[next][0] as i64 || x() > instructions[next][1] as i64 => {
                        return Err(trouble());
                    }
                    op::CHECK => next += 1,
                    op::NON_ZERO if x() == 0 => return Err(Trouble::Fault),
                    op::FAIL => return Err(trouble()),
                    op::JUMP => next = immediate as usize,
                    op::JUMP_IF if x() != 0 => next = immediate as usize,
                    op::JUMP_UNLESS if x() == 0 => next = immediate as usize,
                    op::STORE => state.put(b, a & 63, mask(a), registers[d]),
                    op::STORE_ELEMENT => {
                        let (word, shift) = element(b, immediate, x());
                        state.put(word, shift, mask(immediate as usize), registers[d]);
                    }
                    op::BUMP if field().wrapping_add(immediate) > mask(a) => return Err(Trouble::Outgrown),
                    op::BUMP => {
                        let sum = field().wrapping_add(immediate);
                        state.put(b, a & 63, mask(a), sum);
                    }
                    op::OCCUPY if field() != 0 => return Err(Trouble::Outgrown),
                    op::SET | op::OCCUPY => state.put(b, a & 63, mask(a), immediate),
                    _ => {}
                }
                continue;
            }
        } as u64;
    }
}
