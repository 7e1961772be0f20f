//! Counting by equations: a net is reduced, the markings of its residue get a diagram, and each of those weighs as many
//! markings of the original as solve the equations. A net that reduces to nothing takes no time, whatever its tokens.

mod reduction;
mod redundancy;
mod series;
mod weights;

use num_bigint::BigUint;
use spelunk_base::{Id, IdVec};
use spelunk_ir::analyses::NetView;
use spelunk_ir::{Model, Range, Transfer, VarId};
use spelunk_runtime::{Control, Cutoff};

use self::reduction::{Equation, Node, Reduction};
use self::redundancy::Redundancy;
use self::series::ANY;
use self::weights::{Region, Weights};
use crate::Figure;
use crate::space::Space;

/// With fewer tokens in each place, a diagram does as well without equations.
const LEAST_TOKENS: i64 = 3;
/// The rules take quadratic time at worst, and a series has a coefficient for each token that an arc asks for.
const MOST_PLACES: usize = 4096;
const HEAVIEST_ARC: i64 = 256;
/// Deadlocks are counted case by case, and left to other means beyond so many cases.
const MOST_CASES: usize = 1 << 10;

/// A net, reduced with its equations.
pub(crate) struct Equations {
    /// Without its redundant places.
    net: NetView,
    redundant: Vec<Redundancy>,
    reduction: Reduction,
}

impl Equations {
    /// Those of `model`, if it is a net with ordinary arcs for which they are worth having.
    pub fn new(model: &Model, control: &Control) -> Option<Self> {
        let net = model.analyses().net()?;
        let is_light = |transfer: &Transfer| transfer.changes.iter().all(|change| change.needs <= HEAVIEST_ARC);
        let suits = net.initial.len() <= MOST_PLACES
            && net.initial.iter().any(|&tokens| tokens >= LEAST_TOKENS)
            && net.firings.iter().all(|firing| firing.as_transfer().is_some_and(is_light));
        let reduced = |net: NetView, redundant| Self {
            reduction: Reduction::new(&net, || control.check().is_ok()),
            net,
            redundant,
        };
        let (mut best, mut rest) = (suits.then(|| reduced(net.clone(), Vec::new()))?, net);
        let redundant = redundancy::remove(&mut rest);
        // Each redundant place costs a pass over the diagram, so they only go if that lets more places merge.
        if !redundant.is_empty()
            && let other = reduced(rest, redundant)
            && other.reduction.sums() > best.reduction.sums()
        {
            best = other;
        }
        (best.reduction.equations.len() > best.net.initial.len()).then_some(best)
    }

    #[cfg(test)]
    pub fn has_redundant_places(&self) -> bool {
        !self.redundant.is_empty()
    }

    pub fn residue(&self) -> Model {
        spelunk_petri::lower(&self.reduction.residue())
    }

    /// A figure of the original net, from the `space` of the residue. Only the deadlocks may be missing.
    pub fn figure(&self, space: &mut Space<'_>, figure: Figure) -> Result<Option<BigUint>, Cutoff> {
        let mut weights = Weights::new(&self.reduction, &mut space.engine)?;
        match figure {
            Figure::States => weigh(space, &mut weights, &[Region::new()]).map(Some),
            Figure::Transitions => weigh(space, &mut weights, &self.guards()).map(Some),
            Figure::Deadlocks => self.deadlocks(space, &mut weights),
            Figure::MaxTokenInPlace => Ok(Some(self.fullest_place(space)?.unsigned_abs().into())),
            Figure::MaxTokenPerMarking => Ok(Some(self.greatest(space, |_| true)?.unsigned_abs().into())),
        }
    }

    /// Where each transition of the original net is enabled.
    fn guards(&self) -> Vec<Region> {
        let guard = |transfer: &Transfer| {
            let tested = transfer.changes.iter().filter(|change| change.needs > 0);
            tested.map(|change| (change.variable.into(), Range::new(change.needs, ANY.max))).collect()
        };
        self.net.firings.iter().map(|firing| guard(&firing.transfer)).collect()
    }

