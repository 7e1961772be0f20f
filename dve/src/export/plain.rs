//! Plain DVE with the state graph of a typed model, for tools that know no other.
//!
//! Like Promela, it is written from the IR. Each command is a loop of the process that starts it, and all variables
//! are global, the locations among them. An effect has no branches there, and clears its temporaries at the end.

use std::collections::BTreeMap;
use std::io::{self, Write};

use spelunk_ir::access::Access;
use spelunk_ir::{Automaton, Expr, Id, IntType, Model, Range, Role, Stmt, TempId, VarId};

use super::code::{Code, Language};
use super::names::{Names, comment};
use crate::lower::straight::{Temps, straighten};

/// A model that plain DVE can express.
pub struct Plain<'m>(Code<'m>);

/// A transition as it is written, and the temporaries that it needs.
struct Written {
    text: String,
    temps: usize,
}

impl<'m> Plain<'m> {
    pub fn new(model: &'m Model) -> Result<Self, String> {
        if let Some(property) = &model.property {
            let reads = model
                .commands
                .iter()
                .map(Access::of)
                .chain(model.invariants().map(|it| Access::of_expr(&it.condition)));
            let own = model.property_variables();
            let mut own_reads =
                property.edges.iter().flat_map(|edge| edge.guard.iter().flat_map(|it| Access::of_expr(it).reads));
            if reads.flat_map(|it| it.reads).any(|it| own.contains(&it.variable))
                || own_reads.any(|it| it.variable == property.location)
            {
                return Err(format!(
                    "the state of the property `{}` is tested, which cannot be written out",
                    property.name
                ));
            }
        }
        Ok(Self(Code { model, names: Names::new(model), temps: BTreeMap::new(), language: Language::Dve }))
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.0.model;
        writeln!(out, "{}", comment(&format!("{} in plain DVE, with the same states and steps.", model.source.name)))?;
        for lost in model.specifications.iter().filter(|it| it.invariant().is_none_or(asks_deadlock)) {
            writeln!(out, "{}", comment(&format!("Left out: {} {}", lost.kind.word(), lost.name)))?;
        }
        if !model.fairness.is_empty() {
            writeln!(out, "{}", comment("Left out: the fairness of actions"))?;
        }
        self.tables(out)?;
        let own = model.property_variables();
        model.variables.ids().filter(|id| !own.contains(id)).try_for_each(|id| self.variable(id, "", out))?;
        self.processes(out)?;
        self.monitor(out)?;
        let Some(property) = &model.property else { return writeln!(out, "\nsystem async;") };
        let name = self.property(property, out)?;
        writeln!(out, "\nsystem async property {name};")
    }

    fn tables(&self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.0.model;
        writeln!(out)?;
        self.0.used_tables().into_iter().try_for_each(|id| {
            let table = &model.tables[id];
            writeln!(out, "const {};", array(&self.0.names.tables[id], table.range(), &table.values))
        })
    }

    fn variable(&self, id: VarId, indent: &str, out: &mut dyn Write) -> io::Result<()> {
        let (variable, name) = (&self.0.model.variables[id], &self.0.names.variables[id]);
        let ty = type_for(variable.range);
        if let Role::Location(_) = variable.role {
            let locations = self.0.names.locations[id].iter().zip(0..).map(|(name, value)| format!("{name} = {value}"));
            writeln!(out, "\nconst {ty} {};", Vec::from_iter(locations).join(", "))?;
        }
        match variable.is_array {
            true => writeln!(out, "{indent}{};", array(name, variable.range, &variable.initial)),
            false => writeln!(out, "{indent}{ty} {name} = {};", self.0.value(id, variable.initial[0])),
        }
    }

    fn processes(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut loops = BTreeMap::<_, Vec<_>>::new();
        for command in self.0.model.commands.iter() {
            let heading = format!("{}\n        s -> s", comment(&format!("line {}, {}", command.line, command.label)));
            loops.entry(command.processes[0]).or_default().push(self.transition(
                heading,
                &command.guard,
                &command.effect,
            ));
        }
        for (process, transitions) in loops {
            writeln!(out, "\nprocess {} {{", self.0.names.processes[process])?;
            self.body("state s;\n    init s;", &transitions, out)?;
        }
        Ok(())
    }

