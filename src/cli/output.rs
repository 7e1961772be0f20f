//! Results: on stdout, or in a file that appears whole or not at all.

use std::fmt::Write as _;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub use spelunk_lab::page::{counted, printable};

use super::{Failed, messages};

/// Prints a result. A reader that has seen enough and closed the pipe is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Failed> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(messages::error(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<(), Failed> {
    print(format!("{value:#}\n"))
}

/// A file that takes the place of its path only when it is finished.
pub struct Draft {
    path: PathBuf,
    file: tempfile::NamedTempFile,
}

impl Draft {
    /// Refuses to replace `model`, its template, or anything but a plain file.
    pub fn new(path: &Path, model: &Path) -> Result<Self, Failed> {
        let is_model = |real: PathBuf| {
            [model, &spelunk_load::template_of(model)].iter().any(|it| it.canonicalize().is_ok_and(|it| it == real))
        };
        if path.canonicalize().is_ok_and(is_model) {
            return Err(cannot_write(path, "it is the model"));
        }
        Self::beside(path)
    }

    /// A new version of the file at `path`, with its permissions. One that is read-only is refused.
    pub fn revising(path: &Path) -> Result<Self, Failed> {
        let permissions = path.metadata().map_err(|error| cannot_write(path, error))?.permissions();
        if permissions.readonly() {
            return Err(cannot_write(path, "it is read-only"));
        }
        let draft = Self::beside(path)?;
        draft.file().set_permissions(permissions).map_err(|error| cannot_write(path, error))?;
        Ok(draft)
    }

    fn beside(path: &Path) -> Result<Self, Failed> {
        if path.canonicalize().is_ok_and(|real| !real.is_file()) {
            return Err(cannot_write(path, "it is not a plain file"));
        }
        // A link stays a link, and what it points to is replaced.
        let real = path.canonicalize().unwrap_or(path.to_owned());
        let folder = real.parent().unwrap_or(Path::new("."));
        let cause = |error: &io::Error| match error.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".into(),
            kind => kind.to_string(),
        };
        let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
        Ok(Self { path: real, file: file.map_err(|error| cannot_write(path, cause(&error)))? })
    }

    /// Whether both would take the same place.
    pub fn collides_with(&self, other: &Self) -> bool {
        let place = |draft: &Self| {
            draft
                .file
                .path()
                .canonicalize()
                .ok()
                .zip(draft.path.file_name())
                .map(|(file, name)| file.with_file_name(name))
        };
        place(self) == place(other)
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Appends `content`, and puts the file in its place.
    pub fn finish(self, content: &[u8]) -> Result<(), Failed> {
        let path = &self.path;
        let written = self.file().write_all(content).and_then(|()| Ok(self.file.persist(path)?));
        written.map(drop).map_err(|error| cannot_write(path, error))
    }
}

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Failed {
    messages::error(format!("cannot write {}: {cause}", path.display()))
}

/// Names and values in two columns.
pub fn table(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().fold(String::new(), |mut text, (name, value)| {
        writeln!(text, "{name:width$}  {value}").expect("a string takes any text");
        text
    })
}

/// A rate or a large count in three digits or so, such as `31.4 M`.
pub fn roughly(value: f64) -> String {
    match value {
        1e9.. => format!("{:.2} G", value / 1e9),
        1e6.. => format!("{:.1} M", value / 1e6),
        1e3.. => format!("{:.0} k", value / 1e3),
        _ => format!("{value:.0}"),
    }
}
