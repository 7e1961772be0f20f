//! `spelunk simulate`: steps through a model, by hand or at random.

mod request;
mod session;
mod watch;

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use spelunk::trace::{self, Saved, Spot, Walk};
use spelunk::{Model, Options};

use self::request::{MOST_STEPS, Request};
use self::session::{Inputs, Session};
use super::flags::ModelFlags;
use super::{Exit, Failed, messages, output, trace_file};

/// No command is longer.
const LINE_BYTES: u64 = 1 << 20;

#[derive(Args)]
#[command(after_help = format!("Commands, from a terminal or a pipe:\n{}", request::HELP))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Take up to N random steps and print them, instead of reading commands
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=MOST_STEPS as i64))]
    steps: Option<u32>,
    /// For the random steps [default: a new one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start at the end of a saved trace
    #[arg(long, value_name = "TRACE")]
    from: Option<PathBuf>,
    /// Which trace of that file: its property's name, or its number from 1 [default: 1]
    #[arg(long, value_name = "NAME", requires = "from")]
    pick: Option<String>,
    /// Show the value of this expression or state formula; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,
    /// Save the steps at the end, for `replay` or `--from`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// With --steps, print one JSON object
    #[arg(long, requires = "steps")]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let model = arguments.model.load(&arguments.model.apply(Options::new()).start()).map_err(messages::failure)?;
    model.require_whole_states().map_err(messages::failure)?;
    let inputs = Inputs { model: &arguments.model.path, traces: arguments.from.as_deref() };
    // A bad path is refused at once. That draft is not kept, since Ctrl-C would leave it behind.
    arguments.trace.as_deref().map(|file| inputs.draft(file)).transpose()?;
    let saved = arguments.from.as_deref().map(|file| pick(file, arguments.pick.as_deref())).transpose()?;
    if let Some(saved) = &saved {
        trace_file::compare_parameters(saved, model.source());
    }
    let model = saved.iter().fold(model, |model, saved| model.covering(saved));
    let walk = saved.map_or_else(|| Ok(model.walk()), |saved| resume(&model, &saved))?;
    let mut session =
        Session::new(walk, model.source(), inputs, arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)));
    arguments.watch.iter().try_for_each(|text| session.watch(text))?;
    match arguments.steps {
        Some(count) if arguments.json => output::print(session.run_json(count as usize))?,
        Some(count) => output::print(session.run(count as usize))?,
        None => converse(&mut session)?,
    }
    arguments.trace.as_deref().map(|file| session.save(file)).transpose()?;
    Ok(if session.has_found_error() { Exit::Violated } else { Exit::Finished })
}

fn pick(file: &Path, wanted: Option<&str>) -> Result<Saved, Failed> {
    let (mut traces, wanted) = (trace::load(file).map_err(messages::failure)?, wanted.unwrap_or("1"));
    let by_number = wanted.parse::<usize>().ok().filter(|number| (1..=traces.len()).contains(number));
    if let Some(index) =
        by_number.map(|number| number - 1).or_else(|| traces.iter().position(|saved| saved.name == wanted))
    {
        return Ok(traces.swap_remove(index));
    }
    let names = Vec::from_iter(traces.iter().map(|saved| format!("`{}`", saved.name)));
    let held = if names.is_empty() { "none".into() } else { names.join(", ") };
    Err(messages::error(format!("{} has no trace `{wanted}`; it holds {held}", file.display())))
}

/// A trace that no longer fits is followed as far as it does, which is where one wants to look.
fn resume<'m>(model: &'m Model, saved: &Saved) -> Result<Walk<'m>, Failed> {
    let (walk, misfit) = model.walk_along(saved);
    match misfit {
        Some(misfit) if misfit.spot == Spot::Start => {
            return Err(messages::error(format!("`{}` does not fit at {misfit}", saved.name)));
        }
        Some(misfit) => messages::note(format!("`{}` fits only up to {misfit}", saved.name)),
        None => {}
    }
    Ok(walk)
}

/// A mistake at a terminal can be put right. In a script it ends the run, since what follows would mean something else.
fn converse(session: &mut Session<'_>) -> Result<(), Failed> {
    let (mut input, is_terminal) = (io::stdin().lock(), io::stdin().is_terminal());
    if is_terminal {
        output::print("Type a number to take that step, `help` for all commands, or `quit`.\n\n")?;
    }
    output::print(session.opening())?;
    for number in 1.. {
        output::print(if is_terminal { format!("\n{}> ", session.depth()) } else { String::new() })?;
        let Some(line) = read_line(&mut input)? else { break };
        let answer = match Request::parse(&line) {
            Ok(None) => continue,
            Ok(Some(Request::Quit)) => return Ok(()),
            Ok(Some(request)) => session.answer(request),
            Err(mistake) => Err(messages::error(mistake)),
        };
        match answer {
            Ok(text) => output::print(if is_terminal { text } else { format!("\n{text}") })?,
            Err(Failed) if is_terminal => {}
            Err(Failed) => {
                messages::note(format!("stopped at line {number} of the commands"));
                return Err(Failed);
            }
        }
    }
    output::print(if is_terminal { "\n" } else { "" })
}

fn read_line(input: &mut impl BufRead) -> Result<Option<String>, Failed> {
    let mut bytes = Vec::new();
    match input.take(LINE_BYTES).read_until(b'\n', &mut bytes) {
        Err(error) => Err(messages::error(format!("cannot read the commands: {error}"))),
        Ok(length) if length as u64 == LINE_BYTES => Err(messages::error("a command must be shorter than 1 MiB")),
        Ok(length) => Ok((length > 0).then(|| encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
    }
}
