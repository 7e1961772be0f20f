//! What the algebra of a net says about temporal subformulas.
//!
//! The *envelope* of a term is a condition on one marking that the term implies. If no reachable marking satisfies it,
//! the term is false everywhere. Where every run is finite, what lasts and what holds on a whole path also hold in a
//! deadlock, and there a term is a plain condition. A run to the envelope of a goal is a plan for the search.

use foldhash::HashSet;
use spelunk_ir::analyses::NetView;
use spelunk_ir::{BinaryOp, Command, Expr, Firing, Model, VarId};
use spelunk_logic::Atoms;
use spelunk_logic::ctl::{GlobalFacts, Node, NodeId, NormalForm, Term};
use spelunk_petri::Outlook;
use spelunk_petri::algebra::{self, Refutation};
use spelunk_runtime::Control;

use super::prover::Prover;

/// The most operators and operands in an envelope.
const LARGEST: usize = 30_000;
/// The most questions about one formula.
const MOST: usize = 200;
const ANYTHING: Expr = Expr::Const(1);

pub(super) struct Algebra<'a> {
    model: &'a Model,
    atoms: &'a Atoms,
    prover: algebra::Prover<'a>,
    /// The net, unless some transition resets a place.
    net: Option<NetView>,
    terminates: bool,
    /// The conditions that need not be tried again.
    hopeless: HashSet<Expr>,
}

/// What follows if a condition is unreachable.
#[derive(Clone, Copy)]
enum Lesson {
    Never(Term),
    /// No maximal path stays in the `through` of this node.
    Strong(NodeId),
}

impl<'a> Algebra<'a> {
    /// `None` unless `model` is a net.
    pub fn new(model: &'a Model, atoms: &'a Atoms) -> Option<Self> {
        let prover = algebra::Prover::new(model)?;
        let net = model.analyses().net().filter(|net| net.firings.iter().all(|firing| firing.resets.is_empty()));
        let terminates = Outlook::new(model).is_some_and(|outlook| outlook.terminates());
        Some(Self { model, atoms, prover, net, terminates, hopeless: HashSet::default() })
    }

    /// Adds what it can prove about the nodes below `root`. A unit of `effort` is about a millisecond.
    pub fn examine(
        &mut self,
        formula: &NormalForm,
        root: Term,
        effort: u64,
        control: &Control,
        findings: &mut GlobalFacts,
    ) {
        let nodes = formula.below(root).into_iter().filter(|node| !findings.constants.contains_key(node));
        let questions = nodes.flat_map(|node| self.questions(formula, node)).take(MOST);
        let questions =
            Vec::from_iter(questions.filter(|(goal, _)| *goal != ANYTHING && !self.hopeless.contains(goal)));
        let share = 2 + effort / questions.len().clamp(1, 8) as u64;
        for (goal, lesson) in questions {
            match (self.prover.refute(&goal, share, &|| control.check().is_ok()), lesson) {
                (Refutation::Proved(_), Lesson::Never(term)) => _ = findings.constants.insert(term.node, !term.holds),
                (Refutation::Proved(_), Lesson::Strong(node)) => _ = findings.strong.insert(node),
                (Refutation::Hopeless, _) => _ = self.hopeless.insert(goal),
                (Refutation::GaveUp, _) => {}
            }
        }
    }

    /// Looks for plans for the searches below `root` that have never succeeded.
    pub fn advise(&mut self, prover: &mut Prover<'_>, root: Term, effort: u64, control: &Control) {
        let formula = prover.formula.clone();
        let goal = |node| match formula.nodes[node] {
            Node::Until(until) if !until.is_weak && prover.notes[node].plan.is_empty() => {
                Some((node, self.envelope(&formula, until.goal, &mut { LARGEST })))
            }
            _ => None,
        };
        let goals = Vec::from_iter(
            formula.below(root).into_iter().filter_map(goal).filter(|entry| entry.1 != ANYTHING).take(MOST),
        );
        for (node, goal) in &goals {
            let plan = self.prover.realise(goal, 1 + effort / goals.len() as u64, &|| control.check().is_ok());
            prover.notes[*node].plan = plan.unwrap_or_default();
        }
    }

