//! The symmetries of a model: permutations of its cells that map steps to steps and leave the initial state as it is.
//!
//! There are three sources. A front end vouches for its symmetric types. The colours of a coloured net are tried out,
//! two at a time. In any other net, automorphisms are searched for. Of a net's, each generator is verified. Where some
//! conditions have to be kept too, the group is cut down to what maps each of them to itself.

mod automorphisms;
mod chain;
mod forms;
mod interchange;
mod net;
mod rows;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::chain::{Chain, Level};
use self::forms::Forms;
pub use self::interchange::{Class, Holding, Interchange, Point, Site};
use self::net::Net;
use crate::{Expr, Model, Range};

/// A group with more than the identity. Cells are numbered as in a [`State`](crate::semantics::State).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Group {
    /// All permutations within some classes of values.
    Interchange(Interchange),
    /// Any group on the places of a net.
    Chain(Chain),
}

/// An element of a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permutation {
    /// Where the value of each cell goes.
    pub cells: Vec<u32>,
    /// For the cells that hold symmetric values: those values, and what becomes of each.
    values: BTreeMap<u32, (Range, Arc<[i64]>)>,
}

/// How much a search for a group may cost. When that is spent, it gives the subgroup that it is sure of.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// In steps of a few nanoseconds.
    work: u64,
    goes_on: &'a dyn Fn() -> bool,
}

impl<'a> Effort<'a> {
    /// Some tenths of a second, or less if `goes_on` says so.
    pub fn thorough(goes_on: &'a dyn Fn() -> bool) -> Self {
        Self { work: 1 << 26, goes_on }
    }

    /// Some hundredths of a second.
    pub fn slight() -> Self {
        Self { work: 1 << 22, goes_on: &|| true }
    }

    /// Whether there is so much left.
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_sub(work as u64);
        self.work > 0 && (self.goes_on)()
    }
}

impl Group {
    /// The largest group that is found with `effort` for a verified model, and that maps each of `kept` to itself.
    pub fn of(model: &Model, kept: &[&Expr], effort: Effort<'_>) -> Option<Self> {
        if !model.is_net() {
            let (types, mut forms) = (Interchange::of_types(model)?, Forms::new(model, kept)?);
            let is_kept =
                |permutation: &Permutation| permutation.keeps_declarations(model) && forms.are_kept_by(permutation);
            return types.restricted(effort, is_kept).map(Self::Interchange);
        }
        let (net, mut forms) = (Net::new(model)?, Forms::new(model, kept)?);
        let colours = Interchange::of_colours(model);
        let colours =
            colours.and_then(|it| it.restricted(effort, |it| net.is_kept_by(&it.cells) && forms.are_kept_by(it)));
        colours.map(Self::Interchange).or_else(|| Self::of_automorphisms(model, &net, &mut forms, effort))
    }

    fn of_automorphisms(model: &Model, net: &Net, forms: &mut Forms<'_>, effort: Effort<'_>) -> Option<Self> {
        let graph = automorphisms::Graph::new(net, forms);
        let mut is_kept =
            |cells: &[u32]| net.is_kept_by(cells) && forms.are_kept_by(&Permutation::of_cells(cells.to_vec()));
        let levels = automorphisms::search(&graph, effort, &mut is_kept);
        let generators = Vec::from_iter(levels.iter().flat_map(|level| &level.generators).map(Vec::as_slice));
        let rows = rows::interchangeable(model, &generators, &mut is_kept).map(Self::Interchange);
        let chain = Chain::new(&levels).map(Self::Chain);
        // Of two that are equally large, rows are the quicker to use.
        chain.into_iter().chain(rows).max_by(|first, second| first.log_order().total_cmp(&second.log_order()))
    }

    /// Numbers whose product is how many elements it has.
    pub fn order(&self) -> Vec<u64> {
        match self {
            Self::Interchange(group) => group.classes.iter().flat_map(|class| 2..=class.points.len() as u64).collect(),
            Self::Chain(group) => group.levels.iter().map(|level| level.transversal.len() as u64).collect(),
        }
    }

