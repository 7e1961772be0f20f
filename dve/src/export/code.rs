//! Expressions and statements, for Promela and for plain DVE. Both compute on 32 bits, and the brackets are set so that
//! both group alike.

use std::collections::{BTreeMap, BTreeSet};

use spelunk_ir::{BinaryOp, Expr, IntType, Model, Stmt, TableId, Target, TempId, UnaryOp, VarId};

use super::names::{Names, comment};

/// How tightly an expression holds together, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    /// The operators on bits, whose place among the others few readers know. They are bracketed within any other.
    Bits,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Promela,
    /// It has no statements but assignments.
    Dve,
}

pub struct Code<'m> {
    pub language: Language,
    pub model: &'m Model,
    pub names: Names,
    pub temps: BTreeMap<TempId, String>,
}

impl Code<'_> {
    /// The tables that are looked up. The rest may be many, and would count against the limit on values.
    pub fn used_tables(&self) -> BTreeSet<TableId> {
        let (model, mut used) = (self.model, BTreeSet::new());
        let mut note = |expr: &Expr| {
            expr.walk(&mut |part| used.extend(if let Expr::Lookup(id, _) = part { Some(*id) } else { None }))
        };
        let edges = Vec::from_iter(model.property.iter().flat_map(|it| it.edges.iter().map(|edge| it.command(edge))));
        model.commands.iter().chain(&edges).for_each(|command| command.each_expression(&mut note));
        model.invariants().for_each(|it| note(&it.condition));
        used
    }

    /// That all `conjuncts` hold.
    pub fn condition(&self, conjuncts: &[Expr]) -> String {
        if conjuncts.is_empty() { "true".into() } else { self.joined(conjuncts, " && ", Level::Comparison) }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.print(expr).0
    }

    /// `value` as the author would call it in `variable`.
    pub fn value(&self, variable: VarId, value: i64) -> String {
        let location = usize::try_from(value).ok().and_then(|value| self.names.locations[variable].get(value));
        location.cloned().unwrap_or_else(|| number(value).0)
    }

    /// Appends one line for each simple statement.
    pub fn block(&self, statements: &[Stmt], lines: &mut Vec<String>) {
        for statement in statements {
            match statement {
                Stmt::Assign(target, value) => self.assign(target, value, lines),
                Stmt::Let(temp, value) => lines.push(format!("{} = {}", self.temps[temp], self.expr(value))),
                Stmt::Fail(message) => lines.push(format!("assert(false) {}", comment(message))),
                Stmt::If(condition, then, otherwise) => {
                    let [then, otherwise] = [then, otherwise].map(|block| {
                        let mut lines = vec!["skip".into()];
                        self.block(block, &mut lines);
                        lines.join("; ")
                    });
                    lines.push(format!("if :: {} -> {then} :: else -> {otherwise} fi", self.expr(condition)));
                }
            }
        }
    }

    /// Spin would cut a value to its type without a word, so a fault is made an assertion. It checks indices by itself.
    fn assign(&self, &Target { variable, ref index }: &Target, value: &Expr, lines: &mut Vec<String>) {
        let (allowed, possible) = (self.model.variables[variable].range, self.model.declared_range(value));
        let bound = |op, limit| Expr::binary(op, value.clone(), Expr::Const(limit));
        let low = (possible.min < allowed.min).then(|| bound(BinaryOp::Ge, allowed.min));
        let high = (possible.max > allowed.max).then(|| bound(BinaryOp::Le, allowed.max));
        if !allowed.covers(possible) && self.language == Language::Promela {
            lines.push(format!("assert({})", self.condition(&Vec::from_iter(low.into_iter().chain(high)))));
        }
        let name = &self.names.variables[variable];
        let target = index.as_ref().map_or_else(|| name.clone(), |index| self.element(name, index));
        let value = if let &Expr::Const(value) = value { self.value(variable, value) } else { self.expr(value) };
        lines.push(format!("{target} = {value}"));
    }

    /// Spin refuses `a[a[i]]`, but not `a[a[i] + 0]`.
    fn element(&self, array: &str, index: &Expr) -> String {
        let index = self.expr(index);
        let disguise = if index.starts_with(&format!("{array}[")) && index.ends_with(']') { " + 0" } else { "" };
        format!("{array}[{index}{disguise}]")
    }

    fn print(&self, expr: &Expr) -> (String, Level) {
        let element = |array: &str, index| (self.element(array, index), Level::Atom);
        match expr {
            Expr::Const(value) => number(*value),
            Expr::Var(variable) => (self.names.variables[*variable].clone(), Level::Atom),
            Expr::Temp(temp) => (self.temps[temp].clone(), Level::Atom),
            Expr::Element(array, index) => element(&self.names.variables[*array], index),
            Expr::Lookup(table, index) => element(&self.names.tables[*table], index),
            Expr::Unary(op, operand) => self.unary(*op, operand),
            Expr::Binary(op, left, right) => self.binary(*op, left, right),
            Expr::And(operands) => (self.joined(operands, " && ", Level::Comparison), Level::And),
            Expr::Or(operands) => (self.joined(operands, " || ", Level::Comparison), Level::Or),
            Expr::Sum(terms) => (terms.iter().enumerate().map(|(nth, it)| self.term(nth, it)).collect(), Level::Sum),
            Expr::Deadlock | Expr::Exists(..) | Expr::Total(_) => unreachable!("only formulas ask this"),
        }
    }

    /// `expr`, in brackets unless it holds together at least as tightly as `least`.
    fn operand(&self, expr: &Expr, least: Level) -> String {
        let (text, level) = self.print(expr);
        if level >= least { text } else { format!("({text})") }
    }

    fn joined(&self, operands: &[Expr], operator: &str, least: Level) -> String {
        operands.iter().map(|it| self.operand(it, least)).collect::<Vec<_>>().join(operator)
    }

    fn term(&self, nth: usize, term: &Expr) -> String {
        match term {
            _ if nth == 0 => self.operand(term, Level::Product),
            Expr::Unary(UnaryOp::Negate, operand) => format!(" - {}", self.operand(operand, Level::Product)),
            Expr::Const(value @ ..0) => format!(" - {}", number(value.wrapping_neg()).0),
            _ => format!(" + {}", self.operand(term, Level::Product)),
        }
    }

    fn unary(&self, op: UnaryOp, operand: &Expr) -> (String, Level) {
        // Two signs in a row would be another operator: `--`, or the sorted send `!!`.
        let prefix = |sign| (format!("{sign}{}", self.operand(operand, Level::Atom)), Level::Prefix);
        match op {
            UnaryOp::Negate => prefix('-'),
            UnaryOp::Complement => prefix('~'),
            UnaryOp::Not if self.language == Language::Dve => {
                (format!("not {}", self.operand(operand, Level::Atom)), Level::Bits)
            }
            UnaryOp::Not => prefix('!'),
            UnaryOp::Wrap(ty) if ty == IntType::I32 || ty.range().covers(self.model.declared_range(operand)) => {
                self.print(operand)
            }
            UnaryOp::Wrap(IntType::U8) => (format!("{} & 255", self.operand(operand, Level::Prefix)), Level::Bits),
            UnaryOp::Wrap(_) => {
                (format!("(({} & 65535) ^ 32768) - 32768", self.operand(operand, Level::Prefix)), Level::Sum)
            }
        }
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> (String, Level) {
        use BinaryOp::*;
        let (level, on_left, on_right) = match op {
            Mul | Div | Rem => (Level::Product, Level::Product, Level::Prefix),
            Add | Sub => (Level::Sum, Level::Sum, Level::Product),
            Eq | Ne | Lt | Le | Gt | Ge => (Level::Comparison, Level::Sum, Level::Sum),
            Shl | Shr | BitAnd | BitOr | BitXor => (Level::Bits, Level::Prefix, Level::Prefix),
        };
        let right = match (op, left, right) {
            (Eq | Ne, &Expr::Var(variable), &Expr::Const(value)) => self.value(variable, value),
            _ => self.operand(right, on_right),
        };
        (format!("{} {} {right}", self.operand(left, on_left), sign(op)), level)
    }
}

/// A constant of a sum may be wider than 32 bits, of which only those count.
fn number(value: i64) -> (String, Level) {
    match value as i32 {
        i32::MIN => (format!("({} - 1)", i32::MIN + 1), Level::Atom),
        value @ ..0 => (value.to_string(), Level::Prefix),
        value => (value.to_string(), Level::Atom),
    }
}

fn sign(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}
