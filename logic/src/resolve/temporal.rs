//! From a tree with temporal operators to a formula over atoms.
//!
//! A part without temporal operators is one atom. It is then evaluated as written, so `i < 3 && a[i] == 0` cannot
//! fault, and a long condition costs the automaton nothing. Only a short, safe part of an LTL formula is opened, since
//! the translator gains from knowing that `p && q` excludes `!p`.

use foldhash::HashMap;
use spelunk_ir::{BinaryOp, Diagnostic, Expr};

use super::state::Resolver;
use crate::ctl::{Ctl, CtlOp, Quantifier};
use crate::ltl::{Ltl, LtlOp};
use crate::syntax::tree::{Modality, Node, Tree};
use crate::{Atom, AtomId, Atoms, Formula};

/// The temporal operators of one logic.
pub trait Logic: Sized {
    /// The most leaves in a Boolean combination that is opened.
    const OPEN_LEAVES: usize;
    /// Why the operators of the other logic are refused, and what to write.
    const FOREIGN: (&str, &str);

    /// `None` if the operator belongs to the other logic. `operand` gives the operands in order.
    fn operator(
        quantifier: Option<Quantifier>,
        modality: Modality,
        operand: impl FnMut() -> Formula<Self>,
    ) -> Option<Self>;
}

impl Logic for LtlOp {
    const OPEN_LEAVES: usize = 4;
    const FOREIGN: (&str, &str) =
        ("is a CTL operator, but this is an LTL formula", "drop the `A` or `E`, or check it as CTL");

    fn operator(quantifier: Option<Quantifier>, modality: Modality, mut operand: impl FnMut() -> Ltl) -> Option<Self> {
        quantifier.is_none().then(|| match modality {
            Modality::Next => Self::Next(operand()),
            Modality::Finally => Self::Finally(operand()),
            Modality::Globally => Self::Globally(operand()),
            Modality::Until => Self::Until(operand(), operand()),
            Modality::Release => Self::Release(operand(), operand()),
            Modality::WeakUntil => Self::WeakUntil(operand(), operand()),
        })
    }
}

impl Logic for CtlOp {
    const OPEN_LEAVES: usize = 0;
    const FOREIGN: (&str, &str) = (
        "is an LTL operator, but this is a CTL formula",
        "say which paths are meant, as in `AG f`, `EF f` or `A[f U g]`, or check it as LTL",
    );

    fn operator(quantifier: Option<Quantifier>, modality: Modality, mut operand: impl FnMut() -> Ctl) -> Option<Self> {
        match modality {
            Modality::Next => Some(Self::Next(quantifier?, operand())),
            Modality::Finally => Some(Self::Finally(quantifier?, operand())),
            Modality::Globally => Some(Self::Globally(quantifier?, operand())),
            Modality::Until => Some(Self::Until(quantifier?, operand(), operand())),
            Modality::Release | Modality::WeakUntil => None,
        }
    }
}

/// Where the atoms of a formula go.
pub trait AtomTable {
    /// The atom for a tree without temporal operators, or `None` to have its connective opened.
    fn atom(&mut self, tree: &Tree) -> Result<Option<AtomId>, Diagnostic>;

    /// An earlier atom that holds exactly where the comparison `tree` does not.
    fn opposite(&mut self, _tree: &Tree) -> Result<Option<AtomId>, Diagnostic> {
        Ok(None)
    }
}

pub struct ModelAtoms<'r, 'n> {
    resolver: &'r mut Resolver<'n>,
    open_leaves: usize,
    atoms: Atoms,
    ids: HashMap<Expr, AtomId>,
}

impl<'r, 'n> ModelAtoms<'r, 'n> {
    pub fn new(resolver: &'r mut Resolver<'n>, open_leaves: usize) -> Self {
        Self { resolver, open_leaves, atoms: Atoms::default(), ids: HashMap::default() }
    }

    pub fn finish(self) -> Atoms {
        self.atoms
    }
}

impl AtomTable for ModelAtoms<'_, '_> {
    fn atom(&mut self, tree: &Tree) -> Result<Option<AtomId>, Diagnostic> {
        let expr = self.resolver.state(tree)?;
        if tree.node.is_connective() && leaves(tree) <= self.open_leaves && !self.resolver.may_fault(&expr) {
            return Ok(None);
        }
        let new = |expr: &Expr| self.atoms.push(Atom { text: tree.to_string(), expr: expr.clone() });
        Ok(Some(*self.ids.entry(expr).or_insert_with_key(new)))
    }

    fn opposite(&mut self, tree: &Tree) -> Result<Option<AtomId>, Diagnostic> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let Node::Binary(op) = tree.node else { return Ok(None) };
        let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
        let Some((_, opposite)) = pairs.into_iter().find(|pair| pair.0 == op) else { return Ok(None) };
        let Expr::Binary(_, left, right) = self.resolver.state(tree)? else { return Ok(None) };
        Ok(self.ids.get(&Expr::Binary(opposite, left, right)).copied())
    }
}

fn leaves(tree: &Tree) -> usize {
    if tree.node.is_connective() { tree.operands.iter().map(leaves).sum() } else { 1 }
}

pub fn formula<L: Logic>(tree: &Tree, atoms: &mut impl AtomTable) -> Result<Formula<L>, Diagnostic> {
    match (&tree.node, tree.first_temporal()) {
        (Node::Truth(value), _) => return Ok(Formula::Const(*value)),
        (Node::Number(value), _) => return Ok(Formula::Const(*value != 0)),
        (Node::Not | Node::Temporal(..), _) => {}
        (node, Some(inner)) if !node.is_connective() => {
            let message = format!("`{}` is a temporal operator, but a number is needed here", inner.symbol());
            return Err(Diagnostic::error(inner.operator.clone(), message));
        }
        (_, Some(_)) => {}
        (_, None) => {
            if let Some(atom) = atoms.opposite(tree)? {
                return Ok(!Formula::Atom(atom));
            }
            if let Some(atom) = atoms.atom(tree)? {
                return Ok(Formula::Atom(atom));
            }
        }
    }
    let mut operands = operands(tree, atoms)?.into_iter();
    let mut next = || operands.next().expect("the parser gives each operator its operands");
    Ok(match tree.node {
        Node::Not => !next(),
        Node::Implies => Formula::Implies(Box::new(next()), Box::new(next())),
        Node::Iff => Formula::Iff(Box::new(next()), Box::new(next())),
        Node::And => Formula::And(operands.collect()),
        Node::Or => Formula::Or(operands.collect()),
        Node::Temporal(quantifier, modality) => {
            Formula::from(L::operator(quantifier, modality, next).ok_or_else(|| {
                let (problem, help) = L::FOREIGN;
                Diagnostic::error(tree.operator.clone(), format!("`{}` {problem}", tree.symbol())).with_help(help)
            })?)
        }
        _ => unreachable!("only connectives are opened"),
    })
}

/// In a run of `&&` or `||` beside a temporal operand, the state formulas stay together.
fn operands<L: Logic>(tree: &Tree, atoms: &mut impl AtomTable) -> Result<Vec<Formula<L>>, Diagnostic> {
    let (temporal, state): (Vec<_>, Vec<_>) = tree.operands.iter().partition(|operand| operand.temporal);
    if !matches!(tree.node, Node::And | Node::Or) || temporal.is_empty() || state.len() < 2 {
        return tree.operands.iter().map(|operand| formula(operand, atoms)).collect();
    }
    let together = Tree::new(tree.node.clone(), tree.operator.clone(), state.into_iter().cloned().collect());
    [&together].into_iter().chain(temporal).map(|operand| formula(operand, atoms)).collect()
}
