//! The cases of an expression about flushed places: a tree of the questions that it asks about the marking.
//!
//! The expression is evaluated anew for each leaf, as in concolic testing. A branch that is not followed stays open.

use std::collections::VecDeque;

use super::ground::Test;
use super::modes::Tokens;
use crate::python::{Cell, Halt, Marking};

/// The work of an evaluation, beside its questions.
const WORK: u64 = 64;

enum Node<T> {
    Open,
    /// The nodes after no and after yes.
    Question([usize; 2]),
    Leaf(T),
}

struct Tree<T> {
    nodes: Vec<Node<T>>,
    /// For each node but the first, the one before it and the answer there.
    parents: Vec<Option<(usize, Test)>>,
    open: VecDeque<usize>,
    longest: usize,
}

/// The markings that pass some tests, and the result there unless the case is open.
pub type Case<T> = (Vec<Test>, Option<T>);

/// How far to go without a marking that leads there.
#[derive(Clone, Copy)]
pub struct Reach {
    pub work: u64,
    /// The questions about one sum on a path. Counting it takes one for each token.
    pub questions: usize,
}

/// The cases cover all markings and exclude each other. Those of the markings that are `met` have a result. Also returns the work.
pub fn cases<T>(met: &[&Tokens], reach: Reach, evaluate: impl FnMut(&mut dyn Marking) -> T) -> (Vec<Case<T>>, u64) {
    let (tree, work) = grow(met, reach, usize::MAX, evaluate);
    (leaves(tree), work)
}

/// The same, if all cases get a result.
pub fn whole_cases<T>(reach: Reach, evaluate: impl FnMut(&mut dyn Marking) -> T) -> Option<Vec<(Vec<Test>, T)>> {
    // Each question on a path opens a case that asks all those before it again, so a longer path alone would use up the work.
    let longest = reach.work.isqrt() as usize;
    let (tree, _) = grow(&[], reach, longest, evaluate);
    if tree.nodes.iter().any(|node| matches!(node, Node::Open)) {
        return None;
    }
    leaves(tree).into_iter().map(|(tests, result)| Some((tests, result?))).collect()
}

/// An evaluation that asks more than `longest` questions is postponed.
fn grow<T>(
    met: &[&Tokens],
    reach: Reach,
    longest: usize,
    mut evaluate: impl FnMut(&mut dyn Marking) -> T,
) -> (Tree<T>, u64) {
    let (mut tree, mut work) =
        (Tree { nodes: vec![Node::Open], parents: vec![None], open: VecDeque::from([0]), longest }, 0);
    for marking in met {
        let tokens = |cell: &Cell| marking.iter().find(|(own, _)| own == cell).map_or(0, |&(_, tokens)| tokens);
        tree.follow(&mut evaluate, &mut |cells, least| cells.iter().map(tokens).sum::<u64>() >= least);
    }
    while let Some(node) = tree.open.pop_front().filter(|_| work < reach.work) {
        let path = tree.path(node);
        let repeats = path.last().map_or(0, |last| path.iter().filter(|test| test.cells == last.cells).count());
        if matches!(tree.nodes[node], Node::Open) && repeats <= reach.questions {
            let mut answers = path.iter().map(|test| test.holds);
            work += WORK + tree.follow(&mut evaluate, &mut |_, _| answers.next().unwrap_or(false));
        }
    }
    (tree, work)
}

fn leaves<T>(tree: Tree<T>) -> Vec<Case<T>> {
    let paths = Vec::from_iter(
        (0..tree.nodes.len()).map(|node| (!matches!(tree.nodes[node], Node::Question(_))).then(|| tree.path(node))),
    );
    let results = tree.nodes.into_iter().map(|node| if let Node::Leaf(result) = node { Some(result) } else { None });
    paths.into_iter().zip(results).filter_map(|(path, result)| Some((strongest(path?), result))).collect()
}

/// Of two answers of one kind about one sum, the later says more.
fn strongest(mut path: Vec<Test>) -> Vec<Test> {
    path.reverse();
    path.sort_by(|one, other| (&one.cells, one.holds).cmp(&(&other.cells, other.holds)));
    path.dedup_by(|later, earlier| (&later.cells, later.holds) == (&earlier.cells, earlier.holds));
    path
}

impl<T> Tree<T> {
    fn path(&self, node: usize) -> Vec<Test> {
        let back = std::iter::successors(self.parents[node].as_ref(), |(parent, _)| self.parents[*parent].as_ref());
        let mut path = Vec::from_iter(back.map(|(_, test)| test.clone()));
        path.reverse();
        path
    }

    /// Returns the work of its questions.
    fn follow(
        &mut self,
        evaluate: &mut impl FnMut(&mut dyn Marking) -> T,
        answer: &mut dyn FnMut(&[Cell], u64) -> bool,
    ) -> u64 {
        let mut descent = Descent { tree: self, node: 0, answers: Vec::new(), answer };
        let result = evaluate(&mut descent);
        let (node, work) = (descent.node, descent.answers.iter().map(|test| 4 + test.cells.len() as u64).sum());
        self.nodes[node] = Node::Leaf(result);
        work
    }
}

struct Descent<'a, T> {
    tree: &'a mut Tree<T>,
    node: usize,
    answers: Vec<Test>,
    answer: &'a mut dyn FnMut(&[Cell], u64) -> bool,
}

impl<T> Marking for Descent<'_, T> {
    fn has(&mut self, cells: &[Cell], least: u64) -> Result<bool, Halt> {
        let implies =
            |test: &&Test| test.cells == cells && if test.holds { test.least >= least } else { test.least <= least };
        if let Some(known) = self.answers.iter().find(implies) {
            return Ok(known.holds);
        } else if self.answers.len() == self.tree.longest {
            return Err(Halt::Postponed);
        }
        let (Tree { nodes, parents, open, .. }, test) =
            (&mut *self.tree, |holds| Test { cells: cells.into(), least, holds });
        let branches = if let Node::Question(branches) = nodes[self.node] {
            branches
        } else {
            let branches = [nodes.len(), nodes.len() + 1];
            nodes[self.node] = Node::Question(branches);
            nodes.extend([Node::Open, Node::Open]);
            parents.extend([false, true].map(|holds| Some((self.node, test(holds)))));
            open.extend(branches);
            branches
        };
        let holds = (self.answer)(cells, least);
        self.answers.push(test(holds));
        self.node = branches[usize::from(holds)];
        Ok(holds)
    }
}
