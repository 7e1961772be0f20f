//! Reads the guards, effects and expressions of the text form.

use super::parse::Parser;
use super::scanner::Parsed;
use super::{BINARY, UNARY};
use crate::{BinaryOp, Diagnostic, Expr, Flaw, Id, MAX_DEPTH, Stmt, TableId, Target, TempId};

impl Parser<'_> {
    /// The guard and the effect of a command or an edge.
    pub fn body(&mut self) -> Parsed<(Vec<Expr>, Vec<Stmt>)> {
        self.input.expect("{")?;
        let mut guard = Vec::new();
        while self.input.eat("when") {
            guard.push(self.expr(1)?);
            self.input.expect(";")?;
        }
        Ok((guard, self.statements(1)?))
    }

    pub fn expr(&mut self, depth: usize) -> Parsed<Expr> {
        self.check(depth)?;
        let left = self.operand(depth)?;
        let Some(op) = self.operator() else { return Ok(left) };
        let (right, start) = (self.operand(depth)?, self.input.position());
        if self.operator().is_some() {
            let error = Diagnostic::error(self.input.since(start), "operators have no precedence");
            return Err(error.with_help("put brackets around one of the two operations"));
        }
        Ok(Expr::binary(op, left, right))
    }

    pub fn check(&self, depth: usize) -> Parsed<()> {
        if depth > MAX_DEPTH { Err(self.input.error(Flaw::TooDeep.to_string())) } else { Ok(()) }
    }

    /// The statements up to a closing brace.
    fn statements(&mut self, depth: usize) -> Parsed<Vec<Stmt>> {
        self.check(depth)?;
        let mut block = Vec::new();
        while !self.input.eat("}") {
            block.push(if self.input.eat("if") { self.conditional(depth)? } else { self.simple_statement()? });
        }
        Ok(block)
    }

    fn conditional(&mut self, depth: usize) -> Parsed<Stmt> {
        let block = |parser: &mut Self| parser.input.expect("{").and_then(|()| parser.statements(depth + 1));
        let (condition, then) = (self.expr(1)?, block(self)?);
        Ok(Stmt::If(condition, then, if self.input.eat("else") { block(self)? } else { Vec::new() }))
    }

    fn simple_statement(&mut self) -> Parsed<Stmt> {
        let value = |parser: &mut Self| parser.input.expect("=").and_then(|()| parser.expr(1));
        let statement = if self.input.eat("fail") {
            Stmt::Fail(self.input.string()?)
        } else if self.input.eat("let") {
            Stmt::Let(self.temp()?, value(self)?)
        } else {
            let (start, name) = (self.input.position(), self.input.name("a statement or `}`")?);
            let variable = self.resolve(&name, start)?;
            Stmt::Assign(Target { variable, index: self.index(0)? }, value(self)?)
        };
        self.input.expect(";").map(|()| statement)
    }

    fn operator(&mut self) -> Option<BinaryOp> {
        BINARY.iter().find(|(symbol, _)| self.input.eat(symbol)).map(|&(_, op)| op)
    }

    fn temp(&mut self) -> Parsed<TempId> {
        self.input.expect("$").and_then(|()| self.input.number()).map(TempId)
    }

    /// An expression one level down, and the bracket that closes it.
    fn enclosed(&mut self, depth: usize, close: &str) -> Parsed<Expr> {
        let expr = self.expr(depth + 1)?;
        self.input.expect(close).map(|()| expr)
    }

    fn index(&mut self, depth: usize) -> Parsed<Option<Expr>> {
        self.input.eat("[").then(|| self.enclosed(depth, "]")).transpose()
    }

    fn operand(&mut self, depth: usize) -> Parsed<Expr> {
        match self.input.peek() {
            Some('-' | '0'..='9') => return self.input.number().map(Expr::Const),
            Some('$') => return self.temp().map(Expr::Temp),
            _ if self.input.eat("(") => return self.enclosed(depth, ")"),
            _ => {}
        }
        let (start, name) = (self.input.position(), self.input.name("an expression")?);
        match self.input.peek() {
            Some('(') => self.call(&name, start, depth),
            Some('@') => self.lookup(&name, start, depth),
            _ => {
                let variable = self.resolve(&name, start)?;
                Ok(self.index(depth)?.map_or(Expr::Var(variable), |index| Expr::Element(variable, Box::new(index))))
            }
        }
    }

    fn lookup(&mut self, name: &str, start: usize, depth: usize) -> Parsed<Expr> {
        let table = TableId(self.input.expect("@").and_then(|()| self.input.number())?);
        if self.model.tables.get(table.index()).is_none_or(|table| table.name != name) {
            return Err(Diagnostic::error(self.input.since(start), "there is no table with this name and number"));
        }
        self.input.expect("[")?;
        Ok(Expr::Lookup(table, Box::new(self.enclosed(depth, "]")?)))
    }

    fn call(&mut self, function: &str, start: usize, depth: usize) -> Parsed<Expr> {
        let span = self.input.since(start);
        self.input.expect("(")?;
        if let Some(&(_, op)) = UNARY.iter().find(|&&(name, _)| name == function) {
            return Ok(Expr::unary(op, self.enclosed(depth, ")")?));
        }
        let combine = match function {
            "deadlock" => return self.input.expect(")").map(|()| Expr::Deadlock),
            "exists" => {
                let (temp, size) = (self.temp()?, self.after("<")?.input.number()?);
                return Ok(Expr::Exists(temp, size, self.after(",")?.enclosed(depth, ")")?.into()));
            }
            "and" => Expr::And,
            "or" => Expr::Or,
            "sum" => Expr::Sum,
            _ => return Err(Diagnostic::error(span, format!("there is no function {function:?}"))),
        };
        self.list(")", |parser| parser.expr(depth + 1)).map(combine)
    }
}
