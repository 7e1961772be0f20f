//! The list of all instances, as a page and as JSON.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::Overview;
use super::folder::INDEX;
use super::site::{InstancePage, ModelPage, Site};
use crate::page::{Cell, Filter, Page, Table, counted};

/// What the index calls itself.
pub const FORMAT: &str = "spelunk-portal";
/// Of the index. Later ones of the same version may have more fields.
const VERSION: u32 = 1;

pub fn page(site: &Site<'_>) -> Page {
    let row = |(model, instance): (&ModelPage<'_>, &InstancePage<'_>)| {
        let (overview, [states, transitions]) = (&model.about.overview, instance.sizes());
        let (language, kind) = (Cell::text(&overview.language), Cell::text(&overview.kind));
        let tags = Cell::Tags(instance.tags(Some(true)), instance.tags(None));
        vec![instance.link(), states, transitions, language, kind, tags, model.link().indexed(words(overview))]
    };
    let headings = ["instance", "states", "transitions", "language", "kind", "properties", "model"];
    let filters = [Filter::Search, Filter::Choice(3), Filter::Choice(4), Filter::Magnitude(1), Filter::Tags(5)];
    let [instances, models] = [counted(site.instances().count(), "instance"), counted(site.models.len(), "model")];
    let mut page = Page::new("Catalogue");
    page.links(&format!("{instances} of {models}. For scripts there is"), &[(INDEX.into(), INDEX.into())]);
    page.table(&Table::new("", &headings, site.instances().map(row)).with_filters(&filters));
    page
}

/// Each once, since every instance has them.
fn words(overview: &Overview) -> String {
    let all = overview.keywords.iter().chain(&overview.description).flat_map(|text| text.split_whitespace());
    Vec::from_iter(IndexSet::<_>::from_iter(all)).join(" ")
}

pub fn index(site: &Site<'_>) -> Value {
    let models = Value::from_iter(site.models.iter().map(|ModelPage { about: model, file, instances }| {
        json!({
            "name": model.name,
            "page": file,
            "language": Some(&model.overview.language).filter(|it| !it.is_empty()),
            "kind": Some(&model.overview.kind).filter(|it| !it.is_empty()),
            "description": model.overview.description,
            "split": model.split,
            "instances": Value::from_iter(instances.iter().map(instance)),
        })
    }));
    json!({"format": FORMAT, "version": VERSION, "name": site.portal.results.name, "models": models})
}

fn instance(instance @ InstancePage { about, .. }: &InstancePage<'_>) -> Value {
    // Beyond 64 bits, the digits stay text.
    let number = |digits: &String| digits.parse::<u64>().map_or_else(|_| json!(digits), Value::from);
    let structure = about.findings.stats.as_ref().ok().map(|it| {
        json!({
            "deadlocks": it.deadlocks,
            "levels": it.bfs.levels,
            "max_level": it.bfs.max_level,
            "max_in": it.degree.max_in,
            "max_out": it.degree.max_out,
            "components": it.scc.count,
            "largest_component": it.scc.largest,
        })
    });
    json!({
        "name": about.name,
        "page": instance.file,
        "parameters": Value::from_iter(about.parameters.iter().cloned()),
        "sizes": Value::from_iter(about.findings.sizes.iter().copied()),
        "states": instance.states.as_ref().map(number),
        "transitions": instance.transitions.as_ref().map(number),
        "properties": instance.tags(Some(true)),
        "verdicts": instance.verdicts,
        "structure": structure,
        "gap": about.findings.stats.as_ref().err().map(ToString::to_string),
    })
}
