use std::collections::BTreeSet;

use spelunk_ir::random::{MAX_STATES, net};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Model, VarId};
use spelunk_petri::scout::{Pump, pump_on, scout};

/// The model with these declarations.
fn parse(declarations: &str) -> Model {
    format!("spelunk-ir 1 {declarations} end").parse().unwrap()
}

/// A net from its marked places and its transitions, each written as `inputs > outputs`.
fn arrows(marked: &[(&str, i64)], transitions: &[impl AsRef<str>]) -> Model {
    let sides: Vec<(&str, &str)> =
        transitions.iter().map(|transition| transition.as_ref().split_once('>').unwrap()).collect();
    let places: BTreeSet<&str> =
        sides.iter().flat_map(|side| [side.0, side.1]).flat_map(str::split_whitespace).collect();
    let tokens = |place| marked.iter().find(|entry| entry.0 == place).map_or(0, |entry| entry.1);
    let mut text: String = places.iter().map(|&place| format!("place {place} = {} ", tokens(place))).collect();
    for (inputs, outputs) in sides {
        let count = |side: &str, place| side.split_whitespace().filter(|&name| name == place).count() as i64;
        let touched: BTreeSet<&str> = [inputs, outputs].into_iter().flat_map(str::split_whitespace).collect();
        let guard: String = touched.iter().map(|&p| format!("when {p} >= {};", count(inputs, p))).collect();
        let add = |&p: &_| format!("{p} = {p} + {};", count(outputs, p) - count(inputs, p));
        text += &format!(r#"command "" {{ {guard} {} }}"#, touched.iter().map(add).collect::<String>());
    }
    parse(&text)
}

fn assert_pumps(model: &Model, pump: &Pump) {
    let semantics = Semantics::new(model);
    let fire = |state: State, &id: &CommandId| {
        assert_eq!(semantics.enabled(&model.commands[id], &state), Ok(true));
        semantics.fire(&model.commands[id], &state).unwrap()
    };
    let before = pump.prefix.iter().fold(semantics.initial(), fire);
    let after = pump.cycle.iter().fold(before.clone(), fire);
    assert!(before.0.iter().zip(&after.0).all(|(before, after)| before <= after));
    assert!(semantics.values(&before, pump.place) < semantics.values(&after, pump.place));
}

/// The lengths of the prefix and the cycle, and the name of the place.
fn found(model: &Model) -> (usize, usize, &str) {
    let pump = scout(model, 1).unwrap().pump.expect("the net is unbounded");
    assert_pumps(model, &pump);
    (pump.prefix.len(), pump.cycle.len(), &model.variables[pump.place].name)
}

#[test]
fn sightings_agree_with_exhaustive_search() {
    let (mut pumps, mut broken, mut underestimated) = (0, 0, 0);
    for seed in 0..150 {
        let model = net(seed);
        let (semantics, sighting) = (Semantics::new(&model), scout(&model, 1).unwrap());
        if let Some(pump) = &sighting.pump {
            assert_pumps(&model, pump);
            pumps += 1;
            continue;
        }
        let space = semantics.explore(50 * MAX_STATES).unwrap_or_else(|_| panic!("seed {seed} has a pump"));
        let sum = |state, places: &[VarId]| places.iter().map(|&place| semantics.values(state, place)[0]).sum::<i64>();
        let most = |places: &[VarId]| space.states.iter().map(|state| sum(state, places)).max().unwrap();
        assert!(sighting.most.entries().all(|(place, &seen)| seen <= most(&[place])), "seed {seed}");
        underestimated += usize::from(sighting.most.entries().any(|(place, &seen)| seen < most(&[place])));
        let units = &model.facts.units;
        assert_eq!(sighting.broken_units, (0..units.len()).filter(|&unit| most(&units[unit]) > 1).collect::<Vec<_>>());
        broken += sighting.broken_units.len();
    }
    spelunk_ir::floor!(pumps > 5 && broken > 5 && underestimated < 15, "{pumps} {broken} {underestimated}");
}

#[test]
fn plain_pumps_are_short() {
    assert_eq!(found(&arrows(&[], &["> p", "p >"])), (0, 1, "p"));
    let producer = arrows(&[("a", 1), ("c", 1)], &["a > b", "b > a box", "box c > d", "d > c"]);
    assert!(matches!(found(&producer), (0..=1, 2, "box")));
}

#[test]
fn a_pump_is_found_behind_a_long_prefix() {
    let mut transitions: Vec<String> = (0..3000).map(|at| format!("s{at} > s{}", at + 1)).collect();
    transitions.push("s3000 > s3000 heap".into());
    assert_eq!(found(&arrows(&[("s0", 1)], &transitions)), (3000, 1, "heap"));
}

#[test]
fn a_pump_is_found_behind_many_choices() {
    for wrong in ["s0", "trap"] {
        let choice = |at| [format!("s{at} > {wrong}"), format!("s{at} > s{}", at + 1), format!("s{at} > {wrong}")];
        let transitions: Vec<String> = (0..200).flat_map(choice).chain(["s200 > s200 heap".into()]).collect();
        assert_eq!(found(&arrows(&[("s0", 1)], &transitions)), (200, 1, "heap"));
    }
}

#[test]
fn a_pump_is_found_among_busy_neighbours() {
    let toggles = (0..300).flat_map(|at| [format!("on{at} > off{at}"), format!("off{at} > on{at}")]);
    let transitions: Vec<String> = toggles.chain(["a > b", "b > c", "c > a heap"].map(String::from)).collect();
    let names: Vec<String> = (0..300).map(|at| format!("on{at}")).chain(["a".into()]).collect();
    let model = arrows(&names.iter().map(|name| (name.as_str(), 1)).collect::<Vec<_>>(), &transitions);
    assert!(matches!(found(&model), (0..=2, 3, "heap")));
}

#[test]
fn a_path_yields_its_pump() {
    let model = arrows(&[("start", 1), ("fuel", 5)], &["start > a", "a > b", "b > a heap", "fuel > ash ash"]);
    let path = |steps: &[u32]| steps.iter().copied().map(CommandId).collect::<Vec<_>>();
    let long = [&[3, 0][..], &[1, 2].repeat(100_000), &[3, 3]].concat();
    let pump = pump_on(&model, &path(&long)).unwrap();
    assert_pumps(&model, &pump);
    assert_eq!((pump.prefix, pump.cycle), (path(&[0]), path(&[1, 2])));
    for steps in [&[][..], &[0, 1, 3, 3], &[1, 2], &[9]] {
        assert_eq!(pump_on(&model, &path(steps)), None);
    }
}

#[test]
fn only_nets_are_scouted_and_always_alike() {
    assert_eq!(scout(&parse(r#"place p = 0 command "" { p = 1; }"#), 1), None);
    assert_eq!(scout(&parse(r#"data x: 0..9 = 0 command "" { x = x + 1; }"#), 1), None);
    assert_eq!(scout(&net(3), 2), scout(&net(3), 2));
    let overfilled = parse(r#"place p = 1 command "" { p = p + 9223372036854775807; }"#);
    assert_eq!(scout(&overfilled, 0).map(|sighting| (sighting.most.to_vec(), sighting.pump)), Some((vec![1], None)));
}
