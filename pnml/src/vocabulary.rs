//! What the words that no dialect accepts stand for, so that a refusal can say more than "unknown".

use crate::ErrorKind;
use crate::error::{excerpt, printable};

pub(crate) fn refuse_element(name: &str) -> ErrorKind {
    ErrorKind::Unsupported { found: format!("<{}>", printable(name)), reason: meaning(name) }
}

/// Accepts an attribute that the grammar did not ask for, if it says nothing about the net.
pub(crate) fn check_attribute(key: &str, value: &str) -> Result<(), ErrorKind> {
    match key.split(':').next() {
        Some("xmlns" | "xml" | "xsi") => Ok(()),
        _ => Err(ErrorKind::Unsupported { found: spell_attribute(key, value), reason: meaning(key) }),
    }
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
            "it belongs to the nets of SNAKES, whose tokens and arcs are terms in Python"
        }
        "condition" | "guard" | "readVariable" | "writeVariable" => "it belongs to nets with guards and data",
        "delay" | "interval" | "colorinvariant" | "colorinterval" => "it belongs to nets with time",
        "uplink" | "downlink" => "it belongs to reference nets",
        "shared-place" | "shared-transition" => "it must come before the nets, and have no guard",
        _ => "no known dialect has it there, and it could change the behaviour",
    }
}
