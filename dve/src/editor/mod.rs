//! What an editor asks about a text of DVE, which may be half-typed. Places are byte offsets.
//!
//! ```
//! let text = "byte x; process P { state a; init a; trans a -> a { guard x < ";
//! let analysis = spelunk_dve::editor::Analysis::new(text);
//! assert_eq!(analysis.definition(text.rfind('x').unwrap()), Some(5..6));
//! ```

mod completion;
mod context;
mod hover;
mod occurrences;
mod outline;
mod rename;

use std::ops::Range;

use spelunk_ir::IdVec;

pub use self::completion::Completion;
pub use self::hover::Hover;
use self::occurrences::{Entity, Occurrence, Role};
pub use self::outline::Heading;
use crate::report::Report;
use crate::symbols::{ProcessId, Symbol, Symbols};
use crate::syntax::ast::{File, Process};
use crate::{check, syntax};

/// A text, and what its names mean as far as that can be told.
pub struct Analysis<'t> {
    file: File<'t>,
    symbols: Symbols,
    /// Where each process is among the items of the file.
    processes: IdVec<ProcessId, usize>,
    /// In the order of the text.
    occurrences: Vec<Occurrence<'t>>,
    errors: usize,
}

/// What a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "named as in the manual")]
pub enum Category {
    Variable,
    Constant,
    Channel,
    Process,
    Location,
    Keyword,
    Type,
    Field,
    Function,
    Parameter,
    /// The name of a transition or of a property.
    Label,
}

/// One place where something is named.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// The name.
    pub span: Range<usize>,
    /// Whether it is declared here.
    pub declares: bool,
}

impl<'t> Analysis<'t> {
    /// Reads as much of `text` as makes sense.
    pub fn new(text: &'t str) -> Self {
        let mut report = Report::default();
        let file = syntax::parse(text, &mut report);
        let symbols = check::check(&file, &mut report);
        let processes = (0..file.items.len()).filter(|&at| file.items[at].as_process().is_some()).collect();
        let occurrences = occurrences::list(&file, &symbols);
        Self { file, symbols, processes, occurrences, errors: report.error_count() }
    }

    /// The name that `offset` is in or just after, if it has a meaning.
    pub fn name_at(&self, offset: usize) -> Option<Range<usize>> {
        self.occurrence_at(offset).map(|it| it.name.span.clone())
    }

    /// Where the name at `offset` is declared.
    pub fn definition(&self, offset: usize) -> Option<Range<usize>> {
        self.references(offset).into_iter().find(|mention| mention.declares).map(|mention| mention.span)
    }

    /// Every mention of what the name at `offset` means, in order.
    pub fn references(&self, offset: usize) -> Vec<Mention> {
        let all = self.occurrence_at(offset).into_iter().flat_map(|it| self.occurrences_of(it.entity));
        all.map(|it| Mention { span: it.name.span.clone(), declares: it.role == Role::Declares }).collect()
    }

    fn occurrence_at(&self, offset: usize) -> Option<&Occurrence<'t>> {
        let started = &self.occurrences[..self.occurrences.partition_point(|it| it.name.span.start <= offset)];
        started.last().filter(|it| offset <= it.name.span.end)
    }

    fn occurrences_of(&self, entity: Entity) -> impl Iterator<Item = &Occurrence<'t>> {
        self.occurrences.iter().filter(move |it| it.entity == entity)
    }

    fn declarations(&self) -> impl Iterator<Item = &Occurrence<'t>> {
        self.occurrences.iter().filter(|it| it.role == Role::Declares)
    }

    fn process(&self, id: ProcessId) -> &Process<'t> {
        self.file.items[self.processes[id]].as_process().expect("only processes are listed")
    }

    fn category(&self, entity: Entity) -> Category {
        let Entity::Other(symbol) = entity else { return Category::Location };
        match symbol {
            Symbol::Variable(id) if self.symbols.variables[id].constant => Category::Constant,
            Symbol::Variable(_) => Category::Variable,
            Symbol::Channel(_) => Category::Channel,
            Symbol::Process(_) => Category::Process,
            Symbol::Location(_) => Category::Location,
            Symbol::Type(_) => Category::Type,
            Symbol::Enumerator(..) => Category::Constant,
            Symbol::Field(..) => Category::Field,
            Symbol::Function(_) => Category::Function,
            Symbol::Binder(_) => Category::Parameter,
            Symbol::Label(_) => Category::Label,
            Symbol::Builtin(_) => Category::Keyword,
        }
    }
}
