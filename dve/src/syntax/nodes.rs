//! How an expression is kept: as one array of small nodes, which [`Expr::kind`] unfolds a level at a time.
//!
//! Generated models have megabytes of guards. With a box for each operand, checking one is mostly allocating, missing
//! the cache and freeing.

use std::rc::Rc;

use spelunk_ir::{Id, UnaryOp};

use super::ast::{ExprKind, Infix, Level, Name, NameId, Path, Reference, Span};

/// An expression or a part of one. A clone shares the nodes.
#[derive(Clone, Debug)]
pub struct Expr<'t> {
    pub span: Span,
    index: usize,
    tree: Rc<Tree<'t>>,
}

/// The operators of a chain, each with the operand on its right. There is at least one.
#[derive(Clone, Debug)]
pub struct Links<'t> {
    /// The index of the operand before the next operator.
    left: usize,
    tree: Rc<Tree<'t>>,
}

#[derive(Debug)]
struct Tree<'t> {
    text: &'t str,
    nodes: Box<[Node]>,
}

/// Offsets and indices fit in 32 bits because the size of a file is limited.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    start: u32,
    end: u32,
    /// A number, a [`NameId`], or the index of the first child. Children are neighbours.
    value: u32,
    form: Form,
    /// The operator after this node in its chain.
    pub then: Option<Infix>,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Number,
    Name,
    /// Its children are a process and a location.
    LocationOf,
    /// Its children are a process and a variable.
    LocalOf,
    /// Its children are an array and an index.
    Element,
    Group,
    Prefix(UnaryOp),
    Chain,
}

/// The expression that is being parsed.
#[derive(Default)]
pub struct Builder {
    nodes: Vec<Node>,
    /// The children of the nodes that are not finished.
    waiting: Vec<Node>,
}

impl Node {
    fn new(form: Form, value: usize, span: Span) -> Self {
        Self { start: span.start as u32, end: span.end as u32, value: value as u32, form, then: None }
    }

    pub fn number(value: i32, span: Span) -> Self {
        Self::new(Form::Number, value as usize, span)
    }

    pub fn name(name: Name) -> Self {
        Self::new(Form::Name, name.id.index(), name.span)
    }

    pub fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }
}

impl Builder {
    pub fn parent(&mut self, form: Form, children: &[Node], span: Span) -> Node {
        let first = self.nodes.len();
        self.nodes.extend_from_slice(children);
        Node::new(form, first, span)
    }

    /// Sets an operand aside for [`Self::chain`], and returns its place.
    pub fn wait(&mut self, operand: Node) -> usize {
        self.waiting.push(operand);
        self.waiting.len() - 1
    }

    /// The chain of the operands from the place `first` on, and of `last`.
    pub fn chain(&mut self, first: usize, last: Node) -> Node {
        let chain = Node::new(Form::Chain, self.nodes.len(), self.waiting[first].span().start..last.span().end);
        self.nodes.extend(self.waiting.drain(first..));
        self.nodes.push(last);
        chain
    }

    pub fn finish<'t>(&mut self, text: &'t str, root: Node) -> Expr<'t> {
        self.nodes.push(root);
        let tree = Rc::new(Tree { text, nodes: self.nodes.as_slice().into() });
        self.nodes.clear();
        self.waiting.clear();
        Expr::at(&tree, tree.nodes.len() - 1)
    }
}

impl<'t> Expr<'t> {
    #[inline]
    fn at(tree: &Rc<Tree<'t>>, index: usize) -> Self {
        Self { span: tree.nodes[index].span(), index, tree: tree.clone() }
    }

    #[inline(always)]
    pub fn kind(&self) -> ExprKind<'t> {
        let Node { value, form, .. } = self.tree.nodes[self.index];
        let (tree, first) = (&self.tree, value as usize);
        match form {
            Form::Number => ExprKind::Number(value as i32),
            Form::Group => ExprKind::Group(Self::at(tree, first)),
            Form::Prefix(op) => ExprKind::Prefix(op, Self::at(tree, first)),
            Form::Chain => ExprKind::Chain(Self::at(tree, first), Links { left: first, tree: tree.clone() }),
            Form::Element => ExprKind::Reference(tree.reference(first, Some(Self::at(tree, first + 1)))),
            Form::Name | Form::LocationOf | Form::LocalOf => ExprKind::Reference(tree.reference(self.index, None)),
        }
    }

    /// Whether this is `not ...`, without brackets around it.
    pub fn is_negation(&self) -> bool {
        matches!(self.tree.nodes[self.index].form, Form::Prefix(UnaryOp::Not))
    }
}

impl<'t> Tree<'t> {
    #[inline]
    fn reference(&self, at: usize, index: Option<Expr<'t>>) -> Reference<'t> {
        let first = self.nodes[at].value as usize;
        let (path, name) = match self.nodes[at].form {
            Form::LocationOf => (Path::LocationOf(self.name(first)), first + 1),
            Form::LocalOf => (Path::LocalOf(self.name(first)), first + 1),
            _ => (Path::InScope, at),
        };
        Reference { path, name: self.name(name), index }
    }

    #[inline]
    fn name(&self, at: usize) -> Name<'t> {
        Name::new(NameId::new(self.nodes[at].value as usize), self.text, self.nodes[at].span())
    }
}

impl Links<'_> {
    /// The operators that are left, without their operands.
    pub fn operators(&self) -> impl Iterator<Item = Infix> + Clone {
        self.tree.nodes[self.left..].iter().map_while(|operand| operand.then)
    }

    /// The level of the operators. Ask before taking the last.
    pub fn level(&self) -> Level {
        self.operators().next().expect("a chain has an operator").level()
    }
}

impl<'t> Iterator for Links<'t> {
    type Item = (Infix, Expr<'t>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let op = self.tree.nodes[self.left].then?;
        self.left += 1;
        Some((op, Expr::at(&self.tree, self.left)))
    }
}
