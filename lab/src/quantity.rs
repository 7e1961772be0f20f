//! Times and sizes, as flags and suites write them.

use std::time::Duration;

/// Reads `90`, `500ms` or `1h 30m`. A bare number is seconds.
pub fn time(text: &str) -> Result<Duration, String> {
    let unit = if text.ends_with(|last: char| last.is_ascii_digit()) { "s" } else { "" };
    humantime::parse_duration(&format!("{text}{unit}")).map_err(|error| error.to_string())
}

/// Reads `512M` or `4G`, in powers of 1024.
pub fn size(text: &str) -> Result<usize, String> {
    let bytes =
        parse_size::Config::new().with_binary().parse_size(text).map_err(|_| "expected a size such as 512M or 4G")?;
    if bytes < 1 << 20 {
        return Err("that is less than 1M; a size needs its unit, as in 512M or 4G".into());
    }
    Ok(usize::try_from(bytes).unwrap_or(usize::MAX))
}
