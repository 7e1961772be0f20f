//! Success that may be empty: a premise that never holds, or a part of the model that never acts.
//!
//! Only a search of all states can say "never". One that was needed anyway is used. Otherwise premises get a search of
//! their own, which ends as soon as each has held, and the parts of the model get a short one.

use std::collections::{BTreeMap, HashMap, HashSet};

use spelunk_ir::{BinaryOp, Expr, Model, Role, UnaryOp, VarId};
use spelunk_logic::Atom;

use super::ledger::Ledger;
use super::{Claim, Property, Request, Session};
use crate::safety::{Aim, Effect, End, Findings, Goal, Sighting, Survey};
use crate::wording;
use crate::{Backend, Error, Monitor, Options, Technique};

/// The states that are worth searching only to see every command fire.
const PATIENCE: u64 = 200_000;
/// The most names in a warning.
const LISTED: usize = 5;

/// What the surveys so far have seen.
pub(super) struct Coverage {
    /// For the premises of all claims in order, whether each has held, and how much that matters.
    premises: Vec<(bool, Aim)>,
    fired: Vec<bool>,
    /// Whether what has not been seen never happens.
    is_complete: bool,
}

fn premises(request: &Request) -> impl Iterator<Item = (usize, &Atom)> {
    request.claims.iter().enumerate().flat_map(|(number, claim)| claim.premises.iter().map(move |it| (number, it)))
}

impl Coverage {
    pub fn new(model: &Model, request: &Request) -> Self {
        let premises = premises(request).map(|_| (false, Aim::InPassing)).collect();
        Self { premises, fired: vec![false; model.transitions().len()], is_complete: false }
    }

    /// A goal for each premise. One that has held is not worth searching for.
    pub fn goals(&self, request: &Request) -> Vec<Goal> {
        let goal = |((_, premise), &(held, aim)): ((_, &Atom), _)| Goal {
            expr: premise.expr.clone(),
            aim: if held { Aim::InPassing } else { aim },
        };
        premises(request).zip(&self.premises).map(goal).collect()
    }

    /// `sightings` are those of [`Coverage::goals`].
    pub fn learn(&mut self, sightings: &[Sighting], findings: &Findings) {
        self.premises.iter_mut().zip(sightings).for_each(|((held, _), sighting)| *held |= sighting.hit.is_some());
        self.fired.iter_mut().zip(&findings.fired).for_each(|(fired, now)| *fired |= now);
        self.is_complete |= findings.end == End::Exhausted;
    }

    fn warnings(&self, model: &Model, request: &Request) -> Vec<String> {
        let empty = self.idle_premises(request).filter(|_| self.is_complete).map(|(claim, premise)| {
            let formula = request.claims[claim].formula.as_ref().unwrap_or(&request.claims[claim].name);
            format!("`{}` never holds, so an implication in `{formula}` says nothing", premise.text)
        });
        let mut warnings = Vec::from_iter(empty);
        warnings.dedup();
        if self.knows_firings() {
            warnings.extend(idle_parts(model, &self.fired, &request.claims));
        }
        warnings
    }

    fn knows_firings(&self) -> bool {
        self.is_complete || !self.fired.contains(&false)
    }

    /// The premises that matter and have not held, each with the number of its claim.
    fn idle_premises<'r>(&self, request: &'r Request) -> impl Iterator<Item = (usize, &'r Atom)> {
        premises(request).zip(&self.premises).filter(|(_, seen)| **seen == (false, Aim::Existence)).map(|(it, _)| it)
    }
}

impl Session<'_> {
    pub(super) fn warn_of_vacuity(&self, monitor: &Monitor) -> Result<(), Error> {
        let Self { request, options, .. } = self;
        let mut ledger = self.ledger();
        let Ledger { coverage, report, .. } = &mut *ledger;
        let succeeded: Vec<bool> = report.outcomes.iter().map(|it| it.holds() == Some(true)).collect();
        if !request.claims.iter().zip(&succeeded).any(|(claim, &holds)| holds && can_be_empty(&claim.property)) {
            return Ok(());
        }
        let of_successes = premises(request).zip(&mut coverage.premises).filter(|((it, _), _)| succeeded[*it]);
        of_successes.for_each(|(_, (_, aim))| *aim = Aim::Existence);
        let is_settled =
            coverage.is_complete || coverage.knows_firings() && coverage.idle_premises(request).next().is_none();
        let may_be_vast = report.outcomes.iter().filter_map(|it| it.technique).any(|technique| !technique.is_plain());
        drop(ledger);
        if !is_settled && options.control.check().is_ok() && options.techniques.contains(&Technique::Search) {
            // A warning is not worth waiting for rustc.
            let backend = if options.backend == Backend::Native { Backend::Auto } else { options.backend };
            let max_states = options.max_states.into_iter().chain(may_be_vast.then_some(PATIENCE)).min();
            let survey = Survey { patience: PATIENCE, ..Survey::default() };
            self.survey(
                survey,
                &Options { backend, max_states, checkpoints: None, ..options.clone() },
                &monitor.part(),
                |_| {},
            )?;
        }
        let Ledger { coverage, report, .. } = &mut *self.ledger();
        report.warnings = coverage.warnings(self.plain, request);
        Ok(())
    }
}

