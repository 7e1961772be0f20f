//! Symmetric nets: a place/transition net, the *skeleton*, whose nodes and arcs carry high-level labels.
//!
//! The parser builds the skeleton as it does any net, and hands the labels to [`Labels`]. A file is coloured if a node
//! or an arc has such a label, whatever type it declares. In a coloured net, a missing label means plain dots.

mod declarations;
mod multisets;
mod operators;
mod terms;
mod tree;

use std::collections::BTreeMap;

use foldhash::HashMap;
use spelunk_ir::{IdVec, MAX_TOKENS};
use spelunk_petri::coloured::{
    ColouredArc, ColouredNet, ColouredPlace, ColouredPlaceId, ColouredTransition, Domain, Multiset, Tuple,
};
use spelunk_petri::{AnyNet, Arc, Net, Place, PlaceId, Transition, TransitionId};

use self::declarations::Declarations;
use self::operators::Operators;
use self::terms::Terms;
use self::tree::Tree;
use crate::error::excerpt;
use crate::graph::Nodes;
use crate::xml::{Element, Xml};
use crate::{Error, ErrorKind};

/// The high-level labels of a file.
#[derive(Default)]
pub(crate) struct Labels {
    declarations: Vec<Tree>,
    /// Those of the element that is being read.
    current: Own,
    places: HashMap<PlaceId, Own>,
    transitions: HashMap<TransitionId, Own>,
    arcs: Vec<Inscribed>,
    elements: u64,
}

/// The labels of one node or arc.
#[derive(Default)]
struct Own {
    sort: Option<Tree>,
    /// The marking, the guard or the inscription.
    term: Option<Tree>,
}

struct Inscribed {
    id: String,
    ends: [String; 2],
    term: Tree,
}

/// An arc of a known transition.
struct Link<'l> {
    arc: &'l Inscribed,
    place: ColouredPlaceId,
    is_input: bool,
}

impl Own {
    fn take(&mut self) -> Option<Self> {
        Some(std::mem::take(self)).filter(|own| own.sort.is_some() || own.term.is_some())
    }
}

impl Labels {
    /// Reads a `<declaration>`.
    pub fn declaration(&mut self, xml: &mut Xml<'_>, element: &Element) -> Result<(), Error> {
        self.declarations.extend(Tree::of_label(xml, element, &mut self.elements)?);
        Ok(())
    }

    /// Reads a label of the current node or arc.
    pub fn label(&mut self, xml: &mut Xml<'_>, element: &Element) -> Result<(), Error> {
        let slot = if element.name() == "type" { &mut self.current.sort } else { &mut self.current.term };
        if slot.is_some() {
            return Err(ErrorKind::Repeated(format!("<{}>", element.name())).at(element.line));
        }
        *slot = Tree::of_label(xml, element, &mut self.elements)?;
        Ok(())
    }

    /// Whether the current node or arc has a marking, a guard or an inscription.
    pub fn has_term(&self) -> bool {
        self.current.term.is_some()
    }

    /// Gives the labels that were just read to `place`.
    pub fn end_place(&mut self, place: PlaceId) {
        self.places.extend(self.current.take().map(|own| (place, own)));
    }

    /// Gives the labels that were just read to `transition`.
    pub fn end_transition(&mut self, transition: TransitionId) {
        self.transitions.extend(self.current.take().map(|own| (transition, own)));
    }

    /// Gives the term that was just read to each of the `legs` of an arc, and says whether there was one.
    pub fn end_arc(&mut self, id: &str, legs: &[[&str; 2]]) -> bool {
        let Some(term) = self.current.term.take() else { return false };
        for (ends, term) in legs.iter().zip(std::iter::repeat_n(term, legs.len())) {
            self.arcs.push(Inscribed { id: id.to_owned(), ends: ends.map(str::to_owned), term });
        }
        true
    }

    /// Drops the labels that were just read, since their node is a copy of another. Says whether there were any.
    pub fn forget(&mut self) -> bool {
        self.current.take().is_some()
    }

    /// Whether the file is coloured.
    pub fn exist(&self) -> bool {
        !(self.places.is_empty() && self.transitions.is_empty() && self.arcs.is_empty())
    }

    /// The net that these labels make of `skeleton`.
    pub fn colour(mut self, skeleton: Net, nodes: &Nodes) -> Result<AnyNet, Error> {
        if !self.exist() {
            return Ok(AnyNet::Plain(skeleton));
        }
        let of_nodes = self.places.values_mut().chain(self.transitions.values_mut()).flat_map(|own| &mut own.term);
        Operators::read(&self.declarations)?.expand(of_nodes.chain(self.arcs.iter_mut().map(|arc| &mut arc.term)))?;
        let mut terms = Terms::new(Declarations::read(&self.declarations)?);
        let mut net = ColouredNet { name: skeleton.name.clone(), ..ColouredNet::default() };
        for (id, place) in skeleton.places.entries() {
            let coloured = colour_place(place, self.places.get(&id).unwrap_or(&Own::default()), &mut terms);
            net.places.push(coloured.map_err(|error| error.within("place", &place.id))?);
        }
        for ((id, transition), links) in skeleton.transitions.entries().zip(self.links(&skeleton, nodes).iter()) {
            let guard = self.transitions.get(&id).and_then(|own| own.term.as_ref());
            let coloured = colour_transition(transition, guard, links, &net.places, &mut terms);
            net.transitions.push(coloured.map_err(|error| error.within("transition", &transition.id))?);
        }
        Ok(AnyNet::Coloured(net))
    }

