//! Errors, warnings and notes, on stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::AutoStream;
use spelunk::{Diagnostic, Error, Severity};

use super::Failed;
use super::stream::Stream;

pub fn error(message: impl Display) -> Failed {
    print(Group::with_title(Level::ERROR.primary_title(message.to_string())));
    Failed
}

pub fn warning(message: impl Display) {
    print(Group::with_title(Level::WARNING.primary_title(message.to_string())));
}

pub fn note(message: impl Display) {
    print(Group::with_title(Level::NOTE.primary_title(message.to_string())));
}

pub fn failure(cause: Error) -> Failed {
    match &cause {
        Error::Io { path, source, .. } => return unreadable(path, source),
        _ if cause.diagnostics().is_empty() => return error(cause),
        _ => cause.diagnostics().iter().for_each(show),
    }
    Failed
}

pub fn unreadable(path: &Path, cause: &io::Error) -> Failed {
    match cause.kind() {
        ErrorKind::NotFound => error(format!("{}: no such file", path.display())),
        _ => error(format!("{}: {cause}", path.display())),
    }
}

/// The first error of a model, in one line. It names no path, since it may be published.
pub fn cause(error: &Error) -> String {
    match (error, error.diagnostics().iter().find(|diagnostic| diagnostic.is_error())) {
        (Error::Io { source, .. }, _) if source.kind() == ErrorKind::NotFound => "its file is not there".into(),
        (Error::Io { source, .. }, _) => source.to_string(),
        (_, Some(Diagnostic { position: Some((line, _)), message, .. })) => format!("line {line}: {message}"),
        (_, Some(first)) => first.message.clone(),
        (_, None) => error.to_string(),
    }
}

/// Shows it, below the line of text that it is about if there is one.
pub fn show(diagnostic: &Diagnostic) {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let Some(excerpt) = &diagnostic.excerpt else {
        return print(Group::with_title(level.primary_title(diagnostic.to_string())));
    };
    let (own, others): (Vec<_>, Vec<_>) = excerpt.labels.iter().partition(|(span, _)| *span == excerpt.span);
    let primary = AnnotationKind::Primary.span(excerpt.span.clone()).label(own.first().map(|(_, label)| label));
    let context = others.iter().map(|(span, label)| AnnotationKind::Context.span(span.clone()).label(label));
    let snippet = Snippet::source(&*excerpt.text).path(&excerpt.origin).annotation(primary).annotations(context);
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(help));
    print(level.primary_title(&diagnostic.message).element(snippet).elements(help));
}

fn print(group: Group<'_>) {
    let mut text = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    let rendered = writeln!(text, "{}", Renderer::styled().render(&[group]));
    // With stderr gone there is nobody left to tell.
    let _ = rendered.and_then(|()| Stream(io::stderr().lock()).write_all(&text.into_inner()));
}
