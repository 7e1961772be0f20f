//! Verdicts that are printed while the run goes on for others.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use spelunk::{Outcome, Report, Verdict};

use super::text;
use crate::cli::messages;
use crate::cli::output::{self, printable};

/// A run that ends within this time prints its verdicts in the order of its properties.
const ORDERLY: Duration = Duration::from_millis(700);
/// So many verdicts are announced ahead of their traces. With a bound for each place, more would bury the results.
const MOST_ANNOUNCED: usize = 8;

/// What has been said so far.
pub struct Early {
    started: Instant,
    shown: HashMap<usize, Verdict>,
    announced: HashSet<usize>,
}

/// What is to be said now.
#[derive(Default)]
pub struct News {
    results: String,
    /// The headlines of verdicts whose traces are still to come.
    untraced: Vec<String>,
}

impl Early {
    pub fn new() -> Self {
        Self { started: Instant::now(), shown: HashMap::new(), announced: HashSet::new() }
    }

    pub fn news(&mut self, report: &Report) -> News {
        let mut news = News::default();
        if self.started.elapsed() < ORDERLY {
            return news;
        }
        for (number, outcome) in report.results.iter().enumerate().filter(|(_, outcome)| outcome.holds().is_some()) {
            if !outcome.is_finished {
                let is_news = self.announced.len() < MOST_ANNOUNCED && self.announced.insert(number);
                news.untraced.extend(is_news.then(|| text::headline(outcome)));
            } else if !self.has_shown(number, outcome) {
                self.shown.insert(number, outcome.verdict.clone());
                news.results += &text::result(outcome);
            }
        }
        news
    }

    pub fn has_shown(&self, claim: usize, outcome: &Outcome) -> bool {
        self.shown.get(&claim) == Some(&outcome.verdict)
    }
}

impl News {
    pub fn is_empty(&self) -> bool {
        self.results.is_empty() && self.untraced.is_empty()
    }

    pub fn print(&self) {
        self.untraced
            .iter()
            .for_each(|headline| messages::note(format!("still to find the trace of: {}", printable(headline))));
        // The end of the report is printed the same way, and says so if that fails.
        let _ = output::print(&self.results);
    }
}
