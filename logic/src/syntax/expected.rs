//! Syntax errors in the user's terms.

use pest::error::{Error, ErrorVariant, InputLocation};
use spelunk_ir::Diagnostic;

use super::Rule;
use super::print::is_temporal_word;
use super::scan::is_letter;

pub fn explain(text: &str, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rules = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { .. } => &[],
    };
    let expected = [
        (Rule::prefix, "an operand"),
        (Rule::colon, "`:`"),
        (Rule::sign, "a type or a range"),
        (Rule::comma, "`,` or `)`"),
        (Rule::close_paren, "an operator or `)`"),
        (Rule::close_bracket, "an operator or `]`"),
        (Rule::infix, "an operator"),
    ];
    let expected = expected.iter().find(|(rule, _)| rules.contains(rule)).map_or("a name", |(_, words)| words);
    let rest = &text[at..];
    let word = rest.split(|c| !is_letter(c)).next().filter(|word| !word.is_empty());
    let found = word.unwrap_or_else(|| &rest[..rest.chars().next().map_or(0, char::len_utf8)]);
    let shown = if found.is_empty() { "the end of the formula".to_owned() } else { format!("`{found}`") };
    let mut error = Diagnostic::error(at..at + found.len(), format!("expected {expected}, found {shown}"));
    error.help = advice(text[..at].trim_end(), found);
    error
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c| !is_letter(c)).next().unwrap_or_default()
}

fn advice(before: &str, found: &str) -> Option<String> {
    // `E(a U b)` reads as a place with a colour, up to the `U`.
    let quantified = before.rsplit_once('(').map(|(head, _)| last_word(head.trim_end()));
    let previous = quantified.filter(|&word| found == "U" && matches!(word, "A" | "E")).unwrap_or(last_word(before));
    Some(match (previous, found) {
        _ if is_temporal_word(previous) => format!("`{previous}` is an operator; as a name it is `\"{previous}\"`"),
        (_, "&" | "|") => format!("write `{found}{found}`"),
        (_, "=") => "equality is `==`, and implication is `->`".to_owned(),
        ("A" | "E", _) => format!("CTL writes `{previous}G f` and `{previous}[f U g]`"),
        _ if before.ends_with(['"', ']'])
            || found.starts_with(|c: char| c.is_ascii_punctuation() && !"()[]".contains(c)) =>
        {
            return None;
        }
        _ if previous.is_empty() || found.is_empty() => return None,
        _ => "a name that is not one plain word goes in double quotes".to_owned(),
    })
}
