//! From a file and the values of its parameters to DVE without macros.
//!
//! A template goes through an m4 of our own, after the macros of `prelude.m4`. In plain DVE the parameters are the global
//! constants. Either way each character of the result knows where it was written, so messages speak of the author's file.

mod builtins;
mod constants;
mod eval;
mod expander;
mod input;
mod macros;
mod map;
mod output;
mod surplus;
mod text;

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use spelunk_ir::{Diagnostic, Severity};

use self::expander::{Error, Expander};
pub(crate) use self::map::SourceMap;
use self::text::{Origin, Text};
use crate::lint::{self, Provenance};
use crate::lower::Lines;
use crate::report::{Report, suggestion};
use crate::{Options, Reading, limits, syntax};

/// A value for a parameter, which reads from `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The parameter.
    pub name: String,
    /// Any text for a template, and an expression for a constant.
    pub value: String,
}

/// A parameter that a file declares, by `default` or as a global `const`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its value unless it is set. That may depend on the values of earlier parameters.
    pub default: String,
    /// Its value in this instance.
    pub value: String,
}

/// A template or a plain DVE file, with its parameters filled in.
///
/// ```
/// use spelunk_dve::Instance;
///
/// let template = "default(N, 2)byte forloop(i, 1, N, `a`'i, ')b;";
/// let instance = Instance::new("row.mdve", template, &["N=3".parse().unwrap()]).unwrap();
/// assert_eq!(instance.text(), "byte a1, a2, a3, b;");
/// ```
#[derive(Clone, Debug)]
pub struct Instance {
    name: String,
    written: Arc<str>,
    /// Absent where the file is its own instance.
    expanded: Option<(String, SourceMap)>,
    /// As the template left it. Absent for plain DVE.
    expander: Option<Expander>,
    /// Where nothing is set in plain DVE, it is only parsed for these if somebody asks.
    parameters: OnceLock<Vec<Parameter>>,
    /// The settings without an effect, each with its warning.
    unused: Vec<(String, String)>,
    /// The warnings of the expansion, in the file as it was written.
    doubts: Vec<Diagnostic>,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in N=5")?;
        let (name, value) = (name.trim(), value.trim());
        if !name.starts_with(|first: char| !first.is_ascii_digit()) || !name.chars().all(text::is_word_character) {
            return Err("expected a name in front of the `=`, as in N=5".into());
        }
        Ok(Self { name: name.into(), value: value.into() })
    }
}

impl Instance {
    /// Fills in `text`, which is the file `name`. Of two settings for one parameter the later counts.
    ///
    /// Mistakes in the resulting DVE are left for [`read`](Self::read) to find.
    pub fn new(name: &str, text: &str, settings: &[Setting]) -> Result<Self, Diagnostic> {
        let (expanded, expander, parameters, unused, doubts) = Default::default();
        let mut instance =
            Self { name: name.into(), written: text.into(), expanded, expander, parameters, unused, doubts };
        if Self::is_template(name, text) {
            instance.expand_template(settings)?;
        } else if !settings.is_empty() {
            instance.set_constants(settings)?;
        }
        Ok(instance)
    }

    /// Whether a file is a template: its name ends in `.mdve`, or a line starts with a definition or a loop.
    pub fn is_template(name: &str, text: &str) -> bool {
        let calls = ["default(", "define(", "forloop("];
        let is_call = |line: &str| calls.iter().any(|it| line.trim_start().starts_with(it));
        let mut outside_comments = text.split("*/").filter_map(|piece| piece.split("/*").next());
        Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mdve"))
            || calls.iter().any(|it| text.contains(it))
                && outside_comments.any(|piece| piece.split(['\n', '\r', '\u{feff}']).any(is_call))
    }

    /// The DVE without macros.
    pub fn text(&self) -> &str {
        self.expanded.as_ref().map_or(&self.written, |(text, _)| text)
    }

    /// The parameters that the file declares, in order.
    pub fn parameters(&self) -> &[Parameter] {
        self.parameters.get_or_init(|| {
            let found = self.parsed().and_then(|file| constants::parameters(&file, &[]).ok());
            found.map(|(parameters, _)| parameters).unwrap_or_default()
        })
    }

    /// Whether `setting`, which is one of those that made this instance, had an effect.
    pub fn uses(&self, setting: &Setting) -> bool {
        self.unused.iter().all(|(name, _)| *name != setting.name)
    }

    /// A warning for each setting that had no effect.
    pub fn warnings(&self) -> Vec<String> {
        self.unused.iter().map(|(_, warning)| warning.clone()).collect()
    }

    /// Counts the settings as used that [expanding](Self::expand) `text` looks at.
    pub fn count_uses(&mut self, text: &str) {
        let Some(mut expander) = self.expander.clone() else { return };
        if expander.expand("", &text::made(text, Origin::default())).is_ok() {
            self.unused.retain(|(name, _)| !expander.used.contains(name));
        }
    }

