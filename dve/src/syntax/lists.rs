//! Lists with `,` between their members, where most slips of punctuation happen.

use spelunk_ir::Diagnostic;

use super::parser::Parser;
use super::token::Kind;

/// What a list is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Declarations,
    Locations,
    Assertions,
    Transitions,
    Assignments,
    Types,
    Values,
    Targets,
    Names,
    Parameters,
    /// Those in the braces of an `if` or a `for`.
    Statements,
}

impl List {
    fn closer(self) -> Kind {
        match self {
            Self::Types | Self::Values | Self::Targets | Self::Names | Self::Statements => Kind::CloseBrace,
            Self::Parameters => Kind::CloseParen,
            _ => Kind::Semicolon,
        }
    }

    fn member(self) -> &'static str {
        match self {
            Self::Declarations => "the declaration",
            Self::Locations => "the location",
            Self::Assertions => "the assertion",
            Self::Transitions => "the transition",
            Self::Assignments | Self::Statements => "the assignment",
            Self::Types => "the type",
            Self::Values => "the value",
            Self::Targets => "the variable",
            Self::Names => "the name",
            Self::Parameters => "the parameter",
        }
    }

    /// Whether these tokens start a member and nothing else, so that a `;` before them is meant as `,`.
    fn resumes(self, first: Kind, second: Kind) -> bool {
        use Kind::*;
        matches!(
            (self, first, second),
            (Self::Assertions, Name, Colon)
                | (Self::Transitions, Arrow, _)
                | (Self::Transitions, Name, Arrow | Colon | OpenParen)
                | (Self::Assignments | Self::Statements, Name, Equals | OpenBracket)
        )
    }
}

impl Parser<'_, '_> {
    /// One or more members, and the sign that closes them.
    pub fn list<T>(&mut self, list: List, mut member: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut members = vec![member(self)];
        while self.separator(list) {
            members.push(member(self));
        }
        members
    }

    /// Reads what follows a member, and says whether another comes. If so, a token is gone or the member will take one.
    fn separator(&mut self, list: List) -> bool {
        match self.token.kind {
            Kind::Comma => self.comma(list),
            Kind::Semicolon if self.resumes_after_semicolon(list) => {
                let expected = format!("`,` after {}", list.member());
                self.unexpected_with(&expected, "replace the `;` with `,`: only the last of a list ends with `;`");
                self.skip();
                true
            }
            Kind::Semicolon if list == List::Statements && self.peek() == [Kind::Semicolon, Kind::CloseBrace] => {
                self.unexpected_with(
                    "`}` after the assignment",
                    "remove the `;`: only the whole `effect` ends with one",
                );
                self.skip();
                self.separator(list)
            }
            kind if kind == list.closer() => {
                self.bump();
                false
            }
            _ => self.mend_separator(list),
        }
    }

    fn resumes_after_semicolon(&self, list: List) -> bool {
        let [_, first, second] = self.peek();
        match (list, self.later_word(0)) {
            (List::Assignments | List::Statements, "if" | "for") | (List::Transitions, "fair" | "strong") => true,
            _ => list.resumes(first, second),
        }
    }

    fn comma(&mut self, list: List) -> bool {
        let (comma, next) = (self.bump().span(), self.token.kind);
        let error = if next == list.closer() {
            self.bump();
            Diagnostic::error(comma, "nothing follows this `,`").with_help("remove it")
        } else if list.closer() == Kind::Semicolon
            && (next == Kind::CloseBrace || next.is_anchor() && !self.at_reserved_name())
        {
            Diagnostic::error(comma, format!("expected `;` after {}, found `,`", list.member()))
                .with_help("replace the `,` with `;`")
        } else {
            return true;
        };
        self.error(error);
        false
    }

    #[cold]
    fn mend_separator(&mut self, list: List) -> bool {
        if self.at_member(list) {
            self.missing(",", list.member());
            return true;
        }
        let (next, closer) = (self.token.kind, list.closer());
        let ended = next.is_anchor() || matches!(next, Kind::Semicolon | Kind::CloseBrace);
        if ended || next == Kind::Name && self.on_new_line() {
            self.missing(closer.spelling(), list.member());
            return false;
        }
        self.unexpected(&format!("`,` or `{}` after {}", closer.spelling(), list.member()));
        self.skip_to(|kind| kind == Kind::Comma);
        self.separator(list)
    }

    fn at_member(&self, list: List) -> bool {
        use Kind::*;
        let apart = self.previous.end < self.token.start;
        match (list, self.peek()) {
            // Two names that start a line are a misspelt keyword and what follows it.
            (List::Declarations | List::Locations, _) if self.on_new_line() && self.at_type() => false,
            (List::Declarations | List::Locations, [Name, Name]) => apart && !self.on_new_line(),
            (List::Declarations | List::Locations | List::Targets | List::Names, [Name, second]) => {
                apart && second != Arrow
            }
            (List::Types, [first, _]) => matches!(first, Byte | Int),
            (List::Values, [first, _]) => apart && first.starts_expression(),
            (List::Assignments | List::Statements, _) if self.statement_keyword().is_some() => true,
            (_, [first, second]) => list.resumes(first, second),
        }
    }
}
