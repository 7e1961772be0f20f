//! The states and edges of a HOA file.

use foldhash::HashMap;
use spelunk_ir::Diagnostic;

use super::Error;
use super::header::{Header, refuse_alternation};
use super::tokens::Tokens;
use crate::Refusal;
use crate::automaton::bdd::{Bdd, Bdds};
use crate::automaton::graph::{Arc, Graph, Marks, Numbering};

struct Body<'h, 't> {
    header: &'h Header<'t>,
    /// The file's states. `None` is a new initial state, which has the arcs of all the file's initial states.
    states: Numbering<Option<u32>>,
    arcs: HashMap<Option<u32>, Vec<Arc>>,
}

pub fn read(tokens: &mut Tokens, header: &Header, bdds: &mut Bdds) -> Result<Graph, Error> {
    let mut body = Body { header, states: Numbering::default(), arcs: HashMap::default() };
    body.states.state(None)?;
    while tokens.eat("State:")? {
        body.state(tokens, bdds)?;
    }
    tokens.expect("--END--")?;
    match tokens.peek() {
        "" => {}
        "HOA:" => return Err(tokens.error("a file with several automata is not supported").into()),
        _ => return Err(tokens.expected("nothing after `--END--`").into()),
    }
    let mut initial = Vec::new();
    for (state, span) in &header.initial {
        if header.states.is_some_and(|count| *state >= count) {
            return Err(Diagnostic::error(span.clone(), format!("there is no state {state}")).into());
        }
        let arcs = body.arcs.get(&Some(*state)).filter(|_| !header.rejects).map_or(&[][..], Vec::as_slice);
        bdds.budget.spend(crate::budget::ALLOCATION * arcs.len())?;
        initial.extend(arcs);
    }
    body.arcs.insert(None, initial);
    let arcs = (0..body.states.len())
        .map(|number| body.states.get(number).and_then(|state| body.arcs.remove(&state)).unwrap_or_default());
    Ok(Graph { arcs: arcs.collect(), sets: header.sets.bits(), state_based: false })
}

impl Body<'_, '_> {
    fn state(&mut self, tokens: &mut Tokens, bdds: &mut Bdds) -> Result<(), Error> {
        let own_label = self.header.label(tokens, bdds)?;
        let (span, state) = (tokens.span(), self.state_number(tokens)?);
        if tokens.at_string() {
            tokens.take()?;
        }
        let own_marks = self.marks(tokens)?;
        let (mut arcs, mut labelled) = (Vec::new(), 0);
        while tokens.peek() == "[" || tokens.at_number() {
            let label = self.header.label(tokens, bdds)?;
            labelled += usize::from(label.is_some());
            let to = self.states.state(Some(self.state_number(tokens)?))?;
            refuse_alternation(tokens)?;
            let label = label.or(own_label).map_or_else(|| self.letter(arcs.len(), bdds), Ok)?;
            arcs.push(Arc { to, marks: own_marks | self.marks(tokens)?, label });
        }
        let letters = 1usize.checked_shl(self.header.propositions.len() as u32);
        let problem = match (own_label, labelled) {
            (Some(_), 1..) => "has a label, and so have its edges",
            (None, 1..) if labelled < arcs.len() => "has edges with labels and edges without",
            (None, 0) if !arcs.is_empty() && Some(arcs.len()) != letters => {
                "has implicit labels, but not one edge for each letter"
            }
            _ if self.arcs.insert(Some(state), arcs).is_some() => "is described twice",
            _ => return Ok(self.states.state(Some(state)).map(drop)?),
        };
        Err(Diagnostic::error(span, format!("state {state} {problem}")).into())
    }

    fn state_number(&self, tokens: &mut Tokens) -> Result<u32, Diagnostic> {
        tokens.index("state", self.header.states.unwrap_or(u32::MAX))
    }

    /// The implicit label of a state's edge number `bits`, in which proposition 0 is the lowest bit.
    fn letter(&self, bits: usize, bdds: &mut Bdds) -> Result<Bdd, Refusal> {
        (0..self.header.propositions.len() as u32).rev().try_fold(Bdd::TRUE, |letter, proposition| {
            let literal = bdds.literal(proposition, bits.unbounded_shr(proposition) & 1 == 1)?;
            bdds.and(letter, literal)
        })
    }

    fn marks(&self, tokens: &mut Tokens) -> Result<Marks, Diagnostic> {
        let mut marks = 0;
        if tokens.eat("{")? {
            while !tokens.eat("}")? {
                let set = tokens.index("acceptance set", self.header.declared_sets)?;
                marks |= self.header.sets.find(set).map_or(0, |set| 1 << set);
            }
        }
        Ok(marks)
    }
}
