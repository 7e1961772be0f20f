//! Bad input gets one message with its place.

use std::io::{self, BufReader, Read};

use spelunk_pnml::{ErrorKind, Limit, read};

use crate::{SMALL, assert_refused, document};

/// Expects a refusal on line 5, for `objects` that follow [`SMALL`].
#[track_caller]
fn check(objects: &str, start: &str) {
    assert_refused(document(&format!("{SMALL}\n{objects}")), &format!("line 5: {start}"));
}

fn place(content: &str) -> String {
    format!(r#"<place id="q">{content}</place>"#)
}

fn arc(content: &str) -> String {
    format!(r#"<arc id="b" source="p" target="t">{content}</arc>"#)
}

#[test]
fn broken_documents() {
    assert_refused("", "the file is empty");
    assert_refused("<?xml version='1.0'?>\n", "the file is empty");
    assert_refused("<html/>", "line 1: this is not PNML: the root element is <html>");
    assert_refused("<pnml/>", "line 1: <net> is missing");
    assert_refused("<pnml><net>\n<graphics>", "line 2: bad XML: the file ends before");
    assert_refused(document("") + "<pnml/>", "line 3: bad XML: an element follows");
    check("<place id='q'></arc>", r#"place "q": bad XML"#);
    check("<place id=q/>", "bad XML");
    check("<place id='q' id='r'/>", "the attribute id is given twice");
    check("<place/>", "the attribute id of <place> is missing");
}

#[test]
fn broken_graphs() {
    check("<place id='t'/>", r#"place "t": the id is already used on line 3"#);
    check("<arc id='b' source='p' target='x&#10;'/>", r#"arc "b": no place or transition has the id "x\n""#);
    check("<arc source='p' target='p'/>", "an arc must join a place and a transition");
    check("<referencePlace id='r' ref='x'/>", r#"referencePlace "r": no place or transition has the id "x""#);
    check("<referencePlace id='r' ref='t'/>", r#"referencePlace "r": it refers to "t""#);
    check("<referenceTransition id='r' ref='r'/>", r#"referenceTransition "r": the references form a cycle"#);
}

#[test]
fn bad_numbers() {
    let marking = |text| place(&format!("<initialMarking><text>{text}</text></initialMarking>"));
    let weight = |text| arc(&format!("<inscription><text>{text}</text></inscription>"));
    for text in ["-1", "1.5", "1,000", "1 2", "Default,1"] {
        check(&marking(text), &format!(r#"place "q": expected a whole number of at least 0, found {text:?}"#));
    }
    for text in ["1099511627776", "99999999999999999999999"] {
        check(&marking(text), &format!(r#"place "q": {text} is more than the limit of 1099511627775 tokens"#));
    }
    check(&weight("-1"), r#"arc "b": expected a whole number of at least 0"#);
    check(&marking("1</text><text>2"), r#"place "q": the value of <initialMarking> is given twice"#);
    let parallel = document(&format!("{SMALL}{}", weight("1099511627775")));
    assert_refused(parallel, r#"line 3: transition "t": the weight 1099511627777 of parallel arcs"#);
}

#[test]
fn what_could_change_behaviour_is_refused_by_name() {
    check(&place("1"), r#"place "q": the bare text "1" is not supported"#);
    check(&place("<novelty>1</novelty>"), r#"place "q": <novelty> is not supported: no known dialect has it"#);
    check(&arc("<inscription unit='dozen'/>"), r#"arc "b": the attribute unit="dozen" is not supported"#);
    check("<place id='q' tokens='1'/>", r#"place "q": the attribute tokens="1" is not supported"#);
    assert_refused("<pnml><net><net/></net></pnml>", "line 1: <net> is not supported");
    check("<novelty of='p'/>", r#"<novelty> is not supported"#);
}

#[test]
fn entities_are_never_expanded() {
    let definitions = r#"<!DOCTYPE pnml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>"#;
    assert_refused(
        format!("{definitions}{}", document(SMALL)),
        "line 1: a <!DOCTYPE> with declarations is not supported",
    );
    check(&place("<name><text>&b;</text></name>"), r#"place "q": bad XML"#);
}

#[test]
fn endless_input_meets_a_limit() {
    for element in ["<page>", "<graphics>"] {
        check(&element.repeat(100_000), r#"the file exceeds the limit of 200 levels"#);
    }
    let endless = BufReader::new(b"<pnml><!--".chain(io::repeat(b' ')));
    assert!(matches!(read(endless).unwrap_err().kind, ErrorKind::TooLarge(Limit::Token)));
}

#[test]
fn mutated_documents_are_read_or_refused_in_one_line() {
    let clean = include_bytes!("../../../models/dining-table.pnml");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut bytes = clean.to_vec();
        let (from, to) = (rng.usize(..bytes.len() - 40), rng.usize(..bytes.len() - 40));
        bytes.splice(to..to + rng.usize(..40), clean[from..from + rng.usize(..40)].iter().copied());
        match read(&*bytes) {
            Ok(reading) => {
                let net = reading.net.plain().unwrap();
                assert_eq!(spelunk_petri::lower(&net).commands.len(), net.transitions.len());
            }
            Err(error) => assert!(!error.to_string().contains('\n')),
        }
    }
}
