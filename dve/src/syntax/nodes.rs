//! How an expression is kept: as one array of small nodes, which [`Expr::kind`] unfolds a level at a time.
//!
//! Generated models have megabytes of guards. With a box for each operand, checking one is mostly allocating, missing
//! the cache and freeing.

use std::rc::Rc;

use spelunk_ir::specification::Operator;
use spelunk_ir::{Id, IdVec, Quantifier, UnaryOp, define_id};

use super::ast::{ExprKind, Infix, Level, Name, NameId, Reference, Selector, Span};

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

/// The children of a node, from some child on.
#[derive(Clone, Debug)]
pub struct Operands<'t> {
    next: Option<NodeId>,
    tree: Rc<Tree<'t>>,
}

/// What follows the first name of a reference.
#[derive(Clone, Debug)]
pub struct Selectors<'t>(Operands<'t>);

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
    /// The next child of its parent. The first node of all is nobody's next, and so stands for none.
    next: NodeId,
    form: Form,
    /// The operator after it in its chain.
    then: Option<Infix>,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Number,
    Name,
    /// A name that is no expression of its own: one that is bound or called, or that starts a path.
    Head,
    /// `.name` in a path.
    Dot,
    /// `->name` in a path.
    Arrow,
    /// Its children are a head, and then members and indices.
    Path,
    /// Its children are a head and the arguments.
    Call,
    /// Its children are a head and the fields.
    Record,
    /// Its children are some heads, a domain and a body.
    Quantified(Quantifier),
    Conditional,
    Range,
    Temporal(Operator),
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

    fn next(&self) -> Option<NodeId> {
        (self.next.index() > 0).then_some(self.next)
    }

    fn is_leaf(&self) -> bool {
        matches!(self.form, Form::Number | Form::Name | Form::Head | Form::Dot | Form::Arrow)
    }
}

impl Builder {
    #[inline]
    fn add(&mut self, form: Form, value: usize, span: Span) -> NodeId {
        let (start, end, value) = (span.start as u32, span.end as u32, value as u32);
        self.0.push(Node { start, end, value, next: NodeId::new(0), form, then: None });
        NodeId::new(self.0.len() - 1)
    }

    pub fn number(&mut self, value: i32, span: Span) -> NodeId {
        self.add(Form::Number, value as usize, span)
    }

    pub fn name(&mut self, form: Form, name: Name) -> NodeId {
        self.add(form, name.id.index(), name.span)
    }

    pub fn parent(&mut self, form: Form, first: NodeId, span: Span) -> NodeId {
        self.add(form, first.index(), span)
    }

    /// Makes `right` the child after `left`.
    pub fn follow(&mut self, left: NodeId, right: NodeId) {
        self.0[left.index()].next = right;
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
        let from = |next| Operands { next, tree: tree.clone() };
        let (first, rest) = (node.first(), || from(tree.nodes[node.first()].next()));
        match node.form {
            Form::Number => ExprKind::Number(node.value as i32),
            Form::Group => ExprKind::Group(Self::at(tree, first)),
            Form::Prefix(op) => ExprKind::Prefix(op, Self::at(tree, first)),
            Form::Chain => ExprKind::Chain(Self::at(tree, first), Links { left: first, tree: tree.clone() }),
            Form::Name => ExprKind::Reference(Reference {
                name: tree.name(id),
                selectors: Selectors(from(None)),
                span: node.span(),
            }),
            Form::Path => ExprKind::Reference(Reference {
                name: tree.name(first),
                selectors: Selectors(rest()),
                span: node.span(),
            }),
            Form::Call => ExprKind::Call(tree.name(first), rest()),
            Form::Record => ExprKind::Record(tree.name(first), rest()),
            Form::Conditional => ExprKind::Conditional(from(Some(first))),
            Form::Range => ExprKind::Range(from(Some(first))),
            Form::Temporal(operator) => ExprKind::Temporal(operator, from(Some(first))),
            Form::Quantified(quantifier) => ExprKind::Quantified(quantifier, from(Some(first))),
            Form::Head | Form::Dot | Form::Arrow => unreachable!("a part of a path is no expression"),
        }
    }

    /// Visits what is within this expression, inner parts first, but for numbers, brackets and prefixes.
    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(&ExprKind<'t>)) {
        let mut leftmost = self.node;
        while !self.tree.nodes[leftmost].is_leaf() {
            leftmost = self.tree.nodes[leftmost].first();
        }
        for id in (leftmost.index()..=self.node.index()).map(NodeId::new) {
            use Form::*;
            if !matches!(self.tree.nodes[id].form, Number | Group | Prefix(_) | Head | Dot | Arrow) {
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

impl<'t> Operands<'t> {
    fn advance(&mut self) -> Option<NodeId> {
        let id = self.next?;
        self.next = self.tree.nodes[id].next();
        Some(id)
    }

    /// All of them, where the form of their parent says how many there are.
    pub fn all<const N: usize>(mut self) -> [Expr<'t>; N] {
        std::array::from_fn(|_| self.next().expect("the parser gives each operator its operands"))
    }

    /// The names, the domain and the body of a quantifier.
    pub fn quantified(mut self) -> (Vec<Name<'t>>, Expr<'t>, Expr<'t>) {
        let mut names = Vec::new();
        while let Some(id) = self.next.filter(|&id| matches!(self.tree.nodes[id].form, Form::Head)) {
            names.push(self.tree.name(id));
            self.advance();
        }
        let [domain, body] = self.all();
        (names, domain, body)
    }
}

impl<'t> Iterator for Operands<'t> {
    type Item = Expr<'t>;

    fn next(&mut self) -> Option<Expr<'t>> {
        self.advance().map(|id| Expr::at(&self.tree, id))
    }
}

impl Selectors<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.next.is_none()
    }
}

impl<'t> Iterator for Selectors<'t> {
    type Item = Selector<'t>;

    #[inline]
    fn next(&mut self) -> Option<Selector<'t>> {
        let (id, tree) = (self.0.advance()?, &self.0.tree);
        Some(match tree.nodes[id].form {
            Form::Dot => Selector::Dot(tree.name(id)),
            Form::Arrow => Selector::Arrow(tree.name(id)),
            _ => Selector::Index(Expr::at(tree, id)),
        })
    }
}
