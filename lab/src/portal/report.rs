//! The report on a whole campaign, and on where spelunk's time goes in each model.

use super::examination::compare;
use super::site::{ModelPage, Site, examination_file};
use super::standings::{self, Standings};
use crate::Examination;
use crate::page::{BYTES, Cell, Page, SECONDS, Table, counted, measure};
use crate::results::{Limits, Machine, Results, Tool, ToolId};
use crate::score::{self, Rules, Standing};

/// The report lists so many disagreements, and the pages of the examinations all.
const MOST_DISAGREEMENTS: usize = 50;

pub fn page(site: &Site<'_>) -> Page {
    let (results, mut page) = (&site.portal.results, Page::new("Report"));
    if results.runs.is_empty() {
        page.paragraph("There are no runs to score. They come from the results of `spelunk bench`.");
    } else {
        campaign(&mut page, site);
    }
    page.section(&split(site)).section(&tools(results)).section(&machines(results));
    page
}

fn campaign(page: &mut Page, site: &Site<'_>) {
    let (results, scores) = (&site.portal.results, &site.portal.scores);
    let (runs, tools) = (counted(results.runs.len(), "run"), counted(results.tools.len(), "tool"));
    let pages = Vec::from_iter(scores.examinations.iter().map(|&(it, _)| (it.name().into(), examination_file(it))));
    page.links(&format!("{runs} of {tools} on {}, in", counted(results.instances.len(), "instance")), &pages);
    if let Some(Limits { seconds, memory_bytes }) = results.runs.first().map(|run| run.record.limits) {
        let (time, memory) = (measure(seconds, SECONDS), measure(memory_bytes as f64, BYTES));
        page.paragraph(&format!("Each run had {time} and {memory}."));
    }
    let tools = score::ranking(&scores.totals);
    page.section(&standings::scores(results, &scores.totals).with_notes([rules(&results.rules)]));
    page.tables(&[
        by_examination(site, "Points by examination", &tools, |it| standings::points(it.points)),
        by_examination(site, "Reliability by examination", &tools, standings::reliability),
    ]);
    compare(page, site, &Vec::from_iter(&scores.lines), &tools, "instances and examinations");
    let rest = scores.disagreements().skip(MOST_DISAGREEMENTS).count();
    let note = (rest > 0).then(|| format!("The pages of the examinations have these and {}.", counted(rest, "other")));
    page.section(&standings::disagreements(site, scores.disagreements().take(MOST_DISAGREEMENTS)).with_notes(note));
}

fn by_examination(site: &Site<'_>, title: &str, tools: &[ToolId], cell: fn(&Standing) -> Cell) -> Table {
    let row = |(examination, standings): &(Examination, Standings)| {
        let name = Cell::text(examination.name()).linked(examination_file(*examination));
        [name].into_iter().chain(tools.iter().map(|&tool| cell(&standings[tool]))).collect()
    };
    let names = tools.iter().map(|&tool| &*site.portal.results.tools[tool].name);
    let headings = Vec::from_iter(["examination"].into_iter().chain(names));
    Table::new(title, &headings, site.portal.scores.examinations.iter().map(row))
}

fn rules(rules: &Rules) -> String {
    let Rules {
        state_space: [a, b, c, d], deadlock, formula, fastest, smallest, penalty, majority, confidence, ..
    } = rules;
    format!(
        "The figures of StateSpace earn {a}, {b}, {c} and {d} points, a deadlock {deadlock} and any other formula \
         {formula}. The fastest tool gets {fastest} more and the smallest {smallest}. A mistake costs {penalty} times \
         the value's worth. Reliability is the share of right values where the answer is known or {majority} tools \
         agree. A value with a confidence below {confidence} is insecure, and earns nothing."
    )
}

fn split(site: &Site<'_>) -> Table {
    let mut splits = Vec::from_iter(site.models.iter().filter_map(|model| Some((model, model.about.split.as_ref()?))));
    splits.sort_by(|one, other| other.1.shares[0].total_cmp(&one.1.shares[0]));
    let row = |&(model, split): &(&ModelPage<'_>, &super::Split)| {
        let [successors, storage, queue] = split.shares.map(|share| Cell::percent(Some(share)));
        let (states, time) = (Cell::count(split.states), Cell::measure(split.seconds, SECONDS));
        let (bar, code) = (Cell::Split(split.shares.into()), if split.native { "native" } else { "interpreted" });
        let instance = Cell::text(&split.instance).linked(&model.file);
        vec![instance, bar, successors, storage, queue, states, time, Cell::text(code)]
    };
    let headings = ["instance", "", "successors", "storage", "queue", "states", "time", "code"];
    let note = "The solid part of a bar is generating successors, the hatched part storing states, and the rest the queue. \
                Each model that is large enough to tell was searched by spelunk, on one thread, when this page was made.";
    let note =
        if splits.is_empty() { "No search was timed. That takes a model of 10,000 states or more." } else { note };
    Table::new("Successors against storage", &headings, splits.iter().map(row)).with_notes([note])
}

fn tools(results: &Results) -> Table {
    let row = |tool: &Tool| {
        let command = Vec::from_iter(tool.command.iter().map(|word| without_folders(word))).join(" ");
        vec![Cell::text(&tool.name), Cell::text(&tool.version), Cell::Prose(command)]
    };
    Table::new("Tools", &["tool", "version", "command"], results.tools.iter().map(row))
}

/// A site is made to be published, and an absolute path tells of users and projects.
fn without_folders(word: &str) -> String {
    let shorten = |part: &str| match part.rsplit_once('/') {
        Some((_, name)) if part.starts_with('/') => format!("…/{name}"),
        _ => part.to_owned(),
    };
    word.split_inclusive(['=', ' ']).map(shorten).collect()
}

/// Host names stay in the file of results, since a site is made to be published.
fn machines(results: &Results) -> Table {
    let row = |Machine { system, processor, cores, memory_bytes, harness, .. }: &Machine| {
        let size = format!("{}, {}", counted(*cores as usize, "core"), measure(*memory_bytes as f64, BYTES));
        [processor, &size, system, harness].map(Cell::text).into()
    };
    Table::new("Machines", &["processor", "size", "system", "spelunk"], results.machines.iter().map(row))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_is_shown_without_absolute_paths() {
        let shown = ["/home/ann/tool", "--in=/home/ann/x y", "{suite}/run.sh"].map(super::without_folders);
        assert_eq!(shown, ["…/tool", "--in=…/x y", "{suite}/run.sh"]);
    }
}
