//! What an order is chosen from: which cells belong together, and which are used together.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use spelunk_base::{Id, IdVec, Lists, define_id};
use spelunk_ir::{Model, VarId};
use spelunk_runtime::{Control, Cutoff};

use crate::cells::{CellId, Cells};
use crate::events::Translator;
use crate::levels::{Levels, Order};
use crate::term::{Shape, TermId, Terms};

define_id! {
    /// The cells of one level, which has yet to get its position.
    pub(super) GroupId
}
define_id! {
    /// Some groups that should lie close together.
    pub(super) LinkId
}

/// The groups from the bottom up.
pub(super) type Arrangement = Vec<GroupId>;

/// The cells that each event touches, and those of each place invariant.
pub(super) struct Footprints {
    events: Vec<Vec<CellId>>,
    invariants: Vec<Vec<CellId>>,
}

/// A hypergraph of groups.
pub(super) struct Graph {
    /// In the order of their declaration.
    pub groups: IdVec<GroupId, Vec<CellId>>,
    /// Each has at least two, and no two have the same.
    pub members: IdVec<LinkId, Vec<GroupId>>,
    pub weights: IdVec<LinkId, i64>,
    pub links: Lists<GroupId, LinkId>,
}

impl Footprints {
    pub fn new(model: &Model, cells: &Cells, control: &Control) -> Result<Self, Cutoff> {
        let (levels, mut terms) = (Levels::new(&single_cells(cells), cells), Terms::default());
        let events = Translator { model, cells, levels: &levels, terms: &mut terms, control }.events()?;
        let touched = |&event: &TermId| control.check().map(|()| cells_in(&terms, event));
        let cell = |place: VarId| cells.at(place, 0);
        let invariants = model.facts.dependencies.iter().map(|equation| {
            equation.terms.iter().map(|&(_, place)| cell(place)).chain([cell(equation.variable)]).collect()
        });
        let units = model.facts.units.iter().map(|unit| unit.iter().copied().map(cell).collect());
        let events = events.steps.iter().map(touched).collect::<Result<_, _>>()?;
        Ok(Self { events, invariants: invariants.chain(units).collect() })
    }

    pub fn size(&self) -> usize {
        self.events.iter().map(Vec::len).sum()
    }
}

fn cells_in(terms: &Terms, event: TermId) -> Vec<CellId> {
    let (mut cells, mut seen, mut open) = (Vec::new(), HashSet::default(), vec![event]);
    while let Some(term) = open.pop() {
        let operands = match terms.shape(term) {
            Shape::Constant(_) | Shape::Nothing => continue,
            Shape::Cell(cell) => {
                cells.push(cell);
                continue;
            }
            Shape::Write(cell, value) => {
                cells.push(cell);
                [value; 3]
            }
            Shape::Unary(_, operand) => [operand; 3],
            Shape::Binary(_, left, right) | Shape::Chain(_, left, right) => [left, right, right],
            Shape::Choice(condition, then, otherwise) => [condition, then, otherwise],
        };
        open.extend(operands.into_iter().filter(|&operand| seen.insert(operand)));
    }
    cells
}

/// A group for each cell.
pub(super) fn single_cells(cells: &Cells) -> Order {
    cells.varying().map(|cell| vec![cell]).collect()
}

/// A group for each unit of a net, with the places that follow from that unit alone, and one for each other place.
pub(super) fn units(model: &Model, cells: &Cells) -> Order {
    let mut leaders = HashMap::default();
    for unit in &model.facts.units {
        leaders.extend(unit.iter().map(|&place| (cells.at(place, 0), cells.at(unit[0], 0))));
    }
    for equation in &model.facts.dependencies {
        let mut of_terms = equation.terms.iter().map(|&(_, place)| cells.at(place, 0));
        let leader_of = |cell| leaders.get(&cell).copied();
        let first =
            of_terms.next().and_then(leader_of).filter(|&first| of_terms.all(|cell| leader_of(cell) == Some(first)));
        leaders.extend(first.map(|leader| (cells.at(equation.variable, 0), leader)));
    }
    let mut groups = IndexMap::<CellId, Vec<CellId>>::default();
    cells.varying().for_each(|cell| groups.entry(*leaders.get(&cell).unwrap_or(&cell)).or_default().push(cell));
    groups.into_values().collect()
}

impl Graph {
    /// An invariant pulls as hard as `invariant_weight` events do.
    pub fn new(groups: &Order, footprints: &Footprints, invariant_weight: i64) -> Self {
        let groups = IdVec::<GroupId, _>::from(groups.clone());
        let group_of: HashMap<CellId, GroupId> =
            groups.entries().flat_map(|(id, cells)| cells.iter().map(move |&cell| (cell, id))).collect();
        let events = footprints.events.iter().map(|cells| (cells, 1));
        let invariants = footprints.invariants.iter().map(|cells| (cells, invariant_weight));
        let mut links = IndexMap::<Vec<GroupId>, i64>::default();
        for (cells, weight) in events.chain(invariants).filter(|&(_, weight)| weight > 0) {
            let mut members = Vec::from_iter(cells.iter().filter_map(|cell| group_of.get(cell).copied()));
            members.sort_unstable();
            members.dedup();
            if members.len() > 1 {
                let known = links.entry(members).or_default();
                *known = weight.max(*known);
            }
        }
        let (weights, members) = (links.values().copied().collect(), IdVec::<LinkId, _>::from_iter(links.into_keys()));
        let pins =
            Vec::from_iter(members.entries().flat_map(|(link, own)| own.iter().map(move |&group| (group, link))));
        Self { links: Lists::group(groups.len(), pins.into_iter()), groups, members, weights }
    }

    /// The number of memberships.
    pub fn size(&self) -> usize {
        self.members.iter().map(Vec::len).sum()
    }

    /// The lowest and the highest position of each link.
    pub fn spans(&self, arrangement: &Arrangement) -> IdVec<LinkId, (usize, usize)> {
        let positions = positions(arrangement);
        let widen =
            |(low, high): (usize, usize), &group: &GroupId| (low.min(positions[group]), high.max(positions[group]));
        self.members.iter().map(|own| own.iter().fold((usize::MAX, 0), widen)).collect()
    }

    /// The weighted sum of the lengths of all links. The lower it is, the less a diagram has to remember at each level.
    pub fn total_span(&self, arrangement: &Arrangement) -> i64 {
        let spans = self.spans(arrangement);
        spans.entries().map(|(link, &(low, high))| self.weights[link] * (high - low) as i64).sum()
    }

    /// `arrangement` or its mirror image, whichever has the events start lower. Saturation does most there.
    pub fn upright(&self, mut arrangement: Arrangement) -> Arrangement {
        let spans = self.spans(&arrangement);
        let (tops, mirrored) = spans
            .iter()
            .fold((0, 0), |(tops, mirrored), &(low, high)| (tops + high, mirrored + arrangement.len() - 1 - low));
        if mirrored < tops {
            arrangement.reverse();
        }
        arrangement
    }

    pub fn order(&self, arrangement: &Arrangement) -> Order {
        arrangement.iter().map(|&group| self.groups[group].clone()).collect()
    }
}

pub(super) fn positions(arrangement: &Arrangement) -> IdVec<GroupId, usize> {
    let mut positions = vec![0; arrangement.len()];
    arrangement.iter().enumerate().for_each(|(position, group)| positions[group.index()] = position);
    positions.into()
}
