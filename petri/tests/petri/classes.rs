//! The classes of small nets.

use crate::Builder;

/// The classes of a net of four places, from the inputs and outputs of its transitions.
fn classes(transitions: &[(&[usize], &[usize])]) -> String {
    let mut net = Builder::default();
    let places = net.places(4, 1);
    for sides in transitions {
        let [inputs, outputs] =
            [sides.0, sides.1].map(|side| side.iter().map(|&number| places[number]).collect::<Vec<_>>());
        net.step(&inputs, &outputs);
    }
    net.0.classes().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_class_has_a_net_inside_and_one_outside() {
    assert_eq!(
        classes(&[(&[0], &[1]), (&[1], &[2]), (&[2], &[3]), (&[3], &[0])]),
        "ordinary, state machine, marked graph, free choice, extended free choice, pure, conservative, strongly connected"
    );
    assert_eq!(
        classes(&[(&[0], &[1, 2]), (&[1, 2], &[3]), (&[3], &[0])]),
        "ordinary, marked graph, free choice, extended free choice, pure, strongly connected"
    );
    assert_eq!(classes(&[(&[0, 1], &[2]), (&[0, 1], &[3])]), "ordinary, extended free choice, pure");
    assert_eq!(classes(&[(&[0, 2], &[3]), (&[1, 2], &[3])]), "ordinary, pure");
    assert_eq!(classes(&[(&[0, 1], &[2]), (&[0], &[0])]), "ordinary");
    assert_eq!(classes(&[(&[0, 0], &[1, 2])]), "pure, conservative");
}