/// Whether a model that does too little can satisfy it for that reason.
fn can_be_empty(property: &Property) -> bool {
    use Property::*;
    !matches!(property, Reach(_) | QuasiLive | Live | Sound)
}

/// A location variable and one of its values.
type Location = (VarId, i64);

fn idle_parts(model: &Model, fired: &[bool], claims: &[Claim]) -> Vec<String> {
    if !model.processes.is_empty() {
        return idle_parts_of_processes(model, fired, claims);
    }
    let is_news = claims.iter().all(|claim| claim.property != Property::QuasiLive);
    let dead = wording::transitions_without(model, fired).filter(|_| is_news);
    Vec::from_iter(dead.map(|dead| format!("no reachable marking enables {dead}")))
}

/// A transition into or out of a location that is never reached is no further news. Nor is a pair of partners that
/// never meet, while each meets others; nor a transition whose namesake fires, as in a process that is one of many alike.
fn idle_parts_of_processes(model: &Model, fired: &[bool], claims: &[Claim]) -> Vec<String> {
    let variables = || model.processes.iter().map(|process| (process.location, &model.variables[process.location]));
    let mut reached: HashSet<Location> = variables().map(|(id, variable)| (id, variable.initial[0])).collect();
    let mut transitions = BTreeMap::new();
    for (command, &fired) in model.commands.iter().zip(fired) {
        let line = (command.processes.len() == 1 && command.line > 0).then_some(command.line);
        for (process, from, to) in Effect::of(model, command).moves {
            *transitions.entry((process, from, to, line)).or_insert(false) |= fired;
            reached.extend(fired.then_some((process, to)));
        }
    }
    let name = |(process, location): Location| match &model.variables[process].role {
        Role::Location(names) => (&model.variables[process].name, &names[location as usize]),
        _ => unreachable!("a verified process has locations"),
    };
    let mut forbidden = HashSet::new();
    for claim in claims {
        match &claim.property {
            Property::Reach(goal) => add_locations(goal, true, &mut forbidden),
            Property::Invariant(it) | Property::Assertion(it) => add_locations(it, false, &mut forbidden),
            _ => {}
        }
    }
    let locations = variables().flat_map(|(id, variable)| (0..=variable.range.max).map(move |location| (id, location)));
    let unreached = locations.filter(|it| !reached.contains(it) && !forbidden.contains(it)).map(name);
    let unreached = unreached.map(|(process, location)| format!("`{process}.{location}`"));
    let arrow = |process, from, to| [from, to].map(|location| name((process, location)).1);
    let mut users: HashMap<_, HashSet<VarId>> = HashMap::new();
    for (&(process, from, to, _), _) in transitions.iter().filter(|(_, fired)| **fired) {
        users.entry(arrow(process, from, to)).or_default().insert(process);
    }
    let is_news = |&((process, from, to, _), fired): &(_, bool)| {
        let namesakes = users.get(&arrow(process, from, to));
        !fired
            && [from, to].iter().all(|&location| reached.contains(&(process, location)))
            && namesakes.is_none_or(|users| users.iter().all(|&user| user == process))
    };
    let unfired = transitions.into_iter().filter(is_news).map(|((process, from, to, line), _)| {
        let ((name, from), (_, to)) = (name((process, from)), name((process, to)));
        format!("`{name}: {from} -> {to}`{}", line.map(|line| format!(" (line {line})")).unwrap_or_default())
    });
    [list("never reached", unreached.collect()), list("never fired", unfired.collect())].into_iter().flatten().collect()
}

/// Adds the locations that by themselves give `condition` the value `value`. That those are not reached is the verdict.
fn add_locations(condition: &Expr, value: bool, locations: &mut HashSet<Location>) {
    match (condition, value) {
        (Expr::Unary(UnaryOp::Not, operand), _) => add_locations(operand, !value, locations),
        (Expr::Or(operands), true) | (Expr::And(operands), false) => {
            operands.iter().for_each(|operand| add_locations(operand, value, locations));
        }
        // `assert error: false` reads as "not there, or false".
        (Expr::Or(operands), false) if operands.len() == 2 && operands[1] == Expr::Const(0) => {
            add_locations(&operands[0], value, locations);
        }
        _ => {
            let test =
                condition.as_with_constant().filter(|it| it.0 == if value { BinaryOp::Eq } else { BinaryOp::Ne });
            locations.extend(test.map(|(_, variable, location)| (variable, location)));
        }
    }
}

fn list(title: &str, names: Vec<String>) -> Option<String> {
    let rest = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    (!names.is_empty()).then(|| format!("{title}: {}{rest}", names[..names.len().min(LISTED)].join(", ")))
}
