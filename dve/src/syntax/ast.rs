//! The syntax tree. It keeps the order and the brackets of the text, and says where each part stands.

use foldhash::HashSet;
use spelunk_ir::{BinaryOp, IntType, UnaryOp, define_id};

pub use super::nodes::{Expr, Links};

/// Byte offsets into the text.
pub type Span = std::ops::Range<usize>;

define_id! {
    /// One occurrence of a name. Later passes keep what they learn in tables over these, and leave the tree alone.
    pub NameId
}

#[derive(Debug)]
pub struct File<'t> {
    pub text: &'t str,
    pub items: Vec<Item<'t>>,
    pub system: System<'t>,
    /// How many [`NameId`]s there are.
    pub names: usize,
    /// Names whose declaration or use a syntax error has obscured. Further errors about them would mislead.
    pub doubtful: HashSet<&'t str>,
}

#[derive(Clone, Debug)]
pub struct Name<'t> {
    pub id: NameId,
    pub text: &'t str,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item<'t> {
    Variables(Variables<'t>),
    Channels(Channels<'t>),
    Process(Process<'t>),
}

/// `system async property L;`
#[derive(Debug)]
pub struct System<'t> {
    pub synchronous: bool,
    pub property: Option<Name<'t>>,
    pub span: Span,
}

/// `const byte a = 1, b[2];`
#[derive(Debug)]
pub struct Variables<'t> {
    pub constant: bool,
    pub ty: IntType,
    pub variables: Vec<Variable<'t>>,
}

#[derive(Debug)]
pub struct Variable<'t> {
    pub name: Name<'t>,
    pub size: Option<Expr<'t>>,
    pub initialiser: Option<Initialiser<'t>>,
}

#[derive(Debug)]
pub enum Initialiser<'t> {
    Value(Expr<'t>),
    List(Vec<Expr<'t>>, Span),
}

/// `channel {byte, int} a[2], b;`
#[derive(Debug)]
pub struct Channels<'t> {
    /// Empty for untyped channels.
    pub types: Vec<IntType>,
    pub channels: Vec<Channel<'t>>,
}

#[derive(Debug)]
pub struct Channel<'t> {
    pub name: Name<'t>,
    pub capacity: Option<Expr<'t>>,
}

#[derive(Debug)]
pub struct Process<'t> {
    pub name: Name<'t>,
    pub locals: Vec<Variables<'t>>,
    pub locations: Vec<Name<'t>>,
    pub initial: Name<'t>,
    pub committed: Vec<Name<'t>>,
    pub accepting: Vec<Name<'t>>,
    pub assertions: Vec<Assertion<'t>>,
    pub transitions: Vec<Transition<'t>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Assertion<'t> {
    pub location: Name<'t>,
    pub condition: Expr<'t>,
}

#[derive(Debug)]
pub struct Transition<'t> {
    /// Absent where it repeats the source of the transition before.
    pub from: Option<Name<'t>>,
    pub to: Name<'t>,
    pub guard: Option<Expr<'t>>,
    pub sync: Option<Sync<'t>>,
    pub effect: Vec<Assignment<'t>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Sync<'t> {
    pub channel: Name<'t>,
    pub message: Message<'t>,
}

#[derive(Debug)]
pub enum Message<'t> {
    Send(Vec<Expr<'t>>),
    Receive(Vec<Reference<'t>>),
}

#[derive(Debug)]
pub struct Assignment<'t> {
    pub target: Reference<'t>,
    pub value: Expr<'t>,
}

