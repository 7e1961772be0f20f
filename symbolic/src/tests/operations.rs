//! Operations on random subsets of a space, against the same on plain sets.

use super::*;

type Plain = BTreeSet<State>;

fn subset(space: &mut Space<'_>, all: &[State], rng: &mut fastrand::Rng) -> Result<(States, Plain), Cutoff> {
    let density = rng.f64();
    let plain = Plain::from_iter(all.iter().filter(|_| rng.f64() < density).cloned());
    let mut states = space.complement(&space.all())?;
    for state in &plain {
        let single = space.singleton(state)?;
        states = space.apply(Engine::union, &states, &single)?;
    }
    Ok((states, plain))
}

#[test]
fn set_operations_and_images_agree_with_plain_sets() {
    let (mut grown, mut transient) = (0, 0);
    for (seed, model, expected) in small_models(500) {
        let (semantics, mut rng) = (Semantics::new(&model), random::rng(seed));
        let targets = |state: &State| semantics.successors(state).unwrap().into_iter().map(|step| step.target);
        let leading_to = |within: &Plain, ends: &Plain| {
            Plain::from_iter(within.iter().filter(|state| targets(state).any(|next| ends.contains(&next))).cloned())
        };
        in_random_order(&model, seed, |space| {
            let (left, one) = subset(space, &expected.states, &mut rng)?;
            let (right, other) = subset(space, &expected.states, &mut rng)?;
            let (common, mut closure) = (space.apply(Engine::intersection, &left, &right)?, &one & &other);
            while let more = &leading_to(&one, &closure) | &closure
                && more != closure
            {
                (closure, grown) = (more, grown + 1);
            }
            let mut endless = one.clone();
            while let fewer = leading_to(&endless, &endless)
                && fewer != endless
            {
                endless = fewer;
            }
            let Engine { events, terms, .. } = &space.engine;
            let has_transient_events = recurrence::recurrent(&events.steps, terms).len() < events.steps.len();
            transient += usize::from(has_transient_events && !endless.is_empty());
            let results = [
                ("endless", space.endless_paths(&left, |_, _| false)?, endless),
                ("union", space.apply(Engine::union, &left, &right)?, &one | &other),
                ("difference", space.apply(Engine::difference, &left, &right)?, &one - &other),
                ("successors", space.successors(&left)?, one.iter().flat_map(targets).collect()),
                ("predecessors", space.predecessors(&left, &right)?, leading_to(&one, &other)),
                ("closure", space.apply(Engine::backward_closure, &left, &common)?, closure),
                ("intersection", common, &one & &other),
            ];
            for (name, states, plain) in results {
                assert_eq!(listed(space, &states), plain, "seed {seed}: {name}");
                assert_eq!(space.count(&states)?, plain.len().into(), "seed {seed}: {name}");
                assert_eq!(states == left, plain == one, "seed {seed}: {name}");
            }
            Ok(())
        });
    }
    floor!(grown > 100 && transient > 10, "{grown} {transient}");
}
