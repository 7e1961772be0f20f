//! The trees of expressions, and their parser.

use std::ops::Range;

use super::lexer::{Kind, Token};
use super::{Name, Value};

/// Trees are no deeper, so that walking them may recurse.
const MOST_DEPTH: usize = 500;
/// From the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"]];
const COMPARISONS: [&str; 9] = ["==", "!=", "<>", "<", "<=", ">", ">=", "in", "is"];
const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];

#[derive(Clone, Debug)]
pub enum Expr {
    Constant(Value),
    Name(Name, Range<usize>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    /// Keys and values in turn.
    Dict(Vec<Expr>),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    /// The operators between the operands. `not in` and `is not` are written so.
    Compare(Vec<&'static str>, Vec<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The condition, and the values if it holds and if not.
    If(Box<[Expr; 3]>),
    Index(Box<[Expr; 2]>),
    /// The sequence, the start, the stop and the step.
    Slice(Box<[Expr; 4]>),
    /// The function, and then its arguments.
    Call(Vec<Expr>),
    /// It gives a list.
    Comprehension(Box<Expr>, Vec<Clause>),
}

#[derive(Clone, Debug)]
pub enum Clause {
    /// Names or tuples of those, and what they run through.
    For(Expr, Expr),
    If(Expr),
}

/// Why a text has no tree.
#[derive(Clone, Debug)]
pub enum Obstacle {
    Mistake(Range<usize>, String),
    /// It may be Python, but is beyond what is evaluated here.
    Beyond(Range<usize>, String),
}

type Parsed<T> = Result<T, Obstacle>;

/// The expression that all of `tokens` make. `end` is where they end.
pub fn parse(tokens: &[Token<'_>], end: usize) -> Parsed<Expr> {
    let mut parser = Parser { tokens, end, depth: 0 };
    let tree = parser.tuple(Parser::test)?;
    if parser.tokens.is_empty() { Ok(tree) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a, 't> {
    tokens: &'a [Token<'t>],
    end: usize,
    depth: usize,
}

impl Parser<'_, '_> {
    fn peek(&self) -> &str {
        self.tokens.first().map_or("", |token| token.text)
    }

    fn here(&self) -> Range<usize> {
        self.tokens.first().map_or(self.end..self.end, Token::span)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.tokens.split_off_first().is_some()
    }

    fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Obstacle {
        let found = self.tokens.first().map(|token| format!(", found `{}`", token.text));
        let hint = match self.tokens.first().map(|token| token.text) {
            Some("&" | "|" | "!") => "; Python writes `and`, `or` and `not`",
            _ => "",
        };
        Obstacle::Mistake(self.here(), format!("expected {what}{}{hint}", found.unwrap_or_default()))
    }

    fn beyond<T>(&self, what: &str) -> Parsed<T> {
        Err(Obstacle::Beyond(self.here(), what.into()))
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            self.beyond(&format!("an expression that nests more than {MOST_DEPTH} deep"))
        } else {
            Ok(())
        }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let depth = self.depth;
        self.deepen()?;
        parse(self).inspect(|_| self.depth = depth)
    }

    fn is_at_end(&self) -> bool {
        matches!(self.peek(), "" | ")" | "]" | "}" | "in")
    }

    /// One item, or a tuple if there is a comma.
    fn tuple(&mut self, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let first = item(self)?;
        if self.peek() == "," { self.more(first, item).map(Expr::Tuple) } else { Ok(first) }
    }

    fn more(&mut self, first: Expr, item: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Vec<Expr>> {
        let mut items = vec![first];
        while self.eat(",") && !self.is_at_end() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn test(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let value = parser.disjunction()?;
            match parser.peek() {
                ":=" | "=" => return parser.beyond("a comparison has `==`; an assignment or a named argument"),
                "if" => parser.expect("if")?,
                _ => return Ok(value),
            }
            let condition = parser.disjunction()?;
            parser.expect("else")?;
            Ok(Expr::If([condition, value, parser.test()?].into()))
        })
    }

    fn disjunction(&mut self) -> Parsed<Expr> {
        self.junction("or", Expr::Or, |parser| parser.junction("and", Expr::And, Self::negation))
    }

    fn junction(
        &mut self,
        word: &str,
        join: fn(Vec<Expr>) -> Expr,
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let mut operands = vec![operand(self)?];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.swap_remove(0) } else { join(operands) })
    }