    fn links(&self, skeleton: &Net, nodes: &Nodes) -> IdVec<TransitionId, Vec<Link<'_>>> {
        let mut links: IdVec<_, _> = skeleton.transitions.iter().map(|_| Vec::new()).collect();
        for arc in &self.arcs {
            let [source, target] = &arc.ends;
            let is_input = nodes.place(source).is_some();
            let (place, transition) = if is_input { (source, target) } else { (target, source) };
            let (place, transition) =
                nodes.place(place).zip(nodes.transition(transition)).expect("the skeleton has this arc");
            links[transition].push(Link { arc, place: ColouredPlaceId(place.0), is_input });
        }
        links
    }
}

fn colour_place(place: &Place, own: &Own, terms: &mut Terms<'_>) -> Result<ColouredPlace, Error> {
    let domain = own.sort.as_ref().map(|sort| terms.declarations.domain(sort)).transpose()?.unwrap_or_default();
    let missing = || ErrorKind::Missing("the <hlinitialMarking> that gives its tokens colours".into()).at(place.line);
    let initial = match &own.term {
        Some(term) => terms.multiset(term, &domain)?,
        None => dots(place.initial, &domain).ok_or_else(missing)?,
    };
    check_weights(&initial, place.line)?;
    Ok(ColouredPlace { id: place.id.clone(), name: place.name.clone(), line: place.line, domain, initial })
}

fn colour_transition(
    transition: &Transition,
    guard: Option<&Tree>,
    links: &[Link<'_>],
    places: &IdVec<ColouredPlaceId, ColouredPlace>,
    terms: &mut Terms<'_>,
) -> Result<ColouredTransition, Error> {
    let Transition { id, name, line, inputs, outputs, .. } = transition;
    let trees = guard.into_iter().chain(links.iter().map(|link| &link.arc.term));
    let mentions: Vec<_> = trees.flat_map(Tree::descendants).filter(|tree| tree.name() == "variable").collect();
    let variables = terms.enter(&mentions)?;
    let guard = guard.map(|guard| terms.guard(guard)).transpose()?.unwrap_or_default();
    let mut side = |plain, is_input| {
        colour_arcs(plain, links.iter().filter(|link| link.is_input == is_input), *line, places, terms)
    };
    let (inputs, outputs) = (side(inputs, true)?, side(outputs, false)?);
    Ok(ColouredTransition { id: id.clone(), name: name.clone(), line: *line, variables, guard, inputs, outputs })
}

/// The inputs or the outputs of the transition on `line`: those of the skeleton, plus those that have terms.
fn colour_arcs<'l>(
    plain: &[Arc],
    links: impl Iterator<Item = &'l Link<'l>>,
    line: u32,
    places: &IdVec<ColouredPlaceId, ColouredPlace>,
    terms: &mut Terms<'_>,
) -> Result<Vec<ColouredArc>, Error> {
    let mut sums: BTreeMap<ColouredPlaceId, Multiset> = BTreeMap::new();
    for arc in plain {
        let id = ColouredPlaceId(arc.place.0);
        let missing = || format!("the <hlinscription> of its arc with the place {:?}", excerpt(&places[id].id));
        sums.insert(id, dots(arc.weight, &places[id].domain).ok_or_else(|| ErrorKind::Missing(missing()).at(line))?);
    }
    for Link { arc, place, .. } in links {
        let blame = |error: Error| if arc.id.is_empty() { error } else { error.within("arc", &arc.id) };
        sums.entry(*place).or_default().add(terms.multiset(&arc.term, &places[*place].domain).map_err(blame)?);
    }
    let arcs = sums.into_iter().map(|(place, inscription)| ColouredArc { place, inscription });
    arcs.map(|arc| check_weights(&arc.inscription, line).map(|()| arc)).collect()
}

/// `count` tokens without a colour, if `domain` has such tokens.
fn dots(count: i64, domain: &Domain) -> Option<Multiset> {
    if count == 0 {
        return Some(Multiset::default());
    }
    domain.sorts.is_empty().then(|| Tuple { weight: count, components: Vec::new() }.into())
}

fn check_weights(multiset: &Multiset, line: u32) -> Result<(), Error> {
    match multiset.all_tuples().iter().fold(0, |total: i64, tuple| total.saturating_add(tuple.weight)) {
        ..=MAX_TOKENS => Ok(()),
        _ => Err(ErrorKind::TooManyTokens("the sum of the multiplicities in one term".into()).at(line)),
    }
}
