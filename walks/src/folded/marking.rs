//! A marking of a folded net that knows which colours of each place have tokens, and the bindings that those suggest.
//!
//! A place may have millions of colours and a few tokens. So a binder gets its values from the tokens that an input arc
//! could take, and nothing here takes time for an empty counter.

use std::collections::BTreeSet;

use foldhash::HashMap;
use spelunk_ir::semantics::{FaultKind, Semantics, State};
use spelunk_ir::{BinaryOp, Binding, Command, Expr, IdVec, Stmt, TempId, VarId};

pub(super) struct Marking {
    pub state: State,
    /// For each place, the colours that have tokens.
    marked: IdVec<VarId, BTreeSet<u32>>,
    /// The counters that have been written since the start, with their initial values.
    written: HashMap<(VarId, u32), i64>,
}

/// A conjunct of a guard that needs a token in a place.
pub(super) struct Need {
    pub place: VarId,
    /// The binders that are components of the colour.
    digits: Vec<Digit>,
}

/// A colour is a number with a digit for each component.
#[derive(Clone, Copy)]
struct Digit {
    binder: TempId,
    stride: u32,
    size: u32,
}

impl Marking {
    pub fn initial(semantics: &Semantics<'_>) -> Self {
        let colours =
            |tokens: &[i64]| (0..).zip(tokens).filter(|(_, tokens)| **tokens != 0).map(|(colour, _)| colour).collect();
        let marked = semantics.model().variables.iter().map(|place| colours(&place.initial)).collect();
        Self { state: semantics.initial(), marked, written: HashMap::default() }
    }

    /// How many colours of `place` have tokens.
    pub fn width(&self, place: VarId) -> usize {
        self.marked[place].len()
    }

    /// Fires `command`. After a fault the marking means nothing.
    pub fn fire(&mut self, semantics: &Semantics<'_>, command: &Command, binding: Binding) -> Option<()> {
        let counter = |statement: &Stmt| {
            let Stmt::Assign(target, _) = statement else { return None };
            let colour = |index| semantics.evaluate_under(index, command, binding, &self.state);
            let colour: Result<i64, FaultKind> = target.index.as_ref().map_or(Ok(0), colour);
            let colour = u32::try_from(colour.ok()?).ok()?;
            Some(((target.variable, colour), *semantics.values(&self.state, target.variable).get(colour as usize)?))
        };
        let counters = Option::<Vec<_>>::from_iter(command.effect.iter().map(counter))?;
        semantics.advance(command, binding, &mut self.state).ok()?;
        for ((place, colour), before) in counters {
            self.written.entry((place, colour)).or_insert(before);
            self.note(place, colour, semantics.values(&self.state, place)[colour as usize]);
        }
        Some(())
    }

    /// Goes back to the initial marking, and returns the work that it took.
    pub fn reset(&mut self, semantics: &Semantics<'_>) -> usize {
        let written = std::mem::take(&mut self.written);
        for (&(place, colour), &tokens) in &written {
            semantics.set(&mut self.state, place, colour as usize, tokens);
            self.note(place, colour, tokens);
        }
        written.len()
    }

    fn note(&mut self, place: VarId, colour: u32, tokens: i64) {
        if tokens == 0 {
            self.marked[place].remove(&colour);
        } else {
            self.marked[place].insert(colour);
        }
    }

    /// The values of `binder` in the tokens that could meet `need`, given the binders that are `bound` already.
    pub fn values(&self, need: &Need, binder: TempId, bound: &dyn Fn(TempId) -> Option<i64>) -> Vec<u32> {
        let known = Vec::from_iter(need.digits.iter().filter_map(|&digit| Some((digit, bound(digit.binder)?))));
        let fits = |colour: &&u32| known.iter().all(|(digit, value)| i64::from(digit.of(**colour)) == *value);
        let wanted = need.digits.iter().find(|digit| digit.binder == binder);
        let mut values =
            Vec::from_iter(self.marked[need.place].iter().filter(fits).filter_map(|&colour| Some(wanted?.of(colour))));
        values.dedup();
        values
    }
}

impl Need {
    /// Those in the guard of `command`.
    pub fn all(command: &Command) -> Vec<Self> {
        let sizes = HashMap::from_iter(command.binders.temps());
        let need = |conjunct: &Expr| {
            let Expr::Binary(BinaryOp::Ge, held, wanted) = conjunct else { return None };
            let (&Expr::Element(place, ref colour), Expr::Const(1..)) = (&**held, &**wanted) else { return None };
            let parts = if let Expr::Sum(parts) = &**colour { parts } else { std::slice::from_ref(&**colour) };
            let digit = |part| component(part).map(|(binder, stride)| Digit { binder, stride, size: sizes[&binder] });
            Some(Self { place, digits: parts.iter().filter_map(digit).collect() })
        };
        command.guard.iter().filter_map(need).collect()
    }

    pub fn binds(&self, binder: TempId) -> bool {
        self.digits.iter().any(|digit| digit.binder == binder)
    }
}

/// The binder and the stride of a part of a colour's number, if it is just their product.
fn component(part: &Expr) -> Option<(TempId, u32)> {
    match part {
        Expr::Temp(binder) => Some((*binder, 1)),
        Expr::Binary(BinaryOp::Mul, binder, stride) => match (&**binder, &**stride) {
            (&Expr::Temp(binder), &Expr::Const(stride @ 1..)) => Some((binder, stride.try_into().ok()?)),
            _ => None,
        },
        _ => None,
    }
}

impl Digit {
    fn of(self, colour: u32) -> u32 {
        colour / self.stride % self.size
    }
}
