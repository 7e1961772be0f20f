//! A model that is given by its BEEM description: the template beside it, with the parameters of one instance.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelunk_dve::description::{Description, Kind, Property, Proposition};
use spelunk_dve::{Instance, limits};
use spelunk_ir::{Diagnostic, Expr, Model, Severity};
use spelunk_logic::{Parsed, Scope, properties};

use crate::{LoadError, LoadOptions, Loaded, Remark, dve, read_past_limit};

/// The description that a model was loaded from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Described {
    /// What it says.
    pub description: Description,
    /// The text that its spans count in.
    pub text: Arc<str>,
    /// For each of its propositions, what that means in this instance. One that has a mistake matters only to the
    /// formulas that use it, since it may be meant for other instances.
    pub meanings: Vec<Result<Expr, Diagnostic>>,
}

impl Described {
    /// Defines the propositions in `scope`. Messages about those with a mistake name `path`.
    pub fn define(&self, scope: &mut Scope<'_>, path: &Path) {
        let line_ends = Vec::from_iter(self.text.match_indices('\n').map(|(offset, _)| offset));
        for (proposition, meaning) in self.description.propositions.iter().zip(&self.meanings) {
            match meaning {
                Ok(value) => scope.define(&proposition.name, value.clone()),
                Err(error) => {
                    let line = 1 + line_ends.partition_point(|&end| end < error.span.start);
                    scope.forbid(&proposition.name, format!("{error}, at {}:{line}", path.display()));
                }
            }
        }
    }

    /// The id of each property, and its formula as `scope` reads it. Spans count in the description's text.
    pub fn properties(
        &self,
        scope: &Scope<'_>,
    ) -> impl Iterator<Item = (&str, Result<Parsed<properties::Property>, Diagnostic>)> {
        self.description.properties.iter().map(|property| {
            let locate = |diagnostic| property.formula.locate(diagnostic);
            let reading = scope.property(kind_of(property), property.formula.text()).map(|mut parsed| {
                parsed.warnings = parsed.warnings.drain(..).map(locate).collect();
                parsed
            });
            (&*property.id, reading.map_err(locate))
        })
    }
}

/// The kind of claim that a property of a description is.
pub fn kind_of(property: &Property) -> properties::Kind {
    match property.kind {
        Kind::Reachability => properties::Kind::Reach,
        Kind::Ltl => properties::Kind::Ltl,
    }
}

/// The template that belongs to the description at `path`.
pub fn template_of(path: &Path) -> PathBuf {
    path.with_extension("mdve")
}

pub(crate) fn load(path: &Path, content: impl Read, options: &LoadOptions) -> Result<Loaded, LoadError> {
    let bytes = read_past_limit(content, limits::DESCRIPTION_BYTES)?;
    let text: Arc<str> = encoding_rs::UTF_8.decode(&bytes).0.into();
    let at = |diagnostic| Remark::At { diagnostic, text: text.clone() };
    let description = Description::read(&text).map_err(|error| LoadError::Dve(vec![at(error)]))?;
    let preset = options.instance.as_ref().map(|id| {
        let known = || description.instances.iter().map(|it| it.id.clone()).collect();
        let preset = description.instances.iter().find(|it| it.id == *id);
        preset.ok_or_else(|| LoadError::NoInstance { id: id.clone(), known: known() })
    });
    let preset = preset.transpose()?.into_iter().flat_map(|preset| &preset.settings);
    let options = LoadOptions { settings: preset.chain(&options.settings).cloned().collect(), ..options.clone() };

    let template = template_of(path);
    let name = template.file_name().unwrap_or_default().to_string_lossy();
    let parametrised = description.propositions.iter().filter(|it| it.is_parametrised);
    let appendix = Vec::from_iter(parametrised.map(|it| it.expression.text()));
    let loaded = File::open(&template).map_err(LoadError::Io).and_then(|file| dve(&name, file, &options, &appendix));
    let mut loaded = loaded.map_err(|cause| LoadError::Template { path: template.clone(), cause: cause.into() })?;

    let of_template = loaded.warnings.drain(..).map(|it| Remark::Within { path: template.clone(), remark: it.into() });
    loaded.warnings = description.warnings.iter().cloned().map(at).chain(of_template).collect();
    let instance = loaded.instance.as_deref().expect("DVE comes with its instance");
    let mut meanings = Vec::new();
    for proposition in &description.propositions {
        let (meaning, warnings) = meaning(proposition, instance, &loaded.model);
        meanings.push(meaning);
        loaded.warnings.extend(warnings.into_iter().map(at));
    }
    Ok(Loaded { described: Some(Described { description, text, meanings }.into()), ..loaded })
}

/// What `proposition` means, and the warnings about it if it means something.
fn meaning(
    proposition: &Proposition,
    instance: &Instance,
    model: &Model,
) -> (Result<Expr, Diagnostic>, Vec<Diagnostic>) {
    let (expr, diagnostics) = read_proposition(proposition, instance, model);
    let mut diagnostics = diagnostics.into_iter().map(|diagnostic| proposition.expression.locate(diagnostic));
    match expr {
        Some(expr) => (Ok(expr), diagnostics.collect()),
        None => {
            let error = diagnostics.find(|diagnostic| diagnostic.severity == Severity::Error);
            (Err(error.expect("only an error leaves no expression")), Vec::new())
        }
    }
}

/// A finding in expanded text spans the whole expression.
fn read_proposition(proposition: &Proposition, instance: &Instance, model: &Model) -> (Option<Expr>, Vec<Diagnostic>) {
    let written = proposition.expression.text();
    if !proposition.is_parametrised {
        return spelunk_dve::read_expression(written, model);
    }
    let (expr, mut diagnostics) = match instance.expand(written) {
        Ok(expanded) => spelunk_dve::read_expression(&expanded, model),
        Err(error) => (None, vec![error]),
    };
    for diagnostic in &mut diagnostics {
        diagnostic.span = 0..written.len();
        diagnostic.labels.clear();
    }
    (expr, diagnostics)
}
