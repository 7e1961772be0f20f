//! The loop of m4: copy text, collect the arguments of a call, and read its expansion again.
//!
//! It follows the manual of GNU m4 1.4. Open calls are a stack of data, so that deep nesting cannot overflow ours.
//! Where m4 would warn and carry on with wrong text, this stops.

use std::collections::HashSet;

use super::builtins::Builtin;
use super::input::{Input, Token, Unclosed};
use super::macros::{Call, Macro, Macros};
use super::output::Output;
use super::text::{self, Calls, Letter, Origin, Text};
use super::{Parameter, Setting, surplus};
use crate::limits;

const PRELUDE: &str = include_str!("prelude.m4");

/// Why an expansion stopped, or is in doubt.
#[derive(Clone, Debug)]
pub struct Error {
    pub origin: Origin,
    pub message: String,
    pub help: Option<&'static str>,
}

/// A call whose `)` is still to come.
#[derive(Clone, Debug)]
struct OpenCall {
    name: String,
    site: Origin,
    /// The definition when the call began.
    definition: Macro,
    /// The last is being collected.
    arguments: Vec<Text>,
    brackets: usize,
}

#[derive(Clone, Debug)]
pub struct Expander {
    pub input: Input,
    pub output: Output,
    pub macros: Macros,
    pub calls: Calls,
    /// What `default` has declared.
    pub parameters: Vec<Parameter>,
    pub declared: HashSet<String>,
    /// The settings that have been looked at.
    pub used: HashSet<String>,
    /// One for each call in the template that drops an argument.
    pub warnings: Vec<Error>,
    /// How many letters have been produced or moved.
    pub work: usize,
    calls_made: usize,
    open: Vec<OpenCall>,
    /// How many letters the open calls hold.
    collected: usize,
}

impl Error {
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        Self { origin, message: message.into(), help: None }
    }

    pub fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

impl From<Unclosed> for Error {
    fn from(Unclosed(origin): Unclosed) -> Self {
        Self::new(origin, "this quotation is never closed").with_help("one starts with ` and ends with '")
    }
}

impl Expander {
    /// An expander that knows the prelude and the settings.
    pub fn new(settings: &[Setting]) -> Self {
        let (output, macros, calls, parameters, declared, used, warnings, open) = Default::default();
        let (input, work, calls_made, collected) = (Input::new(), 0, 0, 0);
        let mut it = Self {
            input,
            output,
            macros,
            calls,
            parameters,
            declared,
            used,
            warnings,
            work,
            calls_made,
            open,
            collected,
        };
        Builtin::all().for_each(|(name, builtin)| it.macros.push(name.into(), Macro::Builtin(builtin)));
        it.expand("", &text::made(PRELUDE, Origin::default())).expect("the prelude is correct");
        for Setting { name, value } in settings {
            it.macros.push(name.clone(), Macro::Given(text::made(value, Origin::default()).into()));
        }
        it
    }

    /// What `text` expands to. Places count in `template`.
    pub fn expand(&mut self, template: &str, text: &[Letter]) -> Result<Text, Error> {
        self.input.put_in_front(text);
        let mut letters = Text::new();
        while let Some(token) = self.input.next(&mut letters)? {
            match (token, self.open.last_mut()) {
                (Token::Name, _) => self.name(template, &letters)?,
                (Token::Other(','), Some(call @ OpenCall { brackets: 0, .. })) => {
                    call.arguments.push(Text::new());
                    self.collected += 1;
                    self.input.skip_blanks();
                }
                (Token::Other(')'), Some(OpenCall { brackets: 0, .. })) => self.close(template)?,
                (Token::Other(bracket @ ('(' | ')')), Some(call)) => {
                    call.brackets = if bracket == '(' { call.brackets + 1 } else { call.brackets - 1 };
                    self.emit(&letters);
                }
                _ => self.emit(&letters),
            }
        }
        match self.open.last() {
            Some(call) => Err(Error::new(call.site, format!("the arguments of `{}` lack their `)`", call.name))
                .with_help("brackets count unless they are in quotes or after `//`")),
            None => Ok(self.output.finish()),
        }
    }

    /// The definition of `name`, which is thereby used.
    pub fn look_up(&mut self, name: &str) -> Option<Macro> {
        let definition = self.macros.get(name)?;
        if matches!(definition, Macro::Given(_)) && !self.used.contains(name) {
            self.used.insert(name.into());
        }
        Some(definition.clone())
    }

