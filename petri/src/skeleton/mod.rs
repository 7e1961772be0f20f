//! The skeleton of a coloured net: the same net with the colours of its tokens forgotten (Vautherin, 1987).
//!
//! Every run of the coloured net is one of the skeleton, so what the skeleton cannot reach, it cannot either. The
//! converse is false, and so a deadlock of one says nothing about the other.

mod cardinalities;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use spelunk_ir::{BinaryOp, Command, Expr, Firing, IdVec, MAX_TOKENS, Model, Range, Source, Transfer, UnaryOp, VarId};

use self::cardinalities::Counter;
use crate::lower::counter;
use crate::{Net, Place, facts};

/// A net that counts the tokens of each coloured place.
#[derive(Clone, Debug)]
pub struct Skeleton {
    /// A place for each coloured place, but for those in which a folded transition moves a varying number of tokens.
    /// A command for each way in which a transition moves tokens.
    pub model: Model,
    /// The place that counts each variable of the coloured model.
    places: IdVec<VarId, Option<VarId>>,
    /// The number of elements of each variable of the coloured model, and of the elements that each place counts.
    lengths: IdVec<VarId, usize>,
    widths: IdVec<VarId, usize>,
}

/// The skeleton of a coloured net, folded or unfolded, or `None` for any other model.
pub fn skeleton(model: &Model) -> Option<Skeleton> {
    let colouring = model.colouring.as_ref().filter(|_| model.is_net() && model.property.is_none())?;
    let mut owners: IdVec<VarId, VarId> = vec![VarId(0); model.variables.len()].into();
    let mut totals: IdVec<VarId, Option<i64>> = IdVec::default();
    for place in &colouring.places {
        let tokens = place.parts.iter().flat_map(|&(_, part)| &model.variables[part].initial);
        let id = totals.push(Some(tokens.copied().fold(0, i64::saturating_add)).filter(|&total| total <= MAX_TOKENS));
        place.parts.iter().for_each(|&(_, part)| owners[part] = id);
    }

    let analyses = model.analyses();
    let (mut cardinalities, mut steps) = (Counter::new(&owners), Vec::new());
    for transition in &colouring.transitions {
        let mut seen = HashSet::default();
        for id in transition.plain().commands() {
            let command = &model.commands[id];
            if analyses.firing(id).is_some_and(|firing| firing.as_transfer().is_none()) {
                // Adding up colours says nothing about an inhibitor or a reset.
                return None;
            }
            let (arcs, varying) = cardinalities.of(command, analyses.firing(id))?;
            varying.into_iter().for_each(|place| totals[place] = None);
            if seen.insert(Vec::from_iter(arcs.iter().map(|arc| (arc.variable, arc.needs, arc.adds)))) {
                steps.push((&transition.name, command.line, arcs));
            }
        }
    }

    let mut net = Model { source: Source { name: model.source.name.clone(), ..Source::default() }, ..Model::default() };
    let number = |(place, total): (&spelunk_ir::ColouredPlace, &Option<i64>)| {
        Some(net.variables.push(counter(place.name.clone(), (*total)?)))
    };
    let numbers: IdVec<VarId, Option<VarId>> = colouring.places.iter().zip(totals.iter()).map(number).collect();
    let mut firings = Vec::new();
    for (label, line, mut changes) in steps {
        changes.retain_mut(|arc| numbers[arc.variable].map(|place| arc.variable = place).is_some());
        let firing = Firing::from(Transfer { changes });
        let (guard, effect) = (firing.guard(), firing.effect());
        net.commands.push(Command { label: label.clone(), line, guard, effect, ..Command::default() });
        firings.push(firing);
    }
    let places = net.variables.iter().map(|place| Place { initial: place.initial[0], ..Place::default() }).collect();
    net.facts = facts::find_quickly(&Net { places, ..Net::default() }, &firings, &|| true);
    spelunk_ir::verify(&net).ok()?;
    Some(Skeleton::new(net, model, owners.iter().map(|&owner| numbers[owner]).collect()))
}

impl Skeleton {
    fn new(model: Model, coloured: &Model, places: IdVec<VarId, Option<VarId>>) -> Self {
        let lengths: IdVec<VarId, usize> = coloured.variables.iter().map(|variable| variable.initial.len()).collect();
        let mut widths: IdVec<VarId, usize> = vec![0; model.variables.len()].into();
        places
            .iter()
            .zip(lengths.iter())
            .for_each(|(place, length)| place.iter().for_each(|&place| widths[place] += length));
        Self { model, places, lengths, widths }
    }

    /// A condition that holds in the skeleton's marking whenever `goal` holds in the coloured one, or `None` if only
    /// `true` is known to.
    pub fn over(&self, goal: &Expr) -> Option<Expr> {
        self.implied(goal, true)
    }

