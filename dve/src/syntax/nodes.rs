//! How an expression is kept: as one array of small nodes, which [`Expr::kind`] unfolds a level at a time.
//!
//! Generated models have megabytes of guards. With a box for each operand, checking one is mostly allocating, missing
//! the cache and freeing.

use std::rc::Rc;

use spelunk_ir::{Id, IdVec, UnaryOp, define_id};

use super::ast::{ExprKind, Infix, Level, Name, NameId, Path, Reference, Span};

define_id! {
    /// A node of one expression. Children come before their parent, from left to right.
    pub NodeId
}

/// An expression or a part of one. A clone shares the nodes.
#[derive(Clone, Debug)]
pub struct Expr<'t> {
    pub span: Span,
    node: NodeId,
    tree: Rc<Tree<'t>>,
}

/// The operators of a chain, each with the operand on its right. There is at least one.
#[derive(Clone, Debug)]
pub struct Links<'t> {
    /// The operand before the next operator.
    left: NodeId,
    tree: Rc<Tree<'t>>,
}

#[derive(Debug)]
struct Tree<'t> {
    text: &'t str,
    nodes: IdVec<NodeId, Node>,
}

/// Offsets fit in 32 bits because the size of a file is limited.
#[derive(Clone, Copy, Debug)]
struct Node {
    start: u32,
    end: u32,
    /// A number, a [`NameId`], or the first child.
    value: u32,
    /// The next child of its parent, if that has one.
    next: NodeId,
    form: Form,
    /// The operator after it in its chain.
    then: Option<Infix>,
    /// Whether it is only a part of a reference, and no expression of its own.
    partial: bool,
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
pub struct Builder(Vec<Node>);

impl Node {
    fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }

    fn first(&self) -> NodeId {
        NodeId::new(self.value as usize)
    }
}

impl Builder {
    #[inline]
    fn add(&mut self, form: Form, value: usize, span: Span) -> NodeId {
        let (start, end, value) = (span.start as u32, span.end as u32, value as u32);
        self.0.push(Node { start, end, value, next: NodeId::new(0), form, then: None, partial: false });
        NodeId::new(self.0.len() - 1)
    }

    pub fn number(&mut self, value: i32, span: Span) -> NodeId {
        self.add(Form::Number, value as usize, span)
    }

    pub fn name(&mut self, name: Name) -> NodeId {
        self.add(Form::Name, name.id.index(), name.span)
    }

    pub fn parent(&mut self, form: Form, first: NodeId, span: Span) -> NodeId {
        self.add(form, first.index(), span)
    }

    /// A reference of two parts, which ends at `end`.
    pub fn compound(&mut self, form: Form, [first, second]: [NodeId; 2], end: usize) -> NodeId {
        self.0[first.index()].next = second;
        self.0[first.index()].partial = true;
        self.0[second.index()].partial = !matches!(form, Form::Element);
        self.parent(form, first, self.start(first)..end)
    }

    /// Makes `right` the operand after `left` in a chain.
    pub fn link(&mut self, left: NodeId, op: Infix, right: NodeId) {
        self.0[left.index()].then = Some(op);
        self.0[left.index()].next = right;
    }

    pub fn start(&self, node: NodeId) -> usize {
        self.0[node.index()].start as usize
    }

    pub fn finish<'t>(&mut self, text: &'t str, root: NodeId) -> Expr<'t> {
        let tree = Rc::new(Tree { text, nodes: self.0.clone().into() });
        self.0.clear();
        Expr::at(&tree, root)
    }
}

impl<'t> Expr<'t> {
    #[inline]
    fn at(tree: &Rc<Tree<'t>>, node: NodeId) -> Self {
        Self { span: tree.nodes[node].span(), node, tree: tree.clone() }
    }

    #[inline(always)]
    pub fn kind(&self) -> ExprKind<'t> {
        Self::kind_at(&self.tree, self.node)
    }

    #[inline(always)]
    fn kind_at(tree: &Rc<Tree<'t>>, id: NodeId) -> ExprKind<'t> {
        let node = &tree.nodes[id];
        match node.form {
            Form::Number => ExprKind::Number(node.value as i32),
            Form::Group => ExprKind::Group(Self::at(tree, node.first())),
            Form::Prefix(op) => ExprKind::Prefix(op, Self::at(tree, node.first())),
            Form::Chain => {
                ExprKind::Chain(Self::at(tree, node.first()), Links { left: node.first(), tree: tree.clone() })
            }
            Form::Element => {
                let index = Self::at(tree, tree.nodes[node.first()].next);
                ExprKind::Reference(tree.reference(node.first(), Some(index)))
            }
            Form::Name | Form::LocationOf | Form::LocalOf => ExprKind::Reference(tree.reference(id, None)),
        }
    }

    /// Visits each reference and each chain within this expression, inner ones first. Indices are included.
    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(&ExprKind<'t>)) {
        let mut leftmost = self.node;
        while !matches!(self.tree.nodes[leftmost].form, Form::Number | Form::Name) {
            leftmost = self.tree.nodes[leftmost].first();
        }
        for id in (leftmost.index()..=self.node.index()).map(NodeId::new) {
            let node = &self.tree.nodes[id];
            if !node.partial && !matches!(node.form, Form::Number | Form::Group | Form::Prefix(_)) {
                visit(&Self::kind_at(&self.tree, id));
            }
        }
    }

    /// Whether this is `not ...`, without brackets around it.
    pub fn is_negation(&self) -> bool {
        matches!(self.tree.nodes[self.node].form, Form::Prefix(UnaryOp::Not))
    }
}

impl<'t> Tree<'t> {
    #[inline(always)]
    fn reference(&self, id: NodeId, index: Option<Expr<'t>>) -> Reference<'t> {
        let first = self.nodes[id].first();
        let (path, name) = match self.nodes[id].form {
            Form::LocationOf => (Path::LocationOf(self.name(first)), self.nodes[first].next),
            Form::LocalOf => (Path::LocalOf(self.name(first)), self.nodes[first].next),
            _ => (Path::InScope, id),
        };
        Reference { path, name: self.name(name), index }
    }

    #[inline(always)]
    fn name(&self, id: NodeId) -> Name<'t> {
        Name::new(NameId::new(self.nodes[id].value as usize), self.text, self.nodes[id].span())
    }
}

impl Links<'_> {
    /// The operators that are left, without their operands.
    pub fn operators(&self) -> impl Iterator<Item = Infix> + Clone {
        let nodes = &self.tree.nodes;
        std::iter::successors(Some(&nodes[self.left]), |left| Some(&nodes[left.next])).map_while(|left| left.then)
    }

    /// The level of the operators. Ask before taking the last.
    #[inline]
    pub fn level(&self) -> Level {
        self.tree.nodes[self.left].then.expect("a chain has an operator").level()
    }
}

impl<'t> Iterator for Links<'t> {
    type Item = (Infix, Expr<'t>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let left = &self.tree.nodes[self.left];
        let op = left.then?;
        self.left = left.next;
        Some((op, Expr::at(&self.tree, self.left)))
    }
}
