//! What the agglomerations share: putting sequences of two transitions in the place of single ones.

use spelunk_ir::{Change, CommandId, Firing, MAX_TOKENS, Transfer};

use crate::reduce::graph::{Graph, is_void};
use crate::reduce::history::Recipe;

/// The most sequences that stand in for the givers and the needers of a place that has several of both.
const MOST_PAIRS: usize = 32;

/// Whether a transition for each pair of a giver and a needer is few enough.
pub(super) fn are_few(givers: usize, needers: usize) -> bool {
    givers.min(needers) == 1 || (1..=MOST_PAIRS).contains(&(givers * needers))
}

/// Adds the transitions of `recipes` and removes those in `old`, unless the net or a weight would grow too much.
///
/// In each recipe one transition is silent, so neither touches a place that the other tests or resets.
pub(super) fn replace(net: &mut Graph, old: &[CommandId], recipes: &[Recipe]) -> Option<()> {
    let arcs = |transition: CommandId| net.arcs(transition).len() as isize;
    let added: isize = recipes.iter().map(|[(first, _), (second, _)]| arcs(*first) + arcs(*second) - 2).sum();
    let more_arcs = added - old.iter().copied().map(arcs).sum::<isize>();
    if !net.has_room(recipes.len() as isize - old.len() as isize, more_arcs) {
        return None;
    }
    let firings: Vec<Firing> = recipes.iter().map(|&recipe| compose(net, recipe)).collect::<Option<_>>()?;
    old.iter().for_each(|&transition| _ = net.remove(transition));
    firings.into_iter().zip(recipes).for_each(|(firing, &recipe)| net.add(firing, recipe));
    Some(())
}

/// The steps of `recipe` as one, unless a weight gets too large.
pub(super) fn compose(net: &Graph, recipe: Recipe) -> Option<Firing> {
    let [first, second] = recipe.map(|(transition, _)| net.firing(transition));
    let mut changes = Vec::with_capacity(first.transfer.changes.len() + second.transfer.changes.len());
    for (firing, (_, times)) in [first, second].into_iter().zip(recipe) {
        for &arc in &firing.transfer.changes {
            changes.push(repeated(arc, times)?);
        }
    }
    changes.sort_by_key(|arc| arc.variable);
    changes.dedup_by(|later, earlier| {
        let same = later.variable == earlier.variable;
        if same {
            earlier.needs = earlier.needs.max(later.needs - earlier.adds);
            earlier.adds += later.adds;
        }
        same
    });
    changes.retain(|arc| !is_void(arc));
    changes.iter().all(|arc| arc.needs.max(arc.adds) <= MAX_TOKENS).then(|| Firing {
        transfer: Transfer { changes },
        clauses: [&first.clauses[..], &second.clauses].concat(),
        resets: [&first.resets[..], &second.resets].concat(),
    })
}

fn repeated(arc: Change, times: i64) -> Option<Change> {
    let adds = arc.adds.checked_mul(times).filter(|adds| (-MAX_TOKENS..=MAX_TOKENS).contains(adds))?;
    Some(Change { needs: arc.needs + (arc.adds - adds).max(0), adds, ..arc })
}
