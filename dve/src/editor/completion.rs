//! The words that fit at a place. Editors match them against what has been typed.

use foldhash::HashSet;

use super::context::{Context, Wanted};
use super::occurrences::Occurrence;
use super::{Analysis, Category};
use crate::symbols::ProcessId;

/// A word that may be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The word.
    pub word: String,
    /// What it is.
    pub category: Category,
    /// The declaration of a name.
    pub declaration: Option<String>,
}

impl Analysis<'_> {
    /// What may stand at `offset`, or take the place of the word that ends there.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let offset = self.file.text.floor_char_boundary(offset);
        let context = Context::at(self.file.text, offset);
        let here = self.processes.ids().rfind(|&id| self.process(id).span.start < offset);
        let wanted = context.wanted();
        let names = self.fitting(wanted, here.filter(|_| context.in_process())).into_iter().map(|it| Completion {
            word: it.name.text.to_owned(),
            category: self.category(it.entity),
            declaration: Some(self.declaration(it.entity, it.name.text)),
        });
        let keywords = match wanted {
            Wanted::Keywords(keywords) => keywords.iter().map(|keyword| keyword.spelling()).collect(),
            Wanted::Operator => vec!["and", "or", "imply"],
            Wanted::Operand => vec!["not", "true", "false"],
            _ => Vec::new(),
        };
        let keyword = |word: &str| Completion { word: word.to_owned(), category: Category::Keyword, declaration: None };
        names.chain(keywords.into_iter().map(keyword)).collect()
    }

    /// The declarations that are `wanted` within the process `here`, innermost first.
    fn fitting(&self, wanted: Wanted, here: Option<ProcessId>) -> Vec<&Occurrence<'_>> {
        use Category::*;
        let named = |name| self.processes.ids().find(|&id| self.process(id).name.text == name);
        let (categories, owner, with_globals): (&[_], _, _) = match wanted {
            Wanted::Nothing | Wanted::Keywords(_) | Wanted::Operator => return Vec::new(),
            Wanted::Operand => (&[Variable, Constant, Process], here, true),
            Wanted::Target => (&[Variable], here, true),
            Wanted::Channel => (&[Channel], None, true),
            Wanted::Process => (&[Process], None, true),
            Wanted::OwnLocation => (&[Location], here, false),
            Wanted::LocationOf(process) => (&[Location], named(process), false),
            Wanted::LocalOf(process) => (&[Variable, Constant], named(process), false),
        };
        let locals = self.declarations().filter(|it| owner.is_some() && it.within == owner);
        let globals = self.declarations().filter(|it| with_globals && it.within.is_none());
        let mut seen = HashSet::default();
        let fits = |it: &&Occurrence| categories.contains(&self.category(it.entity));
        locals.chain(globals).filter(fits).filter(|it| seen.insert(it.name.text)).collect()
    }
}
