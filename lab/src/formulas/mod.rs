//! Seeded random formulas for the contest's examinations, without those that a short search decides.
//!
//! The short search is not `check`, whose techniques share the clock. Here only counts decide, so that every machine
//! and every shard of a campaign gets the same formulas.

mod draw;
mod glimpse;
#[cfg(test)]
mod tests;
mod tree;

use std::fmt::Write;

use foldhash::HashSet;
use serde::Deserialize;
use spelunk_checker::{Claim, Property};
use spelunk_ir::Model;
use spelunk_logic::{Scope, contest};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::draw::Dice;
use self::glimpse::Glimpse;
use self::tree::Net;
use crate::Examination;

/// So many are drawn for each formula that is asked for, before the net is taken to have no more.
const ATTEMPTS: usize = 200;

/// Which formulas to generate.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// How many.
    pub count: usize,
    /// Decides which.
    pub seed: u64,
    /// How deep operators nest below the root.
    pub depth: u32,
    /// The markings that the short search visits.
    pub search: usize,
}

/// Formulas for one net and examination.
#[derive(Clone, Debug)]
pub struct Formulas<'m> {
    model: &'m Model,
    examination: Examination,
    /// The id of each, and its XML.
    kept: Vec<(String, String)>,
    dropped: usize,
}

/// Why there are no formulas.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings are out of range.
    #[error("{0}")]
    Settings(String),
    /// The model is none.
    #[error("formulas are generated for nets, and this model is none")]
    NoNet,
    /// The examination always asks the same.
    #[error("{0} always asks the same, so it has no formulas")]
    Fixed(Examination),
    /// The net lacks what atoms are made of.
    #[error("the net has no {0} to ask about")]
    Empty(&'static str),
}

impl Default for Settings {
    fn default() -> Self {
        Self { count: 16, seed: 0, depth: 3, search: 1000 }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), String> {
        let ranges = [("count", self.count, 1000), ("depth", self.depth as usize, 8), ("search", self.search, 100_000)];
        let wrong = ranges.into_iter().find(|&(_, value, most)| !(1..=most).contains(&value));
        wrong.map_or(Ok(()), |(name, _, most)| Err(format!("`{name}` must be from 1 to {most}")))
    }

    /// As the command `formulas` takes them.
    pub(crate) fn flags(&self) -> [String; 4] {
        let Self { count, seed, depth, search } = self;
        [format!("--count={count}"), format!("--seed={seed}"), format!("--depth={depth}"), format!("--search={search}")]
    }
}

impl<'m> Formulas<'m> {
    /// There may be fewer than were asked for, or none. Ids start with `name`, which decides nothing else.
    pub fn generate(
        model: &'m Model,
        name: &str,
        examination: Examination,
        settings: &Settings,
    ) -> Result<Self, Error> {
        settings.check().map_err(Error::Settings)?;
        if !model.is_net() {
            return Err(Error::NoNet);
        }
        let net = Net::new(model);
        let seed = xxh3_64_with_seed(examination.name().as_bytes(), settings.seed);
        let mut dice = Dice::new(&net, examination, settings.depth, seed)?;
        let glimpse = Glimpse::new(&net, settings.search, seed);
        let name = name.replace(|it: char| !it.is_alphanumeric() && !"-.".contains(it), "_");
        let (mut formulas, mut seen) = (Self { model, examination, kept: Vec::new(), dropped: 0 }, HashSet::default());
        for _ in 0..ATTEMPTS * settings.count {
            let question = dice.question(&glimpse);
            let xml = net.xml(&question);
            // With a hash in the id, answers to different formulas are never compared.
            let hash = xxh3_64_with_seed(xml.as_bytes(), 0);
            match seen.insert(hash) {
                false => {}
                true if glimpse.verdict(&question).is_some() => formulas.dropped += 1,
                true => {
                    formulas.kept.push((format!("{name}-{examination}-{:02}-{:06x}", formulas.len(), hash >> 40), xml))
                }
            }
            if formulas.len() == settings.count {
                break;
            }
        }
        Ok(formulas)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.kept.len()
    }

    /// Whether the short search has decided all that were drawn.
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// How many others it has decided.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// A `<property-set>`.
    pub fn xml(&self) -> String {
        let mut text = String::from("<?xml version=\"1.0\"?>\n<property-set xmlns=\"http://mcc.lip6.fr/\">\n");
        for (id, formula) in &self.kept {
            let head = format!("<id>{id}</id>\n    <description>Automatically generated</description>");
            write!(text, "  <property>\n    {head}\n    <formula>\n{formula}    </formula>\n  </property>\n")
                .expect("a string takes any text");
        }
        text + "</property-set>\n"
    }

    /// A file of properties, which is what the reader of the XML echoes. Only XML can ask about several bounds at once,
    /// so such a formula is a comment.
    pub fn text(&self) -> Result<String, contest::Error> {
        let file = contest::read(self.xml().as_bytes(), &Scope::new(self.model), Some(self.examination.time()));
        let line = |entry: contest::Entry| {
            let claim = Claim::from(entry.property?);
            let remark = if matches!(claim.property, Property::Bounds(_)) { "# " } else { "" };
            Ok(format!("{remark}{} {}: {}\n", claim.property.kind(), entry.id, claim.formula.unwrap_or_default()))
        };
        file.entries.into_iter().map(line).collect()
    }
}
