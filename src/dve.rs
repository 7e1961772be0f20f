//! DVE as text: finding its mistakes, and laying it out.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use spelunk_dve::Instance;
pub use spelunk_dve::{Overflow, Setting};

use crate::run::on_deep_stack;
use crate::{Diagnostic, Error, LoadOptions};

/// The errors in a file or template called `name`, and what can never happen in it.
pub fn lint(name: &str, input: impl Read, LoadOptions(how): &LoadOptions) -> Result<Vec<Diagnostic>, Error> {
    let text: Arc<str> = encoding_rs::UTF_8.decode(&read(name, input)?).0.into();
    let locate = |finding| Diagnostic::in_file(&finding, &text, Some(Path::new(name)));
    Ok(on_deep_stack(|| match Instance::new(name, &text, &how.settings) {
        Ok(instance) => {
            let unused =
                instance.warnings().into_iter().map(|text| Diagnostic::warning(text).about(Some(Path::new(name))));
            let findings =
                instance.lint(&spelunk_dve::Options::default().with_overflow(how.overflow.unwrap_or_default()));
            unused.chain(findings.into_iter().map(locate)).collect()
        }
        Err(error) => vec![locate(error)],
    })?)
}

/// A text in the standard layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formatted {
    /// The text.
    pub text: String,
    /// Whether its layout was another.
    pub has_changed: bool,
}

/// Gives a file called `name` the standard layout.
pub fn format(name: &str, input: impl Read) -> Result<Formatted, Error> {
    // Other readers go past bytes that are not UTF-8, but writing such a text back would lose them.
    let text = String::from_utf8(read(name, input)?).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let (line, _) = spelunk_load::place_after(&valid);
        refusal(name, &format!("line {line} is not UTF-8; save the file as UTF-8 to format it"))
    })?;
    if Instance::is_template(name, &text) {
        return Err(refusal(name, "a template cannot be formatted, since blanks matter to macros"));
    }
    match on_deep_stack(|| spelunk_dve::format(&text))? {
        Ok(formatted) => Ok(Formatted { has_changed: formatted != text, text: formatted }),
        Err(findings) => {
            let (text, path) = (text.into(), Some(Path::new(name)));
            let located = findings.iter().map(|finding| Diagnostic::in_file(finding, &text, path));
            Err(Error::Model(located.collect()).without_warnings())
        }
    }
}

fn read(name: &str, input: impl Read) -> Result<Vec<u8>, Error> {
    let bytes = spelunk_load::read_past_limit(input, spelunk_dve::limits::FILE_BYTES)
        .map_err(|source| Error::Io { path: name.into(), source })?;
    if spelunk_pnml::recognises(&bytes) {
        return Err(refusal(name, "this command is for DVE, and this looks like XML or an archive"));
    }
    Ok(bytes)
}

fn refusal(name: &str, cause: &str) -> Error {
    Error::Model(vec![Diagnostic::error(cause).about(Some(Path::new(name)))])
}
