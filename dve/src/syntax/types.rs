//! Types, and the parameters that have them.
//!
//! None of their words is reserved, since plain DVE may use them all as names. A word is a keyword only where a name
//! could not stand, and a type has to be declared before it is used.

use spelunk_ir::IntType;

use super::advice;
use super::ast::*;
use super::lists::List;
use super::parser::Parser;
use super::token::Kind;
use crate::report::suggestion;

/// The most tokens that are looked through for the `..` of a range.
const LOOKAHEAD: usize = 64;

impl<'t> Parser<'t, '_> {
    /// Whether a type that is neither `byte` nor `int` comes next.
    pub fn at_type(&self) -> bool {
        self.at_type_name() || self.constructor().is_some() || self.at_range()
    }

    pub fn at_type_name(&self) -> bool {
        self.at(Kind::Name) && self.types.contains(self.word())
    }

    /// The next word, if it makes a type of what follows it.
    fn constructor(&self) -> Option<&'t str> {
        use Kind::*;
        let fits = match (self.word(), self.peek()) {
            _ if self.at_type_name() => false,
            ("enum" | "record", [_, next]) => next == OpenBrace,
            ("optional" | "symmetric", [_, next]) => {
                matches!(next, Byte | Int | Name | Number | OpenParen | Kind::MINUS)
            }
            _ => false,
        };
        fits.then(|| self.word())
    }

    fn at_range(&self) -> bool {
        use Kind::*;
        let is_operand = |kind: &Kind| matches!(kind, Name | Number | Infix(_) | OpenParen | CloseParen | DotDot);
        self.token.kind.starts_expression()
            && self.peek() != [Name, Name]
            && self.upcoming().take(LOOKAHEAD).take_while(is_operand).any(|kind| kind == DotDot)
    }

    pub fn ty(&mut self) -> Type<'t> {
        let start = self.token.start;
        let form = self.nested("types", Self::type_form).unwrap_or(TypeForm::Missing);
        Type { form, span: start..self.previous.end.max(start) }
    }

    /// A type that may have dimensions, where no name stands between the two.
    pub fn array_type(&mut self) -> Type<'t> {
        let (element, sizes) = (self.ty(), self.sizes());
        if sizes.is_empty() {
            return element;
        }
        Type { span: element.span.start..self.previous.end, form: TypeForm::Array(element.into(), sizes) }
    }

    fn type_form(&mut self) -> TypeForm<'t> {
        if let Some(constructor) = self.constructor() {
            self.bump();
            self.is_typed = true;
            return self.constructed(constructor);
        }
        if self.at_type_name() || self.at_range() {
            self.is_typed = true;
            return if self.at_type_name() {
                TypeForm::Named(self.name("a type"))
            } else {
                TypeForm::Range(self.domain())
            };
        }
        if self.word() == "struct" && self.peek() == [Kind::Name, Kind::OpenBrace] {
            self.unexpected_with("a type", "write `record`");
            self.skip();
            return TypeForm::Record(self.fields());
        }
        if self.at(Kind::Name) && self.peek() != [Kind::Name, Kind::Equals] && self.mend_type() {
            self.skip();
            return TypeForm::Missing;
        }
        if self.eat(Kind::Byte) {
            return TypeForm::Machine(IntType::U8);
        }
        if self.eat(Kind::Int) {
            return TypeForm::Machine(IntType::I16);
        }
        let is_constant = self.previous.kind == Kind::Const;
        self.unexpected_with(
            "a type",
            if is_constant { "a constant has one: `const byte N = 3;`" } else { advice::TYPES },
        );
        TypeForm::Missing
    }

    fn constructed(&mut self, constructor: &str) -> TypeForm<'t> {
        match constructor {
            "optional" => TypeForm::Optional(self.ty().into()),
            "symmetric" => TypeForm::Symmetric(self.domain()),
            "enum" => {
                self.bump();
                TypeForm::Enum(self.list(List::Names, |it| it.name("a name")))
            }
            _ => TypeForm::Record(self.fields()),
        }
    }

    fn fields(&mut self) -> Vec<Variables<'t>> {
        self.bump();
        let mut fields = vec![self.variables()];
        while self.at_type()
            || matches!(self.peek(), [Kind::Byte | Kind::Int, _] | [Kind::Name, Kind::Name | Kind::Colon])
        {
            fields.push(self.variables());
        }
        self.close(Kind::CloseBrace, "the fields");
        fields
    }

    /// Reports the name that stands where a type should. Says whether it is an unknown type, and no misspelt keyword.
    fn mend_type(&mut self) -> bool {
        let is_unknown =
            self.peek() == [Kind::Name; 2] || !matches!(self.peek(), [_, Kind::Semicolon | Kind::OpenBracket]);
        match suggestion(self.word(), self.types.iter().copied()) {
            _ if self.doubtful.contains(self.word()) => return true,
            Some(help) => self.unexpected_with("a type", help),
            None if self.mend_keyword(&[Kind::Byte, Kind::Int], "a type") => return false,
            None => self.unexpected_with("a type", advice::TYPES),
        }
        is_unknown || self.previous.kind != Kind::Const
    }

    /// `type Name = ...;`
    pub fn definition(&mut self) -> Definition<'t> {
        self.bump();
        self.is_typed = true;
        let name = self.name("a name");
        self.expect(Kind::Equals);
        let ty = self.array_type();
        self.types.insert(name.text);
        self.close(Kind::Semicolon, "the type");
        Definition { name, ty }
    }

    /// `(i, j: Node, d: 1..2)`
    pub fn parameters(&mut self) -> Vec<Parameters<'t>> {
        self.bump();
        if self.eat(Kind::CloseParen) { Vec::new() } else { self.list(List::Parameters, Self::parameter_group) }
    }

    /// `i, j: Node`
    pub fn parameter_group(&mut self) -> Parameters<'t> {
        self.is_typed = true;
        if self.peek() != [Kind::Name, Kind::Colon]
            && (self.at_type() || matches!(self.token.kind, Kind::Byte | Kind::Int))
        {
            self.unexpected_with("a name", advice::PARAMETER);
            let ty = self.ty();
            return Parameters { names: vec![self.name("a name")], ty };
        }
        let names = self.names();
        if self.word() == "in" {
            self.unexpected_with("`:`", advice::PARAMETER);
            self.skip();
        } else {
            self.expect(Kind::Colon);
        }
        Parameters { names, ty: self.array_type() }
    }

    /// New names, with `,` between them.
    pub fn names(&mut self) -> Vec<Name<'t>> {
        let mut names = vec![self.name("a name")];
        while self.eat(Kind::Comma) {
            names.push(self.name("a name"));
        }
        names
    }
}
