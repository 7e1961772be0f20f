//! The parser's place among the tokens, and its means of reporting an error and going on.

use std::cell::OnceCell;

use foldhash::HashSet;
use spelunk_ir::{Diagnostic, Id, specification};

use super::advice;
use super::ast::{Name, NameId};
use super::lexer::{Lexer, hidden_ends};
use super::nodes::Builder;
use super::token::{Kind, Token};
use crate::limits;
use crate::report::Report;

/// An error within so many accepted tokens of the last one is taken for its echo.
const ECHO: usize = 2;
/// How much of an unexpected word a message quotes.
const QUOTED_CHARACTERS: usize = 63;

pub struct Parser<'t, 'r> {
    pub text: &'t str,
    /// The next token, which is no comment.
    pub token: Token,
    pub previous: Token,
    /// How many names have been numbered.
    pub names: usize,
    /// How many errors there have been, echoes included.
    pub errors: usize,
    pub doubtful: HashSet<&'t str>,
    /// What will close each bracket that is open in the current expression.
    pub closers: Vec<Kind>,
    pub builder: Builder,
    /// The names of the types so far.
    pub types: HashSet<&'t str>,
    /// The names of all processes, if a property has asked for them.
    pub processes: OnceCell<HashSet<&'t str>>,
    /// The kind of property whose formula is being read.
    pub logic: Option<specification::Kind>,
    /// Whether something has been read that plain DVE lacks.
    pub is_typed: bool,
    /// How many types, statements or lists are open.
    nesting: usize,
    lexer: Lexer<'t>,
    report: &'r mut Report,
    /// The tokens accepted since the last error.
    accepted: usize,
    /// What messages call [`Kind::End`].
    end: &'static str,
}

impl<'t, 'r> Parser<'t, 'r> {
    pub fn new(text: &'t str, end: &'static str, report: &'r mut Report) -> Self {
        let nothing = Token { kind: Kind::End, start: 0, end: 0 };
        let mut parser = Self {
            text,
            token: nothing,
            previous: nothing,
            names: 0,
            errors: 0,
            doubtful: HashSet::default(),
            closers: Vec::new(),
            builder: Builder::default(),
            types: HashSet::from_iter(["bool"]),
            processes: OnceCell::new(),
            logic: None,
            is_typed: false,
            nesting: 0,
            lexer: Lexer::new(text),
            report,
            accepted: ECHO,
            end,
        };
        parser.advance();
        parser
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The text of the next token.
    pub fn word(&self) -> &'t str {
        &self.text[self.token.span()]
    }

