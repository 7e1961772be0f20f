//! The lines of the protocol. Each is flushed at once, since the run may be killed at any time.

use std::fmt::Display;

use spelunk_checker::{Claim, Examination, Exploration, Outcome, Property, Report, Request, Stop, Technique, Verdict};
use spelunk_runtime::Cutoff;

use crate::cli::check::reason;
use crate::cli::output::{self, printable};
use crate::cli::{Failed, messages};

const UNBOUNDED: &str = "+inf";

/// What has been asked, and what has been said about it.
#[derive(Default)]
pub struct Sheet {
    pub manner: Manner,
    /// One for each claim.
    rows: Vec<Row>,
    /// The latest, which says why the rest have no answer.
    report: Report,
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

struct Row {
    id: String,
    is_bound: bool,
    is_answered: bool,
}

impl Sheet {
    /// Expects reports on `request`, whose claims are named by their ids.
    pub fn ask(&mut self, request: &Request) {
        let is_bound = |claim: &Claim| matches!(claim.property, Property::Bound(_));
        let row = |claim: &Claim| Row { id: word(&claim.name), is_bound: is_bound(claim), is_answered: false };
        (self.rows, self.report) = (request.claims.iter().map(row).collect(), Report::new(request));
    }

    /// Prints the answers in `report` that are new.
    pub fn update(&mut self, report: &Report) {
        let mut lines = String::new();
        for (row, outcome) in self.rows.iter_mut().zip(&report.outcomes).filter(|(row, _)| !row.is_answered) {
            let line = row.line(outcome, self.manner);
            row.is_answered = line.is_some();
            lines.extend(line);
        }
        self.print(&lines);
        self.report.clone_from(report);
    }

    pub fn give_up(&mut self, id: &str) {
        self.print(&format!("FORMULA {} CANNOT_COMPUTE\n", word(id)));
    }

    pub fn decline(&mut self) {
        self.print("DO_NOT_COMPETE\n");
    }

    /// Prints the figures of a state space, or returns why there are none. Those of tokens are unknown in DVE.
    pub fn state_space(&mut self, exploration: Exploration) -> Option<Stop> {
        let Exploration { counts, tokens, stopped, .. } = exploration;
        let (in_place, per_marking) = tokens.map_or((-1, -1), |most| (most.in_place, most.per_marking));
        let (values, technique): ([&dyn Display; 4], _) = match stopped {
            None => ([&counts.states, &counts.transitions, &in_place, &per_marking], Technique::Search),
            Some(Stop::Unbounded(_)) => ([&UNBOUNDED; 4], Technique::Pump),
            Some(stop) => return Some(stop),
        };
        let figures = Examination::FIGURES.iter().zip(values);
        let line =
            |(name, value)| format!("STATE_SPACE {name} {value} TECHNIQUES {}\n", words(technique, &[], self.manner));
        self.print(&figures.map(line).collect::<String>());
        None
    }

    /// Gives up on what is still open, and on the instance if there is nothing else to say. `cutoff` is the limit at
    /// which the work was left behind.
    pub fn close(&mut self, cutoff: Option<Cutoff>) -> Result<(), Failed> {
        let (rows, mut report) = (std::mem::take(&mut self.rows), std::mem::take(&mut self.report));
        match cutoff {
            Some(cutoff) if rows.is_empty() => messages::note(cutoff),
            Some(cutoff) => report.cut_short(cutoff),
            None => {}
        }
        for (row, outcome) in rows.iter().zip(&report.outcomes).filter(|(row, _)| !row.is_answered) {
            outcome.doubt().into_iter().for_each(|doubt| messages::note(format!("{}: {}", row.id, reason(doubt))));
            self.give_up(&row.id);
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

impl Row {
    fn line(&self, outcome: &Outcome, manner: Manner) -> Option<String> {
        let value = match (&outcome.verdict, self.is_bound) {
            (Verdict::Unknown(_), _) => return None,
            (Verdict::Holds, true) => outcome.greatest?.to_string(),
            (Verdict::Fails, true) => UNBOUNDED.into(),
            (Verdict::Holds, false) => "TRUE".into(),
            (Verdict::Fails, false) => "FALSE".into(),
        };
        Some(format!("FORMULA {} {value} TECHNIQUES {}\n", self.id, words(outcome.technique?, &outcome.aids, manner)))
    }
}

/// The contest's word for the family of a technique, its own name, the names of its aids, and the words for `manner`.
fn words(technique: Technique, aids: &[Technique], manner: Manner) -> String {
    use Technique::*;
    let family = match technique {
        Structure | Rewriting | InitialState => "TOPOLOGICAL",
        StateEquation | Traps | Induction | Realisation => "SAT_SMT",
        Reductions | Skeleton => "STRUCTURAL_REDUCTION",
        _ => "EXPLICIT",
    };
    let names =
        [technique].into_iter().chain(aids.iter().copied()).map(|it| it.name().to_uppercase().replace('-', "_"));
    let unfolding = if manner.is_unfolded { " UNFOLDING_TO_PT" } else { "" };
    let processing = if manner.is_parallel { "PARALLEL_PROCESSING" } else { "SEQUENTIAL_PROCESSING" };
    format!("{family} {}{unfolding} {processing}", Vec::from_iter(names).join(" "))
}

/// An id as one word, so that it cannot pass for an answer.
fn word(id: &str) -> String {
    printable(id).replace(char::is_whitespace, "_")
}
