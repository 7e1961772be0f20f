//! Scores, by the rules of the Model Checking Contest of 2015.

use serde::{Deserialize, Serialize};
use spelunk_ir::IdVec;

use crate::Examination;
use crate::results::{InstanceId, Outcome, Results, RunId, ToolId};

/// The settings of the scoring. The defaults are those of 2015.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// The points for each of [`Examination::FIGURES`].
    pub state_space: [f64; 4],
    /// The points for the verdict on deadlocks.
    pub deadlock: f64,
    /// The points for any other formula.
    pub formula: f64,
    /// The bonus for the fastest tool of a line.
    pub fastest: f64,
    /// The bonus for the tool of a line that took least memory.
    pub smallest: f64,
    /// A wrong value costs this many times what the right one earns.
    pub penalty: f64,
    /// So many tools must agree for their value to be a measure of reliability.
    pub majority: usize,
    /// A value with less confidence is insecure.
    pub confidence: f64,
}

impl Default for Rules {
    fn default() -> Self {
        let state_space = [10.0, 2.0, 2.0, 2.0];
        Self {
            state_space,
            deadlock: 16.0,
            formula: 1.0,
            fastest: 2.0,
            smallest: 2.0,
            penalty: 0.0,
            majority: 3,
            confidence: 0.9,
        }
    }
}

/// The scores of a campaign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// In order of instance and examination.
    pub lines: Vec<Line>,
    /// Over all examinations. Thin lines are settled by the reliability in these.
    pub totals: IdVec<ToolId, Standing>,
    /// For each examination that was run, in order.
    pub examinations: Vec<(Examination, IdVec<ToolId, Standing>)>,
}

/// One instance and examination.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Its instance.
    pub instance: InstanceId,
    /// Its examination.
    pub examination: Examination,
    /// Those that were answered or whose answer is known, in order of name.
    pub questions: Vec<Question>,
    /// One for each tool that was run, in order.
    pub entries: Vec<Entry>,
}

/// A formula or a figure, and what was said about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// As in the protocol.
    pub name: String,
    /// The value that counts as right. There is none if it is insecure.
    pub value: Option<String>,
    /// Why it does.
    pub basis: Basis,
    /// Each value that was given, and by whom. A tool whose repeats differ stands under several.
    pub votes: Vec<(String, Vec<ToolId>)>,
}

/// How a question was settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// The suite knows the answer.
    Known,
    /// Enough tools agree, and they are more than half of those that answered.
    Majority,
    /// The reliability of the tools gives this confidence, which is enough.
    Reliability(f64),
    /// The likeliest value has only this confidence.
    Insecure(f64),
}

/// One tool on one line, over all repeats.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The tool.
    pub tool: ToolId,
    /// Its repeats, of which there is at least one.
    pub runs: Vec<RunId>,
    /// The most frequent among them.
    pub outcome: Outcome,
    /// Wall time in seconds.
    pub wall: Spread,
    /// CPU time in seconds.
    pub cpu: Spread,
    /// Peak memory in bytes.
    pub memory: Spread,
    /// Whether it has every value of the line that is settled, and there is one. Only then can it have a bonus.
    pub is_complete: bool,
    /// What it earned here.
    pub standing: Standing,
}

/// A measure over repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub median: f64,
    /// The least.
    pub least: f64,
    /// The greatest.
    pub most: f64,
}

/// What a tool earned on some lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// With bonuses and penalties.
    pub points: f64,
    /// The values that are right.
    pub right: u64,
    /// The values that are mistakes.
    pub wrong: u64,
    /// The values that are neither, since their question is insecure.
    pub insecure: u64,
    /// The lines on which it was fastest.
    pub fastest: u64,
    /// The lines on which it took least memory.
    pub smallest: u64,
    /// The values whose question has a known answer or a majority.
    pub tested: u64,
    /// Those of them that are right.
    pub passed: u64,
}

impl Standing {
    /// The share of right values among those that could be tested, if any could.
    pub fn reliability(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.passed as f64 / self.tested as f64)
    }
}

impl Question {
    /// Whether tools differ from each other, or from the known answer.
    pub fn is_disputed(&self) -> bool {
        self.votes.len() > 1 || self.votes.iter().any(|(given, _)| self.value.as_ref().is_some_and(|it| it != given))
    }
}

impl Scores {
    /// Scores `results` by their own rules.
    pub fn new(results: &Results) -> Self {
        todo!("{}", results.name)
    }
}