    /// The kinds of the next token and of all after it.
    pub fn upcoming(&self) -> impl Iterator<Item = Kind> + use<'t> {
        [self.token.kind].into_iter().chain(self.later_tokens().map(|token| token.kind))
    }

    /// The tokens after the next.
    pub fn later_tokens(&self) -> impl Iterator<Item = Token> + use<'t> {
        self.lexer.filter(|token| token.kind != Kind::Comment)
    }

    /// The text of one of the [later tokens](Self::later_tokens).
    pub fn later_word(&self, nth: usize) -> &'t str {
        self.later_tokens().nth(nth).map_or("", |token| &self.text[token.span()])
    }

    /// The first `N` of [`Self::upcoming`].
    pub fn peek<const N: usize>(&self) -> [Kind; N] {
        let mut kinds = self.upcoming();
        std::array::from_fn(|_| kinds.next().unwrap_or(Kind::End))
    }

    pub fn on_new_line(&self) -> bool {
        self.text[self.previous.end..self.token.start].contains(['\n', '\r'])
    }

    /// Accepts the next token.
    pub fn bump(&mut self) -> Token {
        self.accepted += 1;
        self.advance();
        self.previous
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Accepts the next token if it is `word`, which is a keyword only here.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(Kind::Name)
    }

    /// Reads one of the `things` that can be within each other, unless they nest too deep.
    pub fn nested<T>(&mut self, things: &str, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting == limits::NESTING {
            let message = format!("{things} nest deeper than the limit of {}", limits::NESTING);
            self.error(Diagnostic::error(self.token.span(), message));
            // Whatever follows would only be an echo.
            while !self.at(Kind::End) {
                self.skip();
            }
            return None;
        }
        self.nesting += 1;
        let thing = read(self);
        self.nesting -= 1;
        Some(thing)
    }

    fn advance(&mut self) {
        self.previous = self.token;
        loop {
            self.token = self.lexer.token();
            if !matches!(self.token.kind, Kind::Comment | Kind::UnclosedComment) {
                return;
            }
            self.judge_comment();
        }
    }

    #[cold]
    fn judge_comment(&mut self) {
        let start = self.token.start;
        for at in hidden_ends(self.word()) {
            let warning = Diagnostic::warning(start + at..start + at + 2, "this `//` hides the `*/` after it");
            self.report.add(warning.with_help("move the `*/` to the next line"));
        }
        if self.at(Kind::UnclosedComment) {
            self.accepted = ECHO;
            self.error(Diagnostic::error(start..start + 2, "this comment is never closed with `*/`"));
        }
    }

    /// Reads a name, which messages call `what`.
    #[inline]
    pub fn name(&mut self, what: &str) -> Name<'t> {
        if !self.at(Kind::Name) && !self.mend_name(what) {
            return self.missing_name();
        }
        Name::new(self.number_name(), self.text, self.bump().span())
    }

    pub fn missing_name(&mut self) -> Name<'t> {
        Name { id: self.number_name(), text: "", span: self.previous.end..self.previous.end }
    }

    fn number_name(&mut self) -> NameId {
        self.names += 1;
        NameId::new(self.names - 1)
    }

    /// Reports that the next token is no name, and says whether it is meant as one.
    #[cold]
    fn mend_name(&mut self, what: &str) -> bool {
        let (word, meant) = (self.word(), self.at_reserved_name());
        if !meant {
            self.unexpected(what);
        } else if self.doubtful.insert(word) {
            self.unexpected_with(what, format!("`{word}` is a reserved word, and cannot be a name"));
        }
        meant
    }

    /// Whether the next token is a reserved word, followed by what only follows a name.
    pub fn at_reserved_name(&self) -> bool {
        use Kind::*;
        let reserved = !self.at(Name) && self.word().starts_with(|first: char| first.is_ascii_alphabetic());
        reserved
            && match self.peek() {
                [Infix(_), _] | [Channel | Process, OpenBrace] | [Trans, Arrow] | [_, Kind::MINUS] => false,
                [_, next] => matches!(
                    next,
                    Comma | Semicolon | Equals | Arrow | Colon | Dot | Infix(_) | OpenBrace | OpenBracket | CloseParen
                ),
            }
    }

    /// If the next token is a name that is meant as one of `keywords`, reports that and makes it the keyword.
    pub fn mend_keyword(&mut self, keywords: &[Kind], expected: &str) -> bool {
        let Some((keyword, help)) = self.at(Kind::Name).then(|| advice::keyword(self.word(), keywords)).flatten()
        else {
            return false;
        };
        self.unexpected_with(expected, help);
        self.token.kind = keyword;
        true
    }

    /// Accepts a sign, or reports its absence and goes on.
    pub fn expect(&mut self, sign: Kind) {
        if !self.eat(sign) {
            self.unexpected(&format!("`{}`", sign.spelling()));
        }
    }

    /// Accepts the sign that ends `what`. Anything before it is reported and skipped.
    pub fn close(&mut self, closer: Kind, what: &str) {
        if !self.eat(closer) {
            self.mend_closer(closer, what);
        }
    }

    #[cold]
    fn mend_closer(&mut self, closer: Kind, what: &str) {
        use Kind::*;
        let sign = closer.spelling();
        let ended = match self.peek() {
            [Comma, next] if closer == Semicolon && (next.is_anchor() || next == CloseBrace) => {
                self.unexpected_with(&format!("`;` after {what}"), "replace the `,` with `;`");
                return self.skip();
            }
            [Name, _] => self.on_new_line(),
            [Comma | Equals | CloseParen | CloseBracket, _] => closer != Semicolon,
            [next, _] => next.is_anchor() || matches!(next, Semicolon | CloseBrace),
        };
        if ended {
            return self.missing(sign, what);
        }
        self.unexpected(&format!("`{sign}` after {what}"));
        self.skip_to(|kind| kind == closer);
        self.eat(closer);
    }

    /// Reports that `sign` should follow the last token, which ends `what`.
    pub fn missing(&mut self, sign: &str, what: &str) {
        let message = format!("expected `{sign}` after {what}, found {}", self.found());
        self.error(Diagnostic::error(self.previous.end..self.previous.end, message).with_help(format!("add `{sign}`")));
    }

    /// Reports the next token, with advice if it shows a known mistake.
    #[cold]
    pub fn unexpected(&mut self, expected: &str) {
        let mut error = self.mismatch(expected);
        error.help = advice::for_token(self.text, self.previous, self.token);
        self.error(error);
    }

    pub fn unexpected_with(&mut self, expected: &str, help: impl Into<String>) {
        self.error(self.mismatch(expected).with_help(help));
    }

    fn mismatch(&self, expected: &str) -> Diagnostic {
        let span = if self.at(Kind::End) { self.previous.end..self.previous.end } else { self.token.span() };
        Diagnostic::error(span, format!("expected {expected}, found {}", self.found()))
    }

    fn found(&self) -> String {
        let word = self.word();
        match word.chars().next() {
            None => self.end.to_owned(),
            Some(first) if first.is_ascii_graphic() || first.is_alphanumeric() => {
                format!("`{}`", &word[..word.len().min(QUOTED_CHARACTERS)])
            }
            Some(first) => format!("the character U+{:04X}", u32::from(first)),
        }
    }

    pub fn error(&mut self, error: Diagnostic) {
        if self.accepted >= ECHO {
            self.report.add(error);
        }
        self.errors += 1;
        self.accepted = 0;
    }

    /// Reports an error that leaves no doubt about how to read on, so that it has no echo.
    pub fn flaw(&mut self, error: Diagnostic) {
        self.report.add(error);
    }

    /// Passes over the next token without accepting it.
    pub fn skip(&mut self) {
        debug_assert!(self.errors > 0, "a model with a token left out would mean something else");
        if self.at(Kind::Name) {
            self.doubtful.insert(self.word());
        }
        self.advance();
    }

    /// Skips up to a `;` or an anchor, or to a `}` or a `wanted` token outside the brackets that it skips.
    pub fn skip_to(&mut self, wanted: impl Fn(Kind) -> bool) {
        use Kind::*;
        let mut depth = 0usize;
        loop {
            match self.token.kind {
                kind if kind == Semicolon || kind.is_anchor() => return,
                kind if depth == 0 && (kind == CloseBrace || wanted(kind)) => return,
                OpenBrace | OpenBracket | OpenParen => depth += 1,
                CloseBrace | CloseBracket | CloseParen => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.skip();
        }
    }
}
