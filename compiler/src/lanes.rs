//! The kernel's [register machine](crate::kernel::vm) on many states at once, as a graphics processor runs its threads.
//!
//! Each register is a vector with a lane for each state, so an instruction is decoded once for all, and no lane's values
//! cause a branch. A lane that jumps ahead or returns sits out the instructions in between. Whatever else could go wrong,
//! such as a fault or a loop, is left to the plain machine.

use std::array::from_fn;

use crate::kernel::vm::{self, Code, op};

pub(crate) const LANES: usize = 16;
const REGISTERS: usize = 32;
const WORDS: usize = 8;
/// Where a lane that has returned goes on.
const NEVER: i64 = i64::MAX;

type Vector = [i64; LANES];

#[derive(Default)]
pub(crate) struct Machine {
    registers: [Vector; REGISTERS],
    state: [Vector; WORDS],
}

/// Which lanes take part.
struct Flow {
    /// For each lane, the first instruction that it will run.
    resume: Vector,
    /// All ones in the lanes that run the present instruction.
    live: Vector,
    /// No lane waits for an instruction beyond this one.
    last_landing: usize,
}

impl Flow {
    /// Has the live lanes that are `leaving` go on at instruction `target`.
    #[inline(always)]
    fn leave(&mut self, leaving: Vector, target: i64) {
        let leaving = zip(leaving, self.live, |leaving, live| leaving & live);
        self.resume = blend(leaving, [target; LANES], self.resume);
        self.live = zip(self.live, leaving, |live, leaving| live & !leaving);
    }

    #[inline(always)]
    fn any(&self, lanes: Vector) -> bool {
        (0..LANES).fold(0, |any, lane| any | lanes[lane] & self.live[lane]) != 0
    }
}

impl Machine {
    pub fn suits(code: &Code<'_>, words: usize) -> bool {
        code.registers <= REGISTERS && words <= WORDS
    }

    /// Gives each lane the state at its position among `states`.
    #[inline(always)]
    pub fn load(&mut self, states: &[u64], words: usize, positions: &[usize; LANES]) {
        for (word, vector) in self.state[..words].iter_mut().enumerate() {
            *vector = from_fn(|lane| states[positions[lane] * words + word] as i64);
        }
    }

    /// Undoes [`Machine::load`].
    #[inline(always)]
    pub fn store(&self, states: &mut [u64], words: usize, positions: &[usize; LANES]) {
        for (word, vector) in self.state[..words].iter().enumerate() {
            (0..LANES).for_each(|lane| states[positions[lane] * words + word] = vector[lane] as u64);
        }
    }

    /// Runs a routine in every lane, unless one of them needs the plain machine.
    #[inline(always)]
    pub fn run(&mut self, code: &Code<'_>, routine: u32) -> Option<Vector> {
        let (instructions, mut next) = (code.instructions.as_chunks().0, code.entries[routine as usize] as usize);
        let mut flow = Flow { resume: [0; LANES], live: [-1; LANES], last_landing: 0 };
        loop {
            if next <= flow.last_landing {
                flow.live = map(flow.resume, |resume| truth(resume <= next as i64));
            }
            let instruction = Instruction::new(instructions[next]);
            next += 1;
            if let Some(value) = self.value(instruction, code) {
                let register = &mut self.registers[instruction.d];
                *register = if next <= flow.last_landing { blend(flow.live, value, *register) } else { value };
                continue;
            }
            let (x, target) = (self.registers[instruction.a % REGISTERS], instruction.immediate);
            match instruction.operation {
                op::RETURN => return Some(zip(self.y(instruction), flow.live, |y, live| y & live)),
                op::REQUIRE => flow.leave(map(self.within(instruction), |within| within - 1), NEVER),
                op::RETURN_UNLESS => flow.leave(map(x, |x| truth(x == 0)), NEVER),
                jump @ (op::JUMP | op::JUMP_IF | op::JUMP_UNLESS) if target as usize >= next => {
                    let (if_zero, otherwise) = (truth(jump != op::JUMP_IF), truth(jump != op::JUMP_UNLESS));
                    flow.leave(map(x, |x| if x == 0 { if_zero } else { otherwise }), target);
                    flow.last_landing = flow.last_landing.max(target as usize);
                }
                op::CHECK => {
                    let [min, max] = instructions[next].map(u64::cast_signed);
                    next += 1;
                    if flow.any(map(x, |x| truth(x < min) | truth(x > max))) {
                        return None;
                    }
                }
                op::NON_ZERO if !flow.any(map(x, |x| truth(x == 0))) => {}
                op::FAIL if !flow.any([-1; LANES]) => {}
                _ => self.write(instruction, &flow)?,
            }
        }
    }

