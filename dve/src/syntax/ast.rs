//! The syntax tree. It keeps the order and the brackets of the text, and says where each part stands.

use foldhash::HashSet;
use spelunk_ir::{BinaryOp, IntType, Quantifier, Strength, UnaryOp, define_id, specification};

pub use super::nodes::{Expr, Links, Operands, Selectors};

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
    /// Whether it has something that plain DVE lacks.
    pub is_typed: bool,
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
    Definition(Definition<'t>),
    Function(Function<'t>),
    Specification(Specification<'t>),
}

#[derive(Debug)]
pub struct Type<'t> {
    pub form: TypeForm<'t>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeForm<'t> {
    Machine(IntType),
    Named(Name<'t>),
    Range(Expr<'t>),
    Symmetric(Expr<'t>),
    Enum(Vec<Name<'t>>),
    Record(Vec<Variables<'t>>),
    Optional(Box<Type<'t>>),
    /// The element, and a size or a domain for each dimension.
    Array(Box<Type<'t>>, Vec<Expr<'t>>),
    /// A syntax error stands in its place.
    Missing,
}

/// `type Node = 0..3;`
#[derive(Debug)]
pub struct Definition<'t> {
    pub name: Name<'t>,
    pub ty: Type<'t>,
}

/// `i, j: Node`
#[derive(Debug)]
pub struct Parameters<'t> {
    pub names: Vec<Name<'t>>,
    pub ty: Type<'t>,
}

/// `function twice(x: byte): int = 2 * x;`
#[derive(Debug)]
pub struct Function<'t> {
    pub name: Name<'t>,
    pub parameters: Vec<Parameters<'t>>,
    pub result: Type<'t>,
    pub body: Expr<'t>,
}

/// `invariant small: x < 3;`
#[derive(Debug)]
pub struct Specification<'t> {
    pub kind: specification::Kind,
    pub name: Name<'t>,
    pub formula: Expr<'t>,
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
    pub ty: Type<'t>,
    pub variables: Vec<Variable<'t>>,
}

#[derive(Debug)]
pub struct Variable<'t> {
    pub name: Name<'t>,
    /// A size or a domain for each dimension.
    pub sizes: Vec<Expr<'t>>,
    pub initialiser: Option<Initialiser<'t>>,
}

#[derive(Debug)]
pub enum Initialiser<'t> {
    Value(Expr<'t>),
    List(Vec<Initialiser<'t>>, Span),
}

/// `channel {byte, int} a[2], b;`
#[derive(Debug)]
pub struct Channels<'t> {
    /// Empty for untyped channels.
    pub types: Vec<Type<'t>>,
    pub channels: Vec<Channel<'t>>,
}

#[derive(Debug)]
pub struct Channel<'t> {
    pub name: Name<'t>,
    /// The dimensions of an array of channels, and then the capacity. Both may be absent.
    pub sizes: Vec<Expr<'t>>,
}

#[derive(Debug)]
pub struct Process<'t> {
    pub name: Name<'t>,
    /// The indices of an array of processes, one in each.
    pub parameters: Vec<Parameters<'t>>,
    pub locals: Vec<Variables<'t>>,
    pub locations: Vec<Name<'t>>,
    pub initial: Name<'t>,
    pub committed: Vec<Name<'t>>,
    pub accepting: Vec<Name<'t>>,
    pub finals: Vec<Name<'t>>,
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
    pub fairness: Option<Strength>,
    pub name: Option<Name<'t>>,
    pub parameters: Vec<Parameters<'t>>,
    /// Absent where it repeats the source of the transition before.
    pub from: Option<Name<'t>>,
    pub to: Name<'t>,
    pub guard: Option<Expr<'t>>,
    pub sync: Option<Sync<'t>>,
    pub effect: Vec<Statement<'t>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Sync<'t> {
    pub channel: Name<'t>,
    pub indices: Vec<Expr<'t>>,
    pub message: Message<'t>,
}

#[derive(Debug)]
pub enum Message<'t> {
    Send(Vec<Expr<'t>>),
    Receive(Vec<Reference<'t>>),
}

#[derive(Debug)]
pub enum Statement<'t> {
    Assign(Assignment<'t>),
    If { condition: Expr<'t>, then: Vec<Statement<'t>>, otherwise: Vec<Statement<'t>> },
    For { names: Vec<Name<'t>>, domain: Expr<'t>, body: Vec<Statement<'t>> },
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
    /// `c ? a : b`
    Conditional(Operands<'t>),
    /// See [`Operands::quantified`].
    Quantified(Quantifier, Operands<'t>),
    Call(Name<'t>, Operands<'t>),
    /// `Message { a, b }`
    Record(Name<'t>, Operands<'t>),
    /// `lo..hi`, which stands only for a type or a domain.
    Range(Operands<'t>),
    /// A temporal operator or `->`, which stand only in a property.
    Temporal(specification::Operator, Operands<'t>),
}

/// A name and what is selected from it, as in `v`, `a[e].f`, `P[e]->v` or `P.s`.
#[derive(Clone, Debug)]
pub struct Reference<'t> {
    pub name: Name<'t>,
    pub selectors: Selectors<'t>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Selector<'t> {
    Index(Expr<'t>),
    /// A field or a location.
    Dot(Name<'t>),
    /// A local.
    Arrow(Name<'t>),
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
    /// LTL's `U`, `R` and `W`, which make no chain.
    Until,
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

    pub fn functions(&self) -> impl Iterator<Item = &Function<'t>> {
        self.items.iter().filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
    }

    pub fn specifications(&self) -> impl Iterator<Item = &Specification<'t>> {
        self.items.iter().filter_map(|item| if let Item::Specification(it) = item { Some(it) } else { None })
    }
}

impl<'t> Item<'t> {
    pub fn as_process(&self) -> Option<&Process<'t>> {
        if let Self::Process(process) = self { Some(process) } else { None }
    }
}

impl<'t> Initialiser<'t> {
    /// The expressions in it, at any depth.
    pub fn values(&self) -> Vec<&Expr<'t>> {
        match self {
            Self::Value(value) => vec![value],
            Self::List(members, _) => members.iter().flat_map(Self::values).collect(),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Value(value) => value.span.clone(),
            Self::List(_, span) => span.clone(),
        }
    }
}

impl<'t> Parameters<'t> {
    /// The names in all of `groups`.
    pub fn names(groups: &[Self]) -> impl Iterator<Item = &Name<'t>> + Clone {
        groups.iter().flat_map(|group| &group.names)
    }
}

impl<'t> Statement<'t> {
    /// Visits the statements of `block`, and those within them.
    pub fn walk<'a>(block: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for statement in block {
            visit(statement);
            match statement {
                Self::Assign(_) => {}
                Self::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|it| Self::walk(it, visit)),
                Self::For { body, .. } => Self::walk(body, visit),
            }
        }
    }
}

impl<'t> Process<'t> {
    /// The locations after `init`, `commit`, `accept` and `final`.
    pub fn marks(&self) -> impl Iterator<Item = &Name<'t>> {
        [&self.initial].into_iter().chain(&self.committed).chain(&self.accepting).chain(&self.finals)
    }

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
    pub fn targets(&self) -> Vec<&Reference<'t>> {
        let mut targets = match &self.sync {
            Some(Sync { message: Message::Receive(targets), .. }) => Vec::from_iter(targets),
            _ => Vec::new(),
        };
        Statement::walk(&self.effect, &mut |statement| {
            if let Statement::Assign(assignment) = statement {
                targets.push(&assignment.target);
            }
        });
        targets
    }
}

impl<'t> Expr<'t> {
    /// The name that is all of it, if one is.
    pub fn as_name(&self) -> Option<Name<'t>> {
        match self.kind() {
            ExprKind::Reference(reference) if reference.selectors.is_empty() => Some(reference.name),
            _ => None,
        }
    }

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

impl<'t> Reference<'t> {
    pub fn indices(&self) -> impl Iterator<Item = Expr<'t>> + use<'t> {
        self.selectors.clone().filter_map(|it| if let Selector::Index(index) = it { Some(index) } else { None })
    }

    /// The first name, and then those of the members.
    pub fn names(&self) -> impl Iterator<Item = Name<'t>> + use<'t> {
        let members = self.selectors.clone().filter_map(|selector| match selector {
            Selector::Dot(name) | Selector::Arrow(name) => Some(name),
            Selector::Index(_) => None,
        });
        [self.name.clone()].into_iter().chain(members)
    }

    /// From the first name to the last.
    pub fn path_span(&self) -> Span {
        self.name.span.start..self.names().last().map_or(self.span.end, |last| last.span.end)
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
