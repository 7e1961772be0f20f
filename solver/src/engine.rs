//! Propagation of bounds through clauses and inequalities, and learning from conflicts. All of it is exact.
//!
//! This is clause learning with first unique implication points, where an inequality explains its deductions on demand.

use std::collections::{BTreeMap, VecDeque};

use spelunk_base::Id;
use spelunk_base::bits::{self, BitMatrix};

use crate::certificate::Inequality;
use crate::trail::{Lit, MAX_BOUND, Reason, Side, Trail, UNBOUNDED, Var};

/// Inequalities can raise each other's bounds for ever. One propagation visits each about this often.
const VISITS: usize = 8;
/// Learnt clauses that are longer than this do not outlive their question.
const LASTING_LENGTH: usize = 12;
/// How many literals, and how many terms, outlive their questions.
const LASTING_SIZE: usize = 300_000;

/// Literals that are all true, and cannot be.
pub type Conflict = Vec<Lit>;

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// The watched literal is false from this bound on.
    threshold: i64,
}

/// How much the engine held at some time.
#[derive(Clone, Copy, Default)]
struct Mark {
    unknowns: usize,
    clauses: usize,
    inequalities: usize,
    size: usize,
}

#[derive(Default)]
pub struct Engine {
    pub trail: Trail,
    /// The first two literals of each are watched.
    clauses: Vec<Vec<Lit>>,
    watches: Vec<Vec<Watch>>,
    inequalities: Vec<Inequality>,
    occurrences: Vec<Vec<u32>>,
    queue: VecDeque<u32>,
    is_queued: Vec<bool>,
    /// Inequalities that came in above the root, with the lowest level that they have seen. Lower ones may gain by them.
    late: Vec<(u32, u32)>,
    /// Row `i` has bit `j` if unknowns `i + 1` and `j + 1` are never both positive.
    pub exclusions: BitMatrix,
    propagated: usize,
    pending: Option<Conflict>,
    /// How much each unknown had to do with recent conflicts.
    pub activity: Vec<f64>,
    bump: f64,
    lasting: Mark,
    /// The work done since somebody took it.
    pub work: usize,
}

impl Engine {
    pub fn add_unknown(&mut self) -> Var {
        for _ in 0..2 {
            self.watches.push(Vec::new());
            self.occurrences.push(Vec::new());
        }
        self.activity.push(0.0);
        self.trail.add()
    }

    /// Adds a clause that every solution satisfies.
    pub fn add_clause(&mut self, mut clause: Vec<Lit>) {
        self.work += 20 * clause.len();
        clause.retain(|&lit| !self.trail.is_fact(!lit));
        clause.sort_unstable();
        clause.dedup_by_key(|lit| lit.side);
        if clause.iter().any(|&lit| self.trail.is_fact(lit)) {
            return;
        }
        if clause.len() < 2 {
            self.backtrack(0);
        }
        let falsified = |lit: Lit| if self.trail.holds(!lit) { self.trail.cause(!lit) } else { Some(usize::MAX) };
        clause.sort_by_cached_key(|&lit| std::cmp::Reverse(falsified(lit)));
        let index = self.clauses.len() as u32;
        match clause[..] {
            [first, ..] if !self.trail.holds(!first) => {
                if !self.trail.holds(first) && clause.get(1).is_none_or(|&second| self.trail.holds(!second)) {
                    self.trail.set(first, Reason::Clause(index));
                }
            }
            _ => self.pending = Some(clause.iter().map(|&lit| !lit).collect()),
        }
        if clause.len() >= 2 {
            clause[..2].iter().for_each(|&lit| self.watch(lit, index));
            self.clauses.push(clause);
        }
    }

    fn watch(&mut self, lit: Lit, clause: u32) {
        self.watches[-lit.side].push(Watch { clause, threshold: (!lit).least });
    }

