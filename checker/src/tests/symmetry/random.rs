//! Seeded random models that are symmetric by construction, and formulas about them.

use std::fmt::Write;

use fastrand::Rng;
use spelunk_logic::properties::Kind;

/// A variable, conditions on it, and statements that change it. `i` is the process, and `j` a parameter.
struct Feature {
    declaration: &'static str,
    conditions: &'static [&'static str],
    statements: &'static [&'static str],
}

/// The first three relate no two values to each other.
const FEATURES: [Feature; 6] = [
    Feature {
        declaration: "0..2 level[Id];",
        conditions: &["level[i] == 0", "level[j] > level[i]", "(forall k in Id: level[k] < 2)"],
        statements: &["level[i] = (level[j] + 1) % 3", "level[j] = 1", "for k in Id { level[k] = 0 }"],
    },
    Feature {
        declaration: "optional Id owner;",
        conditions: &["owner == none", "owner == i", "owner != j"],
        statements: &["owner = i", "owner = none", "owner = j"],
    },
    Feature {
        declaration: "type Key = symmetric 0..1; optional Key key; int stock[Key];",
        conditions: &["(exists k in Key: stock[k] == 0)", "(key != none and stock[key] > 0)"],
        statements: &["key = none", "if key != none { stock[key] = 1000 - stock[key] }"],
    },
    Feature {
        declaration: "bool knows[Id][Id];",
        conditions: &["(not knows[i][j])", "knows[j][i]", "(exists k in Id: knows[i][k] and knows[k][j])"],
        statements: &["knows[i][j] = true", "knows[j][i] = not knows[i][j]", "knows[i] = false"],
    },
    Feature {
        declaration: "optional Id next[Id];",
        conditions: &["next[i] == none", "next[j] != i", "(next[i] != none and next[next[i]] == j)"],
        statements: &["next[i] = j", "next[j] = next[i]", "if next[j] != none { next[next[j]] = i }"],
    },
    Feature { declaration: "channel {Id} queue[2];", conditions: &["empty(queue)"], statements: &["mine = not mine"] },
];

/// A typed model. With many processes it may take only a few steps, and so stays small.
pub fn program(seed: u64) -> String {
    let mut dice = Rng::with_seed(seed);
    let size = [2, 3, 3, 3, 4, 6][dice.usize(..6)];
    let mut features = Vec::from_iter(FEATURES.iter().filter(|_| dice.u8(..3) == 0).take(2));
    features.extend(features.is_empty().then_some(&FEATURES[4]));
    let declarations = String::from_iter(features.iter().map(|feature| feature.declaration));
    let mut transitions =
        Vec::from_iter((0..dice.usize(3..5)).map(|number| transition(&mut dice, number, &features, size > 3)));
    if declarations.contains("queue") && size < 4 {
        transitions
            .push("a -> b { sync queue!i; }, b -> c { sync queue?last; effect mine = last == i, last = none; }".into());
    }
    if declarations.contains("Key") {
        transitions.push("Pick(k: Key): a -> a { effect key = k; }".into());
    }
    let assertion = ["", "assert c: mine or not P[i].a;", "assert c: not mine;"][dice.usize(..3)];
    format!(
        "type Id = symmetric 1..{size}; 0..3 steps; {declarations}
        process P[i: Id] {{ bool mine; optional Id last; state a, b, c; init a; {assertion} trans {}; }}
        system async;",
        transitions.join(",\n")
    )
}

