//! What the words of each editor mean, as data.
//!
//! A file seldom says who wrote it, and never reliably. So the reader knows the words of all dialects at once, and no word
//! means two things. Which dialect a file is in matters only to its label, to [idle](Meaning::Idle) words and to a [`Quirk`].

mod editors;
mod standard;

use self::editors::EDITORS;
use self::standard::STANDARD;
use crate::graph::{ArcType, NodeKind};

/// The habits of one editor.
pub(crate) struct Dialect {
    pub name: &'static str,
    /// Any one of these gives it away.
    marks: &'static [Mark],
    words: &'static [Word],
    arc_types: &'static [(&'static str, ArcType)],
    /// What its `<toolspecific>` sections say about behaviour: the tool, the owner, the entry and its meaning.
    asides: &'static [(&'static str, Owner, &'static str, Aside)],
    pub quirk: Option<Quirk>,
}

const PLAIN: Dialect = Dialect { name: "", marks: &[], words: &[], arc_types: &[], asides: &[], quirk: None };

/// Where an editor means something else by a net than all others do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// An inhibitor arc asks for a place without tokens of any class, whatever its weight.
    InhibitsAtOne,
    /// Its nets look like others, but cannot be read for this reason.
    Foreign(&'static str),
}

/// Something in a file that hints at its editor. The text is the start of an id, or a part of anything else.
#[derive(Clone, Copy)]
enum Mark {
    At(Clue, &'static str),
    /// One of the dialect's own words is used.
    Words,
}

/// A place in a file where a [`Mark`] can stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clue {
    Comment,
    NetId,
    NetType,
    /// A `<token>` is declared in a net that has no type.
    TokenInBareNet,
    Tool,
}

/// The kind of element that a word stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Root,
    /// A net or a page.
    Net,
    Place,
    Transition,
    Arc,
    Reference,
    /// A declaration that is all attributes.
    Setting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Attribute,
    Element,
}

/// Names that mean the same in these owners.
struct Word(Form, &'static [Owner], &'static [&'static str], Meaning);

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// It gives a value of its owner: as an attribute, or as a label with a `<text>` or a `<value>`.
    Field(Field),
    /// It has a grammar of its own.
    Part(Part),
    /// It cannot change a verdict. This is what to call it.
    Ignored(&'static str),
    /// It means nothing to this editor. Others may mean something by it, so it is unknown in their files.
    Idle,
    /// Only these values change nothing. Any other is refused, for this reason.
    Only(&'static [&'static str], &'static str),
    /// It is always refused, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Id,
    /// The id that a node had before it was written as XML.
    OriginalId,
    Name,
    /// Of a net or an arc.
    Type,
    /// Of a component or a class of tokens.
    IsActive,
    Marking,
    FinalMarking,
    Capacity,
    IsTimed,
    Priority,
    Rate,
    /// Of the delay of a transition.
    Distribution,
    /// Of an immediate transition, in proportion to those of its rivals.
    Probability,
    Source,
    /// The transition in the middle of a transport arc.
    Through,
    /// Of an arc or a reference.
    Target,
    Weight,
    /// Of a constant. It stays the last.
    Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Net,
    Module,
    Page,
    Place,
    Transition,
    Arc(ArcType),
    Reference(NodeKind),
    Shared(NodeKind),
    Constant,
    /// A name that PIPE gives to a rate.
    Definition,
    Features,
    TokenClass,
    FinalMarkings,
    Priorities,
    Declaration,
    /// A label of a coloured net.
    HighLevel,
    ToolSpecific,
}

/// What an entry of a `<toolspecific>` section says about behaviour.
#[derive(Clone, Copy)]
pub(crate) enum Aside {
    Field(Field),
    /// The transition starts a new case at each firing.
    EmitsCases,
    /// The place keeps the tokens of different cases apart.
    TellsCasesApart,
    /// It seems to say something, but no dialect tells what.
    Unknown,
}

/// Looks words up, and meanwhile finds out whose they are.
pub(crate) struct Recogniser {
    /// The first of the editors that has left a mark, or their number.
    best: usize,
}

impl Recogniser {
    pub fn new() -> Self {
        Self { best: EDITORS.len() }
    }

    pub fn dialect(&self) -> &'static Dialect {
        EDITORS.get(self.best).unwrap_or(&STANDARD)
    }

    pub fn notice(&mut self, clue: Clue, text: &str) {
        let fits = |mark: &Mark| match *mark {
            Mark::At(Clue::NetId, start) => clue == Clue::NetId && text.starts_with(start),
            Mark::At(at, part) => at == clue && text.contains(part),
            Mark::Words => false,
        };
        self.best = EDITORS[..self.best].iter().position(|it| it.marks.iter().any(fits)).unwrap_or(self.best);
    }

    pub fn meaning(&mut self, form: Form, owner: Owner, name: &str) -> Option<Meaning> {
        let find = |dialect: &Dialect| {
            let mut words = dialect.words.iter();
            words.find(|it| it.0 == form && it.1.contains(&owner) && it.2.contains(&name)).map(|word| word.3)
        };
        find(&STANDARD).or_else(|| {
            let (index, meaning) = EDITORS.iter().enumerate().find_map(|(index, it)| Some((index, find(it)?)))?;
            if matches!(meaning, Meaning::Idle) {
                return (index == self.best).then_some(Meaning::Ignored("settings"));
            }
            if EDITORS[index].marks.iter().any(|mark| matches!(mark, Mark::Words)) {
                self.best = self.best.min(index);
            }
            Some(meaning)
        })
    }
}

fn dialects() -> impl Iterator<Item = &'static Dialect> {
    [&STANDARD].into_iter().chain(EDITORS)
}

