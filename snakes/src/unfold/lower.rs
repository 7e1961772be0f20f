//! From a ground net to the IR: by way of a place/transition net if it is one, and else as commands that may fault.

use foldhash::HashMap;
use spelunk_ir::sort::{Domain, Sort};
use spelunk_ir::typing::Check;
use spelunk_ir::{
    BinaryOp, ColouredPlace, ColouredTransition, Colouring, Command, Expr, Id, Model, Stmt, Table, TempId, UnaryOp,
    VarId,
};
use spelunk_petri::{self as petri, Arc, ArcKind};

use super::HORIZON;
use super::assertions::Claim;
use super::ground::{Ground, Step, Test};
use super::legend::Legend;
use super::modes::{Modes, Outcome, Tokens};
use crate::python::{Cell, Halt, Value};

pub struct Lowering<'a> {
    modes: &'a Modes,
    legend: &'a mut Legend,
    variables: HashMap<Cell, VarId>,
    /// A net with the places alone.
    bare: petri::Net,
    places: Vec<ColouredPlace>,
}

impl<'a> Lowering<'a> {
    pub fn new(ground: &Ground, modes: &'a Modes, legend: &'a mut Legend) -> Self {
        let mut lowering =
            Self { modes, legend, variables: HashMap::default(), bare: petri::Net::default(), places: Vec::new() };
        let initial: HashMap<Cell, u64> = modes.initial.iter().copied().collect();
        for (id, place) in modes.net.places.entries() {
            let (cells, mut names, mut parts) = (ground.of(id), Vec::new(), Vec::new());
            let is_plain = matches!(cells, &[cell] if modes.cells[cell].1 == Value::Dot);
            for (colour, &cell) in (0..).zip(cells) {
                let name = lowering.legend.name(cell, modes).to_owned();
                let id = if is_plain { place.name.clone() } else { format!("{}({name})", place.name) };
                let initial = initial.get(&cell).map_or(0, |&tokens| tokens as i64);
                let variable =
                    VarId(lowering.bare.places.push(petri::Place { id, initial, ..petri::Place::default() }).0);
                lowering.variables.insert(cell, variable);
                names.push(name);
                parts.push((colour, variable));
            }
            // No sort is empty.
            names.extend(cells.is_empty().then(|| Value::Dot.to_string()));
            let sorts = Vec::from_iter((!is_plain).then(|| Sort::partial(&place.name, names)));
            lowering.places.push(ColouredPlace {
                name: place.name.clone(),
                alias: None,
                domain: Domain { sorts },
                parts,
            });
        }
        make_distinct(lowering.bare.places.iter_mut().map(|place| &mut place.id));
        lowering
    }

    fn label(&mut self, step: &Step) -> String {
        step.leaf.map_or_else(
            || self.modes.net.transitions[step.transition].name.clone(),
            |leaf| self.legend.label(leaf, self.modes),
        )
    }

    fn colouring(&self, steps: &[&Step]) -> Colouring {
        let transitions = self.modes.net.transitions.entries().map(|(id, transition)| {
            let [start, end] =
                [id.0, id.0 + 1].map(|bound| steps.partition_point(|step| step.transition.0 < bound) as u32);
            ColouredTransition { name: transition.name.clone(), alias: None, commands: start..end }
        });
        Colouring { places: self.places.clone(), transitions: transitions.collect() }
    }

    /// Each of `steps` is [plain](Step::is_plain).
    pub fn net(&mut self, steps: &[&Step]) -> (Model, petri::Net) {
        let mut net = self.bare.clone();
        let labels = Vec::from_iter(steps.iter().map(|step| self.label(step)));
        net.transitions = steps.iter().zip(&labels).map(|(step, label)| self.transition(step, label)).collect();
        make_distinct(net.transitions.iter_mut().map(|transition| &mut transition.id));
        net.normalise().expect("weights are sums of few numbers of 32 bits");
        let mut model = petri::lower(&net);
        model.commands.iter_mut().zip(labels).for_each(|(command, label)| command.label = label);
        (Model { colouring: Some(self.colouring(steps)), aliases: Vec::new(), ..model }, net)
    }

