//! The tools of a suite, as command lines.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use spelunk_ir::Diagnostic;
use toml::Spanned;

use super::{Host, syntax};

/// Commands are not empty, and still have their placeholders.
#[derive(Debug)]
pub struct Tool {
    pub name: String,
    pub command: Vec<String>,
    /// Prints the version.
    pub version: Option<Vec<String>>,
}

/// What placeholders stand for.
pub struct Places<'a> {
    pub spelunk: &'a Path,
    pub suite: &'a Path,
    pub model: &'a str,
}

/// Without any tool, it is spelunk with its defaults.
pub fn read(
    mut tools: IndexMap<Spanned<String>, syntax::Tool>,
    folder: &Path,
    host: &dyn Host,
) -> Result<Vec<Tool>, Diagnostic> {
    if tools.is_empty() {
        tools.insert(Spanned::new(0..0, "spelunk".into()), syntax::Tool::default());
    }
    let places = Places { spelunk: host.program(), suite: folder, model: "model" };
    tools.into_iter().map(|(name, tool)| Tool::new(name, tool, &places, host)).collect()
}

impl Tool {
    fn new(
        name: Spanned<String>,
        tool: syntax::Tool,
        places: &Places<'_>,
        host: &dyn Host,
    ) -> Result<Self, Diagnostic> {
        if name.get_ref().trim().is_empty() {
            return Err(Diagnostic::error(name.span(), "a tool needs a name"));
        }
        let (name, version) = (name.into_inner(), tool.version.map(|words| places.check(words)).transpose()?);
        let flags = match (tool.command, tool.flags) {
            (Some(command), None) => return Ok(Self { name, command: places.check(command)?, version }),
            (Some(_), Some(flags)) => {
                let error = Diagnostic::error(flags.span(), "`flags` are for spelunk, and this tool has a `command`");
                return Err(error.with_help("write its flags in that"));
            }
            (None, Some(flags)) => {
                host.check_flags(&flags.get_ref().0).map_err(|cause| Diagnostic::error(flags.span(), cause))?;
                flags.into_inner().0
            }
            (None, None) => Vec::new(),
        };
        let command = ["{spelunk}", "mcc", "{model}"].map(String::from).into_iter().chain(flags).collect();
        Ok(Self { name, command, version: version.or_else(|| Some(vec!["{spelunk}".into(), "--version".into()])) })
    }
}

fn is_dos_script(path: &Path) -> bool {
    let mut line = Vec::new();
    let read = |file: File| BufReader::new(file.take(256)).read_until(b'\n', &mut line);
    path.is_file() && File::open(path).and_then(read).is_ok() && line.starts_with(b"#!") && line.ends_with(b"\r\n")
}

impl Places<'_> {
    /// The program and the arguments of a command.
    pub fn fill(&self, command: &[String]) -> (PathBuf, Vec<String>) {
        let mut words = command.iter().map(|word| self.word(word).unwrap_or_else(|| word.clone()));
        let program = words.next().unwrap_or_default();
        (if program.contains('/') { self.suite.join(program) } else { program.into() }, words.collect())
    }

    /// `None` for a placeholder that is unknown. One counts only at the start of a word, so it never lands in the middle
    /// of a script.
    fn word(&self, word: &str) -> Option<String> {
        let is_name = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        match word.strip_prefix('{').and_then(|rest| rest.split_once('}')).filter(|(name, _)| is_name(name)) {
            Some(("spelunk", rest)) => Some(format!("{}{rest}", self.spelunk.display())),
            Some(("suite", rest)) => Some(format!("{}{rest}", self.suite.display())),
            Some(("model", rest)) => Some(format!("{}{rest}", self.model)),
            Some(_) => None,
            None => Some(word.into()),
        }
    }

    fn check(&self, command: Spanned<syntax::Words>) -> Result<Vec<String>, Diagnostic> {
        let (span, words) = (command.span(), command.into_inner().0);
        let refuse = |message: String| Diagnostic::error(span.clone(), message);
        if let Some(word) = words.iter().find(|word| self.word(word).is_none()) {
            let help = "there are `{model}`, `{suite}` and `{spelunk}`; the rest is in the environment";
            return Err(refuse(format!("unknown placeholder in `{word}`")).with_help(help));
        }
        if let Some(sign) = words.iter().find(|word| matches!(word.as_str(), ">" | "<" | "|" | "&&" | "2>&1")) {
            return Err(refuse(format!("`{sign}` means nothing here, since no shell runs the command"))
                .with_help("put the line in a script"));
        }
        let (program, path) = (self.fill(&words).0, std::env::var_os("PATH").unwrap_or_default());
        let can_run =
            |file: &Path| file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
        let mut folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        match words.first() {
            None => Err(refuse("the command is empty".into())),
            Some(word) if program.is_absolute() && is_dos_script(&program) => {
                Err(refuse(format!("the system cannot start `{word}`, whose `#!` line ends with CRLF"))
                    .with_help("save it with LF line ends"))
            }
            Some(_) if program.is_absolute() && can_run(&program) => Ok(words),
            Some(_) if folders.any(|folder| can_run(&folder.join(&program))) => Ok(words),
            Some(word) if !program.is_absolute() => Err(refuse(format!("there is no program `{word}` on the path"))
                .with_help(format!("one in the suite's folder is `./{word}`"))),
            Some(word) if program.is_file() => Err(refuse(format!("`{word}` is not executable"))),
            Some(word) => Err(refuse(format!("there is no program `{word}`"))
                .with_help(format!("paths start in {}", self.suite.display()))),
        }
    }
}
