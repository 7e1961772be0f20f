//! What BenchKit, the contest's harness, says in the environment.

use std::time::Duration;

use spelunk::{Examination, Options};

use crate::cli::{Failed, messages};

/// The run ends this long before it would be killed, or a tenth of its time if that is less.
const MARGIN: Duration = Duration::from_secs(2);

/// The examination that is asked for, unless it is none that is known.
pub fn examination() -> Result<Option<Examination>, Failed> {
    let name = variable("BK_EXAMINATION");
    let name = name.ok_or_else(|| messages::error("name an examination, with --examination or in BK_EXAMINATION"))?;
    let examination = Examination::named(&name);
    if examination.is_none() {
        messages::warning(format!("BK_EXAMINATION is {name:?}, which is no known examination"));
    }
    Ok(examination)
}

/// Lowers the limits of `options` to the confinement, whose memory has to hold rustc too.
pub fn confine(mut options: Options) -> Result<Options, Failed> {
    if let Some(time) = number("BK_TIME_CONFINEMENT", "seconds")?.map(|seconds| Duration::from_secs(seconds.into())) {
        let confinement = time - MARGIN.min(time / 10);
        let limit = options.get_time_limit().map_or(confinement, |limit| limit.min(confinement));
        options = options.time_limit(limit);
    }
    if let Some(megabytes) = number("BK_MEMORY_CONFINEMENT", "megabytes")? {
        let bytes = options.get_memory().min((megabytes as usize).saturating_mul(7 << 17));
        options = options.memory(bytes);
    }
    Ok(options)
}

fn number(name: &str, unit: &str) -> Result<Option<u32>, Failed> {
    let refuse = |text: &str| messages::error(format!("{name} is {text:?}, but must be a whole number of {unit}"));
    variable(name).map(|text| text.parse().map_err(|_| refuse(&text))).transpose()
}

/// One that is empty counts as unset.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}
