//! Writes the text form.

use std::fmt::{self, Display, Formatter, from_fn};

use super::colouring::Sorts;
use super::{BINARY, MAGIC, RESERVED, UNARY, VERSION, leading_word};
use crate::typing::Typing;
use crate::{Automaton, Command, Expr, Id, Meaning, Model, Role, Stmt, TableId, VarId, Variable};

/// The text form. [`FromStr`](std::str::FromStr) reads that of a verified model back without loss.
impl Display for Model {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{MAGIC} {}\nsource {:?}", self.version(), self.source.name)?;
        self.source.lines.iter().try_for_each(|(number, text)| writeln!(f, "quote {number} {text:?}"))?;
        writeln!(f)?;
        self.variables.iter().try_for_each(|variable| write_variable(f, variable))?;
        for (id, table) in self.tables.entries() {
            writeln!(f, "table {} = [{}]", self.table(id), list(&table.values))?;
        }
        for process in self.processes.iter() {
            writeln!(f, "process {} at {}", name(&process.name), self.variable(process.location))?;
        }
        self.write_outline(f)?;
        let sorts = Sorts::of(self);
        sorts.write_declarations(f)?;
        self.commands.iter().try_for_each(|command| self.write_command(f, command, &sorts))?;
        self.property.iter().try_for_each(|automaton| self.write_property(f, automaton))?;
        writeln!(f)?;
        for assertion in &self.assertions {
            writeln!(
                f,
                "assert {:?}{} that {}",
                assertion.label,
                line(assertion.line),
                self.display(&assertion.condition)
            )?;
        }
        self.write_fairness(f)?;
        self.write_specifications(f)?;
        self.finals.iter().try_for_each(|finals| writeln!(f, "final {}", self.display(finals)))?;
        self.write_facts(f)?;
        self.write_aliases(f)?;
        self.write_typing(f)?;
        sorts.write_colouring(f, self)?;
        writeln!(f, "end")
    }
}

impl Model {
    /// `expr` as the text form spells it, in the names of this model.
    pub fn display<'a>(&'a self, expr: &'a Expr) -> impl Display + 'a {
        from_fn(move |f| self.write_expr(f, expr))
    }

    fn version(&self) -> u32 {
        let has_actions = self.outline.moves.iter().any(|step| step.action.is_some());
        let mut places = self.colouring.iter().flat_map(|colouring| &colouring.places);
        if has_actions
            || places.any(|place| place.domain.partial().is_some())
            || !self.fairness.is_empty()
            || self.typing != Typing::default()
            || !self.specifications.is_empty()
        {
            VERSION
        } else {
            1
        }
    }

    fn write_expr(&self, f: &mut Formatter, expr: &Expr) -> fmt::Result {
        let function = match expr {
            Expr::Const(value) => return write!(f, "{value}"),
            Expr::Var(variable) => return self.variable(*variable).fmt(f),
            Expr::Element(array, index) => return write!(f, "{}[{}]", self.variable(*array), self.display(index)),
            Expr::Lookup(table, index) => return write!(f, "{}[{}]", self.table(*table), self.display(index)),
            Expr::Total(array) => return write!(f, "total({})", self.variable(*array)),
            Expr::Temp(temp) => return write!(f, "${}", temp.index()),
            Expr::Binary(op, left, right) => {
                return write!(f, "{} {} {}", self.operand(left), spelling(&BINARY, *op), self.operand(right));
            }
            Expr::Exists(temp, size, operand) => {
                return write!(f, "exists(${} < {size}, {})", temp.index(), self.display(operand));
            }
            Expr::Deadlock => "deadlock",
            Expr::Unary(op, _) => spelling(&UNARY, *op),
            Expr::And(_) => "and",
            Expr::Or(_) => "or",
            Expr::Sum(_) => "sum",
        };
        write!(f, "{function}(")?;
        write_list(f, expr.operands().map(|operand| self.display(operand)))?;
        f.write_str(")")
    }

