//! Priorities as guards: a transition gets a clause for each one above it, which says that that one is not enabled.
//!
//! Transitions with the same rivals share the work. Rivals that need the same tokens give one clause, and a clause that
//! the rest of the guard implies is left out. So only rivals that really differ multiply.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use spelunk_ir::{Clause, Firing, IdVec, Threshold, VarId};

use crate::{Flaw, Net, TransitionId};

/// For each transition that has rivals, what they add to its guard. `firings` are the transitions without priorities.
pub(crate) fn clauses(net: &Net, firings: &[Firing], limit: usize) -> Result<Vec<(TransitionId, Vec<Clause>)>, Flaw> {
    let mut rules_over: HashMap<TransitionId, Vec<usize>> = HashMap::default();
    for (rule, priority) in net.priorities.iter().enumerate() {
        priority.lower.iter().for_each(|&transition| rules_over.entry(transition).or_default().push(rule));
    }
    let mut classes: BTreeMap<&[usize], Vec<TransitionId>> = BTreeMap::new();
    rules_over.iter().for_each(|(&transition, rules)| classes.entry(rules).or_default().push(transition));
    let (mut found, mut left) = (Vec::new(), limit);
    let mut spend = |work| left.checked_sub(work).map(|rest| left = rest).ok_or(Flaw::TooManyPriorities);
    for (rules, members) in classes {
        let rivals = above(net, &rules_over, rules, &mut spend)?;
        let mut shared = Vec::new();
        for rival in rivals {
            shared.extend(disabled(&firings[rival.0 as usize]));
            spend(shared.last().map_or(0, |clause| clause.0.len()))?;
        }
        let shared = without_implied(shared);
        for transition in members {
            spend(shared.iter().map(|clause| clause.0.len()).sum())?;
            found.push((transition, given(&firings[transition.0 as usize], &shared)));
        }
    }
    Ok(found)
}

/// A transition that is above itself, if there is one.
pub(crate) fn cycle(net: &Net) -> Option<TransitionId> {
    // Kahn's algorithm. A rule waits for its higher transitions, and a transition for the rules over it.
    let mut waits: IdVec<TransitionId, usize> = vec![0; net.transitions.len()].into();
    let mut rules_under: IdVec<TransitionId, Vec<usize>> = vec![Vec::new(); net.transitions.len()].into();
    let mut rule_waits: Vec<usize> = net.priorities.iter().map(|priority| priority.higher.len()).collect();
    for (rule, priority) in net.priorities.iter().enumerate().filter(|(_, priority)| !priority.higher.is_empty()) {
        priority.lower.iter().for_each(|&transition| waits[transition] += 1);
        priority.higher.iter().for_each(|&transition| rules_under[transition].push(rule));
    }
    let mut ready: Vec<TransitionId> = waits.ids().filter(|&transition| waits[transition] == 0).collect();
    while let Some(transition) = ready.pop() {
        for &rule in &rules_under[transition] {
            rule_waits[rule] -= 1;
            for &lower in net.priorities[rule].lower.iter().filter(|_| rule_waits[rule] == 0) {
                waits[lower] -= 1;
                ready.extend((waits[lower] == 0).then_some(lower));
            }
        }
    }
    // What still waits is on a cycle or below one. Climbing from there ends on the cycle.
    let mut over = vec![None; net.transitions.len()];
    for priority in &net.priorities {
        let stuck = priority.higher.iter().copied().find(|&transition| waits[transition] > 0);
        priority.lower.iter().for_each(|lower| over[lower.0 as usize] = stuck.or(over[lower.0 as usize]));
    }
    let start = waits.ids().find(|&transition| waits[transition] > 0);
    std::iter::successors(start, |transition| over[transition.0 as usize]).nth(waits.len())
}

/// The transitions that `rules` put higher, and all above those.
fn above(
    net: &Net,
    rules_over: &HashMap<TransitionId, Vec<usize>>,
    rules: &[usize],
    spend: &mut impl FnMut(usize) -> Result<(), Flaw>,
) -> Result<HashSet<TransitionId>, Flaw> {
    let (mut open, mut seen, mut rivals) = (rules.to_vec(), HashSet::default(), HashSet::default());
    while let Some(rule) = open.pop() {
        let higher = if seen.insert(rule) { &net.priorities[rule].higher[..] } else { &[] };
        spend(1 + higher.len())?;
        let fresh = higher.iter().filter(|&&rival| rivals.insert(rival));
        open.extend(fresh.filter_map(|rival| rules_over.get(rival)).flatten());
    }
    Ok(rivals)
}

/// The tests that a firing's own guard is made of.
fn tests(firing: &Firing) -> impl Iterator<Item = Threshold> {
    let needs = firing.transfer.changes.iter().filter(|change| change.needs > 0);
    let needs = needs.map(|change| Threshold::AtLeast(change.variable, change.needs));
    needs.chain(firing.ceilings().map(|(place, ceiling)| Threshold::Below(place, ceiling)))
}

/// The clause that holds where `rival` is not enabled, or `None` if that is everywhere.
fn disabled(rival: &Firing) -> Option<Clause> {
    let can_fire = rival.clauses.iter().all(|clause| !clause.0.is_empty());
    can_fire.then(|| Clause(tests(rival).map(|test| !test).collect()))
}

/// What is left of `clauses` where `firing` is enabled.
fn given(firing: &Firing, clauses: &[Clause]) -> Vec<Clause> {
    let known = Known::from(tests(firing));
    let open = clauses.iter().filter(|clause| !clause.0.iter().any(|&test| known.implies(test)));
    let possible = |clause: &Clause| Clause(clause.0.iter().copied().filter(|&test| !known.implies(!test)).collect());
    without_implied(open.map(possible).collect())
}

/// Drops repeated clauses, and those that follow from a clause of at most one test.
fn without_implied(mut clauses: Vec<Clause>) -> Vec<Clause> {
    clauses.sort_unstable();
    clauses.dedup();
    if clauses.first().is_some_and(|first| first.0.is_empty()) {
        clauses.truncate(1);
    }
    let known = Known::from(clauses.iter().filter(|clause| clause.0.len() == 1).map(|clause| clause.0[0]));
    clauses.retain(|clause| clause.0.len() == 1 || !clause.0.iter().any(|&test| known.implies(test)));
    clauses
}

/// For some places, the least number of tokens, and one that is too many.
struct Known(HashMap<VarId, (i64, i64)>);

impl Known {
    const NOTHING: (i64, i64) = (0, i64::MAX);

    fn from(tests: impl Iterator<Item = Threshold>) -> Self {
        let mut known = HashMap::default();
        for test in tests {
            let (least, ceiling) = known.entry(test.variable()).or_insert(Self::NOTHING);
            match test {
                Threshold::AtLeast(_, tokens) => *least = tokens.max(*least),
                Threshold::Below(_, tokens) => *ceiling = tokens.min(*ceiling),
            }
        }
        Self(known)
    }

    fn implies(&self, test: Threshold) -> bool {
        let (least, ceiling) = self.0.get(&test.variable()).copied().unwrap_or(Self::NOTHING);
        match test {
            Threshold::AtLeast(_, tokens) => least >= tokens,
            Threshold::Below(_, tokens) => ceiling <= tokens,
        }
    }
}
