//! Results and scores for other programs. Both formats are streamed, since a campaign may have printed gigabytes.

use std::io::{self, Write};

use serde_json::{Value, json};
use spelunk_ir::{Id, IdVec};

use crate::compare::{Change, Comparison, Kind};
use crate::results::{Database, Results, Run, ToolId};
use crate::score::{Basis, Entry, Line, Question, Scores, Standing};

/// Of the JSON. It changes when a field goes or changes its meaning.
const VERSION: u32 = 1;

/// What a CSV file has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rows {
    /// Each run.
    Runs,
    /// Each value of each tool.
    Answers,
    /// Each tool on each line, over its repeats.
    Entries,
}

/// A campaign, scored.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    /// What was measured.
    pub results: &'a Results,
    /// What that earns.
    pub scores: &'a Scores,
}

type Row = (Vec<String>, Vec<Value>);

impl Export<'_> {
    /// Writes one table.
    pub fn csv(&self, rows: Rows, out: &mut dyn Write) -> io::Result<()> {
        let entries = self.scores.lines.iter().flat_map(|line| line.entries.iter().map(move |entry| (line, entry)));
        let (headings, rows): (_, Box<dyn Iterator<Item = Row>>) = match rows {
            Rows::Runs => (
                "repeat outcome answers wall_seconds cpu_seconds peak_bytes started host",
                Box::new(self.results.runs.iter().map(|run| self.run_row(run))),
            ),
            Rows::Answers => {
                ("question value settled basis", Box::new(entries.flat_map(|(line, it)| self.answer_rows(line, it))))
            }
            Rows::Entries => (
                "repeats outcome right wrong insecure points wall_median wall_least wall_most cpu_median peak_median",
                Box::new(entries.map(|(line, entry)| self.entry_row(line, entry))),
            ),
        };
        let headings = ["instance", "examination", "tool"].into_iter().chain(headings.split(' '));
        write_csv(headings, rows.map(|(names, values)| names.into_iter().map(Value::from).chain(values)), out)
    }

    /// Writes one object, with each item of its lists on a line of its own. `database` has the outputs.
    pub fn json(&self, database: &Database, comparison: Option<&Comparison>, out: &mut dyn Write) -> io::Result<()> {
        let Self { results, scores } = self;
        write!(out, r#"{{"format":"spelunk-results","version":{VERSION},"name":{}"#, json!(results.name))?;
        write!(out, r#","scoring":{}"#, json!(results.rules))?;
        list(out, "tools", results.tools.iter().map(|it| Ok(json!(it))))?;
        list(out, "instances", results.instances.iter().map(|it| Ok(json!(it))))?;
        list(out, "machines", results.machines.iter().map(|it| Ok(json!(it))))?;
        let examinations = scores.examinations.iter().map(|(examination, it)| (Some(examination.name()), it));
        let standings = [(None, &scores.totals)].into_iter().chain(examinations);
        list(out, "scores", standings.flat_map(|(examination, it)| self.standings(examination, it)).map(Ok))?;
        list(out, "disagreements", scores.disagreements().map(|(line, it)| Ok(self.about(line, self.question(it)))))?;
        if let Some(comparison) = comparison {
            list(out, "changes", comparison.changes.iter().map(|change| Ok(self.change(change))))?;
        }
        list(out, "lines", scores.lines.iter().map(|line| Ok(self.line(line))))?;
        list(out, "runs", results.runs.iter().map(|run| self.run(run, database)))?;
        writeln!(out, "}}")
    }

    fn names(&self, line: &Line, tool: ToolId) -> Vec<String> {
        vec![self.results.instances[line.instance].name.clone(), line.examination.to_string(), self.tool(tool).into()]
    }

    fn tool(&self, tool: ToolId) -> &str {
        &self.results.tools[tool].name
    }

    fn run_row(&self, run: &Run) -> Row {
        let (instance, record, usage) = (&self.results.instances[run.instance].name, &run.record, &run.record.usage);
        let values = vec![
            (run.repeat + 1).into(),
            record.outcome.name().into(),
            record.answers.len().into(),
            usage.wall_seconds.into(),
            usage.cpu_seconds.into(),
            usage.peak_bytes.into(),
            usage.started.into(),
            self.results.machines[run.machine].host.clone().into(),
        ];
        (vec![instance.clone(), run.examination.to_string(), self.tool(run.tool).into()], values)
    }

    fn answer_rows(&self, line: &Line, entry: &Entry) -> Vec<Row> {
        let plain = |value: &str| Value::from(value.trim_start_matches('+'));
        let row = |question: &Question, value: &str| {
            let settled = question.value.as_deref().map_or(Value::Null, plain);
            let values = vec![question.name.clone().into(), plain(value), settled, question.basis.name().into()];
            (self.names(line, entry.tool), values)
        };
        line.questions.iter().flat_map(|it| it.values_of(entry.tool).map(|value| row(it, value))).collect()
    }

    fn entry_row(&self, line: &Line, entry: &Entry) -> Row {
        let Entry { standing, wall, .. } = entry;
        let counts = [standing.right, standing.wrong, standing.insecure].map(Value::from);
        let measures = [standing.points, wall.median, wall.least, wall.most, entry.cpu.median, entry.memory.median];
        let values = [entry.runs.len().into(), entry.outcome.name().into()].into_iter().chain(counts);
        (self.names(line, entry.tool), values.chain(measures.map(Value::from)).collect())
    }

    fn standings(&self, examination: Option<&str>, standings: &IdVec<ToolId, Standing>) -> Vec<Value> {
        let head = |tool, it: &Standing| json!({"examination": examination, "tool": self.tool(tool), "reliability": it.reliability()});
        standings.entries().map(|(tool, standing)| joined(head(tool, standing), json!(standing))).collect()
    }

    fn about(&self, line: &Line, fields: Value) -> Value {
        let instance = &self.results.instances[line.instance].name;
        joined(json!({"instance": instance, "examination": line.examination.name()}), fields)
    }

    fn line(&self, line: &Line) -> Value {
        let entry = |it: &Entry| {
            let head = json!({
                "tool": self.tool(it.tool), "repeats": it.runs.len(), "outcome": it.outcome.name(),
                "wall_seconds": it.wall, "cpu_seconds": it.cpu, "peak_bytes": it.memory,
            });
            joined(head, json!(it.standing))
        };
        let questions = Value::from_iter(line.questions.iter().map(|question| self.question(question)));
        self.about(line, json!({"questions": questions, "entries": Value::from_iter(line.entries.iter().map(entry))}))
    }

    fn question(&self, question: &Question) -> Value {
        let votes = question
            .votes
            .iter()
            .map(|(value, tools)| (value, Value::from_iter(tools.iter().map(|&it| self.tool(it)))));
        let confidence = match question.basis {
            Basis::Known | Basis::Majority => None,
            Basis::Reliability(confidence) | Basis::Insecure(confidence) => Some(confidence),
        };
        json!({
            "question": question.name, "value": question.value, "basis": question.basis.name(),
            "confidence": confidence, "votes": Value::from_iter(votes),
        })
    }

    fn change(&self, change: &Change) -> Value {
        let head = json!({
            "instance": self.results.instances[change.instance].name, "examination": change.examination.name(),
            "tool": self.tool(change.tool), "change": change.kind.name(),
        });
        match &change.kind {
            Kind::Answer { question, old, new } => joined(head, json!({"question": question, "old": old, "new": new})),
            Kind::Time { old, new } => joined(head, json!({"old": old, "new": new})),
        }
    }

    fn run(&self, run: &Run, database: &Database) -> io::Result<Value> {
        let (record, output) = (&run.record, database.output(self.results, run).map_err(io::Error::other)?);
        let head = json!({
            "instance": self.results.instances[run.instance].name, "examination": run.examination.name(),
            "tool": self.tool(run.tool), "repeat": run.repeat + 1, "machine": run.machine.index(),
            "outcome": record.outcome.name(), "limits": record.limits,
            "answers": Value::from_iter(record.answers.iter().map(|it| (&it.question, it.value.as_str()))),
        });
        Ok(joined(joined(head, json!(record.usage)), json!(output)))
    }
}

/// Writes a table in which text stays text, and `null` is an empty cell.
pub fn write_csv<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item: IntoIterator<Item = Value>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let cause = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    writer.write_record(headings).map_err(cause)?;
    for row in rows {
        writer.write_record(row.into_iter().map(cell)).map_err(cause)?;
    }
    writer.flush()
}

/// A spreadsheet would take a text that starts like a formula for one, and run it.
fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text,
        number => number.to_string(),
    }
}

fn list(out: &mut dyn Write, name: &str, items: impl Iterator<Item = io::Result<Value>>) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    for (position, item) in items.enumerate() {
        write!(out, "{}\n{}", if position == 0 { "" } else { "," }, item?)?;
    }
    write!(out, "]")
}

/// The fields of two objects.
fn joined(first: Value, second: Value) -> Value {
    let fields = |value| if let Value::Object(fields) = value { fields } else { Default::default() };
    fields(first).into_iter().chain(fields(second)).collect()
}
