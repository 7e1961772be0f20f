//! What is accepted, and what it means.

use spelunk_petri::{Arc, PlaceId, Unit, UnitId};
use spelunk_pnml::{read, recognises};

use crate::{SMALL, accepted, assert_refused, document};

fn arc(place: u32, weight: i64) -> Arc {
    Arc { place: PlaceId(place), weight }
}

#[test]
fn nodes_keep_their_names_lines_and_markings() {
    let net = accepted(
        r#"<place id="a&amp;b"><name><graphics/><text> x &lt; <![CDATA[<y>]]>&#33; </text></name>
             <initialMarking><graphics/><text>
               4000000000 </text></initialMarking></place>
           <place id='q'/><transition id ="t"><name><text/></name></transition>"#,
    )
    .net
    .plain()
    .unwrap();
    let places: Vec<_> = net.places.iter().map(|p| (&*p.id, p.name.as_deref(), p.line, p.initial)).collect();
    assert_eq!(places, [("a&b", Some("x < <y>!"), 2, 4_000_000_000), ("q", None, 5, 0)]);
    assert_eq!((&*net.name, &net.transitions.first().unwrap().name), ("n", &None));
}

#[test]
fn parallel_arcs_add_up_through_references_on_any_page() {
    let net = accepted(&format!(
        r#"<arc source="far" target="step" type="normal"/><arc source="t" target="near"/>
           <page><page><referencePlace id="far" ref="near"/></page><referenceTransition id="step" ref="t"/></page>
           <referencePlace id="near" ref="p"/>{SMALL}"#
    ))
    .net
    .plain()
    .unwrap();
    let [transition] = &*net.transitions else { panic!("a reference is no transition") };
    assert_eq!((net.places.len(), &*transition.inputs, &*transition.outputs), (1, &[arc(0, 3)][..], &[arc(0, 1)][..]));
}

#[test]
fn a_long_chain_of_references_is_followed() {
    let chain: String = (0..50_000).map(|i| format!(r#"<referencePlace id="r{i}" ref="r{}"/>"#, i + 1)).collect();
    let net = accepted(&format!(r#"{chain}<place id="r50000"/><transition id="t"/><arc source="r0" target="t"/>"#))
        .net
        .plain()
        .unwrap();
    assert_eq!(net.transitions.first().unwrap().inputs, [arc(0, 1)]);
}

#[test]
fn units_are_read_only_if_safe_and_intact() {
    let with = |safe, place| {
        accepted(&format!(
            r#"<toolspecific tool="nupn"><size/><structure safe="{safe}">
                 <unit id="u"><places/><subunits> v </subunits></unit><unit id="v"><places>{place}</places></unit>
               </structure></toolspecific>{SMALL}"#
        ))
    };
    let root = Unit { places: vec![], subunits: vec![UnitId(1)] };
    assert_eq!(
        *with(true, "p").net.plain().unwrap().units,
        [root, Unit { places: vec![PlaceId(0)], subunits: vec![] }]
    );
    assert!(with(false, "p").net.plain().unwrap().units.is_empty());
    let stale = with(true, "gone");
    assert!(stale.net.plain().unwrap().units.is_empty());
    assert!(stale.warnings[0].to_string().starts_with("line 3: the NUPN units are ignored"));
}

#[test]
fn what_is_skipped_is_reported() {
    let text = r#"<pnml><net><place id="p"><graphics><odd/></graphics></place>
        <toolspecific tool="StochasticPetriNet"><property>1</property></toolspecific></net>
        <net><place id="p"/></net></pnml>"#;
    let reading = read(text.as_bytes()).unwrap();
    assert_eq!(reading.net.plain().unwrap().places.len(), 1);
    assert_eq!(reading.ignored, ["further nets", "graphics", r#"toolspecific "StochasticPetriNet""#]);
    let warnings: Vec<_> = reading.warnings.iter().map(ToString::to_string).collect();
    let expected = ["line 3: the file holds several nets; only the first is read"];
    assert_eq!(warnings, expected);
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = document(&SMALL.replace("\"p\"", "\"café\""));
    let declared = |encoding| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>{text}");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{}", declared("UTF-16")).encode_utf16().flat_map(bytes).collect();
    let spellings: [Vec<u8>; 9] = [
        format!("\u{feff}{text}").into(),
        format!("<!DOCTYPE pnml><!-- <net> -->{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('<', "<x:").replace("<x:/", "</x:").into(),
        declared("ISO-8859-1").chars().map(|letter| letter as u8).collect(),
        declared("UTF-16").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in spellings {
        assert!(recognises(&bytes[..16]));
        assert_eq!(read(&*bytes).unwrap(), read(text.as_bytes()).unwrap());
    }
    assert_refused(text.chars().map(|letter| letter as u8).collect::<Vec<_>>(), "line 1: bad XML: cannot decode");
}

#[test]
fn other_languages_are_not_recognised() {
    assert!(recognises(b"\n <pnml>\xe9"));
    for bytes in [&b""[..], b"byte x; // <", b"\x7fELF", b"\xef\xbb\xbfprocess"] {
        assert!(!recognises(bytes));
    }
}
