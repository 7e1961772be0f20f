//! The flags that name properties. Results keep their order, which a derived parser would lose.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use spelunk::Property;

/// One flag as it was given.
#[derive(Clone)]
pub enum Question {
    Plain(Property<'static>),
    Formula(fn(&str) -> Property<'_>, String),
    File(fn(&Path) -> Property<'_>, PathBuf),
}

impl Question {
    pub fn property(&self) -> Property<'_> {
        match self {
            Self::Plain(property) => *property,
            Self::Formula(property, text) => property(text),
            Self::File(property, path) => property(path),
        }
    }
}

/// All of them, in order.
#[derive(Clone)]
pub struct Questions(pub Vec<Question>);

fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).action(ArgAction::Append);
    let switch = |name, property: Property<'static>, help| {
        let parser = StringValueParser::new().map(move |_| Question::Plain(property));
        flag(name, help).num_args(0).default_missing_value("").value_parser(parser)
    };
    let formula = |name, property: fn(&str) -> Property<'_>, value, help| {
        let parser = StringValueParser::new().map(move |text| Question::Formula(property, text));
        flag(name, help).value_name(value).allow_hyphen_values(true).value_parser(parser)
    };
    let file = |name, property: fn(&Path) -> Property<'_>, help| {
        let parser = PathBufValueParser::new().map(move |path| Question::File(property, path));
        flag(name, help).value_name("FILE").value_parser(parser)
    };
    vec![
        switch("deadlock-free", Property::DeadlockFree, "Every reachable state has a step, or is final"),
        formula("reach", |text| Property::Reach(text), "F", "Some reachable state satisfies F"),
        formula("invariant", |text| Property::Invariant(text), "F", "Every reachable state satisfies F"),
        formula("bound", |text| Property::Bound(text), "EXPR", "The greatest value of EXPR"),
        formula("ltl", |text| Property::Ltl(text), "F", "Every run satisfies F"),
        formula("ctl", |text| Property::Ctl(text), "F", "The initial state satisfies F"),
        file("hoa", |path| Property::Automaton(path), "The Büchi automaton in FILE accepts no run"),
        file(
            "properties",
            |path| Property::File(path),
            "The named properties in FILE: one a line, or the contest's XML",
        ),
        switch("bounded", Property::Bounded, "Nets: no place grows without end"),
        switch("bounds", Property::PlaceBounds, "Nets: the most tokens of each place"),
        switch("safe", Property::Safe, "Nets: no place ever has two tokens"),
        switch("stable-marking", Property::StableMarking, "Nets: some place always has the same number of tokens"),
        switch("quasi-live", Property::QuasiLive, "Nets: every transition can fire"),
        switch("live", Property::Live, "Nets: every transition can always fire again"),
        switch("reversible", Property::Reversible, "Nets: the initial marking can always be reached again"),
        switch("sound", Property::Sound, "Nets: it is a sound workflow net"),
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