    /// Reads the model. Its lines and all diagnostics count in the file as it was written.
    pub fn read(&self, options: &Options) -> Reading {
        let lines = Lines::of_instance(self.text(), &self.written, self.expanded.as_ref().map(|(_, map)| map));
        let mut reading = crate::read_citing(&self.name, self.text(), lines, options);
        reading.diagnostics = self.locate(reading.diagnostics);
        reading
    }

    /// As [`lint`](crate::lint()), in the file as it was written.
    pub fn lint(&self, options: &Options) -> Vec<Diagnostic> {
        let provenance = if self.expander.is_some() { Provenance::Template } else { Provenance::Written };
        self.locate(lint::diagnostics(self.text(), options, provenance))
    }

    /// Turns diagnostics about [`text`](Self::text) into ones about the file as it was written, without the repeats
    /// that come of expanding one mistake several times. The warnings of the expansion join them.
    fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let Some((text, map)) = &self.expanded else { return diagnostics };
        let mut seen = HashSet::new();
        let mut located: Vec<_> = diagnostics
            .into_iter()
            .map(|found| map.locate(found, text, &self.written, self.expander.is_some()))
            .collect();
        located.retain(|it| seen.insert((it.span.clone(), it.message.clone())));
        located.extend(self.doubts.iter().cloned());
        located.sort_by_key(|it| it.span.start);
        located
    }

    /// Expands `text` as if it stood at the end of the file. A diagnostic spans all of `text`.
    pub fn expand(&self, text: &str) -> Result<String, Diagnostic> {
        let settings = self.parameters().iter().map(|it| Setting { name: it.name.clone(), value: it.value.clone() });
        let mut expander = self.expander.clone().unwrap_or_else(|| Expander::new(&Vec::from_iter(settings)));
        let expanded = expander.expand("", &text::made(text, Origin::default()));
        expanded.map(|it| text::string(&it)).map_err(|error| diagnostic(error, 0..text.len()))
    }

    fn expand_template(&mut self, settings: &[Setting]) -> Result<(), Diagnostic> {
        if self.written.len() > limits::TEMPLATE_CHARACTERS {
            let message = format!("the template is larger than the limit of {} bytes", limits::TEMPLATE_CHARACTERS);
            return Err(Diagnostic::error(0..0, message));
        }
        let mut expander = Expander::new(settings);
        let result = expander.expand(&self.written, &text::written(&self.written));
        let place =
            |error: &Error| map::place(diagnostic(error.clone(), 0..0), error.origin, &expander.calls, &self.written);
        let result = result.map_err(|error| place(&error))?;
        self.doubts = expander.warnings.iter().map(place).collect();
        self.doubts.iter_mut().for_each(|doubt| doubt.severity = Severity::Warning);
        self.keep(&result, std::mem::take(&mut expander.calls));
        self.parameters = std::mem::take(&mut expander.parameters).into();
        self.warn_of(settings.iter().filter(|setting| !expander.used.contains(&setting.name)));
        self.expander = Some(expander);
        Ok(())
    }

    fn set_constants(&mut self, settings: &[Setting]) -> Result<(), Diagnostic> {
        let Some(file) = self.parsed() else { return Ok(()) };
        let (parameters, replacements) = constants::parameters(&file, settings)?;
        if !replacements.is_empty() {
            self.keep(&constants::replace(&self.written, &replacements), text::Calls::default());
        }
        let unused = Vec::from_iter(settings.iter().filter(|it| parameters.iter().all(|known| known.name != it.name)));
        self.parameters = parameters.into();
        self.warn_of(unused.into_iter());
        Ok(())
    }

    /// The tree of the file as it was written, unless that has a syntax error.
    fn parsed(&self) -> Option<syntax::ast::File<'_>> {
        let mut report = Report::default();
        Some(syntax::parse(&self.written, &mut report)).filter(|_| !report.has_errors())
    }

    fn keep(&mut self, result: &Text, calls: text::Calls) {
        self.expanded = Some((text::string(result), SourceMap::new(result, calls)));
    }

    fn warn_of<'s>(&mut self, unused: impl Iterator<Item = &'s Setting>) {
        let names: Vec<_> = self.parameters.get().into_iter().flatten().map(|it| it.name.as_str()).collect();
        for Setting { name, .. } in unused {
            let advice = suggestion(name, names.iter().copied()).unwrap_or_else(|| match names.len() {
                0 => "it declares no parameters".into(),
                _ => format!("its parameters are {}", names.join(", ")),
            });
            self.unused.push((name.clone(), format!("the model does not use `{name}`; {advice}")));
        }
    }
}

fn diagnostic(error: Error, span: syntax::ast::Span) -> Diagnostic {
    let mut diagnostic = Diagnostic::error(span, error.message);
    diagnostic.help = error.help.map(String::from);
    diagnostic
}
