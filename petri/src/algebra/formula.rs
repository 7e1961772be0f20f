//! Conditions on a marking: linear atoms under conjunctions and disjunctions, without negation.

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{BinaryOp, Expr, Firing, Threshold, UnaryOp, VarId};
use spelunk_solver::Junction;

use super::net::{Marking, Structure};

/// With no more than this in all coefficients and in the constant, a sum cannot wrap in any marking.
const MAX_WEIGHT: i128 = 1 << 19;
const MAX_CONSTANT: i128 = 1 << 59;
/// A gate with more operands stays whole inside one of its kind, so that it is recognised where it comes again.
const MAX_FLATTENED: usize = 16;

/// `Σ coefficient · tokens`, in the order of the places and without zeros.
pub type Sum = Vec<(VarId, i64)>;

/// `sum ≥ least`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub sum: Sum,
    pub least: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Formula {
    Atom(Atom),
    Gate(Junction, Vec<Formula>),
}

/// The sum and the constant that `expr` adds up, if it is linear and cannot wrap.
pub fn linear(expr: &Expr) -> Option<(Sum, i64)> {
    difference(expr, &Expr::Const(0))
}

fn difference(left: &Expr, right: &Expr) -> Option<(Sum, i64)> {
    let (mut sum, mut constant) = (Vec::new(), 0);
    collect(left, 1, &mut sum, &mut constant)?;
    collect(right, -1, &mut sum, &mut constant)?;
    let weight: i128 = sum.iter().map(|term| i128::from(term.1).abs()).sum();
    sum.sort_unstable();
    (weight <= MAX_WEIGHT).then_some(())?;
    sum.dedup_by(|later, first| {
        first.1 += if later.0 == first.0 { later.1 } else { 0 };
        later.0 == first.0
    });
    sum.retain(|term| term.1 != 0);
    (i128::from(constant).abs() <= MAX_CONSTANT).then_some((sum, constant))
}

fn collect(expr: &Expr, factor: i64, sum: &mut Sum, constant: &mut i64) -> Option<()> {
    match expr {
        Expr::Const(value) => *constant = constant.checked_add(factor.checked_mul(*value)?)?,
        Expr::Var(place) => sum.push((*place, factor)),
        Expr::Sum(_) | Expr::Binary(BinaryOp::Add, ..) => {
            expr.operands().try_for_each(|operand| collect(operand, factor, sum, constant))?;
        }
        Expr::Unary(UnaryOp::Negate, operand) => collect(operand, factor.checked_neg()?, sum, constant)?,
        Expr::Binary(BinaryOp::Sub, left, right) => {
            collect(left, factor, sum, constant)?;
            collect(right, factor.checked_neg()?, sum, constant)?;
        }
        Expr::Binary(BinaryOp::Mul, left, right) => match (&**left, &**right) {
            (Expr::Const(by), operand) | (operand, Expr::Const(by)) => {
                collect(operand, factor.checked_mul(*by)?, sum, constant)?;
            }
            _ => return None,
        },
        _ => return None,
    }
    Some(())
}

impl Atom {
    pub fn holds(&self, marking: &Marking) -> bool {
        self.sum.iter().map(|&(place, coefficient)| coefficient * marking[place]).sum::<i64>() >= self.least
    }

    /// The condition before `firing` that makes this one hold after it. `None` if its numbers grow too large.
    pub fn before(&self, firing: &Firing) -> Option<Self> {
        let sum = self.sum.iter().copied().filter(|term| !firing.empties(term.0)).collect();
        let least = i128::from(self.least) - self.gain(firing);
        (least.abs() <= MAX_CONSTANT).then_some(Self { sum, least: least as i64 })
    }

    /// Whether `firing` can make the sum greater.
    pub fn may_rise(&self, firing: &Firing) -> bool {
        self.gain(firing) > 0 || firing.resets.iter().any(|&place| self.coefficient(place) < 0)
    }

    fn gain(&self, firing: &Firing) -> i128 {
        firing
            .transfer
            .changes
            .iter()
            .map(|arc| i128::from(self.coefficient(arc.variable)) * i128::from(arc.adds))
            .sum()
    }

    fn coefficient(&self, place: VarId) -> i64 {
        self.sum.binary_search_by_key(&place, |term| term.0).map_or(0, |index| self.sum[index].1)
    }

    /// Itself, or its negation if not `positive`.
    pub fn under(mut self, positive: bool) -> Self {
        if !positive {
            self.sum.iter_mut().for_each(|term| term.1 = -term.1);
            self.least = 1 - self.least;
        }
        self
    }
}

impl From<Threshold> for Atom {
    fn from(test: Threshold) -> Self {
        let (Threshold::AtLeast(place, least) | Threshold::Below(place, least)) = test;
        let atom = Self { sum: vec![(place, 1)], least: least.max(0) };
        atom.under(matches!(test, Threshold::AtLeast(..)))
    }
}

impl From<Atom> for Formula {
    fn from(atom: Atom) -> Self {
        match atom.least > 0 {
            true if atom.sum.iter().all(|term| term.1 < 0) => Self::FALSE,
            false if atom.sum.iter().all(|term| term.1 > 0) => Self::TRUE,
            _ => Self::Atom(atom),
        }
    }
}

impl Formula {
    pub const TRUE: Self = Self::Gate(Junction::All, Vec::new());
    pub const FALSE: Self = Self::Gate(Junction::Any, Vec::new());