pub(crate) fn arc_type(name: &str) -> Option<ArcType> {
    dialects().flat_map(|dialect| dialect.arc_types).find(|(spelling, _)| *spelling == name).map(|&(_, it)| it)
}

/// Entries that speak of behaviour in the section of any tool, and the values with which they change nothing.
const BEHAVIOURAL: [(&[&str], &[&str]); 6] = [
    (&["priority", "delay", "interval", "tokens", "marking", "initialmarking"], &["", "0", "0.0"]),
    (&["capacity"], &["", "0", "-1", "inf", "infinity"]),
    (&["guard", "condition"], &["", "true"]),
    (&["weight", "multiplicity", "inscription"], &["", "1", "1.0"]),
    (&["arctype"], &["", "normal"]),
    (&["inhibitor", "inhibitorarc", "reset", "resetarc", "readarc", "testarc"], &["false", "0"]),
];

/// What the entry `name`, which holds `text`, means in a section of `tool` inside an `owner`, if it can matter.
pub(crate) fn aside(tool: &str, owner: Owner, name: &str, text: &str) -> Option<Aside> {
    let mut asides = dialects().flat_map(|dialect| dialect.asides);
    let known = asides.find(|aside| (aside.0, aside.1, aside.2) == (tool, owner, name));
    known.map(|aside| aside.3).or_else(|| seems_behavioural(owner, name, text).then_some(Aside::Unknown))
}

fn seems_behavioural(owner: Owner, name: &str, text: &str) -> bool {
    let is_among = |words: &[&str], text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match owner {
        // The weight of a transition is its probability.
        Owner::Transition if is_among(&["weight"], name) => false,
        Owner::Arc if arc_type(&text.to_ascii_lowercase()).is_some_and(|kind| kind != ArcType::Ordinary) => true,
        _ => BEHAVIOURAL.iter().any(|(names, neutral)| is_among(names, name) && !is_among(neutral, text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_means_two_things() {
        let mut seen = Vec::new();
        for Word(form, owners, names, _) in dialects().flat_map(|dialect| dialect.words) {
            for entry in owners.iter().flat_map(|owner| names.iter().map(move |name| (form, owner, name))) {
                assert!(!seen.contains(&entry), "{} is listed twice", entry.2);
                seen.push(entry);
            }
        }
    }
}
