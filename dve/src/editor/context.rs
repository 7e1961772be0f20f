//! What may be typed at a place, from the tokens before it alone. What follows is often not written yet.

use crate::syntax::lexer::{Lexer, is_letter};
use crate::syntax::token::{Kind, Token};

#[derive(Clone, Copy)]
pub enum Wanted<'t> {
    /// A new name, a sign or the words of a comment.
    Nothing,
    Keywords(&'static [Kind]),
    /// One of these keywords, or a type.
    Declaration(&'static [Kind]),
    Type,
    Operator,
    Operand,
    /// What is assigned, or a statement.
    Target,
    Received,
    Channel,
    Process,
    OwnLocation,
    /// The start of one: its fairness, or a location.
    Transition,
    /// A location or a field.
    MemberOf(&'t str),
    LocalOf(&'t str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    File,
    Process,
    Transition,
}

pub struct Context<'t> {
    text: &'t str,
    block: Block,
    /// The keyword of the unfinished statement.
    statement: Option<Kind>,
    /// The brackets that are open in the statement, each with the name before it.
    open: Vec<(Kind, &'t str)>,
    /// The last name, or after a closing bracket the one before that was opened.
    subject: &'t str,
    /// Whether the statement has a `?`.
    receives: bool,
    last: Token,
    in_comment: bool,
}

impl<'t> Context<'t> {
    /// The context of the word that is being typed at `offset`.
    pub fn at(text: &'t str, offset: usize) -> Self {
        let typed = text.as_bytes()[..offset].iter().rev().take_while(|&&byte| is_letter(byte)).count();
        let (text, last) = (&text[..offset - typed], Token { kind: Kind::End, start: 0, end: 0 });
        let mut context = Self {
            text,
            block: Block::File,
            statement: None,
            open: Vec::new(),
            subject: "",
            receives: false,
            last,
            in_comment: false,
        };
        Lexer::new(text).for_each(|token| context.read(token));
        context
    }

    pub fn in_process(&self) -> bool {
        self.block != Block::File
    }

    /// Each keyword says which block it is in, so a missing brace misleads only until the next one.
    fn read(&mut self, token: Token) {
        use Kind::*;
        match (token.kind, self.statement) {
            (Comment | UnclosedComment, _) => {
                let is_open = token.kind == UnclosedComment || self.text[token.span()].starts_with("//");
                self.in_comment = is_open && token.end == self.text.len();
                return;
            }
            (Sync, Some(System)) | (Byte | Int, Some(Channel | Const)) => {}
            (Byte | Int, _) if !self.open.is_empty() => {}
            (Semicolon, Some(Byte)) if !self.open.is_empty() => {}
            (Name, None) if self.block != Block::Transition => {
                let keyword = match &self.text[token.span()] {
                    "final" => Final,
                    "function" | "invariant" | "reach" | "ltl" | "ctl" => Guard,
                    _ => Byte,
                };
                self.enter(self.block, Some(keyword));
            }
            (Channel | Process | System, _) => self.enter(Block::File, Some(token.kind)),
            (Const | Byte | Int, _) => self.enter(self.block, Some(token.kind)),
            (Guard | Sync | Effect, _) => self.enter(Block::Transition, Some(token.kind)),
            (State | Init | Commit | Accept | Assert | Trans, _) => self.enter(Block::Process, Some(token.kind)),
            (Semicolon, _) => self.enter(self.block, None),
            (OpenBrace, Some(Process)) => self.enter(Block::Process, None),
            (OpenBrace, Some(Trans)) => self.enter(Block::Transition, None),
            (OpenBrace | OpenBracket | OpenParen, _) => self.open.push((token.kind, self.subject)),
            (CloseBrace | CloseBracket | CloseParen, _) if let Some((_, subject)) = self.open.pop() => {
                self.subject = subject
            }
            (CloseBrace, _) if self.block == Block::Transition => self.enter(Block::Process, Some(Trans)),
            (CloseBrace, _) => self.enter(Block::File, None),
            (Query, _) => self.receives = true,
            (Name, _) => self.subject = &self.text[token.span()],
            _ => {}
        }
        self.last = token;
    }

    fn enter(&mut self, block: Block, statement: Option<Kind>) {
        (self.block, self.statement, self.receives) = (block, statement, false);
        self.open.clear();
    }

    pub fn wanted(&self) -> Wanted<'t> {
        use Kind::*;
        let (last, word, open) = (self.last.kind, &self.text[self.last.span()], self.open.last().map(|open| open.0));
        let (in_list, in_brackets) = (open == Some(OpenBrace), open.is_some_and(|kind| kind != OpenBrace));
        let Some(statement) = self.statement.filter(|_| !self.in_comment) else { return self.statement_start() };
        match (statement, last) {
            (System, System) => Wanted::Keywords(&[Async, Sync]),
            (System, Async | Sync) => Wanted::Keywords(&[Property]),
            (System, Property) => Wanted::Process,
            (Const, Const) => Wanted::Type,
            (Channel, _) if in_list => Wanted::Type,
            (Process | Trans, Colon) if in_brackets => Wanted::Type,
            (_, Name) if matches!(word, "in" | "optional") => Wanted::Type,
            (Process | Trans, _) if in_brackets => Wanted::Nothing,
            (Trans, Trans | Comma) => Wanted::Transition,
            (Init | Commit | Accept | Assert, Init | Commit | Accept | Assert | Comma)
            | (Trans, Arrow | Colon)
            | (Final, _) => Wanted::OwnLocation,
            (System | Process | State | Init | Commit | Accept | Trans, _) => Wanted::Nothing,
            (_, Dot) => Wanted::MemberOf(self.subject),
            (_, Arrow) => Wanted::LocalOf(self.subject),
            (Sync, Sync) => Wanted::Channel,
            (Effect, Effect | Comma | OpenBrace) if !in_brackets => Wanted::Target,
            (Sync, Query | OpenBrace | Comma) if self.receives => Wanted::Received,
            (Guard | Effect | Assert, Name | Number | CloseParen | CloseBracket) => Wanted::Operator,
            (_, Comma) if open.is_none() => Wanted::Nothing,
            (_, Name | Number | CloseParen | CloseBracket | CloseBrace | Byte | Int | Channel) => Wanted::Nothing,
            _ => Wanted::Operand,
        }
    }

    fn statement_start(&self) -> Wanted<'t> {
        match self.block {
            _ if self.in_comment => Wanted::Nothing,
            Block::File => Wanted::Declaration(Kind::ITEMS),
            Block::Process => Wanted::Declaration(Kind::PARTS),
            Block::Transition => Wanted::Keywords(Kind::CLAUSES),
        }
    }
}
