//! Building the tables of [`kernel::index`](crate::kernel::index).

use std::collections::VecDeque;

use super::{Guard, movable, remove};
use crate::kernel::index::Index;
use crate::layout::Field;
use crate::packed::Term;

/// A branch has a child for each value only if that takes at most so many children for each command.
const CHILDREN_PER_COMMAND: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct IndexTables {
    nodes: Vec<u32>,
    candidates: Vec<u32>,
    scans: Vec<u64>,
    branches: Vec<u32>,
    children: Vec<u32>,
}

/// A conjunct that asks for one value of a field, or implies that it is not zero.
#[derive(Clone, Copy)]
struct Test {
    field: Field,
    low: u32,
    high: u32,
    position: u32,
}

impl Test {
    fn is_exact(self) -> bool {
        self.low == self.high
    }
}

/// A command on its way down the trie.
struct Entry {
    command: u32,
    /// The tests that are still to be made, the next one last.
    tests: Vec<Test>,
    /// The positions of the conjuncts that the way so far has decided.
    decided: Vec<usize>,
}

impl IndexTables {
    /// Builds the trie and takes its conjuncts out of `guards`. Without `branching` it is a plain list.
    pub fn new(guards: &mut [Guard], initial: &[u64], branching: bool) -> Self {
        let entry = |(command, conjuncts): (u32, &[Term])| Entry {
            command,
            tests: if branching { tests_of(conjuncts, initial) } else { Vec::new() },
            decided: Vec::new(),
        };
        let live = (0..).zip(&*guards).filter_map(|(command, guard)| Some((command, guard.as_deref()?)));
        let mut builder =
            Builder { tables: Self::default(), waiting: VecDeque::from([live.map(entry).collect()]), nodes: 1 };
        while let Some(entries) = builder.waiting.pop_front() {
            builder.add_node(entries, guards);
        }
        builder.tables.start_node();
        builder.tables
    }

    fn start_node(&mut self) {
        self.nodes.extend([self.candidates.len() as u32, self.scans.len() as u32 / 3]);
    }

    /// The words of scratch memory that a walk needs.
    pub fn scratch_words(&self) -> usize {
        self.nodes.len() / 2
    }

    pub fn view(&self) -> Index<'_> {
        let Self { nodes, candidates, scans, branches, children } = self;
        Index { nodes, candidates, scans, branches, children }
    }
}

/// The tests of a guard. Those that are least likely to hold come last, and so are made first.
fn tests_of(conjuncts: &[Term], initial: &[u64]) -> Vec<Test> {
    let test = |(position, conjunct): (u32, &Term)| match *conjunct {
        Term::Within(field, low, high) => {
            Some(Test { field, low, high, position }).filter(|test| test.is_exact() || low > 0)
        }
        _ => None,
    };
    let mut tests: Vec<Test> = (0..).zip(movable(conjuncts)).filter_map(test).collect();
    let holds_initially = |test: &Test| (u64::from(test.low)..=test.high.into()).contains(&test.field.read(initial));
    let rarity = |test: &Test| if test.is_exact() { test.field.bits } else { 1 };
    tests.sort_by_key(|test| (test.low > 0, !holds_initially(test), rarity(test), test.field));
    tests
}

/// Numbers nodes breadth first, so that the tables of each follow those of the one before.
struct Builder {
    tables: IndexTables,
    waiting: VecDeque<Vec<Entry>>,
    nodes: u32,
}

impl Builder {
    fn add_node(&mut self, entries: Vec<Entry>, guards: &mut [Guard]) {
        self.tables.start_node();
        let alone = entries.len() == 1;
        let mut branching = Vec::new();
        for mut entry in entries {
            match entry.tests.pop().filter(|_| !alone) {
                Some(test) => branching.push((test, entry)),
                None => {
                    self.tables.candidates.push(entry.command);
                    remove(guards[entry.command as usize].as_mut().expect("only live commands enter"), entry.decided);
                }
            }
        }
        branching.sort_by_key(|(test, entry)| (test.field, entry.command));
        let mut last_word = None;
        let mut branching = branching.into_iter().peekable();
        while let Some(field) = branching.peek().map(|(test, _)| test.field) {
            if last_word.replace(field.word) != Some(field.word) {
                self.tables.scans.extend([u64::from(field.word) | (self.tables.branches.len() as u64 / 4) << 32, 0, 0]);
            }
            self.add_branch(field, std::iter::from_fn(|| branching.next_if(|(test, _)| test.field == field)).collect());
        }
    }

    /// Branches by the value of `field`, or by whether it is zero if a test allows several values or they lie far apart.
    fn add_branch(&mut self, field: Field, entries: Vec<(Test, Entry)>) {
        let lows = entries.iter().map(|(test, _)| test.low);
        let (least, most) = (lows.clone().min().unwrap_or(0), lows.max().unwrap_or(0));
        let dense = (most - least) as usize <= CHILDREN_PER_COMMAND * entries.len();
        let by_value = dense && entries.iter().all(|(test, _)| test.is_exact());
        let (start, last) = if by_value { (least, most - least + 1) } else { (0, 1) };
        let mut groups: Vec<Vec<Entry>> = (0..=last).map(|_| Vec::new()).collect();
        for (test, mut entry) in entries {
            if by_value || test.low == 0 || (test.low, u64::from(test.high)) == (1, field.top()) {
                entry.decided.push(test.position as usize);
            }
            groups[(test.low - start).min(last) as usize].push(entry);
        }

        let tables = &mut self.tables;
        let [.., fields, always] = &mut tables.scans[..] else { unreachable!("a scan has been started") };
        *fields |= field.mask();
        *always |= u64::from(least == 0) << field.shift;
        let branch = [u32::from(field.shift) | u32::from(field.bits) << 8, start, last, tables.children.len() as u32];
        (0..field.bits).for_each(|_| tables.branches.extend(branch));
        for group in groups {
            tables.children.push(if group.is_empty() { 0 } else { self.nodes });
            if !group.is_empty() {
                self.nodes += 1;
                self.waiting.push_back(group);
            }
        }
    }
}
