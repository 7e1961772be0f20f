//! Collects nodes and arcs in any order, and links them into a net once all are known.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use spelunk_ir::{Id, IdVec, MAX_TOKENS, define_id};
use spelunk_petri::{Arc, Net, Place, PlaceId, Transition, TransitionId};

use crate::error::excerpt;
use crate::{Error, ErrorKind, Limit};

define_id! {
    /// An id that the file declares or refers to.
    Symbol
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Place,
    Transition,
}

#[derive(Clone, Copy)]
enum Node {
    Undeclared,
    Place(PlaceId),
    Transition(TransitionId),
    Reference(NodeKind, Symbol),
}

/// What each id stands for, and on which line.
#[derive(Default)]
pub(crate) struct Nodes {
    symbols: IndexSet<Box<str>, RandomState>,
    declarations: IdVec<Symbol, (Node, u32)>,
}

struct LooseArc {
    ends: [Symbol; 2],
    weight: i64,
    line: u32,
}

#[derive(Default)]
pub(crate) struct Graph {
    net: Net,
    nodes: Nodes,
    arcs: Vec<LooseArc>,
    /// The arcs' ids, each ended by NUL, which XML cannot hold. Only a message needs one.
    arc_ids: String,
}

impl Graph {
    pub fn add_place(&mut self, place: Place) -> Result<PlaceId, ErrorKind> {
        Limit::Places.check(self.net.places.len() as u64 + 1)?;
        let id = self.net.places.push(place);
        let place = &self.net.places[id];
        self.nodes.declare(&place.id, Node::Place(id), place.line).map(|()| id)
    }

    pub fn add_transition(&mut self, transition: Transition) -> Result<TransitionId, ErrorKind> {
        Limit::Transitions.check(self.net.transitions.len() as u64 + 1)?;
        let id = self.net.transitions.push(transition);
        let transition = &self.net.transitions[id];
        self.nodes.declare(&transition.id, Node::Transition(id), transition.line).map(|()| id)
    }

    pub fn add_reference(&mut self, id: &str, kind: NodeKind, target: &str, line: u32) -> Result<(), ErrorKind> {
        let target = self.nodes.symbol(target)?;
        self.nodes.declare(id, Node::Reference(kind, target), line)
    }

    pub fn add_arc(&mut self, id: &str, [source, target]: [&str; 2], weight: i64, line: u32) -> Result<(), ErrorKind> {
        Limit::Arcs.check(self.arcs.len() as u64 + 1)?;
        self.arcs.push(LooseArc { ends: [self.nodes.symbol(source)?, self.nodes.symbol(target)?], weight, line });
        self.arc_ids.extend([id, "\0"]);
        Ok(())
    }

    pub fn link(self) -> Result<(Net, Nodes), Error> {
        let Self { mut net, mut nodes, arcs, arc_ids } = self;
        for symbol in nodes.declarations.ids() {
            nodes.resolve(symbol)?;
        }
        for (index, arc) in arcs.iter().enumerate() {
            nodes.attach(arc, &mut net).map_err(|kind| match arc_ids.split('\0').nth(index) {
                Some(id) if !id.is_empty() => kind.at(arc.line).within("arc", id),
                _ => kind.at(arc.line),
            })?;
        }
        for Transition { id, line, inputs, outputs, .. } in net.transitions.iter_mut() {
            let added = add_up_parallel(inputs).and_then(|()| add_up_parallel(outputs));
            added.map_err(|kind| kind.at(*line).within("transition", id))?;
        }
        Ok((net, nodes))
    }
}

impl Nodes {
    pub fn place(&self, id: &str) -> Option<PlaceId> {
        match self.node(Symbol::new(self.symbols.get_index_of(id)?)) {
            Node::Place(place) => Some(place),
            _ => None,
        }
    }

    pub fn transition(&self, id: &str) -> Option<TransitionId> {
        match self.node(Symbol::new(self.symbols.get_index_of(id)?)) {
            Node::Transition(transition) => Some(transition),
            _ => None,
        }
    }

