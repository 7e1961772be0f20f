//! The words that fit at a place. Editors match them against what has been typed.

use foldhash::HashSet;

use super::context::{Context, Wanted};
use super::occurrences::{Entity, Occurrence};
use super::{Analysis, Category};
use crate::symbols::{ProcessId, Symbol};
use crate::types::Type;

/// The words that start a type, but for the reserved ones.
const TYPE_WORDS: &[&str] = &["bool", "optional", "enum", "record"];
/// The same for what else stands outside processes.
const ITEM_WORDS: &[&str] = &["type", "function", "invariant", "reach", "ltl", "ctl"];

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
        let names =
            self.fitting(wanted, here.filter(|_| context.in_process()), offset).into_iter().map(|it| Completion {
                word: it.name.text.to_owned(),
                category: self.category(it.entity),
                declaration: Some(self.declaration(it.entity, it.name.text)),
            });
        let keywords = match wanted {
            Wanted::Keywords(keywords) => keywords.iter().map(|keyword| keyword.spelling()).collect(),
            Wanted::Declaration(keywords) => {
                let outer = if context.in_process() { &[][..] } else { ITEM_WORDS };
                keywords
                    .iter()
                    .map(|keyword| keyword.spelling())
                    .chain(TYPE_WORDS.iter().chain(outer).copied())
                    .collect()
            }
            Wanted::Type => [&["byte", "int"], TYPE_WORDS].concat(),
            Wanted::Target => vec!["if", "for"],
            Wanted::Transition => vec!["fair", "strong"],
            Wanted::Operator => vec!["and", "or", "imply"],
            Wanted::Operand => vec!["not", "true", "false", "none", "forall", "exists", "count"],
            _ => Vec::new(),
        };
        let keyword = |word: &str| Completion { word: word.to_owned(), category: Category::Keyword, declaration: None };
        names.chain(keywords.into_iter().map(keyword)).collect()
    }

    /// The declarations that are `wanted` within the process `here`, innermost first.
    fn fitting(&self, wanted: Wanted, here: Option<ProcessId>, offset: usize) -> Vec<&Occurrence<'_>> {
        use Category::*;
        let named = |name| self.processes.ids().find(|&id| self.process(id).name.text == name);
        let (categories, owner, with_globals): (&[_], _, _) = match wanted {
            Wanted::Nothing | Wanted::Keywords(_) | Wanted::Operator => return Vec::new(),
            Wanted::Declaration(_) | Wanted::Type => (&[Type], None, true),
            Wanted::Operand => (&[Parameter, Variable, Constant, Process, Function], here, true),
            Wanted::Target | Wanted::Received => (&[Variable], here, true),
            Wanted::Channel => (&[Channel], None, true),
            Wanted::Process => (&[Process], None, true),
            Wanted::OwnLocation | Wanted::Transition => (&[Location], here, false),
            Wanted::MemberOf(name) if named(name).is_none() => return self.fields_of(name),
            Wanted::MemberOf(process) => (&[Location], named(process), false),
            Wanted::LocalOf(process) => (&[Variable, Constant], named(process), false),
        };
        let locals = self.declarations().filter(|it| owner.is_some() && it.within == owner);
        let globals = self.declarations().filter(|it| with_globals && it.within.is_none());
        let mut seen = HashSet::default();
        let fits = |it: &&Occurrence| categories.contains(&self.category(it.entity));
        let is_known =
            |it: &&Occurrence| it.scope.as_ref().is_none_or(|scope| scope.start < offset && offset <= scope.end);
        locals.chain(globals).filter(fits).filter(is_known).filter(|it| seen.insert(it.name.text)).collect()
    }

    /// The fields of the records in whatever is called `name`.
    fn fields_of(&self, name: &str) -> Vec<&Occurrence<'_>> {
        let record = |it: &Occurrence| {
            let Entity::Other(symbol) = it.entity else { return None };
            let mut ty = self.symbols.type_of_symbol(symbol);
            while let Type::Array(_, element) = &ty {
                ty = Type::clone(element);
            }
            if let Type::Record(record) = ty { Some(record.id) } else { None }
        };
        let records = Vec::from_iter(self.declarations().filter(|it| it.name.text == name).filter_map(record));
        let is_field =
            |it: &&Occurrence| matches!(it.entity, Entity::Other(Symbol::Field(id, _)) if records.contains(&id));
        self.declarations().filter(is_field).collect()
    }
}
