//! The lines of the protocol. Each is flushed at once, since the run may be killed at any time.

use std::collections::HashSet;

use spelunk::{Count, Examination, Outcome, Report, Technique, reason};

use crate::cli::output::{self, printable};
use crate::cli::{Failed, messages};

const UNBOUNDED: &str = "+inf";

/// What has been said so far.
#[derive(Default)]
pub struct Sheet {
    pub manner: Manner,
    /// The positions of the claims that have their answer.
    answered: HashSet<usize>,
    /// Whether anything has been printed.
    is_used: bool,
    /// Whether the run is over, although a search that was left behind may still report.
    is_closed: bool,
    has_failed: bool,
}

/// What the contest wants to know of the whole run, after the techniques of each answer.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub is_parallel: bool,
    pub is_unfolded: bool,
}

impl Sheet {
    /// Prints the answers in `report` that are new. Its results are named by their ids.
    pub fn update(&mut self, report: &Report) {
        let mut lines = String::new();
        for (claim, outcome) in report.results.iter().enumerate() {
            if !self.answered.contains(&claim)
                && let Some(line) = line(outcome, self.manner)
            {
                self.answered.insert(claim);
                lines += &line;
            }
        }
        self.print(&lines);
    }

    pub fn give_up(&mut self, id: &str) {
        self.print(&format!("FORMULA {} CANNOT_COMPUTE\n", word(id)));
    }

    pub fn decline(&mut self) {
        self.print("DO_NOT_COMPETE\n");
    }

    /// Gives up on what is still open in the last `report`, and on the instance if there is nothing else to say.
    pub fn close(&mut self, report: Option<&Report>) -> Result<(), Failed> {
        report.into_iter().for_each(|report| self.update(report));
        for (claim, outcome) in report.iter().flat_map(|report| &report.results).enumerate() {
            if !self.answered.contains(&claim) {
                let id = word(&outcome.name);
                outcome.doubt().into_iter().for_each(|doubt| messages::note(format!("{id}: {}", reason(doubt))));
                if outcome.kind != "count" {
                    self.give_up(&id);
                }
            }
        }
        if !self.is_used {
            self.print("CANNOT_COMPUTE\n");
        }
        self.is_closed = true;
        if self.has_failed { Err(Failed) } else { Ok(()) }
    }

    fn print(&mut self, lines: &str) {
        if !lines.is_empty() && !self.is_closed && !self.has_failed {
            (self.is_used, self.has_failed) = (true, output::print(lines).is_err());
        }
    }
}

fn line(outcome: &Outcome, manner: Manner) -> Option<String> {
    let (holds, words) = (outcome.holds()?, words(outcome.technique?, &outcome.aids, manner));
    let value = match (outcome.kind, holds) {
        ("count", _) => return Some(state_space(outcome.count.as_deref(), &words)),
        ("bound", true) => outcome.bound?.to_string(),
        ("bound", false) => UNBOUNDED.into(),
        (_, true) => "TRUE".into(),
        (_, false) => "FALSE".into(),
    };
    Some(format!("FORMULA {} {value} TECHNIQUES {words}\n", word(&outcome.name)))
}

/// The figures of a state space, which has no `count` if it is infinite. Those of tokens are unknown in DVE.
fn state_space(count: Option<&Count>, words: &str) -> String {
    let values = count.map_or([UNBOUNDED; 4].map(String::from), |count| {
        let tokens = [&count.max_token_in_place, &count.max_token_per_marking];
        let [in_place, per_marking] = tokens.map(|most| most.as_ref().map_or("-1".into(), ToString::to_string));
        [count.states.to_string(), count.transitions.to_string(), in_place, per_marking]
    });
    let line = |(name, value)| format!("STATE_SPACE {name} {value} TECHNIQUES {words}\n");
    Examination::FIGURES.iter().zip(values).map(line).collect()
}

/// The contest's word for the family of a technique, its own name, the names of its aids, and the words for `manner`.
fn words(technique: Technique, aids: &[Technique], manner: Manner) -> String {
    let family = technique.family();
    let names =
        [technique].into_iter().chain(aids.iter().copied()).map(|used| used.name().to_uppercase().replace('-', "_"));
    let unfolding = if manner.is_unfolded { " UNFOLDING_TO_PT" } else { "" };
    let processing = if manner.is_parallel { "PARALLEL_PROCESSING" } else { "SEQUENTIAL_PROCESSING" };
    format!("{family} {}{unfolding} {processing}", Vec::from_iter(names).join(" "))
}

/// An id as one word, so that it cannot pass for an answer.
fn word(id: &str) -> String {
    printable(id).replace(char::is_whitespace, "_")
}