    /// What has the same value in the skeleton's marking as `value` has in the coloured one, if that depends only on
    /// the tokens of whole places. Its greatest value in the skeleton is an upper bound.
    pub fn value(&self, value: &Expr) -> Option<Expr> {
        match value {
            Expr::Var(_) | Expr::Element(..) | Expr::Sum(_) => self.sum(value),
            &Expr::Total(array) => {
                self.places[array].filter(|&place| self.widths[place] == self.lengths[array]).map(Expr::Var)
            }
            Expr::Lookup(..) | Expr::Temp(_) | Expr::Deadlock | Expr::Exists(..) => None,
            // These could fault in a marking that only the skeleton reaches.
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => None,
            _ => {
                let mut operands =
                    value.operands().map(|operand| self.value(operand)).collect::<Option<Vec<_>>>()?.into_iter();
                Some(value.map_operands(|_| operands.next().expect("there is one for each")))
            }
        }
    }

    /// What follows in the skeleton from `condition` having the given truth.
    fn implied(&self, condition: &Expr, truth: bool) -> Option<Expr> {
        match (condition, truth) {
            (Expr::Unary(UnaryOp::Not, operand), _) => self.implied(operand, !truth),
            (Expr::And(operands), true) | (Expr::Or(operands), false) => {
                let mut parts = distinct(operands.iter().filter_map(|operand| self.implied(operand, truth)));
                parts.extend(self.joint_needs(operands).into_iter().filter(|_| truth));
                (!parts.is_empty()).then_some(Expr::And(parts))
            }
            (Expr::And(operands), false) | (Expr::Or(operands), true) => {
                let parts: Vec<Expr> =
                    operands.iter().map(|operand| self.implied(operand, truth)).collect::<Option<_>>()?;
                Some(Expr::Or(distinct(parts.into_iter())))
            }
            (Expr::Exists(_, _, operand), true) => self.implied(operand, true),
            (_, true) => self.value(condition).or_else(|| {
                let (variable, _, least) = need(condition)?;
                Some(Expr::with_constant(BinaryOp::Ge, self.places[variable]?, least))
            }),
            (_, false) => Some(Expr::unary(UnaryOp::Not, self.value(condition)?)),
        }
    }

    /// What `conjuncts` need of several known colours of a place together.
    fn joint_needs(&self, conjuncts: &[Expr]) -> Vec<Expr> {
        let mut needs: BTreeMap<VarId, BTreeMap<(VarId, i64), i64>> = BTreeMap::new();
        for (variable, element, least) in conjuncts.iter().filter_map(need) {
            if let (Some(place), Some(element)) = (self.places[variable], element) {
                needs.entry(place).or_default().insert((variable, element), least);
            }
        }
        let several = needs.into_iter().filter(|(_, colours)| colours.len() > 1);
        let total = |colours: BTreeMap<_, i64>| colours.into_values().fold(0, i64::saturating_add);
        several.map(|(place, colours)| Expr::with_constant(BinaryOp::Ge, place, total(colours))).collect()
    }

    fn sum(&self, sum: &Expr) -> Option<Expr> {
        let mut counts: BTreeMap<VarId, HashMap<(VarId, i64), usize>> = BTreeMap::new();
        let (mut terms, mut pending) = (Vec::new(), vec![sum]);
        while let Some(term) = pending.pop() {
            match (term, cell(term)) {
                (Expr::Sum(inner), _) => pending.extend(inner),
                (_, Some((variable, element))) => {
                    let element = element.filter(|&index| (0..self.lengths[variable] as i64).contains(&index))?;
                    *counts.entry(self.places[variable]?).or_default().entry((variable, element)).or_default() += 1;
                }
                _ => terms.push(self.value(term)?),
            }
        }
        for (place, colours) in counts {
            let times = *colours.values().next()?;
            if colours.len() < self.widths[place] || colours.values().any(|&count| count != times) {
                return None;
            }
            terms.extend(std::iter::repeat_n(Expr::Var(place), times));
        }
        Some(if terms.len() == 1 { terms.remove(0) } else { Expr::Sum(terms) })
    }
}

fn distinct(parts: impl Iterator<Item = Expr>) -> Vec<Expr> {
    let mut seen = HashSet::default();
    parts.filter(|part| seen.insert(part.clone())).collect()
}

/// The variable that `expr` reads, if it is a counter, and the element if that is known.
fn cell(expr: &Expr) -> Option<(VarId, Option<i64>)> {
    match expr {
        Expr::Var(variable) => Some((*variable, Some(0))),
        Expr::Element(array, index) => {
            Some((*array, if let Expr::Const(index) = **index { Some(index) } else { None }))
        }
        _ => None,
    }
}

/// The [`cell`] in which `conjunct` needs tokens, and how many at least.
fn need(conjunct: &Expr) -> Option<(VarId, Option<i64>, i64)> {
    let Expr::Binary(BinaryOp::Ge, held, wanted) = conjunct else { return None };
    let (variable, element) = cell(held)?;
    Some((variable, element, range(wanted).min)).filter(|need| need.2 > 0)
}

fn range(expr: &Expr) -> Range {
    match expr {
        Expr::Const(value) => Range::single(*value),
        Expr::And(_) | Expr::Or(_) => Range::new(0, 1),
        Expr::Binary(op, left, right) => op.range(range(left), range(right)),
        Expr::Sum(terms) => terms.iter().fold(Range::single(0), |sum, term| BinaryOp::Add.range(sum, range(term))),
        _ => Range::ALL,
    }
}
