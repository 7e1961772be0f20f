//! The declarations of a text, as a tree.

use std::ops::Range;

use super::occurrences::Entity;
use super::{Analysis, Category};
use crate::symbols::Symbol;

/// One declared name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heading {
    /// The name.
    pub name: String,
    /// What it is.
    pub category: Category,
    /// Its declaration in DVE.
    pub declaration: String,
    /// Where the name stands.
    pub name_span: Range<usize>,
    /// The whole of a process, and else the name.
    pub span: Range<usize>,
    /// The locals, locations and named transitions of a process.
    pub children: Vec<Heading>,
}

impl Analysis<'_> {
    /// All that is declared outside processes, and those, in order.
    pub fn outline(&self) -> Vec<Heading> {
        let (mut headings, mut open) = (Vec::<Heading>::new(), None);
        for it in
            self.declarations().filter(|it| !matches!(self.category(it.entity), Category::Parameter | Category::Field))
        {
            let process = if let Entity::Other(Symbol::Process(id)) = it.entity { Some(id) } else { None };
            let heading = Heading {
                name: it.name.text.to_owned(),
                category: self.category(it.entity),
                declaration: self.declaration(it.entity, it.name.text),
                name_span: it.name.span.clone(),
                span: process.map_or(&it.name.span, |id| &self.process(id).span).clone(),
                children: Vec::new(),
            };
            open = process.map(|id| (id, headings.len())).or(open);
            match open {
                Some((id, at)) if it.within == Some(id) => headings[at].children.push(heading),
                _ => headings.push(heading),
            }
        }
        headings
    }
}
