//! The formula XML of the Model Checking Contest, in the vocabularies of 2014, of 2015 and of today.
//!
//! `element` streams a file one property at a time, and `vocabulary` turns each into the tree that the same formula
//! would have as text. From there on the two syntaxes share their names, their limits and their echo. The spans of these
//! trees count lines, since the text is not kept.
//!
//! ```
//! use spelunk_logic::{Scope, contest};
//!
//! let model = spelunk_dve::read("idle.dve", "process P { state s; init s; } system async;", &Default::default());
//! let xml = "<property-set><property>
//!              <id>stops</id><formula><possibility><deadlock/></possibility></formula>
//!            </property></property-set>";
//! let file = contest::read(xml.as_bytes(), &Scope::new(&model.model.unwrap()), None);
//! assert_eq!(file.entries[0].property.as_ref().unwrap().to_string(), "deadlock");
//! ```

mod bounds;
mod element;
mod vocabulary;

use std::fmt;
use std::io::BufRead;

use spelunk_ir::Diagnostic;

pub use self::bounds::Bounds;
pub use self::element::recognises;
use self::element::{Element, Stream};
use self::vocabulary::Shape;
use crate::ctl::Quantifier::{All, Exists};
use crate::properties::Property;
use crate::resolve::temporal_formula;
use crate::syntax::tree::Modality::{Finally, Globally};
use crate::syntax::tree::{Node, Tree};
use crate::{Parsed, Scope};

/// How to read a formula that is both LTL and CTL. Only `A X f` has two meanings: they differ in a deadlock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// As LTL.
    Linear,
    /// As CTL.
    Branching,
}

/// What could be read of a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct File {
    /// The properties that have an id, in order.
    pub entries: Vec<Entry>,
    /// What is wrong outside these. Nothing is read beyond XML that is not well formed.
    pub errors: Vec<Error>,
}

/// One `<property>`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its id.
    pub id: String,
    /// Its formula, or why that cannot be read.
    pub property: Result<Parsed<Property>, Error>,
}

/// A mistake in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The line, from 1.
    pub line: usize,
    /// The cause, in lower case and without a full stop.
    pub message: String,
}

/// Reads a `<property-set>`. Without `time`, a formula is linear if `LTL` stands in its id after any `CTL`.
pub fn read(mut input: impl BufRead, scope: &Scope<'_>, time: Option<Time>) -> File {
    let mut file = File::default();
    if let Err(error) = file.fill(&mut input, scope, time) {
        file.errors.push(error);
    }
    file
}

/// The ids of a `<property-set>` up to where it cannot be read, each with the text of its formula if that can be. This
/// needs no model.
pub fn texts(mut input: impl BufRead, time: Time) -> Vec<(String, Option<String>)> {
    let Ok(mut stream) = Stream::open(&mut input) else { return Vec::new() };
    let text = |element: &Element| Some(vocabulary::formula(element.child("formula").ok()?, time).ok()?.1.to_string());
    let entry = |(element, flaw): (Element, Option<Error>)| {
        Some((id(&element).ok()?.to_owned(), flaw.is_none().then(|| text(&element)).flatten()))
    };
    std::iter::from_fn(|| stream.next().ok()?).filter_map(entry).collect()
}

impl File {
    fn fill(&mut self, input: &mut dyn BufRead, scope: &Scope<'_>, time: Option<Time>) -> Result<(), Error> {
        let mut stream = Stream::open(input)?;
        while let Some((element, flaw)) = stream.next()? {
            let id = match id(&element) {
                Ok(id) => id.to_owned(),
                Err(error) => {
                    self.errors.push(flaw.unwrap_or(error));
                    continue;
                }
            };
            let by_id = if id.rfind("LTL") > id.rfind("CTL") { Time::Linear } else { Time::Branching };
            let property = flaw.map_or_else(|| property(&element, scope, time.unwrap_or(by_id)), Err);
            self.entries.push(Entry { id, property });
        }
        let is_empty = self.entries.is_empty() && self.errors.is_empty();
        if is_empty { Err(Error::new(1, "the file has no property")) } else { Ok(()) }
    }
}

fn id(property: &Element) -> Result<&str, Error> {
    if property.name != "property" {
        return Err(property.error("stands where a <property> is expected"));
    }
    property.child("id")?.word()
}

fn property(element: &Element, scope: &Scope<'_>, time: Time) -> Result<Parsed<Property>, Error> {
    let (shape, tree) = vocabulary::formula(element.child("formula")?, time)?;
    let state = |kind: fn(_) -> _, tree: &Tree| scope.resolve(tree, |resolver, tree| resolver.state(tree).map(kind));
    Ok(match (shape, &tree.node, tree.operands.first().filter(|operand| !operand.temporal)) {
        (_, Node::Temporal(Some(Exists), Finally), Some(goal)) => state(Property::Reach, goal),
        (_, Node::Temporal(Some(All) | None, Globally), Some(condition)) => state(Property::Invariant, condition),
        (_, Node::Greatest, Some(sum)) => state(Property::Bound, sum),
        // A premise is a question about one state, which a bound is not.
        (Shape::Bounds, ..) => scope
            .resolve(&tree, |resolver, tree| Bounds::new(resolver, tree).map(Property::Bounds))
            .map(|parsed| Parsed { premises: Vec::new(), ..parsed }),
        (Shape::Ltl, ..) => scope.resolve(&tree, |resolver, tree| temporal_formula(resolver, tree).map(Property::Ltl)),
        (Shape::Ctl, ..) => scope.resolve(&tree, |resolver, tree| temporal_formula(resolver, tree).map(Property::Ctl)),
    }?)
}

impl Error {
    /// What is quoted from the file stays short, and on one line.
    fn new(line: usize, message: impl fmt::Display) -> Self {
        const MOST_CHARACTERS: usize = 400;
        let printable = |character: char| if character.is_control() { ' ' } else { character };
        Self { line, message: message.to_string().chars().take(MOST_CHARACTERS).map(printable).collect() }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        let help = diagnostic.help.map_or(String::new(), |help| format!("; {help}"));
        Self::new(diagnostic.span.start, diagnostic.message + &help)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}
