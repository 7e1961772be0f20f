//! Parameters of a command, so that a coloured transition can stay one command.
//!
//! Each binding under which the guard holds is one step. Conjuncts are evaluated in order, so a false one rules out all
//! the bindings that agree on the binders mentioned so far. That makes nested loops, the [levels](Command::levels).

use std::borrow::Cow;

use crate::sort::{Domain, Value};
use crate::{Command, Expr, Id, TempId};

/// The parameters of a command. Its guard and its effect read number `i` as temporary `i`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binders {
    /// How a trace names each.
    pub names: Vec<String>,
    /// The sort of each.
    pub domain: Domain,
}

/// A value for each of the [`Binders`] of a command. The default is the only binding of a command without any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding(u64);

/// One of the nested loops that find the bindings of a command.
#[derive(Clone, Copy, Debug)]
pub struct Level<'c> {
    /// The binder that the loop is over.
    pub binder: TempId,
    /// The number of its values.
    pub size: u32,
    /// What can be tested here and no further out.
    pub conjuncts: &'c [Expr],
}

impl Binders {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Each as a temporary, with the number of its values.
    pub fn temps(&self) -> impl Iterator<Item = (TempId, u32)> {
        self.domain.sorts.iter().enumerate().map(|(index, sort)| (TempId::new(index), sort.size()))
    }

    /// The binding with one of `values` for each binder.
    pub fn binding(&self, values: impl IntoIterator<Item = Value>) -> Binding {
        Binding(self.domain.colour(values))
    }

    /// The inverse of [`Binders::binding`].
    pub fn values(&self, binding: Binding) -> impl Iterator<Item = Value> {
        self.domain.values(binding.0)
    }
}

impl Command {
    /// The conjuncts before the first that mentions a binder, and then a level for each binder, in the order in which
    /// the guard first mentions them.
    pub fn levels(&self) -> (&[Expr], Vec<Level<'_>>) {
        if self.binders.is_empty() {
            return (&self.guard, Vec::new());
        }
        let mut unseen: Vec<_> = self.binders.temps().map(Some).collect();
        let mut starts = Vec::new();
        for (position, conjunct) in self.guard.iter().enumerate() {
            conjunct.walk(&mut |expr| {
                if let Expr::Temp(temp) = expr {
                    starts.extend(unseen[temp.index()].take().map(|binder| (binder, position)));
                }
            });
        }
        starts.extend(unseen.into_iter().flatten().map(|binder| (binder, self.guard.len())));
        let ends = starts[1..].iter().map(|&(_, start)| start).chain([self.guard.len()]);
        let level = |(&((binder, size), start), end)| Level { binder, size, conjuncts: &self.guard[start..end] };
        (&self.guard[..starts[0].1], starts.iter().zip(ends).map(level).collect())
    }

    /// The condition that the command is enabled under some binding.
    pub fn enabled(&self) -> Expr {
        let (free, levels) = self.levels();
        let all = |conjuncts: &[Expr], inner| Expr::And(conjuncts.iter().cloned().chain(inner).collect());
        let wrap =
            |inner, level: &Level| Some(Expr::Exists(level.binder, level.size, all(level.conjuncts, inner).into()));
        all(free, levels.iter().rev().fold(None, wrap))
    }

    /// How a trace names the step under `binding`: `take(x=3, y=a)`, or the plain label without binders.
    pub fn label_under(&self, binding: Binding) -> Cow<'_, str> {
        let Binders { names, domain } = &self.binders;
        let parts = names.iter().zip(&domain.sorts).zip(self.binders.values(binding));
        match &Vec::from_iter(parts.map(|((name, sort), value)| format!("{name}={}", sort.name(value))))[..] {
            [] => Cow::Borrowed(&self.label),
            parts => format!("{}({})", self.label, parts.join(", ")).into(),
        }
    }
}
