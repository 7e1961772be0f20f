//! What stands between the tokens of each construct.

use super::page::{Breaking, Depth, INDENT};
use super::stream::{Blank, Gap, Stream};
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

const BREAK: Gap = Gap::Break(Depth::Inside);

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
            }
            after_process = is_process;
        }
        self.line(0, Blank::Always);
        self.words(if file.system.property.is_some() { 3 } else { 1 });
        self.tokens(2);
    }

    /// Copies tokens that touch.
    fn tokens(&mut self, count: usize) {
        (0..count).for_each(|_| self.token());
    }

    /// Copies tokens that are each followed by a space.
    fn words(&mut self, count: usize) {
        for _ in 0..count {
            self.token();
            self.gap(Gap::Space);
        }
    }

    /// Copies a token with a space on either side.
    fn spaced(&mut self) {
        self.gap(Gap::Space);
        self.words(1);
    }

    /// The members of a list, and the sign that closes it.
    fn list<T>(&mut self, breaking: Breaking, members: &[T], member: impl Fn(&mut Self, &T)) {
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

    fn variables(&mut self, declaration: &Variables) {
        self.words(1 + usize::from(declaration.constant));
        self.list(Breaking::Fill, &declaration.variables, |it, variable| {
            it.token();
            it.bracketed(variable.size.as_ref());
            let Some(initialiser) = &variable.initialiser else { return };
            it.spaced();
            match initialiser {
                Initialiser::Value(value) => it.expr(value),
                Initialiser::List(values, _) => {
                    it.token();
                    it.list(Breaking::Fill, values, Self::expr);
                }
            }
        });
    }

    fn channels(&mut self, declaration: &Channels) {
        self.words(1);
        if !declaration.types.is_empty() {
            self.token();
            self.list(Breaking::Fill, &declaration.types, |it, _| it.token());
            self.gap(Gap::Space);
        }
        self.list(Breaking::Fill, &declaration.channels, |it, channel| {
            it.token();
            it.bracketed(channel.capacity.as_ref());
        });
    }

    fn process(&mut self, process: &Process) {
        self.words(2);
        self.token();
        let (mut locals, mut blank) = (process.locals.iter(), Blank::Never);
        while self.peek() != Kind::CloseBrace {
            self.line(INDENT, std::mem::replace(&mut blank, Blank::AsWritten));
            match self.peek() {
                Kind::Const | Kind::Byte | Kind::Int => self.variables(locals.next().expect("the tree has each")),
                Kind::Assert => self.assertions(&process.assertions),
                Kind::Trans => self.transitions(&process.transitions),
                _ => self.locations(),
            }
        }
        self.closing_line(INDENT, 0);
        self.token();
    }

    /// A `state`, `init`, `commit` or `accept`. The tree does not keep their order.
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
            self.tokens(2);
            match &sync.message {
                Message::Send(values) => self.message(values, Self::expr),
                Message::Receive(targets) => self.message(targets, Self::reference),
            }
        }
        if !transition.effect.is_empty() {
            self.clause();
            self.list(Breaking::Fill, &transition.effect, |it, assignment| {
                it.reference(&assignment.target);
                it.spaced();
                it.expr(&assignment.value);
            });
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

    fn expr(&mut self, expr: &Expr) {
        match expr.kind() {
            ExprKind::Number(_) => self.token(),
            ExprKind::Reference(reference) => self.reference(&reference),
            ExprKind::Group(inner) => self.bracketed(Some(&inner)),
            ExprKind::Prefix(_, operand) => {
                let operator = self.peek();
                self.token();
                // `--` is a token of its own.
                if operator == Kind::Not || [operator, self.peek()] == [Kind::MINUS; 2] {
                    self.gap(Gap::Space);
                }
                self.expr(&operand);
            }
            ExprKind::Chain(first, links) => self.chain(&first, links),
        }
    }

    fn chain(&mut self, first: &Expr, links: Links) {
        let lists_cases = links.operators().all(|op| op == Infix::Or);
        self.group(if lists_cases { Breaking::All } else { Breaking::Fill }, |it| {
            it.expr(first);
            for (_, operand) in links {
                it.gap(BREAK);
                it.words(1);
                it.expr(&operand);
            }
        });
    }

    fn reference(&mut self, reference: &Reference) {
        self.tokens(if matches!(reference.path, Path::InScope) { 1 } else { 3 });
        self.bracketed(reference.index.as_ref());
    }

    /// An expression in brackets of either kind, if there is one.
    fn bracketed(&mut self, inner: Option<&Expr>) {
        if let Some(inner) = inner {
            self.token();
            self.expr(inner);
            self.token();
        }
    }
}