    fn transition(&self, step: &Step, label: &str) -> petri::Transition {
        let line = self.modes.net.transitions[step.transition].line;
        let mut transition = petri::Transition { id: label.into(), line, ..petri::Transition::default() };
        let mut add = |kind, cell: &Cell, weight: u64| {
            transition.add(kind, Arc { place: petri::PlaceId(self.variables[cell].0), weight: weight as i64 })
        };
        for Test { cells, least, holds } in &step.tests {
            let is_taken = *holds && step.takes.iter().any(|&(cell, tokens)| cell == cells[0] && tokens >= *least);
            let kind = if *holds { ArcKind::Read } else { ArcKind::Inhibitor };
            cells.iter().filter(|_| !is_taken).for_each(|cell| add(kind, cell, *least));
        }
        step.takes.iter().for_each(|(cell, tokens)| add(ArcKind::Input, cell, *tokens));
        step.resets.iter().for_each(|cell| add(ArcKind::Reset, cell, 1));
        if let Outcome::Fires(given) = &step.outcome {
            given.iter().for_each(|(cell, count)| add(ArcKind::Output, cell, count.constant));
        }
        transition
    }

    /// There is at least one of `steps`.
    pub fn commands(&mut self, steps: &[&Step]) -> Model {
        // A command that fails is what tells the techniques that this is no net.
        let never = Step::trouble(
            steps[steps.len() - 1].transition,
            Test { cells: Vec::new(), least: 1, holds: true },
            Outcome::Postponed,
        );
        let steps =
            Vec::from_iter(steps.iter().copied().chain(steps.iter().all(|step| step.fires()).then_some(&never)));
        let variables = self.bare.places.iter().map(|place| petri::counter(place.id.clone(), place.initial)).collect();
        let mut model = Model { variables, colouring: Some(self.colouring(&steps)), ..Model::default() };
        for step in steps {
            let mut guard = Vec::from_iter(step.tests.iter().map(|test| self.condition(test)));
            // The guard faults, so that no formula is told whether the transition is enabled there.
            guard.extend(
                (step.outcome == Outcome::Postponed && !std::ptr::eq(step, &never))
                    .then(|| failure(HORIZON, &mut model)),
            );
            let (label, line) = (self.label(step), self.modes.net.transitions[step.transition].line);
            model.commands.push(Command { label, line, guard, effect: self.effect(step), ..Command::default() });
        }
        model
    }

    fn sum(&self, cells: &[Cell]) -> Expr {
        match cells {
            [cell] => Expr::Var(self.variables[cell]),
            _ => Expr::Sum(cells.iter().map(|cell| Expr::Var(self.variables[cell])).collect()),
        }
    }

    fn condition(&self, test: &Test) -> Expr {
        let operator = if test.holds { BinaryOp::Ge } else { BinaryOp::Lt };
        Expr::binary(operator, self.sum(&test.cells), Expr::Const(test.least as i64))
    }

    pub fn conjunction(&self, tests: &[Test]) -> Expr {
        Expr::And(tests.iter().map(|test| self.condition(test)).collect())
    }

    fn effect(&self, step: &Step) -> Vec<Stmt> {
        let given = match &step.outcome {
            Outcome::Fires(given) => given,
            Outcome::Raises(exception) => return vec![Stmt::Fail(exception.clone())],
            Outcome::Postponed | Outcome::Disabled => return vec![Stmt::Fail(HORIZON.into())],
        };
        let mut changes = std::collections::BTreeMap::<VarId, i64>::new();
        step.takes
            .iter()
            .for_each(|(cell, tokens)| *changes.entry(self.variables[cell]).or_default() -= *tokens as i64);
        given
            .iter()
            .for_each(|(cell, count)| *changes.entry(self.variables[cell]).or_default() += count.constant as i64);
        let moved = Vec::from_iter(given.iter().filter(|(_, count)| !count.cells.is_empty()));
        let add = |variable, amount| Stmt::assign(variable, Expr::binary(BinaryOp::Add, Expr::Var(variable), amount));
        let amounts =
            moved.iter().enumerate().map(|(nth, (_, count))| Stmt::Let(TempId::new(nth), self.sum(&count.cells)));
        let resets = step.resets.iter().map(|cell| Stmt::assign(self.variables[cell], Expr::Const(0)));
        let changes = changes
            .into_iter()
            .filter(|&(_, change)| change != 0)
            .map(|(variable, change)| add(variable, Expr::Const(change)));
        let moves =
            moved.iter().enumerate().map(|(nth, (cell, _))| add(self.variables[cell], Expr::Temp(TempId::new(nth))));
        amounts.chain(resets).chain(changes).chain(moves).collect()
    }

