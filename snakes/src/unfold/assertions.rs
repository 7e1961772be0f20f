//! An assertion as cases of the marking. Either its questions about its places have an end, or it is evaluated on the multisets
//! that the discovery has met there.

use std::collections::BTreeSet;

use spelunk_ir::Id;

use super::cases::{Reach, whole_cases};
use super::discovery::{Discovery, MOST_FLUSHED};
use super::ground::{Ground, Test};
use super::modes::{Modes, Tokens};
use crate::net::Assertion;
use crate::python::{Cell, Halt, NoMarking, Operand, Value};

const REACH: Reach = Reach { work: 1 << 18, questions: 64 };

type Truth = Result<bool, Halt>;

pub enum Claim {
    /// They cover all markings.
    Cases(Vec<(Vec<Test>, Truth)>),
    Table {
        /// Those of its places.
        cells: Vec<Cell>,
        /// The tokens that they have been seen to hold together.
        rows: Vec<(Tokens, Truth)>,
        /// Whether no others are reachable.
        is_whole: bool,
    },
}

/// Its cases, unless they have no end or need Python.
pub fn by_cases(assertion: &Assertion, ground: &Ground, modes: &mut Modes) -> Option<Claim> {
    let flushed = |place| Operand::flushed(ground.of(place).iter().map(|&cell| (modes.cells[cell].1.clone(), cell)));
    let variables = Vec::from_iter(assertion.places.iter().map(|(name, place)| (name.clone(), flushed(*place))));
    modes.machine.may_call = false;
    let cases = whole_cases(REACH, |marking| modes.machine.holds(&assertion.condition, &variables, marking))?;
    cases.iter().all(|(_, truth)| *truth != Err(Halt::Postponed)).then_some(Claim::Cases(cases))
}

/// Its truth in each marking that the discovery has met.
///
/// A row costs far more than a marking of the discovery. So until that has ended, there are only `most_rows`, those with the
/// fewest tokens of the earliest colours. Any other marking is at the horizon, and gets its row as the budget grows.
pub fn by_table(
    assertion: &Assertion,
    ground: &Ground,
    modes: &mut Modes,
    discovery: &Discovery,
    most_rows: usize,
) -> Claim {
    let places = BTreeSet::from_iter(assertion.places.iter().map(|&(_, place)| place));
    let own = |marking: &[(Cell, u64)]| {
        Tokens::from_iter(marking.iter().copied().filter(|&(cell, _)| places.contains(&modes.cells[cell].0)))
    };
    let (seen, too_large): (BTreeSet<_>, BTreeSet<_>) =
        discovery.markings().map(own).partition(|tokens| tokens.iter().all(|&(_, count)| count <= MOST_FLUSHED));
    let mut seen = Vec::from_iter(seen);
    if !discovery.is_exhausted() && seen.len() > most_rows {
        seen.sort_by_cached_key(|tokens| {
            tokens.iter().map(|&(cell, count)| (cell.index() as u64 + 1) * count).sum::<u64>()
        });
        seen.truncate(most_rows);
    }
    modes.machine.may_call = true;
    let row = |tokens: Tokens| {
        let multiset = |place| {
            let own = tokens.iter().filter(|&&(cell, _)| modes.cells[cell].0 == place);
            Value::multiset(
                own.flat_map(|&(cell, count)| std::iter::repeat_n(modes.cells[cell].1.clone(), count as usize))
                    .collect(),
            )
        };
        let variables =
            Vec::from_iter(assertion.places.iter().map(|(name, place)| (name.clone(), multiset(*place).into())));
        (tokens, modes.machine.holds(&assertion.condition, &variables, &mut NoMarking))
    };
    let cells = places.iter().flat_map(|&place| ground.of(place)).copied().collect();
    Claim::Table {
        cells,
        rows: seen.into_iter().map(row).collect(),
        is_whole: discovery.is_exhausted() && too_large.is_empty(),
    }
}
