//! The page of a model. That of a model with one instance is the instance's page too.

use indexmap::IndexMap;

use super::instance;
use super::site::{Item, Shelf, Site};
use crate::page::{Cell, Page, Table};

pub fn page(site: &Site<'_>, Shelf { exhibit, items, .. }: &Shelf<'_>) -> Page {
    let (portrait, mut page) = (&exhibit.portrait, Page::new(&exhibit.name));
    for paragraph in &portrait.description {
        page.paragraph(paragraph);
    }
    let facts = [("language", &portrait.language), ("kind", &portrait.kind)];
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, Cell::text(text)));
    let only = if let [only] = &items[..] { Some(only) } else { None };
    page.table(&Table::facts("", facts.chain(only.into_iter().flat_map(instance::facts))));
    if !portrait.legend.is_empty() {
        page.heading("Picture").drawings(&portrait.drawings).note(&portrait.legend);
    }
    match only {
        Some(item) => instance::show(&mut page, site, item),
        None => compare(&mut page, items),
    }
    if !portrait.source.is_empty() {
        page.heading("Source").note(&portrait.origin).listing(&portrait.source);
    }
    page
}

fn compare(page: &mut Page, items: &[Item<'_>]) {
    let row = |item: &Item<'_>| {
        let (stats, [states, transitions]) = (item.specimen.study.stats.as_ref().ok(), item.sizes());
        let figures = stats.map(|it| [it.deadlocks, it.bfs.levels, it.scc.count].map(Cell::count));
        let figures = figures.unwrap_or_else(|| [(); 3].map(|()| Cell::dash()));
        [item.link(), states, transitions].into_iter().chain(figures).chain([Cell::text(item.parameters())]).collect()
    };
    let headings = ["instance", "states", "transitions", "deadlocks", "levels", "components", "parameters"];
    page.section(&Table::new("Instances", &headings, items.iter().map(row))).section(&verdicts(items));
    let measured = items.iter().filter_map(|item| Some((item, item.specimen.study.stats.as_ref().ok()?)));
    if let Some((item, stats)) = measured.max_by_key(|(_, stats)| stats.states) {
        let link = [(item.specimen.name.clone(), item.file.clone())];
        stats.show(page.heading("State space").links("Of the largest instance that was measured,", &link), false);
    }
}

fn verdicts(items: &[Item<'_>]) -> Table {
    let claims = IndexMap::<_, _>::from_iter(items.iter().flat_map(|it| &it.verdicts).map(|it| (&*it.name, &it.claim)));
    let row = |item: &Item<'_>| {
        let holds = |name: &&str| item.verdicts.iter().find(|it| it.name == *name)?.holds;
        [item.link()].into_iter().chain(claims.keys().map(holds).map(instance::verdict)).collect()
    };
    let headings = Vec::from_iter(["instance"].into_iter().chain(claims.keys().copied()));
    let notes = claims.iter().filter(|(_, claim)| !claim.is_empty()).map(|(name, claim)| format!("{name}: {claim}"));
    Table::new("Verdicts", &headings, items.iter().filter(|_| !claims.is_empty()).map(row)).with_notes(notes)
}
