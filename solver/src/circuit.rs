//! Conjunctions and disjunctions of literals, each with an unknown that implies it.

use foldhash::HashMap;
use spelunk_base::Id;

use crate::Solver;
use crate::simplex::TOLERANCE;
use crate::trail::{Lit, Var};

/// How a gate combines its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Junction {
    /// The conjunction.
    All,
    /// The disjunction.
    Any,
}

impl Junction {
    /// Itself, or its dual if not `positive`.
    pub fn under(self, positive: bool) -> Self {
        if (self == Self::All) == positive { Self::All } else { Self::Any }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Gate {
    junction: Junction,
    inputs: Vec<Lit>,
}

/// A gate or a lemma, by its number.
#[derive(Clone, Copy)]
pub enum Disjunction {
    Gate(usize),
    Lemma(usize),
}

/// The gates of one question. Inputs come before the gates that they feed, and no gate is used negated.
#[derive(Default)]
pub struct Circuit {
    gates: Vec<(Var, Gate)>,
    outputs: HashMap<Gate, Var>,
    /// For the output of a gate, that of the gate for its negation, if there is one.
    duals: HashMap<Lit, Lit>,
    /// Disjunctions that hold in any case, and that the point must be made to satisfy.
    lemmas: Vec<Vec<Lit>>,
    /// How far the point is from satisfying each gate.
    distances: Vec<Option<f64>>,
}

impl Solver {
    /// A literal that implies the `junction` of `inputs`, and may be true whenever that is.
    pub fn gate(&mut self, junction: Junction, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let is_all = junction == Junction::All;
        let (neutral, absorbing) = if is_all { (Lit::TRUE, Lit::FALSE) } else { (Lit::FALSE, Lit::TRUE) };
        let mut open = Vec::new();
        for input in inputs {
            match (self.trail().is_fact(input), self.trail().is_fact(!input)) {
                (false, false) => open.push(input),
                (value, _) if value == is_all => {}
                _ => return absorbing,
            }
        }
        self.engine.work += 50 + 30 * open.len();
        open.sort_unstable_by_key(|lit| (lit.side, if is_all { -lit.least } else { lit.least }));
        open.dedup_by_key(|lit| lit.side);
        match open[..] {
            [] => neutral,
            [only] => only,
            _ => self.output(Gate { junction, inputs: open }).at_least(1),
        }
    }

    fn output(&mut self, gate: Gate) -> Var {
        if let Some(&var) = self.circuit.outputs.get(&gate) {
            return var;
        }
        let var = self.add_switch().var();
        let off = var.at_most(0);
        self.engine.work += 300 + 100 * gate.inputs.len();
        match gate.junction {
            Junction::All => gate.inputs.iter().for_each(|&input| self.engine.add_clause(vec![off, input])),
            Junction::Any => self.engine.add_clause(gate.inputs.iter().copied().chain([off]).collect()),
        }
        if let Some(dual) = self.dual(&gate) {
            // Search would need a conflict for each input to find this out.
            self.engine.add_clause(vec![off, !dual]);
            self.circuit.duals.extend([(!off, dual), (dual, !off)]);
        }
        self.circuit.outputs.insert(gate.clone(), var);
        self.circuit.gates.push((var, gate));
        var
    }

    /// The output of the gate that negates `gate`, if there is one.
    fn dual(&self, gate: &Gate) -> Option<Lit> {
        let negated =
            |lit: &Lit| if self.gate_of(*lit).is_some() { self.circuit.duals.get(lit).copied() } else { Some(!*lit) };
        let mut inputs: Vec<Lit> = gate.inputs.iter().map(negated).collect::<Option<_>>()?;
        inputs.sort_unstable();
        self.circuit.outputs.get(&Gate { junction: gate.junction.under(false), inputs }).map(|var| var.at_least(1))
    }

    /// The gate whose output is `lit`, if there is one.
    fn gate_of(&self, lit: Lit) -> Option<&Gate> {
        let gates = &self.circuit.gates;
        gates.first().filter(|first| first.0 <= lit.var())?;
        gates.binary_search_by_key(&lit.var(), |gate| gate.0).ok().map(|index| &gates[index].1)
    }

    /// Adds a clause that every solution satisfies, and sees to it that the point does.
    pub fn add_lemma(&mut self, clause: Vec<Lit>) {
        self.circuit.lemmas.push(clause.clone());
        self.engine.add_clause(clause);
    }

    /// Makes `switch`, which only lemmas mention and only negated, false for good.
    pub fn retire(&mut self, switch: Lit) {
        self.circuit.lemmas.retain(|lemma| !lemma.contains(&!switch));
        self.engine.add_clause(vec![!switch]);
    }

    /// How far the point is from satisfying `lit`.
    fn distance(&self, lit: Lit) -> f64 {
        if self.trail().holds(!lit) {
            return f64::INFINITY;
        }
        if let Some(&Some(distance)) = self.circuit.distances.get(lit.var().index()) {
            return distance;
        }
        let miss = lit.least as f64 - lit.side.sign() as f64 * self.value(lit.var());
        if miss <= 2.0 * TOLERANCE || self.trail().holds(lit) { 0.0 } else { miss }
    }

    /// The `most` urgent of the disjunctions that must hold and that the point violates, the most urgent last.
    pub(crate) fn violated(&mut self, most: usize) -> Vec<Disjunction> {
        let mut work = self.circuit.distances.len();
        while self.circuit.distances.len() < self.circuit.gates.last().map_or(0, |gate| gate.0.index() + 1) {
            self.circuit.distances.push(None);
        }
        for (var, gate) in &self.circuit.gates {
            let distances = gate.inputs.iter().map(|&input| self.distance(input));
            let distance = match gate.junction {
                _ if self.trail().holds(var.at_most(0)) => continue,
                Junction::All => distances.sum(),
                Junction::Any => distances.fold(f64::INFINITY, f64::min),
            };
            self.circuit.distances[*var] = Some(distance);
            work += 6 * gate.inputs.len();
        }
        let is_due = |&(_, (var, gate)): &(usize, &(Var, Gate))| {
            gate.junction == Junction::Any
                && self.trail().holds(var.at_least(1))
                && self.circuit.distances[*var] != Some(0.0)
        };
        let gates = self.circuit.gates.iter().enumerate().filter(is_due).map(|(index, _)| Disjunction::Gate(index));
        let due = gates.chain((0..self.circuit.lemmas.len()).map(Disjunction::Lemma));
        let mut cases = Vec::from_iter(due.filter_map(|disjunction| {
            work += 4 * self.inputs(disjunction).len();
            Some((self.case(self.inputs(disjunction))?.0, disjunction))
        }));
        cases.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.engine.work += work + 20 * cases.len();
        cases[cases.len().saturating_sub(most)..].iter().map(|case| case.1).collect()
    }

    fn inputs(&self, disjunction: Disjunction) -> &[Lit] {
        match disjunction {
            Disjunction::Gate(index) => &self.circuit.gates[index].1.inputs,
            Disjunction::Lemma(index) => &self.circuit.lemmas[index],
        }
    }

    /// Tries a case of `disjunction`, unless it is no longer due, and says whether it did.
    pub(crate) fn take_case(&mut self, disjunction: Disjunction) -> bool {
        self.engine.work += 10 + 4 * self.inputs(disjunction).len();
        let is_due = match disjunction {
            Disjunction::Gate(index) => self.trail().holds(self.circuit.gates[index].0.at_least(1)),
            Disjunction::Lemma(_) => true,
        };
        let case = self.case(self.inputs(disjunction)).filter(|_| is_due);
        case.inspect(|&(_, lit)| self.engine.decide(lit)).is_some()
    }

    /// The nearest open literal of a violated disjunction, and how urgent it is: few cases and recent conflicts count.
    fn case(&self, inputs: &[Lit]) -> Option<(f64, Lit)> {
        let (mut nearest, mut least, mut open, mut activity) = (None, f64::INFINITY, 0.0, 1e-3);
        for &input in inputs.iter().filter(|&&input| !self.trail().holds(!input)) {
            let distance = self.distance(input);
            if distance == 0.0 || self.trail().holds(input) {
                return None;
            }
            if nearest.is_none() || distance < least {
                (nearest, least) = (Some(input), distance);
            }
            open += 1.0;
            activity += self.engine.activity[input.var()];
        }
        Some((activity / (open * open), nearest?))
    }
}
