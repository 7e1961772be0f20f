//! From flags and files to a request. Each mistake is drawn under the text that it is in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use spelunk_checker::{Claim, Property, Request};
use spelunk_ir::{Diagnostic, Model};
use spelunk_load::Described;
use spelunk_logic::properties::{self, Kind};
use spelunk_logic::{Budget, Parsed, Scope, contest, hoa, limits};
use spelunk_runtime::Control;

use super::MeaningFlags;
use super::questions::{Question, Questions};
use crate::cli::{Failed, messages};

/// Reads all properties, so that one run shows the mistakes of all.
pub fn request(
    model: &Model,
    described: Option<(&Path, &Described)>,
    questions: &Questions,
    meaning: &MeaningFlags,
    control: &Control,
) -> Result<Request, Failed> {
    let mut reader = Reader { model, scope: Scope::new(model), control };
    described.into_iter().for_each(|(path, described)| described.define(&mut reader.scope, path));
    meaning.define.iter().try_for_each(|definition| reader.define_by_flag(definition))?;
    let finals = meaning.finals.as_deref().map(|text| Text::whole("--final", text).accept(reader.scope.state(text)));
    let claims = match described.filter(|_| questions.0.is_empty()) {
        Some((path, described)) => vec![reader.description(path, described)],
        None => questions.0.iter().map(|question| reader.claims(question)).collect(),
    };
    let mut request = Request::new(model, claims.into_iter().collect::<Result<Vec<_>, _>>()?.concat());
    (request.finals, request.fair) = (finals.transpose()?.map(|finals| finals.value), meaning.fair);
    request.validate(model).map_err(messages::error)?;
    warn_of_idle_flags(&request);
    if request.finals.is_none() && model.finals.is_some() && asks(&request, |it| *it == Property::DeadlockFree) {
        messages::note("a stop in a final marking that the net declares is no deadlock; `--final false` makes it one");
        request.finals.clone_from(&model.finals);
    }
    Ok(request)
}

/// The properties of the description at `path`.
pub fn claims_of(model: &Model, path: &Path, described: &Described, control: &Control) -> Result<Vec<Claim>, Failed> {
    let mut reader = Reader { model, scope: Scope::new(model), control };
    described.define(&mut reader.scope, path);
    reader.description(path, described)
}

fn asks(request: &Request, is_meant: fn(&Property) -> bool) -> bool {
    request.claims.iter().any(|claim| is_meant(&claim.property))
}

fn warn_of_idle_flags(request: &Request) {
    if request.finals.is_some() && !asks(request, |it| *it == Property::DeadlockFree) {
        messages::warning("--final has no effect without --deadlock-free");
    }
    if request.fair && asks(request, |it| matches!(it, Property::Ctl(_))) {
        messages::warning("--fair has no effect on CTL, which ranges over all paths");
    }
}

/// A piece of a file or of a flag's value.
#[derive(Clone, Copy)]
struct Text<'a> {
    origin: &'a str,
    all: &'a str,
    start: usize,
    piece: &'a str,
}

impl<'a> Text<'a> {
    fn whole(origin: &'a str, all: &'a str) -> Self {
        Self { origin, all, start: 0, piece: all }
    }

    /// Shows a finding about the piece.
    fn show(self, mut diagnostic: Diagnostic) -> Failed {
        diagnostic.span = diagnostic.span.start + self.start..diagnostic.span.end + self.start;
        messages::diagnostic(self.origin, self.all, &diagnostic);
        Failed
    }

    fn accept<T>(self, reading: Result<Parsed<T>, Diagnostic>) -> Result<Parsed<T>, Failed> {
        let parsed = reading.map_err(|error| self.show(error))?;
        self.show_all(parsed.warnings.clone());
        Ok(parsed)
    }

    fn show_all(self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.show(diagnostic);
        }
    }
}

struct Reader<'a> {
    model: &'a Model,
    /// With the propositions of a description, and the definitions of the command line.
    scope: Scope<'a>,
    control: &'a Control,
}

