//! What a portal says about models, as plain data.

use crate::page::Drawing;
use crate::results::InstanceId;
use crate::stats::Stats;

/// A model with its instances.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Unique in its portal.
    pub name: String,
    /// What its first instance looks like.
    pub overview: Overview,
    /// At least one.
    pub instances: Vec<Instance>,
    /// Where the time of a search goes, if one was long enough to tell.
    pub split: Option<Split>,
}

/// What can be seen of a model without running it. Any part may be empty.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// Such as `DVE`.
    pub language: String,
    /// Such as `workflow net`.
    pub kind: String,
    /// Paragraphs.
    pub description: Vec<String>,
    /// More words by which the catalogue finds it, such as the name of its file.
    pub keywords: Vec<String>,
    /// Its processes, or its net.
    pub drawings: Vec<Drawing>,
    /// What the shapes in them mean, or why there are none.
    pub legend: String,
    /// The text of its file, or the start of that.
    pub source: String,
    /// What file that is, and how much of it.
    pub origin: String,
}

/// An instance of a model.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// Unique in its portal.
    pub name: String,
    /// Names and values, as for `-D`.
    pub parameters: Vec<(String, String)>,
    /// What it is in the results, if it is in them.
    pub id: Option<InstanceId>,
    /// What spelunk found out about it.
    pub findings: Findings,
}

/// What spelunk found out about an instance.
#[derive(Clone, Debug)]
pub struct Findings {
    /// How many places, processes and so on it has.
    pub sizes: Vec<(&'static str, usize)>,
    /// The structure of its state space, or why that is not known.
    pub stats: Result<Stats, Gap>,
    /// Its states and its transitions in digits, if it is too large to measure and they were counted.
    pub counts: [Option<String>; 2],
    /// Its own properties, and those that every model of its language has or lacks.
    pub verdicts: Vec<Verdict>,
    /// Sentences that qualify the verdicts.
    pub remarks: Vec<String>,
    /// Whether it declares final markings. The contest takes those for deadlocks, and its verdicts do not.
    pub has_finals: bool,
}

/// Why a state space has no statistics.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Gap {
    /// The limit on states.
    #[error("it has more than {} states", crate::page::count(*.0))]
    Large(u64),
    /// The place that grows.
    #[error("the place `{0}` grows without end")]
    Unbounded(String),
    /// What goes wrong.
    #[error("it has a fault: {0}")]
    Faulty(String),
    /// What is wrong with its file.
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    /// A limit on the whole portal was reached.
    #[error("there was no time or memory left for it")]
    Skipped,
}

/// Whether an instance has a property.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Verdict {
    /// The same for all instances of a model. That of a standard property is its flag in `check`.
    pub name: String,
    /// What it claims. May be empty.
    pub claim: String,
    /// The verdict, if there is one.
    pub holds: Option<bool>,
    /// How a page words that.
    #[serde(skip)]
    pub question: Question,
}

/// What a [`Verdict`] answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether a claim is true, as its author hopes.
    Claim,
    /// Whether a net has a standard property, which not every good net has.
    Trait,
    /// Whether some state can be reached. Nothing says whether it is a good one.
    Reach,
    /// How large a value gets, with the answer if there is one.
    Bound(Option<i64>),
}

/// The time of one search, by its parts.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Split {
    /// The name of the instance.
    pub instance: String,
    /// The states that it got to.
    pub states: u64,
    /// Its length.
    pub seconds: f64,
    /// Whether it ran compiled code.
    pub native: bool,
    /// The shares of successors, storage and the queue.
    pub shares: [f64; 3],
}

impl Default for Findings {
    fn default() -> Self {
        Self {
            sizes: Vec::new(),
            stats: Err(Gap::Skipped),
            counts: [None, None],
            verdicts: Vec::new(),
            remarks: Vec::new(),
            has_finals: false,
        }
    }
}