    fn log_order(&self) -> f32 {
        self.order().iter().map(|&factor| (factor as f64).ln()).sum::<f64>() as f32
    }

    /// Elements of which all others are products.
    pub fn generators(&self) -> Vec<Permutation> {
        match self {
            Self::Interchange(group) => group.generators(),
            Self::Chain(group) => group.generators.iter().cloned().map(Permutation::of_cells).collect(),
        }
    }

    /// All elements, the identity first, if there are at most `most`.
    pub fn elements(&self, most: u64) -> Option<Vec<Permutation>> {
        self.order()
            .iter()
            .try_fold(1u64, |order, &factor| order.checked_mul(factor).filter(|&order| order <= most))?;
        Some(match self {
            Self::Interchange(group) => group.elements(),
            Self::Chain(group) => group.elements().into_iter().map(Permutation::of_cells).collect(),
        })
    }

    /// For each cell, the least one that it can be mapped to.
    pub fn cell_orbits(&self) -> Vec<u32> {
        let generators = Vec::from_iter(self.generators().into_iter().map(|generator| generator.cells));
        orbits(generators[0].len(), &generators)
    }

    /// For each of the [places](Model::places) of a net, and then for each of its [transitions](Model::transitions), the
    /// first that it can be mapped to. What is true of that one is true of it.
    pub fn node_orbits(&self, model: &Model) -> [Vec<u32>; 2] {
        let Some(net) = Net::new(model).filter(|_| model.colouring.is_none()) else {
            return [model.places().len(), model.transitions().len()].map(|count| (0..count as u32).collect());
        };
        let commands = Vec::from_iter(self.generators().iter().map(|generator| net.commands_under(&generator.cells)));
        [self.cell_orbits(), orbits(model.commands.len(), &commands)]
    }
}

impl Permutation {
    fn of_cells(cells: Vec<u32>) -> Self {
        Self { cells, values: BTreeMap::new() }
    }

    /// Whether `cell` holds symmetric values.
    pub fn renames(&self, cell: u32) -> bool {
        self.values.contains_key(&cell)
    }

    /// What becomes of `value` when it leaves `cell`.
    pub fn value(&self, cell: u32, value: i64) -> i64 {
        match self.values.get(&cell) {
            Some((values, images)) if values.contains(value) => images[(value - values.min) as usize],
            _ => value,
        }
    }

    /// Whether it keeps the initial state, and takes each cell to one with the same range.
    fn keeps_declarations(&self, model: &Model) -> bool {
        let cells =
            model.variables.iter().flat_map(|variable| variable.initial.iter().map(|&value| (value, variable.range)));
        let (initial, ranges): (Vec<_>, Vec<_>) = cells.unzip();
        self.apply(&initial) == initial
            && self.cells.iter().zip(&ranges).all(|(&image, range)| ranges[image as usize] == *range)
    }

    /// The image of the values of a state.
    pub fn apply(&self, state: &[i64]) -> Vec<i64> {
        let mut image = vec![0; state.len()];
        (0..).zip(state).for_each(|(cell, &value)| image[self.cells[cell as usize] as usize] = self.value(cell, value));
        image
    }
}

/// For each of `count` things, the least that some chain of `maps`, forwards or backwards, leads to.
fn orbits(count: usize, maps: &[Vec<u32>]) -> Vec<u32> {
    let mut leaders = Vec::from_iter(0..count as u32);
    let find = |leaders: &mut [u32], mut thing: usize| {
        while leaders[thing] as usize != thing {
            leaders[thing] = leaders[leaders[thing] as usize];
            thing = leaders[thing] as usize;
        }
        thing
    };
    for (thing, &image) in maps.iter().flat_map(|map| map.iter().enumerate()) {
        let [first, second] = [thing, image as usize].map(|thing| find(&mut leaders, thing));
        leaders[first.max(second)] = first.min(second) as u32;
    }
    (0..count).map(|thing| find(&mut leaders, thing) as u32).collect()
}
