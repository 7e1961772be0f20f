//! The way back from expanded text to the file that was written.

use spelunk_ir::Diagnostic;

use super::text::{self, CallId, Calls, Letter, Origin};
use crate::syntax::ast::Span;

/// The most calls that a message shows.
const SHOWN_CALLS: usize = 3;
/// How far out it looks for them, past the repeats of a recursion.
const SEARCHED_CALLS: usize = 1000;

#[derive(Clone, Debug)]
pub struct SourceMap {
    /// One for each byte of the expanded text.
    origins: Vec<Origin>,
    calls: Calls,
}

impl SourceMap {
    pub fn new(text: &[Letter], calls: Calls) -> Self {
        let origins = text.iter().flat_map(|it| std::iter::repeat_n(it.origin, it.char.len_utf8())).collect();
        Self { origins, calls }
    }

    /// Where `span` of the expanded text was written. An empty one stays behind the text before it.
    pub fn origin(&self, span: Span) -> Origin {
        Origin::of_all(self.origins[span.clone()].iter().copied()).unwrap_or_else(|| {
            let mut before = self.origins[..span.start].last().copied().unwrap_or_default();
            before.place.start = before.place.end;
            before
        })
    }

    /// Turns a diagnostic about `expanded` into one about `written`. Outside a template, only settings change the text.
    pub fn locate(&self, mut diagnostic: Diagnostic, expanded: &str, written: &str, is_template: bool) -> Diagnostic {
        let origin = self.origin(diagnostic.span.clone());
        let [source, result] = [&written[origin.place.span()], &expanded[diagnostic.span.clone()]].map(text::excerpt);
        diagnostic.labels.iter_mut().for_each(|(span, _)| *span = self.origin(span.clone()).place.span());
        if source != result && !result.is_empty() {
            let label = match is_template {
                true => format!("`{source}` gives `{result}` here"),
                false => format!("`{result}` comes from the value that was given for this parameter"),
            };
            diagnostic.labels.push((origin.place.span(), label));
        }
        place(diagnostic, origin, &self.calls, written)
    }
}

/// Puts `diagnostic` at `origin`, and names the calls that lead there.
pub fn place(mut diagnostic: Diagnostic, origin: Origin, calls: &Calls, written: &str) -> Diagnostic {
    diagnostic.span = origin.place.span();
    let name = |call: Option<CallId>| call.map(|call| calls[call]);
    let mut shown = vec![origin.place];
    for site in std::iter::successors(name(origin.call), |site| name(site.call)).take(SEARCHED_CALLS) {
        if shown.len() <= SHOWN_CALLS && !shown.contains(&site.place) {
            shown.push(site.place);
            let span = site.place.span();
            diagnostic.labels.push((span.clone(), format!("in this expansion of `{}`", &written[span])));
        }
    }
    diagnostic
}