    #[inline(always)]
    fn y(&self, Instruction { b, immediate, .. }: Instruction) -> Vector {
        if b == op::IMMEDIATE { [immediate; LANES] } else { self.registers[b % REGISTERS] }
    }

    #[inline(always)]
    fn field(&self, Instruction { a, b, .. }: Instruction) -> Vector {
        map(self.state[b % WORDS], |word| (word as u64 >> (a & 63) & vm::mask(a)) as i64)
    }

    #[inline(always)]
    fn within(&self, instruction: Instruction) -> Vector {
        let (low, span) = (instruction.immediate & 0xffff_ffff, (instruction.immediate as u64 >> 32) as i64);
        map(self.field(instruction), |field| i64::from((field >= low) & (field <= low + span)))
    }

    /// The word and the shift of a grid's field in each lane. They mean nothing in a lane that is not live.
    #[inline(always)]
    fn element(&self, Instruction { a, b, immediate, .. }: Instruction) -> (Vector, Vector) {
        let (shift, bits, per_word) = (immediate & 0xff, immediate >> 8 & 0xff, immediate >> 16 & 0xff);
        let (mut words, mut index) = ([b as i64; LANES], self.registers[a % REGISTERS]);
        for _ in 0..((immediate >> 32) - 1) / per_word {
            let is_beyond = map(index, |index| truth(index >= per_word));
            words = zip(words, is_beyond, |word, is_beyond| word - is_beyond);
            index = zip(index, is_beyond, |index, is_beyond| index.wrapping_sub(per_word & is_beyond));
        }
        (words, map(index, |index| (shift + i64::from(index as u32) * bits) & 63))
    }

    /// The words that a grid has.
    #[inline(always)]
    fn grid_words(Instruction { b, immediate, .. }: Instruction) -> std::ops::Range<usize> {
        b..b + ((immediate >> 32) as usize).div_ceil(immediate as usize >> 16 & 0xff)
    }

    /// The result of an instruction that has one.
    #[inline(always)]
    fn value(&self, instruction: Instruction, code: &Code<'_>) -> Option<Vector> {
        let Instruction { operation, d, a, b, immediate } = instruction;
        let x = self.registers[a % REGISTERS];
        macro_rules! binary {
            ($operation:expr) => {
                zip(x, self.y(instruction), $operation)
            };
        }
        Some(match operation {
            op::COPY => self.y(instruction),
            op::FIELD => map(self.field(instruction), |field| field.wrapping_add(immediate)),
            op::ACCUMULATE => zip(self.registers[d], self.field(instruction), |sum, field| {
                sum.wrapping_add(field.wrapping_mul(immediate))
            }),
            op::WITHIN => self.within(instruction),
            op::COUNT => map(self.state[b % WORDS], |word| (word & immediate).count_ones().into()),
            op::ELEMENT => {
                let ((words, shifts), mut chosen) = (self.element(instruction), [0; LANES]);
                for word in Self::grid_words(instruction) {
                    chosen = blend(map(words, |own| truth(own == word as i64)), self.state[word % WORDS], chosen);
                }
                zip(chosen, shifts, |word, shift| (word as u64 >> shift & vm::mask(immediate as usize)) as i64)
            }
            op::LOOKUP => map(x, |x| *code.constants.get(immediate.wrapping_add(x) as usize).unwrap_or(&0) as i64),
            op::ADD => binary!(i64::wrapping_add),
            op::SUB => binary!(i64::wrapping_sub),
            op::MUL => binary!(i64::wrapping_mul),
            op::DIV => binary!(vm::divide),
            op::REM => binary!(vm::remainder),
            op::SHL => binary!(|x, y| x << (y & 63)),
            op::SHR => binary!(|x, y| x >> (y & 63)),
            op::AND => binary!(|x, y| x & y),
            op::OR => binary!(|x, y| x | y),
            op::XOR => binary!(|x, y| x ^ y),
            op::EQ => binary!(|x, y| (x == y).into()),
            op::NE => binary!(|x, y| (x != y).into()),
            op::LT => binary!(|x, y| (x < y).into()),
            op::LE => binary!(|x, y| (x <= y).into()),
            op::GT => binary!(|x, y| (x > y).into()),
            op::GE => binary!(|x, y| (x >= y).into()),
            op::U8 => map(x, |x| (x as u8).into()),
            op::I16 => map(x, |x| (x as i16).into()),
            op::I32 => map(x, |x| (x as i32).into()),
            _ => return None,
        })
    }

