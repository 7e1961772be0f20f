//! `spelunk completions`, `man` and `header`: the files that go with the program, which carries them all.

use std::io;

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Exit, Failed, output};

const ENVIRONMENT: &str = "\
.SH ENVIRONMENT
.TP\nSPELUNK_CACHE\nThe folder for compiled models
.TP\nSPELUNK_SECRET\nThe secret of a run on several machines
.TP\nRUSTC, CC, CFLAGS\nThe compilers, and more flags for that of C
";

#[derive(Args)]
pub struct Completions {
    /// The shell to write them for
    shell: Shell,
}

pub fn completions(Completions { shell }: Completions) -> Result<Exit, Failed> {
    // The generators do not leave hidden commands out.
    let all = super::command();
    let mut shown = Command::new("spelunk").version(env!("CARGO_PKG_VERSION")).subcommands(visible(&all).cloned());
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut shown, "spelunk", &mut script);
    print(script)
}

pub fn man() -> Result<Exit, Failed> {
    print(page().expect("a vector takes any text"))
}

pub fn header() -> Result<Exit, Failed> {
    print(spelunk::C_HEADER)
}

fn print(text: impl AsRef<[u8]>) -> Result<Exit, Failed> {
    output::print(text).map(|()| Exit::Finished)
}

fn visible(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|command| !command.is_hide_set())
}

/// One page, with a section for each command.
fn page() -> io::Result<Vec<u8>> {
    let (mut command, mut page) = (super::command().disable_help_subcommand(true), Vec::new());
    command.build();
    let whole = Man::new(command.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    page.extend(format!(".SH DESCRIPTION\n{}", verbatim(&command)).bytes());
    for command in visible(&command) {
        // The renderer leaves out what the short help does.
        let (part, mut text) =
            (Man::new(command.clone().mut_args(|argument| argument.hide_short_help(false))), Vec::new());
        part.render_options_section(&mut text)?;
        // Each part comes with the preamble of a page, and with sections that are subsections here.
        let text = String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ");
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(".ie ") && !line.starts_with(".el "));
        let title = command.get_name().to_uppercase();
        page.extend(format!(".SH \"SPELUNK {title}\"\n{}{}", verbatim(command), String::from_iter(lines)).bytes());
    }
    page.extend(ENVIRONMENT.bytes());
    Ok(page)
}

/// What the help says beside the flags, with its line breaks.
fn verbatim(command: &Command) -> String {
    let usage = command.clone().render_usage();
    let parts = [command.get_about(), Some(&usage), command.get_before_help(), command.get_after_help()];
    let text = Vec::from_iter(parts.into_iter().flatten().map(ToString::to_string)).join("\n\n");
    let escaped = text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\*(Aq");
    format!(".nf\n{}.fi\n", String::from_iter(escaped.lines().map(|line| format!("\\&{line}\n"))))
}
