//! Promela with the state graph of the DVE model.
//!
//! It is written from the IR, where partners are paired and `commit` is a guard. Promela's own rendezvous cannot serve:
//! it takes no guard, so the guard would be a step of its own, with a state in between. Instead each command is one
//! `d_step`, in a loop of the process that starts it. Locations are variables, so Spin's processes have one state each.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use spelunk_ir::access::Access;
use spelunk_ir::{Automaton, Command, Id, IntType, Model, Range, Role, Stmt, VarId};

use super::code::{Code, Language};
use super::names::{Names, comment};
use super::plain::asks_deadlock;

/// Spin runs at most 255, and the assertions and the property need one each.
const PROCESSES: usize = 250;
/// Spin refuses a `d_step` of about 2000 statements. A longer step is `atomic`, which is slower and has the same states.
const D_STEP_STATEMENTS: usize = 1000;

/// A model that Promela can express.
pub struct Promela<'m>(Code<'m>);

impl<'m> Promela<'m> {
    /// Prepares `model`, which was read from DVE, or says why Promela cannot express it.
    pub fn new(model: &'m Model) -> Result<Self, String> {
        if let Some(property) = &model.property {
            if let Some(edge) = property.edges.iter().find(|edge| !edge.effect.is_empty()) {
                return Err(format!(
                    "the property has an effect in line {}, and a never claim can have none",
                    edge.line
                ));
            }
            if read_variables(model).contains(&property.location) {
                return Err(format!(
                    "the location of `{}` is tested, and that of a never claim cannot be",
                    property.name
                ));
            }
        }
        let (mut names, mut temps) = (Names::new(model), BTreeMap::new());
        for statement in model.commands.iter().flat_map(|command| &command.effect) {
            statement.walk(&mut |statement| {
                if let Stmt::Let(temp, _) = statement {
                    temps.entry(*temp).or_insert_with(|| names.fresh("tmp", &temp.index().to_string()));
                }
            });
        }
        Ok(Self(Code { model, names, temps, language: Language::Promela }))
    }

