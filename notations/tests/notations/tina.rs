//! Reading, refusing and writing `.net` files.

use spelunk_notations::tina::{read, recognises, write};
use spelunk_petri::{Net, random};

fn written(net: &Net) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    write(net, &mut bytes).map(|()| String::from_utf8(bytes).unwrap())
}

/// The declarations that the writer makes of `text`, on one line.
fn understood(text: &str) -> String {
    written(&read(text).unwrap().net).unwrap().split_whitespace().skip(2).collect::<Vec<_>>().join(" ")
}

#[test]
fn declarations_add_up() {
    for (text, expected) in [
        ("tr t a b*2 -> c*3K", "pl a pl b pl c tr t a b*2 -> c*3000"),
        ("pl p : {the buffer} (2M) fill -> drain*2 peek?1 stop?-5", {
            "pl p : {the buffer} (2000000) tr fill -> p tr drain p*2 -> tr peek p?1 -> tr stop p?-5 ->"
        }),
        ("tr t p p?2 p?-9 ->  tr t p p?3 p?-4 ->", "pl p tr t p*2 p?3 p?-4 ->"),
        ("tr t : old [0,w[ -> tr t : new lb p {a\\}b} pl p", "pl p : {a\\}b} tr t : new ->"),
        ("pr a b < c tr a tr b tr c pr a > b", "tr a -> tr b -> tr c -> pr c > a b pr a > b"),
        ("# pl x\npl 1' (1) # tr y\rnt n 1 {a\\nb} tr {tr} 1'->é", "pl 1' (1) pl {é} tr {tr} 1' -> {é}"),
        ("tr same same -> same", "pl same tr same same -> same"),
    ] {
        assert!(recognises(text));
        assert_eq!(understood(text), expected);
    }
    assert!(!recognises("network x") && !recognises("# only a comment") && !recognises("process P {"));
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    let net = read("# one\r\npl {a\r\nb}\rtr t\n -> c").unwrap().net;
    let places: Vec<_> = net.places.iter().map(|place| (&*place.id, place.line)).collect();
    assert_eq!((places, net.transitions.first().unwrap().line), (vec![("a\nb", 2), ("c", 5)], 4));
}

#[test]
fn a_refusal_points_at_its_cause() {
    for (text, place, message) in [
        ("", "", "expected a declaration"),
        ("tr t [2,5] a -> b", "[", "a time interval is not supported"),
        ("tr t ]0,w[ a -> b", "]", "a time interval is not supported"),
        ("tr t a!1 -> b", "!", "a stopwatch arc is not supported"),
        ("tr t a -> b?1", "?", "leads from a place to a transition"),
        ("tr t a*0 ->", "0", "at least 1"),
        ("tr t a? -> b", "-", "expected a whole number"),
        ("pl p (-1)", "-", "expected a whole number"),
        ("pl p (2T)", "2T", "more than the limit"),
        ("pl p (99999999999999999999)", "99999999999999999999", "more than the limit"),
        ("tr t p*1T p*1T ->", "t", "parallel arcs"),
        ("pl p (1) pl p (2)", "(2)", "already has a marking"),
        ("tr t a b\ntr u", "", "expected `->` before the next `tr`"),
        ("tr t a.b -> c", ".", "expected `->`"),
        ("pl {a\npl {b}", "{", "not closed"),
        ("pl {}", "{}", "cannot be empty"),
        ("pl {\u{fffd}}", "\u{fffd}", "not UTF-8"),
        ("tr a pr a > bb", "bb", "no transition has this name"),
        ("lb x y", "x", "no place or transition"),
        ("tr a pr a > a", "a", "cycle"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.message.contains(message) && &text[error.span.clone()] == place, "{text}: {error:?}");
    }
}

#[test]
fn likely_slips_are_warnings() {
    for (text, expected) in [
        ("tr t a -> b\nplace c", &["place"][..]),
        ("tr t a -> 2 b", &["2"]),
        ("pl a (1) tr t: a -> c", &["a"]),
        ("tr t a ->\n b\ntr u b -> 2 {3}\npl 2", &[]),
    ] {
        assert_eq!(Vec::from_iter(read(text).unwrap().warnings.iter().map(|it| &text[it.span.clone()])), expected);
    }
    assert!(read("pl a 2").unwrap_err().help.unwrap().contains("pl p (2)"));
    assert!(read("tr t a, b ->").unwrap_err().help.unwrap().contains("blanks"));
}

#[test]
fn a_written_net_is_read_back_or_refused() {
    let mut kept = 0;
    for seed in 0..600 {
        let net = Net { finals: Vec::new(), ..random::renamed(random::net(seed), seed) };
        let Ok(text) = written(&net) else {
            let has_capacity = net.places.iter().any(|place| place.capacity.is_some());
            let has_return = net.texts().any(|text| text.contains('\r'));
            assert!(has_capacity || has_return || net.transitions.iter().any(|it| !it.resets.is_empty()));
            continue;
        };
        assert_eq!(random::without_lines(read(&text).unwrap().net), net, "{text}");
        kept += 1;
    }
    spelunk_ir::floor!(kept > 50, "{kept}");
}

#[test]
fn damaged_text_is_read_or_refused_with_a_place() {
    let text: Vec<char> =
        "net n pl {é\\}} : l (1K) t -> u?2 # c\ntr t : x [0,w[ a?-1 -> b*2 pr t > u nt n 0 x".chars().collect();
    for seed in 0..3000 {
        let (mut rng, mut damaged) = (fastrand::Rng::with_seed(seed), text.clone());
        damaged[rng.usize(..text.len())] = text[rng.usize(..text.len())];
        let damaged: String = damaged[..rng.usize(..=text.len())].iter().collect();
        assert!(read(&damaged).err().is_none_or(|error| damaged.get(error.span).is_some()), "{damaged}");
    }
}
