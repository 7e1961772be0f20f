//! The tokens of a text on their way to the page, and the comments between them.
//!
//! A comment that follows code on its line stays beside that code. One that starts a line goes on starting one.

use super::page::{Breaking, Depth, Page, Piece};
use crate::syntax::lexer::Lexer;
use crate::syntax::token::{Kind, Token};

/// What the layout wants between two tokens of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Touch,
    Space,
    Break(Depth),
}

/// Whether an empty line comes before a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blank {
    Never,
    AsWritten,
    Always,
}

pub struct Stream<'t> {
    text: &'t str,
    lexer: Lexer<'t>,
    /// The next token or comment.
    next: Token,
    /// Where the one before it ended.
    end: usize,
    /// Whether the gap before the next token has been written.
    spaced: bool,
    statement: Vec<Piece<'t>>,
    /// How far in the statement starts.
    indent: usize,
    page: Page,
}

impl<'t> Stream<'t> {
    pub fn new(text: &'t str) -> Self {
        let (mut lexer, page) = (Lexer::new(text), Page::default());
        Self { text, next: lexer.token(), lexer, end: 0, spaced: false, statement: Vec::new(), indent: 0, page }
    }

    pub fn finish(mut self) -> String {
        self.closing_line(0, 0);
        self.page.text
    }

    /// The kind of the next token.
    pub fn peek(&self) -> Kind {
        let mut tokens = [self.next].into_iter().chain(self.lexer);
        tokens.find(|token| token.kind != Kind::Comment).map_or(Kind::End, |token| token.kind)
    }

    pub fn at_comment(&self) -> bool {
        self.next.kind == Kind::Comment
    }

    /// Copies the next token.
    pub fn token(&mut self) {
        self.gap(Gap::Touch);
        self.copy(Piece::Token);
        self.spaced = false;
    }

    pub fn group(&mut self, breaking: Breaking, members: impl FnOnce(&mut Self)) {
        self.gap(Gap::Touch);
        self.statement.push(Piece::Open(breaking));
        members(self);
        self.statement.push(Piece::Close);
    }

    /// Writes what stands before the next token, unless that has been done.
    pub fn gap(&mut self, gap: Gap) {
        if std::mem::replace(&mut self.spaced, true) {
            return;
        }
        let (commented, mut ends_line) = (self.at_comment(), self.comments_beside());
        while self.at_comment() {
            self.statement.push(Piece::LineEnd(Depth::Inside));
            self.copy(Piece::Comment);
            self.comments_beside();
            ends_line = self.line_ends() > 0;
        }
        let closes = matches!(self.next.kind, Kind::Comma | Kind::Semicolon | Kind::CloseParen | Kind::CloseBracket);
        self.statement.extend(match gap {
            Gap::Break(depth) if ends_line => Some(Piece::LineEnd(depth)),
            _ if ends_line => Some(Piece::LineEnd(Depth::Inside)),
            Gap::Break(depth) => Some(Piece::Break(depth)),
            Gap::Touch if closes || !commented => None,
            Gap::Touch | Gap::Space => Some(Piece::Space),
        });
    }

    /// Starts a statement on a new line, `indent` columns in, after the comments that lead up to it.
    pub fn line(&mut self, indent: usize, mut blank: Blank) {
        if self.end > 0 {
            self.comments_beside();
        }
        loop {
            self.start_statement(indent, blank);
            if !self.at_comment() {
                return;
            }
            self.copy(Piece::Comment);
            self.comments_beside();
            if self.line_ends() == 0 && self.next.kind != Kind::End {
                return self.statement.push(Piece::Space);
            }
            blank = Blank::AsWritten;
        }
    }

    /// As [`Self::line`] for the end of a block, whose last comments are still `inner` columns in.
    pub fn closing_line(&mut self, inner: usize, indent: usize) {
        self.comments_beside();
        while self.at_comment() {
            self.start_statement(inner, Blank::AsWritten);
            self.copy(Piece::Comment);
            self.comments_beside();
        }
        self.start_statement(indent, Blank::Never);
    }

    fn start_statement(&mut self, indent: usize, blank: Blank) {
        self.page.write(&self.statement, self.indent);
        self.statement.clear();
        (self.indent, self.spaced) = (indent, true);
        if self.page.text.is_empty() {
            return;
        }
        if blank == Blank::Always || blank == Blank::AsWritten && self.line_ends() > 1 {
            self.page.end_line(0);
        }
        self.page.end_line(indent);
    }

    /// Copies the comments on the rest of this line, and says whether nothing can follow them there.
    fn comments_beside(&mut self) -> bool {
        let mut to_line_end = false;
        while self.at_comment() && self.line_ends() == 0 {
            to_line_end = self.text[self.next.span()].starts_with("//");
            self.copy(Piece::Comment);
        }
        to_line_end
    }

    /// How many lines end before the next token or comment.
    fn line_ends(&self) -> usize {
        let blanks = &self.text[self.end..self.next.start];
        blanks.matches(['\n', '\r']).count() - blanks.matches("\r\n").count()
    }

    fn copy(&mut self, piece: fn(&'t str) -> Piece<'t>) {
        self.statement.push(piece(&self.text[self.next.span()]));
        (self.end, self.next) = (self.next.end, self.lexer.token());
    }
}