    fn operand<'a>(&'a self, expr: &'a Expr) -> impl Display + 'a {
        from_fn(move |f| match expr {
            Expr::Binary(..) => write!(f, "({})", self.display(expr)),
            _ => self.write_expr(f, expr),
        })
    }

    pub(super) fn variable(&self, id: VarId) -> impl Display {
        name_or_id(self.variables.get(id.index()).map(|variable| &*variable.name), id)
    }

    /// Tables may share a name, so each carries its number.
    fn table(&self, id: TableId) -> impl Display {
        let table = name_or_id(self.tables.get(id.index()).map(|table| &*table.name), id);
        from_fn(move |f| write!(f, "{table}@{}", id.index()))
    }

    fn process(&self, id: crate::ProcessId) -> impl Display {
        name_or_id(self.processes.get(id.index()).map(|process| &*process.name), id)
    }

    fn write_outline(&self, f: &mut Formatter) -> fmt::Result {
        for channel in self.outline.channels.iter() {
            write!(f, "channel {}", name(&channel.name))?;
            if let Some(queue) = &channel.queue {
                let fields = list(queue.fields.iter().map(|&field| self.variable(field)));
                write!(f, " holds {} of [{fields}]", self.variable(queue.length))?;
            }
            writeln!(f)?;
        }
        for step in self.outline.moves.iter() {
            write!(f, "move {} {} to {}", self.process(step.process), step.from, step.to)?;
            step.action.iter().try_for_each(|action| write!(f, " as {action:?}"))?;
            line(step.line).fmt(f)?;
            match &step.port {
                Some(crate::Port::Send(channel, values)) => {
                    write!(f, " sends {} [{}]", channel.0, list(values.iter().map(|value| self.display(value))))?;
                }
                Some(crate::Port::Receive(channel)) => write!(f, " receives {}", channel.0)?,
                None => {}
            }
            step.guard.iter().try_for_each(|(text, test)| write!(f, " when {text:?} is {}", self.display(test)))?;
            writeln!(f)?;
        }
        self.outline.committed.iter().try_for_each(|&(id, at)| writeln!(f, "committed {} {at}", self.process(id)))
    }

    fn write_command(&self, f: &mut Formatter, command: &Command, sorts: &Sorts) -> fmt::Result {
        write!(f, "\ncommand {:?}{}", command.label, line(command.line))?;
        if !command.processes.is_empty() {
            write!(f, " by [{}]", list(command.processes.iter().map(|&id| self.process(id))))?;
        }
        if !command.moves.is_empty() {
            write!(f, " moves [{}]", list(command.moves.iter().map(|id| id.0)))?;
        }
        sorts.write_binders(f, &command.binders)?;
        self.write_body(f, &command.guard, &command.effect, 0)
    }

    fn write_property(&self, f: &mut Formatter, automaton: &Automaton) -> fmt::Result {
        let (location, accepting) = (self.variable(automaton.location), list(&automaton.accepting));
        writeln!(f, "\nproperty {} at {location} accepting [{accepting}] {{", name(&automaton.name))?;
        for edge in &automaton.edges {
            write!(f, "  edge {} to {}{}", edge.from, edge.to, line(edge.line))?;
            self.write_body(f, &edge.guard, &edge.effect, 1)?;
        }
        writeln!(f, "}}")
    }

    fn write_body(&self, f: &mut Formatter, guard: &[Expr], effect: &[Stmt], depth: usize) -> fmt::Result {
        writeln!(f, " {{")?;
        for conjunct in guard {
            writeln!(f, "{}when {};", indent(depth + 1), self.display(conjunct))?;
        }
        self.write_block(f, effect, depth + 1)?;
        writeln!(f, "{}}}", indent(depth))
    }

