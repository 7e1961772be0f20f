//! The page of an instance: its verdicts, its state space, and each run on it.

use super::site::{InstancePage, ModelPage, Site, examination_file, value};
use super::{Question as Asked, Verdict, plots, standings};
use crate::page::{BYTES, Cell, Page, SECONDS, Table, Tone, count};
use crate::results::{Results, RunId};
use crate::score::{Line, Question};

pub fn page(site: &Site<'_>, model: &ModelPage<'_>, instance: &InstancePage<'_>) -> Page {
    let mut page = Page::new(&instance.about.name);
    page.table(&Table::facts("", [("model", model.link())].into_iter().chain(facts(instance))));
    show(&mut page, site, instance);
    page
}

pub fn facts(instance: &InstancePage<'_>) -> Vec<(&'static str, Cell)> {
    let [states, transitions] = instance.sizes().map(|cell| cell.plain());
    let space = [(states, "state"), (transitions, "transition")].into_iter().filter(|(size, _)| size != "-");
    let space = space.map(|(size, noun)| format!("{size} {noun}{}", if size == "1" { "" } else { "s" }));
    let mut facts = vec![("parameters", instance.parameters())];
    facts.extend(instance.about.findings.sizes.iter().map(|&(name, size)| (name, count(size as u64))));
    facts.push(("state space", Vec::from_iter(space).join(", ")));
    facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, Cell::Prose(text))).collect()
}

/// All but the facts.
pub fn show(page: &mut Page, site: &Site<'_>, instance: &InstancePage<'_>) {
    let row = |own: &Verdict| vec![Cell::text(&own.name), verdict(Some(own)), Cell::Prose(own.claim.clone())];
    let none = instance.verdicts.is_empty().then(|| "No property was checked, for the reason below.".to_owned());
    let table = Table::new("Verdicts", &["property", "verdict", "what it claims"], instance.verdicts.iter().map(row));
    page.section(&table.with_notes(none).with_notes(&instance.about.findings.remarks)).heading("State space");
    match &instance.about.findings.stats {
        Ok(stats) => stats.show(page, false),
        Err(gap) => _ = page.paragraph(&format!("Its structure was not measured, since {gap}.")),
    }
    let results = &site.portal.results;
    for line in site.portal.lines(instance.about.id) {
        let (name, ids) = (line.examination.name(), || line.entries.iter().flat_map(|entry| &entry.runs).copied());
        let headings = ["tool", "repeat", "outcome", "wall time", "CPU time", "peak memory", "memory over time"];
        page.heading(&format!("Runs of {name}")).table(&answers(results, line));
        page.table(&Table::new("", &headings, ids().map(|id| run(results, id))));
        page.plots(plots::memory(results, ids()).as_slice());
        page.links("All instances are on the page of", &[(name.into(), examination_file(line.examination))]);
    }
}

pub fn verdict(verdict: Option<&Verdict>) -> Cell {
    match verdict.and_then(|verdict| Some((verdict.question, verdict.holds?))) {
        Some((Asked::Claim, true)) => Cell::text("✓ holds"),
        Some((Asked::Claim, false)) => Cell::text("✗ fails").toned(Tone::Strong),
        Some((Asked::Trait, true)) => Cell::text("yes"),
        Some((Asked::Trait, false)) => Cell::text("no"),
        Some((Asked::Reach, true)) => Cell::text("reachable"),
        Some((Asked::Reach, false)) => Cell::text("unreachable"),
        Some((Asked::Bound(Some(greatest)), _)) => Cell::text(format!("maximum {greatest}")),
        Some((Asked::Bound(None), _)) => Cell::text("unbounded"),
        None => Cell::text("unknown").toned(Tone::Faint),
    }
}

fn answers(results: &Results, line: &Line) -> Table {
    let formula = |question: &Question| results.formulas.get(&(line.instance, line.examination, question.name.clone()));
    let has_formulas = line.questions.iter().any(|question| formula(question).is_some());
    let row = |question: &Question| {
        let settled = question.value.as_deref().map_or_else(Cell::dash, value);
        let text = has_formulas.then(|| Cell::Prose(formula(question).cloned().unwrap_or_default()));
        let rest = [standings::basis(question), standings::votes(results, question)];
        [Cell::text(&question.name), settled].into_iter().chain(text).chain(rest).collect()
    };
    let headings = ["question", "value", "formula", "settled by", "answers"];
    let headings = Vec::from_iter(headings.into_iter().filter(|&heading| has_formulas || heading != "formula"));
    Table::new("", &headings, line.questions.iter().map(row))
}

fn run(results: &Results, id: RunId) -> Vec<Cell> {
    let (run, usage) = (&results.runs[id], &results.runs[id].record.usage);
    vec![
        Cell::text(&results.tools[run.tool].name),
        Cell::count(u64::from(run.repeat) + 1),
        Cell::text(run.record.outcome.name()),
        Cell::measure(usage.wall_seconds, SECONDS),
        Cell::measure(usage.cpu_seconds, SECONDS),
        Cell::measure(usage.peak_bytes as f64, BYTES),
        Cell::Course(plots::course(usage)),
    ]
}
