//! The readers and the writer, through their public interface.

mod lola;
mod ndr;
mod tina;

use spelunk_ir::Diagnostic;
use spelunk_notations::Reading;

type Reader = fn(&str) -> Result<Reading, Diagnostic>;

/// The net as the declarations of a `.net` file, on one line.
fn sketch(reading: &Reading) -> String {
    let mut bytes = Vec::new();
    spelunk_notations::tina::write(&reading.net, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().split_whitespace().skip(2).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_refused(read: Reader, text: &str, place: &str, part: &str) {
    let error = read(text).unwrap_err();
    assert!(error.message.contains(part), "{text}: {}", error.message);
    assert_eq!(&text[error.span], place, "{text}");
}

/// Damages `clean` at random. What is then refused must have a place within the text.
fn assert_survives_damage(read: Reader, clean: &str) {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (mut text, at) = (clean.to_owned(), rng.usize(..clean.len() - 8));
        let filler = rng.choice(["", " ", "\n", "é", "{", "}", "/*", ":", ";", "?", "#", "0"]).unwrap();
        text.replace_range(at..at + rng.usize(..8), filler);
        match read(&text) {
            Ok(reading) => spelunk_ir::verify(&spelunk_petri::lower(&reading.net)).unwrap(),
            Err(error) => assert!(text.get(error.span).is_some(), "{text}"),
        }
    }
}
