//! Runs become lines, and a line's entries get their points.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Basis, Entry, Line, Question, Rules, Spread, Standing};
use crate::results::{Answer, Results, Run, RunId, Usage};

/// The lines of `results`. Only their known answers are settled.
pub fn tabulate(results: &Results) -> Vec<Line> {
    let mut known: HashMap<_, Vec<_>> = HashMap::default();
    results.known.iter().for_each(|it| known.entry((it.instance, it.examination)).or_default().push(&it.answer));
    let mut runs = Vec::from_iter(results.runs.entries());
    runs.sort_by_key(|(_, run)| (run.instance, run.examination, run.tool));
    let line = |runs: &[(RunId, &Run)]| {
        let (instance, examination) = (runs[0].1.instance, runs[0].1.examination);
        let questions = questions(runs, known.get(&(instance, examination)).map_or(&[], Vec::as_slice));
        let entries = runs.chunk_by(|(_, a), (_, b)| a.tool == b.tool).map(entry).collect();
        Line { instance, examination, questions, entries }
    };
    runs.chunk_by(|(_, a), (_, b)| (a.instance, a.examination) == (b.instance, b.examination)).map(line).collect()
}

fn questions(runs: &[(RunId, &Run)], known: &[&Answer]) -> Vec<Question> {
    let open = |name: &str| Question { name: name.into(), value: None, basis: Basis::Insecure(0.0), votes: Vec::new() };
    let settled = |it: &Answer| Question { value: Some(it.value.clone()), basis: Basis::Known, ..open(&it.question) };
    let mut questions = BTreeMap::from_iter(known.iter().map(|answer| (&answer.question, settled(answer))));
    for (_, run) in runs {
        for Answer { question, value } in &run.record.answers {
            let votes = &mut questions.entry(question).or_insert_with(|| open(question)).votes;
            match votes.iter_mut().find(|(given, _)| given == value) {
                Some((_, tools)) if tools.last() == Some(&run.tool) => {}
                Some((_, tools)) => tools.push(run.tool),
                None => votes.push((value.clone(), vec![run.tool])),
            }
        }
    }
    questions.into_values().collect()
}

fn entry(repeats: &[(RunId, &Run)]) -> Entry {
    // A repeat that crashed early must not make the tool look fast.
    let records = repeats.iter().map(|(_, run)| &run.record);
    let most = records.clone().map(|record| record.answers.len()).max();
    let fullest = records.filter(|record| Some(record.answers.len()) == most);
    let spread = |measure: fn(&Usage) -> f64| Spread::of(fullest.clone().map(|record| measure(&record.usage)));
    let mut outcomes = Vec::from_iter(repeats.iter().map(|(_, run)| run.record.outcome));
    outcomes.sort();
    Entry {
        tool: repeats[0].1.tool,
        runs: repeats.iter().map(|&(id, _)| id).collect(),
        outcome: outcomes.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).expect("there is a repeat")[0],
        wall: spread(|usage| usage.wall_seconds),
        cpu: spread(|usage| usage.cpu_seconds),
        memory: spread(|usage| usage.peak_bytes as f64),
        is_complete: false,
        standing: Standing::default(),
    }
}

impl Line {
    /// Gives each entry its standing, by what is settled so far.
    pub(super) fn mark(&mut self, rules: &Rules) {
        let settled = self.questions.iter().filter(|question| question.value.is_some()).count() as u64;
        for entry in &mut self.entries {
            entry.standing = Standing::default();
            for question in &self.questions {
                let (standing, worth) = (&mut entry.standing, rules.worth(self.examination, &question.name));
                let mut given = question.values_of(entry.tool).peekable();
                match (given.peek(), &question.value) {
                    (None, _) => {}
                    (_, None) => standing.insecure += 1,
                    (_, Some(right)) => {
                        let is_right = given.all(|value| value == right);
                        let is_test = matches!(question.basis, Basis::Known | Basis::Majority);
                        standing.points += if is_right { worth } else { -rules.penalty * worth };
                        standing.right += u64::from(is_right);
                        standing.wrong += u64::from(!is_right);
                        standing.tested += u64::from(is_test);
                        standing.passed += u64::from(is_test && is_right);
                    }
                }
            }
            entry.is_complete = settled > 0 && entry.standing.right == settled;
        }
        self.reward(rules.fastest, |entry| entry.wall.median, |standing| &mut standing.fastest);
        self.reward(rules.smallest, |entry| entry.memory.median, |standing| &mut standing.smallest);
    }

    /// A bonus must not pay for giving up early or for guessing. So only the tools without a mistake compete, and of
    /// them only those with the most right values.
    fn reward(&mut self, points: f64, measure: fn(&Entry) -> f64, count: fn(&mut Standing) -> &mut u64) {
        let merit = |entry: &Entry| if entry.standing.wrong == 0 { entry.standing.right } else { 0 };
        let most = self.entries.iter().map(merit).max().filter(|&most| most > 0);
        let competes = |entry: &Entry| Some(merit(entry)) == most;
        let best = self.entries.iter().filter(|entry| competes(entry)).map(measure).reduce(f64::min);
        for entry in self.entries.iter_mut().filter(|entry| competes(entry) && Some(measure(entry)) == best) {
            entry.standing.points += points;
            *count(&mut entry.standing) += 1;
        }
    }
}
