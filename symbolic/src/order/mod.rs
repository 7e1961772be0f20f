//! Orders of the cells of a model, which matter more than all else to the size of its diagrams.
//!
//! No heuristic is best on most models, and no metric tells reliably which one is. So the total span only picks among
//! the results of one recipe, and the [race](crate::race) decides between the recipes.

mod colours;
mod force;
mod graph;
mod sifting;
mod sloan;

use foldhash::HashSet;
use spelunk_ir::Model;
use spelunk_runtime::{Control, Cutoff};

use self::graph::{Arrangement, Footprints, Graph};
use crate::cells::Cells;
use crate::levels::Order;

/// The visits to memberships that polishing one arrangement takes at most, which are some hundredths of a second.
const POLISH: usize = 6 << 20;
/// Where invariants count, each weighs as much as so many events.
const INVARIANT_WEIGHT: i64 = 4;
/// Units are worth orders of their own if they leave at most so many levels in a hundred.
const MOST_UNITS: usize = 90;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grouping {
    Units,
    Cells,
}

#[derive(Clone, Copy, Debug)]
enum Recipe {
    /// As the author has written the model down.
    Declared,
    /// By the first and by the last component of the colours.
    Colours,
    /// With so much weight on the front.
    Sloan(i64),
    /// The best that FORCE and sifting make of all those, with this weight on invariants.
    Polished(i64),
}

/// Those that win most often come first.
const RECIPES: [(Grouping, Recipe); 11] = [
    (Grouping::Units, Recipe::Polished(0)),
    (Grouping::Units, Recipe::Declared),
    (Grouping::Cells, Recipe::Declared),
    (Grouping::Cells, Recipe::Polished(0)),
    (Grouping::Cells, Recipe::Polished(INVARIANT_WEIGHT)),
    (Grouping::Units, Recipe::Sloan(2)),
    (Grouping::Cells, Recipe::Sloan(2)),
    (Grouping::Cells, Recipe::Colours),
    (Grouping::Units, Recipe::Colours),
    (Grouping::Units, Recipe::Polished(INVARIANT_WEIGHT)),
    (Grouping::Cells, Recipe::Sloan(16)),
];

/// Makes the orders of one model.
pub(crate) struct Orders<'a> {
    model: &'a Model,
    cells: &'a Cells,
    control: &'a Control,
    footprints: Footprints,
}

impl<'a> Orders<'a> {
    pub fn new(model: &'a Model, cells: &'a Cells, control: &'a Control) -> Result<Self, Cutoff> {
        Ok(Self { model, cells, control, footprints: Footprints::new(model, cells, control)? })
    }

    /// The memberships of cells in events, which the least work on any order is proportional to.
    pub fn size(&self) -> usize {
        self.footprints.size()
    }

    /// Distinct orders, each of which is made when it is asked for. There is at least one, unless the run has ended.
    pub fn all(&self) -> impl Iterator<Item = Order> {
        let (units, singles) = (graph::units(self.model, self.cells), graph::single_cells(self.cells));
        let has_units = units.len() * 100 <= singles.len() * MOST_UNITS;
        let recipes = RECIPES.into_iter().filter(move |&(grouping, _)| has_units || grouping == Grouping::Cells);
        let mut seen = HashSet::default();
        recipes
            .take_while(|_| self.control.check().is_ok())
            .flat_map(move |(grouping, recipe)| {
                self.follow(recipe, if grouping == Grouping::Units { &units } else { &singles })
            })
            .filter(move |order| seen.insert(order.clone()))
    }

    /// Saturation can take far longer on the mirror image of an order, so most come in both directions.
    fn follow(&self, recipe: Recipe, groups: &Order) -> Vec<Order> {
        let graph = Graph::new(groups, &self.footprints, 0);
        let directions = if let Recipe::Sloan(_) = recipe { 1 } else { 2 };
        let both_ways = |arrangement| {
            let upright = graph.order(&graph.upright(arrangement));
            let mirrored = upright.iter().rev().cloned().collect();
            [upright, mirrored].into_iter().take(directions)
        };
        self.arrange(recipe, &graph).into_iter().flat_map(both_ways).collect()
    }

    fn arrange(&self, recipe: Recipe, graph: &Graph) -> Vec<Arrangement> {
        match recipe {
            Recipe::Declared => vec![graph.groups.ids().collect()],
            Recipe::Colours => Vec::from_iter(
                [false, true].iter().flat_map(|&last| colours::by_colour(self.model, self.cells, graph, last)),
            ),
            Recipe::Sloan(front_weight) => vec![sloan::sloan(graph, front_weight)],
            Recipe::Polished(invariant_weight) => {
                let weighted = Graph::new(&graph.groups.to_vec(), &self.footprints, invariant_weight);
                let seeds = [Recipe::Declared, Recipe::Sloan(2), Recipe::Sloan(16), Recipe::Colours];
                let seeds = seeds.into_iter().flat_map(|seed| self.arrange(seed, graph));
                let polish = |seed| sifting::sift(&weighted, force::force(&weighted, seed, POLISH), POLISH);
                let polished = seeds.take_while(|_| self.control.check().is_ok()).map(polish);
                Vec::from_iter(polished.min_by_key(|arrangement| weighted.total_span(arrangement)))
            }
        }
    }
}
