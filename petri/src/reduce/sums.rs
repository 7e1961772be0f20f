//! Gives each observed sum of places a place of its own while the rules run.
//!
//! The summands are then hidden, and a step that moves a token from one to another is invisible.

use std::collections::BTreeMap;

use foldhash::HashMap;
use spelunk_ir::{Change, CommandId, Expr, MAX_TOKENS, VarId};

use super::graph::Graph;

/// The place of each sum, by its summands in ascending order.
#[derive(Default)]
pub(super) struct Sums(BTreeMap<Vec<VarId>, VarId>);

impl Sums {
    pub fn observe(net: &mut Graph, observed: &[Expr]) -> Self {
        let mut sums = Self::default();
        let observed = observed.iter().map(|expr| sums.name(net, expr)).collect();
        net.observe(observed);
        sums
    }

    fn name(&mut self, net: &mut Graph, expr: &Expr) -> Expr {
        let Expr::Sum(_) = expr else { return expr.map_operands(|operand| self.name(net, operand)) };
        let (mut places, mut others) = (Vec::new(), Vec::new());
        split(expr, &mut places, &mut others);
        places.sort_unstable();
        if let Some(total) = self.0.get(&places).copied().or_else(|| add_total(net, &places)) {
            self.0.insert(std::mem::replace(&mut places, vec![total]), total);
        }
        Expr::Sum(
            places
                .into_iter()
                .map(Expr::Var)
                .chain(others.into_iter().map(|operand| self.name(net, operand)))
                .collect(),
        )
    }

    /// Takes out the places that what is left of their summands still makes up.
    pub fn restore(self, net: &mut Graph) {
        let mut restored = HashMap::default();
        for (mut summands, total) in self.0 {
            summands.retain(|&place| net.has(place));
            let held: i64 = summands.iter().map(|&place| net.places[place].initial).sum();
            let rest = net.places[total].initial - held;
            if net.has(total) && net.places[total].is_observed && is_redundant(net, total, &summands, rest) {
                let terms = summands.into_iter().map(Expr::Var).chain((rest != 0).then_some(Expr::Const(rest)));
                restored.insert(total, Expr::Sum(terms.collect()));
                net.remove_place(total);
            }
        }
        let value = |place| restored.get(&place).cloned().unwrap_or(Expr::Var(place));
        net.observe(net.observed().iter().map(|expr| expr.substitute(&value)).collect());
    }
}

fn split<'e>(expr: &'e Expr, places: &mut Vec<VarId>, others: &mut Vec<&'e Expr>) {
    match expr {
        Expr::Sum(terms) => terms.iter().for_each(|term| split(term, places, others)),
        Expr::Var(place) => places.push(*place),
        _ => others.push(expr),
    }
}

/// What each transition needs in `places` and adds to them, all together.
fn totals(net: &Graph, places: &[VarId]) -> BTreeMap<CommandId, (i64, i64)> {
    let mut totals: BTreeMap<CommandId, (i64, i64)> = BTreeMap::new();
    for (transition, arc) in places.iter().flat_map(|&place| net.around(place)) {
        let (needs, adds) = totals.entry(transition).or_default();
        (*needs, *adds) = (needs.saturating_add(arc.needs), adds.saturating_add(arc.adds));
    }
    totals
}

fn add_total(net: &mut Graph, places: &[VarId]) -> Option<VarId> {
    if places.len() < 2 || places.iter().any(|&place| net.places[place].resetters > 0) {
        return None;
    }
    let initial = places.iter().map(|&place| net.places[place].initial).fold(0, i64::saturating_add);
    let bound = places.iter().map(|&place| net.places[place].bound).fold(0, i64::saturating_add);
    let totals = totals(net, places);
    let fits = totals.values().all(|&(needs, adds)| needs.max(adds) <= MAX_TOKENS) && initial <= MAX_TOKENS;
    let arc = |(transition, (_, adds)): (_, (i64, i64))| {
        (adds != 0).then_some((transition, Change { variable: places[0], needs: (-adds).max(0), adds }))
    };
    fits.then(|| net.add_place(initial, bound, totals.into_iter().filter_map(arc)))
}

/// Whether `total` always holds `rest` more than `summands`, and never blocks a step that they allow.
fn is_redundant(net: &Graph, total: VarId, summands: &[VarId], rest: i64) -> bool {
    let totals = totals(net, summands);
    let agrees = |(&transition, &(needs, adds)): (&CommandId, &(i64, i64))| {
        let arc = net.arc(transition, total);
        arc.adds == adds && (arc.needs == 0 || arc.needs <= needs.saturating_add(rest))
    };
    totals.iter().all(agrees) && net.around(total).all(|(transition, _)| totals.contains_key(&transition))
}
