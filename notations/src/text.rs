//! What the texts of all notations have: names, counts of tokens, lines and a size.

use std::borrow::Cow;
use std::ops::Range;

use spelunk_ir::{Diagnostic, MAX_TOKENS};

use crate::{MAX_BYTES, Parsed};

const FACTORS: [(char, i64); 4] = [('K', 1_000), ('M', 1_000_000), ('G', 1_000_000_000), ('T', 1_000_000_000_000)];

/// A name or another word, and where it stands.
#[derive(Clone)]
pub(crate) struct Name<'t> {
    pub text: Cow<'t, str>,
    pub span: Range<usize>,
    pub line: u32,
    pub starts_line: bool,
}

impl Name<'_> {
    pub fn is_number(&self) -> bool {
        self.span.len() == self.text.len() && self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span.clone(), message)
    }

    /// What to show for the node `id`, if this is its label.
    pub fn as_label(&self, id: &str) -> Option<String> {
        (!self.text.is_empty() && self.text != id).then(|| self.text.to_string())
    }
}

/// The number that `word` spells, which may end in a letter for a power of 1,000. One that is too great saturates.
pub(crate) fn number(word: &str) -> Option<i64> {
    let scaled = FACTORS.iter().find_map(|&(letter, factor)| Some((word.strip_suffix(letter)?, factor)));
    let (digits, factor) = scaled.unwrap_or((word, 1));
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse::<i64>().unwrap_or(i64::MAX).saturating_mul(factor))
}

/// The marking or the weight that `word` spells at `span`.
pub(crate) fn count(word: &str, span: Range<usize>, least: i64) -> Parsed<i64> {
    let message = match number(word) {
        None => "expected a whole number".into(),
        Some(count) if count < least => format!("a weight must be at least {least}"),
        Some(count) if count > MAX_TOKENS => format!("this is more than the limit of {MAX_TOKENS} tokens"),
        Some(count) => return Ok(count),
    };
    Err(Diagnostic::error(span, message))
}

/// Counts LF, CR LF and a lone CR as one break each.
pub(crate) fn line_breaks(text: &str) -> u32 {
    (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u32
}

pub(crate) fn check_size(text: &str) -> Parsed<()> {
    if text.len() > MAX_BYTES {
        return Err(Diagnostic::error(0..0, format!("the file exceeds the limit of {MAX_BYTES} bytes")));
    }
    Ok(())
}
