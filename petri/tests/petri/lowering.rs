//! Places become variables, and transitions commands.

use spelunk_ir::{Change, Role, Transfer, VarId};
use spelunk_petri::{Net, lower};

use crate::Builder;

#[test]
fn arcs_on_one_place_become_one_change() {
    let mut net = Builder::default();
    let (read, drained, fed) = (net.place(1), net.place(5), net.place(0));
    net.step(&[drained, read, drained, drained], &[fed, read, drained, fed]);
    let model = lower(&net.0);

    let variables: Vec<_> = model.variables.iter().map(|v| (&*v.name, &v.role, v.initial[0])).collect();
    assert_eq!(variables, [("p0", &Role::Tokens, 1), ("p1", &Role::Tokens, 5), ("p2", &Role::Tokens, 0)]);
    let changes =
        [(0, 1, 0), (1, 3, -2), (2, 0, 2)].map(|(id, needs, adds)| Change { variable: VarId(id), needs, adds });
    assert_eq!(Transfer::of(model.commands.first().unwrap()).unwrap().changes, changes);
}

#[test]
fn a_name_is_the_label_if_it_tells_the_transition_apart() {
    let mut net = Builder::default();
    for name in [Some("send"), Some("skip"), Some("skip"), Some("t5"), Some("17"), None] {
        net.step(&[], &[]);
        net.0.transitions.last_mut().unwrap().name = name.map(String::from);
    }
    let labels: Vec<_> = lower(&net.0).commands.iter().map(|command| command.label.clone()).collect();
    assert_eq!(labels, ["send", "t1", "t2", "t3", "t4", "t5"]);
}

#[test]
fn the_empty_net_is_the_empty_model() {
    assert_eq!(lower(&Net::default()), spelunk_ir::Model::default());
}
