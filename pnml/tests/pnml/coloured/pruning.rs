//! Nets whose naive unfolding is out of reach.

use super::*;

/// Declares `Big`, the integers from 1 to `size`, and its variables `v0` to `v5`.
fn big(size: u64) -> String {
    let variables: String = (0..6).map(|index| format!(" variabledecl:id=v{index}(@Big)")).collect();
    declare(&format!("namedsort:id=Big(finiteintrange:start=1:end={size}){variables}"))
}

fn number(value: u64) -> String {
    format!("finiteintrangeconstant:value={value}(@Big)")
}

/// The unfolding, or the refusal, within few steps.
fn frugally(objects: &[String], steps: u64) -> Result<Net, String> {
    let mut limits = Limits::default();
    (limits.steps, limits.transitions) = (steps, 5000);
    unfold(&coloured(objects), &limits).map(|unfolding| unfolding.net).map_err(|error| error.to_string())
}

#[test]
fn guards_bind_variables_without_search() {
    let guard = format!(
        "and(equality($v0 successor($v1)) equality($v2 $v1) lessthan({} $v2) lessthanorequal($v3 {}))",
        number(999_999_998),
        number(1)
    );
    let net = frugally(&[big(1_000_000_000), transition("t", &guard)], 1000).unwrap();
    let expected =
        ["t(v0=1, v1=1000000000, v2=1000000000, v3=1): ->", "t(v0=1000000000, v1=999999999, v2=999999999, v3=1): ->"];
    assert_eq!(steps(&net), expected);
}

#[test]
fn a_disjunction_prunes_before_all_its_variables_are_bound() {
    let row = |value| (0..6).map(|index| format!("equality($v{index} {}) ", number(value))).collect::<String>();
    let guard = format!("or(and({}) and({}))", row(7), row(70));
    assert_eq!(frugally(&[big(100), transition("t", &guard)], 100_000).unwrap().transitions.len(), 2);
}

#[test]
fn a_constant_place_is_a_table_to_look_up_and_stays_in_the_net() {
    let pairs = [(1, 500), (500, 9), (7, 8)].map(|(from, to)| format!("tuple({} {})", number(from), number(to)));
    let objects = [
        big(1_000_000),
        place("Next", "productsort(@Big @Big)", &format!("add({})", pairs.join(" "))),
        place("At", "@Big", &number(1)),
        transition("go", ""),
        [arc("Next", "go", "tuple($v0 $v1)"), arc("go", "Next", "tuple($v0 $v1)")].concat(),
        [arc("At", "go", "$v0"), arc("go", "At", "$v1")].concat(),
    ];
    let net = frugally(&objects, 1000).unwrap();
    assert_eq!((&*marking(&net), net.places.len()), ("Next(1,500) Next(7,8) Next(500,9) At(1)", 6));
    let ids: Vec<_> = net.transitions.iter().map(|step| &*step.id).collect();
    assert_eq!(ids, ["go(v0=1, v1=500)", "go(v0=500, v1=9)"]);
}

#[test]
fn a_long_chain_of_colours_takes_linear_work() {
    let ring = [
        big(4000),
        place("P", "@Big", &number(1)),
        transition("t", ""),
        arc("P", "t", "$v0"),
        arc("t", "P", "successor($v0)"),
    ];
    assert_eq!(frugally(&ring, 4000 * 50).unwrap().transitions.len(), 4000);
}

#[test]
fn a_transition_that_can_never_fire_keeps_its_entry() {
    let net =
        coloured(&[place("P", "@Abc", "'a"), place("Q", "@Abc", ""), transition("t", ""), arc("P", "t", "all(@Abc)")]);
    let unfolding = unfold(&net, &Limits::default()).unwrap();
    assert_eq!(unfolding.places.iter().map(Vec::len).collect::<Vec<_>>(), [1, 0]);
    assert_eq!(*unfolding.transitions, [[]]);
}

#[test]
fn past_a_limit_the_largest_node_is_named() {
    let refusal = |objects: &[String]| frugally(&[&[big(100_000)], objects].concat(), 1_000_000).unwrap_err();
    let (square, everything) = ("productsort(@Big @Big)", "tuple(all(@Big) all(@Big))");
    let places = r#"line 3: place "P": the unfolding exceeds the limit of 1048576 places"#;
    assert_eq!(refusal(&[place("P", square, everything)]), places);
    assert_eq!(
        refusal(&[place("P", square, ""), transition("t", ""), arc("t", "P", everything)]),
        r#"line 4: transition "t": the unfolding exceeds the limit of 8388608 arcs"#
    );
    assert_eq!(
        refusal(&[
            transition("many", &format!("lessthan($v0 {})", number(5000))),
            transition("few", "equality($x $y)")
        ]),
        r#"line 3: transition "many": the unfolding exceeds the limit of 5000 transitions"#
    );
    assert_eq!(
        refusal(&[transition("t", "and(lessthan($v0 $v1) inequality($v1 $v1))")]),
        r#"line 3: transition "t": the unfolding exceeds the limit of 1000000 steps of work"#
    );
}
