//! What each construct means.

use fastrand::Rng;

use super::*;

#[track_caller]
fn check_marking(sort: &str, term: &str, expected: &str) {
    assert_eq!(marking(&unfolded(&[place("P", sort, term)])), expected);
}

/// Compares the bindings of a transition without arcs, with the names of the variables left out.
#[track_caller]
fn check_guard(guard: &str, expected: &str) {
    let net = unfolded(&[transition("t", guard)]);
    let values = |id: &str| id.split('=').skip(1).flat_map(|rest| rest.split([',', ')']).next()).collect::<String>();
    assert_eq!(net.transitions.iter().map(|step| values(&step.id)).collect::<Vec<_>>().join(" "), expected);
}

/// The steps of a transition that takes each letter, and gives `term` to a place of letters.
fn giving(term: &str) -> Vec<String> {
    let places = [place("P", "@Abc", "all(@Abc)"), place("Q", "@Abc", "")];
    steps(&unfolded(&[places.concat(), transition("t", ""), arc("P", "t", "$x"), arc("t", "Q", term)]))
}

#[test]
fn a_tuple_is_a_product_of_multisets() {
    check_marking("@Pair", "tuple(all(@Abc) #2)", "P(a,2) P(b,2) P(c,2)");
    check_marking("@Pair", "tuple(add('a numberof(2 'c)) add(#1 numberof(3 #3)))", "P(a,1) 3*P(a,3) 2*P(c,1) 6*P(c,3)");
    check_marking("@Pair", "tuple(subtract(all(@Abc) 'b) subtract(all(@Num) #1 #2))", "P(a,3) P(c,3)");
    check_marking("@Pair", "subtract(all(@Pair) tuple('consonant all(@Num)))", "P(a,1) P(a,2) P(a,3)");
}

#[test]
fn a_tuple_of_one_is_its_component() {
    check_marking("@Abc", "tuple('b)", "P(b)");
    check_guard("equality(tuple($x) 'b)", "b");
}

#[test]
fn products_nest_and_may_hold_dots() {
    check_marking("productsort(@Pair dot @Abc)", "tuple(tuple('a #2) dotconstant 'c)", "P(a,2,c)");
}

#[test]
fn multiplicities() {
    check_marking("@Abc", "'a", "P(a)");
    check_marking("@Abc", "numberof('a)", "P(a)");
    check_marking("@Abc", "numberof(250 all(@Abc))", "250*P(a) 250*P(b) 250*P(c)");
    check_marking("@Abc", "numberof(2 'a 'c)", "2*P(a) 2*P(c)");
    check_marking("@Abc", "scalarproduct(2 add(numberof(3 'a) 'b))", "6*P(a) 2*P(b)");
    check_marking("@Abc", "add(numberof(0 'a) empty(@Abc) add('c))", "P(c)");
    check_marking("@Dot", "numberof(4000000000 dotconstant)", "4000000000*P");
}

#[test]
fn subtraction_takes_all_the_others_and_stops_at_zero() {
    check_marking("@Abc", "subtract(all(@Abc) 'a 'c)", "P(b)");
    check_marking("@Abc", "add(subtract('a numberof(5 'a) 'b) 'a 'b)", "P(a) P(b)");
    check_marking("@Abc", "subtract(all(@Abc) subtract('a 'b))", "P(b) P(c)");
    assert_eq!(giving("subtract('a $x)"), ["t(x=a): P(a) ->", "t(x=b): P(b) -> Q(a)", "t(x=c): P(c) -> Q(a)"]);
}

#[test]
fn an_element_of_a_partition_is_its_members_or_itself() {
    check_marking("@Pair", "tuple('consonant #1)", "P(b,1) P(c,1)");
    check_marking("@Kind", "add('consonant partitionelementof:refpartition=Kind('a))", "P(vowel) P(consonant)");
    let kind = |variable| format!("partitionelementof:refpartition=Kind({variable})");
    check_guard(&format!("equality({} 'consonant)", kind("$x")), "b c");
    check_guard(&format!("equality(successor({}) 'consonant)", kind("successor($x)")), "c");
    check_guard(&format!("gtp({} {})", kind("$x"), kind("$y")), "ba ca");
    check_guard(&format!("ltp({} {})", kind("$x"), kind("$y")), "ab ac");
}

#[test]
fn successors_and_predecessors_wrap_around() {
    assert_eq!(giving("successor($x)"), ["t(x=a): P(a) -> Q(b)", "t(x=b): P(b) -> Q(c)", "t(x=c): P(c) -> Q(a)"]);
    assert_eq!(giving("predecessor($x)"), giving("successor(successor($x))"));
    check_marking("@Pair", "tuple(predecessor('a) successor(#3))", "P(c,1)");
}