    fn write_block(&self, f: &mut Formatter, block: &[Stmt], depth: usize) -> fmt::Result {
        block.iter().try_for_each(|statement| {
            indent(depth).fmt(f)?;
            match statement {
                Stmt::Assign(target, value) => {
                    self.variable(target.variable).fmt(f)?;
                    target.index.iter().try_for_each(|index| write!(f, "[{}]", self.display(index)))?;
                    writeln!(f, " = {};", self.display(value))
                }
                Stmt::Let(temp, value) => writeln!(f, "let ${} = {};", temp.index(), self.display(value)),
                Stmt::If(condition, then, otherwise) => {
                    writeln!(f, "if {} {{", self.display(condition))?;
                    self.write_block(f, then, depth + 1)?;
                    if !otherwise.is_empty() {
                        writeln!(f, "{}}} else {{", indent(depth))?;
                        self.write_block(f, otherwise, depth + 1)?;
                    }
                    writeln!(f, "{}}}", indent(depth))
                }
                Stmt::Fail(message) => writeln!(f, "fail {message:?};"),
            }
        })
    }

    fn write_aliases(&self, f: &mut Formatter) -> fmt::Result {
        self.aliases.iter().try_for_each(|alias| {
            write!(f, "alias {} = ", name(&alias.name))?;
            match alias.meaning {
                Meaning::Constant(value) => writeln!(f, "{value}"),
                Meaning::Variable(id) => writeln!(f, "variable {}", self.variable(id)),
                Meaning::Command(id) => writeln!(f, "command {}", id.index()),
            }
        })
    }

    fn write_facts(&self, f: &mut Formatter) -> fmt::Result {
        for &(place, bound) in &self.facts.bounds {
            writeln!(f, "bound {} <= {bound}", self.variable(place))?;
        }
        for dependency in &self.facts.dependencies {
            write!(f, "dependency {} = {}", self.variable(dependency.variable), dependency.constant)?;
            for &(coefficient, term) in &dependency.terms {
                write!(f, " + {coefficient} * {}", self.variable(term))?;
            }
            writeln!(f)?;
        }
        let mut units = self.facts.units.iter();
        units.try_for_each(|unit| writeln!(f, "unit [{}]", list(unit.iter().map(|&place| self.variable(place)))))
    }
}

fn write_variable(f: &mut Formatter, variable: &Variable) -> fmt::Result {
    let (own, range) = (name(&variable.name), variable.range);
    match &variable.role {
        Role::Data => write!(f, "data {own}: {}..{}", range.min, range.max),
        Role::Location(names) => write!(f, "location {own}: [{}]", list(names.iter().map(|location| name(location)))),
        Role::Tokens => write!(f, "place {own}"),
    }?;
    let initial = list(&variable.initial);
    if variable.is_array { writeln!(f, " = [{initial}]") } else { writeln!(f, " = {initial}") }
}

pub(super) fn spelling<Op: PartialEq>(table: &[(&'static str, Op)], op: Op) -> &'static str {
    table.iter().find(|entry| entry.1 == op).expect("every operator has a spelling").0
}

pub(super) fn name(name: &str) -> impl Display {
    let is_plain = !name.is_empty() && leading_word(name) == name && !RESERVED.contains(&name);
    from_fn(move |f| if is_plain { f.write_str(name) } else { write!(f, "{name:?}") })
}

/// A model that fails verification is still worth looking at.
fn name_or_id(known: Option<&str>, id: impl Id) -> impl Display {
    from_fn(move |f| match known {
        Some(known) => name(known).fmt(f),
        None => write!(f, "?{}", id.index()),
    })
}

pub(super) fn line(line: u32) -> impl Display {
    from_fn(move |f| if line == 0 { Ok(()) } else { write!(f, " line {line}") })
}

fn indent(depth: usize) -> impl Display {
    from_fn(move |f| (0..depth).try_for_each(|_| f.write_str("  ")))
}

pub(super) fn list(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    from_fn(move |f| write_list(f, items.clone()))
}

fn write_list(f: &mut Formatter, items: impl IntoIterator<Item: Display>) -> fmt::Result {
    let separator = |index| if index == 0 { "" } else { ", " };
    items.into_iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", separator(index)))
}