impl Reader<'_> {
    fn description(&self, path: &Path, described: &Described) -> Result<Vec<Claim>, Failed> {
        let origin = path.to_string_lossy();
        let file = Text::whole(&origin, &described.text);
        let claims = described.properties(&self.scope).map(|(id, it)| Ok(Claim::from(file.accept(it)?).named(id)));
        Vec::from_iter(claims).into_iter().collect()
    }

    fn define_by_flag(&mut self, definition: &str) -> Result<(), Failed> {
        let all = Text::whole("--define", definition);
        let Some((name, piece)) = definition.split_once('=').filter(|(name, it)| is_definition(name, it)) else {
            return Err(all.show(Diagnostic::error(0..definition.len(), "expected `NAME=EXPRESSION`")));
        };
        let value = self.expression(&self.scope, Text { start: name.len() + 1, piece, ..all })?;
        self.scope.define(name.trim(), value);
        Ok(())
    }

    fn expression(&self, scope: &Scope<'_>, text: Text<'_>) -> Result<spelunk_ir::Expr, Failed> {
        let (expr, diagnostics) = spelunk_load::read_definition(text.piece, self.model, scope);
        text.show_all(diagnostics);
        expr.ok_or(Failed)
    }

    fn claims(&self, question: &Question) -> Result<Vec<Claim>, Failed> {
        match question {
            Question::Formula(kind, text) => Ok(vec![self.formula(*kind, text)?]),
            Question::AboutNets(property) => Ok(vec![property.clone().into()]),
            Question::Automaton(path) => Ok(vec![self.automaton(path)?]),
            Question::File(path) => self.file(path),
        }
    }

    fn formula(&self, kind: Kind, text: &str) -> Result<Claim, Failed> {
        let reading = self.scope.property(kind, text).map_err(|error| match Path::new(text).is_file() {
            true => error.with_help("this flag takes a formula; a file goes with --properties or --hoa"),
            false => error,
        });
        Text::whole(&format!("--{}", kind.keyword()), text).accept(reading).map(Claim::from)
    }

    fn automaton(&self, path: &Path) -> Result<Claim, Failed> {
        let (origin, content) = (path.to_string_lossy(), read_text(path, open(path)?)?);
        let text = Text::whole(&origin, &content);
        let automaton = match hoa::read(&content, &self.scope, Budget::new(&|| self.control.check().is_err())) {
            Ok((automaton, warnings)) => {
                text.show_all(warnings);
                Ok(automaton)
            }
            Err(hoa::Error::Input(error)) => return Err(text.show(error)),
            Err(hoa::Error::Refused(refusal)) => Err(refusal),
        };
        Ok(Claim::from(Property::Automaton(automaton)).named(origin))
    }

    /// The file is opened once, so that a pipe can stand for it.
    fn file(&self, path: &Path) -> Result<Vec<Claim>, Failed> {
        let mut input = open(path)?;
        if contest::recognises(input.fill_buf().map_err(|error| unreadable(path, &error))?) {
            self.contest_file(path, input)
        } else {
            self.text_file(path, input)
        }
    }

    /// Its ids are the model's own, which no definition hides.
    fn contest_file(&self, path: &Path, input: impl BufRead) -> Result<Vec<Claim>, Failed> {
        let file = contest::read(input, &Scope::new(self.model), None);
        let claims = file.entries.into_iter().map(|entry| Ok(Claim::from(entry.property?).named(entry.id)));
        let refuse = |error: contest::Error| messages::error(format!("{}: {error}", path.display()));
        let readings = claims.chain(file.errors.into_iter().map(Err)).map(|claim| claim.map_err(refuse));
        Vec::from_iter(readings).into_iter().collect()
    }

    /// The definitions of a file hold in that file alone.
    fn text_file(&self, path: &Path, input: impl Read) -> Result<Vec<Claim>, Failed> {
        let (origin, content) = (path.to_string_lossy(), read_text(path, input)?);
        let all = Text::whole(&origin, &content);
        let file = properties::read(&content).map_err(|error| all.show(error))?;
        let mut scope = self.scope.clone();
        for entry in &file.definitions {
            let value = self.expression(&scope, Text { start: entry.start, piece: entry.text, ..all })?;
            scope.define(entry.name, value);
        }
        let claims = file.properties.iter().map(|(kind, entry)| {
            let parsed =
                Text { start: entry.start, piece: entry.text, ..all }.accept(scope.property(*kind, entry.text));
            Ok(Claim::from(parsed?).named(entry.name))
        });
        Vec::from_iter(claims).into_iter().collect()
    }
}

/// Whether the first `=` is not part of a comparison, as it is when the name has been forgotten.
fn is_definition(name: &str, value: &str) -> bool {
    !name.trim().is_empty() && !name.ends_with(['<', '>', '!']) && !value.starts_with('=')
}

fn open(path: &Path) -> Result<impl BufRead, Failed> {
    File::open(path).map(BufReader::new).map_err(|error| unreadable(path, &error))
}

fn read_text(path: &Path, input: impl Read) -> Result<String, Failed> {
    // Whatever its encoding, what is cut off here is still too long for the reader, which then says so.
    let (mut bytes, most) = (Vec::new(), 2 * limits::TEXT_BYTES as u64 + 8);
    input.take(most).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn unreadable(path: &Path, error: &io::Error) -> Failed {
    match error.kind() {
        ErrorKind::NotFound => messages::error(format!("{}: no such file", path.display())),
        _ => messages::error(format!("{}: {error}", path.display())),
    }
}
