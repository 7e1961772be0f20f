//! What the transitions of a net become when inhibitor arcs, reset arcs, capacities and priorities are allowed.

use crate::{BinaryOp, Command, Expr, IdVec, MAX_TOKENS, Model, Role, Stmt, Target, Transfer, VarId};

/// The tokens in each place.
pub type Tokens = IdVec<VarId, i64>;

/// A [`Transfer`] that may also test counters from above, and first empty some. Unlike a transfer, it is not monotone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Firing {
    /// What it needs and adds. It takes nothing from a counter that it resets.
    pub transfer: Transfer,
    /// The further conjuncts of the guard.
    pub clauses: Vec<Clause>,
    /// The counters that are set to zero before the transfer adds to them, in ascending order.
    pub resets: Vec<VarId>,
}

/// A condition that holds when one of its tests does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Clause(pub Vec<Threshold>);

/// A comparison of a counter with a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Threshold {
    /// `variable < constant`, which more tokens can make false.
    Below(VarId, i64),
    /// `variable >= constant`.
    AtLeast(VarId, i64),
}

impl Firing {
    /// Reads `command` as a firing, if it is one. Every transfer is.
    pub fn of(command: &Command) -> Option<Self> {
        if let Some(transfer) = Transfer::of(command) {
            return Some(transfer.into());
        }
        let is_need = |conjunct: &&Expr| matches!(Threshold::of(conjunct), Some(Threshold::AtLeast(..)));
        let (needs, others): (Vec<_>, Vec<_>) = command.guard.iter().partition(is_need);
        let clauses = others.into_iter().map(Clause::of).collect::<Option<_>>()?;
        let resets: Vec<VarId> = command.effect.iter().map_while(reset).collect();
        let (guard, effect) = (needs.into_iter().cloned().collect(), command.effect[resets.len()..].to_vec());
        let transfer = Transfer::of(&Command { guard, effect, ..command.clone() })?;
        let firing = Self { transfer, clauses, resets };
        let takes_from_nothing =
            firing.transfer.changes.iter().any(|change| change.adds < 0 && firing.empties(change.variable));
        (firing.resets.is_sorted_by(|a, b| a < b) && !takes_from_nothing).then_some(firing)
    }

    /// Reads `command` as a firing, if it is one and all its counters are places of `model`.
    pub(crate) fn on_places(model: &Model, command: &Command) -> Option<Self> {
        Self::of(command).filter(|firing| {
            let tested = firing.clauses.iter().flat_map(|clause| &clause.0).map(|test| test.variable());
            let moved = firing.transfer.changes.iter().map(|change| change.variable).chain(firing.resets.clone());
            tested.chain(moved).all(|counter| model.variables[counter].role == Role::Tokens)
        })
    }

    /// The guard that [`Firing::of`] reads back.
    pub fn guard(&self) -> Vec<Expr> {
        self.transfer.guard().into_iter().chain(self.clauses.iter().map(Clause::expr)).collect()
    }

    /// The effect that [`Firing::of`] reads back.
    pub fn effect(&self) -> Vec<Stmt> {
        self.resets.iter().map(|&place| Stmt::assign(place, Expr::Const(0))).chain(self.transfer.effect()).collect()
    }

    /// Whether its guard holds in a marking.
    #[inline]
    pub fn is_enabled(&self, tokens: &Tokens) -> bool {
        self.transfer.changes.iter().all(|change| tokens[change.variable] >= change.needs)
            && self.clauses.iter().all(|clause| clause.0.iter().any(|test| test.holds(tokens[test.variable()])))
    }

    /// Whether what it adds to a marking stays within [`MAX_TOKENS`].
    #[inline]
    pub fn fits(&self, tokens: &Tokens) -> bool {
        self.transfer.changes.iter().all(|change| change.adds <= MAX_TOKENS - tokens[change.variable])
    }

    /// Fires it in a marking that enables it, with no regard for [`MAX_TOKENS`].
    #[inline]
    pub fn fire(&self, tokens: &mut Tokens) {
        self.resets.iter().for_each(|&place| tokens[place] = 0);
        for change in &self.transfer.changes {
            tokens[change.variable] = tokens[change.variable].saturating_add(change.adds);
        }
    }

    /// Its transfer, if that is all that it does.
    pub fn as_transfer(&self) -> Option<&Transfer> {
        (self.clauses.is_empty() && self.resets.is_empty()).then_some(&self.transfer)
    }

    /// Whether it resets `variable`.
    pub fn empties(&self, variable: VarId) -> bool {
        self.resets.binary_search(&variable).is_ok()
    }

    /// Each counter that the guard keeps below a constant, with that constant.
    pub fn ceilings(&self) -> impl Iterator<Item = (VarId, i64)> {
        self.clauses.iter().filter_map(|clause| match clause.0[..] {
            [Threshold::Below(variable, ceiling)] => Some((variable, ceiling)),
            _ => None,
        })
    }
}

impl From<Transfer> for Firing {
    fn from(transfer: Transfer) -> Self {
        Self { transfer, clauses: Vec::new(), resets: Vec::new() }
    }
}

impl Clause {
    fn of(conjunct: &Expr) -> Option<Self> {
        let tests = if let Expr::Or(tests) = conjunct { tests } else { std::slice::from_ref(conjunct) };
        tests.iter().map(Threshold::of).collect::<Option<_>>().map(Self)
    }

    /// The clause as a conjunct.
    fn expr(&self) -> Expr {
        match self.0[..] {
            [test @ Threshold::Below(..)] => test.expr(),
            _ => Expr::Or(self.0.iter().map(|test| test.expr()).collect()),
        }
    }
}

impl Threshold {
    fn of(expr: &Expr) -> Option<Self> {
        match expr.as_with_constant()? {
            (BinaryOp::Lt, variable, constant) => Some(Self::Below(variable, constant)),
            (BinaryOp::Ge, variable, constant) => Some(Self::AtLeast(variable, constant)),
            _ => None,
        }
    }

    fn expr(self) -> Expr {
        match self {
            Self::Below(variable, constant) => Expr::with_constant(BinaryOp::Lt, variable, constant),
            Self::AtLeast(variable, constant) => Expr::with_constant(BinaryOp::Ge, variable, constant),
        }
    }

    /// The counter.
    pub fn variable(self) -> VarId {
        let (Self::Below(variable, _) | Self::AtLeast(variable, _)) = self;
        variable
    }

    /// Whether it is true when the counter has `value`.
    pub fn holds(self, value: i64) -> bool {
        match self {
            Self::Below(_, constant) => value < constant,
            Self::AtLeast(_, constant) => value >= constant,
        }
    }
}

impl std::ops::Not for Threshold {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Below(variable, constant) => Self::AtLeast(variable, constant),
            Self::AtLeast(variable, constant) => Self::Below(variable, constant),
        }
    }
}

fn reset(statement: &Stmt) -> Option<VarId> {
    match statement {
        Stmt::Assign(Target { variable, index: None }, Expr::Const(0)) => Some(*variable),
        _ => None,
    }
}
