//! Each fault has a message with its element and its line.

use super::*;

#[track_caller]
fn check_marking(sort: &str, term: &str, cause: &str) {
    assert_refused(&[place("P", sort, term)], &format!(r#"line 2: place "P": {cause}"#));
}

#[track_caller]
fn check_guard(guard: &str, cause: &str) {
    assert_refused(&[transition("t", guard)], &format!(r#"line 2: transition "t": {cause}"#));
}

#[track_caller]
fn check_declarations(declarations: &str, message: &str) {
    assert_refused(&[declare(declarations), place("P", "dot", "")], &format!("line 2: {message}"));
}

/// A transition on line 3, and `arc` on line 4.
#[track_caller]
fn check_arc(arc: String, message: &str) {
    assert_refused(&[place("P", "@Abc", ""), transition("t", ""), arc], message);
}

#[test]
fn ill_typed_terms() {
    check_marking("@Abc", "#1", r#"expected a term of the sort "Abc", found one of the sort 1..3"#);
    check_marking("@Abc", "dotconstant", r#"expected a term of the sort "Abc", found one of the sort dot"#);
    check_marking("@Pair", "'a", r#"expected a term of the sort "Abc" * 1..3, found one of the sort "Abc""#);
    check_marking("@Pair", "tuple(#1 'a)", r#"expected a term of the sort "Abc", found one of the sort 1..3"#);
    check_marking("@Pair", "add(tuple('a #1) 'a)", r#"expected a term of the sort "Abc" * 1..3, found"#);
    check_marking("@Abc", "all(@Pair)", r#"expected a term of the sort "Abc", found one of the sort "Abc" * 1..3"#);
    check_marking("@Abc", "tuple('a 'a)", "the term has more components than the place's sort");
    check_marking("@Num", "#4", "4 is not of the sort 1..3");
    check_marking("@Abc", "$x", "an initial marking cannot hold a variable");
    check_guard("equality($x $n)", r#"expected a term of the sort "Abc", found one of the sort 1..3"#);
    check_guard("lessthan(tuple($x $n) tuple($y $n))", "<lessthan> needs an enumeration or a range");
    check_guard("$x", r#"expected a term of the sort "bool""#);
    check_arc(arc("P", "t", "$n"), r#"line 4: arc "P-t": expected a term of the sort "Abc""#);
}

#[test]
fn unknown_ids() {
    check_marking("@Nothing", "", r#"no sort has the id "Nothing""#);
    check_marking("@Abc", "'d", r#"no constant has the id "d""#);
    check_guard("equality($z 'a)", r#"no variable has the id "z""#);
    check_guard("equality(partitionelementof:refpartition=Abc($x) 'a)", r#"no partition has the id "Abc""#);
    check_arc(arc("t", "P", "$z"), r#"line 4: arc "t-P": no variable has the id "z""#);
    check_arc(arc("t", "Q", "$x"), r#"line 4: arc "t-Q": no place or transition has the id "Q""#);
    check_declarations("variabledecl:id=v(@Nothing)", r#"variabledecl "v": no sort has the id "Nothing""#);
}

#[test]
fn ill_formed_terms() {
    check_marking("@Abc", "numberof(-1 'a)", r#"expected a whole number of at least 0, found "-1""#);
    check_marking("@Abc", "numberof(99999999999999999999 'a)", "the value of <numberconstant> is");
    check_marking("@Abc", "add", "<add> is empty");
    check_marking("@Abc", "successor('a 'b)", "<successor> has 2 operands, not 1");
    check_marking("@Abc", "add(subterm('a 'b))", "<subterm> holds 2 terms, not 1");
    check_marking("@Abc", "'a 'b", "<hlinitialMarking> holds more than one term");
    check_guard("or", "<or> is empty");
}

#[test]
fn bad_declarations() {
    check_declarations("namedsort:id=A(productsort(@B)) namedsort:id=B(@A)", r#"namedsort "B": the references form a"#);
    check_declarations("partition:id=A(@A partitionelement:id=e)", r#"partition "A": the references form a cycle"#);
    check_declarations("namedsort:id=A(dot) namedsort:id=A(dot)", r#"namedsort "A": the id is already used on line 2"#);
    check_declarations("namedsort:id=A(cyclicenumeration)", r#"namedsort "A": <cyclicenumeration> is empty"#);
    check_declarations("namedsort:id=A(finiteintrange:start=1:end=0)", r#"namedsort "A": the range from 1 to 0 is"#);
    check_declarations("partition:id=A(@Abc partitionelement:id=e(#1))", r#"partitionelement "e": expected a term"#);
    let partial = declare("partition:id=Part(@Abc partitionelement:id=e('a))");
    let guard = transition("t", "equality(partitionelementof:refpartition=Part($x) 'e)");
    assert_refused(
        &[partial, guard],
        r#"line 3: transition "t": the partition does not hold each colour exactly once"#,
    );
}

#[test]
fn what_symmetric_nets_lack_is_refused_by_name() {
    check_marking("integer", "", "<integer> is not supported");
    check_marking("@Num", "addition(#1 #1)", "<addition> is not supported");
    check_marking("@Abc", "numberof($n 'a)", "<variable> is not supported: a multiplicity is a <numberconstant>");
    check_guard("contains(all(@Abc) 'a)", "<contains> is not supported");
    check_declarations("arbitraryoperator:id=f", r#"arbitraryoperator "f": <arbitraryoperator> is not supported"#);
}

#[test]
fn special_arcs_are_refused() {
    let text = document(&lines(&[
        place("P", "@Abc", "'a"),
        transition("t", ""),
        arc("P", "t", "$x").replacen('>', " type='inhibitor'>", 1),
    ]));
    let message = spelunk_pnml::read(text.as_bytes()).unwrap_err().to_string();
    assert!(message.contains("inhibitor") && message.contains("is not supported"), "{message}");
}

#[test]
fn nothing_is_guessed_where_a_term_is_missing() {
    let spelled = "<transition id='t'><condition><text>x = a</text></condition></transition>";
    assert_refused(&[spelled.into()], r#"line 2: transition "t": <condition> without a <structure> is not supported"#);
    let bare = "<transition id='t'><condition><structure>x = a</structure></condition></transition>";
    assert_refused(&[bare.into()], r#"line 2: transition "t": the bare text "x = a" is not supported"#);
    check_arc(
        arc("P", "t", ""),
        r#"line 3: transition "t": the <hlinscription> of its arc with the place "P" is missing"#,
    );
    let counted = place("P", "@Abc", "").replacen('>', "><initialMarking><text>2</text></initialMarking>", 1);
    assert_refused(&[counted], r#"line 2: place "P": the <hlinitialMarking> that gives its tokens colours is missing"#);
}

#[test]
fn limits() {
    let too_much = |what: &str| format!("the file exceeds the limit of {what}");
    check_marking("@Abc", &format!("{}'a{}", "add(".repeat(5000), ")".repeat(5000)), &too_much("200 levels"));
    check_marking("finiteintrange:start=-9223372036854775808:end=9223372036854775807", "", &too_much("2147483648 int"));
    check_marking(&format!("productsort({})", "@Abc ".repeat(40)), "", &too_much("4611686018427387904 colours"));
    check_marking("@Abc", "numberof(1099511627775 numberof(1099511627775 'a))", "the sum of the multiplicities");
    let (sort, sums) = ("@Abc ".repeat(30), format!("add({}) ", "'a ".repeat(200)).repeat(30));
    check_marking(&format!("productsort({sort})"), &format!("tuple({sums})"), &too_much("4194304 parts of terms"));

    let chain = |link: &dyn Fn(usize) -> String| (0..1000).map(link).collect::<String>();
    let aliases = chain(&|n| format!("namedsort:id=S{n}(@S{}) ", n + 1));
    check_declarations(&aliases, &format!(r#"namedsort "S200": {}"#, too_much("200 levels")));
    let doubled = chain(&|n| format!("namedsort:id=S{}(productsort(@S{n} @S{n})) ", n + 1));
    let doubled = format!("namedsort:id=S0(finiteintrange:start=1:end=1) {doubled}");
    check_declarations(&doubled, &format!(r#"namedsort "S7": {}"#, too_much("64 components")));
    let variables = declare(&chain(&|n| format!("variabledecl:id=v{n}(bool) ")));
    let guard = transition("t", &format!("or({})", chain(&|n| format!("$v{n} "))));
    assert_refused(&[variables, guard], &format!(r#"line 3: transition "t": {}"#, too_much("500 variables")));
}

#[test]
fn a_damaged_net_never_causes_a_panic() {
    let text = include_str!("../../../../models/replicated-database.pnml");
    let (mut rng, mut unfolded) = (fastrand::Rng::with_seed(1), 0);
    let tags: Vec<_> = text.split_inclusive('>').collect();
    let leaves: Vec<_> = (0..tags.len()).filter(|&index| tags[index].ends_with("/>")).collect();
    for _ in 0..400 {
        let mut damaged = tags.clone();
        let [here, there] = [(); 2].map(|()| leaves[rng.usize(..leaves.len())]);
        damaged[here] = if rng.u8(..4) == 0 { "" } else { tags[there] };
        match spelunk_pnml::read(damaged.concat().as_bytes()) {
            Ok(reading) => unfolded += usize::from(!crate::unfolded(reading.net).places.is_empty()),
            Err(error) => assert!(error.line.is_some(), "{error}"),
        }
    }
    assert!(unfolded > 0);
}