    /// The most tokens in one place.
    fn fullest_place(&self, space: &mut Space<'_>) -> Result<i128, Cutoff> {
        // For each node, how many tokens one place below it can have beyond its own.
        let mut leads = IdVec::<Node, i128>::default();
        for &equation in self.reduction.equations.iter() {
            leads.push(match equation {
                Equation::Original => 0,
                Equation::Sum(one, other) => leads[one].max(leads[other]),
                Equation::Twins(kept, twin, surplus) => leads[kept].max(leads[twin] + i128::from(surplus)),
            });
        }
        let peaks = space.engine.peaks(&space.layers)?;
        let of_roots = self.reduction.roots().zip(peaks.iter()).map(|(root, &peak)| leads[root] + i128::from(peak));
        self.redundant.iter().try_fold(of_roots.max().unwrap_or(0), |most, redundancy| {
            Ok(most.max(self.greatest(space, |place| place == redundancy.place)?))
        })
    }

    /// The most tokens that the places which `count` have together.
    fn greatest(&self, space: &mut Space<'_>, counts: impl Fn(VarId) -> bool) -> Result<i128, Cutoff> {
        let (mut factors, mut constant) = (Vec::from_iter(self.net.initial.ids().map(|id| counts(id).into())), 0);
        for Redundancy { place, cover, lead } in &self.redundant {
            let factor: i128 = std::mem::take(&mut factors[place.index()]);
            cover.iter().for_each(|other| factors[other.index()] += factor);
            constant += factor * i128::from(*lead);
        }
        // The tokens of a merged place go where they count most.
        for &equation in self.reduction.equations.iter().skip(factors.len()) {
            factors.push(match equation {
                Equation::Original => unreachable!("the places of the original net come first"),
                Equation::Sum(one, other) => factors[one.index()].max(factors[other.index()]),
                Equation::Twins(kept, twin, surplus) => {
                    constant += factors[twin.index()] * i128::from(surplus);
                    factors[kept.index()] + factors[twin.index()]
                }
            });
        }
        let of_roots = Vec::from_iter(self.reduction.roots().map(|root| factors[root.index()]));
        Ok(constant + space.engine.heaviest(&space.layers, |cell| of_roots[cell.index()])?)
    }

    /// Splits the markings into regions that lie wholly inside or outside each guard, and drops those that are empty.
    fn deadlocks(&self, space: &mut Space<'_>, weights: &mut Weights<'_>) -> Result<Option<BigUint>, Cutoff> {
        let (guards, mut open, mut total, mut cases) = (self.guards(), vec![Region::new()], BigUint::ZERO, 0);
        while let Some(region) = open.pop() {
            space.engine.spend(guards.len())?;
            let escapes = guards.iter().filter_map(|guard| escapes(&region, guard)).min_by_key(Vec::len);
            if escapes.as_ref().is_none_or(|escapes| escapes.len() > 1) {
                cases += 1;
                match weigh(space, weights, std::slice::from_ref(&region))? {
                    _ if cases > MOST_CASES => return Ok(None),
                    markings if escapes.is_none() => total += markings,
                    markings if markings == BigUint::ZERO => continue,
                    _ => {}
                }
            }
            let mut rest = region;
            for (place, needs) in escapes.into_iter().flatten() {
                let (Range { min, max }, mut lacking) = (rest.get(&place).copied().unwrap_or(ANY), rest.clone());
                lacking.insert(place, Range::new(min, needs - 1));
                open.push(lacking);
                rest.insert(place, Range::new(needs, max));
            }
        }
        Ok(Some(total))
    }
}

/// The places that may lack tokens for `guard` within `region`, with what they need, unless one surely does.
fn escapes(region: &Region, guard: &Region) -> Option<Vec<(Node, i64)>> {
    let range = |place| region.get(place).copied().unwrap_or(ANY);
    let open = guard.iter().filter(|&(place, needed)| range(place).min < needed.min);
    open.map(|(place, needed)| (range(place).max >= needed.min).then_some((*place, needed.min))).collect()
}

/// The reachable markings of the original net in each of `regions`, added up.
fn weigh(space: &mut Space<'_>, weights: &mut Weights<'_>, regions: &[Region]) -> Result<BigUint, Cutoff> {
    let starts =
        regions.iter().map(|region| weights.start(region, &mut space.engine)).collect::<Result<Vec<_>, _>>()?;
    space.engine.weigh(space.reachable.node(), weights, starts)
}
