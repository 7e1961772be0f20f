//! What has changed between two campaigns. Tools and instances are matched by name.

use foldhash::HashMap;

use crate::Examination;
use crate::results::{InstanceId, Results, ToolId};
use crate::score::{Entry, Line, Scores, Spread};

/// Starting a process varies by less than this, and so a smaller difference means nothing.
const NOISE_SECONDS: f64 = 0.1;

/// The differences between an old campaign and a new one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// How many entries, each one tool on one line, are in both.
    pub compared: usize,
    /// In the order of the new campaign's lines.
    pub changes: Vec<Change>,
    /// The instances that were left out, since their model or their formulas are not the same.
    pub edited: Vec<InstanceId>,
}

/// One difference. Its ids are those of the new results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The instance.
    pub instance: InstanceId,
    /// The examination.
    pub examination: Examination,
    /// The tool.
    pub tool: ToolId,
    /// What differs.
    pub kind: Kind,
}

/// What differs.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A question has another value. If repeats differ, their values are joined by `/`.
    Answer {
        /// The question.
        question: String,
        /// Its value before, if it had one.
        old: Option<String>,
        /// Its value now, if it has one.
        new: Option<String>,
    },
    /// The same answers took another time.
    Time {
        /// The median before, in seconds.
        old: f64,
        /// The median now.
        new: f64,
    },
}

impl Comparison {
    /// A time has changed if the medians differ by more than the fraction `tolerance`, and the spreads do not overlap.
    pub fn new(old: (&Results, &Scores), new: (&Results, &Scores), tolerance: f64) -> Self {
        let earlier =
            HashMap::from_iter(old.1.lines.iter().map(|it| ((&old.0.instances[it.instance].name, it.examination), it)));
        let mut comparison = Self::default();
        for line in &new.1.lines {
            let Line { instance, examination, .. } = *line;
            let Some(before) = earlier.get(&(&new.0.instances[instance].name, examination)) else { continue };
            if !new.0.instances[instance].asks_the_same(&old.0.instances[before.instance].fingerprint, examination) {
                comparison.edited.push(instance);
                continue;
            }
            for entry @ &Entry { tool, .. } in &line.entries {
                let name = &new.0.tools[tool].name;
                let Some(twin) = before.entries.iter().find(|it| old.0.tools[it.tool].name == *name) else { continue };
                let kinds = differences((before, twin), (line, entry), tolerance);
                comparison.changes.extend(kinds.into_iter().map(|kind| Change { instance, examination, tool, kind }));
                comparison.compared += 1;
            }
        }
        comparison.edited.dedup();
        comparison
    }

    /// Whether some tool now gives another value than it did.
    pub fn has_contradiction(&self) -> bool {
        self.changes.iter().any(|change| matches!(change.kind, Kind::Answer { old: Some(_), new: Some(_), .. }))
    }
}

impl Kind {
    /// One word for it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Answer { old: None, .. } => "gained",
            Self::Answer { new: None, .. } => "lost",
            Self::Answer { .. } => "changed",
            Self::Time { old, new } if new > old => "slower",
            Self::Time { .. } => "faster",
        }
    }
}

/// The time that it takes to give up, or to give other answers, is not compared.
fn differences(old: (&Line, &Entry), new: (&Line, &Entry), tolerance: f64) -> Vec<Kind> {
    let mut values = std::collections::BTreeMap::<&str, [Option<String>; 2]>::new();
    for (side, (line, entry)) in [old, new].into_iter().enumerate() {
        for question in &line.questions {
            let mut given = Vec::from_iter(question.values_of(entry.tool));
            given.sort_unstable();
            if !given.is_empty() {
                values.entry(&question.name).or_default()[side] = Some(given.join("/"));
            }
        }
    }
    let is_beyond = |short: Spread, long: Spread| {
        long.least > short.most && long.median - short.median > NOISE_SECONDS.max(tolerance * short.median)
    };
    let (before, now, has_answers) = (old.1.wall, new.1.wall, !values.is_empty());
    let changed = values.into_iter().filter(|(_, [old, new])| old != new);
    let mut kinds = Vec::from_iter(changed.map(|(name, [old, new])| Kind::Answer { question: name.into(), old, new }));
    if has_answers && kinds.is_empty() && (is_beyond(before, now) || is_beyond(now, before)) {
        kinds.push(Kind::Time { old: before.median, new: now.median });
    }
    kinds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::tests::Sketch;

    fn compare(old: (&str, &[f64]), new: (&str, &[f64])) -> Vec<&'static str> {
        let [old, new] = [old, new].map(|(answers, times)| {
            let mut sketch = Sketch::new();
            times.iter().for_each(|&it| sketch.run(0, Examination::UpperBounds, 0, answers).usage.wall_seconds = it);
            (Scores::new(&sketch.0), sketch.0)
        });
        let comparison = Comparison::new((&old.1, &old.0), (&new.1, &new.0), 0.2);
        comparison.changes.iter().map(|change| change.kind.name()).collect()
    }

    #[test]
    fn answers_change_come_and_go() {
        assert_eq!(compare(("a=1 b=1 d=1", &[1.0]), ("a=2 c=1 d=1", &[9.0])), ["changed", "lost", "gained"]);
    }

    #[test]
    fn a_time_changes_beyond_tolerance_noise_and_spread() {
        let times = |old: &[f64], new: &[f64]| compare(("a=1", old), ("a=1", new)).concat();
        assert_eq!(times(&[1.0], &[1.3]), "slower");
        assert_eq!(times(&[1.3], &[1.0]), "faster");
        assert_eq!(times(&[1.0], &[1.15]), "");
        assert_eq!(times(&[0.01], &[0.05]), "");
        assert_eq!(times(&[1.0, 1.0, 2.5], &[2.0, 3.0, 3.0]), "");
        assert!(compare(("", &[1.0]), ("", &[9.0])).is_empty());
    }
}
