//! Seeded random models whose parts have little to do with each other, so that there is much to prune, rightly or not.

use std::sync::Arc;

use fastrand::Rng;
use spelunk_ir::{Model, random};

/// A net with every kind of arc, or a program.
pub fn model(seed: u64) -> Arc<Model> {
    let rng = &mut spelunk_ir::random::rng(seed);
    let model = match seed % 16 {
        0 => random::net(seed),
        1 => Model { property: None, ..random::program(seed) },
        2..6 => spelunk_petri::lower(&spelunk_petri::random::net(seed)),
        6..10 => parse(&loose_net(rng)),
        _ => parse(&loose_program(rng)),
    };
    Arc::new(model)
}

pub fn parse(body: &str) -> Model {
    format!("spelunk-ir 1 {body} end").parse().unwrap_or_else(|error| panic!("{error:?} in {body}"))
}

/// Transitions that move tokens between any two places, some with weights and with a side condition or a reset.
fn loose_net(rng: &mut Rng) -> String {
    let places = rng.usize(5..11);
    let mut text = String::from_iter((0..places).map(|p| format!("place p{p} = {} ", [0, 0, 1, 1, 2][rng.usize(..5)])));
    for number in 0..rng.usize(4..10) {
        let mut order = Vec::from_iter(0..places);
        rng.shuffle(&mut order);
        let ([from, to, side, other], [taken, given, k]) =
            ([0, 1, 2, 3].map(|index| order[index]), [(); 3].map(|()| 1 + rng.u8(..5) / 4));
        let (guard, effect) = match rng.u8(..14) {
            0 | 1 => (format!("when p{side} >= {k};"), String::new()),
            2 | 3 => (format!("when p{side} < {k};"), String::new()),
            4 => (format!("when or(p{side} < {k}, p{other} >= 1);"), String::new()),
            5 => (String::new(), format!("p{side} = 0;")),
            6 => (format!("when p{side} >= {k};"), format!("p{side} = p{side} + -1;")),
            7 => (format!("when p{side} < 2;"), format!("p{side} = p{side} + 1;")),
            _ => Default::default(),
        };
        text += &format!(
            "command \"t{number}\" {{ when p{from} >= {taken}; {guard} {effect} \
             p{from} = p{from} + -{taken}; p{to} = p{to} + {}; }} ",
            given.min(taken)
        );
    }
    text
}

/// Processes that now and then use a shared variable or meet. One in three can do so carelessly.
fn loose_program(rng: &mut Rng) -> String {
    let (processes, is_careless) = (rng.usize(2..5), rng.u8(..3) == 0);
    let mut text = "data x: 0..2 = 0 data y: 0..2 = 1 data z: 0..2 = 0 data a: 0..2 = [0, 1] ".to_owned();
    text.extend((0..processes).map(|p| format!("location P{p}: [s0, s1, s2] = 0 data v{p}: 0..2 = 0 ")));
    text.extend((0..processes).map(|p| format!("process P{p} at P{p} ")));
    for (p, number) in (0..processes).flat_map(|p| (0..4).map(move |number| (p, number))) {
        let from = if number < 3 { number } else { rng.usize(..3) };
        let to = if number < 3 && rng.u8(..4) > 0 { (from + 1) % 3 } else { rng.usize(..3) };
        let (own, partner) = (format!("v{p}"), (p + rng.usize(1..processes)) % processes);
        let [g, h] = [(); 2].map(|()| ["x", "y", "z", "a[0]", "a[1]", &own, &own][rng.usize(..7)]);
        let [k, j] = [(); 2].map(|()| rng.u8(..3));
        let (guard, effect) = match rng.u8(..if is_careless { 32 } else { 26 }) {
            0 => (format!("{g} == {k}"), format!("{h} = {j};")),
            1 => (format!("{g} != {k}"), format!("{g} = {j};")),
            2 => (format!("{g} < 2"), format!("{g} = {g} + 1;")),
            3 => (format!("{g} > 0"), format!("{g} = {g} - 1;")),
            4 => (format!("{g} <= {h}"), String::new()),
            5 => (format!("or({g} == {k}, {h} != {j})"), String::new()),
            6 => (format!("P{partner} != {k}"), String::new()),
            7 => (format!("P{partner} == {k}"), format!("P{partner} = {j};")),
            8 => (format!("{g} < 2; when a[{g}] == {k}"), String::new()),
            9 => ("1".into(), format!("{g} = {h};")),
            10 => ("1".into(), format!("a[{g} % 2] = {k};")),
            11 => ("1".into(), format!("if {g} == {k} {{ {h} = {j}; }}")),
            12..15 => ("1".into(), format!("{g} = {k};")),
            26 | 27 => (format!("a[{g}] != {k}; when {h} == {j}"), String::new()),
            28 | 29 => ("1".into(), format!("{g} = {g} + 1;")),
            30 => (format!("{h} == {j}"), format!("{g} = {g} - 1;")),
            31 => ("1".into(), format!("{own} = 2 / {g};")),
            _ => ("1".into(), String::new()),
        };
        text += &format!("command \"t{p}_{number}\" {{ when P{p} == {from}; when {guard}; P{p} = {to}; {effect} }} ");
    }
    text
}
