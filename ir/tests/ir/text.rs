use spelunk_ir::random::{net, program};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{MAX_DEPTH, Model, Range, VarId};

use crate::parse;

const FIXTURES: [&str; 3] = [
    include_str!("../fixtures/program.v1.ir"),
    include_str!("../fixtures/net.v1.ir"),
    include_str!("../fixtures/typed.v2.ir"),
];

#[test]
fn random_models_come_back_equal() {
    for model in (0..100).flat_map(|seed| [program(seed), net(seed)]) {
        assert_eq!(model.to_string().parse(), Ok(model));
    }
}

#[test]
fn any_name_comes_back_equal() {
    let mut model = parse(r#"data x: 0..1 = 0 table x@0 = [1] command "" { when x; x = x@0[x] - x; }"#);
    let names =
        ["", "if", "end", "not", "line", "1st", "a b", "a-", "a->", "a.", "#", "$0", "é'\u{301}\u{2028}\0\r\n\\\""];
    for name in names {
        model.variables[VarId(0)].name = name.into();
        model.tables[spelunk_ir::TableId(0)].name = name.into();
        model.source.name = name.into();
        assert_eq!(model.to_string().parse().as_ref(), Ok(&model));
    }
}

#[test]
fn version_1_is_read_and_written_as_stored() {
    for (text, states) in FIXTURES.into_iter().zip([3, 2]) {
        let model: Model = text.parse().unwrap();
        assert!(model.to_string().lines().eq(text.lines()), "{model}");
        assert_eq!(Semantics::new(&model).explore(10).unwrap().states.len(), states);
        assert_eq!(format!("\u{feff}# saved elsewhere\n{text}").replace('\n', "\r\n").parse(), Ok(model));
    }
}

#[test]
fn version_2_is_read_and_written_as_stored() {
    let model: Model = FIXTURES[2].parse().unwrap();
    assert!(model.to_string().lines().eq(FIXTURES[2].lines()), "{model}");
    assert_eq!((model.fairness.len(), model.specifications.len(), model.typing.functions.len()), (3, 2, 1));
    assert_eq!(Semantics::new(&model).explore(10).unwrap().states.len(), 4);
}

#[test]
fn the_example_of_the_manual_is_true() {
    let (_, example) = include_str!("../../../docs/reference/ir.md").split_once("```ir").unwrap();
    let model: Model = example.split_once("```").unwrap().0.parse().unwrap();
    let space = Semantics::new(&model).explore(10).unwrap();
    assert_eq!((space.states.len(), space.transitions, space.deadlocks), (6, 5, 1));
    assert_eq!(model.analyses().ranges().held(VarId(1)), Range::new(0, 2));
    assert_eq!(model.display(&model.assertions[0].condition).to_string(), "(shelf[0] + shelf[1]) <= 11");
}

#[test]
fn damaged_text_never_panics_and_truncated_text_is_refused() {
    for text in FIXTURES.map(str::trim_end) {
        for (at, character) in text.char_indices() {
            assert!(text[..at].parse::<Model>().is_err());
            for replacement in ["", "é", "\\", "\"", "-", "9"] {
                let damaged = [&text[..at], replacement, &text[at + character.len_utf8()..]].concat();
                assert!(damaged.parse::<Model>().err().is_none_or(|error| damaged.get(error.span).is_some()));
            }
        }
    }
}

#[test]
fn errors_say_what_and_where() {
    let cases = [
        ("<pnml>", "<", "expected `spelunk-ir`"),
        ("spelunk-ir 3 end", "spelunk-ir 3", "this is version 3"),
        ("spelunk-ir 1 plaice p = 1 end", "plaice", "expected a declaration"),
        ("spelunk-ir 1 place p = 99999999999999999999 end", "99999999999999999999", "out of range"),
        ("spelunk-ir 1 place p = 1 place \"p\" = 1 end", "\"p\"", "used twice"),
        ("spelunk-ir 1 bound q <= 1 end", "q", "there is no variable \"q\""),
        ("spelunk-ir 1 assert \"\" that 1 + 2 * 3 end", "*", "no precedence"),
        ("spelunk-ir 1 source \"a\\q\" end", "\\", "unknown escape"),
        ("spelunk-ir 1 end end", "end", "nothing after"),
    ];
    for (text, culprit, message) in cases {
        let error = text.parse::<Model>().unwrap_err();
        assert!(error.message.contains(message), "{text}: {error}");
        assert_eq!(&text[error.span], culprit);
    }
}

#[test]
fn nesting_is_bounded() {
    let nested = |blocks: usize, calls: usize| {
        let expr = format!("{}x{}", "and(".repeat(calls), ")".repeat(calls));
        let effect = format!("{}x = {expr};{}", "if x {".repeat(blocks), "}".repeat(blocks));
        format!(r#"spelunk-ir 1 data x: 0..1 = 1 command "" {{ {effect} }} end"#).parse::<Model>()
    };
    let deepest = nested(MAX_DEPTH - 1, MAX_DEPTH - 1).unwrap();
    assert_eq!(deepest.analyses().ranges().held(VarId(0)), Range::single(1));
    assert_eq!(deepest.to_string().parse(), Ok(deepest));
    for (blocks, calls) in [(MAX_DEPTH, 0), (0, MAX_DEPTH), (100_000, 0), (0, 100_000)] {
        assert_eq!(nested(blocks, calls).unwrap_err().message, "nested more than 512 deep");
    }
}
