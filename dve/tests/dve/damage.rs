//! Models with one token missing or too many, as they are while somebody types.

use spelunk_dve::editor::Analysis;
use spelunk_dve::{Options, format, lint};
use spelunk_ir::Severity;

use crate::{examples, read, tokens};

/// Puts every question to `text`, at `offset`. Returns how many of its errors are about what the parser expected.
fn question(text: &str, offset: usize) -> usize {
    let diagnostics = lint(text, &Options::default());
    assert!(diagnostics.iter().all(|it| text.get(it.span.clone()).is_some()), "{text}");
    let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
    assert_eq!((read(text).model.is_some(), format(text).is_ok()), (errors == 0, errors == 0), "{text}");
    let analysis = Analysis::new(text);
    analysis.completions(offset);
    analysis.hover(offset);
    let mentions = analysis.references(offset);
    assert!(mentions.is_empty() || analysis.definition(offset).is_some(), "{text}");
    assert!(analysis.rename(offset, "fresh").iter().all(|spans| spans.len() == mentions.len()), "{text}");
    for it in analysis.outline() {
        assert!(it.span.start <= it.name_span.start && it.name_span.end <= it.span.end, "{text}");
    }
    diagnostics.iter().filter(|it| it.message.starts_with("expected")).count()
}

#[test]
fn deleting_any_token_never_panics_and_seldom_echoes() {
    let (mut refused, mut echoed) = (0, 0);
    for (_, text) in examples() {
        // Comments only cost time here.
        let code: Vec<_> =
            tokens(&text).into_iter().map(|span| &text[span]).filter(|it| !it.starts_with("//")).collect();
        for nth in 0..code.len() {
            let before = code[..nth].join(" ");
            let errors = question(&format!("{before} {}", code[nth + 1..].join(" ")), before.len());
            refused += usize::from(errors > 0);
            echoed += usize::from(errors > 1);
        }
    }
    assert!(echoed * 20 < refused, "{echoed} of {refused} deletions get more than one syntax error");
}

#[test]
fn a_foreign_sign_is_refused_wherever_it_stands() {
    for (_, text) in examples() {
        let code: Vec<_> =
            tokens(&text).into_iter().map(|span| &text[span]).filter(|word| !word.starts_with("//")).collect();
        for (nth, sign) in (0..=code.len()).zip(["--", "$", "+=", "@", "++"].iter().cycle()) {
            let text = format!("{} {sign} {}", code[..nth].join(" "), code[nth..].join(" "));
            assert!(read(&text).model.is_none(), "{text}");
        }
    }
}

#[test]
fn every_beginning_of_a_model_is_read() {
    let text = include_str!("unformatted.dve");
    let unfinished = tokens(text).into_iter().rev().skip(3).filter(|token| token.end > text.find("const").unwrap());
    unfinished.for_each(|token| assert!(question(&text[..token.end], token.end) > 0, "{}", &text[..token.end]));
}

#[test]
fn shuffled_tokens_are_read() {
    let text = include_str!("unformatted.dve");
    let mut rng = fastrand::Rng::with_seed(3);
    let foreign = ["=>", "ö", "++", "buchi", "gaurd", "bool", "/*", "\n", "99999999999", "#"];
    let words: Vec<_> = tokens(text).into_iter().map(|span| &text[span]).filter(|it| !it.starts_with("//")).collect();
    for _ in 0..3000 {
        let mut soup = Vec::new();
        for _ in 0..rng.usize(1..12) {
            soup.extend(words.iter().skip(rng.usize(..words.len())).take(rng.usize(1..8)).copied());
            soup.extend(rng.choice(foreign).filter(|_| rng.u8(..4) == 0));
        }
        let soup = soup.join(" ");
        question(&soup, rng.usize(..=soup.len()));
    }
}
