//! From a tree without temporal operators to an expression of the IR.

use spelunk_ir::{BinaryOp, Diagnostic, Expr, MAX_DEPTH, TempId, Transition, UnaryOp};

use super::names::{Names, Value};
use super::typed::has_given;
use crate::syntax::tree::{Name, Node, Selector, Span, Tree, path};
use crate::{Atom, limits};

/// The levels that the guard of an automaton adds above an atom: a disjunction, a conjunction and a negation.
const GUARD_DEPTH: usize = 3;

pub struct Resolver<'n> {
    pub(super) names: &'n Names<'n>,
    /// How much more may be copied out of definitions and guards.
    room: usize,
    /// The operands of [`Node::Greatest`], each of which has become the temporary of its number.
    pub maximised: Vec<Expr>,
    pub warnings: Vec<Diagnostic>,
}

pub(super) type Resolved = Result<Expr, Diagnostic>;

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
        Self { names, room: limits::EXPANDED_NODES, maximised: Vec::new(), warnings: Vec::new() }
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
        self.within_depth(expr, tree)
    }

    pub(super) fn within_depth(&self, expr: Expr, tree: &Tree) -> Resolved {
        if expr.depth() + GUARD_DEPTH > MAX_DEPTH {
            return Err(Diagnostic::error(
                tree.span.clone(),
                "with its definitions written out, this nests too deeply",
            ));
        }
        Ok(expr)
    }

    pub fn premises(&mut self, tree: &Tree, found: &mut Vec<Atom>) -> Result<(), Diagnostic> {
        match (&tree.node, tree.operands.as_slice()) {
            // Some of its instances may well be empty.
            (Node::Quantified(_), _) => Ok(()),
            (Node::Implies, [Tree { node: Node::Truth(_), span, .. }, _]) if span.is_empty() => Ok(()),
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
        self.names.model.may_fault(expr)
    }

    fn expr(&mut self, tree: &Tree) -> Resolved {
        if let (true, [left, right]) = (tree.node.is_comparison(), &tree.operands[..]) {
            self.require_comparable(left, right)?;
        }
        match (&tree.node, &tree.operands[..]) {
            (Node::Call(name), _) => self.call(name, tree),
            (Node::Quantified(binding), _) => self.quantified(binding, tree),
            (Node::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne)), [left, right]) => {
                let (left, right) = (self.side(left, right)?, self.side(right, left)?);
                Ok(Expr::binary(*op, left, right))
            }
            _ => self.typed_reference(tree)?.map_or_else(|| self.operation(tree), Ok),
        }
    }

    /// One side of an equation.
    fn side(&mut self, tree: &Tree, other: &Tree) -> Resolved {
        self.none_beside(tree, other)?.map_or_else(|| self.expr(tree), Ok)
    }

    fn operation(&mut self, tree: &Tree) -> Resolved {
        let operands = tree.operands.iter().map(|operand| self.expr(operand)).collect::<Result<Vec<_>, _>>()?;
        let mut operands = operands.into_iter();
        let mut next = || operands.next().expect("the parser gives each operator its operands");
        Ok(match &tree.node {
            Node::Number(value) => Expr::Const(*value),
            Node::Truth(value) => Expr::Const((*value).into()),
            Node::Deadlock => Expr::Deadlock,
            Node::Fireable(transitions) => self.fireable(transitions)?,
            Node::Given(_, value) => value.clone(),
            Node::Reference(name, selectors) => self.reference(name, selectors, operands.next(), tree)?,
            Node::Colour(place, values) => {
                let (place, colour) = self.names.colour(place, values)?;
                colour.map_or(Expr::Const(0), |colour| place.tokens_of(self.names.model, colour))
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
            Node::Temporal(..) | Node::Call(_) | Node::Quantified(_) => unreachable!("this has been dealt with"),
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

    /// A reference with at most one member, and then at most one index.
    fn reference(&mut self, name: &Name, selectors: &[Selector], index: Option<Expr>, tree: &Tree) -> Resolved {
        let members = selectors.strip_suffix(&[Selector::Index]).unwrap_or(selectors);
        let (is_written, text) = (!has_given(tree), path(name, members));
        let is_typed = self.names.starts_path(&name.text) || self.names.starts_path(&text);
        let member = match members {
            _ if is_typed && !self.names.is_value(&text) => return Err(self.unknown_path(name, selectors, tree)),
            [] => return self.value(name, index, is_written),
            [Selector::Dot(member) | Selector::Arrow(member)] => member,
            _ => return Err(self.unknown_path(name, selectors, tree)),
        };
        let whole = Name { text, span: name.span.start..member.span.end };
        match (&members[0], self.names.process(&name.text)) {
            (Selector::Dot(_), Some(variable)) if index.is_none() => {
                Ok(Expr::with_constant(BinaryOp::Eq, variable, self.names.location(name, variable, member)?))
            }
            (Selector::Dot(_), None) if !self.names.is_value(&whole.text) && !self.names.model.processes.is_empty() => {
                Err(self.names.unknown_process(name))
            }
            _ => self.value(&whole, index, is_written),
        }
    }

    /// Unless the index `is_written` as it is, it has the value of a variable of a quantifier.
    fn value(&mut self, name: &Name, index: Option<Expr>, is_written: bool) -> Resolved {
        let model = self.names.model;
        let error = |problem: &str| Diagnostic::error(name.span.clone(), format!("`{}` {problem}", name.text));
        let checked = |index: Option<Expr>, length: usize| match index {
            None => Err(error("is an array and needs an index")),
            Some(Expr::Const(index)) if is_written && !(0..length as i64).contains(&index) => {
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
        self.spend(expr.size(), &name.span).map(|()| expr.clone())
    }

    pub(super) fn spend(&mut self, nodes: usize, span: &Span) -> Result<(), Diagnostic> {
        self.room = self.room.checked_sub(nodes).ok_or_else(|| {
            let message = format!(
                "written out, the formula passes the limit of {} operators and operands",
                limits::EXPANDED_NODES
            );
            Diagnostic::error(span.clone(), message)
        })?;
        Ok(())
    }
}
