//! Processes. Their parts are read in any order, and a wrong one is reported.

use spelunk_ir::Diagnostic;

use super::advice;
use super::ast::*;
use super::lists::List;
use super::parser::Parser;
use super::token::Kind;

const PART: &str = "a declaration, `state`, `init`, `commit`, `accept`, `final`, `assert`, `trans` or `}`";

/// Where the part that starts with `keyword` stands in a process.
fn rank(keyword: Kind) -> u8 {
    match keyword {
        Kind::State => 1,
        Kind::Init | Kind::Commit | Kind::Accept | Kind::Final => 2,
        Kind::Assert => 3,
        Kind::Trans => 4,
        _ => 0,
    }
}

impl<'t> Parser<'t, '_> {
    /// Adds a process to `items`, after any channels that were declared inside it.
    pub fn process(&mut self, items: &mut Vec<Item<'t>>) {
        let (start, errors) = (self.token.start, self.errors);
        self.eat(Kind::Process);
        let (name, parameters) = (self.name("a name"), self.indices());
        if self.errors > errors && parameters.is_empty() && self.previous.kind == Kind::CloseBracket {
            self.doubtful.insert(name.text);
        }
        let mut process = Process {
            name,
            parameters,
            locals: Vec::new(),
            locations: Vec::new(),
            initial: self.missing_name(),
            committed: Vec::new(),
            accepting: Vec::new(),
            finals: Vec::new(),
            assertions: Vec::new(),
            transitions: Vec::new(),
            span: start..start,
        };
        self.open_brace();
        let closed = self.parts(&mut process, items);
        process.span.end = if closed { self.previous.end } else { self.token.start };
        if self.errors == errors {
            self.demand_locations(&process);
        }
        items.push(Item::Process(process));
    }

    /// Any number of `[i: Type]`.
    fn indices(&mut self) -> Vec<Parameters<'t>> {
        if matches!(self.peek(), [Kind::OpenParen, Kind::Name, Kind::Colon]) {
            self.unexpected_with("`[`", advice::ARRAY_OF_PROCESSES);
            return self.parameters();
        }
        let mut indices = Vec::new();
        while self.eat(Kind::OpenBracket) {
            if self.peek() != [Kind::Name, Kind::Colon] && self.later_word(0) != "in" {
                self.unexpected_with("a name and `:`", advice::ARRAY_OF_PROCESSES);
                self.skip_to(|kind| kind == Kind::CloseBracket);
            } else {
                indices.push(self.parameter_group());
            }
            self.close(Kind::CloseBracket, "the index");
        }
        indices
    }

    /// Accepts a `{`, even after something that does not belong before it.
    pub fn open_brace(&mut self) {
        if !self.eat(Kind::OpenBrace) {
            self.unexpected("`{`");
            self.skip_to(|kind| matches!(kind, Kind::OpenBrace | Kind::Comma));
            self.eat(Kind::OpenBrace);
        }
    }

    /// Reads up to the end of the process, and says whether that has its `}`.
    fn parts(&mut self, process: &mut Process<'t>, items: &mut Vec<Item<'t>>) -> bool {
        let (mut seen, mut closes) = (Vec::new(), None);
        while !self.eat(Kind::CloseBrace) {
            if self.word() == "final" && !self.at_type_name() {
                (self.token.kind, self.is_typed) = (Kind::Final, true);
            }
            let kind = self.token.kind;
            let could_be_global = kind == Kind::Channel || Kind::ITEMS.contains(&kind) && !seen.is_empty();
            if matches!(kind, Kind::End | Kind::Process | Kind::System)
                || could_be_global && !*closes.get_or_insert_with(|| self.process_closes())
            {
                self.missing("}", "the process");
                return false;
            }
            if kind == Kind::Channel {
                let error = Diagnostic::error(self.token.span(), "a channel cannot be local");
                self.flaw(error.with_help("declare it before the process"));
                items.push(Item::Channels(self.channels()));
            } else if Kind::PARTS.contains(&kind) || self.at_type() && self.peek() != [Kind::Name, Kind::Arrow] {
                self.demand_order(&mut seen);
                self.part(process);
            } else {
                self.mend_part(process);
            }
        }
        true
    }

    /// Whether the `}` of this process comes before the next process or the `system` line.
    fn process_closes(&self) -> bool {
        let mut depth = 0;
        self.upcoming().take_while(|kind| !matches!(kind, Kind::Process | Kind::System)).any(|kind| {
            depth += i32::from(kind == Kind::OpenBrace) - i32::from(kind == Kind::CloseBrace);
            depth < 0
        })
    }

    fn demand_order(&mut self, seen: &mut Vec<Kind>) {
        let (kind, span) = (self.token.kind, self.token.span());
        let keyword = if rank(kind) > 0 { kind.spelling() } else { self.word() };
        if seen.contains(&kind) && !matches!(kind, Kind::Commit | Kind::Accept | Kind::Final) {
            let help = match kind {
                Kind::Init => "a process starts at one location".to_owned(),
                _ => format!("write one `{keyword}`, with `,` between its members"),
            };
            self.error(Diagnostic::error(span, format!("this process already has its `{keyword}`")).with_help(help));
        } else if let Some(later) = seen.iter().find(|&&other| rank(other) > rank(kind)) {
            let error = Diagnostic::error(span, format!("`{keyword}` must come before `{}`", later.spelling()));
            self.error(error.with_help("the order is: variables, `state`, `init`, `assert`, `trans`"));
        }
        if rank(kind) > 0 && !seen.contains(&kind) {
            seen.push(kind);
        }
    }

    fn part(&mut self, process: &mut Process<'t>) {
        if rank(self.token.kind) == 0 {
            return process.locals.push(self.variables());
        }
        match self.bump().kind {
            Kind::State => process.locations.extend(self.locations()),
            Kind::Commit => process.committed.extend(self.locations()),
            Kind::Accept => process.accepting.extend(self.locations()),
            Kind::Final => process.finals.extend(self.locations()),
            Kind::Assert => process.assertions.extend(self.list(List::Assertions, Self::assertion)),
            Kind::Trans => process.transitions.extend(self.list(List::Transitions, Self::transition)),
            _ => {
                process.initial = self.name("a location");
                if self.at(Kind::Comma) && self.peek() == [Kind::Comma, Kind::Name] {
                    self.unexpected_with("`;` after the location", "a process starts at one location");
                }
                self.close(Kind::Semicolon, "the location");
            }
        }
    }

    fn locations(&mut self) -> Vec<Name<'t>> {
        self.list(List::Locations, |it| it.name("a location"))
    }

    fn assertion(&mut self) -> Assertion<'t> {
        if !matches!(self.peek(), [_, Kind::Colon] | [Kind::Name, Kind::Name | Kind::Not | Kind::OpenParen]) {
            self.unexpected_with("a location and `:`", "say where it must hold: `assert location: condition;`");
            self.eat(Kind::Colon);
            return Assertion { location: self.missing_name(), condition: self.expr() };
        }
        let location = self.name("a location");
        self.expect(Kind::Colon);
        Assertion { location, condition: self.expr() }
    }

    fn mend_part(&mut self, process: &mut Process<'t>) {
        use Kind::*;
        let next = self.peek();
        if matches!(next, [Name, Name | Byte | Int, _]) && self.mend_keyword(Kind::PARTS, PART) {
            return;
        }
        match next {
            [Name, Colon, _] if process.locations.is_empty() && self.peek::<4>()[3] != Arrow => {
                return process.locals.push(self.variables());
            }
            [Name, Arrow, _] | [Arrow, ..] | [Name, Colon, Name] => {
                self.unexpected_with("`trans`", "add `trans` before the first transition");
                return process.transitions.extend(self.list(List::Transitions, Self::transition));
            }
            [Name, Name, Comma | Semicolon | Equals | OpenBracket] if process.locations.is_empty() => {
                return process.locals.push(self.variables());
            }
            [Name, Name, _] if matches!(self.word(), "type" | "function" | "invariant" | "reach" | "ltl" | "ctl") => {
                self.unexpected_with(PART, "types, functions and properties stand outside the processes");
            }
            [Semicolon, ..] => self.unexpected_with(PART, "remove the `;`"),
            _ => self.unexpected(PART),
        }
        self.skip();
        self.skip_to(|_| false);
    }

    fn demand_locations(&mut self, process: &Process) {
        let (lacks, help) = match process.locations.first() {
            None => ("`state`", "list its locations: `state idle, busy;`".to_owned()),
            Some(first) if process.initial.is_missing() => {
                ("`init`", format!("say where it starts, after `state`: `init {};`", first.text))
            }
            Some(_) => return,
        };
        let message = format!("process `{}` has no {lacks}", process.name.text);
        self.flaw(Diagnostic::error(process.name.span.clone(), message).with_help(help));
    }
}