    /// Writes the Promela.
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.0.model;
        writeln!(out, "{}", comment(&format!("{}: each step of the DVE model is one d_step.", model.source.name)))?;
        self.declarations(out)?;
        self.processes(out)?;
        self.monitor(out)?;
        model.property.iter().try_for_each(|property| self.claim(property, out))
    }

    /// The variables that Promela needs: a never claim keeps its own location.
    fn variables(&self) -> impl Iterator<Item = VarId> {
        let model = self.0.model;
        model.variables.ids().filter(|&id| model.property.as_ref().is_none_or(|property| property.location != id))
    }

    fn declarations(&self, out: &mut dyn Write) -> io::Result<()> {
        let Code { model, names, temps, .. } = &self.0;
        writeln!(out)?;
        for id in self.0.used_tables() {
            let table = &model.tables[id];
            writeln!(out, "hidden {};", array(&names.tables[id], table.range(), &table.values))?;
        }
        temps.values().try_for_each(|name| writeln!(out, "hidden int {name};"))?;
        for id in self.variables() {
            let (variable, name) = (&model.variables[id], &names.variables[id]);
            if let Role::Location(_) = variable.role {
                writeln!(out)?;
            }
            names.locations[id]
                .iter()
                .zip(0..)
                .try_for_each(|(name, value)| writeln!(out, "#define {name} {value}"))?;
            if variable.is_array {
                writeln!(out, "{};", array(name, variable.range, &variable.initial))?;
            } else {
                writeln!(out, "{} {name} = {};", type_for(variable.range), self.0.value(id, variable.initial[0]))?;
            }
        }
        Ok(())
    }

    fn processes(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut loops = BTreeMap::<_, Vec<_>>::new();
        for command in self.0.model.commands.iter() {
            loops.entry(command.processes[0].index().min(PROCESSES)).or_default().push(command);
        }
        for (process, commands) in &loops {
            writeln!(out, "\nactive proctype {}() {{\n    do", self.0.names.processes[Id::new(*process)])?;
            commands.iter().try_for_each(|command| self.step(command, out))?;
            writeln!(out, "    od\n}}")?;
        }
        Ok(())
    }

    fn step(&self, command: &Command, out: &mut dyn Write) -> io::Result<()> {
        let mut lines = Vec::new();
        self.0.block(&command.effect, &mut lines);
        let keyword = if lines.len() > D_STEP_STATEMENTS { "atomic" } else { "d_step" };
        writeln!(out, "    :: {keyword} {{ {}", comment(&format!("line {}, {}", command.line, command.label)))?;
        writeln!(out, "        {} ->\n        {}\n    }}", self.0.condition(&command.guard), lines.join(";\n        "))
    }

    /// A process that only moves where an assertion fails. It also mentions the variables that nothing reads, which Spin
    /// would drop from the state, and stands for a system without any step.
    fn monitor(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let (model, name) = (self.0.model, self.0.names.fresh("p", "monitor"));
        let assertions = Vec::from_iter(model.invariants().filter(|it| !asks_deadlock(&it.condition)));
        let read = read_variables(model);
        let unread: Vec<_> = self.variables().filter(|id| !read.contains(id)).collect();
        if unread.is_empty() && assertions.is_empty() && !model.commands.is_empty() {
            return Ok(());
        }
        // Unless it is the only process, its waiting is no deadlock.
        let label = if model.commands.is_empty() { "" } else { "end:\n" };
        writeln!(out, "\nactive proctype {name}() {{\n{label}    do\n    :: false")?;
        for id in unread {
            let index = if model.variables[id].is_array { "[0]" } else { "" };
            writeln!(out, "    :: false && {}{index} /* keeps it in the state */", self.0.names.variables[id])?;
        }
        for assertion in &assertions {
            let label = comment(&format!("line {}, {}", assertion.line, assertion.label));
            writeln!(out, "#ifndef NO_ASSERTIONS\n    :: d_step {{ {label}")?;
            writeln!(out, "        !({}) -> assert(false)\n    }}\n#endif", self.0.expr(&assertion.condition))?;
        }
        writeln!(out, "    od\n}}")
    }

    fn claim(&mut self, property: &Automaton, out: &mut dyn Write) -> io::Result<()> {
        let variable = &self.0.model.variables[property.location];
        let Role::Location(locations) = &variable.role else { unreachable!("a property has locations") };
        let accepting = HashSet::<_>::from_iter(&property.accepting);
        let label = |(name, number): (&String, u32)| {
            self.0.names.fresh(if accepting.contains(&number) { "accept" } else { "state" }, name)
        };
        let labels: Vec<_> = locations.iter().zip(0..).map(label).collect();
        let mut options = vec![String::new(); labels.len()];
        for edge in &property.edges {
            let (guard, target) = (self.0.condition(&edge.guard), &labels[edge.to as usize]);
            options[edge.from as usize] += &format!("    :: {guard} -> goto {target}\n");
        }
        writeln!(out, "\nnever {{ {}", comment(&property.name))?;
        // A claim starts at its first label.
        let initial = variable.initial[0] as usize;
        for location in (initial..labels.len()).chain(0..initial) {
            let options = if options[location].is_empty() { "    :: false\n" } else { &options[location] };
            writeln!(out, "{}:\n    do\n{options}    od;", labels[location])?;
        }
        writeln!(out, "}}")
    }
}

/// What the commands and the property read. Assertions do not count, since they can be turned off.
fn read_variables(model: &Model) -> HashSet<VarId> {
    let guards = model.property.iter().flat_map(|property| &property.edges).flat_map(|edge| &edge.guard);
    let accesses = model.commands.iter().map(Access::of).chain(guards.map(Access::of_expr));
    accesses.flat_map(|access| access.reads).map(|cell| cell.variable).collect()
}

fn type_for(range: Range) -> &'static str {
    let types = [(IntType::U8, "byte"), (IntType::I16, "short")];
    types.iter().find(|(ty, _)| ty.range().covers(range)).map_or("int", |(_, name)| name)
}

/// A list of initial values takes no sign, so a negative `short` is given as the number that is cut to it.
fn array(name: &str, range: Range, values: &[i64]) -> String {
    let list = || values.iter().map(|&value| (value as u16).to_string()).collect::<Vec<_>>().join(", ");
    let initial = if values.iter().all(|value| *value == values[0]) {
        values[0].to_string()
    } else {
        format!("{{ {} }}", list())
    };
    format!("{} {name}[{}] = {initial}", type_for(range), values.len())
}
