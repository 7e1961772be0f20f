//! Reading the contest's XML.

use serde_json::json;
use spelunk_checker::Claim;
use spelunk_load::LoadOptions;
use spelunk_logic::contest::{self, File, Time};
use spelunk_logic::{Scope, limits};

use super::{countdown, xml};

fn read(content: impl AsRef<[u8]>, time: Option<Time>) -> File {
    let model = spelunk_load::load(&countdown().path("model.pnml"), &LoadOptions::default()).unwrap().model;
    contest::read(content.as_ref(), &Scope::new(&model), time)
}

/// For each entry its kind and its echo, or its error. Then the other errors.
fn readings(content: impl AsRef<[u8]>, time: Option<Time>) -> Vec<String> {
    let file = read(content, time);
    let describe = |claim: Claim| format!("{} {}", claim.property.kind(), claim.formula.unwrap());
    let entries = file.entries.into_iter().map(|entry| entry.property.map(Claim::from).map(describe));
    entries.chain(file.errors.into_iter().map(Err)).map(|it| it.unwrap_or_else(|error| error.to_string())).collect()
}

/// Each line is a formula in shorthand, `=>`, and how it is read.
#[track_caller]
fn expect(table: &str, prefix: &str) {
    for (formula, reading) in table.trim().lines().map(|line| line.trim().split_once(" => ").unwrap()) {
        let formula = formula.replace("#a", "is-fireable(t0)").replace("#b", "deadlock()");
        let reading = prefix.to_owned() + &reading.replace("#a", "fireable(t0)").replace("#b", "deadlock");
        assert_eq!(readings(xml(&[&formula]), None), [reading], "{formula}");
    }
}

