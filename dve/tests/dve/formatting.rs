//! `format` gives one layout, and changes nothing else.

use fastrand::Rng;
use spelunk_dve::format;
use spelunk_ir::Model;
use spelunk_ir::specification::Formula;

use crate::{examples, model, tokens};

/// The model without what it quotes of the text.
fn meaning(text: &str) -> Model {
    let mut model = model(text);
    model.source.lines.clear();
    model.commands.iter_mut().for_each(|it| it.line = 0);
    model.property.iter_mut().flat_map(|it| &mut it.edges).for_each(|it| it.line = 0);
    model.specifications.iter_mut().for_each(|it| {
        (it.line, it.text) = (0, String::new());
        without_text(&mut it.formula);
    });
    model.assertions.iter_mut().for_each(|it| (it.line, it.label) = (0, String::new()));
    for it in model.outline.moves.iter_mut() {
        it.line = 0;
        it.guard.iter_mut().for_each(|(text, _)| text.clear());
    }
    model
}

/// The tokens and comments of `text`, without blanks at the ends of a comment's lines.
fn content(text: &str) -> Vec<Vec<&str>> {
    tokens(text).into_iter().map(|span| text[span].lines().map(str::trim_end).collect()).collect()
}

/// Formats `text`, and checks that nothing but its layout changes, and that only once.
pub fn check(text: &str) -> String {
    let formatted = format(text).unwrap();
    assert!(format(&formatted).unwrap() == formatted, "this changes again:\n{formatted}");
    assert!(content(&formatted) == content(text), "this has other tokens or comments:\n{formatted}");
    assert!(meaning(&formatted) == meaning(text), "this means something else:\n{formatted}");
    formatted
}

/// The tokens of `text` without its comments, each after one of `gaps`.
fn scatter(text: &str, gaps: &[&str], rng: &mut Rng) -> String {
    let code =
        tokens(text).into_iter().map(|span| &text[span]).filter(|it| !it.starts_with("//") && !it.starts_with("/*"));
    code.chain([""]).flat_map(|token| [gaps[rng.usize(..gaps.len())], token]).collect()
}

#[test]
fn the_layout_is_the_one_in_the_snapshot() {
    let formatted = check(&include_str!("unformatted.dve").replace('\r', ""));
    snapbox::assert_data_eq!(formatted, snapbox::file!["formatted.dve": Text].raw());
}

#[test]
fn all_spacings_give_one_layout() {
    let mut rng = Rng::with_seed(1);
    for (name, text) in examples() {
        let plain = format(&scatter(&text, &[" "], &mut rng)).unwrap();
        assert_eq!(check(&scatter(&text, &[" ", "\n", "\t  ", " \\\n"], &mut rng)), plain, "{name}");
    }
}

#[test]
fn comments_survive_anywhere() {
    let long = format!(" /* {} */ ", "wide ".repeat(20));
    let comments =
        [" // a\n", "\n// b  \n", " /* c */ ", "\n/* d */ ", " /* e\n  f */\n", "\n\n/* g */ // h\n\n", &long];
    let texts = examples().into_iter().map(|(_, text)| text).filter(|text| text.len() < 3000);
    let mut rng = Rng::with_seed(2);
    for text in texts.chain([include_str!("unformatted.dve"); 10].map(String::from)) {
        for blanks in [1, 40] {
            let gaps = [&comments[..], &[" ", "\n", "\n\n"].repeat(blanks)].concat();
            check(&scatter(&text, &gaps, &mut rng));
        }
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let text = include_str!("unformatted.dve").replace('\r', "");
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(check(&as_on_windows(&text)), as_on_windows(&format(&text).unwrap()));
    assert_eq!(format(&text.replace('\n', "\r")), format(&text));
}

#[test]
fn a_text_with_an_error_is_refused() {
    for text in ["process P { state a; init a }", "process P { state a; init b; } system async;"] {
        assert!(!format(text).unwrap_err().is_empty());
    }
}

/// Published models are not part of the repository. Without them there is nothing to check.
mod judges {
    use std::path::Path;

    use crate::path;

    /// Returns how many files were checked.
    fn check_folder(folder: &Path) -> usize {
        let check = |path: &Path| match path.extension() {
            _ if path.is_dir() => check_folder(path),
            Some(extension) if extension == "dve" => {
                println!("{}", path.display());
                super::check(&std::fs::read_to_string(path).unwrap());
                1
            }
            _ => 0,
        };
        std::fs::read_dir(folder).unwrap().map(|entry| check(&entry.unwrap().path())).sum()
    }

    #[test]
    #[ignore = "needs the published models"]
    fn formatting_changes_only_the_layout_of_the_corpus() {
        let corpus = path("../../shared/corpus");
        if corpus.is_dir() {
            let files = check_folder(&corpus);
            println!("{files} files");
            assert!(files > 100);
        }
    }
}

fn without_text(formula: &mut Formula) {
    match formula {
        Formula::State(text, _) => text.clear(),
        Formula::Apply(_, operands) => operands.iter_mut().for_each(without_text),
    }
}
