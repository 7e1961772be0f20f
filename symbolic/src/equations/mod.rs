//! Counting by equations: a net is reduced, the markings of its residue get a diagram, and each of those weighs as many
//! markings of the original as solve the equations. A net that reduces to nothing takes no time, whatever its tokens.

mod reduction;
mod series;
mod weights;

use num_bigint::BigUint;
use spelunk_base::{Id, IdVec};
use spelunk_ir::analyses::NetView;
use spelunk_ir::{Model, Range, Transfer};
use spelunk_runtime::{Control, Cutoff};

use self::reduction::{Equation, Node, Reduction};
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
    net: NetView,
    reduction: Reduction,
}

/// What the places below a node hold at most, if the node has `m` tokens.
#[derive(Clone, Copy)]
struct Fullest {
    /// One of them has `m + in_place`.
    in_place: i128,
    /// Together they have `m * factor + constant`.
    factor: i128,
    constant: i128,
}

impl Equations {
    /// Those of `model`, if it is a net with ordinary arcs for which they are worth having.
    pub fn new(model: &Model, control: &Control) -> Option<Self> {
        let net = model.analyses().net().filter(|_| model.property.is_none())?;
        let is_light = |transfer: &Transfer| transfer.changes.iter().all(|change| change.needs <= HEAVIEST_ARC);
        let suits = net.initial.len() <= MOST_PLACES
            && net.initial.iter().any(|&tokens| tokens >= LEAST_TOKENS)
            && net.firings.iter().all(|firing| firing.as_transfer().is_some_and(is_light));
        let reduction = suits.then(|| Reduction::new(&net, || control.check().is_ok()))?;
        (reduction.equations.len() > net.initial.len()).then_some(Self { net, reduction })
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
            Figure::MaxTokenInPlace => {
                let peaks = space.engine.peaks(&space.layers)?;
                let most =
                    self.fullest().iter().zip(peaks.iter()).map(|(root, &peak)| root.in_place + i128::from(peak)).max();
                Ok(Some(most.unwrap_or(0).unsigned_abs().into()))
            }
            Figure::MaxTokenPerMarking => {
                let roots = self.fullest();
                let varying = space.engine.heaviest(&space.layers, |cell| roots[cell.index()].factor)?;
                Ok(Some((varying + roots.iter().map(|root| root.constant).sum::<i128>()).unsigned_abs().into()))
            }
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

    /// For each root.
    fn fullest(&self) -> Vec<Fullest> {
        let mut all = IdVec::<Node, Fullest>::default();
        for &equation in self.reduction.equations.iter() {
            all.push(match equation {
                Equation::Original => Fullest { in_place: 0, factor: 1, constant: 0 },
                Equation::Sum(one, other) => Fullest {
                    in_place: all[one].in_place.max(all[other].in_place),
                    factor: all[one].factor.max(all[other].factor),
                    constant: all[one].constant + all[other].constant,
                },
                Equation::Twins(kept, twin, surplus) => Fullest {
                    in_place: all[kept].in_place.max(all[twin].in_place + i128::from(surplus)),
                    factor: all[kept].factor + all[twin].factor,
                    constant: all[kept].constant + all[twin].constant + all[twin].factor * i128::from(surplus),
                },
            });
        }
        self.reduction.roots().map(|root| all[root]).collect()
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
