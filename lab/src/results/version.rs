//! The version of a tool, as results keep it.

use std::fmt;

/// What a tool says, and what tells two builds apart that say the same.
pub(crate) struct Version<'a> {
    pub stated: &'a str,
    /// A checksum of the program. Results from before these were kept have none.
    pub build: Option<u32>,
}

impl<'a> Version<'a> {
    /// Reads what [`fmt::Display`] has written.
    pub fn of(text: &'a str) -> Self {
        let with_build = || {
            let (stated, digits) = text.strip_suffix(')')?.rsplit_once("(checksum ")?;
            Some(Self { stated: stated.trim_end(), build: Some(u32::from_str_radix(digits, 16).ok()?) })
        };
        with_build().unwrap_or(Self { stated: text.trim_end(), build: None })
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.build {
            Some(build) => out.write_str(format!("{} (checksum {build:08x})", self.stated).trim_start()),
            None => out.write_str(self.stated),
        }
    }
}