    fn body(&self, locations: &str, transitions: &[Written], out: &mut dyn Write) -> io::Result<()> {
        let temps = transitions.iter().map(|it| it.temps).max().unwrap_or(0);
        self.0.temps.values().take(temps).try_for_each(|name| writeln!(out, "    int {name};"))?;
        writeln!(out, "    {locations}")?;
        if !transitions.is_empty() {
            writeln!(
                out,
                "    trans\n        {};",
                Vec::from_iter(transitions.iter().map(|it| &*it.text)).join(",\n        ")
            )?;
        }
        writeln!(out, "}}")
    }

    fn transition(&mut self, heading: String, guard: &[Expr], effect: &[Stmt]) -> Written {
        // As a branch, a fault that is certain becomes an assignment too.
        let branch = |it: &Stmt| {
            if let Stmt::Fail(_) = it { Stmt::If(Expr::Const(1), vec![it.clone()], Vec::new()) } else { it.clone() }
        };
        let effect = straighten(effect.iter().map(branch).collect(), &mut Temps::after(effect), self.0.model);
        let temps = Temps::after(&effect).count();
        for temp in (self.0.temps.len()..temps).map(TempId::new) {
            self.0.temps.insert(temp, self.0.names.fresh("tmp", &temp.index().to_string()));
        }
        let mut assignments = Vec::new();
        self.0.block(&effect, &mut assignments);
        assignments.extend(self.0.temps.values().take(temps).map(|name| format!("{name} = 0")));
        let effect = if assignments.is_empty() {
            String::new()
        } else {
            format!("\n            effect {};", assignments.join(", "))
        };
        Written {
            text: format!("{heading} {{\n            guard {};{effect}\n        }}", self.0.condition(guard)),
            temps,
        }
    }

    /// A process without steps, which has the assertions and the invariants. It also stands for a system without any.
    fn monitor(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.0.model;
        let assertion =
            |it: spelunk_ir::Assertion| format!("{}\n        s: {}", comment(&it.label), self.0.expr(&it.condition));
        let assertions = Vec::from_iter(model.invariants().filter(|it| !asks_deadlock(&it.condition)).map(assertion));
        if assertions.is_empty() && !model.commands.is_empty() {
            return Ok(());
        }
        writeln!(out, "\nprocess {} {{\n    state s;\n    init s;", self.0.names.fresh("p", "monitor"))?;
        if !assertions.is_empty() {
            writeln!(out, "    assert\n        {};", assertions.join(",\n        "))?;
        }
        writeln!(out, "}}")
    }

    /// Writes the property process, and returns its name.
    fn property(&mut self, property: &Automaton, out: &mut dyn Write) -> io::Result<String> {
        let (model, name) = (self.0.model, self.0.names.fresh("p", &property.name));
        writeln!(out, "\nprocess {name} {{")?;
        model.property_locals.iter().try_for_each(|&id| self.variable(id, "    ", out))?;
        let names = self.0.names.locations[property.location].clone();
        let initial = &names[model.variables[property.location].initial[0] as usize];
        let mut locations = format!("state {};\n    init {initial};", names.join(", "));
        if !property.accepting.is_empty() {
            locations += &format!(
                "\n    accept {};",
                Vec::from_iter(property.accepting.iter().map(|&it| &*names[it as usize])).join(", ")
            );
        }
        let edge = |edge: &spelunk_ir::Edge| {
            self.transition(
                format!("{} -> {}", names[edge.from as usize], names[edge.to as usize]),
                &edge.guard,
                &edge.effect,
            )
        };
        let edges = Vec::from_iter(property.edges.iter().map(edge));
        self.body(&locations, &edges, out).map(|()| name)
    }
}

/// Only a named property can, and neither plain DVE nor Promela has a word for it.
pub fn asks_deadlock(condition: &Expr) -> bool {
    *condition == Expr::Deadlock || condition.operands().any(asks_deadlock)
}

fn type_for(range: Range) -> &'static str {
    if IntType::U8.range().covers(range) { "byte" } else { "int" }
}

fn array(name: &str, range: Range, values: &[i64]) -> String {
    let list = Vec::from_iter(values.iter().map(i64::to_string)).join(", ");
    let initial = if values.iter().all(|&value| value == 0) { String::new() } else { format!(" = {{{list}}}") };
    format!("{} {name}[{}]{initial}", type_for(range), values.len())
}
