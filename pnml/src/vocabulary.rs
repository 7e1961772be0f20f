//! Words that no dialect has: which of them are plainly harmless, and what the others stand for.
//!
//! Editors keep adding words, so these are judged by a rule. A word is harmless if its name is about looks or notes, or
//! if it says nothing. One whose name hints at behaviour never is, since even an empty `<inhibitor/>` means something.

use crate::ErrorKind;
use crate::error::{excerpt, printable};

/// Parts of names that hint at behaviour.
const BEHAVIOUR: &str = "activ bidirect block bound capacit clear condition consum delay disabl domain enabl expression \
    final fir flush guard immediate inhib initial inscription interval invariant link marking multi negat object priorit \
    produc rate read reset shared sync test time token transport type urgen variable weight xor";
/// Names of the parts of a net, which must not be skipped inside something else.
const NODES: [&str; 5] = ["net", "page", "place", "transition", "arc"];
/// Words for looks and notes. `colour`, `label` and `size` are not among them: they may be about tokens.
const PRESENTATION: &str = "angle author background bendpoint comment comments creator description documentation font \
    foreground graphic graphics height icon image layout note notes offset orientation position remark rotation shape \
    spline style tooltip visible width x y zoom";

/// Whether an element or an attribute of this name can be skipped, given all the `text` that it holds.
pub(crate) fn is_harmless(name: &str, text: &str) -> bool {
    let words = words(name);
    let is_presentation = words.iter().any(|word| PRESENTATION.split(' ').any(|known| known == word));
    !hints_at_behaviour(name) && (is_presentation || matches!(text, "" | "false"))
}

pub(crate) fn hints_at_behaviour(name: &str) -> bool {
    let is_hint = |word: &String| BEHAVIOUR.split(' ').any(|stem| word.starts_with(stem));
    NODES.contains(&name) || words(name).iter().any(is_hint)
}

/// `nameOffsetX` and `name-offset-x` both give `name`, `offset` and `x`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut is_after_lowercase) = (String::new(), false);
    for character in name.chars() {
        if character.is_uppercase() && is_after_lowercase {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
        is_after_lowercase = character.is_lowercase();
    }
    spaced.split(|character: char| !character.is_alphabetic()).map(String::from).collect()
}

pub(crate) fn refuse_element(name: &str) -> ErrorKind {
    ErrorKind::Unsupported { found: format!("<{}>", printable(name)), reason: meaning(name) }
}

/// Whether an attribute belongs to XML itself.
pub(crate) fn is_reserved(key: &str) -> bool {
    matches!(key.split(':').next(), Some("xmlns" | "xml" | "xsi"))
}

/// Accepts an attribute that the grammar did not ask for, if it says nothing about the net.
pub(crate) fn check_attribute(key: &str, value: &str) -> Result<(), ErrorKind> {
    if is_reserved(key) || is_harmless(key, value.trim()) {
        return Ok(());
    }
    Err(ErrorKind::Unsupported { found: spell_attribute(key, value), reason: meaning(key) })
}

pub(crate) fn spell_attribute(key: &str, value: &str) -> String {
    format!("the attribute {}={:?}", printable(key), excerpt(value))
}

fn meaning(word: &str) -> &'static str {
    match word {
        "declaration" | "hlinitialMarking" | "hlinscription" | "structure" => {
            "symmetric nets do not have it there, and other coloured nets are not read"
        }
        "domain" | "multiset" | "object" | "variable" | "expression" | "inhibitor" | "test" | "flush" | "multiarc" => {
            "it belongs to the nets of SNAKES, which are read only as SNAKES writes them: unpacked, and with no namespace or type"
        }
        "condition" | "guard" | "readVariable" | "writeVariable" => "it belongs to nets with guards and data",
        "delay" | "interval" | "colorinvariant" | "colorinterval" => "it belongs to nets with time",
        "uplink" | "downlink" => "it belongs to reference nets",
        "shared-place" | "shared-transition" => "it must come before the nets, and have no guard",
        _ => "no known dialect has it there, and it could change the behaviour",
    }
}