    fn questions(&self, formula: &NormalForm, node: NodeId) -> Vec<(Expr, Lesson)> {
        let terms = [Term::from(node), !Term::from(node)];
        let mut questions =
            Vec::from(terms.map(|term| (self.envelope(formula, term, &mut { LARGEST }), Lesson::Never(term))));
        if self.terminates {
            let stops_in = |term| Expr::And(vec![Expr::Deadlock, self.at_end(formula, term, &mut { LARGEST })]);
            questions.extend(
                terms.into_iter().filter(|&term| formula.lasts(term)).map(|term| (stops_in(term), Lesson::Never(term))),
            );
            if matches!(formula.nodes[node], Node::Until(until) if until.is_weak) {
                questions.push((stops_in(node.into()), Lesson::Strong(node)));
            }
        }
        questions
    }

    /// Once `room` is used up, the rest may be anything.
    fn envelope(&self, formula: &NormalForm, term: Term, room: &mut usize) -> Expr {
        let mut of = |term| self.envelope(formula, term, room);
        match (&formula[term], term.holds) {
            (Node::Atom(atom), holds) => within(room, self.atoms[*atom].expr.clone().signed(holds)),
            (Node::And(operands), holds) => junction(operands.iter().map(|operand| of(operand.is(holds))), holds),
            (Node::Until(until), true) if until.is_weak => of(until.through),
            (Node::Until(until), true) => junction([until.through, until.goal].map(of), false),
            (Node::Until(until), false) => of(!until.goal),
            (Node::Next(operand), holds) => {
                let later = of(operand.is(holds));
                self.before(later, holds, room).unwrap_or(if holds { Expr::Deadlock.signed(false) } else { ANYTHING })
            }
        }
    }

    /// Implied by `term` in a deadlock.
    fn at_end(&self, formula: &NormalForm, term: Term, room: &mut usize) -> Expr {
        match &formula[term] {
            Node::Atom(_) => self.envelope(formula, term, room),
            Node::And(operands) => {
                junction(operands.iter().map(|operand| self.at_end(formula, operand.is(term.holds), room)), term.holds)
            }
            Node::Next(_) => Expr::Const((!term.holds).into()),
            Node::Until(until) => {
                self.at_end(formula, if until.is_weak { until.through } else { until.goal }.is(term.holds), room)
            }
        }
    }

    /// Implied by `EX later` if `some`, and else by `AX later`.
    fn before(&self, later: Expr, some: bool, room: &mut usize) -> Option<Expr> {
        let (mut places, mut is_closed) = (HashSet::default(), later != ANYTHING);
        later.walk(&mut |part| match part {
            Expr::Var(place) => _ = places.insert(*place),
            _ => is_closed &= *part != Expr::Deadlock,
        });
        let guard = |command: &Command| Expr::And(command.guard.clone()).signed(some);
        let (mut cases, mut idle, mut left) = (Vec::new(), Vec::new(), *room);
        let net = self.net.as_ref().filter(|_| is_closed)?;
        for (command, Firing { transfer, .. }) in self.model.commands.iter().zip(net.firings.iter()) {
            let adds = |place: VarId| {
                transfer.changes.iter().find(|change| change.variable == place).map_or(0, |change| change.adds)
            };
            if transfer.changes.iter().all(|change| change.adds == 0 || !places.contains(&change.variable)) {
                idle.push(command);
                continue;
            }
            let shifted = later.substitute(&|place| match adds(place) {
                0 => Expr::Var(place),
                adds => Expr::with_constant(BinaryOp::Add, place, adds),
            });
            cases.push(junction([guard(command), shifted], some));
            left = left.checked_sub(size(&cases[cases.len() - 1]))?;
        }
        *room = left;
        cases.push(junction([within(room, junction(idle.into_iter().map(guard), !some)), later], some));
        Some(junction(cases, !some))
    }
}

/// The conjunction if `all`, and else the disjunction.
fn junction(operands: impl IntoIterator<Item = Expr>, all: bool) -> Expr {
    let (neutral, absorbing) = (Expr::Const(all.into()), Expr::Const((!all).into()));
    let mut operands = Vec::from_iter(operands.into_iter().filter(|operand| *operand != neutral));
    match operands.len() {
        _ if operands.contains(&absorbing) => absorbing,
        0 | 1 => operands.pop().unwrap_or(neutral),
        _ if all => Expr::And(operands),
        _ => Expr::Or(operands),
    }
}

fn size(expr: &Expr) -> usize {
    1 + expr.operands().map(size).sum::<usize>()
}

/// `expr` if there is room for it.
fn within(room: &mut usize, expr: Expr) -> Expr {
    let Some(left) = room.checked_sub(size(&expr)) else { return ANYTHING };
    *room = left;
    expr
}
