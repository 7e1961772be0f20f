//! What all pictures in Graphviz's DOT share.

/// A label that shows `text` as it is, with control characters spelt out. Graphviz would act on backslashes and on HTML's
/// entities, even within quotes.
pub fn quoted(text: &str) -> String {
    let spell = |character: char| match character {
        '\t' => " ".into(),
        '"' => "\\\"".into(),
        '&' => "&amp;".into(),
        '\\' => r"\\".into(),
        _ if character.is_control() => character.escape_default().to_string().replace('\\', r"\\"),
        _ => character.to_string(),
    };
    let lines = text.lines().map(|line| String::from_iter(line.chars().map(spell)));
    format!("\"{}\"", Vec::from_iter(lines).join(r"\n"))
}