    /// A formula that holds wherever the truth of `expr` is `positive`. It holds nowhere else if all of `expr` is linear.
    pub fn of(expr: &Expr, positive: bool, net: &Structure, meter: &Meter) -> Result<Self, GaveUp> {
        meter.spend(100)?;
        let of = |operand, positive| Self::of(operand, positive, net, meter);
        Ok(match expr {
            Expr::Unary(UnaryOp::Not, operand) => of(operand, !positive)?,
            Expr::And(operands) | Expr::Or(operands) => {
                let junction = if matches!(expr, Expr::And(_)) { Junction::All } else { Junction::Any };
                let parts = operands.iter().map(|operand| of(operand, positive));
                Self::join(junction.under(positive), parts.collect::<Result<Vec<_>, _>>()?)
            }
            Expr::Deadlock => {
                let guard = |firing: &Firing| {
                    meter.spend(60 * firing.transfer.changes.len()).map(|()| Self::guard(firing, !positive))
                };
                Self::join(Junction::All.under(positive), net.firings.iter().map(guard).collect::<Result<Vec<_>, _>>()?)
            }
            Expr::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right) if is_truth(left) && is_truth(right) => {
                let agree = positive == (*op == BinaryOp::Eq);
                let case = |value| Ok(Self::join(Junction::All, [of(left, value)?, of(right, value == agree)?]));
                Self::join(Junction::Any, [case(true)?, case(false)?])
            }
            Expr::Binary(op, left, right) if is_truth(expr) => Self::comparison(*op, left, right, positive),
            _ => Self::comparison(BinaryOp::Ne, expr, &Expr::Const(0), positive),
        })
    }

    fn comparison(op: BinaryOp, left: &Expr, right: &Expr, positive: bool) -> Self {
        // Neither side may wrap on its own.
        let Some((sum, constant)) = linear(left).and_then(|_| difference(left, right)) else { return Self::TRUE };
        let from =
            |least: i64, holds: bool| Self::from(Atom { sum: sum.clone(), least: least - constant }.under(holds));
        match op {
            BinaryOp::Ge | BinaryOp::Lt => from(0, positive == (op == BinaryOp::Ge)),
            BinaryOp::Gt | BinaryOp::Le => from(1, positive == (op == BinaryOp::Gt)),
            _ => {
                let equal = positive == (op == BinaryOp::Eq);
                Self::join(Junction::All.under(equal), [from(0, equal), from(1, !equal)])
            }
        }
    }

    /// That `firing` is enabled, or is not if not `positive`.
    pub fn guard(firing: &Firing, positive: bool) -> Self {
        let test = |test: Threshold| Self::from(Atom::from(test).under(positive));
        let needs = firing.transfer.changes.iter().filter(|arc| arc.needs > 0);
        let needs = needs.map(|arc| test(Threshold::AtLeast(arc.variable, arc.needs)));
        let clauses = firing.clauses.iter().map(|clause| clause.0.iter().copied().map(test));
        let clauses = clauses.map(|tests| Self::join(Junction::Any.under(positive), tests));
        Self::join(Junction::All.under(positive), needs.chain(clauses))
    }

    /// The junction of `parts`, sorted and without constants.
    pub fn join(junction: Junction, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Gate(inner, parts) if inner == junction && parts.len() <= MAX_FLATTENED => flat.extend(parts),
                Self::Gate(_, ref parts) if parts.is_empty() => return part,
                _ => flat.push(part),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        if flat.len() == 1 { flat.remove(0) } else { Self::Gate(junction, flat) }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Atom(atom) => atom.clone().under(false).into(),
            Self::Gate(junction, parts) => Self::join(junction.under(false), parts.iter().map(Self::negated)),
        }
    }

    /// Its operands if it is such a `junction`, and else itself.
    pub fn parts(&self, junction: Junction) -> &[Self] {
        match self {
            Self::Gate(own, parts) if *own == junction => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Its value, given that of each atom.
    pub fn is_true(&self, value: &impl Fn(&Atom) -> bool) -> bool {
        match self {
            Self::Atom(atom) => value(atom),
            Self::Gate(Junction::All, parts) => parts.iter().all(|part| part.is_true(value)),
            Self::Gate(Junction::Any, parts) => parts.iter().any(|part| part.is_true(value)),
        }
    }

    pub fn holds(&self, marking: &Marking) -> bool {
        self.is_true(&|atom| atom.holds(marking))
    }

    /// Adds to `cube` true atoms that together make this true formula so.
    pub fn implicant(&self, value: &impl Fn(&Atom) -> bool, cube: &mut Vec<Atom>) {
        match self {
            Self::Atom(atom) => cube.push(atom.clone()),
            Self::Gate(Junction::All, parts) => parts.iter().for_each(|part| part.implicant(value, cube)),
            Self::Gate(Junction::Any, parts) => {
                let true_parts = parts.iter().filter(|part| part.is_true(value));
                true_parts.min_by_key(|part| part.size()).into_iter().for_each(|part| part.implicant(value, cube));
            }
        }
    }

    pub fn for_each_atom<'a>(&'a self, visit: &mut impl FnMut(&'a Atom)) {
        match self {
            Self::Atom(atom) => visit(atom),
            Self::Gate(_, parts) => parts.iter().for_each(|part| part.for_each_atom(visit)),
        }
    }

    /// The number of its gates and terms.
    pub fn size(&self) -> usize {
        match self {
            Self::Atom(atom) => atom.sum.len(),
            Self::Gate(_, parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
        }
    }
}

/// Whether its form shows that it is 0 or 1.
fn is_truth(expr: &Expr) -> bool {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(
        expr,
        Expr::And(_)
            | Expr::Or(_)
            | Expr::Deadlock
            | Expr::Unary(UnaryOp::Not, _)
            | Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge, ..)
    )
}