    fn emit(&mut self, text: &[Letter]) {
        match self.open.last_mut().and_then(|call| call.arguments.last_mut()) {
            Some(argument) => {
                argument.extend_from_slice(text);
                self.collected += text.len();
            }
            None => self.output.write(text),
        }
    }

    fn name(&mut self, template: &str, letters: &[Letter]) -> Result<(), Error> {
        let name = text::string(letters);
        let definition = self.look_up(&name).filter(|definition| match definition {
            Macro::Builtin(builtin) => !builtin.needs_arguments() || self.input.peek() == Some('('),
            _ => !self.is_being_declared(&name, definition),
        });
        let Some(definition) = definition else {
            self.emit(letters);
            return Ok(());
        };
        let site = Origin::of_all(letters.iter().map(|letter| letter.origin)).expect("a name is not empty");
        if !self.input.eat('(') {
            return self.call(template, definition, Call { name: &name, site, arguments: &[] });
        }
        if self.open.len() == limits::TEMPLATE_NESTING {
            return Err(endless(site, format!("{} calls within each other's arguments", limits::TEMPLATE_NESTING)));
        }
        self.open.push(OpenCall { name, site, definition, arguments: vec![Text::new()], brackets: 0 });
        self.input.skip_blanks();
        Ok(())
    }

    /// Whether this is the `N` of `default(N, 3)`, where `N` is a parameter that has its value already.
    fn is_being_declared(&self, name: &str, definition: &Macro) -> bool {
        let is_at_start = |call: &OpenCall| matches!((&call.definition, &call.arguments[..]), (Macro::Builtin(Builtin::Default), [it]) if it.is_empty());
        self.open.last().is_some_and(is_at_start)
            && self.input.peek() == Some(',')
            && (matches!(definition, Macro::Given(_)) || self.declared.contains(name))
    }

    fn close(&mut self, template: &str) -> Result<(), Error> {
        let OpenCall { name, site, definition, arguments, .. } = self.open.pop().expect("a call is open");
        self.collected -= arguments.iter().map(Vec::len).sum::<usize>() + arguments.len() - 1;
        self.call(template, definition, Call { name: &name, site, arguments: &arguments })
    }

    fn warn_of_surplus(&mut self, definition: &Macro, call: Call) {
        let Some(warning) = surplus::warning(definition, call) else { return };
        let is_new = self.warnings.iter().all(|known| known.origin.place != call.site.place);
        if is_new && self.warnings.len() < limits::DIAGNOSTICS {
            self.warnings.push(warning);
        }
    }

    fn call(&mut self, template: &str, mut definition: Macro, call: Call) -> Result<(), Error> {
        let (mut name, mut arguments, site) = (call.name.to_owned(), call.arguments, call.site);
        while let (Macro::Builtin(Builtin::Indir), [first, rest @ ..]) = (&definition, arguments) {
            (name, arguments) = (text::string(first), rest);
            let unknown = || Error::new(site, format!("there is no macro `{}` to call", text::excerpt(&name)));
            definition = self.look_up(&name).ok_or_else(unknown)?;
        }
        let is_written = template.get(site.place.span()) == Some(call.name);
        let call = Call { name: &name, site, arguments };
        if is_written {
            self.warn_of_surplus(&definition, call);
        }
        let expansion = match &definition {
            Macro::Builtin(builtin) => builtin.run(self, call)?,
            Macro::Defined(body) | Macro::Given(body) => {
                // What the prelude calls for its own purposes stays out of messages.
                let inside = if is_written { Origin { call: Some(self.calls.push(site)), ..site } } else { site };
                self.work += body.len();
                call.substitute(body, inside, &self.input.quotes)
            }
        };
        self.input.put_in_front(&expansion);
        self.work += expansion.len();
        self.calls_made += 1;
        self.check_limits(site)
    }

    fn check_limits(&self, site: Origin) -> Result<(), Error> {
        let held = self.input.len() + self.collected + self.output.letters + self.macros.letters;
        let counts = [
            (self.calls_made, limits::TEMPLATE_CALLS, "macro calls"),
            (held, limits::TEMPLATE_CHARACTERS, "characters at one time"),
            (self.work, limits::TEMPLATE_WORK, "characters in all"),
        ];
        let passed = counts.iter().find(|(count, limit, _)| count > limit);
        passed.map_or(Ok(()), |(_, limit, unit)| Err(endless(site, format!("{limit} {unit}"))))
    }
}

fn endless(site: Origin, limit: String) -> Error {
    Error::new(site, format!("the expansion passes the limit of {limit}"))
        .with_help("a macro whose text holds its own name calls itself for ever, unless the name is quoted twice")
}
