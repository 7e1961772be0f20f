//! The structure of ABCD. Expressions, patterns and types stay the tokens that they are made of.

use std::ops::Range;

use spelunk_ir::Diagnostic;

use crate::python::lexer::{self, Kind, Token};

/// Nets are declared no deeper within each other.
const MOST_NESTING: usize = 50;
/// From the loosest to the tightest.
const OPERATORS: [(&str, Operator); 4] =
    [("|", Operator::Parallel), ("+", Operator::Choice), ("*", Operator::Loop), (";", Operator::Sequence)];
const ACCESSES: [(&str, Direction); 6] = [
    ("-", Direction::Take),
    ("+", Direction::Give),
    ("?", Direction::Test),
    (">>", Direction::Flush),
    ("<<", Direction::Fill),
    ("<>", Direction::Swap),
];

pub type Tokens<'a> = &'a [Token<'a>];
type Parsed<T> = Result<T, Diagnostic>;

pub struct Block<'a> {
    pub declarations: Vec<Declaration<'a>>,
    pub process: Process<'a>,
    pub assertions: Vec<Tokens<'a>>,
}

pub enum Declaration<'a> {
    Buffer { name: &'a Token<'a>, ty: Tokens<'a>, contents: Tokens<'a> },
    Constant(&'a Token<'a>, Tokens<'a>),
    Symbols(Vec<&'a Token<'a>>),
    Type(&'a Token<'a>, Tokens<'a>),
    Import(Tokens<'a>),
    Net(Definition<'a>),
}

pub struct Definition<'a> {
    pub name: &'a Token<'a>,
    /// Each with the word after its colon, or with nothing.
    pub parameters: Vec<(&'a Token<'a>, &'a str)>,
    pub body: Block<'a>,
}

pub enum Process<'a> {
    /// `[False]`.
    Stop,
    Action(Action<'a>),
    Instance {
        alias: Option<&'a str>,
        call: Tokens<'a>,
        arguments: Vec<Tokens<'a>>,
    },
    /// It groups from the left.
    Chain(Operator, Vec<Process<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Sequence,
    Loop,
    Choice,
    Parallel,
}

pub struct Action<'a> {
    /// With its square brackets.
    pub whole: Tokens<'a>,
    pub accesses: Vec<Access<'a>>,
    pub guard: Option<Tokens<'a>>,
}

pub struct Access<'a> {
    pub buffer: &'a Token<'a>,
    pub direction: Direction,
    /// With its round brackets.
    pub operand: Tokens<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Take,
    Give,
    Test,
    Flush,
    Fill,
    Swap,
}

/// `end` is the length of the text.
pub fn file<'a>(tokens: Tokens<'a>, end: usize) -> Parsed<Block<'a>> {
    Parser { tokens, end: tokens.last().map_or(end, |last| last.span().end), depth: 0 }.block()
}

