//! Constructors that simplify, after Etessami and Holzmann (CONCUR 2000) and Somenzi and Bloem (CAV 2000).
//!
//! Each returns a term that holds on exactly the words of the operator that it is named for.

use super::terms::Shape::{self, *};
use super::terms::{FALSE, TRUE, Term, Terms, negated};
use super::{Ltl, LtlOp};

/// The most operands of a conjunction that are compared in pairs.
const COMPARED: usize = 32;

/// How deep merges may nest. Merging pulls an operator out and [`Terms::distribute`] pushes one in, so this bound and
/// the fuel make rewriting end even where the two would undo each other.
const MERGE_DEPTH: u32 = 64;

impl Terms {
    pub fn formula(&mut self, formula: &Ltl) -> Term {
        match formula {
            Ltl::Const(value) => self.intern(Const(*value)),
            Ltl::Atom(atom) => self.intern(Literal(*atom, true)),
            Ltl::Not(operand) => !self.formula(operand),
            Ltl::And(operands) | Ltl::Or(operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.formula(operand)).collect();
                if matches!(formula, Ltl::And(_)) { self.and(&operands) } else { self.or(&operands) }
            }
            Ltl::Implies(f, g) => self.apply(f, g, |terms, f, g| terms.or(&[!f, g])),
            Ltl::Iff(f, g) => self.apply(f, g, |terms, f, g| {
                let cases = [terms.and(&[f, g]), terms.and(&[!f, !g])];
                terms.or(&cases)
            }),
            Ltl::Temporal(operator) => match &**operator {
                LtlOp::Next(f) => {
                    let f = self.formula(f);
                    self.next(f)
                }
                LtlOp::Finally(f) => self.apply(&Ltl::Const(true), f, Self::until),
                LtlOp::Globally(f) => self.apply(&Ltl::Const(false), f, Self::release),
                LtlOp::Until(f, g) => self.apply(f, g, Self::until),
                LtlOp::Release(f, g) => self.apply(f, g, Self::release),
                LtlOp::WeakUntil(f, g) => self.apply(f, g, Self::weak_until),
            },
        }
    }

    fn apply(&mut self, f: &Ltl, g: &Ltl, operator: fn(&mut Self, Term, Term) -> Term) -> Term {
        let (f, g) = (self.formula(f), self.formula(g));
        operator(self, f, g)
    }

    fn or(&mut self, operands: &[Term]) -> Term {
        !self.and(&negated(operands))
    }

    fn release(&mut self, f: Term, g: Term) -> Term {
        !self.until(!f, !g)
    }

    fn finally_globally(&mut self, f: Term) -> Term {
        let always = self.release(FALSE, f);
        self.until(TRUE, always)
    }

    fn and(&mut self, operands: &[Term]) -> Term {
        let mut flat = Vec::new();
        for &operand in operands {
            match self.shape(operand) {
                Const(true) => {}
                Const(false) => return FALSE,
                And(inner) => flat.extend(inner),
                _ => flat.push(operand),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        let compared =
            if flat.len() <= COMPARED && self.merges < MERGE_DEPTH && self.fuel > 0 { flat.len() } else { 0 };
        for (i, j) in (0..compared).flat_map(|j| (0..j).map(move |i| (i, j))) {
            (self.merges, self.fuel) = (self.merges + 1, self.fuel.saturating_sub(1));
            let merged = self.merge(flat[i], flat[j]);
            self.merges -= 1;
            if let Some(both) = merged {
                flat[i] = both;
                flat.remove(j);
                return self.and(&flat);
            }
        }
        match flat[..] {
            [] => TRUE,
            [only] => only,
            _ => self.intern(And(flat)),
        }
    }

    /// `f && g`, if something smaller says the same.
    fn merge(&mut self, f: Term, g: Term) -> Option<Term> {
        for (stronger, weaker, both) in [(f, g, f), (g, f, g), (f, !g, FALSE)] {
            if self.implies(stronger, weaker) {
                return Some(both);
            }
        }
        let (a, b, shape) = match (self.shape(f), self.shape(g)) {
            (&Next(a), &Next(b)) => (a, b, self.shape(f)),
            (&Release(c, a), &Release(d, b)) | (&StrongRelease(c, a), &StrongRelease(d, b)) if c == d => {
                (a, b, self.shape(f))
            }
            (&Until(a, c), &Until(b, d) | &WeakUntil(b, d)) | (&WeakUntil(a, c), &WeakUntil(b, d)) if c == d => {
                (a, b, self.shape(f))
            }
            (&WeakUntil(a, c), &Until(b, d)) if c == d => (a, b, self.shape(g)),
            (&Until(TRUE, a), &Until(TRUE, b)) if self.is_universal(a) && self.is_universal(b) => {
                let both = self.and(&[a, b]);
                return Some(self.until(TRUE, both));
            }
            _ => return None,
        };
        let shape = shape.clone();
        let both = self.and(&[a, b]);
        Some(match shape {
            Release(c, _) => self.release(c, both),
            StrongRelease(c, _) => !self.weak_until(!c, !both),
            Until(_, c) => self.until(both, c),
            WeakUntil(_, c) => self.weak_until(both, c),
            _ => self.next(both),
        })
    }

    fn next(&mut self, f: Term) -> Term {
        if self.is_suspendable(f) {
            return f;
        }
        self.distribute(f, Self::is_suspendable, &mut Self::next).unwrap_or_else(|| self.intern(Next(f)))
    }

    fn until(&mut self, f: Term, g: Term) -> Term {
        if self.is_eventual(g) || self.implies(f, g) {
            return g;
        }
        if f != TRUE && self.implies(!f, g) {
            return self.until(TRUE, g);
        }
        match (self.shape(f).clone(), self.shape(g).clone()) {
            (_, Until(a, _) | WeakUntil(a, _) | Release(FALSE, a)) if self.implies(f, a) => return g,
            (Until(_, b), _) if b == g => return f,
            (WeakUntil(a, b), _) if b == g => return self.until(a, b),
            (Next(a), Next(b)) => {
                let inner = self.until(a, b);
                return self.next(inner);
            }
            (Const(true), goal) => {
                if let Some(simpler) = self.finally(goal) {
                    return simpler;
                }
            }
            _ => {}
        }
        let outside = self.distribute(g, Self::is_suspendable, &mut |terms, part| terms.until(f, part));
        outside.unwrap_or_else(|| self.intern(Until(f, g)))
    }

    /// `F goal`, if something simpler says the same.
    fn finally(&mut self, goal: Shape) -> Option<Term> {
        let simpler = match goal {
            Next(f) => {
                let inner = self.until(TRUE, f);
                return Some(self.next(inner));
            }
            Until(_, g) => g,
            StrongRelease(f, g) => self.and(&[f, g]),
            WeakUntil(f, g) => {
                let always = self.release(FALSE, f);
                self.or(&[always, g])
            }
            Or(operands) => {
                self.rebuild_or(&operands, |shape| if let Until(_, g) = *shape { Some(g) } else { None })?
            }
            Release(FALSE, f) => return self.persistence(f),
            _ => return None,
        };
        Some(self.until(TRUE, simpler))
    }

    /// `FG f`, if something simpler says the same. From some time on, an eventual or a universal part is constant.
    fn persistence(&mut self, f: Term) -> Option<Term> {
        if let And(operands) = self.shape(f) {
            let unshifted = |shape: &Shape| if let Next(g) = *shape { Some(g) } else { None };
            if let Some(simpler) = self.rebuild_or(&negated(operands), unshifted) {
                return Some(self.finally_globally(!simpler));
            }
        }
        let settles = |terms: &Self, part| terms.is_eventual(part) || terms.is_universal(part);
        self.distribute(f, settles, &mut Self::finally_globally)
    }

    /// The disjunction of `operands`, if `replace` changes one of them.
    fn rebuild_or(&mut self, operands: &[Term], replace: fn(&Shape) -> Option<Term>) -> Option<Term> {
        let replaced: Vec<_> =
            operands.iter().map(|&operand| replace(self.shape(operand)).unwrap_or(operand)).collect();
        (replaced != operands).then(|| self.or(&replaced))
    }

    /// Applies `operator` to each `special` operand of a conjunction or a disjunction, if it has any, and to the others
    /// together.
    fn distribute(
        &mut self,
        junction: Term,
        special: fn(&Self, Term) -> bool,
        operator: &mut dyn FnMut(&mut Self, Term) -> Term,
    ) -> Option<Term> {
        let (operands, join): (_, fn(&mut Self, &[Term]) -> Term) = match self.shape(junction) {
            And(operands) => (operands, Self::and),
            Or(operands) => (operands, Self::or),
            _ => return None,
        };
        let (special, others): (Vec<_>, Vec<_>) = operands.iter().partition(|&&operand| special(self, operand));
        if special.is_empty() {
            return None;
        }
        let others = (!others.is_empty()).then(|| join(self, &others));
        let parts: Vec<_> = special.into_iter().chain(others).map(|part| operator(self, part)).collect();
        Some(join(self, &parts))
    }

    fn weak_until(&mut self, f: Term, g: Term) -> Term {
        if self.implies(!f, g) {
            return TRUE;
        }
        if self.implies(f, g) {
            return g;
        }
        if self.is_universal(f) || self.is_eventual(g) {
            let always = self.release(FALSE, f);
            return self.or(&[always, g]);
        }
        match (self.shape(f).clone(), self.shape(g).clone()) {
            (_, WeakUntil(a, _)) if self.implies(f, a) => g,
            (Next(a), Next(b)) => {
                let inner = self.weak_until(a, b);
                self.next(inner)
            }
            _ => self.intern(WeakUntil(f, g)),
        }
    }
}
