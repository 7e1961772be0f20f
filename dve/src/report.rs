//! The diagnostics of one reading.

use spelunk_ir::{Diagnostic, Severity};

use crate::limits;

/// Keeps the first errors and warnings, up to [`limits::DIAGNOSTICS`] of each.
#[derive(Debug, Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if list.len() < limits::DIAGNOSTICS {
            list.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// Whether further errors are dropped, so that costly advice for them is wasted.
    pub fn is_full(&self) -> bool {
        self.errors.len() == limits::DIAGNOSTICS
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.errors.append(&mut self.warnings);
        self.errors.sort_by_key(|diagnostic| diagnostic.span.start);
        self.errors
    }
}

/// Asks after the candidate that is closest to `word`, if a slip of the fingers can explain the difference.
pub fn suggestion<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    nearest(word, candidates).map(|nearest| format!("did you mean `{nearest}`?"))
}

/// The candidate that [`suggestion`] would ask after.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    // A distance takes time in proportion to the product of both lengths.
    if word.len() > limits::NAME_CHARACTERS {
        return None;
    }
    let tolerance = (word.len() + 1) / 3;
    let word = word.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, nearest)| nearest)
}
