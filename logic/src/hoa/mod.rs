//! The Hanoi Omega-Automata format, version 1 (Babiak et al., CAV 2015).

mod body;
mod header;
mod tokens;

use std::fmt;

use spelunk_ir::{Diagnostic, IdVec};

use self::tokens::Tokens;
use crate::automaton::bdd::Bdds;
use crate::automaton::{Edge, Literal};
use crate::syntax::{check_length, quote};
use crate::{Atom, AtomId, Atoms, Buchi, Budget, Refusal, Scope, Temporal, limits};

/// Why a HOA file gives no automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The file is malformed, or uses a part of the format that is not supported.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// The automaton is too large, or reading it was cancelled.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Reads a Büchi or generalised Büchi automaton, and shrinks it. Each proposition is a name or a state formula in
/// `scope`; the warnings about those come second.
pub fn read(text: &str, scope: &Scope, budget: Budget) -> Result<(Temporal<Buchi>, Vec<Diagnostic>), Error> {
    check_length(text)?;
    let (mut tokens, mut bdds) = (Tokens::new(text)?, Bdds::new(budget));
    let header = header::read(&mut tokens, &mut bdds)?;
    let (mut atoms, mut warnings, mut room) = (Atoms::default(), Vec::new(), limits::EXPANDED_NODES);
    for (proposition, span) in &header.propositions {
        let locate = |mut diagnostic: Diagnostic| {
            diagnostic.span = span.clone();
            diagnostic
        };
        let parsed = scope.proposition(proposition).map_err(locate)?;
        room = room.checked_sub(parsed.value.size()).ok_or(Refusal::Guards)?;
        warnings.extend(parsed.warnings.into_iter().map(locate));
        atoms.push(Atom { text: parsed.echo, expr: parsed.value });
    }
    let graph = body::read(&mut tokens, &header, &mut bdds)?;
    Ok((Temporal { formula: Buchi::new(graph, &mut bdds)?, atoms }, warnings))
}

/// `automaton` as a HOA file. `propositions` has a text for each atom.
pub fn write(automaton: &Buchi, propositions: &IdVec<AtomId, String>) -> String {
    fmt::from_fn(|f| {
        writeln!(f, "HOA: v1\nStates: {}\nStart: 0", automaton.states().len())?;
        write!(f, "AP: {}", propositions.len())?;
        propositions.iter().try_for_each(|text| write!(f, " {}", quote(text)))?;
        writeln!(
            f,
            "\nacc-name: Buchi\nAcceptance: 1 Inf(0)\nproperties: trans-labels explicit-labels state-acc\n--BODY--"
        )?;
        for (id, state) in automaton.states().entries() {
            writeln!(f, "State: {}{}", id.0, if state.accepting { " {0}" } else { "" })?;
            state.edges.iter().try_for_each(|edge| writeln!(f, "[{}] {}", label(edge), edge.to.0))?;
        }
        writeln!(f, "--END--")
    })
    .to_string()
}

fn label(edge: &Edge) -> String {
    let literal = |literal: &Literal| format!("{}{}", if literal.holds { "" } else { "!" }, literal.atom.0);
    let cube = |cube: &Vec<_>| {
        if cube.is_empty() { "t".to_owned() } else { cube.iter().map(literal).collect::<Vec<_>>().join("&") }
    };
    edge.label.iter().map(cube).collect::<Vec<_>>().join(" | ")
}