    fn negation(&mut self) -> Parsed<Expr> {
        if self.eat("not") {
            return Ok(Expr::Unary("not", self.nested(Self::negation)?.into()));
        }
        let (mut operators, mut operands) = (Vec::new(), vec![self.binary(0)?]);
        loop {
            operators.push(match self.eat_any(&COMPARISONS) {
                Some("is") if self.eat("not") => "is not",
                Some("<>") => "!=",
                Some(operator) => operator,
                None if self.eat("not") => self.expect("in").map(|()| "not in")?,
                None if operators.is_empty() => return Ok(operands.swap_remove(0)),
                None => return Ok(Expr::Compare(operators, operands)),
            });
            operands.push(self.binary(0)?);
        }
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let (depth, mut left) = (self.depth, self.binary(level + 1)?);
        while let Some(operator) = self.eat_any(operators) {
            self.deepen()?;
            left = Expr::Binary(operator, [left, self.binary(level + 1)?].into());
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if let Some(operator) = self.eat_any(&["-", "+", "~"]) {
            return Ok(Expr::Unary(operator, self.nested(Self::unary)?.into()));
        }
        let base = self.nested(Self::primary)?;
        Ok(if self.eat("**") { Expr::Binary("**", [base, self.nested(Self::unary)?].into()) } else { base })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let mut value = self.atom()?;
        loop {
            self.deepen()?;
            value = match self.eat_any(&["(", "["]) {
                Some("(") => {
                    let arguments = if self.peek() == ")" { Vec::new() } else { self.arguments()? };
                    self.expect(")").map(|()| Expr::Call([value].into_iter().chain(arguments).collect()))?
                }
                Some(_) => self.subscript(value)?,
                None if self.peek() == "." => return self.beyond("an attribute or a method"),
                None if self.peek() == "@" => return self.beyond("the operator `@`"),
                None => return Ok(value),
            };
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let first = self.test()?;
        if self.peek() == "for" { Ok(vec![self.comprehension(first)?]) } else { self.more(first, Self::test) }
    }

    fn subscript(&mut self, sequence: Expr) -> Parsed<Expr> {
        let part = |parser: &mut Self| match parser.peek() {
            ":" | "]" => Ok(Expr::Constant(Value::None)),
            _ => parser.tuple(Self::test),
        };
        if self.peek() == "]" {
            return Err(self.expected("an index"));
        }
        let start = part(self)?;
        let tree = if self.eat(":") {
            let stop = part(self)?;
            self.eat(":");
            Expr::Slice([sequence, start, stop, part(self)?].into())
        } else {
            Expr::Index([sequence, start].into())
        };
        self.expect("]").map(|()| tree)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let Some(token) = self.tokens.first() else { return Err(self.expected("a value")) };
        let tree = match (token.kind, token.text) {
            (Kind::String, _) => return self.strings(),
            (_, "(" | "[" | "{") => return self.brackets(),
            (_, "lambda") => return self.beyond("`lambda`"),
            (_, "*" | "**") => return self.beyond("unpacking"),
            (Kind::Number, text) => match integer(text) {
                Some(number) => Expr::Constant(Value::Int(number)),
                None => return self.beyond("a number that is no integer of 64 bits"),
            },
            (Kind::Word, "None") => Expr::Constant(Value::None),
            (Kind::Word, "True" | "False") => Expr::Constant(Value::Bool(token.text == "True")),
            (Kind::Word, name) if !KEYWORDS.contains(&name) => Expr::Name(name.into(), token.span()),
            _ => return Err(self.expected("a value")),
        };
        self.tokens = &self.tokens[1..];
        Ok(tree)
    }

    fn strings(&mut self) -> Parsed<Expr> {
        let mut joined = String::new();
        while let Some(token) = self.tokens.first().filter(|token| token.kind == Kind::String) {
            let Some(text) = string(token.text) else { return self.beyond("a string with this prefix or escape") };
            joined += &text;
            self.tokens = &self.tokens[1..];
        }
        Ok(Expr::Constant(Value::Str(joined.into())))
    }

    fn brackets(&mut self) -> Parsed<Expr> {
        let (close, collect): (_, fn(_) -> _) = match self.eat_any(&["(", "[", "{"]) {
            Some("(") => (")", Expr::Tuple),
            Some("[") => ("]", Expr::List),
            _ => ("}", Expr::Set),
        };
        if self.eat(close) {
            return Ok(if close == "}" { Expr::Dict(Vec::new()) } else { collect(Vec::new()) });
        }
        let first = self.test()?;
        let tree = match (close, self.peek()) {
            ("}", ":") => self.dictionary(first)?,
            ("}", "for") => {
                Expr::Call(vec![Expr::Constant(Value::Class(super::Class::Set)), self.comprehension(first)?])
            }
            (_, "for") => self.comprehension(first)?,
            (")", ")") => first,
            _ => collect(self.more(first, Self::test)?),
        };
        self.expect(close).map(|()| tree)
    }

    fn dictionary(&mut self, first: Expr) -> Parsed<Expr> {
        let mut parts = vec![first];
        loop {
            self.expect(":")?;
            parts.push(self.test()?);
            if self.peek() == "for" && parts.len() == 2 {
                let pairs = self.comprehension(Expr::Tuple(parts))?;
                return Ok(Expr::Call(vec![Expr::Constant(Value::Class(super::Class::Dict)), pairs]));
            } else if !self.eat(",") || self.is_at_end() {
                return Ok(Expr::Dict(parts));
            }
            parts.push(self.test()?);
        }
    }

    fn comprehension(&mut self, item: Expr) -> Parsed<Expr> {
        let mut clauses = Vec::new();
        while let Some(word) = self.eat_any(&["for", "if"]) {
            self.deepen()?;
            clauses.push(if word == "if" {
                Clause::If(self.disjunction()?)
            } else {
                let (start, target) = (self.here(), self.tuple(|parser| parser.binary(0))?);
                if !target.is_target() {
                    return Err(Obstacle::Mistake(start, "expected names after `for`".into()));
                }
                self.expect("in")?;
                Clause::For(target, self.disjunction()?)
            });
        }
        Ok(Expr::Comprehension(item.into(), clauses))
    }
}

fn integer(text: &str) -> Option<i64> {
    let digits = text.replace('_', "").to_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    // With a leading zero, Python 2 reads it as octal and Python 3 not at all.
    let is_decimal = !digits.starts_with('0') || digits.len() == 1;
    prefixed.or(is_decimal.then_some((&digits, 10))).and_then(|(digits, radix)| i64::from_str_radix(digits, radix).ok())
}

fn string(literal: &str) -> Option<String> {
    let (prefix, quoted) = literal.split_at(literal.find(['"', '\''])?);
    let quotes = if quoted.len() >= 6 && quoted.starts_with(&quoted[..1].repeat(3)) { 3 } else { 1 };
    let inner = quoted[quotes..quoted.len() - quotes].replace("\r\n", "\n").replace('\r', "\n");
    match &*prefix.to_lowercase() {
        "r" => return Some(inner),
        "" | "u" => {}
        _ => return None,
    }
    let (mut text, mut characters) = (String::new(), inner.chars());
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        text.push(match characters.next()? {
            '\n' => continue,
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            quoted @ ('\\' | '"' | '\'') => quoted,
            kind @ ('x' | 'u') => {
                let digits = String::from_iter(characters.by_ref().take(if kind == 'x' { 2 } else { 4 }));
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            _ => return None,
        });
    }
    Some(text)
}

impl Expr {
    fn is_target(&self) -> bool {
        match self {
            Self::Name(..) => true,
            Self::Tuple(parts) | Self::List(parts) => parts.iter().all(Self::is_target),
            _ => false,
        }
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Name(..) => &[],
            Self::Tuple(all) | Self::List(all) | Self::Set(all) | Self::Dict(all) => all,
            Self::Compare(_, all) | Self::And(all) | Self::Or(all) | Self::Call(all) => all,
            Self::Unary(_, one) | Self::Comprehension(one, _) => std::slice::from_ref(one),
            Self::Binary(_, two) | Self::Index(two) => &two[..],
            Self::If(three) => &three[..],
            Self::Slice(four) => &four[..],
        }
    }

    /// The names that no comprehension within it binds, each with its place.
    pub fn free_names(&self) -> Vec<(&Name, &Range<usize>)> {
        let mut names = Vec::from_iter(self.operands().iter().flat_map(Self::free_names));
        match self {
            Self::Name(name, span) => names.push((name, span)),
            Self::Comprehension(_, clauses) => {
                for clause in clauses.iter().rev() {
                    let (Clause::For(_, source) | Clause::If(source)) = clause;
                    if let Clause::For(target, _) = clause {
                        let bound = target.free_names();
                        names.retain(|(name, _)| bound.iter().all(|(own, _)| own != name));
                    }
                    names.extend(source.free_names());
                }
            }
            _ => {}
        }
        names
    }
}
