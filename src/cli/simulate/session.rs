//! A walk under way, and what each request does to it and says.

use std::path::Path;

use fastrand::Rng;
use serde_json::json;
use spelunk::trace::{Choice, Entry, Walk};
use spelunk::{Fault, Source};

use super::request::{HELP, Request};
use super::watch::Watch;
use crate::cli::draft::{Draft, Product};
use crate::cli::output::{counted, printable};
use crate::cli::{Failed, explain, messages, trace_file};

/// So many choices and values are listed unasked.
const GLANCE: usize = 20;

pub struct Session<'m> {
    walk: Walk<'m>,
    source: &'m Source,
    inputs: Inputs<'m>,
    seed: u64,
    dice: Rng,
    /// The steps that `redo` takes, the next one last.
    undone: Vec<Choice>,
    watches: Vec<Watch>,
    has_found_error: bool,
}

/// The files from which a session has started.
#[derive(Clone, Copy)]
pub struct Inputs<'m> {
    pub model: &'m Path,
    pub traces: Option<&'m Path>,
}

impl Inputs<'_> {
    /// A draft for traces, which replaces neither of them.
    pub fn draft(self, file: &Path) -> Result<Draft, Failed> {
        Draft::new(file, Product::Traces, self.model)?.sparing(self.traces)
    }
}

/// Why random steps came to an end.
enum Halt {
    Steps,
    Stuck,
    Assertion,
    Fault(Fault),
}

impl<'m> Session<'m> {
    pub fn new(walk: Walk<'m>, source: &'m Source, inputs: Inputs<'m>, seed: u64) -> Self {
        let dice = Rng::with_seed(seed);
        let mut session =
            Self { walk, source, inputs, seed, dice, undone: Vec::new(), watches: Vec::new(), has_found_error: false };
        session.has_found_error = session.breaks_assertion();
        session
    }

    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// Whether a step has faulted or an assertion has failed.
    pub fn has_found_error(&self) -> bool {
        self.has_found_error
    }

    pub fn watch(&mut self, text: &str) -> Result<(), Failed> {
        Watch::parse(text, &self.walk).map(|watch| self.watches.push(watch))
    }

    pub fn opening(&self) -> String {
        let so_far = explain::steps(&self.walk.last_steps(self.depth()), 1, None);
        so_far + &self.state(3 * GLANCE) + &self.outlook()
    }

    pub fn answer(&mut self, request: Request<'_>) -> Result<String, Failed> {
        let before = self.depth();
        Ok(match request {
            Request::Step(wanted) => {
                let fault = self.take(self.find(wanted)?).err();
                self.progress(before, fault)
            }
            Request::Random(count) => {
                let fault = if let Halt::Fault(fault) = self.wander(count) { Some(fault) } else { None };
                self.progress(before, fault)
            }
            Request::Undo(count) => {
                self.undone.extend(std::iter::from_fn(|| self.walk.undo()).take(count));
                format!(
                    "Took back {}.\n{}{}",
                    counted(before - self.depth(), "step"),
                    self.state(GLANCE),
                    self.outlook()
                )
            }
            Request::Redo(_) if self.undone.is_empty() => return Err(messages::error("there is nothing to redo")),
            Request::Redo(count) => {
                let again = Vec::from_iter(self.undone.iter().rev().take(count).copied());
                let fault = again.into_iter().try_for_each(|choice| self.take(choice)).err();
                self.progress(before, fault)
            }
            Request::List => self.choices(usize::MAX),
            Request::State => self.state(usize::MAX),
            Request::Trace => explain::trace(&self.walk.trace()),
            Request::Print(text) => Watch::parse(text, &self.walk)?.line(&self.walk),
            Request::Watch(text) => self.watch(text).map(|()| self.watched())?,
            Request::Unwatch(Some(number)) if number > self.watches.len() => {
                return Err(messages::error(format!("there is no watch {number}")));
            }
            Request::Unwatch(which) => {
                self.watches.drain(which.map_or(0..self.watches.len(), |number| number - 1..number));
                self.watched()
            }
            Request::Seed(seed) => {
                (self.seed, self.dice) = (seed, Rng::with_seed(seed));
                format!("The seed is {seed}.\n")
            }
            Request::Save(file) => {
                self.save(Path::new(file))?;
                format!("Saved {} in {}.\n", counted(before, "step"), printable(file))
            }
            Request::Help => HELP.into(),
            Request::Quit => String::new(),
        })
    }

    /// A whole random run, as text.
    pub fn run(&mut self, count: usize) -> String {
        let fault = if let Halt::Fault(fault) = self.wander(count) { Some(fault) } else { None };
        let fault = fault.map(|fault| explain::fault_site(&fault, self.source)).unwrap_or_default();
        let (trace, steps) = (explain::trace(&self.walk.trace()), counted(self.depth(), "step"));
        format!("{trace}\n{fault}{}Stopped after {steps}, with seed {}.\n", self.remarks(), self.seed)
    }

