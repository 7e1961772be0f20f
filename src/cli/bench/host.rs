//! The readers and the flags of this program, as a suite needs them.

use std::path::{Path, PathBuf};

use clap::Parser;
use spelunk::dve::Setting;
use spelunk::{Model, laboratory};
use spelunk_lab::results::Instance;
use spelunk_lab::suite::{Host, Input};

use crate::cli::{Cli, Failed, flags, messages};

pub struct Spelunk(PathBuf);

impl Spelunk {
    pub fn new() -> Result<Self, Failed> {
        std::env::current_exe().map(Self).map_err(|error| messages::error(format!("cannot find this program: {error}")))
    }
}

impl Host for Spelunk {
    fn program(&self) -> &Path {
        &self.0
    }

    fn input(&self, instance: &Instance) -> Result<Input, String> {
        let is_pnml = laboratory::is_pnml(&instance.path).map_err(|error| error.to_string())?;
        let setting = |(name, value): &(String, String)| {
            format!("{name}={value}").parse::<Setting>().map_err(|_| format!("`{name}` is no name of a parameter"))
        };
        let settings: Vec<Setting> = instance.parameters.iter().map(setting).collect::<Result<_, _>>()?;
        let model = (!is_pnml)
            .then(|| Model::load_with(&instance.path, &flags::parameters(&settings)))
            .transpose()
            .map_err(|error| messages::cause(&error))?;
        let is_used = |setting: &Setting| {
            model.as_ref().is_some_and(|model| model.source().parameters().contains_key(&setting.name))
        };
        match model.as_ref().map_or(Ok(Input::Pnml), laboratory::input)? {
            Input::Pnml | Input::Net(_) if !settings.iter().all(is_used) => {
                Err("it is a net without such a `const`, and only DVE and ABCD have parameters".into())
            }
            input => Ok(input),
        }
    }

    fn check_flags(&self, flags: &[String]) -> Result<(), String> {
        let line = ["spelunk", "mcc", "model"].into_iter().chain(flags.iter().map(String::as_str));
        let first = |error: clap::Error| match error.to_string().strip_prefix("error: ") {
            Some(text) => text.lines().next().unwrap_or_default().into(),
            None => "with these flags spelunk would answer nothing".into(),
        };
        Cli::try_parse_from(line).map(drop).map_err(first)
    }
}
