//! Reads the declarations of the text form. Every name is declared before it is used, so one pass is enough.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops;
use std::str::FromStr;

use super::scanner::{Parsed, Scanner};
use super::{MAGIC, VERSION};
use crate::sort::Sort;
use crate::{
    Alias, Assertion, Automaton, Command, CommandId, Dependency, Diagnostic, Edge, Flaw, MAX_TOKENS, Meaning, Model,
    Process, ProcessId, Range, Role, Site, Table, VarId, Variable, verify,
};

/// Reads the text form, and [verifies](verify) the model.
impl FromStr for Model {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Parsed<Self> {
        let (model, sorts, variables, processes, sites) = Default::default();
        let mut parser = Parser { input: Scanner::new(text), model, sorts, variables, processes, sites };
        parser.header()?;
        while !parser.input.eat("end") {
            parser.item()?;
        }
        if parser.input.peek().is_some() {
            return Err(parser.input.expected("nothing after `end`"));
        }
        parser.model.property_locals = property_locals(&parser.model);
        verify(&parser.model).map_err(|error| {
            let span = parser.sites.into_iter().find(|(site, _)| *site == error.site).map_or(0..0, |(_, span)| span);
            Diagnostic::error(span, error.flaw.to_string())
        })?;
        Ok(parser.model)
    }
}

/// The text has no declaration for them: it calls a local `x` of the property process `P` by the name `P->x`.
fn property_locals(model: &Model) -> Vec<VarId> {
    let Some(location) = model.property_location() else { return Vec::new() };
    let owner = &*model.variables[location].name;
    let is_local = |name: &str| name.split_once("->").is_some_and(|(process, _)| process == owner);
    model.variables.ids().filter(|&id| is_local(&model.variables[id].name)).collect()
}

type Names<'t, I> = HashMap<Cow<'t, str>, I>;

pub(super) struct Parser<'t> {
    pub input: Scanner<'t>,
    pub model: Model,
    pub sorts: Vec<Sort>,
    variables: Names<'t, VarId>,
    processes: Names<'t, ProcessId>,
    /// Where each part stands that the verifier may object to.
    sites: Vec<(Site, ops::Range<usize>)>,
}

