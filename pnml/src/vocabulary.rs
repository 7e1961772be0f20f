//! What the words beyond standard P/T PNML stand for, so that a refusal can say more than "unknown".

use crate::ErrorKind;
use crate::error::{excerpt, printable};

/// Tools whose `<toolspecific>` data holds priorities or times, under which the tool itself fires fewer transitions.
pub(crate) const TIMED_TOOLS: &[&str] = &["StochasticPetriNet"];

pub(crate) fn refuse_element(name: &str) -> ErrorKind {
    ErrorKind::Unsupported { found: format!("<{}>", printable(name)), reason: meaning(name) }
}

/// Accepts an attribute that the grammar did not ask for, if it says nothing about behaviour.
pub(crate) fn check_attribute(key: &str, value: &str) -> Result<(), ErrorKind> {
    let is_xml_plumbing = matches!(key.split(':').next(), Some("xmlns" | "xml" | "xsi"));
    if is_xml_plumbing || (key, value) == ("type", "normal") {
        return Ok(());
    }
    let found = format!("the attribute {}={:?}", printable(key), excerpt(value));
    Err(ErrorKind::Unsupported { found, reason: meaning(key) })
}

fn meaning(word: &str) -> &'static str {
    match word {
        "declaration" | "hlinitialMarking" | "hlinscription" | "structure" | "multiset" | "token" => {
            "symmetric nets do not have it there, and other coloured nets are not read"
        }
        "type" => "it gives a place colours, or an arc or a transition a special kind",
        "arctype" | "inhibitor" | "inhibitorArc" | "transportArc" | "inputArc" | "outputArc" => {
            "only ordinary <arc> elements are read"
        }
        "condition" | "guard" | "variables" | "readVariable" | "writeVariable" | "expression" => {
            "it belongs to nets with guards and data"
        }
        "value" | "initialMarking" | "inscription" | "weight" => {
            "markings and weights are read from the <text> of a place's <initialMarking> and an arc's <inscription>"
        }
        "capacity" => "it limits the tokens in a place",
        "priority" => "it gives transitions priorities",
        "timed" | "rate" | "delay" | "invariant" | "urgent" | "infiniteServer" => "it belongs to nets with time",
        "finalmarkings" => "it declares final markings",
        "net" | "module" | "active" => "it builds a net from subnets",
        _ => "standard P/T nets do not have it there, and it could change the behaviour",
    }
}
