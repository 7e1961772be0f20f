//! What may be typed at a place, from the tokens before it alone. What follows is often not written yet.

use crate::syntax::lexer::{Lexer, is_letter};
use crate::syntax::token::{Kind, Token};

#[derive(Clone, Copy)]
pub enum Wanted<'t> {
    /// A new name, a sign or the words of a comment.
    Nothing,
    Keywords(&'static [Kind]),
    Operator,
    Operand,
    /// What is assigned or received into.
    Target,
    Channel,
    Process,
    OwnLocation,
    LocationOf(&'t str),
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
    /// Whether the statement has an open brace around values or types.
    in_list: bool,
    /// Whether the statement has a `?`.
    receives: bool,
    /// The last two tokens.
    last: [Token; 2],
    in_comment: bool,
}

impl<'t> Context<'t> {
    /// The context of the word that is being typed at `offset`.
    pub fn at(text: &'t str, offset: usize) -> Self {
        let typed = text.as_bytes()[..offset].iter().rev().take_while(|&&byte| is_letter(byte)).count();
        let (text, last) = (&text[..offset - typed], [Token { kind: Kind::End, start: 0, end: 0 }; 2]);
        let mut context = Self {
            text,
            block: Block::File,
            statement: None,
            in_list: false,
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
            (Sync, Some(System)) | (Byte | Int, Some(Channel)) => {}
            (Channel | Process | System, _) => self.enter(Block::File, Some(token.kind)),
            (Const | Byte | Int, _) => self.enter(self.block, Some(token.kind)),
            (Guard | Sync | Effect, _) => self.enter(Block::Transition, Some(token.kind)),
            (State | Init | Commit | Accept | Assert | Trans, _) => self.enter(Block::Process, Some(token.kind)),
            (Semicolon, _) => self.enter(self.block, None),
            (OpenBrace, Some(Process)) => self.enter(Block::Process, None),
            (OpenBrace, Some(Trans)) => self.enter(Block::Transition, None),
            (OpenBrace, _) => self.in_list = true,
            (CloseBrace, _) if self.in_list => self.in_list = false,
            (CloseBrace, _) if self.block == Block::Transition => self.enter(Block::Process, Some(Trans)),
            (CloseBrace, _) => self.enter(Block::File, None),
            (Query, _) => self.receives = true,
            _ => {}
        }
        self.last = [self.last[1], token];
    }

    fn enter(&mut self, block: Block, statement: Option<Kind>) {
        (self.block, self.statement, self.in_list, self.receives) = (block, statement, false, false);
    }

    pub fn wanted(&self) -> Wanted<'t> {
        use Kind::*;
        let (before, last) = (&self.text[self.last[0].span()], self.last[1].kind);
        let Some(statement) = self.statement.filter(|_| !self.in_comment) else { return self.statement_start() };
        match (statement, last) {
            (System, System) => Wanted::Keywords(&[Async, Sync]),
            (System, Async | Sync) => Wanted::Keywords(&[Property]),
            (System, Property) => Wanted::Process,
            (Const, _) => Wanted::Keywords(&[Byte, Int]),
            (Channel, _) if self.in_list => Wanted::Keywords(&[Byte, Int]),
            (Init | Commit | Accept | Trans | Assert, Init | Commit | Accept | Trans | Assert | Comma)
            | (Trans, Arrow) => Wanted::OwnLocation,
            (System | Process | State | Init | Commit | Accept | Trans, _) => Wanted::Nothing,
            (_, Dot) => Wanted::LocationOf(before),
            (_, Arrow) => Wanted::LocalOf(before),
            (Sync, Sync) => Wanted::Channel,
            (Effect, Effect | Comma) => Wanted::Target,
            (Sync, Query | OpenBrace | Comma) if self.receives => Wanted::Target,
            (Guard | Effect | Assert, Name | Number | CloseParen | CloseBracket) => Wanted::Operator,
            (_, Comma) if !self.in_list => Wanted::Nothing,
            (_, Name | Number | CloseParen | CloseBracket | CloseBrace | Byte | Int | Channel) => Wanted::Nothing,
            _ => Wanted::Operand,
        }
    }

    fn statement_start(&self) -> Wanted<'t> {
        match self.block {
            _ if self.in_comment => Wanted::Nothing,
            Block::File => Wanted::Keywords(Kind::ITEMS),
            Block::Process => Wanted::Keywords(Kind::PARTS),
            Block::Transition => Wanted::Keywords(Kind::CLAUSES),
        }
    }
}
