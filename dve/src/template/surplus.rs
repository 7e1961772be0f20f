//! Arguments that a macro drops. They nearly always come of a comma outside quotes, and are then text of the model.

use super::builtins::Builtin;
use super::expander::Error;
use super::macros::{Call, Macro};
use super::text;

/// The loops of the prelude, and how many arguments each takes.
const LOOPS: [(&str, usize); 3] = [("forloop", 4), ("myloop", 5), ("forallx", 1)];

/// The warning for a `call` of `definition` that has text in an argument too many.
pub fn warning(definition: &Macro, call: Call) -> Option<Error> {
    let mut surplus = call.arguments.iter().skip(arguments_taken(definition, call)?);
    let dropped = surplus.find(|argument| argument.iter().any(|letter| !letter.char.is_whitespace()))?;
    let message =
        format!("`{}` has too many arguments, and drops `{}`", call.name, text::excerpt(&text::string(dropped)));
    Some(Error::new(call.site, message).with_help("a comma ends an argument, unless it stands in quotes or brackets"))
}

fn arguments_taken(definition: &Macro, call: Call) -> Option<usize> {
    let given = call.arguments.len();
    match definition {
        Macro::Builtin(Builtin::Decr | Builtin::Incr | Builtin::Len) => Some(1),
        Macro::Builtin(Builtin::Default | Builtin::Define | Builtin::Index | Builtin::Pushdef) => Some(2),
        Macro::Builtin(Builtin::Ifdef | Builtin::Substr) => Some(3),
        // Each test takes three, and the text for when all fail takes one.
        Macro::Builtin(Builtin::Ifelse) if given % 3 == 2 => Some(given - 1),
        // Text of the prelude has no place, which tells its loops from a template's own of the same name.
        Macro::Defined(body) if body.first().is_some_and(|letter| letter.origin.place.is_empty()) => {
            LOOPS.iter().find(|(name, _)| *name == call.name).map(|&(_, taken)| taken)
        }
        _ => None,
    }
}