    /// Adds an inequality that every solution satisfies.
    pub fn add_inequality(&mut self, inequality: Inequality) {
        let index = self.inequalities.len() as u32;
        self.work += 10 * inequality.terms.len();
        inequality.terms.iter().for_each(|&(side, _)| self.occurrences[side].push(index));
        self.inequalities.push(inequality);
        self.is_queued.push(true);
        self.queue.push_front(index);
        if self.trail.level() > 0 {
            self.late.push((index, self.trail.level()));
        }
    }

    /// Opens a level on which `lit`, which is not false, is true.
    pub fn decide(&mut self, lit: Lit) {
        self.trail.open_level();
        if !self.trail.holds(lit) {
            self.trail.set(lit, Reason::Decision);
        }
    }

    pub fn backtrack(&mut self, level: u32) {
        if level >= self.trail.level() {
            return;
        }
        self.trail.backtrack(level);
        self.propagated = self.propagated.min(self.trail.events.len());
        self.pending = None;
        for (index, seen) in self.late.iter_mut().rev().take_while(|late| late.1 > level) {
            *seen = level;
            if !std::mem::replace(&mut self.is_queued[*index as usize], true) {
                self.queue.push_back(*index);
            }
        }
        if level == 0 {
            self.late.clear();
        }
    }

    /// Draws the consequences of the bounds.
    pub fn propagate(&mut self) -> Result<(), Conflict> {
        self.pending.take().map_or(Ok(()), Err)?;
        let mut visits = VISITS * self.inequalities.len();
        loop {
            while let Some(&event) = self.trail.events.get(self.propagated) {
                self.propagated += 1;
                self.work += 10 + 2 * self.occurrences[event.side].len() + 4 * self.watches[event.side].len();
                for &index in &self.occurrences[event.side] {
                    if !std::mem::replace(&mut self.is_queued[index as usize], true) {
                        self.queue.push_back(index);
                    }
                }
                self.visit_clauses(event.side)?;
                if event.before <= 0 && event.side.sign() > 0 && self.trail.lower(event.side) > 0 {
                    self.exclude(event.side.var())?;
                }
            }
            let Some(index) = self.queue.pop_front() else { return Ok(()) };
            self.is_queued[index as usize] = false;
            if visits > 0 {
                visits -= 1;
                self.visit_inequality(index)?;
            }
        }
    }

    fn exclude(&mut self, var: Var) -> Result<(), Conflict> {
        if var.index() > self.exclusions.size() {
            return Ok(());
        }
        for other in bits::ones(self.exclusions.row(var.index() - 1)).map(|index| Var::new(index + 1)) {
            self.work += 2;
            if self.trail.holds(other.at_least(1)) {
                return Err(vec![var.at_least(1), other.at_least(1)]);
            } else if !self.trail.holds(other.at_most(0)) {
                self.trail.set(other.at_most(0), Reason::Excluded(var));
            }
        }
        Ok(())
    }

    fn visit_clauses(&mut self, side: Side) -> Result<(), Conflict> {
        let mut watches = std::mem::take(&mut self.watches[side]);
        let mut result = Ok(());
        watches.retain(|watch| {
            if result.is_err() || self.trail.lower(side) < watch.threshold {
                return true;
            }
            let clause = &mut self.clauses[watch.clause as usize];
            if clause[0].side == -side {
                clause.swap(0, 1);
            }
            if self.trail.holds(clause[0]) {
                return true;
            }
            let open = (2..clause.len()).find(|&index| !self.trail.holds(!clause[index]));
            self.work += 10 + open.unwrap_or(clause.len());
            if let Some(index) = open {
                clause.swap(1, index);
                let lit = clause[1];
                self.watch(lit, watch.clause);
            } else if self.trail.holds(!clause[0]) {
                result = Err(clause.iter().map(|&lit| !lit).collect());
            } else {
                self.trail.set(clause[0], Reason::Clause(watch.clause));
            }
            open.is_none()
        });
        self.watches[side] = watches;
        result
    }

