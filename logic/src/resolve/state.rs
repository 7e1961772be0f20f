//! From a tree without temporal operators to an expression of the IR.

use spelunk_ir::{BinaryOp, Diagnostic, Expr, MAX_DEPTH, TempId, Transition, UnaryOp};

use super::names::{Names, Value};
use crate::formula::size;
use crate::syntax::tree::{Access, Name, Node, Tree};
use crate::{Atom, limits};

/// The levels that the guard of an automaton adds above an atom: a disjunction, a conjunction and a negation.
const GUARD_DEPTH: usize = 3;

pub struct Resolver<'n> {
    names: &'n Names<'n>,
    /// How much more may be copied out of definitions and guards.
    room: usize,
    /// The operands of [`Node::Greatest`], each of which has become the temporary of its number.
    pub maximised: Vec<Expr>,
}

type Resolved = Result<Expr, Diagnostic>;

fn depth(expr: &Expr) -> usize {
    1 + expr.operands().map(depth).max().unwrap_or(0)
}

fn not(expr: Expr) -> Expr {
    Expr::unary(UnaryOp::Not, expr)
}

fn negate(expr: Expr) -> Expr {
    match expr {
        Expr::Const(value) => Expr::Const(value.wrapping_neg()),
        _ => Expr::unary(UnaryOp::Negate, expr),
    }
}

impl<'n> Resolver<'n> {
    pub fn new(names: &'n Names<'n>) -> Self {
        Self { names, room: limits::EXPANDED_NODES, maximised: Vec::new() }
    }

    pub fn state(&mut self, tree: &Tree) -> Resolved {
        if let Some(temporal) = tree.first_temporal() {
            let message =
                format!("`{}` is a temporal operator, but this is a question about one state", temporal.symbol());
            return Err(
                Diagnostic::error(temporal.operator.clone(), message).with_help("check it as an LTL or CTL formula")
            );
        }
        let expr = self.expr(tree)?;
        if depth(&expr) + GUARD_DEPTH > MAX_DEPTH {
            return Err(Diagnostic::error(
                tree.span.clone(),
                "with its definitions written out, this nests too deeply",
            ));
        }
        Ok(expr)
    }

    pub fn premises(&mut self, tree: &Tree, found: &mut Vec<Atom>) -> Result<(), Diagnostic> {
        match (&tree.node, tree.operands.as_slice()) {
            (Node::Implies, [premise, conclusion]) if !premise.temporal => {
                // On its own, a premise lacks whatever guarded it.
                let expr = Some(self.state(premise)?).filter(|expr| !self.may_fault(expr));
                found.extend(expr.map(|expr| Atom { text: premise.to_string(), expr }));
                self.premises(conclusion, found)
            }
            (_, operands) => operands.iter().try_for_each(|operand| self.premises(operand, found)),
        }
    }

    pub fn may_fault(&self, expr: &Expr) -> bool {
        expr.may_fault(&|array| self.names.model.variables[array].initial.len())
    }

    fn expr(&mut self, tree: &Tree) -> Resolved {
        let operands = tree.operands.iter().map(|operand| self.expr(operand)).collect::<Result<Vec<_>, _>>()?;
        let mut operands = operands.into_iter();
        let mut next = || operands.next().expect("the parser gives each operator its operands");
        Ok(match &tree.node {
            Node::Number(value) => Expr::Const(*value),
            Node::Truth(value) => Expr::Const((*value).into()),
            Node::Deadlock => Expr::Deadlock,
            Node::Fireable(transitions) => self.fireable(transitions)?,
            Node::Reference(name, member) => self.reference(name, member.as_ref(), operands.next())?,
            Node::Colour(place, values) => {
                let (place, colour) = self.names.colour(place, values)?;
                place.tokens_of(self.names.model, colour)
            }
            Node::Greatest => {
                self.maximised.push(next());
                Expr::Temp(TempId(self.maximised.len() as u32 - 1))
            }
            Node::Negate => negate(next()),
            Node::Sum(subtracted) => Expr::Sum(
                operands.zip(subtracted).map(|(term, &minus)| if minus { negate(term) } else { term }).collect(),
            ),
            Node::Binary(op) => Expr::binary(*op, next(), next()),
            Node::Not => not(next()),
            Node::And => Expr::And(operands.collect()),
            Node::Or => Expr::Or(operands.collect()),
            Node::Implies => Expr::Or(vec![not(next()), next()]),
            Node::Iff => Expr::binary(BinaryOp::Eq, not(next()), not(next())),
            Node::Temporal(..) => unreachable!("`state` refuses temporal operators"),
        })
    }

    fn fireable(&mut self, transitions: &[Name]) -> Resolved {
        let mut guards = Vec::new();
        for name in transitions {
            for command in self.names.transitions(name)?.iter().flat_map(Transition::commands) {
                guards.push(self.copy(&self.names.model.commands[command].enabled(), name)?);
            }
        }
        Ok(if guards.len() == 1 { guards.remove(0) } else { Expr::Or(guards) })
    }

    fn reference(&mut self, name: &Name, member: Option<&(Access, Name)>, index: Option<Expr>) -> Resolved {
        let Some((access, member)) = member else { return self.value(name, index) };
        let separator = if *access == Access::Dot { "." } else { "->" };
        let whole =
            Name { text: format!("{}{separator}{}", name.text, member.text), span: name.span.start..member.span.end };
        match (access, self.names.process(&name.text)) {
            (Access::Dot, Some(variable)) if index.is_none() => {
                Ok(Expr::with_constant(BinaryOp::Eq, variable, self.names.location(name, variable, member)?))
            }
            (Access::Dot, None) if !self.names.is_value(&whole.text) && !self.names.model.processes.is_empty() => {
                Err(self.names.unknown_process(name))
            }
            _ => self.value(&whole, index),
        }
    }

    fn value(&mut self, name: &Name, index: Option<Expr>) -> Resolved {
        let model = self.names.model;
        let error = |problem: &str| Diagnostic::error(name.span.clone(), format!("`{}` {problem}", name.text));
        let checked = |index: Option<Expr>, length: usize| match index {
            None => Err(error("is an array and needs an index")),
            Some(Expr::Const(index)) if !(0..length as i64).contains(&index) => {
                Err(error(&format!("has no index {index}, only 0 to {}", length - 1)))
            }
            Some(index) => Ok(Box::new(index)),
        };
        match self.names.value(name)? {
            Value::Table(id) => Ok(Expr::Lookup(id, checked(index, model.tables[id].values.len())?)),
            Value::Variable(id) if model.variables[id].is_array => {
                Ok(Expr::Element(id, checked(index, model.variables[id].initial.len())?))
            }
            _ if index.is_some() => Err(error("is not an array")),
            Value::Variable(id) => Ok(Expr::Var(id)),
            Value::Multiset(place) => self.copy(&place.tokens(model), name),
            Value::Constant(value) => Ok(Expr::Const(value)),
            Value::Defined(expr) => self.copy(expr, name),
        }
    }

    fn copy(&mut self, expr: &Expr, name: &Name) -> Resolved {
        self.room = self.room.checked_sub(size(expr)).ok_or_else(|| {
            let message = format!(
                "written out, the formula passes the limit of {} operators and operands",
                limits::EXPANDED_NODES
            );
            Diagnostic::error(name.span.clone(), message)
        })?;
        Ok(expr.clone())
    }
}
