//! `spelunk formulas`: seeded random formulas about a net.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spelunk::{Examination, Model, Run, laboratory};
use spelunk_lab::formulas::Settings;

use super::draft::{Comment, Draft, Product};
use super::flags::{self, LimitFlags, ModelFlags};
use super::output::{self, counted};
use super::watchdog::watch;
use super::{Exit, Failed, messages};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// The kind of formulas
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = flags::examinations())]
    examination: Examination,
    /// How many
    #[arg(long, value_name = "N", default_value_t = Settings::default().count)]
    count: usize,
    /// Decides which
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// How deep operators nest below the root
    #[arg(long, value_name = "N", default_value_t = Settings::default().depth)]
    depth: u32,
    /// Drop the formulas that a search of so many markings decides
    #[arg(long, value_name = "N", default_value_t = Settings::default().search)]
    search: usize,
    /// What ids start with [default: the name of the model's file]
    #[arg(long)]
    name: Option<String>,
    /// The notation [default: xml for a file that ends in .xml, else text]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Notation>,
    /// The file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Notation {
    /// The contest's
    Xml,
    /// A file for `check --properties`
    Text,
}

impl Arguments {
    fn wants_xml(&self) -> bool {
        let is_xml = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "xml");
        self.to.map_or(self.output.iter().any(is_xml), |notation| notation == Notation::Xml)
    }
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let open = |path| Draft::new(path, Product::Formulas, &arguments.model.path);
    let draft = arguments.output.as_deref().map(open).transpose()?;
    let signature = Product::Formulas.signature(if arguments.wants_xml() { Comment::Xml } else { Comment::Hash });
    let run = arguments.model.apply(arguments.limits.options()).start();
    let work = move |run: &Run| {
        let model = arguments.model.load(run)?;
        Ok(laboratory::supervise(run, || generate(&arguments, &model))??)
    };
    match watch(&run, work)?.unwrap_or_else(|cutoff| Err(cutoff.to_string())) {
        Ok(text) => {
            match draft {
                Some(draft) => draft.finish((text + &signature).as_bytes())?,
                None => output::print(text)?,
            }
            Ok(Exit::Finished)
        }
        Err(cause) => {
            messages::error(format!("there are no formulas: {cause}"));
            Ok(Exit::NoAnswer)
        }
    }
}

/// The text, or why there is none although the input is good.
fn generate(arguments: &Arguments, model: &Model) -> Result<Result<String, String>, Failed> {
    let mut settings = Settings::default();
    (settings.count, settings.seed) = (arguments.count, arguments.seed);
    (settings.depth, settings.search) = (arguments.depth, arguments.search);
    let name = arguments.name.clone().unwrap_or_else(|| spelunk_lab::suite::instance_name(&arguments.model.path));
    let formulas = laboratory::formulas(model, &name, arguments.examination, &settings).map_err(messages::error)?;
    let decided = format!("a short search decides {}", counted(formulas.dropped(), "formula"));
    if formulas.is_empty() {
        return Ok(Err(format!("{decided}, and no other was found")));
    } else if formulas.len() < settings.count {
        messages::warning(format!("only {} of {} were found; {decided}", formulas.len(), settings.count));
    }
    match arguments.wants_xml() {
        true => Ok(Ok(formulas.xml())),
        false => formulas.text().map(Ok).map_err(messages::error),
    }
}
