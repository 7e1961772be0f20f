//! Scores, by the rules of the Model Checking Contest of 2015.
//!
//! There are four passes: find the values that are known or have a majority, measure the tools'
//! reliability on those, settle the other values by that reliability, and give points.

mod line;
mod settle;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use spelunk_ir::IdVec;

use crate::Examination;
use crate::results::{InstanceId, Outcome, Results, RunId, ToolId};

/// The settings of the scoring. The defaults are those of 2015.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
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
    /// Whether it has every value of the line that is settled, and there is one.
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
    pub(crate) fn reliability(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.passed as f64 / self.tested as f64)
    }
}

impl Question {
    /// Whether tools differ from each other, or from the known answer.
    pub(crate) fn is_disputed(&self) -> bool {
        self.votes.len() > 1 || self.votes.iter().any(|(given, _)| self.value.as_ref().is_some_and(|it| it != given))
    }
}

/// The tools by their points, the best first.
pub fn ranking(standings: &IdVec<ToolId, Standing>) -> Vec<ToolId> {
    let mut tools = Vec::from_iter(standings.ids());
    tools.sort_by(|&one, &other| standings[other].points.total_cmp(&standings[one].points));
    tools
}

impl Scores {
    /// Scores `results` by their own rules.
    pub fn new(results: &Results) -> Self {
        let mut lines = line::tabulate(results);
        let (rules, blank) = (&results.rules, IdVec::from(vec![Standing::default(); results.tools.len()]));
        let mut tests = blank.clone();
        for line in &mut lines {
            line.questions.iter_mut().for_each(|question| question.settle_by_majority(rules));
            line.mark(rules);
            line.entries.iter().for_each(|entry| tests[entry.tool] += entry.standing);
        }
        let (mut totals, mut examinations) = (blank.clone(), BTreeMap::new());
        for line in &mut lines {
            line.questions.iter_mut().for_each(|question| question.settle_by_reliability(&tests, rules));
            line.mark(rules);
            let standings = examinations.entry(line.examination).or_insert_with(|| blank.clone());
            for entry in &line.entries {
                standings[entry.tool] += entry.standing;
                totals[entry.tool] += entry.standing;
            }
        }
        Self { lines, totals, examinations: examinations.into_iter().collect() }
    }

    /// Every question on which tools differ from each other, or from the known answer.
    pub fn disagreements(&self) -> impl Iterator<Item = (&Line, &Question)> {
        self.lines.iter().flat_map(|line| line.questions.iter().filter(|it| it.is_disputed()).map(move |it| (line, it)))
    }
}

impl Basis {
    /// One word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Known => "known",
            Self::Majority => "majority",
            Self::Reliability(_) => "reliability",
            Self::Insecure(_) => "insecure",
        }
    }
}

impl Rules {
    pub(crate) fn check(&self) -> Result<(), String> {
        let others = [self.deadlock, self.formula, self.fastest, self.smallest, self.penalty];
        let is_sane = self.state_space.iter().chain(&others).all(|points| (0.0..=1e6).contains(points));
        let demands = [
            (is_sane, "points and the penalty must be from 0 to a million"),
            (self.majority > 0, "`majority` must be at least 1"),
            (self.confidence > 0.5 && self.confidence <= 1.0, "`confidence` must be above 0.5, and at most 1"),
        ];
        demands.iter().find(|(is_met, _)| !is_met).map_or(Ok(()), |&(_, demand)| Err(demand.into()))
    }

    /// The points for the right value of a question.
    fn worth(&self, examination: Examination, question: &str) -> f64 {
        match (examination, Examination::FIGURES.iter().position(|&figure| figure == question)) {
            (Examination::StateSpace, Some(figure)) => self.state_space[figure],
            (Examination::ReachabilityDeadlock, _) => self.deadlock,
            _ => self.formula,
        }
    }
}

impl Spread {
    /// There is at least one value.
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2].midpoint(values[last.div_ceil(2)]), least: values[0], most: values[last] }
    }
}

impl AddAssign for Standing {
    fn add_assign(&mut self, other: Self) {
        self.points += other.points;
        self.right += other.right;
        self.wrong += other.wrong;
        self.insecure += other.insecure;
        self.fastest += other.fastest;
        self.smallest += other.smallest;
        self.tested += other.tested;
        self.passed += other.passed;
    }
}
