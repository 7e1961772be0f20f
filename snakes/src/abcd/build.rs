//! From the structure of a file to a net: declarations, and the instances of nets.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use spelunk_ir::Diagnostic;

use super::control::{self, Composer, Control, Interface};
use super::syntax::{Block, Declaration, Definition, Process, Tokens};
use crate::Reading;
use crate::net::{Assertion, Input, Net, Output, Place, PlaceId, TOKEN, Term, Transition, TransitionId};
use crate::python::lexer::{self, Token};
use crate::python::{Code, Division, Halt, Interpreter, Machine, Name, NoMarking, Value, refusal};

/// Nets call each other no deeper, and the calls and actions that this gives are no more.
const MOST_CALLS: usize = 100;
const MOST_PARTS: usize = 200_000;
const MOST_CONSTANT_PARTS: usize = 4 << 20;

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Value(Value),
    Type(Tokens<'a>),
    Buffer(usize),
    /// With the parameters of the nets that it is declared in.
    Net(&'a Definition<'a>, Rc<Names<'a>>),
}

type Names<'a> = HashMap<Name, Meaning<'a>>;

/// An instance, or the file.
#[derive(Default)]
struct Frame<'a> {
    /// What its nodes' names start with.
    prefix: String,
    /// As in SNAKES, declarations are seen by the nets that it calls, but parameters only by those that it declares.
    declared: Names<'a>,
    parameters: Rc<Names<'a>>,
}

pub(super) struct Builder<'a> {
    text: &'a str,
    settings: &'a [(&'a str, &'a str)],
    pub machine: Machine,
    net: Net,
    frames: Vec<Frame<'a>>,
    /// Each becomes a place when it is first accessed.
    buffers: Vec<(Place, Option<PlaceId>)>,
    /// For each transition, the prefix of its name.
    prefixes: Vec<String>,
    composer: Composer,
    uses: HashMap<String, usize>,
    parts: usize,
    warnings: Vec<Diagnostic>,
}

pub(super) fn net<'a>(
    text: &'a str,
    file: &'a Block<'a>,
    settings: &'a [(&'a str, &'a str)],
    interpreter: Option<Arc<dyn Interpreter>>,
) -> Result<Reading, Diagnostic> {
    let (net, frames) = (Net { division: Division::Floor, ..Net::default() }, vec![Frame::default()]);
    let (buffers, prefixes, composer, uses, parts, warnings) = Default::default();
    let machine = Machine::new(net.division, interpreter);
    let mut builder =
        Builder { text, settings, machine, net, frames, buffers, prefixes, composer, uses, parts, warnings };
    let Interface { entries, exits } = builder.block(file)?;
    file.assertions.iter().try_for_each(|assertion| builder.assertion(assertion))?;
    for (letter, places) in [('e', entries), ('i', std::mem::take(&mut builder.composer.internal)), ('x', exits)] {
        places.iter().for_each(|place| builder.add_control(letter, place));
    }
    let Builder { mut net, warnings, .. } = builder;
    let lines = text.replace("\r\n", "\n");
    let wanted = std::collections::BTreeSet::from_iter(
        net.transitions
            .iter()
            .map(|transition| transition.line)
            .chain(net.assertions.iter().map(|assertion| assertion.line)),
    );
    net.lines = (1..)
        .zip(lines.split(['\n', '\r']))
        .filter(|(number, _)| wanted.contains(number))
        .map(|(number, line)| (number, line.into()))
        .collect();
    Ok(Reading { net, warnings })
}