fn transition(dice: &mut Rng, number: usize, features: &[&Feature], is_counted: bool) -> String {
    let mut pick = |common: &[&'static str], own: fn(&Feature) -> &'static [&'static str]| {
        let all = Vec::from_iter(common.iter().chain(features.iter().flat_map(|feature| own(feature))));
        *all[dice.usize(..all.len())]
    };
    let guard = pick(&["true", "true", "i != j", "P[j].a", "mine"], |feature| feature.conditions);
    let effect = pick(&["mine = not P[j]->mine"], |feature| feature.statements);
    let (limit, count) = if is_counted { (" and steps < 3", ", steps = steps + 1") } else { ("", "") };
    let (from, to) =
        (["a", "b", "c", "a"][number], ["b", "c", "a", "a"][if dice.bool() { number } else { dice.usize(..4) }]);
    let fairness = if dice.u8(..12) == 0 { ["fair", "strong fair"][dice.usize(..2)] } else { "" };
    format!("{fairness} T{number}(j: Id): {from} -> {to} {{ guard {guard}{limit}; effect {effect}{count}; }}")
}

/// Formulas about a [`program`], of which some name single processes.
pub fn formulas(seed: u64) -> Vec<(Kind, String)> {
    const CONDITIONS: [&str; 8] = [
        "(exists i in Id: P[i].c)",
        "(forall i in Id: P[i].a)",
        "((count i in Id: P[i].b) > 1)",
        "(exists i, j in Id: P[i].b && P[j]->mine && i != j)",
        "(forall i in Id: P[i]->mine -> P[i].c)",
        "P[1].b",
        "(P[1].a || P[2].c)",
        "deadlock",
    ];
    const SHAPES: [(Kind, &str); 11] = [
        (Kind::Invariant, "!$p || $q"),
        (Kind::Reach, "$p && !$q"),
        (Kind::Bound, "count i in Id: P[i].c"),
        (Kind::Ltl, "G ($p -> F $q)"),
        (Kind::Ltl, "FG $p || GF $q"),
        (Kind::Ltl, "!$p U X $q"),
        (Kind::Ltl, "forall i in Id: G (P[i].b -> F (P[i].c || $p))"),
        (Kind::Ctl, "AG ($p -> EF $q)"),
        (Kind::Ctl, "EG !$p"),
        (Kind::Ctl, "AF $p"),
        (Kind::Ctl, "E[!$p U EX $q]"),
    ];
    let mut dice = Rng::with_seed(!seed);
    let mut condition = || CONDITIONS[dice.usize(..CONDITIONS.len())];
    SHAPES.map(|(kind, shape)| (kind, shape.replace("$p", condition()).replace("$q", condition()))).into()
}

/// How many copies there are, and whether two are neighbours.
type Topology = (usize, fn(usize, usize) -> bool);

/// A net, as IR: copies of two places, between which the same transitions move tokens wherever the copies are neighbours.
pub fn net(seed: u64) -> String {
    let mut dice = Rng::with_seed(seed);
    let topologies: [Topology; 6] = [
        (5, |one, other| (one + 1) % 5 == other),
        (6, |one, other| [1, 5].contains(&one.abs_diff(other))),
        (7, |one, other| one == other),
        (6, |one, other| one != other),
        (9, |one, other| one / 3 == other / 3 && (one + 1) % 3 == other % 3),
        (16, |one, other| (one ^ other).is_power_of_two()),
    ];
    let (copies, are_neighbours) = topologies[dice.usize(..6)];
    let mut text = format!("spelunk-ir 1 place pool = {}\n", dice.u8(2..=3));
    (0..copies).for_each(|copy| writeln!(text, "place a{copy} = 0 place b{copy} = 0").unwrap());
    let mut moves = vec![[Some("pool"), Some("a$i"), None], [Some("a$i"), Some("b$j"), None]];
    let mut place = || ["a$i", "b$i", "a$j", "b$j", "pool"][dice.usize(..5)];
    moves.extend([false, true].map(|is_inhibited| [Some(place()), Some(place()), is_inhibited.then(&mut place)]));
    for (i, j) in (0..copies * copies).map(|pair| (pair / copies, pair % copies)).filter(|&(i, j)| are_neighbours(i, j))
    {
        for (number, places) in moves.iter().enumerate() {
            let [from, to, empty] =
                places.map(|place| place.map(|it| it.replace("$i", &i.to_string()).replace("$j", &j.to_string())));
            let (from, to, inhibitor) =
                (from.unwrap(), to.unwrap(), empty.map_or(String::new(), |it| format!("when {it} < 2;")));
            let effect = if from == to { String::new() } else { format!("{from} = {from} + -1; {to} = {to} + 1;") };
            writeln!(text, "command \"t{number}_{i}_{j}\" {{ when {from} >= 1; {inhibitor} {effect} }}").unwrap();
        }
    }
    text + "end"
}

/// An unfolded net, as IR, whose transitions move tokens between the colours and the pairs of colours of one class.
pub fn relations(seed: u64) -> String {
    const SIZE: usize = 6;
    let mut dice = Rng::with_seed(seed);
    let mut text = format!("spelunk-ir 1 place pool = {} sort {SIZE} from 0\n", dice.u8(2..=3));
    let lefts = Vec::from_iter((0..SIZE).map(|colour| format!("a{colour}")));
    let pairs = Vec::from_iter((0..SIZE * SIZE).map(|pair| format!("r{}_{}", pair / SIZE, pair % SIZE)));
    lefts.iter().chain(&pairs).for_each(|place| writeln!(text, "place {place} = 0").unwrap());
    let mut moves = vec![["pool", "a$i", "r$i_$j"], ["a$i", "r$i_$j", "a$j"]];
    moves.extend(
        [(); 2].map(|()| [(); 3].map(|()| ["a$i", "a$k", "r$i_$j", "r$j_$k", "r$k_$i", "pool"][dice.usize(..6)])),
    );
    let (mut transitions, bindings) = (String::new(), SIZE.pow(3));
    for (number, places) in moves.iter().enumerate() {
        for binding in 0..bindings {
            let [i, j, k] = [1, SIZE, SIZE * SIZE].map(|stride| (binding / stride % SIZE).to_string());
            let [from, to, empty] = places.map(|it| it.replace("$i", &i).replace("$j", &j).replace("$k", &k));
            let effect = if from == to { String::new() } else { format!("{from} = {from} + -1; {to} = {to} + 1;") };
            writeln!(text, "command \"t{number}_{binding}\" {{ when {from} >= 1; when {empty} < 2; {effect} }}")
                .unwrap();
        }
        writeln!(transitions, "transition \"t{number}\" = {} to {}", number * bindings, (number + 1) * bindings)
            .unwrap();
    }
    let [lefts, pairs] = [lefts, pairs].map(|places| {
        Vec::from_iter(places.iter().enumerate().map(|(colour, place)| format!("{colour}: {place}"))).join(", ")
    });
    format!(
        r#"{text} coloured multiset "Pool" of [] = [0: pool] multiset "Left" of [0] = [{lefts}]
        multiset "Pair" of [0, 0] = [{pairs}] {transitions} end"#
    )
}
