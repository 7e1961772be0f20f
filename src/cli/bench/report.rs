//! The scores of a campaign, as text.

use indicatif::HumanBytes;
use spelunk_lab::compare::{Change, Comparison, Kind};
use spelunk_lab::export::Export;
use spelunk_lab::page::{Cell, Table};
use spelunk_lab::results::{Outcome, Results, ToolId};
use spelunk_lab::score::{Entry, Line, Question, Scores, Standing, ranking};

use crate::cli::output::{counted, printable};

pub fn text(Export { results, scores }: Export<'_>, comparison: Option<&Comparison>, details: bool) -> String {
    let tables = [
        Some(totals(results, scores)),
        (scores.examinations.len() > 1).then(|| examinations(results, scores)),
        Some(outcomes(results)),
        details.then(|| entries(results, scores)),
        Some(disagreements(results, scores)),
        comparison.map(|comparison| changes(results, comparison)),
    ];
    let sizes = [(results.tools.len(), "tool"), (results.instances.len(), "instance"), (results.runs.len(), "run")];
    let head =
        format!("{}: {}\n", printable(&results.name), sizes.map(|(count, noun)| counted(count, noun)).join(", "));
    tables.iter().flatten().fold(head, |text, table| text + "\n" + &table.text())
}

/// `otherwise` is said if there is no row.
fn table(title: &str, headings: &'static [&'static str], rows: Vec<Vec<Cell>>, otherwise: &str) -> Table {
    let note = rows.is_empty().then_some(otherwise);
    Table::new(title, headings, rows).with_notes(note)
}

fn word(text: impl ToString) -> Cell {
    Cell::Text(text.to_string())
}

fn figures(it: &Standing) -> Vec<Cell> {
    let counts = [it.right, it.wrong, it.insecure, it.fastest, it.smallest].map(|count| count.to_string());
    // It is rounded down, so that only a tool without a mistake has 100%.
    let reliability =
        (1000 * it.passed).checked_div(it.tested).map_or("-".into(), |it| format!("{}.{}%", it / 10, it % 10));
    let points = ((it.points * 100.0).round() / 100.0 + 0.0).to_string();
    [points].into_iter().chain(counts).chain([reliability]).map(Cell::Number).collect()
}

fn totals(results: &Results, scores: &Scores) -> Table {
    let row = |tool| [word(&results.tools[tool].name)].into_iter().chain(figures(&scores.totals[tool])).collect();
    let headings = &["tool", "points", "right", "wrong", "insecure", "fastest", "smallest", "reliability"];
    let mut table = table("Scores", headings, ranking(&scores.totals).into_iter().map(row).collect(), "None.");
    if scores.totals.iter().any(|standing| standing.tested == 0 && standing.insecure > 0) {
        let majority = counted(results.rules.majority, "tool");
        let note = format!("A tool is only believed once known answers, or {majority} that agree, have tested it.");
        table = table.with_notes([note]);
    }
    table
}

fn examinations(results: &Results, scores: &Scores) -> Table {
    let mut rows = Vec::new();
    for (examination, standings) in &scores.examinations {
        for (rank, tool) in ranking(standings).into_iter().enumerate() {
            let names = [word(if rank == 0 { examination.name() } else { "" }), word(&results.tools[tool].name)];
            rows.push(names.into_iter().chain(figures(&standings[tool])).collect());
        }
    }
    let headings = &["", "tool", "points", "right", "wrong", "insecure", "fastest", "smallest", "reliability"];
    table("By examination", headings, rows, "None.")
}

fn outcomes(results: &Results) -> Table {
    let row = |tool| {
        let records = Vec::from_iter(results.runs.iter().filter(|run| run.tool == tool).map(|run| &run.record));
        let counts = Outcome::ALL
            .map(|(outcome, name)| (records.iter().filter(|record| record.outcome == outcome).count(), name));
        let counts =
            Vec::from_iter(counts.iter().filter(|tally| tally.0 > 0).map(|(count, name)| format!("{count} {name}")));
        let seconds = records.iter().fold(0.0, |sum, record| sum + record.usage.wall_seconds);
        vec![word(&results.tools[tool].name), Cell::figure(Some(seconds), 1), word(counts.join(", "))]
    };
    table("Runs", &["tool", "seconds", "outcomes"], results.tools.ids().map(row).collect(), "None.")
}

fn place(results: &Results, line: &Line) -> [Cell; 2] {
    [word(&results.instances[line.instance].name), word(line.examination)]
}

fn entries(results: &Results, scores: &Scores) -> Table {
    let row = |line, it: &Entry| {
        let names = [word(&results.tools[it.tool].name), word(it.outcome.name())];
        let seconds = [it.wall.median, it.wall.least, it.wall.most, it.cpu.median].map(|it| Cell::figure(Some(it), 3));
        let memory = Cell::Number(HumanBytes(it.memory.median as u64).to_string());
        place(results, line).into_iter().chain(names).chain(seconds).chain([memory]).collect()
    };
    let rows = scores.lines.iter().flat_map(|line| line.entries.iter().map(move |entry| row(line, entry))).collect();
    let headings = &["instance", "examination", "tool", "outcome", "seconds", "least", "most", "CPU", "memory"];
    table("Medians", headings, rows, "None.")
}

fn disagreements(results: &Results, scores: &Scores) -> Table {
    let row = |(line, question): (&Line, &Question)| {
        let names =
            |tools: &[ToolId]| Vec::from_iter(tools.iter().map(|&tool| results.tools[tool].name.as_str())).join(", ");
        let votes = Vec::from_iter(question.votes.iter().map(|(value, tools)| format!("{value}: {}", names(tools))));
        let basis = question.basis.name();
        let settled = question.value.as_ref().map_or(basis.into(), |value| format!("{value} ({basis})"));
        place(results, line).into_iter().chain([word(&question.name), word(settled), word(votes.join("; "))]).collect()
    };
    let headings = &["instance", "examination", "question", "settled", "answers"];
    table("Disagreements", headings, scores.disagreements().map(row).collect(), "None.")
}

fn changes(results: &Results, comparison: &Comparison) -> Table {
    let row = |change: &Change| {
        let or_none = |value: &Option<String>| value.clone().unwrap_or("none".into());
        let difference = match &change.kind {
            Kind::Answer { question, old, new } => format!("{question}: {} -> {}", or_none(old), or_none(new)),
            Kind::Time { old, new } => format!("{old:.2} s -> {new:.2} s"),
        };
        let (instance, tool) = (&results.instances[change.instance].name, &results.tools[change.tool].name);
        vec![word(change.kind.name()), word(instance), word(change.examination), word(tool), word(difference)]
    };
    let mut changes = Vec::from_iter(&comparison.changes);
    changes.sort_by_key(|change| ["changed", "lost", "slower"].map(|worst| worst != change.kind.name()));
    let (headings, rows) = (&["", "instance", "examination", "tool", ""], changes.into_iter().map(row).collect());
    let otherwise = if comparison.compared > 0 { "None." } else { "No tool ran on the same instance in both." };
    let table = table("Changes", headings, rows, otherwise);
    let edited = |&instance| {
        format!("{} is not compared: its model or its formulas differ.", printable(&results.instances[instance].name))
    };
    table.with_notes(comparison.edited.iter().map(edited))
}
