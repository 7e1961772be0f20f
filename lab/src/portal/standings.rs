//! Scores and disagreements in tables.

use spelunk_ir::IdVec;

use super::site::Site;
use crate::page::{Cell, Table, Tone, grouped, percent};
use crate::results::{Results, ToolId};
use crate::score::{Basis, Line, Question, Standing, ranking};

pub type Standings = IdVec<ToolId, Standing>;

pub fn points(points: f64) -> Cell {
    let whole = points.fract() == 0.0 && points >= 0.0;
    if whole { Cell::count(points as u64) } else { Cell::figure(Some(points), usize::from(points.fract() != 0.0)) }
}

/// It is rounded down, so that only a tool without a mistake has 100 %.
pub fn reliability(standing: &Standing) -> Cell {
    Cell::percent(standing.reliability().map(|share| (1e3 * share + 1e-9).floor() / 1e3))
}

pub fn scores(results: &Results, standings: &Standings) -> Table {
    let most = standings.iter().map(|it| it.points).fold(1.0, f64::max);
    let row = |tool: ToolId| {
        let it = &standings[tool];
        let wrong = if it.wrong > 0 { Cell::count(it.wrong).toned(Tone::Wrong) } else { Cell::count(0) };
        let first =
            [Cell::text(&results.tools[tool].name), points(it.points), Cell::Bar(it.points / most), reliability(it)];
        let rest = [it.insecure, it.fastest, it.smallest].map(Cell::count);
        first.into_iter().chain([Cell::count(it.right), wrong]).chain(rest).collect()
    };
    let is_puzzling = standings.iter().any(|it| it.wrong > it.tested - it.passed);
    let note = is_puzzling.then_some("Only mistakes against a known answer or a majority lower a tool's reliability.");
    let headings = ["tool", "points", "", "reliability", "right", "wrong", "insecure", "fastest", "smallest"];
    Table::new("Scores", &headings, ranking(standings).into_iter().map(row)).with_notes(note)
}

pub fn disagreements<'a>(site: &Site<'_>, disputed: impl Iterator<Item = (&'a Line, &'a Question)>) -> Table {
    let row = |(line, question): (&Line, &Question)| {
        let settled = Cell::Number(question.value.as_deref().map_or("none".into(), grouped));
        let results = &site.portal.results;
        let name = match results.formulas.get(&(line.instance, line.examination, question.name.clone())) {
            Some(text) => Cell::Prose(format!("{}: {text}", question.name)),
            None => Cell::text(&question.name),
        };
        let votes = votes(results, question);
        vec![site.instance(line.instance), name, votes, settled, basis(question)]
    };
    let table = Table::new(
        "Disagreements",
        &["instance", "question", "answers", "right value", "settled by"],
        disputed.map(row),
    );
    let note = table.is_empty().then_some("No tool contradicts another, itself or a known answer.");
    table.with_notes(note)
}

pub fn basis(question: &Question) -> Cell {
    match question.basis {
        Basis::Known => Cell::text("a known answer"),
        Basis::Majority => Cell::text("a majority"),
        Basis::Reliability(confidence) => Cell::text(format!("reliability, {}", percent(confidence))),
        Basis::Insecure(confidence) => Cell::text(format!("insecure, {}", percent(confidence))).toned(Tone::Faint),
    }
}

/// Who said what. The value is left out where all said the settled one.
pub fn votes(results: &Results, question: &Question) -> Cell {
    let vote = |(value, tools): &(String, Vec<ToolId>)| {
        let tools = Vec::from_iter(tools.iter().map(|&tool| &*results.tools[tool].name)).join(", ");
        if question.is_disputed() || question.value.is_none() {
            format!("{} from {tools}", grouped(value))
        } else {
            tools
        }
    };
    match question.votes.is_empty() {
        true => Cell::text("none").toned(Tone::Faint),
        false => Cell::Prose(Vec::from_iter(question.votes.iter().map(vote)).join("; ")),
    }
}
