//! Collects nodes and arcs in any order, and links them into a net once all are known.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use spelunk_ir::{Id, IdVec, define_id};
use spelunk_petri::{Arc, ArcKind, Net, Place, PlaceId, Transition, TransitionId};

use crate::error::excerpt;
use crate::token_classes::{ClassId, TokenClasses};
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

/// What a file says that an arc is. Only for an ordinary arc does the direction matter: editors draw the others either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArcType {
    Ordinary,
    /// An ordinary arc in each direction. Each is added by itself.
    Both,
    Read,
    Inhibitor,
    /// An inhibitor arc without a weight, which needs a place without tokens of any class.
    ZeroTest,
    Reset,
}

#[derive(Clone, Copy)]
pub(crate) struct Inscription {
    pub kind: ArcType,
    pub class: ClassId,
    pub weight: i64,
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
    /// Whether the net has a node under another id than the file.
    pub are_renamed: bool,
}

struct LooseArc {
    ends: [Symbol; 2],
    inscription: Inscription,
    line: u32,
}

#[derive(Default)]
pub(crate) struct Graph {
    net: Net,
    nodes: Nodes,
    marking: Vec<(PlaceId, ClassId, i64)>,
    arcs: Vec<LooseArc>,
    /// The arcs' ids, each ended by NUL, which XML cannot hold. Only a message needs one.
    arc_ids: String,
}

impl Graph {
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// `key` is what the file calls the place.
    pub fn add_place(&mut self, key: &str, place: Place) -> Result<PlaceId, ErrorKind> {
        Limit::Places.check(self.net.places.len() as u64 + 1)?;
        self.nodes.are_renamed |= key != place.id;
        let (line, id) = (place.line, self.net.places.push(place));
        self.nodes.declare(key, Node::Place(id), line).map(|()| id)
    }

    /// `key` is what the file calls the transition.
    pub fn add_transition(&mut self, key: &str, transition: Transition) -> Result<TransitionId, ErrorKind> {
        Limit::Transitions.check(self.net.transitions.len() as u64 + 1)?;
        self.nodes.are_renamed |= key != transition.id;
        let (line, id) = (transition.line, self.net.transitions.push(transition));
        self.nodes.declare(key, Node::Transition(id), line).map(|()| id)
    }

    pub fn mark(&mut self, place: PlaceId, class: ClassId, tokens: i64) {
        self.marking.push((place, class, tokens));
    }

    pub fn add_reference(&mut self, id: &str, kind: NodeKind, target: &str, line: u32) -> Result<(), ErrorKind> {
        let target = self.nodes.symbol(target)?;
        self.nodes.declare(id, Node::Reference(kind, target), line)
    }

    pub fn add_arc(
        &mut self,
        id: &str,
        [source, target]: [&str; 2],
        inscription: Inscription,
        line: u32,
    ) -> Result<(), ErrorKind> {
        Limit::Arcs.check(self.arcs.len() as u64 + 1)?;
        self.arcs.push(LooseArc { ends: [self.nodes.symbol(source)?, self.nodes.symbol(target)?], inscription, line });
        self.arc_ids.extend([id, "\0"]);
        Ok(())
    }

    /// Parallel arcs stay apart.
    pub fn link(self, classes: &mut TokenClasses) -> Result<(Net, Nodes), Error> {
        let Self { mut net, mut nodes, marking, arcs, arc_ids } = self;
        for symbol in nodes.declarations.ids() {
            nodes.resolve(symbol)?;
        }
        for (index, arc) in arcs.iter().enumerate() {
            nodes.attach(arc, &mut net, classes).map_err(|kind| match arc_ids.split('\0').nth(index) {
                Some(id) if !id.is_empty() => kind.at(arc.line).within("arc", id),
                _ => kind.at(arc.line),
            })?;
        }
        for (place, class, tokens) in marking {
            let part = classes.part(&mut net, place, class)?;
            net.places[part].initial = tokens;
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

    fn attach(&self, arc: &LooseArc, net: &mut Net, classes: &mut TokenClasses) -> Result<(), ErrorKind> {
        let LooseArc { ends: [source, target], inscription: Inscription { kind, class, weight }, .. } = *arc;
        let (place, transition, direction) = match (self.node(source), self.node(target)) {
            (Node::Place(place), Node::Transition(transition)) => (place, transition, ArcKind::Input),
            (Node::Transition(transition), Node::Place(place)) => (place, transition, ArcKind::Output),
            (Node::Undeclared, _) => return Err(ErrorKind::UnknownNode(self.spelling(source))),
            (_, Node::Undeclared) => return Err(ErrorKind::UnknownNode(self.spelling(target))),
            _ => return Err(ErrorKind::SameKind(self.spelling(source), self.spelling(target))),
        };
        if kind == ArcType::ZeroTest {
            classes.add_zero_test(transition, place);
        }
        let kind = match kind {
            ArcType::Ordinary | ArcType::Both if weight == 0 => return Ok(()),
            ArcType::Ordinary | ArcType::Both => direction,
            ArcType::Read => ArcKind::Read,
            ArcType::Inhibitor | ArcType::ZeroTest => ArcKind::Inhibitor,
            ArcType::Reset => ArcKind::Reset,
        };
        let place = classes.part(net, place, class)?;
        net.transitions[transition].add(kind, Arc { place, weight });
        Ok(())
    }
}
