//! What an author probably meant, mostly by habits from C, Promela and UPPAAL.

use super::token::{Kind, Token};
use crate::report::{nearest, suggestion};

pub const TYPES: &str = "a type is `bool`, `byte`, `int`, a range such as `0..3`, or the name from an earlier `type`";

pub const PARAMETER: &str = "a parameter is written `name: Type`";
pub const ARRAY_OF_PROCESSES: &str = "an array of processes is written `process P[i: 0..3]`";
pub const FUNCTION: &str = "a function is written `function f(x: Type): Type = ...;`";
pub const TRANSITION: &str = "a transition is written `from -> to { ... }`";

/// The one of `keywords` that `word` stands for, and how to say so.
pub fn keyword(word: &str, keywords: &[Kind]) -> Option<(Kind, String)> {
    let synonym = match word {
        "boolean" | "bit" if keywords.contains(&Kind::Byte) => return Some((Kind::Byte, "use `bool`".to_owned())),
        "chan" => "channel",
        "proc" | "proctype" => "process",
        "location" | "locations" => "state",
        "initial" | "start" => "init",
        "committed" => "commit",
        "accepting" => "accept",
        "end" => "final",
        "transition" | "transitions" => "trans",
        "if" | "when" => "guard",
        "action" | "assign" | "do" | "update" => "effect",
        _ => word,
    };
    let meant = nearest(synonym, keywords.iter().map(|keyword| keyword.spelling()))?;
    let keyword = keywords.iter().find(|keyword| keyword.spelling() == meant)?;
    Some((*keyword, format!("did you mean `{meant}`?")))
}

/// Advice about a token that no rule accepts after `previous`.
pub fn for_token(text: &str, previous: Token, token: Token) -> Option<String> {
    let (word, touching) = (&text[token.span()], previous.end == token.start);
    let help = match (previous.kind, token.kind, word) {
        (_, _, "++") => "DVE has no such operator: write `x = x + 1`",
        (_, _, "--") => "DVE has no such operator: write `x = x - 1`, or `a - -b` with a blank",
        (_, _, ":=") => "assign with `=`",
        (_, _, "<>") => "write `!=`",
        (_, _, "=<") => "write `<=`",
        (_, _, "=>") => "write `>=` to compare, or `imply`",
        (_, _, "#") => "DVE has no preprocessor: write `const byte N = 3;`, and start a comment with `//`",
        (_, _, "\"" | "'") => "DVE has no strings or characters, only integers",
        (_, Kind::Foreign, _) if word.ends_with('=') => {
            return Some(format!("DVE has no such operator: write `x = x {} ...`", &word[..1]));
        }
        (_, Kind::Foreign, _) if word.starts_with(char::is_alphabetic) => {
            "names consist of ASCII letters, digits, `_`, `$` and `#`"
        }
        (_, Kind::Acceptance, _) => "only plain acceptance is supported: `accept s, t;`",
        (Kind::Number, Kind::Name, _) if touching => "numbers are decimal, and a name cannot start with a digit",
        (Kind::Number, Kind::Dot, _) => "DVE has only integers",
        (Kind::Name, Kind::OpenParen, _) if touching => ARRAY_OF_PROCESSES,
        (Kind::Name, _, "in") => "`in` belongs to `forall`, `exists`, `count` and `for`; a set is an array of `bool`",
        (Kind::Name | Kind::Number | Kind::CloseParen | Kind::CloseBracket, next, _) => match next {
            Kind::Name => return suggestion(word, ["and", "or", "imply"]),
            Kind::Arrow => "implication is written `imply`",
            Kind::Comma => "join conditions with `and`",
            Kind::CloseParen => "this `)` has no `(`",
            Kind::CloseBracket => "this `]` has no `[`",
            _ => return None,
        },
        _ => return None,
    };
    Some(help.to_owned())
}
