//! The parameters of plain DVE, which are its global scalar constants.

use spelunk_ir::Diagnostic;

use super::text::{self, Origin, Place, Text};
use super::{Parameter, Setting};
use crate::report::Report;
use crate::syntax;
use crate::syntax::ast::{File, Initialiser, Item, Span, Variable};

/// A constant's declaration, from its name to the end of its value, and the text that is to stand there.
pub struct Replacement(Span, String);

/// The parameters of `file`, and how its text has to change for `settings`.
pub fn parameters(file: &File, settings: &[Setting]) -> Result<(Vec<Parameter>, Vec<Replacement>), Diagnostic> {
    let (mut parameters, mut replacements) = (Vec::new(), Vec::new());
    for Variable { name, initialiser, .. } in constants(file) {
        let (span, default, prefix) = match initialiser {
            Some(Initialiser::Value(value)) => (value.span.clone(), &file.text[value.span.clone()], String::new()),
            Some(Initialiser::List(..)) => continue,
            None => (name.span.clone(), "0", format!("{} = ", name.text)),
        };
        let setting = settings.iter().rfind(|setting| setting.name == name.text);
        let value = setting.map_or(default, |setting| &setting.value);
        if setting.is_some() {
            let unfit = format!("`{}` is set to `{}`, which is no expression", name.text, text::excerpt(value));
            let expression = expression(value).ok_or_else(|| Diagnostic::error(name.span.clone(), unfit))?;
            replacements.push(Replacement(span, prefix + expression));
        }
        parameters.push(Parameter { name: name.text.into(), default: default.into(), value: value.into() });
    }
    Ok((parameters, replacements))
}

/// `file` with the replacements, which are in the order of the text.
pub fn replace(file: &str, replacements: &[Replacement]) -> Text {
    let (mut letters, mut result) = (text::written(file).into_iter().peekable(), Text::new());
    for Replacement(span, value) in replacements {
        let place = Place::new(span.clone());
        result.extend(std::iter::from_fn(|| letters.next_if(|it| it.origin.place.start < place.start)));
        result.extend(text::made(value, Origin { place, call: None }));
        while letters.next_if(|it| it.origin.place.start < place.end).is_some() {}
    }
    result.extend(letters);
    result
}

fn constants<'f, 't>(file: &'f File<'t>) -> impl Iterator<Item = &'f Variable<'t>> {
    let declarations = file.items.iter().filter_map(|item| match item {
        Item::Variables(declaration) if declaration.constant => Some(&declaration.variables),
        _ => None,
    });
    declarations.flatten().filter(|variable| variable.sizes.is_empty())
}

/// The one expression in `value`, without the comments around it.
fn expression(value: &str) -> Option<&str> {
    let mut report = Report::default();
    let expression = syntax::parse_expression(value, &mut report);
    (!report.has_errors()).then(|| &value[expression.span])
}
