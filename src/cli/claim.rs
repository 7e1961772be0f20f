//! What a property claims, in words, for those who see its verdict without the command that asked for it.

use spelunk::Outcome;
use spelunk::laboratory::Description;

/// What every property of this `kind` claims.
pub fn meaning(kind: &str) -> &'static str {
    match kind {
        "deadlock-free" => "Every reachable state has a step, or is a final one.",
        "reach" => "Some reachable state satisfies the formula.",
        "invariant" => "Every reachable state satisfies the formula.",
        "assertion" => "The assertion is true whenever its process is there.",
        "bound" => "The expression has a greatest value in the reachable states.",
        "bounds" => "The greatest values of the places satisfy the formula.",
        "ltl" => "Every run satisfies the formula.",
        "ctl" => "The initial state satisfies the formula.",
        "hoa" => "The automaton accepts no run.",
        "property" => "The property process accepts no run.",
        "bounded" => "No place grows without end.",
        "safe" => "No place ever has two tokens.",
        "stable-marking" => "Some place always has the same number of tokens.",
        "quasi-live" => "Every transition can fire.",
        "live" => "Every transition can always fire again.",
        "reversible" => "The initial marking can always be reached again.",
        "sound" => "It is a sound workflow net.",
        _ => "The property holds.",
    }
}

/// What the author of a BEEM description says about one of its properties, on one line.
pub fn comment(description: &Description, outcome: &Outcome) -> Option<String> {
    let comment = description.properties.iter().find(|property| property.id == outcome.name)?.comment.as_ref()?;
    Some(Vec::from_iter(comment.split_whitespace()).join(" "))
}
