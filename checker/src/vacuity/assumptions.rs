//! The assumptions of a temporal formula: the left sides of the implications that it asks to hold.

use spelunk_logic::ctl::{CtlOp, Quantifier};
use spelunk_logic::ltl::LtlOp;
use spelunk_logic::{Formula, Temporal};

use crate::Property;

/// A logic's way to say "always".
trait Always: Clone {
    fn always(operand: Formula<Self>) -> Self;

    fn as_always(&self) -> Option<&Formula<Self>>;
}

/// For each assumption of `property`, the claim that it is never met where it counts.
pub(super) fn denials(property: &Property) -> Vec<Property> {
    match property {
        Property::Ltl(claim) => of_formula(claim).map(Property::Ltl).collect(),
        Property::Ctl(claim) => of_formula(claim).map(Property::Ctl).collect(),
        _ => Vec::new(),
    }
}

fn of_formula<T: Always>(claim: &Temporal<Formula<T>>) -> impl Iterator<Item = Temporal<Formula<T>>> {
    let mut denials = Vec::new();
    collect(&claim.formula, true, &mut denials);
    denials.into_iter().map(|formula| Temporal { formula, atoms: claim.atoms.clone() })
}

/// Below "always", a premise without time is left to the search for single states.
fn collect<T: Always>(formula: &Formula<T>, is_at_start: bool, denials: &mut Vec<Formula<T>>) {
    match formula {
        Formula::Implies(assumption, conclusion) => {
            let denial = !Formula::clone(assumption);
            if is_at_start && formula.is_temporal() {
                denials.push(denial);
            } else if assumption.is_temporal() {
                denials.push(T::always(denial).into());
            }
            collect(conclusion, is_at_start, denials);
        }
        Formula::And(operands) => operands.iter().for_each(|operand| collect(operand, is_at_start, denials)),
        Formula::Temporal(operator) if let Some(operand) = operator.as_always() => collect(operand, false, denials),
        _ => {}
    }
}

impl Always for LtlOp {
    fn always(operand: Formula<Self>) -> Self {
        Self::Globally(operand)
    }

    fn as_always(&self) -> Option<&Formula<Self>> {
        if let Self::Globally(operand) = self { Some(operand) } else { None }
    }
}

impl Always for CtlOp {
    fn always(operand: Formula<Self>) -> Self {
        Self::Globally(Quantifier::All, operand)
    }

    fn as_always(&self) -> Option<&Formula<Self>> {
        if let Self::Globally(Quantifier::All, operand) = self { Some(operand) } else { None }
    }
}
