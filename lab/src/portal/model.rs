//! The page of a model. That of a model with one instance is the instance's page too.

use indexmap::IndexMap;

use super::instance;
use super::site::{InstancePage, ModelPage, Site};
use crate::page::{Cell, Page, Table};

const REMARKS: &str = "The page of an instance says more about its verdicts.";

pub fn page(site: &Site<'_>, ModelPage { about: model, instances, .. }: &ModelPage<'_>) -> Page {
    let (overview, mut page) = (&model.overview, Page::new(&model.name));
    for paragraph in &overview.description {
        page.paragraph(paragraph);
    }
    let facts = [("language", &overview.language), ("kind", &overview.kind)];
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, Cell::text(text)));
    let only = if let [only] = &instances[..] { Some(only) } else { None };
    page.table(&Table::facts("", facts.chain(only.into_iter().flat_map(instance::facts))));
    if !overview.legend.is_empty() {
        page.heading("Picture").drawings(&overview.drawings).note(&overview.legend);
    }
    match only {
        Some(instance) => instance::show(&mut page, site, instance),
        None => compare(&mut page, instances),
    }
    if !overview.source.is_empty() {
        page.heading("Source").note(&overview.origin).listing(&overview.source);
    }
    page
}

fn compare(page: &mut Page, instances: &[InstancePage<'_>]) {
    let row = |instance: &InstancePage<'_>| {
        let (stats, [states, transitions]) = (instance.about.findings.stats.as_ref().ok(), instance.sizes());
        let figures = stats.map(|it| [it.deadlocks, it.bfs.levels, it.scc.count].map(Cell::count));
        let figures = figures.unwrap_or_else(|| [(); 3].map(|()| Cell::dash()));
        [instance.link(), states, transitions]
            .into_iter()
            .chain(figures)
            .chain([Cell::text(instance.parameters())])
            .collect()
    };
    let headings = ["instance", "states", "transitions", "deadlocks", "levels", "components", "parameters"];
    page.section(&Table::new("Instances", &headings, instances.iter().map(row))).section(&verdicts(instances));
    let measured =
        instances.iter().filter_map(|instance| Some((instance, instance.about.findings.stats.as_ref().ok()?)));
    if let Some((instance, stats)) = measured.max_by_key(|(_, stats)| stats.states) {
        let link = [(instance.about.name.clone(), instance.file.clone())];
        stats.show(page.heading("State space").links("Of the largest instance that was measured,", &link), false);
    }
}

fn verdicts(instances: &[InstancePage<'_>]) -> Table {
    let claims =
        IndexMap::<_, _>::from_iter(instances.iter().flat_map(|it| &it.verdicts).map(|it| (&*it.name, &it.claim)));
    let row = |instance: &InstancePage<'_>| {
        [instance.link()]
            .into_iter()
            .chain(claims.keys().map(|name| instance.verdict(name)).map(instance::verdict))
            .collect()
    };
    let headings = Vec::from_iter(["instance"].into_iter().chain(claims.keys().copied()));
    let notes = claims.iter().filter(|(_, claim)| !claim.is_empty()).map(|(name, claim)| format!("{name}: {claim}"));
    Table::new("Verdicts", &headings, instances.iter().filter(|_| !claims.is_empty()).map(row))
        .with_notes(notes)
        .with_notes(instances.iter().any(|instance| !instance.about.findings.remarks.is_empty()).then_some(REMARKS))
}
