//! The top level of a file: declarations and the `system` line.

use spelunk_ir::{Diagnostic, IntType};

use super::advice;
use super::ast::*;
use super::lists::List;
use super::parser::Parser;
use super::token::Kind;

const ITEM: &str = "a declaration, `process` or `system`";

impl<'t> Parser<'t, '_> {
    pub fn file(mut self) -> File<'t> {
        let (mut items, mut system) = (Vec::new(), None);
        if self.at(Kind::End) {
            let blanks = if self.text.is_empty() { "" } else { " but for blanks and comments" };
            let error = Diagnostic::error(0..0, format!("the file is empty{blanks}"));
            self.error(error.with_help("a model is one or more processes, then `system async;`"));
        }
        while !self.at(Kind::End) {
            match self.token.kind {
                Kind::Const | Kind::Byte | Kind::Int => items.push(Item::Variables(self.variables())),
                Kind::Channel => items.push(Item::Channels(self.channels())),
                Kind::Process => self.process(&mut items),
                Kind::System => system = Some(self.system()),
                _ => self.mend_item(&mut items),
            }
        }
        let system = system.unwrap_or_else(|| {
            self.unexpected_with("`system`", "a model ends with `system async;`");
            System { synchronous: false, property: None, span: self.token.span() }
        });
        File { text: self.text, items, system, names: self.names, doubtful: self.doubtful }
    }

    fn mend_item(&mut self, items: &mut Vec<Item<'t>>) {
        use Kind::*;
        let next = self.peek();
        if matches!(next, [Name, Name | OpenBrace | Byte | Int | Async | Sync, _])
            && self.mend_keyword(Kind::ITEMS, ITEM)
        {
            return;
        }
        match next {
            [Name, OpenBrace, _] => {
                self.unexpected_with(ITEM, "add `process` before the name of a process");
                return self.process(items);
            }
            [Name, Name, Comma | Semicolon | Equals | OpenBracket] => return self.mend_type(),
            [Name, Comma | Semicolon | Equals | OpenBracket, _] => {
                self.unexpected_with(ITEM, "a declaration starts with `byte`, `int` or `channel`");
            }
            [Semicolon, ..] => self.unexpected_with(ITEM, "remove the `;`"),
            [CloseBrace, ..] => self.unexpected_with(ITEM, "this `}` has no `{`"),
            _ => self.unexpected(ITEM),
        }
        while !self.at(End) && !Kind::ITEMS.contains(&self.token.kind) {
            self.skip();
        }
    }

    /// Reports the name that stands where a type should, and makes it `int`, in which any value fits.
    pub fn mend_type(&mut self) {
        self.unexpected_with("a type", advice::TYPES);
        self.token.kind = Kind::Int;
    }

    fn system(&mut self) -> System<'t> {
        let start = self.bump().start;
        self.mend_keyword(&[Kind::Async, Kind::Sync], "`async` or `sync`");
        let synchronous = self.eat(Kind::Sync);
        if !synchronous && !self.eat(Kind::Async) {
            self.unexpected_with("`async` or `sync`", "most models end with `system async;`");
        }
        self.mend_keyword(&[Kind::Property], "`property` or `;`");
        let property = self.eat(Kind::Property).then(|| self.name("a process"));
        self.close(Kind::Semicolon, "the `system` line");
        let span = start..self.previous.end;
        if !self.at(Kind::End) {
            self.unexpected_with("the end of the file", "the `system` line comes last");
        }
        System { synchronous, property, span }
    }

    pub fn variables(&mut self) -> Variables<'t> {
        let constant = self.eat(Kind::Const);
        Variables { constant, ty: self.ty(), variables: self.list(List::Declarations, Self::variable) }
    }

    fn ty(&mut self) -> IntType {
        if self.at(Kind::Name)
            && matches!(self.peek(), [_, Kind::Name | Kind::CloseBrace])
            && !self.mend_keyword(&[Kind::Byte, Kind::Int], "a type")
        {
            self.mend_type();
        }
        if self.eat(Kind::Byte) {
            return IntType::U8;
        }
        if !self.eat(Kind::Int) {
            self.unexpected_with("a type", advice::TYPES);
        }
        IntType::I16
    }

    fn variable(&mut self) -> Variable<'t> {
        let errors = self.errors;
        if self.at(Kind::OpenBracket) {
            self.unexpected_with("a name", "the size follows the name: `byte a[3];`");
            self.size();
        }
        let (name, size) = (self.name("a name"), self.size());
        let initialiser = self.eat(Kind::Equals).then(|| self.initialiser());
        if self.errors > errors || !matches!(self.token.kind, Kind::Comma | Kind::Semicolon) {
            self.doubtful.insert(name.text);
        }
        Variable { name, size, initialiser }
    }

    fn initialiser(&mut self) -> Initialiser<'t> {
        let start = self.token.start;
        if !self.eat(Kind::OpenBrace) {
            return Initialiser::Value(self.expr());
        }
        Initialiser::List(self.list(List::Values, Self::expr), start..self.previous.end)
    }

    fn size(&mut self) -> Option<Expr<'t>> {
        self.at(Kind::OpenBracket).then(|| self.subscript())
    }

    pub fn channels(&mut self) -> Channels<'t> {
        let errors = self.errors;
        self.bump();
        let types = match self.peek() {
            [Kind::OpenBrace, _] => {
                self.bump();
                self.list(List::Types, Self::ty)
            }
            [Kind::Byte | Kind::Int, _] if !self.on_new_line() => {
                self.unexpected_with("`{` or a name", "a channel's types stand in braces: `channel {byte} c[0];`");
                self.list(List::Types, Self::ty)
            }
            _ => Vec::new(),
        };
        let channels = self.list(List::Declarations, |it| Channel { name: it.name("a name"), capacity: it.size() });
        if self.errors > errors {
            self.doubtful.extend(channels.iter().map(|channel| channel.name.text));
        }
        Channels { types, channels }
    }
}