#[test]
fn terms_that_give_one_colour_add_up() {
    assert_eq!(giving("add($x 'a)")[..2], ["t(x=a): P(a) -> 2*Q(a)", "t(x=b): P(b) -> Q(a) Q(b)"]);
    let net = unfolded(&[place("P", "@Abc", "'a"), transition("t", ""), arc("P", "t", "$x"), arc("P", "t", "'a")]);
    assert_eq!(steps(&net), ["t(x=a): 2*P(a) ->"]);
}

#[test]
fn a_variable_on_no_input_ranges_over_its_sort_and_each_value_is_a_step() {
    assert_eq!(
        giving("$y")[..3],
        ["t(x=a, y=a): P(a) -> Q(a)", "t(x=a, y=b): P(a) -> Q(b)", "t(x=a, y=c): P(a) -> Q(c)"]
    );
    assert_eq!(giving("numberof(0 $y)").len(), 9);
    check_guard("equality($n $n)", "1 2 3");
}

#[test]
fn a_variable_belongs_to_one_transition() {
    let net = unfolded(&[transition("t", "equality($y 'a)"), transition("u", "equality($y 'b)"), transition("v", "")]);
    assert_eq!(steps(&net), ["t(y=a): ->", "u(y=b): ->", "v: ->"]);
}

#[test]
fn comparisons_go_by_position() {
    check_guard("equality($x $y)", "aa bb cc");
    check_guard("inequality($x 'b)", "a c");
    check_guard("lessthan($x $y)", "ab ac bc");
    check_guard("lessthanorequal($n #2)", "1 2");
    check_guard("greaterthan($n #2)", "3");
    check_guard("greaterthanorequal('b successor($x))", "a c");
    check_guard("equality(tuple($x $n) tuple('c #1))", "c1");
    let backwards = "namedsort:id=Z(finiteenumeration(feconstant:id=z9:name=9 feconstant:id=z1:name=1))";
    let net = unfolded(&[declare(&format!("{backwards} variabledecl:id=z(@Z)")), transition("t", "lessthan($z 'z1)")]);
    assert_eq!(steps(&net), ["t(z=9): ->"]);
}

#[test]
fn connectives() {
    check_guard("or(equality($x 'b))", "b");
    check_guard("or(equality($x 'c) booleanconstant:value=false equality($x 'a))", "a c");
    check_guard("and(lessthan('a $x) booleanconstant:value=true lessthan($x 'c))", "b");
    check_guard("not(and(lessthan('a $x) lessthan($x 'c)))", "a c");
    check_guard("imply(lessthan('a $x) equality($x 'c))", "a c");
    assert_eq!(unfolded(&[transition("t", "booleanconstant:value=false")]).transitions.len(), 0);
}

#[test]
fn variables_of_products_booleans_and_dots() {
    let net = unfolded(&[
        declare("variabledecl:id=p(@Pair) variabledecl:id=flag(bool) variabledecl:id=d(dot)"),
        place("P", "productsort(@Pair bool)", "tuple('b #2 all(bool))"),
        place("Q", "dot", ""),
        transition("t", "not($flag)"),
        arc("P", "t", "tuple($p $flag)"),
        arc("t", "Q", "$d"),
    ]);
    assert_eq!(steps(&net), ["t(p.1=b, p.2=2, flag=false): P(b,2,false) -> Q"]);
}

#[test]
fn constants_and_variables_are_known_by_id_and_shown_by_name() {
    let net = unfolded(&[
        declare("namedsort:id=One(cyclicenumeration(feconstant:id=only:name=a)) variabledecl:id=x2:name=x(@One)"),
        declare("namedsort:id=Twins(cyclicenumeration(feconstant:id=t1:name=twin feconstant:id=t2:name=twin))"),
        place("P", "productsort(@One @Abc @Twins)", "tuple('only 'a 't2)"),
        transition("t", ""),
        arc("P", "t", "tuple(successor($x2) $x 't2)"),
    ]);
    assert_eq!(steps(&net), ["t(x2=a, x=a): P(a,a,t2) ->"]);
}

#[test]
fn unfolded_ids_never_collide() {
    let net = unfolded(&[place("P", "@Abc", "'a"), place("P(a)", "dot", "dotconstant")]);
    assert_eq!(marking(&net), "P(a)#2 P(a)");
}

#[test]
fn names_are_unfolded_too() {
    let net = unfolded(&[place("p1", "@Abc", "'b").replacen('>', "><name><text>Fork</text></name>", 1)]);
    assert_eq!((net.places[spelunk_petri::PlaceId(0)].name.as_deref(), &*marking(&net)), (Some("Fork(b)"), "p1(b)"));
}

