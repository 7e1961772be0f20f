//! Says what pest expected, in the words of DVE.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use spelunk_ir::Diagnostic;

use super::ast::Span;
use super::{Grammar, Rule};
use crate::report::suggestion;

/// The most bytes of a stray word that a message repeats.
const QUOTED_BYTES: usize = 63;

/// The diagnostic for a failed parse of `code`.
pub fn explain(code: &str, error: &Error<Rule>) -> Diagnostic {
    if code.trim_ascii().is_empty() {
        let message =
            if code.is_empty() { "the file is empty" } else { "the file is empty but for blanks and comments" };
        return Diagnostic::error(0..0, message).with_help("a model is one or more processes, then `system async;`");
    }
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rules = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives,
        ErrorVariant::CustomError { message } => return Diagnostic::error(at..at, message),
    };
    let (found, expected) = (token(&code[at..]), expectations(rules));
    let message = format!("expected {}, found {}", alternatives(&expected), quote(found));
    let diagnostic = Diagnostic::error(place(code, at..at + found.len(), rules), message);
    match advice(found, rules, &expected) {
        Some(help) => diagnostic.with_help(help),
        None => diagnostic,
    }
}

/// What is missing at the end of a line or of the file is shown there, rather than at whatever comes next.
fn place(code: &str, found: Span, rules: &[Rule]) -> Span {
    let end = code[..found.start].trim_ascii_end().len();
    let ends_line = rules.contains(&Rule::semicolon) && code[end..found.start].contains('\n');
    if found.is_empty() || ends_line { end..end } else { found }
}

/// The token that `rest` starts with.
fn token(rest: &str) -> &str {
    let word = rest.bytes().take(QUOTED_BYTES).take_while(|&it| it.is_ascii_alphanumeric() || b"_$#".contains(&it));
    let pairs = ["->", "=>", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "++", "--", "+=", "-=", ":="];
    match word.count() {
        0 if pairs.iter().any(|pair| rest.starts_with(pair)) => &rest[..2],
        0 => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
        length => &rest[..length],
    }
}

fn quote(token: &str) -> String {
    match token.chars().next() {
        None => "the end of the file".to_owned(),
        Some(first) if first.is_ascii_graphic() || first.is_alphanumeric() => format!("`{token}`"),
        Some(first) => format!("the character U+{:04X}", u32::from(first)),
    }
}

fn expectations(rules: &[Rule]) -> Vec<&'static str> {
    let in_expression = rules.contains(&Rule::number);
    let named = rules.iter().filter(|&&rule| !(in_expression && rule == Rule::name));
    let mut words: Vec<_> = named.flat_map(|&rule| describe(rule)).copied().collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn alternatives(words: &[&str]) -> String {
    match words {
        [] => "something else".to_owned(),
        [only] => (*only).to_owned(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    }
}

fn advice(found: &str, rules: &[Rule], expected: &[&str]) -> Option<String> {
    let wants = |rule| rules.contains(&rule);
    let is_word = found.starts_with(|first: char| first.is_ascii_alphabetic());
    let help = match found {
        "" if expected.contains(&"`system`") => "a model ends with `system async;`",
        "=" if wants(Rule::infix) => "`==` compares; `=` only assigns, in an `effect`",
        "==" | ":=" if wants(Rule::equals) => "assign with `=`",
        "++" | "--" | "+=" | "-=" => "DVE has no such operator: write `x = x + 1`, or `a - -b` with a blank",
        "=>" => "probabilistic transitions are not supported",
        "buchi" | "genbuchi" | "muller" | "rabin" | "streett" => "only plain acceptance is supported: `accept s, t;`",
        "guard" | "sync" | "effect" if wants(Rule::close_brace) => {
            "a transition has at most one `guard`, one `sync` and one `effect`, in that order"
        }
        "bool" if expected.contains(&"`byte`") => "use `byte`; `true` is 1 and `false` is 0",
        _ if is_word && wants(Rule::close_brace) && rules.len() == 1 => {
            "transitions, and the assignments of an effect, are separated by `,`: only the last ends with `;`"
        }
        _ if is_word && Grammar::parse(Rule::name, found).is_err() => {
            return expected.contains(&"a name").then(|| format!("`{found}` is a reserved word, and cannot be a name"));
        }
        _ if is_word => {
            return suggestion(found, expected.iter().filter_map(|it| it.strip_prefix('`')?.strip_suffix('`')));
        }
        _ if found.starts_with(char::is_alphabetic) => "names consist of ASCII letters, digits, `_`, `$` and `#`",
        _ => return None,
    };
    Some(help.to_owned())
}

/// What the text of a rule can start with.
fn describe(rule: Rule) -> &'static [&'static str] {
    use Rule::*;
    match rule {
        EOI => &["the end of the file"],
        expr | group | number | prefix => &["an expression"],
        infix => &["an operator"],
        name | variable | channel => &["a name"],
        place | local => &["a variable"],
        location | assertion => &["a location"],
        transition => &["a transition"],
        variables => &["`byte`", "`const`", "`int`"],
        kw_accept | accepting => &["`accept`"],
        kw_assert => &["`assert`"],
        kw_async => &["`async`"],
        kw_byte => &["`byte`"],
        kw_channel | channels => &["`channel`"],
        kw_commit | committed => &["`commit`"],
        kw_const => &["`const`"],
        kw_effect => &["`effect`"],
        kw_guard => &["`guard`"],
        kw_init | initial => &["`init`"],
        kw_int => &["`int`"],
        kw_process | process => &["`process`"],
        kw_property => &["`property`"],
        kw_state | locations => &["`state`"],
        kw_sync => &["`sync`"],
        kw_system | system => &["`system`"],
        kw_trans => &["`trans`"],
        arrow => &["`->`"],
        bang | send => &["`!`"],
        query | receive => &["`?`"],
        close_brace => &["`}`"],
        close_bracket => &["`]`"],
        close_paren => &["`)`"],
        colon => &["`:`"],
        comma => &["`,`"],
        equals => &["`=`"],
        open_brace | list | types => &["`{`"],
        open_bracket | size => &["`[`"],
        semicolon => &["`;`"],
        // pest never reports a silent rule.
        WHITESPACE | file | question | type_name | marks | names | assertions | transitions | guard | sync | effect
        | assignment | operation | operand | primary | reference | minus | word | letter | reserved => &[],
    }
}
