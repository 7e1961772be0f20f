//! The kinds of property, and files that list properties by name.
//!
//! [`read`] only splits a file into entries, since a definition is in the model's own language, which this crate does
//! not know. The caller reads each definition, gives it to [`Scope::define`], and passes the rest to [`Scope::property`].

use std::collections::HashSet;
use std::ops::Range;

use spelunk_ir::{Diagnostic, Expr};

use crate::contest::Bounds;
use crate::ctl::Ctl;
use crate::ltl::Ltl;
use crate::syntax::{check_length, is_letter, string_length};
use crate::{Parsed, Scope, Temporal};

/// A kind of property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "see `Property`")]
pub enum Kind {
    DeadlockFree,
    Reach,
    Invariant,
    Bound,
    Ltl,
    Ctl,
}

/// A question about a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Property {
    /// Every reachable state has a step, or is final.
    DeadlockFree,
    /// Some reachable state satisfies the condition.
    Reach(Expr),
    /// Every reachable state satisfies the condition.
    Invariant(Expr),
    /// The greatest value in a reachable state.
    Bound(Expr),
    /// A condition on several greatest values holds.
    Bounds(Bounds),
    /// Every run satisfies the formula.
    Ltl(Temporal<Ltl>),
    /// The initial state satisfies the formula.
    Ctl(Temporal<Ctl>),
}

/// What a file of properties holds, in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct File<'t> {
    /// The entries `define NAME = EXPR`.
    pub definitions: Vec<Entry<'t>>,
    /// The entries `KIND NAME: FORMULA`.
    pub properties: Vec<(Kind, Entry<'t>)>,
}

/// A named piece of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'t> {
    /// No other definition has a definition's name, and no other property a property's.
    pub name: &'t str,
    /// Those of a definition.
    pub parameters: Vec<&'t str>,
    /// The formula or the expression, with blanks for its comments. It is empty for [`Kind::DeadlockFree`].
    pub text: String,
    /// The offset of `text` in the file.
    pub start: usize,
}

impl Kind {
    const ALL: [Self; 6] = [Self::DeadlockFree, Self::Reach, Self::Invariant, Self::Bound, Self::Ltl, Self::Ctl];

    fn of_keyword(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.keyword().eq_ignore_ascii_case(word))
    }

    /// The word for it in a file, which is also its flag.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::DeadlockFree => "deadlock-free",
            Self::Reach => "reach",
            Self::Invariant => "invariant",
            Self::Bound => "bound",
            Self::Ltl => "ltl",
            Self::Ctl => "ctl",
        }
    }
}

impl Scope<'_> {
    /// Reads `text` as a property of one kind. [`Kind::DeadlockFree`] has no text.
    pub fn property(&self, kind: Kind, text: &str) -> Result<Parsed<Property>, Diagnostic> {
        Ok(match kind {
            Kind::DeadlockFree => {
                let echo = kind.keyword().to_owned();
                Parsed { value: Property::DeadlockFree, warnings: Vec::new(), premises: Vec::new(), echo }
            }
            Kind::Reach => self.state(text)?.map(Property::Reach),
            Kind::Invariant => self.state(text)?.map(Property::Invariant),
            Kind::Bound => self.state(text)?.map(Property::Bound),
            Kind::Ltl => self.ltl(text)?.map(Property::Ltl),
            Kind::Ctl => self.ctl(text)?.map(Property::Ctl),
        })
    }
}

/// The entries of a file of properties, or the first line that is none. A file without a property is refused.
pub fn read(text: &str) -> Result<File<'_>, Diagnostic> {
    check_length(text)?;
    let (mut file, mut taken) = (File::default(), HashSet::new());
    let lines = text.split(['\n', '\r']).map(|line| without_comment(line.trim_start_matches('\u{feff}')).trim_end());
    let mut lines = lines.filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next() {
        let further = Vec::from_iter(std::iter::from_fn(|| lines.next_if(|line| continues(line))));
        let (kind, entry) = entry(text, line.trim_start(), &further)?;
        if !taken.insert((kind.is_some(), entry.name)) {
            return Err(Diagnostic::error(span(text, entry.name), format!("the name `{}` is used twice", entry.name)));
        }
        match kind {
            Some(kind) => file.properties.push((kind, entry)),
            None => file.definitions.push(entry),
        }
    }
    if file.properties.is_empty() {
        return Err(Diagnostic::error(0..0, "the file has no property"));
    }
    Ok(file)
}