#[test]
fn missing_labels_mean_dots() {
    let plain = "<place id='P'><initialMarking><text>3</text></initialMarking><hlinitialMarking/></place>";
    let net = unfolded(&[
        plain.into(),
        place("Q", "@Dot", ""),
        transition("t", ""),
        arc("P", "t", ""),
        arc("t", "Q", "'Dot"),
    ]);
    assert_eq!((&*marking(&net), &*steps(&net)[0]), ("3*P", "t: P -> Q"));
}

#[test]
fn the_content_decides_whether_a_net_is_coloured() {
    let (objects, declarations) = (place("P", "@Abc", "'a"), declare(DECLARATIONS));
    let net = |kind: &str, before: &str, objects: &str, after: &str| {
        let text = format!("<pnml><net id='n' type='{kind}'>{before}<page id='g'>{objects}</page></net>{after}</pnml>");
        spelunk_pnml::read(text.as_bytes()).unwrap().net
    };
    assert!(net("symmetricnet", &declarations, "<place id='P'/>", "").plain().is_some());
    assert_eq!(net("ptnet", &declarations, &objects, "").coloured().unwrap().places.len(), 1);
    assert_eq!(net("", "", &objects, &declarations), net("", &declarations, &objects, ""));
}

#[test]
fn arcs_may_come_first_and_pass_through_references() {
    let references = "<referencePlace id='R' ref='P'/><referenceTransition id='r' ref='t'/>".to_owned();
    let net = unfolded(&[
        arc("R", "r", "$x"),
        arc("r", "R", "'b"),
        references,
        transition("t", ""),
        place("P", "@Abc", "'b"),
    ]);
    assert_eq!(steps(&net), ["t(x=b): P(b) -> P(b)"]);
}

#[test]
fn doubled_wrappers_and_stray_text_change_nothing() {
    check_marking("@Abc", "add(subterm('a) 'b)", "P(a) P(b)");
    assert_eq!(marking(&unfolded(&[place("P", "@Abc", "add('a)").replace("</add>", "$</add>")])), "P(a)");
}

/// A term over tuples of `arity` letters, and the number of tokens that it has of each colour.
fn random_term(rng: &mut Rng, arity: u32, depth: u32) -> (String, Vec<i64>) {
    let kind = if depth == 0 { 0 } else { rng.u32(..4) };
    if (kind, arity) == (0, 1) {
        let leaves = [("'a", [1, 0, 0]), ("'c", [0, 0, 1]), ("'consonant", [0, 1, 1]), ("all(@Abc)", [1; 3])];
        let (term, counts) = rng.choice(leaves).unwrap();
        return (term.into(), counts.into());
    }
    let (split, weight) = (if kind == 0 { rng.u32(1..arity) } else { 0 }, rng.i64(0..4));
    let (left, first) = random_term(rng, arity - split, depth.saturating_sub(1));
    let (right, second) = random_term(rng, if kind == 0 { split } else { arity }, depth.saturating_sub(1));
    let pairs = first.iter().zip(&second);
    match kind {
        0 => (format!("tuple({left} {right})"), first.iter().flat_map(|a| second.iter().map(move |b| a * b)).collect()),
        1 => (format!("add({left} {right})"), pairs.map(|(a, b)| a + b).collect()),
        2 => (format!("subtract({left} {right})"), pairs.map(|(a, b)| (a - b).max(0)).collect()),
        _ => (format!("numberof({weight} {left})"), first.iter().map(|a| weight * a).collect()),
    }
}

#[test]
fn the_normal_form_keeps_the_value_of_random_terms() {
    for seed in 0..300 {
        let (term, counts) = random_term(&mut Rng::with_seed(seed), 3, 4);
        let net = coloured(&[place("P", "productsort(@Abc @Abc @Abc)", &term)]);
        let place = net.places.first().unwrap();
        let expected: Vec<_> = (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        assert_eq!(place.initial.evaluate(&place.domain, &[]), expected, "{term}");
    }
}

#[test]
fn an_arc_in_both_directions_has_its_term_in_each() {
    let both = arc("P", "t", "add(dotconstant dotconstant)").replace("</arc>", "<type value='biflow'/></arc>");
    let net = unfolded(&[
        place("P", "dot", ""),
        transition("t", ""),
        arc("u", "P", "dotconstant"),
        transition("u", ""),
        both,
    ]);
    assert_eq!(steps(&net), ["t: 2*P -> 2*P", "u: -> P"]);
}
