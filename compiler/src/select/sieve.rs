//! Building the tables of [`kernel::sieve`](crate::kernel::sieve).

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spelunk_ir::BinaryOp;

use super::{Guard, movable, remove};
use crate::bytecode::Bytecode;
use crate::kernel::sieve::Sieve;
use crate::kernel::vm;
use crate::layout::Field;
use crate::packed::{Routine, Term};

/// Windows are filled up to this width, at which their rows still share the cache well.
const USUAL_WINDOW: u8 = 8;
/// A single conjunct may have a window of up to this width.
const WIDEST_WINDOW: u8 = 10;
/// Every state pays for every window and every lane. Beyond this many of both, the index is faster.
const MOST_WINDOWS: usize = 160;

#[derive(Debug, Default)]
pub(crate) struct SieveTables {
    lanes: usize,
    /// A word with a bit for each shared conjunct.
    pub shared: Option<Term>,
    blocks: Vec<u32>,
    windows: Vec<u32>,
    rows: Vec<u64>,
}

/// A conjunct that a window decides.
struct Test<'a> {
    /// The bits that it reads.
    span: Field,
    command: usize,
    position: usize,
    term: &'a Term,
}

impl SieveTables {
    /// Builds the sieve and takes its conjuncts out of `guards`, unless it would be too large.
    /// With `share_all`, conjuncts are cheap enough to be evaluated in every state, whether needed or not.
    pub fn new(guards: &mut [Guard], words: usize, constants: &[u64], share_all: bool) -> Option<Self> {
        let lanes = guards.len().div_ceil(64).clamp(1, 4).next_power_of_two();
        let blocks = guards.len().div_ceil(64 * lanes);
        if blocks == 0 || blocks * lanes > MOST_WINDOWS {
            return None;
        }
        let shared = shared_conjuncts(guards, share_all);
        let shared_bit = |bit: usize| Term::Within(Field { word: words as u32, shift: bit as u8, bits: 1 }, 1, 1);
        let stand_ins: FxHashMap<&Term, Term> =
            shared.iter().enumerate().map(|(bit, term)| (term, shared_bit(bit))).collect();
        let tests: Vec<Vec<Test<'_>>> = guards.chunks(64 * lanes).map(|block| tests_of(block, &stand_ins)).collect();
        let windows: Vec<_> = tests.iter().map(|tests| cover(tests)).collect();
        if windows.iter().map(Vec::len).sum::<usize>() + blocks * lanes > MOST_WINDOWS {
            return None;
        }

        let mut sieve = Self { lanes, shared: word_of(&shared), rows: vec![0; 2 * blocks * lanes], ..Self::default() };
        let mut truths = Truths { constants, state: vec![0; words + 1], known: FxHashMap::default() };
        for block in &windows {
            block.iter().for_each(|(window, tests)| sieve.add_window(*window, tests, &mut truths));
            sieve.blocks.push(sieve.windows.len() as u32 / 4);
        }
        let mut decided = vec![Vec::new(); guards.len()];
        for (block, tests) in tests.iter().enumerate() {
            tests.iter().for_each(|test| decided[64 * lanes * block + test.command].push(test.position));
        }
        for (command, (guard, decided)) in guards.iter_mut().zip(decided).enumerate() {
            let Some(conjuncts) = guard else { continue };
            remove(conjuncts, decided);
            let word = command / 64 / lanes * 2 * lanes + command / 64 % lanes;
            sieve.rows[word] |= 1 << (command % 64);
            sieve.rows[word + lanes] |= u64::from(!conjuncts.is_empty()) << (command % 64);
        }
        Some(sieve)
    }

    fn add_window<'a>(&mut self, window: Field, tests: &[&Test<'a>], truths: &mut Truths<'a>) {
        let first = self.rows.len();
        self.windows.extend([window.word, window.shift.into(), window.top() as u32, (first / self.lanes) as u32]);
        self.rows.resize(first + (self.lanes << window.bits), u64::MAX);
        for test in tests {
            let truth = truths.of(test);
            for (value, row) in self.rows[first..].chunks_mut(self.lanes).enumerate() {
                let holds = truth[value >> (test.span.shift - window.shift) & test.span.top() as usize];
                row[test.command / 64] &= !(u64::from(!holds) << (test.command % 64));
            }
        }
    }

    pub fn view(&self, shared: u32) -> Sieve<'_> {
        Sieve { lanes: self.lanes, shared, blocks: &self.blocks, windows: &self.windows, rows: &self.rows }
    }
}

/// The value of each conjunct for each value of the bits that it reads.
struct Truths<'a> {
    constants: &'a [u64],
    state: Vec<u64>,
    known: FxHashMap<&'a Term, Vec<bool>>,
}