impl<'a> Builder<'a> {
    fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("the file has one")
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning<'a>> {
        let declared = || self.frames.iter().rev().find_map(|frame| frame.declared.get(name));
        self.frame().parameters.get(name).or_else(declared)
    }

    fn constant(&self, name: &str) -> Option<Value> {
        if let Some(Meaning::Value(value)) = self.meaning(name) { Some(value.clone()) } else { None }
    }

    pub fn source(&self, tokens: Tokens<'_>) -> &'a str {
        &self.text[lexer::span(tokens)]
    }

    /// The text on one line, without comments.
    pub fn spelling(&self, tokens: Tokens<'_>) -> String {
        let gap = |pair: &[Token<'_>]| if pair[0].span().end < pair[1].start { " " } else { "" };
        let later = tokens.windows(2).flat_map(|pair| [gap(pair), pair[1].text]);
        String::from_iter([tokens[0].text].into_iter().chain(later)).replace(char::is_control, " ")
    }

    pub fn code(&self, tokens: Tokens<'_>) -> Code {
        Code::at(self.source(tokens), tokens[0].start, |name| self.constant(name))
    }

    fn evaluate(&mut self, code: &Code) -> Result<Value, Diagnostic> {
        code.check(&[], self.machine.interpreter.is_some())?;
        match self.machine.value(code, &[], &mut NoMarking).map_err(|halt| failure(code.span(), halt))? {
            value if value.fits(MOST_CONSTANT_PARTS) => Ok(value),
            _ => Err(Diagnostic::error(code.span(), "this value is too large, or nests too deep")),
        }
    }

    pub fn token(&mut self, code: &Code) -> Result<Value, Diagnostic> {
        self.evaluate(code).and_then(|value| check_token(value, code.span()))
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// `name` with `prefix`, and with a number if it has been given before.
    fn unique(&mut self, prefix: &str, name: &str) -> String {
        let name = format!("{prefix}{name}");
        let uses = self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if *uses == 1 { name } else { format!("{name}#{uses}") }
    }

    fn count_part(&mut self, span: Range<usize>) -> Result<(), Diagnostic> {
        self.parts += 1;
        let refusal =
            || Diagnostic::error(span, format!("a model may have at most {MOST_PARTS} instances, buffers and actions"));
        if self.parts > MOST_PARTS { Err(refusal()) } else { Ok(()) }
    }

    fn declare(&mut self, name: &Token<'_>, meaning: Meaning<'a>) -> Result<(), Diagnostic> {
        let frame = self.frames.last_mut().expect("the file has one");
        if frame.parameters.contains_key(name.text) || frame.declared.insert(name.text.into(), meaning).is_some() {
            return Err(Diagnostic::error(name.span(), format!("`{}` is declared twice", name.text)));
        }
        Ok(())
    }

    fn block(&mut self, block: &'a Block<'a>) -> Result<Interface, Diagnostic> {
        for declaration in &block.declarations {
            match declaration {
                Declaration::Buffer { name, ty, contents } => self.buffer(name, ty, contents)?,
                Declaration::Constant(name, tokens) => {
                    let value = self.setting(name).unwrap_or_else(|| self.evaluate(&self.code(tokens)))?;
                    self.declare(name, Meaning::Value(value))?
                }
                Declaration::Symbols(names) => names
                    .iter()
                    .try_for_each(|name| self.declare(name, Meaning::Value(Value::Symbol(name.text.into()))))?,
                Declaration::Type(name, ty) => {
                    self.condition(ty, name, TOKEN, 0).and_then(|_| self.declare(name, Meaning::Type(ty)))?
                }
                Declaration::Import(statement) => self.import(statement)?,
                Declaration::Net(net) => self.declare(net.name, Meaning::Net(net, self.frame().parameters.clone()))?,
            }
        }
        self.process(&block.process)
    }

    /// The value that the constant `name` is given from outside, if it is.
    fn setting(&mut self, name: &Token<'_>) -> Option<Result<Value, Diagnostic>> {
        let &(_, text) = self.settings.iter().rfind(|(own, _)| *own == name.text)?;
        self.net.parameters.insert(name.text.into(), text.replace(char::is_control, " "));
        Some(self.evaluate(&Code::new(text, |name| self.constant(name))).map_err(|error| {
            let error =
                Diagnostic::error(name.span(), format!("`{}` cannot be set to `{text}`: {}", name.text, error.message));
            error.with_help("the value is an expression of Python, so a string has quotes")
        }))
    }

    fn import(&mut self, statement: Tokens<'a>) -> Result<(), Diagnostic> {
        let span = lexer::span(statement);
        // Models import these for `dot`, `BlackToken` and `MultiSet`, which are built in here.
        let is_snakes = matches!(statement, [Token { text: "from", .. }, Token { text: "snakes", .. }, ..]);
        let Some(interpreter) = &self.machine.interpreter else {
            return if is_snakes { Ok(()) } else { Err(refusal(span, "an import")) };
        };
        let names = match interpreter.import(self.source(statement)) {
            Err(_) if is_snakes => Vec::new(),
            names => names.map_err(|exception| Diagnostic::error(span, exception))?,
        };
        // What the file itself declares may hide them.
        if self.frames.len() == 1 {
            self.frames.insert(0, Frame::default());
        }
        self.frames[0].declared.extend(names.into_iter().map(|(name, value)| (name, Meaning::Value(value))));
        Ok(())
    }

    fn buffer(&mut self, name: &Token<'_>, ty: Tokens<'a>, contents: Tokens<'a>) -> Result<(), Diagnostic> {
        self.count_part(name.span())?;
        let condition = Code::new(&self.condition(ty, name, TOKEN, 0)?, |name| self.constant(name));
        let (code, span) = (self.code(contents), lexer::span(contents));
        let items = match self.evaluate(&code)? {
            Value::Tuple(items) | Value::List(items) | Value::Set(items) | Value::Multiset(items) => items.to_vec(),
            Value::Dict(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
            // Whether it can be iterated, only trying tells.
            value @ Value::Foreign(_) => match self.machine.items(&code, &[], &mut NoMarking) {
                Ok(items) => items.into_iter().map(|(item, _)| item).collect(),
                Err(_) => vec![value],
            },
            value => vec![value],
        };
        let mut initial = Vec::new();
        for item in items {
            let item = check_token(item, span.clone())?;
            let fits = self.machine.holds(&condition, &[(TOKEN.into(), item.clone().into())], &mut NoMarking);
            if !fits.map_err(|halt| failure(lexer::span(ty), halt))? {
                let error = Diagnostic::error(span, format!("{item} is not of the type `{}`", self.spelling(ty)));
                return Err(
                    error.with_help("each item of a tuple is a token, so one token that is a pair is `[(1, 2)]`")
                );
            }
            initial.push((item, 1));
        }
        let place = Place { name: self.unique(&self.frame().prefix.clone(), name.text), ty: Some(condition), initial };
        self.buffers.push((place, None));
        self.declare(name, Meaning::Buffer(self.buffers.len() - 1))
    }

    pub fn place(&mut self, name: &Token<'_>) -> Result<PlaceId, Diagnostic> {
        let Some(&Meaning::Buffer(buffer)) = self.meaning(name.text) else {
            let error = Diagnostic::error(name.span(), format!("`{}` is no buffer", name.text));
            let is_parameter = self.frame().parameters.contains_key(name.text);
            return Err(if is_parameter {
                error.with_help(format!("declare the parameter as `{}: buffer`", name.text))
            } else {
                error
            });
        };
        let (place, id) = &mut self.buffers[buffer];
        Ok(*id.get_or_insert_with(|| self.net.places.push(place.clone())))
    }

    fn process(&mut self, process: &'a Process<'a>) -> Result<Interface, Diagnostic> {
        match process {
            Process::Stop => Ok(Interface::of(None)),
            Process::Action(action) => self.action(action).map(|transition| Interface::of(Some(transition))),
            Process::Instance { alias, call, arguments } => self.instance(*alias, call, arguments),
            Process::Chain(operator, operands) => {
                let first = self.process(&operands[0])?;
                operands[1..].iter().try_fold(first, |left, right| {
                    let right = self.process(right)?;
                    self.composer.compose(*operator, left, right).ok_or_else(|| {
                        Diagnostic::error(0..0, format!("the control flow takes more than {} arcs", control::MOST_ARCS))
                            .with_help("a choice between parallel processes multiplies their places; start each with `[True];`")
                    })
                })
            }
        }
    }

    fn instance(
        &mut self,
        alias: Option<&str>,
        call: Tokens<'a>,
        arguments: &[Tokens<'a>],
    ) -> Result<Interface, Diagnostic> {
        let (span, name) = (lexer::span(call), call[0].text);
        let Some(Meaning::Net(net, outer)) = self.meaning(name).cloned() else {
            return Err(Diagnostic::error(call[0].span(), format!("`{name}` is no net")));
        };
        self.count_part(span.clone())?;
        if self.frames.len() > MOST_CALLS {
            return Err(Diagnostic::error(
                span,
                format!("calls may nest at most {MOST_CALLS} deep, so no net may call itself"),
            ));
        } else if arguments.len() != net.parameters.len() {
            let wanted = Vec::from_iter(net.parameters.iter().map(|(name, _)| name.text)).join(", ");
            return Err(Diagnostic::error(span, format!("the arguments do not match `{name}({wanted})`")));
        }
        let mut parameters = Names::clone(&outer);
        for (&(name, kind), argument) in net.parameters.iter().zip(arguments) {
            parameters.insert(name.text.into(), self.argument(argument, name.text, kind)?);
        }
        let prefix =
            self.unique(&self.frame().prefix.clone(), &alias.map_or_else(|| self.spelling(call), String::from)) + ".";
        self.frames.push(Frame { prefix, declared: Names::default(), parameters: parameters.into() });
        self.block(&net.body).inspect(|_| drop(self.frames.pop()))
    }

    fn argument(&mut self, tokens: Tokens<'a>, parameter: &str, kind: &str) -> Result<Meaning<'a>, Diagnostic> {
        let named = if let [name] = tokens { self.meaning(name.text).cloned() } else { None };
        let error = |message: String| Diagnostic::error(lexer::span(tokens), message);
        match (kind, named) {
            ("buffer", Some(meaning @ Meaning::Buffer(_))) | ("net", Some(meaning @ Meaning::Net(..))) => Ok(meaning),
            ("", Some(Meaning::Buffer(_))) => {
                Err(error(format!("`{parameter}` takes a value"))
                    .with_help(format!("declare it as `{parameter}: buffer`")))
            }
            ("", _) => self.evaluate(&self.code(tokens)).map(Meaning::Value),
            _ => Err(error(format!("`{parameter}` takes a {kind}"))),
        }
    }

    pub fn add_transition(&mut self, transition: Transition, span: Range<usize>) -> Result<TransitionId, Diagnostic> {
        self.count_part(span)?;
        let prefix = self.frame().prefix.clone();
        let name = self.unique(&prefix, &transition.name);
        self.prefixes.push(prefix);
        Ok(self.net.transitions.push(Transition { name, ..transition }))
    }

    /// It is named after the innermost instance that has all its transitions. Without any it is left out.
    fn add_control(&mut self, letter: char, Control { takers, givers }: &Control) {
        let mut prefixes = takers.iter().chain(givers).map(|transition| &*self.prefixes[transition.0 as usize]);
        let Some(first) = prefixes.next() else { return };
        let shared = prefixes
            .fold(first, |shared, prefix| {
                let ends = shared.rmatch_indices('.').map(|(position, _)| &shared[..=position]);
                ends.chain([""]).find(|start| prefix.starts_with(start)).unwrap_or_default()
            })
            .to_owned();
        let name = self.unique(&shared, &letter.to_string());
        let initial = if letter == 'e' { vec![(Value::Dot, 1)] } else { Vec::new() };
        let place = self.net.places.push(Place { name, ty: None, initial });
        let dot = Term::Value(Value::Dot);
        takers.iter().for_each(|&taker| self.net.transitions[taker].inputs.push((place, Input::Take(dot.clone(), 1))));
        givers
            .iter()
            .for_each(|&giver| self.net.transitions[giver].outputs.push((place, Output::Give(dot.clone(), 1))));
    }

    fn assertion(&mut self, tokens: Tokens<'a>) -> Result<(), Diagnostic> {
        let (condition, mut places) = (self.code(tokens), Vec::<(Name, PlaceId)>::new());
        for token in tokens {
            if matches!(self.meaning(token.text), Some(Meaning::Buffer(_)))
                && places.iter().all(|(name, _)| **name != *token.text)
            {
                places.push((token.text.into(), self.place(token)?));
            }
        }
        condition.check(&Vec::from_iter(places.iter().map(|(name, _)| name)), self.machine.interpreter.is_some())?;
        self.net.assertions.push(Assertion { line: tokens[0].line, condition, places });
        Ok(())
    }
}

fn failure(span: Range<usize>, halt: Halt) -> Diagnostic {
    if let Halt::NeedsPython(what) = halt { refusal(span, &what) } else { Diagnostic::error(span, halt.to_string()) }
}

fn check_token(value: Value, span: Range<usize>) -> Result<Value, Diagnostic> {
    match value.unhashable() {
        Some(class) => {
            Err(Diagnostic::error(span, format!("a {class} cannot be a token, or part of one"))
                .with_help("use a tuple"))
        }
        None => Ok(value),
    }
}
