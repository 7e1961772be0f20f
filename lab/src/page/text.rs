//! The one way for text to get into HTML or SVG, and figures as people read them.

/// A model's text, with control characters spelt out so that it cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => spelt.push(' '),
            _ if character.is_control() => spelt.extend(character.escape_default()),
            _ => spelt.push(character),
        }
    }
    spelt
}

/// `text` as the content of an element or of a quoted attribute.
pub fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(printable(text), |text, (character, entity)| text.replace(*character, entity))
}

/// What is left of `name` for a file or an id: small letters, digits and single hyphens. It may be empty.
pub(crate) fn slug(name: &str) -> String {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").chars().take(80).collect::<String>().to_ascii_lowercase()
}

/// Such as `1,200`.
pub(crate) fn count(count: u64) -> String {
    grouped(&count.to_string())
}

/// A whole number of any size with its commas, and any other text as it is.
pub(crate) fn grouped(value: &str) -> String {
    if !value.bytes().all(|it| it.is_ascii_digit()) {
        return value.into();
    }
    Vec::from_iter(value.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// Such as `1 step` or `1,200 steps`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as u64), if number == 1 { "" } else { "s" })
}

/// Such as `12.5 %`.
pub fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}

/// What is counted: the size of each unit with its suffix, in rising order.
pub type Units = &'static [(f64, &'static str)];

/// Plain numbers.
pub const COUNT: Units = &[(1.0, ""), (1e3, " k"), (1e6, " M"), (1e9, " G")];
/// Memory.
pub const BYTES: Units = &[(1.0, " B"), (1024.0, " KiB"), (1_048_576.0, " MiB"), (1_073_741_824.0, " GiB")];
/// Fractions of 1.
pub const PERCENT: Units = &[(0.01, " %")];
/// Time.
pub const SECONDS: Units = &[(1e-6, " µs"), (1e-3, " ms"), (1.0, " s")];

/// The largest of `units` that `value` has one of.
pub(super) fn unit(value: f64, units: Units) -> (f64, &'static str) {
    *units.iter().rfind(|(size, _)| *size <= value * (1.0 + 1e-9)).unwrap_or(&units[0])
}

/// A measure in three digits or so, such as `1.25 s` or `310 MiB`.
pub(crate) fn measure(value: f64, units: Units) -> String {
    let (size, suffix) = unit(value, units);
    let decimals = [9.995, 99.95].iter().filter(|&&bound| value / size < bound).count();
    format!("{:.decimals$}{suffix}", value / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_easy_to_read() {
        assert_eq!([0, 999, 1000, 14_348_906].map(count), ["0", "999", "1,000", "14,348,906"]);
        assert_eq!([0.0042, 9.999, 1234.0].map(|it| measure(it, SECONDS)), ["4.20 ms", "10.0 s", "1234 s"]);
        assert_eq!(grouped("+inf"), "+inf");
    }

    #[test]
    fn a_slug_is_no_path() {
        assert_eq!(["../Queens N=6", "ü"].map(slug), ["queens-n-6", ""]);
    }
}
