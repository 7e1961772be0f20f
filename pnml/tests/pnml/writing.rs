//! What is written is read back.

use spelunk_petri::{Net, PlaceId, Unit, UnitId, random};
use spelunk_pnml::{read, write};

fn written(net: &Net) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    write(net, &mut bytes).map(|()| String::from_utf8(bytes).unwrap())
}

fn net(text: &str) -> Net {
    random::without_lines(read(text.as_bytes()).unwrap().net.plain().unwrap())
}

#[test]
fn random_nets_come_back_the_same_under_valid_and_distinct_ids() {
    for seed in 0..400 {
        let mut original = random::renamed(random::net(seed), seed);
        if seed % 3 == 0 {
            original.units.push(Unit { places: vec![PlaceId(1)], subunits: vec![UnitId(1)] });
            original.units.push(Unit { places: vec![PlaceId(0)], subunits: Vec::new() });
        }
        let text = written(&original).unwrap();
        assert_eq!(net(&text), original, "{text}");
        let tags = text.split('<').filter(|tag| !tag.starts_with("original"));
        let mut ids: Vec<_> = tags.filter_map(|tag| tag.split_once(" id=\"")?.1.split('"').next()).collect();
        assert!(
            ids.iter()
                .all(|id| id.starts_with(['_', 'p', 't'])
                    && id.chars().all(|it| it == '_' || it.is_ascii_alphanumeric()))
        );
        ids.sort_unstable();
        assert!(ids.is_sorted_by(|a, b| a < b), "{text}");
    }
}

#[test]
fn the_first_version_of_our_additions_stays_readable() {
    let text = include_str!("../fixtures/additions.v1.pnml");
    assert_eq!(written(&net(text)).unwrap(), text);
}

#[test]
fn a_name_that_xml_cannot_hold_is_refused() {
    let error = written(&Net { name: "a\u{1b}b".into(), ..Net::default() }).unwrap_err();
    assert_eq!(error.to_string(), r#"XML cannot hold the control character in "a\u{1b}b""#);
}