    fn visit_inequality(&mut self, index: u32) -> Result<(), Conflict> {
        let Inequality { terms, most } = &self.inequalities[index as usize];
        self.work += 5 + 4 * terms.len();
        let (mut slack, mut unbounded) = (*most, None);
        for (position, &(side, coefficient)) in terms.iter().enumerate() {
            match self.trail.lower(side) {
                0 => {}
                UNBOUNDED if unbounded.is_some() => return Ok(()),
                UNBOUNDED => unbounded = Some(position),
                lower => slack -= i128::from(coefficient) * i128::from(lower),
            }
        }
        if unbounded.is_none() && slack < 0 {
            return Err(self.explain_inequality(index, None, self.trail.events.len()));
        }
        for &(side, coefficient) in unbounded.map_or(&terms[..], |position| &terms[position..=position]) {
            let base = if unbounded.is_some() { 0 } else { i128::from(self.trail.lower(side)) };
            if i128::from(coefficient) * (-i128::from(self.trail.lower(-side)) - base) > slack {
                let most = base + slack.div_euclid(coefficient.into());
                if most.abs() <= MAX_BOUND.into() {
                    self.trail.set(Lit { side: -side, least: -most as i64 }, Reason::Inequality(index));
                }
            }
        }
        Ok(())
    }

    /// Bounds from before event number `time` that violate the inequality, together with `assumed`.
    fn explain_inequality(&self, index: u32, assumed: Option<Lit>, time: usize) -> Vec<Lit> {
        let Inequality { terms, most } = &self.inequalities[index as usize];
        let (mut excess, mut raised) = (-most - 1, Vec::new());
        for &(side, coefficient) in terms {
            let own = assumed.filter(|lit| lit.side == side);
            let least = own.map_or_else(|| self.trail.lower_before(side, time), |lit| lit.least);
            excess += i128::from(coefficient) * i128::from(least);
            if own.is_none() && least > self.trail.root(side) {
                raised.push((Lit { side, least }, i128::from(coefficient)));
            }
        }
        assert!(excess >= 0, "an inequality explains only what follows from it");
        raised.retain(|&(lit, coefficient)| {
            let root = self.trail.root(lit.side);
            let share = coefficient * (i128::from(lit.least) - i128::from(root));
            let is_needed = root == UNBOUNDED || share > excess;
            excess -= if is_needed { 0 } else { share };
            is_needed
        });
        let relax = |(lit, coefficient): (Lit, i128)| {
            let spare = (excess / coefficient).min(i128::from(lit.least + MAX_BOUND).max(0));
            excess -= spare * coefficient;
            Lit { least: lit.least - spare as i64, ..lit }
        };
        raised.into_iter().map(relax).collect()
    }

    /// Earlier bounds that imply `lit`, which event number `time` made true.
    fn explain(&mut self, lit: Lit, time: usize) -> Vec<Lit> {
        match self.trail.events[time].reason {
            Reason::Decision => unreachable!("a decision is the first event of its level"),
            Reason::Excluded(var) => vec![var.at_least(1)],
            Reason::Clause(index) => self.clauses[index as usize]
                .iter()
                .filter(|other| other.side != lit.side)
                .map(|&other| !other)
                .collect(),
            Reason::Inequality(index) => {
                self.work += 6 * self.inequalities[index as usize].terms.len();
                self.explain_inequality(index, Some(!lit), time)
            }
        }
    }

