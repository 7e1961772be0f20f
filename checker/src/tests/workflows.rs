//! Soundness and reversibility by each technique that has a way of its own, against the plain search.

use spelunk_petri::{Arc as NetArc, Net, Place, PlaceId, Transition};

use super::*;

/// A workflow of nested blocks. Two in three get a further transition, which may break it.
fn workflow(seed: u64, is_closed: bool) -> Model {
    let mut rng = spelunk_ir::random::rng(seed);
    let (mut places, mut arcs): (u32, Vec<[Vec<u32>; 2]>) =
        (4, vec![[vec![0], vec![2]], [vec![2], vec![3]], [vec![3], vec![1]]]);
    for _ in 0..rng.usize(1..7) {
        let (chosen, [one, other]) = (rng.usize(..arcs.len()), [places, places + 1]);
        let [inputs, outputs] = arcs.swap_remove(chosen);
        places += 2;
        match rng.u8(..4) {
            3 => {
                let lock = places;
                places += 1;
                arcs.extend([
                    [inputs, vec![one, lock]],
                    [vec![one, lock], vec![other, lock]],
                    [vec![other, lock], outputs],
                ]);
            }
            0 => arcs.extend([[inputs, vec![one, other]], [vec![one, other], outputs]]),
            1 => arcs.extend([
                [inputs.clone(), vec![one]],
                [inputs, vec![other]],
                [vec![one], outputs.clone()],
                [vec![other], outputs],
            ]),
            _ => arcs.extend([
                [inputs, vec![one]],
                [vec![one], vec![other]],
                [vec![other], vec![one]],
                [vec![other], outputs],
            ]),
        }
    }
    let inner = [(); 2]
        .map(|()| Vec::from_iter(std::collections::BTreeSet::from_iter((0..rng.u8(1..3)).map(|_| rng.u32(2..places)))));
    arcs.extend((!seed.is_multiple_of(3)).then_some(inner));
    arcs.extend(is_closed.then(|| [vec![1], vec![0]]));
    let side = |places: &[u32]| places.iter().map(|&place| NetArc { place: PlaceId(place), weight: 1 }).collect();
    let transition = |(number, [inputs, outputs]): (usize, &[Vec<u32>; 2])| Transition {
        id: format!("t{number}"),
        inputs: side(inputs),
        outputs: side(outputs),
        ..Transition::default()
    };
    let place = |number| Place { id: format!("p{number}"), initial: (number == 0).into(), ..Place::default() };
    let mut net = Net {
        places: (0..places).map(place).collect(),
        transitions: arcs.iter().enumerate().map(transition).collect(),
        ..Net::default()
    };
    net.normalise().unwrap();
    spelunk_petri::lower(&net)
}

/// Returns how often `techniques` have proved `property`, and how often refuted it.
fn agree(property: &Property, techniques: &[&str]) -> [usize; 2] {
    let mut verdicts = [0; 2];
    for seed in 0..90 {
        let model = Arc::new(workflow(seed, *property == Property::Reversible));
        let request = Request { warnings: false, ..Request::new(&model, vec![property.clone().into()]) };
        let [expected, found] = [&["search"], techniques].map(|techniques| {
            run_with(&model, &request, techniques, Settings { max_states: Some(1000), threads: 1, ..interpreted() })
                .outcomes
                .remove(0)
        });
        assert!(!found.is_inconsistent(), "seed {seed}: {found:?}");
        if let Some((expected, holds)) = expected.holds().zip(found.holds()) {
            assert_eq!((holds, found.culprits.is_empty()), (expected, expected), "seed {seed}");
            verdicts[usize::from(!holds)] += 1;
        }
    }
    verdicts
}

#[test]
fn a_condensed_workflow_is_as_sound() {
    let [sound, unsound] = agree(&Property::Sound, &["reductions"]);
    spelunk_ir::floor!(sound > 25 && unsound > 25, "{sound} {unsound}");
}

#[test]
fn theory_proves_only_what_holds() {
    for property in [Property::Sound, Property::Reversible] {
        let [proved, _] = agree(&property, &["theory"]);
        spelunk_ir::floor!(proved > 10, "{proved}");
    }
}

#[test]
fn goals_and_formulas_decide_as_the_graph_does() {
    for property in [Property::Sound, Property::Reversible] {
        let [proved, refuted] = agree(&property, &["rewriting", "walk", "state-equation", "local"]);
        spelunk_ir::floor!(proved > 15 && refuted > 5, "{proved} {refuted}");
    }
}

#[test]
fn a_prefix_decides_the_goals_of_safe_workflows() {
    let [proved, refuted] = agree(&Property::QuasiLive, &["prefix"]);
    spelunk_ir::floor!(proved > 25 && refuted > 2, "{proved} {refuted}");
}
