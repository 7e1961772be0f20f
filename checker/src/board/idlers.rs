//! The transitions of a net that are enabled in every reachable marking, such as sources.
//!
//! One that changes no place of a condition can fire for ever while the condition keeps its value. So `EG` and `AF` of
//! that condition are the condition itself, even where that path never comes back to a marking and no search would end.

use foldhash::HashSet;
use spelunk_ir::{Expr, Firing, Model, VarId};

/// For each such transition, the places that it changes.
pub(super) struct Idlers(Vec<Vec<VarId>>);

impl Idlers {
    pub fn new(model: &Model) -> Self {
        let Some(net) = model.analyses().net() else { return Self(Vec::new()) };
        let falling = HashSet::from_iter(net.firings.iter().flat_map(|firing| changed(firing, |adds| adds < 0)));
        let least = |place| if falling.contains(&place) { 0 } else { net.initial[place] };
        let is_always_enabled = |firing: &&Firing| {
            firing.clauses.is_empty() && firing.transfer.changes.iter().all(|arc| arc.needs <= least(arc.variable))
        };
        let idlers = net.firings.iter().filter(is_always_enabled);
        Self(idlers.map(|firing| changed(firing, |adds| adds != 0).collect()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one of them never changes the value of `expr`. Beside it there is no deadlock to ask about.
    pub fn spare(&self, expr: &Expr) -> bool {
        let mut read = HashSet::default();
        expr.walk(&mut |part| {
            if let &Expr::Var(place) = part {
                read.insert(place);
            }
        });
        self.0.iter().any(|changed| !changed.iter().any(|place| read.contains(place)))
    }
}

/// The places that `firing` empties, or adds to by an amount that `counts`.
fn changed(firing: &Firing, counts: fn(i64) -> bool) -> impl Iterator<Item = VarId> {
    let arcs = firing.transfer.changes.iter().filter(move |arc| counts(arc.adds));
    arcs.map(|arc| arc.variable).chain(firing.resets.iter().copied())
}