/// The top level of an [`Expr`].
#[derive(Debug)]
pub enum ExprKind<'t> {
    Number(i32),
    Reference(Reference<'t>),
    /// An expression in brackets.
    Group(Expr<'t>),
    Prefix(UnaryOp, Expr<'t>),
    /// Operators of one [`Level`], which group to the left. Being a list, a long chain makes no deep tree.
    Chain(Expr<'t>, Links<'t>),
}

/// `v`, `a[e]`, `P->v`, `P->a[e]` or `P.s`.
#[derive(Debug)]
pub struct Reference<'t> {
    pub path: Path<'t>,
    /// The variable or the location.
    pub name: Name<'t>,
    pub index: Option<Expr<'t>>,
}

/// Where the name of a [`Reference`] is looked up.
#[derive(Debug)]
pub enum Path<'t> {
    InScope,
    LocalOf(Name<'t>),
    LocationOf(Name<'t>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Imply,
    Or,
    And,
    /// An operator that evaluates both sides.
    Strict(BinaryOp),
}

/// Precedence, from loosest to tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Implication,
    Logic,
    Bits,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
}

impl<'t> File<'t> {
    pub fn globals(&self) -> impl Iterator<Item = &Variable<'t>> {
        self.items.iter().flat_map(|item| match item {
            Item::Variables(declaration) => &declaration.variables[..],
            _ => &[],
        })
    }

    /// The variables and constants of all processes.
    pub fn locals(&self) -> impl Iterator<Item = &Variable<'t>> {
        self.processes().flat_map(|process| &process.locals).flat_map(|declaration| &declaration.variables)
    }

    pub fn processes(&self) -> impl Iterator<Item = &Process<'t>> {
        self.items.iter().filter_map(Item::as_process)
    }
}

impl<'t> Item<'t> {
    pub fn as_process(&self) -> Option<&Process<'t>> {
        if let Self::Process(process) = self { Some(process) } else { None }
    }
}

impl<'t> Initialiser<'t> {
    pub fn values(&self) -> &[Expr<'t>] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::List(values, _) => values,
        }
    }
}

impl<'t> Process<'t> {
    /// Each transition with its source location, also where the text omits that.
    pub fn sourced(&self) -> impl Iterator<Item = (&Name<'t>, &Transition<'t>)> {
        self.transitions.iter().scan(None, |from, transition| {
            *from = transition.from.as_ref().or(*from);
            Some(((*from)?, transition))
        })
    }
}

impl<'t> Name<'t> {
    /// The name at `span` of a file's `text`.
    #[inline]
    pub fn new(id: NameId, text: &'t str, span: Span) -> Self {
        Self { id, text: &text[span.clone()], span }
    }

    /// Whether it stands in for a name or an operand that the text lacks, which was a syntax error.
    pub fn is_missing(&self) -> bool {
        self.text.is_empty()
    }
}

impl<'t> Transition<'t> {
    /// What it receives into and assigns.
    pub fn targets(&self) -> impl Iterator<Item = &Reference<'t>> {
        let received = match &self.sync {
            Some(Sync { message: Message::Receive(targets), .. }) => &targets[..],
            _ => &[],
        };
        received.iter().chain(self.effect.iter().map(|assignment| &assignment.target))
    }
}

impl Expr<'_> {
    /// The operands of its outermost `and`s, without their brackets.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self.kind() {
            ExprKind::Group(inner) => inner.conjuncts(),
            ExprKind::Chain(first, links) if links.operators().all(|op| op == Infix::And) => {
                [first].into_iter().chain(links.map(|(_, it)| it)).flat_map(|it| it.conjuncts()).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

impl Message<'_> {
    /// How many values it carries.
    pub fn width(&self) -> usize {
        match self {
            Self::Send(values) => values.len(),
            Self::Receive(targets) => targets.len(),
        }
    }
}

impl Reference<'_> {
    /// The path and the name, without the index.
    pub fn span(&self) -> Span {
        match &self.path {
            Path::InScope => self.name.span.clone(),
            Path::LocalOf(process) | Path::LocationOf(process) => process.span.start..self.name.span.end,
        }
    }
}

impl Infix {
    pub fn level(self) -> Level {
        use BinaryOp::*;
        match self {
            Self::Imply => Level::Implication,
            Self::Or | Self::And => Level::Logic,
            Self::Strict(BitAnd | BitOr | BitXor) => Level::Bits,
            Self::Strict(Eq | Ne) => Level::Equality,
            Self::Strict(Lt | Le | Gt | Ge) => Level::Order,
            Self::Strict(Shl | Shr) => Level::Shift,
            Self::Strict(Add | Sub) => Level::Sum,
            Self::Strict(Mul | Div | Rem) => Level::Product,
        }
    }
}