    /// That no case holds in which `claim` is false. Where it raises an exception or is not known, this faults.
    pub fn claim(&self, claim: &Claim, model: &mut Model) -> Expr {
        let mut unless = |case, truth: &Result<bool, Halt>| {
            let value = truth.as_ref().map_or_else(|halt| failure(&halt.to_string(), model), |_| Expr::Const(0));
            Expr::Or(vec![Expr::unary(UnaryOp::Not, case), value])
        };
        match claim {
            Claim::Cases(cases) => {
                let broken = cases.iter().filter(|(_, truth)| *truth != Ok(true));
                Expr::And(broken.map(|(tests, truth)| unless(self.conjunction(tests), truth)).collect())
            }
            Claim::Table { cells, rows, is_whole } => {
                let mut groups = Vec::<(&Result<bool, Halt>, Vec<&Tokens>)>::new();
                for (tokens, truth) in rows.iter().filter(|(_, truth)| *truth != Ok(true)) {
                    match groups.iter_mut().find(|(own, _)| *own == truth) {
                        Some((_, group)) => group.push(tokens),
                        None => groups.push((truth, vec![tokens])),
                    }
                }
                let mut conjuncts =
                    Vec::from_iter(groups.into_iter().map(|(truth, group)| unless(self.is_among(cells, group), truth)));
                let known = || self.is_among(cells, rows.iter().map(|(tokens, _)| tokens).collect());
                conjuncts.extend((!is_whole).then(|| Expr::Or(vec![known(), failure(HORIZON, model)])));
                Expr::And(conjuncts)
            }
        }
    }

    /// That `cells` hold just the tokens of one of `rows`. Rows of one total share the test for that.
    fn is_among(&self, cells: &[Cell], mut rows: Vec<&Tokens>) -> Expr {
        let total = |tokens: &Tokens| tokens.iter().map(|&(_, count)| count).sum::<u64>();
        let covers = |tokens: &&Tokens| {
            self.conjunction(&Vec::from_iter(tokens.iter().map(|&(cell, count)| Test::at_least(cell, count))))
        };
        rows.sort_by_key(|tokens| total(tokens));
        let group = |rows: &[&Tokens]| {
            let has_total = Expr::binary(BinaryOp::Eq, self.sum(cells), Expr::Const(total(rows[0]) as i64));
            Expr::And(vec![has_total, Expr::Or(rows.iter().map(covers).collect())])
        };
        Expr::Or(rows.chunk_by(|one, other| total(one) == total(other)).map(group).collect())
    }
}

/// An expression whose only use is its fault.
fn failure(message: &str, model: &mut Model) -> Expr {
    let known = model.tables.entries().find(|(_, table)| table.name == message).map(|(id, _)| id);
    let table = known.unwrap_or_else(|| model.tables.push(Table { name: message.into(), values: vec![1] }));
    model.typing.checks.insert(table, Check::Failure);
    Expr::Lookup(table, Expr::Const(1).into())
}

fn make_distinct<'a>(ids: impl Iterator<Item = &'a mut String>) {
    let mut uses = HashMap::<String, usize>::default();
    for id in ids {
        while let nth @ 2.. = *uses.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            *id += &format!("#{nth}");
        }
    }
}