    /// A whole random run, as JSON.
    pub fn run_json(&mut self, count: usize) -> String {
        let (stopped, fault) = match self.wander(count) {
            Halt::Steps => ("steps", None),
            Halt::Stuck if self.walk.deadlock().is_some() => ("deadlock", None),
            Halt::Stuck => ("property", None),
            Halt::Assertion => ("assertion", None),
            Halt::Fault(fault) => {
                ("fault", Some(json!({"message": fault.to_string(), "label": fault.label, "line": fault.line})))
            }
        };
        let report = json!({
            "seed": self.seed,
            "stopped": stopped,
            "fault": fault,
            "failed_assertions": Vec::from_iter(self.walk.failed_assertions().map(|(label, _)| label)),
            "watches": serde_json::Map::from_iter(self.watches.iter().map(|watch| watch.json(&self.walk))),
            "trace": explain::trace_json(&self.walk.trace()),
        });
        format!("{report:#}\n")
    }

    pub fn save(&self, file: &Path) -> Result<(), Failed> {
        trace_file::save(
            self.inputs.draft(file)?,
            self.source,
            &[Entry { name: "simulation", ends_in: None, formula: None, trace: &self.walk.trace() }],
        )
    }

    fn take(&mut self, choice: Choice) -> Result<(), Fault> {
        self.walk.take(choice).inspect_err(|_| self.has_found_error = true)?;
        if self.undone.pop() != Some(choice) {
            self.undone.clear();
        }
        self.has_found_error |= self.breaks_assertion();
        Ok(())
    }

    fn wander(&mut self, count: usize) -> Halt {
        for _ in 0..count {
            let choices = self.walk.choices();
            if choices.is_empty() {
                return Halt::Stuck;
            }
            // Drawn as 64 bits, so that a seed gives the same run on every machine.
            let choice = choices[self.dice.u64(..choices.len() as u64) as usize];
            match self.take(choice) {
                Err(fault) => return Halt::Fault(fault),
                Ok(()) if self.breaks_assertion() => return Halt::Assertion,
                Ok(()) => {}
            }
        }
        if self.walk.choices().is_empty() { Halt::Stuck } else { Halt::Steps }
    }

    /// The choice with this number, else the one with this label, else the one whose label contains it.
    fn find(&self, wanted: &str) -> Result<Choice, Failed> {
        let choices = self.walk.choices();
        let numbers = |fits: &dyn Fn(&str) -> bool| {
            Vec::from_iter((1..=choices.len()).filter(|number| fits(&self.walk.label(choices[number - 1]))))
        };
        let mut found = wanted.parse().map_or_else(|_| numbers(&|label| label == wanted), |number| vec![number]);
        if found.is_empty() {
            found = numbers(&|label| label.contains(wanted));
        }
        let mistake = match found[..] {
            _ if choices.is_empty() => "nothing is enabled; `undo` takes a step back".into(),
            [number] if (1..=choices.len()).contains(&number) => return Ok(choices[number - 1]),
            [number] => format!("there is no step [{number}]; the last is [{}]", choices.len()),
            [] => format!("no enabled step has `{wanted}` in its label"),
            [first, second, ..] => format!("`{wanted}` fits {} steps, such as [{first}] and [{second}]", found.len()),
        };
        Err(messages::error(mistake))
    }

    fn breaks_assertion(&self) -> bool {
        self.walk.failed_assertions().next().is_some()
    }

    /// The steps since there were `before` of them, and how things stand now.
    fn progress(&self, before: usize, fault: Option<Fault>) -> String {
        let steps = explain::steps(&self.walk.last_steps(self.depth() - before), before + 1, None);
        let fault = fault.map(|fault| explain::fault_site(&fault, self.source) + "That step was not taken.\n");
        steps + &fault.unwrap_or_default() + &self.outlook()
    }

    fn state(&self, most: usize) -> String {
        explain::state(if self.depth() == 0 { "Initially" } else { "Now" }, &self.walk.values(), most)
    }

    fn outlook(&self) -> String {
        self.remarks() + &self.choices(GLANCE)
    }

    fn remarks(&self) -> String {
        let broken = |(label, line)| printable(&format!("Assertion fails at line {line}: {label}")) + "\n";
        self.watched() + &self.walk.failed_assertions().map(broken).collect::<String>()
    }

    fn watched(&self) -> String {
        self.watches
            .iter()
            .zip(1..)
            .map(|(watch, number)| format!("Watch {number}: {}", watch.line(&self.walk)))
            .collect()
    }

    fn choices(&self, most: usize) -> String {
        let choices = self.walk.choices();
        let mut text = self.walk.deadlock().map(|deadlock| explain::deadlock(&deadlock, false)).unwrap_or_default();
        if !choices.is_empty() {
            let previews = choices.iter().take(most).map(|&choice| self.walk.preview(choice));
            text += &format!("Enabled:\n{}", explain::choices(previews, choices.len().min(most)));
        } else if text.is_empty() {
            text += "The property process cannot move, so the run ends here.\n";
        }
        if choices.len() > most {
            text += &format!("  and {} more, which `list` shows\n", choices.len() - most);
        }
        text
    }
}
