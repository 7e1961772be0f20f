//! The top level of a file: declarations and the `system` line.

use spelunk_ir::{Diagnostic, specification};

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
                _ if let Some(item) = self.typed_item() => items.push(item(&mut self)),
                _ => self.mend_item(&mut items),
            }
        }
        let system = system.unwrap_or_else(|| {
            self.unexpected_with("`system`", "a model ends with `system async;`");
            System { synchronous: false, property: None, span: self.token.span() }
        });
        File { text: self.text, items, system, names: self.names, doubtful: self.doubtful, is_typed: self.is_typed }
    }

    /// What reads the next item, if that is one that plain DVE lacks.
    fn typed_item(&self) -> Option<fn(&mut Self) -> Item<'t>> {
        use Kind::*;
        match (self.word(), self.peek()) {
            _ if self.at_type() => Some(|it| Item::Variables(it.variables())),
            ("type", [_, Name, _]) => Some(|it| Item::Definition(it.definition())),
            ("function", [_, Name, _]) => Some(|it| Item::Function(it.function())),
            (word, [_, Name | Colon, _]) if specification::Kind::of_word(word).is_some() => Some(|it| {
                Item::Specification(
                    it.specification(specification::Kind::of_word(it.word()).expect("it was just found")),
                )
            }),
            _ => None,
        }
    }

    fn function(&mut self) -> Function<'t> {
        self.bump();
        self.is_typed = true;
        let (name, errors) = (self.name("a name"), self.errors);
        let parameters = if self.at(Kind::OpenParen) { self.parameters() } else { Vec::new() };
        if self.previous.kind != Kind::CloseParen || !self.eat(Kind::Colon) {
            self.unexpected_with("the type of the result", advice::FUNCTION);
            self.eat(Kind::Colon);
        }
        let result = self.array_type();
        if self.at(Kind::OpenBrace) {
            self.unexpected_with("`=`", format!("its body is one expression; {}", advice::FUNCTION));
        }
        self.expect(Kind::Equals);
        let body = self.expr();
        self.close(Kind::Semicolon, "the function");
        if self.errors > errors {
            self.doubtful.insert(name.text);
        }
        Function { name, parameters, result, body }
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
            [Name, Name, OpenBrace] if matches!(self.word(), "enum" | "record" | "struct") => {
                self.unexpected_with(ITEM, "write `type Name = enum { A, B };` or `type Name = record { byte a; };`");
            }
            [Name, Name, Comma | Semicolon | Equals | OpenBracket] | [Name, Colon, _] => {
                return items.push(Item::Variables(self.variables()));
            }
            [Name, Comma | Semicolon | Equals | OpenBracket, _] => {
                self.unexpected_with(ITEM, "a declaration starts with a type, such as `byte`, or with `channel`");
            }
            [Semicolon, ..] => self.unexpected_with(ITEM, "remove the `;`"),
            [CloseBrace, ..] => self.unexpected_with(ITEM, "this `}` has no `{`"),
            _ => self.unexpected(ITEM),
        }
        self.skip();
        while !(self.at(End)
            || Kind::ITEMS.contains(&self.token.kind)
            || self.on_new_line() && self.typed_item().is_some())
        {
            self.skip();
        }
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
        if self.peek() == [Kind::Name, Kind::Colon] {
            return self.name_before_type(constant);
        }
        Variables { constant, ty: self.ty(), variables: self.list(List::Declarations, Self::variable) }
    }

    /// `name: Type = value;`, as Murphi has it.
    #[cold]
    fn name_before_type(&mut self, constant: bool) -> Variables<'t> {
        self.unexpected_with("a type", format!("the type comes first, as in C: `Type {};`", self.word()));
        let name = self.name("a name");
        self.bump();
        let (ty, sizes) = (self.ty(), self.sizes());
        let initialiser = self.eat(Kind::Equals).then(|| self.initialiser());
        self.close(Kind::Semicolon, "the declaration");
        Variables { constant, ty, variables: vec![Variable { name, sizes, initialiser }] }
    }

    fn variable(&mut self) -> Variable<'t> {
        let errors = self.errors;
        if self.at(Kind::OpenBracket) {
            self.unexpected_with("a name", "the size follows the name: `byte a[3];`");
            self.sizes();
        }
        let (name, sizes) = (self.name("a name"), self.sizes());
        let initialiser = self.eat(Kind::Equals).then(|| self.initialiser());
        if self.errors > errors || !matches!(self.token.kind, Kind::Comma | Kind::Semicolon) {
            self.doubtful.insert(name.text);
        }
        Variable { name, sizes, initialiser }
    }

    fn initialiser(&mut self) -> Initialiser<'t> {
        let start = self.token.start;
        if !self.eat(Kind::OpenBrace) {
            return Initialiser::Value(self.expr());
        }
        let members = self.nested("lists", |it| it.list(List::Values, Self::initialiser));
        Initialiser::List(members.unwrap_or_default(), start..self.previous.end)
    }

    pub fn channels(&mut self) -> Channels<'t> {
        let errors = self.errors;
        self.bump();
        let types = match self.peek() {
            [Kind::OpenBrace, _] => {
                self.bump();
                self.list(List::Types, Self::array_type)
            }
            [first, second]
                if (matches!(first, Kind::Byte | Kind::Int) || self.at_type() && second == Kind::Name)
                    && !self.on_new_line() =>
            {
                self.unexpected_with("`{` or a name", "a channel's types stand in braces: `channel {byte} c[0];`");
                self.list(List::Types, Self::ty)
            }
            _ => Vec::new(),
        };
        let channels = self.list(List::Declarations, |it| Channel { name: it.name("a name"), sizes: it.sizes() });
        if self.errors > errors {
            self.doubtful.extend(channels.iter().map(|channel| channel.name.text));
        }
        Channels { types, channels }
    }
}
