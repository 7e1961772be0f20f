//! The commands, one file each, and what they share. Results go to stdout; progress, warnings and errors to stderr.

mod bench;
mod cache;
mod chart;
mod check;
mod claim;
mod companions;
mod compile;
mod count;
mod description;
mod draft;
mod examples;
mod explain;
mod explore;
mod export;
mod flags;
mod fmt;
mod formulas;
mod info;
mod initial;
mod large;
mod last_resort;
mod lint;
mod lsp;
mod mcc;
mod messages;
mod output;
mod portal;
mod profile;
mod progress;
mod replay;
mod signals;
mod simulate;
mod sources;
mod stats;
mod stream;
mod trace_file;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// A model checker that compiles DVE models and Petri nets to native code
#[derive(Parser)]
#[command(name = "spelunk", version, args_override_self = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit status:
  0 finished   1 a false property or a fault   2 bad usage or input   3 no answer";

#[derive(Subcommand)]
enum Command {
    /// Count the states, transitions and deadlocks of a model
    Explore(explore::Arguments),
    /// Give the exact size of a state space, even of one that is too large to explore
    Count(count::Arguments),
    /// Decide properties of a model, and show traces for the verdicts
    Check(Box<check::Arguments>),
    /// Answer one examination of the Model Checking Contest
    Mcc(mcc::Arguments),
    /// Check saved traces against a model
    Replay(replay::Arguments),
    /// Step through a model, by hand or at random
    Simulate(simulate::Arguments),
    /// Write a model's compiled library, its Rust source, its IR or a .dve2C
    Compile(compile::Arguments),
    /// Write a model in another notation, or its state graph
    Export(export::Arguments),
    /// Show what was read: sizes, what was ignored, bits per state
    Info(info::Arguments),
    /// Show where the time goes: successor generation against storage
    Profile(profile::Arguments),
    /// Run tools on a suite of models, and score their answers
    Bench(bench::Arguments),
    #[command(name = spelunk_lab::watchdog::SUBCOMMAND, hide = true)]
    Watchdog(bench::watchdog::Arguments),
    /// Generate random formulas about a net
    Formulas(formulas::Arguments),
    /// Show the structure of a state space: levels, degrees, components, cycles
    Stats(stats::Arguments),
    /// Write a web site about models and the results of `bench`
    Portal(portal::Arguments),
    /// Find mistakes in DVE files without exploring them
    Lint(lint::Arguments),
    /// Give DVE files the standard layout
    Fmt(fmt::Arguments),
    /// Serve an editor, by the Language Server Protocol
    Lsp(lsp::Arguments),
    /// Show or clear the cache of compiled models
    Cache(cache::Arguments),
    /// Print the completions for a shell
    Completions(companions::Completions),
    /// Print the manual page
    Man,
    /// Print spelunk.h, the C interface of compiled models
    Header,
}

/// How a command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Finished = 0,
    Violated = 1,
    BadInput = 2,
    NoAnswer = 3,
}

/// A command could not do its job, and has said why.
#[derive(Clone, Copy, Debug)]
struct Failed;

fn command() -> clap::Command {
    examples::attach(Cli::command())
}

pub fn run() -> ExitCode {
    last_resort::prepare();
    signals::survive_file_size_limit();
    let cli = Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Explore(arguments) => explore::run(arguments),
        Command::Count(arguments) => count::run(arguments),
        Command::Check(arguments) => check::run(*arguments),
        Command::Mcc(arguments) => mcc::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Simulate(arguments) => simulate::run(arguments),
        Command::Compile(arguments) => compile::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Profile(arguments) => profile::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Watchdog(arguments) => bench::watchdog::run(arguments),
        Command::Formulas(arguments) => formulas::run(arguments),
        Command::Stats(arguments) => stats::run(arguments),
        Command::Portal(arguments) => portal::run(arguments),
        Command::Lint(arguments) => lint::run(arguments),
        Command::Fmt(arguments) => fmt::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Cache(arguments) => cache::run(arguments),
        Command::Completions(arguments) => companions::completions(arguments),
        Command::Man => companions::man(),
        Command::Header => companions::header(),
    };
    // A command that fails after one of these has not been given bad input.
    let is_cut_short = signals::has_come() || spelunk_platform::shortage::first().is_some();
    ExitCode::from(outcome.unwrap_or(if is_cut_short { Exit::NoAnswer } else { Exit::BadInput }) as u8)
}

#[cfg(test)]
mod tests {
    use clap::builder::PossibleValue;

    /// A line for each argument, and for each of its choices, of `command` and of those below it.
    fn describe(path: &str, command: &clap::Command) -> String {
        let arguments = command.get_arguments().filter(|argument| argument.get_id() != "help").map(|argument| {
            let mut words = vec![path.to_owned()];
            words.extend(argument.get_long().and(argument.get_short()).map(|short| format!("-{short},")));
            words.push(argument.to_string());
            let choice = |value: &PossibleValue| format!("{} {}\n", words.join(" "), value.get_name());
            let choices = String::from_iter(argument.get_possible_values().iter().map(choice));
            let default = argument.get_default_values().first().filter(|_| argument.get_action().takes_values());
            words.extend(default.map(|value| format!("(default {})", value.display())));
            words.join(" ") + "\n" + &choices
        });
        let below = command.get_subcommands().filter(|below| !below.is_hide_set() && below.get_name() != "help");
        let below = below.map(|subcommand| describe(&format!("{path} {}", subcommand.get_name()), subcommand));
        [format!("{path}\n")].into_iter().chain(arguments).chain(below).collect()
    }

    /// Scripts rely on every line of the snapshot, so lines may only be added to it.
    #[test]
    fn the_flags_are_those_that_are_promised() {
        let mut command = super::command();
        command.build();
        snapbox::assert_data_eq!(
            describe("spelunk", &command),
            snapbox::file!["../../tests/snapshots/flags.txt"].raw()
        );
    }
}