/// Where `part`, a slice of `text`, stands in it.
fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// A name may contain `#`, so that starts a comment only at the start of a word.
fn without_comment(line: &str) -> &str {
    let (bytes, mut at) = (line.as_bytes(), 0);
    while at < bytes.len() {
        match bytes[at..] {
            [b'/', b'/', ..] => return &line[..at],
            [b'#', ..] if at == 0 || line[..at].ends_with(char::is_whitespace) => return &line[..at],
            [b'"', ..] => at += string_length(&line[at..]).unwrap_or(line.len()),
            _ => at += 1,
        }
    }
    line
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) =
        text.split_at(text.find(|c: char| c.is_whitespace() || c == ':' || c == '=').unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// Whether `line` goes on with the entry before it: it is indented, and does not start one of its own.
fn continues(line: &str) -> bool {
    let (keyword, rest) = first_word(line.trim_start());
    let is_named = rest.starts_with(|first: char| first.is_alphanumeric() || first == '_') && rest.contains([':', '=']);
    let starts = match Kind::of_keyword(keyword) {
        Some(Kind::DeadlockFree) => true,
        kind => is_named && (kind.is_some() || keyword.eq_ignore_ascii_case("define")),
    };
    line.starts_with(char::is_whitespace) && !starts
}

/// The name and the parameters in `head`, which is what stands before the `=` of a definition.
pub fn signature(head: &str) -> (&str, Vec<&str>) {
    let is_name = |name: &&str| name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_letter);
    let call = head.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let call = call.map(|(name, parameters)| (name.trim(), Vec::from_iter(parameters.split(',').map(str::trim))));
    call.filter(|(name, parameters)| is_name(name) && parameters.iter().all(is_name))
        .unwrap_or((head.trim(), Vec::new()))
}

/// `first` and the `further` lines, which are slices of `file`, with blanks for all that stands between them.
fn joined(file: &str, first: &str, further: &[&str]) -> String {
    further.iter().fold(first.to_owned(), |text, line| {
        let gap = span(file, line).start - span(file, first).start - text.len();
        text + &" ".repeat(gap) + line
    })
}

/// A definition has no kind.
fn entry<'t>(file: &str, line: &'t str, further: &[&str]) -> Result<(Option<Kind>, Entry<'t>), Diagnostic> {
    let (keyword, rest) = first_word(line);
    let kind = Kind::of_keyword(keyword);
    let (name, parameters, rest) = match rest.find('=').map(|equals| (signature(&rest[..equals]), &rest[equals..])) {
        Some(((name, parameters), rest)) if kind.is_none() && !parameters.is_empty() => (name, parameters, rest),
        _ => (first_word(rest).0, Vec::new(), first_word(rest).1),
    };
    let (separator, form) = match kind {
        Some(Kind::DeadlockFree) if matches!(rest, "" | ":") && further.is_empty() => {
            let name = if name.is_empty() { keyword } else { name };
            return Ok((kind, Entry { name, parameters, text: String::new(), start: span(file, line).end }));
        }
        Some(Kind::DeadlockFree) => {
            return Err(Diagnostic::error(
                span(file, further.first().filter(|_| rest.is_empty()).unwrap_or(&rest)),
                "`deadlock-free` takes no formula",
            ));
        }
        Some(_) => (':', "NAME: FORMULA"),
        None if keyword.eq_ignore_ascii_case("define") => ('=', "NAME = EXPRESSION"),
        None => {
            let kinds = Kind::ALL.map(|kind| format!("`{}`", kind.keyword())).join(", ");
            let error = Diagnostic::error(span(file, keyword), format!("unknown kind of property `{keyword}`"));
            return Err(error.with_help(format!("a line starts with {kinds} or `define`")));
        }
    };
    match rest.strip_prefix(separator).map(str::trim_start) {
        Some(text) if !(name.is_empty() || text.is_empty() && further.is_empty()) => {
            Ok((kind, Entry { name, parameters, text: joined(file, text, further), start: span(file, text).start }))
        }
        _ => Err(Diagnostic::error(span(file, line), format!("expected `{keyword} {form}`"))),
    }
}
