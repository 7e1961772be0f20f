//! From formulas and files to claims. All properties are read, so that one run shows the mistakes of all.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use spelunk_checker::{Claim, Property as Plain};
use spelunk_ir::{Diagnostic as Finding, Severity};
use spelunk_logic::properties::{self, Kind};
use spelunk_logic::{Budget, Parsed, Scope, contest, hoa, limits};

use super::{Claims, Property, Request};
use crate::error::unreadable;
use crate::{Diagnostic, Error, Model, Run};

pub fn claims(model: &Model, asked: &Request<'_>, run: &Run) -> Result<Claims, Error> {
    let mut reader = Reader { model, run, scope: Scope::new(model.ir()), diagnostics: Vec::new() };
    let Some(mut request) = reader.request(asked) else { return Err(Error::of_properties(reader.diagnostics)) };
    request.validate(model.ir()).map_err(Error::of_search)?;
    request.finals = request.finals.or_else(|| model.ir().finals.clone());
    (request.fair, request.shortest) = (run.options().fair, run.options().shortest);
    (request.traces, request.warnings) = (asked.traces, asked.warns_of_vacuity);
    Ok(Claims { model: model.clone(), request, warnings: reader.diagnostics, unread: Vec::new(), asked: None })
}

/// A file or a formula, and where in it the piece starts that is being read.
#[derive(Clone)]
struct Text<'a> {
    origin: Origin<'a>,
    whole: Arc<str>,
    start: usize,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    File(&'a Path),
    /// The name of the flag that takes such a text on the command line.
    Flag(&'a str),
}

impl<'a> Text<'a> {
    fn new(origin: Origin<'a>, whole: impl Into<Arc<str>>) -> Self {
        Self { origin, whole: whole.into(), start: 0 }
    }

    fn at(&self, start: usize) -> Self {
        Self { start, ..self.clone() }
    }

    fn locate(&self, mut finding: Finding) -> Diagnostic {
        finding.span = finding.span.start + self.start..finding.span.end + self.start;
        match self.origin {
            Origin::File(path) => Diagnostic::in_file(&finding, &self.whole, Some(path)),
            Origin::Flag(name) => Diagnostic::in_text(&finding, &self.whole, &format!("--{name}")),
        }
    }
}

/// Each of its methods returns nothing exactly if it has added an error to `diagnostics`.
struct Reader<'a> {
    model: &'a Model,
    run: &'a Run,
    /// With the propositions of a description, and the definitions of the request.
    scope: Scope<'a>,
    diagnostics: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn request(&mut self, asked: &Request<'_>) -> Option<spelunk_checker::Request> {
        if let Some((path, described)) = self.model.described() {
            described.define(&mut self.scope, path);
        }
        asked.definitions.iter().try_for_each(|definition| self.define(definition))?;
        let finals =
            asked.finals.map(|text| self.accept(&Text::new(Origin::Flag("final"), text), self.scope.state(text)));
        let properties = if asked.properties.is_empty() { &[Property::Described] } else { &asked.properties[..] };
        let claims = all(properties.iter().map(|&property| self.claims(property)))?.concat();
        let mut request = spelunk_checker::Request::new(self.model.ir(), claims);
        if let Some(finals) = finals {
            request.finals = Some(finals?.value);
        }
        Some(request)
    }

    fn claims(&mut self, property: Property<'_>) -> Option<Vec<Claim>> {
        let claim = match property {
            Property::Described => return self.description(),
            Property::PlaceBounds => return self.place_bounds(),
            Property::File(path) => return self.file(path),
            Property::Automaton(path) => self.automaton(path)?,
            Property::Reach(text) => self.formula(Kind::Reach, text)?,
            Property::Invariant(text) => self.formula(Kind::Invariant, text)?,
            Property::Bound(text) => self.formula(Kind::Bound, text)?,
            Property::Ltl(text) => self.formula(Kind::Ltl, text)?,
            Property::Ctl(text) => self.formula(Kind::Ctl, text)?,
            Property::DeadlockFree => Plain::DeadlockFree.into(),
            Property::Process => Plain::Process.into(),
            Property::Bounded => Plain::Bounded.into(),
            Property::Safe => Plain::Safe.into(),
            Property::StableMarking => Plain::StableMarking.into(),
            Property::QuasiLive => Plain::QuasiLive.into(),
            Property::Live => Plain::Live.into(),
            Property::Reversible => Plain::Reversible.into(),
            Property::Sound => Plain::Sound.into(),
        };
        Some(vec![claim])
    }

    fn place_bounds(&mut self) -> Option<Vec<Claim>> {
        let model = self.model.ir();
        if !model.is_net() && model.colouring.is_none() {
            return self.refuse(Diagnostic::error(
                "only a net has places, whose bounds could be listed; ask for the `bound` of an expression instead",
            ));
        }
        Some(
            model.places().into_iter().map(|place| Claim::from(Plain::Bound(place.tokens)).named(place.name)).collect(),
        )
    }

    fn description(&mut self) -> Option<Vec<Claim>> {
        let Some((path, described)) = self.model.described() else { return Some(Vec::new()) };
        let (text, scope) = (Text::new(Origin::File(path), described.text.clone()), self.scope.clone());
        all(described.properties(&scope).map(|(id, reading)| Some(Claim::from(self.accept(&text, reading)?).named(id))))
    }

    fn define(&mut self, definition: &str) -> Option<()> {
        let text = Text::new(Origin::Flag("define"), definition);
        let Some((name, value)) = definition.split_once('=').filter(|(name, value)| is_definition(name, value)) else {
            return self.refuse(text.locate(Finding::error(0..definition.len(), "expected `NAME=EXPRESSION`")));
        };
        let (own, parameters) = properties::signature(name);
        let findings = spelunk_load::define(own, &parameters, value, self.model.ir(), &mut self.scope);
        self.accept_definition(&text.at(name.len() + 1), findings)
    }

    fn formula(&mut self, kind: Kind, formula: &str) -> Option<Claim> {
        let reading = self.scope.property(kind, formula).map_err(|error| match Path::new(formula).is_file() {
            true => error.with_help("this flag takes a formula; a file goes with --properties or --hoa"),
            false => error,
        });
        self.accept(&Text::new(Origin::Flag(kind.keyword()), formula), reading).map(Claim::from)
    }

    fn automaton(&mut self, path: &Path) -> Option<Claim> {
        let text = self.accept_io(path, File::open(path).and_then(|file| read_text(path, file)))?;
        let automaton = match hoa::read(&text.whole, &self.scope, Budget::new(&|| self.run.cutoff().is_some())) {
            Ok((automaton, warnings)) => {
                self.report(&text, warnings);
                Ok(automaton)
            }
            Err(hoa::Error::Input(error)) => return self.refuse(text.locate(error)),
            Err(hoa::Error::Refused(refusal)) => Err(refusal),
        };
        Some(Claim::from(Plain::Automaton(automaton)).named(path.to_string_lossy()))
    }

    /// The file is opened once, so that a pipe can stand for it.
    fn file(&mut self, path: &Path) -> Option<Vec<Claim>> {
        let mut input = BufReader::new(self.accept_io(path, File::open(path))?);
        if contest::recognises(self.accept_io(path, input.fill_buf())?) {
            self.contest_file(path, input)
        } else {
            self.text_file(path, input)
        }
    }

    /// Its ids are the model's own, which no definition hides.
    fn contest_file(&mut self, path: &Path, input: impl BufRead) -> Option<Vec<Claim>> {
        let file = contest::read(input, &Scope::new(self.model.ir()), None);
        let claims = file.entries.into_iter().map(|entry| Ok(Claim::from(entry.property?).named(entry.id)));
        let readings = claims.chain(file.errors.into_iter().map(Err::<Claim, contest::Error>));
        all(readings
            .map(|claim| claim.map_or_else(|error| self.refuse(Diagnostic::error(error).about(Some(path))), Some)))
    }

    /// The definitions of a file hold in that file alone.
    fn text_file(&mut self, path: &Path, input: impl Read) -> Option<Vec<Claim>> {
        let text = self.accept_io(path, read_text(path, input))?;
        let file = properties::read(&text.whole).map_or_else(|error| self.refuse(text.locate(error)), Some)?;
        let mut scope = self.scope.clone();
        for entry in &file.definitions {
            let findings =
                spelunk_load::define(entry.name, &entry.parameters, &entry.text, self.model.ir(), &mut scope);
            self.accept_definition(&text.at(entry.start), findings)?;
        }
        all(file.properties.iter().map(|(kind, entry)| {
            let parsed = self.accept(&text.at(entry.start), scope.property(*kind, &entry.text))?;
            Some(Claim::from(parsed).named(entry.name))
        }))
    }

    fn accept<T>(&mut self, text: &Text<'_>, reading: Result<Parsed<T>, Finding>) -> Option<Parsed<T>> {
        let parsed = reading.map_or_else(|error| self.refuse(text.locate(error)), Some)?;
        self.report(text, parsed.warnings.clone());
        Some(parsed)
    }

    fn accept_definition(&mut self, text: &Text<'_>, findings: Vec<Finding>) -> Option<()> {
        let is_sound = findings.iter().all(|finding| finding.severity == Severity::Warning);
        self.report(text, findings);
        is_sound.then_some(())
    }

    fn accept_io<T>(&mut self, path: &Path, result: io::Result<T>) -> Option<T> {
        result.map_or_else(|error| self.refuse(unreadable(path, &error)), Some)
    }

    fn report(&mut self, text: &Text<'_>, findings: Vec<Finding>) {
        self.diagnostics.extend(findings.into_iter().map(|finding| text.locate(finding)));
    }

    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }
}

/// Unlike `collect`, this goes on after the first that is missing.
fn all<T>(readings: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    Vec::from_iter(readings).into_iter().collect()
}

/// Whether the first `=` is not part of a comparison, as it is when the name has been forgotten.
fn is_definition(name: &str, value: &str) -> bool {
    !name.trim().is_empty() && !name.ends_with(['<', '>', '!']) && !value.starts_with('=')
}

fn read_text(path: &Path, input: impl Read) -> io::Result<Text<'_>> {
    let bytes = spelunk_load::read_past_limit(input, limits::TEXT_BYTES)?;
    Ok(Text::new(Origin::File(path), encoding_rs::UTF_8.decode(&bytes).0))
}
