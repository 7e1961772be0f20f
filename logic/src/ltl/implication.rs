//! Implications that the form of two terms shows, after Somenzi and Bloem (CAV 2000). A `false` proves nothing.

use super::terms::{FALSE, Shape, TRUE, Term, Terms};

impl Terms {
    pub fn implies(&mut self, f: Term, g: Term) -> bool {
        if f == g || f == FALSE || g == TRUE {
            return true;
        }
        if let Some(&known) = self.implications.get(&(f, g)) {
            return known;
        }
        if self.fuel == 0 {
            return false;
        }
        self.fuel -= 1;
        // The contrapositive supplies the dual of each rule.
        let holds = self.follows_by_rule(f, g) || self.follows_by_rule(!g, !f);
        self.implications.insert((f, g), holds);
        holds
    }

    fn follows_by_rule(&mut self, f: Term, g: Term) -> bool {
        use Shape::*;
        let (left, right) = (self.shape(f).clone(), self.shape(g).clone());
        let by_left = match left {
            And(ref operands) => operands.iter().any(|&operand| self.implies(operand, g)),
            Or(ref operands) => operands.iter().all(|&operand| self.implies(operand, g)),
            Until(a, b) | WeakUntil(a, b) if self.implies(a, g) && self.implies(b, g) => true,
            Release(_, b) | StrongRelease(_, b) if self.implies(b, g) => true,
            Until(_, later) | StrongRelease(later, _) | Next(later) => self.is_eventual(g) && self.implies(later, g),
            _ => false,
        };
        by_left
            || match (left, right) {
                (Next(a), Next(b)) | (Release(FALSE, a), WeakUntil(b, _)) => self.implies(a, b),
                (Until(a, b), Until(c, d) | WeakUntil(c, d)) | (WeakUntil(a, b), WeakUntil(c, d)) => {
                    self.implies(a, c) && self.implies(b, d)
                }
                _ => false,
            }
    }
}
