//! What stands between the tokens of each construct.

use spelunk_ir::Strength;

use super::page::{Breaking, Depth, INDENT};
use super::stream::{Blank, Gap, Stream};
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

pub const BREAK: Gap = Gap::Break(Depth::Inside);

impl Stream<'_> {
    pub fn file(&mut self, file: &File) {
        let mut after_process = false;
        for item in &file.items {
            let is_process = matches!(item, Item::Process(_));
            self.line(0, if is_process || after_process { Blank::Always } else { Blank::AsWritten });
            match item {
                Item::Variables(variables) => self.variables(variables),
                Item::Channels(channels) => self.channels(channels),
                Item::Process(process) => self.process(process),
                Item::Definition(definition) => self.definition(definition),
                Item::Function(function) => self.function(function),
                Item::Specification(specification) => self.specification(specification),
            }
            after_process = is_process;
        }
        self.line(0, Blank::Always);
        self.words(if file.system.property.is_some() { 3 } else { 1 });
        self.tokens(2);
    }

    /// Copies tokens that touch.
    pub fn tokens(&mut self, count: usize) {
        (0..count).for_each(|_| self.token());
    }

    /// Copies tokens that are each followed by a space.
    pub fn words(&mut self, count: usize) {
        for _ in 0..count {
            self.token();
            self.gap(Gap::Space);
        }
    }

    /// Copies a token with a space on either side.
    pub fn spaced(&mut self) {
        self.gap(Gap::Space);
        self.words(1);
    }

    /// The members of a list, and the sign that closes it.
    pub fn list<T>(&mut self, breaking: Breaking, members: &[T], member: impl Fn(&mut Self, &T)) {
        match members {
            [] => {}
            [only] => member(self, only),
            [first, rest @ ..] => self.group(breaking, |it| {
                member(it, first);
                for next in rest {
                    it.token();
                    it.gap(BREAK);
                    member(it, next);
                }
            }),
        }
        self.token();
    }

    pub fn variables(&mut self, declaration: &Variables) {
        self.words(usize::from(declaration.constant));
        self.ty(&declaration.ty);
        self.gap(Gap::Space);
        self.list(Breaking::Fill, &declaration.variables, |it, variable| {
            it.token();
            it.sizes(&variable.sizes);
            if let Some(initialiser) = &variable.initialiser {
                it.spaced();
                it.initialiser(initialiser);
            }
        });
    }

    fn initialiser(&mut self, initialiser: &Initialiser) {
        match initialiser {
            Initialiser::Value(value) => self.expr(value),
            Initialiser::List(members, _) => {
                self.token();
                self.list(Breaking::Fill, members, Self::initialiser);
            }
        }
    }

    fn function(&mut self, function: &Function) {
        self.words(1);
        self.token();
        self.parameters(&function.parameters);
        self.words(1);
        self.ty(&function.result);
        self.spaced();
        self.expr(&function.body);
        self.token();
    }

    fn specification(&mut self, specification: &Specification) {
        self.words(1);
        self.token();
        self.words(1);
        self.expr(&specification.formula);
        self.token();
    }

    fn channels(&mut self, declaration: &Channels) {
        self.words(1);
        if !declaration.types.is_empty() {
            self.token();
            self.list(Breaking::Fill, &declaration.types, Self::ty);
            self.gap(Gap::Space);
        }
        self.list(Breaking::Fill, &declaration.channels, |it, channel| {
            it.token();
            it.sizes(&channel.sizes);
        });
    }

    fn process(&mut self, process: &Process) {
        self.words(1);
        self.token();
        for parameters in &process.parameters {
            self.token();
            self.parameter_group(parameters);
            self.token();
        }
        self.gap(Gap::Space);
        self.token();
        let (mut locals, mut blank) = (process.locals.iter(), Blank::Never);
        while self.peek() != Kind::CloseBrace {
            self.line(INDENT, std::mem::replace(&mut blank, Blank::AsWritten));
            match self.peek() {
                _ if let Some(variables) = locals.next() => self.variables(variables),
                Kind::Assert => self.assertions(&process.assertions),
                Kind::Trans => self.transitions(&process.transitions),
                _ => self.locations(),
            }
        }
        self.closing_line(INDENT, 0);
        self.token();
    }

    /// A `state`, `init`, `commit`, `accept` or `final`. The tree does not keep their order.
    fn locations(&mut self) {
        self.words(1);
        self.group(Breaking::Fill, |it| {
            it.token();
            while it.peek() == Kind::Comma {
                it.token();
                it.gap(BREAK);
                it.token();
            }
        });
        self.token();
    }

    fn assertions(&mut self, assertions: &[Assertion]) {
        self.words(1);
        self.list(Breaking::All, assertions, |it, assertion| {
            it.token();
            it.words(1);
            it.expr(&assertion.condition);
        });
    }

    fn transitions(&mut self, transitions: &[Transition]) {
        self.token();
        for (nth, transition) in transitions.iter().enumerate() {
            self.line(2 * INDENT, if nth == 0 { Blank::Never } else { Blank::AsWritten });
            self.words(transition.fairness.map_or(0, |strength| if strength == Strength::Strong { 2 } else { 1 }));
            if transition.name.is_some() {
                self.token();
                self.parameters(&transition.parameters);
                self.words(1);
            }
            self.words(2 + usize::from(transition.from.is_some()));
            self.group(Breaking::All, |it| it.body(transition));
            self.token();
        }
    }

    fn body(&mut self, transition: &Transition) {
        self.token();
        let is_empty = self.peek() == Kind::CloseBrace && !self.at_comment();
        if let Some(guard) = &transition.guard {
            self.clause();
            self.expr(guard);
            self.token();
        }
        if let Some(sync) = &transition.sync {
            self.clause();
            self.token();
            self.sizes(&sync.indices);
            self.token();
            match &sync.message {
                Message::Send(values) => self.message(values, Self::expr),
                Message::Receive(targets) => self.message(targets, Self::reference),
            }
        }
        if !transition.effect.is_empty() {
            self.clause();
            self.list(Breaking::Fill, &transition.effect, Self::statement);
        }
        self.gap(if is_empty { Gap::Touch } else { Gap::Break(Depth::Outside) });
        self.token();
    }

    fn clause(&mut self) {
        self.gap(BREAK);
        self.words(1);
    }

    fn message<T>(&mut self, members: &[T], member: impl Fn(&mut Self, &T)) {
        let braced = self.peek() == Kind::OpenBrace;
        self.tokens(usize::from(braced));
        self.list(Breaking::Fill, members, member);
        self.tokens(usize::from(braced));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(assignment) => {
                self.reference(&assignment.target);
                self.spaced();
                self.expr(&assignment.value);
            }
            Statement::If { condition, then, otherwise } => {
                self.words(1);
                self.expr(condition);
                self.block(then);
                if let Some(first) = otherwise.first() {
                    self.spaced();
                    if self.peek() == Kind::OpenBrace { self.block(otherwise) } else { self.statement(first) }
                }
            }
            Statement::For { names, domain, body } => {
                self.binding(names, domain);
                self.block(body);
            }
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        self.gap(Gap::Space);
        self.braced(statements, true, Self::statement);
    }

    /// Members in braces, with a blank within each brace. Unless they fit in the line, each gets one of its own.
    pub fn braced<T>(&mut self, members: &[T], has_commas: bool, member: impl Fn(&mut Self, &T)) {
        self.group(Breaking::All, |it| {
            for (nth, next) in members.iter().enumerate() {
                it.tokens(usize::from(nth == 0 || has_commas));
                it.gap(BREAK);
                member(it, next);
            }
            it.gap(Gap::Break(Depth::Outside));
            it.token();
        });
    }
}