impl<'a> Truths<'a> {
    fn of(&mut self, test: &Test<'a>) -> &[bool] {
        self.known.entry(test.term).or_insert_with(|| {
            let bytecode = Bytecode::new(0, [Some(&Routine::Value(test.term.clone()))].into_iter());
            let (code, mut registers) = (bytecode.code(self.constants), vec![0; bytecode.registers]);
            let holds = |value: u64| {
                self.state[test.span.word as usize] = value << test.span.shift;
                vm::run(&code, 0, &self.state[..], false, &mut registers) != Ok(0)
            };
            (0..=test.span.top()).map(holds).collect()
        })
    }
}

/// The bits that `term` reads, if a window can see them all.
fn span(term: &Term) -> Option<Field> {
    fn gather(term: &Term, seen: &mut Option<(u32, u64)>) -> Option<()> {
        let read = match *term {
            Term::Field(field) | Term::Within(field, ..) => Some((field.word, field.mask())),
            Term::Count(word, mask) => Some((word, mask)),
            Term::Element(grid, _) if grid.length > grid.per_word() => return None,
            Term::Element(grid, _) => Some((grid.first.word, grid.first.mask() | grid.field(grid.length - 1).mask())),
            _ => None,
        };
        if let Some((word, mask)) = read {
            let (only_word, bits) = seen.get_or_insert((word, 0));
            *bits |= Some(mask).filter(|_| *only_word == word)?;
        }
        term.operands().try_for_each(|operand| gather(operand, seen))
    }
    let mut seen = None;
    gather(term, &mut seen)?;
    let (word, mask) = seen?;
    let (shift, bits) = (mask.trailing_zeros() as u8, (64 - mask.leading_zeros() - mask.trailing_zeros()) as u8);
    (bits <= WIDEST_WINDOW).then_some(Field { word, shift, bits })
}

/// The conjuncts that no window sees, and that are worth evaluating once in every state.
fn shared_conjuncts(guards: &[Guard], share_all: bool) -> Vec<Term> {
    let mut uses: IndexMap<&Term, usize, FxBuildHasher> = IndexMap::default();
    for conjunct in
        guards.iter().flatten().flat_map(|conjuncts| movable(conjuncts)).filter(|conjunct| span(conjunct).is_none())
    {
        *uses.entry(conjunct).or_default() += 1;
    }
    uses.retain(|_, uses| share_all || *uses > (guards.len() / 4).max(3));
    uses.sort_by_cached_key(|_, uses| Reverse(*uses));
    uses.into_keys().take(32).cloned().collect()
}

fn word_of(conjuncts: &[Term]) -> Option<Term> {
    let bit = |(bit, conjunct): (usize, &Term)| {
        let truth = match conjunct {
            Term::Binary(BinaryOp::Ge, ..) => conjunct.clone(),
            _ => Term::And(vec![conjunct.clone()]),
        };
        Term::Binary(BinaryOp::Shl, truth.into(), Term::Const(bit as i64).into())
    };
    (!conjuncts.is_empty()).then(|| Term::Sum(conjuncts.iter().enumerate().map(bit).collect()))
}

/// The tests of a block's commands, in the order of their bits.
fn tests_of<'a>(block: &'a [Guard], stand_ins: &'a FxHashMap<&Term, Term>) -> Vec<Test<'a>> {
    let mut tests = Vec::new();
    for (command, guard) in block.iter().enumerate() {
        for (position, conjunct) in movable(guard.as_deref().unwrap_or_default()).iter().enumerate() {
            let term = stand_ins.get(conjunct).unwrap_or(conjunct);
            tests.extend(span(term).map(|span| Test { span, command, position, term }));
        }
    }
    tests.sort_by_key(|test| (test.span.word, test.span.shift, Reverse(test.span.bits)));
    tests
}

/// Windows that see all `tests`, each with its own.
fn cover<'t, 'a>(tests: &'t [Test<'a>]) -> Vec<(Field, Vec<&'t Test<'a>>)> {
    let mut windows: Vec<(Field, Vec<_>)> = Vec::new();
    for test in tests {
        let reach = |window: &Field| test.span.shift + test.span.bits - window.shift;
        let sees = |window: &Field| window.word == test.span.word && reach(window) <= window.bits.max(USUAL_WINDOW);
        match windows.iter_mut().rev().take(usize::from(WIDEST_WINDOW)).find(|(window, _)| sees(window)) {
            Some((window, tests)) => {
                window.bits = window.bits.max(reach(window));
                tests.push(test);
            }
            None => windows.push((test.span, vec![test])),
        }
    }
    windows
}
