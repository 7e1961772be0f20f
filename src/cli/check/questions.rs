//! The flags that name properties. Results keep their order, which a derived parser would lose.

use std::path::PathBuf;

use clap::builder::{StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use spelunk_checker::Property;
use spelunk_logic::properties::Kind;

/// One flag as it was given.
#[derive(Clone)]
pub enum Question {
    Formula(Kind, String),
    AboutNets(Property),
    Automaton(PathBuf),
    File(PathBuf),
}

/// All of them, in order.
#[derive(Clone)]
pub struct Questions(pub Vec<Question>);

fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).action(ArgAction::Append);
    let switch = |name, question: Question, help| {
        let parser = StringValueParser::new().map(move |_| question.clone());
        flag(name, help).num_args(0).default_missing_value("").value_parser(parser)
    };
    let formula = |kind: Kind, value, help| {
        let parser = StringValueParser::new().map(move |text| Question::Formula(kind, text));
        flag(kind.keyword(), help).value_name(value).allow_hyphen_values(true).value_parser(parser)
    };
    let file = |name, question: fn(PathBuf) -> Question, help| {
        flag(name, help).value_name("FILE").value_parser(clap::builder::PathBufValueParser::new().map(question))
    };
    let net = |property: Property, help| switch(property.kind(), Question::AboutNets(property), help);
    let deadlock_free = Question::Formula(Kind::DeadlockFree, String::new());
    vec![
        switch("deadlock-free", deadlock_free, "Every reachable state has a step, or is final"),
        formula(Kind::Reach, "F", "Some reachable state satisfies F"),
        formula(Kind::Invariant, "F", "Every reachable state satisfies F"),
        formula(Kind::Bound, "EXPR", "The greatest value of EXPR"),
        formula(Kind::Ltl, "F", "Every run satisfies F"),
        formula(Kind::Ctl, "F", "The initial state satisfies F"),
        file("hoa", Question::Automaton, "The Büchi automaton in FILE accepts no run"),
        file("properties", Question::File, "The named properties in FILE: one a line, or the contest's XML"),
        net(Property::Bounded, "Nets: no place grows without end"),
        net(Property::Safe, "Nets: no place ever has two tokens"),
        net(Property::StableMarking, "Nets: some place always has the same number of tokens"),
        net(Property::QuasiLive, "Nets: every transition can fire"),
        net(Property::Live, "Nets: every transition can always fire again"),
        net(Property::Reversible, "Nets: the initial marking can always be reached again"),
        net(Property::Sound, "Nets: it is a sound workflow net"),
    ]
}

impl Args for Questions {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Properties (each may be repeated)").args(flags())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Questions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for flag in flags() {
            let name = flag.get_id().as_str();
            let questions = matches.get_many::<Question>(name).into_iter().flatten().cloned();
            given.extend(matches.indices_of(name).into_iter().flatten().zip(questions));
        }
        given.sort_by_key(|(position, _)| *position);
        Ok(Self(given.into_iter().map(|(_, question)| question).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|questions| *self = questions)
    }
}
