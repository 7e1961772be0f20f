//! Splits a suite for the array jobs of a cluster.

use std::str::FromStr;

use crate::Examination;
use crate::suite::{Subject, Suite};

/// One of several parts of a suite. A line stays in one part, so that its tools are compared on one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

/// The subjects that have lines in `shard`, each with the examinations of those. They are dealt out in turns.
pub fn parts(suite: &Suite, shard: Option<Shard>) -> Vec<(&Subject, Vec<Examination>)> {
    let Shard { number, count } = shard.unwrap_or(Shard { number: 1, count: 1 });
    let mut turns = (1..=count).cycle();
    let mut own = |all: &[Examination]| Vec::from_iter(all.iter().copied().filter(|_| turns.next() == Some(number)));
    suite.subjects.iter().map(|it| (it, own(&it.examinations))).filter(|(_, own)| !own.is_empty()).collect()
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = numbers.filter(|&(number, count)| (1..=count).contains(&number));
        shard.map(|(number, count)| Self { number, count }).ok_or("expected I/N with I from 1 to N, as in 3/8")
    }
}

impl std::fmt::Display for Shard {
    /// As a part of a file's name.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-of-{}", self.number, self.count)
    }
}