    /// Carries out an instruction that changes the state, unless it is another or overflows.
    #[inline(always)]
    fn write(&mut self, instruction: Instruction, flow: &Flow) -> Option<()> {
        let Instruction { operation, d, a, b, immediate } = instruction;
        let top = vm::mask(a);
        let value = match operation {
            op::STORE => self.registers[d],
            op::SET => [immediate; LANES],
            op::OCCUPY if !flow.any(self.field(instruction)) => [immediate; LANES],
            op::BUMP => {
                let sum = map(self.field(instruction), |field| field.wrapping_add(immediate));
                (!flow.any(map(sum, |sum| sum & !top as i64))).then_some(sum)?
            }
            op::STORE_ELEMENT => {
                let (words, shifts) = self.element(instruction);
                for word in Self::grid_words(instruction) {
                    let chosen = zip(words, flow.live, |own, live| truth(own == word as i64) & live);
                    self.put(word, shifts, vm::mask(immediate as usize), self.registers[d], chosen);
                }
                return Some(());
            }
            _ => return None,
        };
        self.put(b, [a as i64 & 63; LANES], top, value, flow.live);
        Some(())
    }

    #[inline(always)]
    fn put(&mut self, word: usize, shifts: Vector, top: u64, values: Vector, chosen: Vector) {
        let masks = zip(chosen, shifts, |chosen, shift| (chosen & top as i64) << shift);
        let word = &mut self.state[word % WORDS];
        *word = blend(masks, zip(values, shifts, |value, shift| value << shift), *word);
    }
}

#[derive(Clone, Copy)]
struct Instruction {
    operation: u8,
    d: usize,
    a: usize,
    b: usize,
    immediate: i64,
}

impl Instruction {
    #[inline(always)]
    fn new([head, immediate]: [u64; 2]) -> Self {
        let (d, a, b) = (head as usize >> 8 & 0xffff, head as usize >> 24 & 0xffff, (head >> 40) as usize);
        Self { operation: head as u8, d: d % REGISTERS, a, b, immediate: immediate as i64 }
    }
}

/// All ones for true.
#[inline(always)]
fn truth(condition: bool) -> i64 {
    -i64::from(condition)
}

#[inline(always)]
fn map(vector: Vector, operation: impl Fn(i64) -> i64) -> Vector {
    zip(
        vector,
        vector,
        #[inline(always)]
        |value, _| operation(value),
    )
}

#[inline(always)]
fn zip(mut left: Vector, right: Vector, operation: impl Fn(i64, i64) -> i64) -> Vector {
    for lane in 0..LANES {
        left[lane] = operation(left[lane], right[lane]);
    }
    left
}

/// The bits of `new` where `mask` has ones, and those of `old` elsewhere.
#[inline(always)]
fn blend(mask: Vector, new: Vector, old: Vector) -> Vector {
    let changes = zip(zip(new, old, |new, old| new ^ old), mask, |change, mask| change & mask);
    zip(old, changes, |old, change| old ^ change)
}