/// What is between the brackets that `tokens` start and end with.
pub fn inside(tokens: Tokens<'_>) -> Tokens<'_> {
    &tokens[1..tokens.len() - 1]
}

pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    end: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// For `tokens`, which come right after `before`.
    pub fn new(tokens: Tokens<'a>, before: &Token<'_>) -> Self {
        Self { tokens, end: tokens.last().unwrap_or(before).span().end, depth: 0 }
    }

    pub fn peek(&self) -> &'a str {
        self.tokens.first().map_or("", |token| token.text)
    }

    fn here(&self) -> Range<usize> {
        self.tokens.first().map_or(self.end..self.end, Token::span)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.tokens.split_off_first().is_some()
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = self.tokens.first().map(|token| format!(", found `{}`", token.text));
        Diagnostic::error(self.here(), format!("expected {what}{}", found.unwrap_or_default()))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn finish<T>(&self, what: &str, result: T) -> Parsed<T> {
        if self.tokens.is_empty() { Ok(result) } else { Err(self.expected(what)) }
    }

    pub fn name(&mut self) -> Parsed<&'a Token<'a>> {
        let is_name = self.tokens.first().is_some_and(|token| token.kind == Kind::Word);
        if is_name { Ok(&self.take(1)[0]) } else { Err(self.expected("a name")) }
    }

    fn take(&mut self, count: usize) -> Tokens<'a> {
        self.tokens.split_off(..count).expect("they have been seen")
    }

    /// A round bracket, with all up to its partner.
    pub fn brackets(&mut self) -> Parsed<Tokens<'a>> {
        if self.peek() == "(" { Ok(self.take(self.tokens[0].reach + 1)) } else { Err(self.expected("`(`")) }
    }

    fn rest(&mut self, what: &str) -> Parsed<Tokens<'a>> {
        if self.tokens.is_empty() { Err(self.expected(what)) } else { Ok(self.take(self.tokens.len())) }
    }

    /// The tokens up to the first later line that `ends`, by its indentation.
    fn lines(&mut self, ends: impl Fn(usize) -> bool) -> Self {
        let later = self.tokens[1..].iter().position(|token| token.indent.is_some_and(&ends));
        let tokens = self.take(later.map_or(self.tokens.len(), |position| position + 1));
        Self { depth: self.depth, ..Self::new(tokens, &tokens[0]) }
    }

    fn block(&mut self) -> Parsed<Block<'a>> {
        let (mut declarations, mut assertions) = (Vec::new(), Vec::new());
        while let Some(first) = self.tokens.first() {
            let is_keyword = first.kind == Kind::Word && self.tokens.get(1).is_some_and(|next| next.kind == Kind::Word);
            match first.text {
                // A docstring, or a decorator such as `@capacity`, which SNAKES records and does not enforce.
                _ if first.kind == Kind::String || first.text == "@" => drop(self.lines(|_| true)),
                "net" if is_keyword => {
                    let indent = first.indent.unwrap_or(usize::MAX);
                    declarations.push(self.lines(|later| later <= indent).net()?);
                }
                _ if is_keyword => declarations.push(self.lines(|_| true).declaration()?),
                _ => break,
            }
        }
        let process = self.process(0)?;
        while self.peek() == "assert" && self.depth == 0 {
            let mut line = self.lines(|_| true);
            line.take(1);
            assertions.push(line.rest("a condition")?);
        }
        self.finish("`;`, `*`, `+` or `|`", Block { declarations, process, assertions })
    }

    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let (whole, word) = (self.tokens, self.name()?);
        if self.depth > 0 && matches!(word.text, "const" | "symbol" | "typedef" | "import" | "from") {
            return Err(Diagnostic::error(word.span(), format!("`{}` may only stand outside all nets", word.text)));
        }
        Ok(match word.text {
            "import" | "from" => Declaration::Import(whole),
            "buffer" => {
                let name = self.name()?;
                self.expect(":")?;
                let equals = lexer::outermost(self.tokens).find(|&position| self.tokens[position].text == "=");
                if equals == Some(0) || self.tokens.is_empty() {
                    return Err(self.expected("a type"));
                }
                let ty = self.take(equals.unwrap_or(self.tokens.len()));
                self.expect("=").map_err(|error| error.with_help("an empty buffer is `= ()`"))?;
                Declaration::Buffer { name, ty, contents: self.rest("its contents")? }
            }
            "const" => Declaration::Constant(self.name()?, self.expect("=").and_then(|()| self.rest("a value"))?),
            "typedef" => Declaration::Type(self.name()?, self.expect(":").and_then(|()| self.rest("a type"))?),
            "symbol" => {
                let mut names = vec![self.name()?];
                while self.eat(",") {
                    names.push(self.name()?);
                }
                self.finish("`,`", Declaration::Symbols(names))?
            }
            "def" | "task" => return Err(Diagnostic::error(word.span(), format!("ABCD has no `{}`", word.text))),
            other => {
                let error = Diagnostic::error(word.span(), format!("`{other}` starts no declaration"));
                return Err(
                    error.with_help("there are `buffer`, `const`, `symbol`, `typedef`, `net`, `import` and `from`")
                );
            }
        })
    }

    fn net(&mut self) -> Parsed<Declaration<'a>> {
        self.take(1);
        let (name, brackets) = (self.name()?, self.brackets()?);
        let parameter = |tokens| {
            let mut parser = Self::new(tokens, &brackets[0]);
            let name = parser.name()?;
            let kind = if parser.eat(":") { parser.peek() } else { "" };
            if kind.is_empty() || parser.eat("buffer") || parser.eat("net") {
                parser.finish("`,`, `: buffer` or `: net`", (name, kind))
            } else {
                Err(parser.expected("`buffer` or `net`"))
            }
        };
        let parameters = lexer::split_at_commas(inside(brackets)).into_iter().map(parameter).collect::<Parsed<_>>()?;
        self.expect(":")?;
        self.depth += 1;
        if self.depth > MOST_NESTING {
            return Err(Diagnostic::error(name.span(), format!("nets may nest at most {MOST_NESTING} deep")));
        }
        Ok(Declaration::Net(Definition { name, parameters, body: self.block()? }))
    }

    fn process(&mut self, level: usize) -> Parsed<Process<'a>> {
        let Some(&(sign, operator)) = OPERATORS.get(level) else { return self.atom() };
        let mut operands = vec![self.process(level + 1)?];
        while self.eat(sign) {
            operands.push(self.process(level + 1)?);
        }
        Ok(if operands.len() == 1 { operands.swap_remove(0) } else { Process::Chain(operator, operands) })
    }

    fn atom(&mut self) -> Parsed<Process<'a>> {
        match self.tokens {
            [Token { text: "[", reach, .. }, ..] => action(self.take(reach + 1)),
            [open @ Token { text: "(", .. }, ..] => {
                let mut inner = Self::new(inside(self.brackets()?), open);
                let process = inner.process(0)?;
                inner.finish("`;`, `*`, `+` or `|`", process)
            }
            [alias @ Token { kind: Kind::Word, .. }, Token { text: ":", .. }, Token { text: ":", .. }, ..] => {
                self.take(3);
                self.instance(Some(alias.text))
            }
            [Token { kind: Kind::Word, text, .. }, ..] if *text != "assert" => self.instance(None),
            _ => Err(self.expected("a process: an action in square brackets, or the call of a net")),
        }
    }

    fn instance(&mut self, alias: Option<&'a str>) -> Parsed<Process<'a>> {
        let (start, brackets) = (self.tokens, self.name().and_then(|_| self.brackets())?);
        let arguments = lexer::split_at_commas(inside(brackets));
        if arguments.iter().any(|argument| argument.is_empty()) {
            return Err(Diagnostic::error(lexer::span(brackets), "an argument is missing"));
        }
        Ok(Process::Instance { alias, call: &start[..=brackets.len()], arguments })
    }
}

fn action(whole: Tokens<'_>) -> Parsed<Process<'_>> {
    let (mut parser, mut accesses) = (Parser::new(inside(whole), &whole[0]), Vec::new());
    match parser.tokens {
        [Token { text: "False", .. }] => return Ok(Process::Stop),
        [Token { text: "True", .. }] => return Ok(Process::Action(Action { whole, accesses, guard: None })),
        _ => {}
    }
    while accesses.is_empty() || parser.eat(",") {
        let buffer = parser.name()?;
        let Some(&(_, direction)) = ACCESSES.iter().find(|(sign, _)| parser.eat(sign)) else {
            return Err(parser.expected("`-`, `+`, `?`, `>>`, `<<` or `<>` after the name of a buffer"));
        };
        accesses.push(Access { buffer, direction, operand: parser.brackets()? });
    }
    let guard = parser.eat("if").then(|| parser.rest("a condition")).transpose()?;
    parser.finish("`,`, `if` or `]`", Process::Action(Action { whole, accesses, guard }))
}
