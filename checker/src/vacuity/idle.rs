//! Warnings about the parts of a model that never act.

use std::collections::HashSet;

use spelunk_ir::{BinaryOp, Expr, IdVec, Model, Move, MoveId, ProcessId, Role, UnaryOp, VarId};
use spelunk_trace::wording;

use crate::{Claim, Property};

/// The most names in a warning.
const LISTED: usize = 5;

/// A location variable and one of its values.
type Location = (VarId, i64);

/// `fired` says of each of the [transitions](Model::transitions) whether it ever does.
pub(super) fn idle_parts(model: &Model, fired: &[bool], claims: &[Claim]) -> Vec<String> {
    if model.processes.is_empty() {
        let is_news = claims.iter().all(|claim| claim.property != Property::QuasiLive);
        let dead = wording::transitions_without(model, fired).filter(|_| is_news);
        return Vec::from_iter(dead.map(|dead| format!("no reachable marking enables {dead}")));
    }
    if model.outline.moves.is_empty() {
        return Vec::new();
    }
    let reached = reached(model, fired);
    let lists = [
        list("never reached", unreached(model, &reached, claims)),
        list("never fired", unfired(model, fired, &reached)),
    ];
    lists.into_iter().flatten().collect()
}

fn reached(model: &Model, fired: &[bool]) -> HashSet<Location> {
    let starts = model.processes.iter().map(|process| (process.location, model.variables[process.location].initial[0]));
    let commands = model.commands.iter().zip(fired).filter(|(_, fired)| **fired);
    let moves = commands.flat_map(|(command, _)| &command.moves).map(|&id| &model.outline.moves[id]);
    starts.chain(moves.map(|step| (model.processes[step.process].location, step.to.into()))).collect()
}

fn unreached(model: &Model, reached: &HashSet<Location>, claims: &[Claim]) -> Vec<String> {
    let mut forbidden = HashSet::new();
    for claim in claims {
        match &claim.property {
            Property::Reach(goal) => add_locations(goal, true, &mut forbidden),
            Property::Invariant(condition) | Property::Assertion(condition) => {
                add_locations(condition, false, &mut forbidden)
            }
            _ => {}
        }
    }
    let of_process =
        |variable: VarId| (0..=model.variables[variable].range.max).map(move |location| (variable, location));
    let locations = model.processes.iter().flat_map(|process| of_process(process.location));
    let unreached = locations.filter(|location| !reached.contains(location) && !forbidden.contains(location));
    unreached.map(|location| format!("`{}.{}`", model.variables[location.0].name, name(model, location))).collect()
}

/// A transition into or out of a location that is never reached is no further news. Nor is a pair of partners that never
/// meet, while each meets others; nor a transition whose counterpart fires in another process of the same family.
fn unfired(model: &Model, fired: &[bool], reached: &HashSet<Location>) -> Vec<String> {
    let (moves, counterparts) = (&model.outline.moves, counterparts(model));
    let commands = model.commands.iter().zip(fired).filter(|(_, fired)| **fired);
    let active = HashSet::<_>::from_iter(commands.flat_map(|(command, _)| &command.moves).map(|&id| &counterparts[id]));
    let warning = |(id, transition): (MoveId, &Move)| {
        let process = &model.processes[transition.process];
        let ends = [transition.from, transition.to].map(|location| (process.location, location.into()));
        let is_news = !active.contains(&counterparts[id]) && ends.iter().all(|end| reached.contains(end));
        let [from, to] = ends.map(|end| name(model, end));
        let line = if transition.line > 0 { format!(" (line {})", transition.line) } else { String::new() };
        is_news.then(|| match &transition.action {
            Some(action) => format!("`{}.{action}`{line}", process.name),
            None => format!("`{}: {from} -> {to}`{line}", process.name),
        })
    };
    let mut seen = HashSet::new();
    moves
        .entries()
        .filter_map(|(id, it)| warning((id, it)).filter(|_| it.action.is_none() || seen.insert(&counterparts[id])))
        .collect()
}

/// What a transition has in common with its counterparts in the processes of a family, whose names differ only in numbers.
#[derive(PartialEq, Eq, Hash)]
struct Counterpart<'m> {
    family: String,
    position: usize,
    action: Option<&'m str>,
    ends: [&'m str; 2],
}

fn counterparts<'m>(model: &'m Model) -> IdVec<MoveId, Counterpart<'m>> {
    let mut counts: IdVec<ProcessId, usize> = vec![0; model.processes.len()].into();
    let counterpart = |transition: &'m Move| {
        let process = &model.processes[transition.process];
        counts[transition.process] += 1;
        // The instances of one transition of the text, for some of which it is usual never to fire, share its line.
        let (array, is_instance) =
            (process.name.split('[').next(), transition.action.is_some() || process.name.ends_with(']'));
        Counterpart {
            family: array.unwrap_or_default().replace(|letter: char| letter.is_ascii_digit(), ""),
            position: if is_instance { transition.line as usize } else { counts[transition.process] },
            action: transition.action.as_deref().and_then(|action| action.split('(').next()),
            ends: [transition.from, transition.to].map(|location| name(model, (process.location, location.into()))),
        }
    };
    model.outline.moves.iter().map(counterpart).collect()
}

fn name(model: &Model, (variable, location): Location) -> &str {
    match &model.variables[variable].role {
        Role::Location(names) => &names[location as usize],
        _ => unreachable!("a verified process has locations"),
    }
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
                condition.as_with_constant().filter(|test| test.0 == if value { BinaryOp::Eq } else { BinaryOp::Ne });
            locations.extend(test.map(|(_, variable, location)| (variable, location)));
        }
    }
}

fn list(title: &str, names: Vec<String>) -> Option<String> {
    let rest = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    (!names.is_empty()).then(|| format!("{title}: {}{rest}", names[..names.len().min(LISTED)].join(", ")))
}