impl<'t> Parser<'t> {
    /// Items with commas between them, up to `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.input.eat(close) {
            if !items.is_empty() && !self.input.eat(",") {
                return Err(self.input.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The variable with the name that was just read from `start` on.
    pub fn resolve(&self, name: &str, start: usize) -> Parsed<VarId> {
        look_up(&self.variables, "variable", name, self.input.since(start))
    }

    pub fn variable(&mut self) -> Parsed<VarId> {
        let (start, name) = (self.input.position(), self.input.name("a variable")?);
        self.resolve(&name, start)
    }

    pub fn process(&mut self) -> Parsed<ProcessId> {
        let (start, name) = (self.input.position(), self.input.name("a process")?);
        look_up(&self.processes, "process", &name, self.input.since(start))
    }

    /// Takes `token`, so that what follows can be read in the same expression.
    pub fn after(&mut self, token: &str) -> Parsed<&mut Self> {
        self.input.expect(token).map(|()| self)
    }

    pub fn numbers<T: FromStr>(&mut self) -> Parsed<Vec<T>> {
        self.after("[")?.list("]", |parser| parser.input.number())
    }

    pub fn line(&mut self) -> Parsed<u32> {
        if self.input.eat("line") { self.input.number() } else { Ok(0) }
    }

    fn header(&mut self) -> Parsed<()> {
        let start = self.input.position();
        match self.after(MAGIC)?.input.number()? {
            1..=VERSION => Ok(()),
            other => {
                let message = format!("this is version {other} of the IR, and only those up to {VERSION} can be read");
                Err(Diagnostic::error(self.input.since(start), message).with_help("compile the model again"))
            }
        }
    }

    fn item(&mut self) -> Parsed<()> {
        const WHAT: &str = "a declaration or `end`";
        let start = self.input.position();
        let site = match &*self.input.name(WHAT)? {
            "source" => return self.input.string().map(|name| self.model.source.name = name),
            "quote" => return self.quote(),
            "sort" => return self.sort(),
            "coloured" => {
                self.model.colouring.get_or_insert_default();
                return Ok(());
            }
            "multiset" => self.coloured_place()?,
            "transition" => self.coloured_transition()?,
            "data" => self.declare(Self::data_type)?,
            "location" => self.declare(Self::location_type)?,
            "place" => self.declare(|_| Ok((Role::Tokens, Range::new(0, MAX_TOKENS))))?,
            "table" => self.table()?,
            "process" => self.declare_process()?,
            "channel" => self.channel()?,
            "move" => self.declare_move()?,
            "committed" => self.committed()?,
            "command" => self.command()?,
            "assert" => self.assertion()?,
            "property" if self.model.property.is_none() => self.property()?,
            "property" => return Err(Diagnostic::error(self.input.since(start), "a model has at most one property")),
            "final" if self.model.finals.is_none() => {
                self.model.finals = Some(self.expr(1)?);
                Site::Finals
            }
            "bound" => self.bound()?,
            "dependency" => self.dependency()?,
            "unit" => self.unit()?,
            "alias" => self.alias()?,
            "type" => self.declare_type()?,
            "check" => self.declare_check()?,
            "family" => self.family()?,
            "message" => self.message()?,
            "function" => self.function()?,
            "fair" => self.fairness()?,
            "specify" => self.specification()?,
            _ => return Err(Diagnostic::error(self.input.since(start), format!("expected {WHAT}"))),
        };
        self.sites.push((site, self.input.since(start)));
        Ok(())
    }

    fn quote(&mut self) -> Parsed<()> {
        self.model.source.lines.insert(self.input.number()?, self.input.string()?);
        Ok(())
    }

    fn data_type(&mut self) -> Parsed<(Role, Range)> {
        Ok((Role::Data, Range::new(self.after(":")?.input.number()?, self.after("..")?.input.number()?)))
    }

    fn location_type(&mut self) -> Parsed<(Role, Range)> {
        let names =
            self.after(":")?.after("[")?.list("]", |parser| parser.input.name("a location").map(Cow::into_owned))?;
        let range = Range::new(0, names.len() as i64 - 1);
        Ok((Role::Location(names), range))
    }

    fn declare(&mut self, read_type: fn(&mut Self) -> Parsed<(Role, Range)>) -> Parsed<Site> {
        let name = new_name(&mut self.input, &self.variables)?;
        let (role, range) = read_type(self)?;
        let is_array = self.after("=")?.input.peek() == Some('[');
        let initial = if is_array { self.numbers()? } else { vec![self.input.number()?] };
        let id = self.model.variables.push(Variable { name: name.to_string(), role, range, is_array, initial });
        self.variables.insert(name, id);
        Ok(Site::Variable(id))
    }

    fn table(&mut self) -> Parsed<Site> {
        let (start, name) = (self.input.position(), self.input.name("a name")?.into_owned());
        let next = self.model.tables.len();
        if self.after("@")?.input.number::<usize>()? != next {
            return Err(Diagnostic::error(self.input.since(start), format!("the next table has the number {next}")));
        }
        let values = self.after("=")?.numbers()?;
        Ok(Site::Table(self.model.tables.push(Table { name, values })))
    }

    fn declare_process(&mut self) -> Parsed<Site> {
        let name = new_name(&mut self.input, &self.processes)?;
        let location = self.after("at")?.variable()?;
        let id = self.model.processes.push(Process { name: name.to_string(), location });
        self.processes.insert(name, id);
        Ok(Site::Process(id))
    }

    fn command(&mut self) -> Parsed<Site> {
        let (label, line) = (self.input.string()?, self.line()?);
        let processes = if self.input.eat("by") { self.after("[")?.list("]", Self::process)? } else { Vec::new() };
        let moves = if self.input.eat("moves") { self.numbers()? } else { Vec::new() };
        let (moves, binders) = (moves.into_iter().map(crate::MoveId).collect(), self.binders()?);
        let (guard, effect) = self.body()?;
        Ok(Site::Command(self.model.commands.push(Command { label, line, processes, moves, binders, guard, effect })))
    }

    fn assertion(&mut self) -> Parsed<Site> {
        let (label, line, condition) = (self.input.string()?, self.line()?, self.after("that")?.expr(1)?);
        Ok(Site::Assertion(append(&mut self.model.assertions, Assertion { label, line, condition })))
    }

    fn property(&mut self) -> Parsed<Site> {
        let (name, location) = (self.input.name("a name")?.into_owned(), self.after("at")?.variable()?);
        let (accepting, mut edges) = (self.after("accepting")?.numbers()?, Vec::new());
        self.input.expect("{")?;
        while !self.input.eat("}") {
            let start = self.input.position();
            let (from, to) = (self.after("edge")?.input.number()?, self.after("to")?.input.number()?);
            let (line, (guard, effect)) = (self.line()?, self.body()?);
            let site = Site::Edge(append(&mut edges, Edge { from, to, line, guard, effect }));
            self.sites.push((site, self.input.since(start)));
        }
        self.model.property = Some(Automaton { name, location, accepting, edges });
        Ok(Site::Property)
    }

    fn bound(&mut self) -> Parsed<Site> {
        let bound = (self.variable()?, self.after("<=")?.input.number()?);
        Ok(Site::Bound(append(&mut self.model.facts.bounds, bound)))
    }

    fn dependency(&mut self) -> Parsed<Site> {
        let (variable, constant, mut terms) = (self.variable()?, self.after("=")?.input.number()?, Vec::new());
        while self.input.eat("+") {
            terms.push((self.input.number()?, self.after("*")?.variable()?));
        }
        Ok(Site::Dependency(append(&mut self.model.facts.dependencies, Dependency { variable, constant, terms })))
    }

    fn alias(&mut self) -> Parsed<Site> {
        let name = self.input.name("a name")?.into_owned();
        let meaning = if self.after("=")?.input.eat("variable") {
            Meaning::Variable(self.variable()?)
        } else if self.input.eat("command") {
            Meaning::Command(CommandId(self.input.number()?))
        } else {
            Meaning::Constant(self.input.number()?)
        };
        Ok(Site::Alias(append(&mut self.model.aliases, Alias { name, meaning })))
    }

    fn unit(&mut self) -> Parsed<Site> {
        let unit = self.after("[")?.list("]", Self::variable)?;
        Ok(Site::Unit(append(&mut self.model.facts.units, unit)))
    }
}

pub(super) fn append<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

fn new_name<'t, I>(input: &mut Scanner<'t>, taken: &Names<'t, I>) -> Parsed<Cow<'t, str>> {
    let (start, name) = (input.position(), input.name("a name")?);
    if taken.contains_key(&name) {
        return Err(Diagnostic::error(input.since(start), Flaw::DuplicateName(name.into_owned()).to_string()));
    }
    Ok(name)
}

fn look_up<I: Copy>(names: &Names<I>, kind: &str, name: &str, span: ops::Range<usize>) -> Parsed<I> {
    names.get(name).copied().ok_or_else(|| Diagnostic::error(span, format!("there is no {kind} {name:?}")))
}
