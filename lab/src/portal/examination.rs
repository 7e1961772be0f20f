//! The page of one examination: scores, plots, and each tool on each instance.

use super::plots::{self, is_solved};
use super::site::Site;
use super::standings::{self, Standings};
use crate::Examination;
use crate::page::{Cell, Filter, Page, SECONDS, Table, Tone, measure};
use crate::results::ToolId;
use crate::score::{self, Entry, Line};

pub fn page(site: &Site<'_>, examination: Examination, standings: &Standings) -> Page {
    let (results, scores) = (&site.portal.results, &site.portal.scores);
    let lines = Vec::from_iter(scores.lines.iter().filter(|line| line.examination == examination));
    let (mut page, tools) = (Page::new(examination.name()), score::ranking(standings));
    page.section(&standings::scores(results, standings));
    compare(&mut page, site, &lines, &tools, "instances");
    page.section(&matrix(site, &lines, &tools));
    let disputed = scores.disagreements().filter(|(line, _)| line.examination == examination);
    page.section(&standings::disagreements(site, disputed));
    page
}

/// Adds the cactus and scatter plots of `lines`. The best of `tools` is the first.
pub fn compare(page: &mut Page, site: &Site<'_>, lines: &[&Line], tools: &[ToolId], noun: &str) {
    let results = &site.portal.results;
    if !lines.iter().flat_map(|line| &line.entries).any(is_solved) {
        page.note("There are no plots, since no tool has given every settled value of an instance. Fewer than three tools need known answers.");
        return;
    }
    page.heading("Cactus plots").plots(&plots::cactus(results, lines, noun));
    page.note("To solve is to give every settled value without a mistake. Each curve sorts one tool's solutions by cost, so lower and further right is better.");
    let scatters = tools.iter().skip(1).flat_map(|&other| plots::scatter(site, lines, [tools[0], other]));
    let scatters = Vec::from_iter(scatters);
    if !scatters.is_empty() {
        page.heading("Scatter plots").plots(&scatters);
        page.note("Above the diagonal, the tool with most points took less. What one tool did not solve lies on the far edge of its axis. Each point leads to its instance.");
    }
}

fn matrix(site: &Site<'_>, lines: &[&Line], tools: &[ToolId]) -> Table {
    let row = |line: &&Line| {
        let of = |tool: &ToolId| {
            line.entries.iter().find(|it| it.tool == *tool).map_or_else(Cell::dash, |it| cell(line, it))
        };
        [site.instance(line.instance)].into_iter().chain(tools.iter().map(of)).collect()
    };
    let names = tools.iter().map(|&tool| &*site.portal.results.tools[tool].name);
    let headings = Vec::from_iter(["instance"].into_iter().chain(names));
    let note = "Times are medians, and the fastest is bold. A fraction is the share of questions answered. An instance's page has each run.";
    Table::new("Tools on instances", &headings, lines.iter().map(row))
        .with_filters(&[Filter::Search])
        .with_notes([note])
}

fn cell(line: &Line, entry: &Entry) -> Cell {
    let (standing, time) = (&entry.standing, entry.wall.median);
    let faint = |text: String| Cell::Number(text).toned(Tone::Faint);
    match (standing.wrong, standing.right, standing.insecure) {
        _ if is_solved(entry) && standing.fastest > 0 => Cell::measure(time, SECONDS).toned(Tone::Strong),
        _ if is_solved(entry) => Cell::measure(time, SECONDS),
        (0, 0, 0) => faint(entry.outcome.name().into()),
        (0, 0, _) => faint(format!("insecure, {}", measure(time, SECONDS))),
        (0, right, insecure) => {
            faint(format!("{}/{} in {}", right + insecure, line.questions.len(), measure(time, SECONDS)))
        }
        (wrong, ..) => Cell::Number(format!("{wrong} wrong")).toned(Tone::Wrong),
    }
}
