//! The list of all instances, as a page and as JSON.

use serde_json::{Value, json};

use super::folder::INDEX;
use super::site::{Item, Shelf, Site};
use crate::page::{Cell, Filter, Page, Table, counted};

/// What the index calls itself.
pub const FORMAT: &str = "spelunk-portal";
/// Of the index. Later ones of the same version may have more fields.
const VERSION: u32 = 1;

pub fn page(site: &Site<'_>) -> Page {
    let row = |(shelf, item): (&Shelf<'_>, &Item<'_>)| {
        let (portrait, [states, transitions]) = (&shelf.exhibit.portrait, item.sizes());
        let (language, kind) = (Cell::text(&portrait.language), Cell::text(&portrait.kind));
        vec![item.link(), states, transitions, language, kind, Cell::Tags(item.tags()), shelf.link()]
    };
    let headings = ["instance", "states", "transitions", "language", "kind", "properties", "model"];
    let filters = [Filter::Search, Filter::Choice(3), Filter::Choice(4), Filter::Magnitude(1), Filter::Tags(5)];
    let [instances, models] = [counted(site.items().count(), "instance"), counted(site.shelves.len(), "model")];
    let mut page = Page::new("Catalogue");
    page.links(&format!("{instances} of {models}. For scripts there is"), &[(INDEX.into(), INDEX.into())]);
    page.table(&Table::new("", &headings, site.items().map(row)).with_filters(&filters));
    page
}

pub fn index(site: &Site<'_>) -> Value {
    let models = Value::from_iter(site.shelves.iter().map(|Shelf { exhibit, file, items }| {
        json!({
            "name": exhibit.name,
            "page": file,
            "language": Some(&exhibit.portrait.language).filter(|it| !it.is_empty()),
            "kind": Some(&exhibit.portrait.kind).filter(|it| !it.is_empty()),
            "description": exhibit.portrait.description,
            "split": exhibit.split,
            "instances": Value::from_iter(items.iter().map(instance)),
        })
    }));
    json!({"format": FORMAT, "version": VERSION, "name": site.portal.results.name, "models": models})
}

fn instance(item @ Item { specimen, .. }: &Item<'_>) -> Value {
    // Beyond 64 bits, the digits stay text.
    let number = |digits: &String| digits.parse::<u64>().map_or_else(|_| json!(digits), Value::from);
    let structure = specimen.study.stats.as_ref().ok().map(|it| {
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
        "name": specimen.name,
        "page": item.file,
        "parameters": Value::from_iter(specimen.parameters.iter().cloned()),
        "sizes": Value::from_iter(specimen.study.sizes.iter().copied()),
        "states": item.states.as_ref().map(number),
        "transitions": item.transitions.as_ref().map(number),
        "properties": item.tags(),
        "verdicts": item.verdicts,
        "structure": structure,
        "gap": specimen.study.stats.as_ref().err().map(ToString::to_string),
    })
}