#[test]
fn the_vocabulary_of_today() {
    let table = "
        place-bound(p q) => bound p + q
        exists-path(finally(integer-le(tokens-count(p q r) 2))) => reach (p + q + r) <= 2
        all-paths(globally(integer-le(2 tokens-count(p)))) => invariant 2 <= p
        exists-path(finally(integer-le(tokens-count(p) tokens-count(q)))) => reach p <= q
        exists-path(finally(conjunction(#a #b negation(#a)))) => reach #a && #b && (!#a)
        exists-path(finally(disjunction(is-fireable(t0 t1) #b #b))) => reach fireable(t0, t1) || #b || #b
        exists-path(until(reach(#b) before(#a))) => ctl E[#a U #b]
        conjunction(all-paths(next(#a)) exists-path(globally(#b))) => ctl (AX #a) && (EG #b)
        all-paths(globally(exists-path(finally(#a)))) => ctl AG (EF #a)
        all-paths(globally(finally(#a))) => ltl G (F #a)
        all-paths(negation(until(before(next(#a)) reach(#b)))) => ltl !((X #a) U #b)
        all-paths(#a) => ctl #a";
    expect(table, "");
}

#[test]
fn the_vocabularies_of_2015_and_2014() {
    let table = "
        exists-path(finally(#b)) => reach #b
        negation(integer-le(place-bound(p q) place-bound(r))) => bounds !(bound(p + q) <= bound(r))
        possibility(implication(true() false())) => reach true -> false
        impossibility(equivalence(#a #b)) => invariant !(#a <-> #b)
        invariant(exclusive-disjunction(#a #b)) => invariant !(#a <-> #b)
        invariant(possibility(#a)) => ctl AG (EF #a)
        possibility(conjunction(integer-eq(1 2) integer-ne(1 2))) => reach (1 == 2) && (1 != 2)
        possibility(disjunction(integer-lt(1 2) integer-gt(1 2) integer-ge(1 2))) => reach (1 < 2) || (1 > 2) || (1 >= 2)
        possibility(integer-le(integer-sum(1 2 3) integer-difference(4 5 6))) => reach (1 + 2 + 3) <= (4 - 5 - 6)
        possibility(integer-le(integer-product(2 tokens-count(p) 3) 4)) => reach ((2 * p) * 3) <= 4
        exists-path(next(if-no-successor(false) steps(1) #a)) => ctl EX #a
        all-paths(until(strength(strong) before(#a) reach(#b))) => ctl A[#a U #b]";
    expect(table, "");
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    let table = "
        possibility(is-firable(t0)) => <is-firable> is not known as a formula that is true or false
        possibility(tokens-count(p)) => <tokens-count> is not known as a formula that is true or false
        possibility(integer-le(#a 1)) => <is-fireable> is not known as a number
        possibility(integer-le(1 2 3)) => <integer-le> takes two operands, but has 3
        possibility(negation(#a #b)) => <negation> takes one operand, but has 2
        possibility(conjunction()) => <conjunction> is empty
        possibility(negation(not #a)) => <negation> holds the text `not`, which has no meaning there
        possibility(is-fireable(place(p))) => <place> stands where a <transition> is expected
        possibility(integer-le(1.5 2)) => <integer-constant> must hold a whole number below 2^62, not `1.5`
        place-bound(t0) => `t0` is a transition, not a value; did you mean `fireable(t0)`?
        possibility(integer-le(place-bound(p) 1)) => <possibility> cannot stand in a condition on place bounds
        integer-le(place-bound(p) tokens-count(p)) => <tokens-count> cannot stand in a condition on place bounds
        exists-path(globally(finally(#a))) => <finally> has no quantifier of its own, so this is neither CTL nor LTL
        exists-path(until(before(#a) before(#b))) => <before> is given twice
        exists-path(next(steps(2) #a)) => <steps> is only supported with the value `1`
        exists-path(next(if-no-successor(true) #a)) => <if-no-successor> is only supported with the value `false`
        exists-path(until(strength(weak) before(#a) reach(#b))) => <strength> is only supported with the value `strong`";
    expect(table, "line 2: ");
}

#[test]
fn the_examination_or_else_the_id_says_whether_a_formula_of_both_logics_is_linear() {
    let both = xml(&["all-paths(next(deadlock()))"]);
    let kind = |id, time| readings(both.replace("f0", id), time)[0][..3].to_owned();
    assert_eq!(
        [kind("f", None), kind("CTLnet-LTLFireability-00", None), kind("LTLnet-CTL", None)],
        ["ctl", "ltl", "ctl"]
    );
    assert_eq!([kind("CTL", Some(Time::Linear)), kind("LTL", Some(Time::Branching))], ["ltl", "ctl"]);
}

#[test]
fn a_broken_file_is_reported_with_its_line() {
    let good = xml(&["place-bound(p)"]);
    for (content, error) in [
        ("".to_owned(), "line 1: expected <property-set>"),
        ("<property-set/>".into(), "line 1: the file has no property"),
        ("\n<pnml/>".into(), "line 2: <pnml> is the root"),
        (good.replace("<id>f0</id>", ""), "line 2: <property> lacks its <id>"),
        (good.replace("property>", "propery>"), "line 2: <propery> stands where a <property> is expected"),
        (good.replace("<place>", "<place weight='2'>"), "line 2: <place> has an attribute"),
        (good.replace("</place>", "</plaice>"), "line 2: bad XML"),
        (good.repeat(2), "line 4: the file goes on after </property-set>"),
        (format!("<!DOCTYPE x [<!ENTITY e 'p'>]>{}", good.replace(">p<", ">&e;<")), "line 2: bad XML"),
    ] {
        let readings = readings(&content, None);
        assert!(readings.last().unwrap().starts_with(error), "{content}: {readings:?}");
    }
    for end in 0..good.trim_end().len() {
        assert!(!read(&good[..end], None).errors.is_empty(), "{}", &good[..end]);
    }
}

#[test]
fn a_formula_past_a_limit_is_refused_alone() {
    let nested = |depth| format!("{}deadlock(){}", "negation(".repeat(depth), ")".repeat(depth));
    let product = format!("possibility(integer-le(1 integer-product({})))", "2 ".repeat(5000));
    let readings =
        readings(xml(&[&nested(limits::NESTING + 1), &nested(20_000), &product, &nested(limits::NESTING)]), None);
    assert!(readings[..3].iter().all(|it| it.ends_with("operators nest deeper than the limit of 128")), "{readings:?}");
    assert!(readings[3].starts_with("ctl !(!("));
}

#[test]
fn another_spelling_of_the_same_xml_reads_the_same() {
    let clean = xml(&["place-bound(p q)", "place-bound(ü)"]);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let latin = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{clean}");
    for content in [
        clean.replace('\n', "\r").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        latin.chars().map(|character| character as u8).collect(),
        clean.replace(">p<", "> &#112;<!-- the first --> <").replace(">q<", "><![CDATA[q]]><").into_bytes(),
        clean.replace('<', "<m:").replace("<m:/", "</m:").replace("xmlns", "xmlns:m").into_bytes(),
        clean.replace("</id>", "</id><description>A <b>sum</b></description><tags><is-ctl/></tags>").into_bytes(),
    ] {
        assert!(contest::recognises(&content));
        assert_eq!(readings(content, None), readings(&clean, None));
    }
}

#[test]
fn check_takes_the_xml_under_any_name_and_explains_its_verdicts() {
    let sandbox = countdown();
    sandbox.write("some.properties", xml(&["place-bound(p q)", "invariant(integer-le(tokens-count(q) 1))"]));
    let results =
        &sandbox.run("check model.pnml --properties some.properties --define q=0 --json").exits(1).json()["results"];
    let fields = |at: usize| json!(["name", "formula", "holds", "bound", "technique"].map(|field| &results[at][field]));
    assert_eq!(fields(0), json!(["f0", "p + q", true, 3, "search"]));
    assert_eq!(fields(1), json!(["f1", "q <= 1", false, null, "search"]));
    assert_eq!(results[1]["trace"]["steps"].as_array().unwrap().len(), 2);
    sandbox.write("bad.xml", xml(&["place-bound(p)", "place-bound(z)"]));
    sandbox.run("check model.pnml --properties bad.xml").refuses("bad.xml: line 3: unknown name `z`");
}
