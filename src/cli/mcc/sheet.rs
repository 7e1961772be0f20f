//! The lines of the protocol. Each is flushed at once, since the run may be killed at any time.

use std::collections::HashSet;

use spelunk::{Examination, Figure, Outcome, Report, Technique, reason};

use crate::cli::output::{self, printable};
use crate::cli::{Failed, messages};

const UNBOUNDED: &str = "+inf";
/// Those of [`Examination::FIGURES`].
const FIGURES: [Figure; 4] = [Figure::States, Figure::Transitions, Figure::MaxTokenInPlace, Figure::MaxTokenPerMarking];

/// What has been said so far.
#[derive(Default)]
pub struct Sheet {
    pub manner: Manner,
    /// The positions of the claims that have their answer.
    answered: HashSet<usize>,
    /// The figures of the state space that have been given.
    figures: HashSet<Figure>,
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
            if outcome.kind == "count" {
                lines += &self.state_space(outcome);
                self.answered.extend(outcome.holds().map(|_| claim));
            } else if !self.answered.contains(&claim)
                && let Some(line) = line(outcome, self.manner)
            {
                self.answered.insert(claim);
                lines += &line;
            }
        }
        self.print(&lines);
    }

    /// The figures that are new. All are infinite if the count fails, and those of tokens are unknown in DVE.
    fn state_space(&mut self, outcome: &Outcome) -> String {
        let mut lines = String::new();
        for (figure, name) in FIGURES.into_iter().zip(Examination::FIGURES) {
            let counted = outcome.figures.iter().find(|counted| counted.figure == figure);
            let (value, technique) = match (counted, outcome.holds().zip(outcome.technique)) {
                (Some(counted), _) => (counted.value.to_string(), counted.technique),
                (None, Some((holds, technique))) => (if holds { "-1" } else { UNBOUNDED }.into(), technique),
                (None, None) => continue,
            };
            if self.figures.insert(figure) {
                lines += &format!("STATE_SPACE {name} {value} TECHNIQUES {}\n", words(technique, &[], self.manner));
            }
        }
        lines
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
        ("bound", true) => outcome.bound?.to_string(),
        ("bound", false) => UNBOUNDED.into(),
        (_, true) => "TRUE".into(),
        (_, false) => "FALSE".into(),
    };
    Some(format!("FORMULA {} {value} TECHNIQUES {words}\n", word(&outcome.name)))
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
