//! Boolean circuits on a SAT solver, whose work a meter counts.
//!
//! The solver is BatSat, a port of MiniSat. CaDiCaL is stronger, but would have every build need a C++ compiler.

use std::ops::Not;

use batsat::{Callbacks, Lit, SolverInterface, lbool};
use foldhash::HashMap;
use spelunk_base::{GaveUp, Meter};

/// Each takes some hundred bytes with its clauses.
const MOST_VARIABLES: u32 = 1 << 22;
/// What things cost in steps of the meter.
const GATE: usize = 50;
const DECISION: usize = 20;
const PROPAGATION: usize = 8;
/// Up to so many bits exclude each other in pairs.
const MOST_PAIRED: usize = 5;

/// A constant, a variable, or the negation of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    /// It always holds.
    pub const TRUE: Self = Self(0);
    /// It never holds.
    pub const FALSE: Self = Self(1);

    /// Itself if `positive`, and else its negation.
    #[must_use]
    pub fn under(self, positive: bool) -> Self {
        if positive { self } else { !self }
    }

    fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    fn lit(self) -> Lit {
        Lit::new(batsat::Var::unsafe_from_idx(self.0 >> 1), self.is_positive())
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Bit {
    fn from(holds: bool) -> Self {
        Self::TRUE.under(holds)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    All(Box<[Bit]>),
    Choice([Bit; 3]),
}

/// Is asked before each decision.
struct Metered<'a>(&'a Meter<'a>);

impl Callbacks for Metered<'_> {
    fn stop(&self) -> bool {
        self.0.spend(DECISION).is_err()
    }
}

/// Clauses and gates, and what has been learnt from them. Equal gates are one, and constants are folded.
pub struct Sat<'a> {
    solver: batsat::Solver<Metered<'a>>,
    gates: HashMap<Gate, Bit>,
    meter: &'a Meter<'a>,
}

impl<'a> Sat<'a> {
    /// One without clauses. Building is charged to `meter`, but only solving stops when that is spent.
    pub fn new(meter: &'a Meter<'a>) -> Self {
        let solver = batsat::Solver::new(Default::default(), Metered(meter));
        let mut sat = Self { solver, gates: HashMap::default(), meter };
        let truth = sat.fresh();
        sat.require([truth]);
        sat
    }

    /// A new variable.
    pub fn fresh(&mut self) -> Bit {
        Bit(self.solver.new_var_default().idx() << 1)
    }

    /// How many variables it has.
    pub fn size(&self) -> usize {
        self.solver.num_vars() as usize
    }

    /// Whether it is too large or the caller has cancelled. Nothing is solved from then on, so building may be cut short.
    pub fn has_failed(&self) -> bool {
        self.meter.charge(1);
        self.meter.is_cancelled() || self.solver.num_vars() > MOST_VARIABLES
    }

    /// States that one of `clause` holds.
    pub fn require(&mut self, clause: impl IntoIterator<Item = Bit>) {
        self.solver.add_clause_reuse(&mut clause.into_iter().map(Bit::lit).collect());
    }

    /// States that no two of `bits` hold.
    pub fn at_most_one(&mut self, bits: &[Bit]) {
        if bits.len() <= MOST_PAIRED {
            for (position, &one) in bits.iter().enumerate() {
                bits[..position].iter().for_each(|&other| self.require([!one, !other]));
            }
            return;
        }
        let mut earlier = Bit::FALSE;
        for &bit in bits {
            self.require([!earlier, !bit]);
            earlier = self.any([earlier, bit]);
        }
    }

    /// The conjunction.
    pub fn all(&mut self, inputs: impl IntoIterator<Item = Bit>) -> Bit {
        let mut inputs = Vec::from_iter(inputs.into_iter().filter(|&input| input != Bit::TRUE));
        inputs.sort_unstable();
        inputs.dedup();
        self.meter.charge(inputs.len());
        match inputs[..] {
            [] => Bit::TRUE,
            [only] => only,
            [Bit::FALSE, ..] => Bit::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Bit::FALSE,
            _ => self.gate(Gate::All(inputs.into())),
        }
    }

    /// The disjunction.
    pub fn any(&mut self, inputs: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(inputs.into_iter().map(Bit::not))
    }

    /// Whether the two differ.
    pub fn differ(&mut self, one: Bit, other: Bit) -> Bit {
        let [one, other] = [one.min(other), one.max(other)];
        self.choose(one, !other, other)
    }

    /// `then` where `condition` holds, and else `otherwise`.
    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if !condition.is_positive() {
            self.choose(!condition, otherwise, then)
        } else if condition == Bit::TRUE || then == otherwise {
            then
        } else if then == Bit::TRUE || then == condition {
            self.any([condition, otherwise])
        } else if then == Bit::FALSE || then == !condition {
            self.all([!condition, otherwise])
        } else if otherwise == Bit::TRUE || otherwise == !condition {
            self.any([!condition, then])
        } else if otherwise == Bit::FALSE || otherwise == condition {
            self.all([condition, then])
        } else {
            let sign = then.is_positive();
            self.gate(Gate::Choice([condition, then.under(sign), otherwise.under(sign)])).under(sign)
        }
    }

    fn gate(&mut self, gate: Gate) -> Bit {
        if let Some(&output) = self.gates.get(&gate) {
            return output;
        }
        self.meter.charge(GATE);
        let output = self.fresh();
        match &gate {
            Gate::All(inputs) => {
                inputs.iter().for_each(|&input| self.require([!output, input]));
                self.require(inputs.iter().map(|&input| !input).chain([output]));
            }
            &Gate::Choice([condition, then, otherwise]) => {
                for sign in [true, false] {
                    self.require([!condition, !then.under(sign), output.under(sign)]);
                    self.require([condition, !otherwise.under(sign), output.under(sign)]);
                }
            }
        }
        self.gates.insert(gate, output);
        output
    }

    /// Whether the clauses have a solution in which all `assumptions` hold.
    pub fn solve(&mut self, assumptions: &[Bit]) -> Result<bool, GaveUp> {
        if self.has_failed() || self.meter.is_spent() {
            return Err(GaveUp);
        }
        let before = self.solver.num_propagations();
        let answer = self.solver.solve_limited(&Vec::from_iter(assumptions.iter().map(|bit| bit.lit())));
        self.meter.charge(PROPAGATION * (self.solver.num_propagations() - before) as usize);
        if answer == lbool::UNDEF { Err(GaveUp) } else { Ok(answer == lbool::TRUE) }
    }

    /// The value of `bit` in the solution that has just been found.
    pub fn holds(&self, bit: Bit) -> bool {
        self.solver.value_lit(bit.lit()) == lbool::TRUE
    }

    /// Whether `assumption` may be part of the reason why there has just been no solution.
    pub fn has_failed_for(&self, assumption: Bit) -> bool {
        self.solver.unsat_core_contains_var(assumption.lit().var())
    }
}
