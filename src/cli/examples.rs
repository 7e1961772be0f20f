//! The examples with which each command's help opens.

use clap::Command;

const TEMPLATE: &str = "{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// A command's name, and lines of arguments, each with what it does.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &[(&str, &str)])] = &[
    ("spelunk", &[
        ("explore model.dve", "count the states"),
        ("check model.dve", "look for a deadlock"),
        ("check model.dve --ltl 'GF P.cs'", "decide a property"),
        ("check net.pnml --bounded --live", "or those of a net"),
    ]),
    ("explore", &[
        ("explore model.dve", "count the states"),
        ("explore net.pnml --memory 4G --json", "within a limit, for a script"),
        ("explore big.dve --checkpoint saved", "--resume saved then carries on"),
        ("explore model.c", "a model written against spelunk.h"),
    ]),
    ("count", &[
        ("count net.pnml", "by enumeration, diagrams or equations"),
        ("count model.dve --only diagrams --json", "by one technique, for a script"),
    ]),
    ("check", &[
        ("check model.dve --invariant 'P.cs + Q.cs <= 1'", "mutual exclusion"),
        ("check model.dve --ltl 'G (P.wait -> F P.cs)' --fair", "no starvation"),
        ("check net.pnml --live --bound buffer", "questions about a net"),
        ("check peterson.xml --instance 2", "a BEEM benchmark"),
    ]),
    ("mcc", &[
        ("mcc instance.tgz --examination CTLFireability", "an instance of the contest"),
        ("mcc model.dve --examination StateSpace", "any model"),
    ]),
    ("replay", &[("replay model.dve traces.json", "after `check --trace traces.json`")]),
    ("simulate", &[
        ("simulate model.dve", "choose each step"),
        ("simulate model.dve --steps 20", "take random ones"),
        ("simulate model.dve --from traces.json", "look around after a counterexample"),
    ]),
    ("compile", &[
        ("compile model.dve -o model.so", "`explore model.so` needs no rustc"),
        ("compile model.dve --emit ir", "see the guarded commands"),
        ("compile model.dve --emit dve2c -o m.dve2C", "for Spot and LTSmin"),
    ]),
    ("export", &[
        ("export model.dve --to promela -o model.pml", "for Spin"),
        ("export net.pnml --graph --to dot", "the state graph"),
    ]),
    ("info", &[("info net.pnml --invariants", "sizes, classes and invariants")]),
    ("profile", &[
        ("profile model.dve", "successors against storage"),
        ("profile model.dve --compare", "what each optimisation is worth"),
    ]),
    ("bench", &[
        ("bench suite.toml", "run what suite.db lacks, and score it"),
        ("bench suite.toml --shard 3/8", "one job of an array"),
        ("bench suite.*-of-8.db -o suite.db", "merge them"),
        ("bench new.db --against old.db", "what got slower or changed its answer"),
    ]),
    ("formulas", &[("formulas net.pnml --examination LTLFireability", "sixteen, as the contest has")]),
    ("stats", &[("stats model.dve --html stats.html", "with plots")]),
    ("portal", &[
        ("portal models", "a catalogue, in portal/index.html"),
        ("portal results.db -o site", "with the report on a campaign"),
    ]),
    ("lint", &[("lint *.dve --deny-warnings", "fail on any warning")]),
    ("fmt", &[("fmt *.dve", "rewrite them"), ("fmt *.dve --check", "only list those that would change")]),
    ("cache", &[("cache", "show its folder and size"), ("cache clear", "empty it")]),
    ("completions", &[("completions bash > ~/.local/share/bash-completion/completions/spelunk", "")]),
    ("man", &[("man > ~/.local/share/man/man1/spelunk.1", "")]),
    ("header", &[("header > spelunk.h", "")]),
];

/// `command` and those below it, with their examples.
pub fn attach(command: Command) -> Command {
    let command = command.mut_subcommands(attach);
    let Some((_, lines)) = EXAMPLES.iter().find(|(name, _)| *name == command.get_name()) else { return command };
    let width = lines.iter().map(|(line, _)| line.len()).max().unwrap_or(0);
    let lines =
        lines.iter().map(|(line, meaning)| format!("\n  spelunk {line:width$}   {meaning}").trim_end().to_owned());
    command.before_help(format!("Examples:{}", String::from_iter(lines))).help_template(TEMPLATE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_valid_command() {
        for (line, _) in EXAMPLES.iter().flat_map(|(_, lines)| *lines) {
            let words = shlex::split(&format!("spelunk {line}")).unwrap().into_iter().take_while(|word| word != ">");
            crate::cli::command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }
}