    /// Learns a clause from `conflict` and jumps back to where it applies. `false` if the facts contradict each other.
    pub fn learn(&mut self, conflict: Conflict) -> bool {
        let (mut causes, mut news) = (BTreeMap::<usize, Lit>::new(), conflict);
        self.bump = self.bump.max(1.0) * 1.05;
        if self.bump > 1e100 {
            self.activity.iter_mut().for_each(|activity| *activity *= 1e-100);
            self.bump = 1.0;
        }
        loop {
            self.work += 40 * news.len();
            for (time, lit) in news.into_iter().filter_map(|lit| Some((self.trail.cause(lit)?, lit))) {
                causes.entry(time).and_modify(|known| *known = lit.max(*known)).or_insert_with(|| {
                    self.activity[lit.var()] += self.bump;
                    lit
                });
            }
            let Some((time, lit)) = causes.pop_last() else { return false };
            let level = causes.last_key_value().map_or(0, |(&time, _)| self.trail.events[time].level);
            if level < self.trail.events[time].level {
                let rest = self.minimise(&causes);
                let clause = rest.into_iter().chain([lit]).map(|lit| !lit).collect();
                self.backtrack(level);
                self.add_clause(clause);
                return true;
            }
            news = self.explain(lit, time);
        }
    }

    /// The `causes` without those that earlier ones imply in one step. A cause gives way to its only reason, too, which
    /// turns the many places that one token excludes into that token.
    fn minimise(&mut self, causes: &BTreeMap<usize, Lit>) -> Vec<Lit> {
        let mut kept = Vec::new();
        for (&time, &lit) in causes {
            match self.trail.events[time].reason {
                Reason::Decision => kept.push(lit),
                Reason::Excluded(var) => kept.push(var.at_least(1)),
                _ => {
                    let reasons = self.explain(lit, time);
                    let is_known = |&reason: &Lit| {
                        self.trail
                            .cause(reason)
                            .is_none_or(|time| causes.get(&time).is_some_and(|cause| *cause >= reason))
                    };
                    kept.extend((!reasons.iter().all(is_known)).then_some(lit));
                }
            }
        }
        kept
    }

    /// Makes all that the engine holds outlast every question.
    pub fn keep_all(&mut self) {
        let (clauses, inequalities) = (self.clauses.len(), self.inequalities.len());
        self.lasting = Mark { unknowns: self.trail.len(), clauses, inequalities, size: self.lasting.size };
    }

    pub fn lasting_unknowns(&self) -> usize {
        self.lasting.unknowns
    }

    /// Forgets the unknowns of the last question. What was learnt without them stays, as far as there is room.
    pub fn end_question(&mut self) {
        self.backtrack(0);
        // A conflict among facts shows again in the next search.
        self.pending = self.propagate().err().map(|_| Vec::new());
        let Mark { unknowns, clauses, inequalities, .. } = self.lasting;
        let old_clauses = self.clauses.split_off(clauses);
        let mut watched = Vec::from_iter(old_clauses.iter().flat_map(|clause| [-clause[0].side, -clause[1].side]));
        watched.sort_unstable();
        watched.dedup();
        watched.into_iter().for_each(|side| self.watches[side].retain(|watch| (watch.clause as usize) < clauses));
        let old_inequalities = self.inequalities.split_off(inequalities);
        for &(side, _) in old_inequalities.iter().flat_map(|inequality| &inequality.terms) {
            self.occurrences[side].pop();
        }
        self.queue.retain(|&index| (index as usize) < inequalities);
        self.is_queued.truncate(inequalities);
        self.trail.truncate(unknowns);
        self.watches.truncate(2 * unknowns);
        self.occurrences.truncate(2 * unknowns);
        self.activity.truncate(unknowns);
        self.propagated = 0;

        let lasts = |side: Side| side.var().index() < unknowns;
        for clause in old_clauses.into_iter().filter(|clause| clause.len() <= LASTING_LENGTH) {
            if clause.iter().all(|lit| lasts(lit.side)) && self.has_room(clause.len()) {
                self.add_clause(clause);
            }
        }
        for inequality in old_inequalities {
            if inequality.terms.iter().all(|term| lasts(term.0)) && self.has_room(inequality.terms.len()) {
                self.add_inequality(inequality);
            }
        }
        self.keep_all();
    }

    fn has_room(&mut self, size: usize) -> bool {
        self.lasting.size += size;
        self.lasting.size <= LASTING_SIZE
    }
}