    fn node(&self, symbol: Symbol) -> Node {
        self.declarations[symbol].0
    }

    fn symbol(&mut self, id: &str) -> Result<Symbol, ErrorKind> {
        if let Some(index) = self.symbols.get_index_of(id) {
            return Ok(Symbol::new(index));
        }
        Limit::Ids.check(self.declarations.len() as u64 + 1)?;
        self.symbols.insert(id.into());
        Ok(self.declarations.push((Node::Undeclared, 0)))
    }

    fn spelling(&self, symbol: Symbol) -> String {
        excerpt(&self.symbols[symbol.index()])
    }

    fn declare(&mut self, id: &str, node: Node, line: u32) -> Result<(), ErrorKind> {
        let symbol = self.symbol(id)?;
        match std::mem::replace(&mut self.declarations[symbol], (node, line)) {
            (Node::Undeclared, _) => Ok(()),
            (_, first_line) => Err(ErrorKind::DuplicateId { first_line }),
        }
    }

    /// Replaces each reference on the chain from `start` by the node at its end, so that no chain is walked twice.
    fn resolve(&mut self, start: Symbol) -> Result<(), Error> {
        let (mut chain, mut end) = (Vec::new(), start);
        while let Node::Reference(kind, target) = self.node(end) {
            if chain.len() > self.declarations.len() {
                return Err(self.blame(end, kind, ErrorKind::ReferenceCycle));
            }
            chain.push((end, kind));
            end = target;
        }
        for (symbol, kind) in chain.into_iter().rev() {
            self.declarations[symbol].0 = match (kind, self.node(end)) {
                (NodeKind::Place, node @ Node::Place(_)) | (NodeKind::Transition, node @ Node::Transition(_)) => node,
                (_, Node::Undeclared) => {
                    return Err(self.blame(symbol, kind, ErrorKind::UnknownNode(self.spelling(end))));
                }
                _ => return Err(self.blame(symbol, kind, ErrorKind::WrongReference(self.spelling(end)))),
            };
        }
        Ok(())
    }

    fn blame(&self, reference: Symbol, kind: NodeKind, cause: ErrorKind) -> Error {
        let tag = match kind {
            NodeKind::Place => "referencePlace",
            NodeKind::Transition => "referenceTransition",
        };
        cause.at(self.declarations[reference].1).within(tag, &self.spelling(reference))
    }

    fn attach(&self, arc: &LooseArc, net: &mut Net) -> Result<(), ErrorKind> {
        let LooseArc { ends: [source, target], weight, .. } = *arc;
        let (arcs, place) = match (self.node(source), self.node(target)) {
            (Node::Place(place), Node::Transition(transition)) => (&mut net.transitions[transition].inputs, place),
            (Node::Transition(transition), Node::Place(place)) => (&mut net.transitions[transition].outputs, place),
            (Node::Undeclared, _) => return Err(ErrorKind::UnknownNode(self.spelling(source))),
            (_, Node::Undeclared) => return Err(ErrorKind::UnknownNode(self.spelling(target))),
            _ => return Err(ErrorKind::SameKind(self.spelling(source), self.spelling(target))),
        };
        arcs.push(Arc { place, weight });
        Ok(())
    }
}

fn add_up_parallel(arcs: &mut Vec<Arc>) -> Result<(), ErrorKind> {
    arcs.sort_unstable_by_key(|arc| arc.place);
    arcs.dedup_by(|later, first| {
        let parallel = later.place == first.place;
        if parallel {
            first.weight = first.weight.saturating_add(later.weight);
        }
        parallel
    });
    match arcs.iter().find(|arc| arc.weight > MAX_TOKENS) {
        Some(arc) => Err(ErrorKind::TooManyTokens(format!("the weight {} of parallel arcs together", arc.weight))),
        None => Ok(()),
    }
}
