//! What a campaign says on stderr: a bar on a terminal, and a warning for each run that went wrong.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use spelunk_lab::campaign::Event;
use spelunk_lab::results::Outcome;

use crate::cli::messages;
use crate::cli::output::{counted, printable};

pub struct Progress<'a> {
    bar: ProgressBar,
    path: &'a Path,
}

impl<'a> Progress<'a> {
    pub fn new(path: &'a Path) -> Self {
        let style = ProgressStyle::with_template("{elapsed}  {human_pos} of {human_len} runs  {wide_msg}");
        Self { bar: ProgressBar::no_length().with_style(style.expect("it is valid")), path }
    }

    pub fn show(&self, event: Event<'_>) {
        match event {
            Event::Planned { done, left, others } => {
                if others > 0 {
                    let (path, others) = (self.path.display(), counted(others, "other run"));
                    messages::note(format!("the scores include {others} in {path}; --redo or --fresh drops runs"));
                }
                if done > 0 {
                    let (path, all) = (self.path.display(), counted(done + left, "run"));
                    messages::note(format!("{path} already has {done} of {all}"));
                }
                self.bar.set_length((done + left) as u64);
                self.bar.set_position(done as u64);
                self.bar.enable_steady_tick(std::time::Duration::from_secs(1));
            }
            Event::Recorded(plan, run, output) => {
                let (tool, instance) = (&plan.tools[run.tool].name, &plan.instances[run.instance].name);
                let outcome = run.record.outcome;
                let summary = printable(&format!("{tool} on {instance}, {}: {}", run.examination, outcome.name()));
                if matches!(outcome, Outcome::Crashed | Outcome::Nonsense) {
                    let last = output.stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                    let last = printable(&String::from_iter(last.chars().take(200)));
                    self.warn(format!("{summary} ({}) {last}", output.status).trim_end());
                }
                self.bar.set_message(summary);
                self.bar.inc(1);
            }
            Event::Unasked(plan, known) => {
                let (instance, question) = (&plan.instances[known.instance].name, &known.answer.question);
                let line = format!("{instance}, {}", known.examination);
                self.warn(&printable(&format!(
                    "{line} has no question `{question}`, so no tool can give its known answer"
                )));
            }
            Event::Skipped { instance, examination, cause } => {
                self.warn(&printable(&format!("{instance}, {examination} is left out: {cause}")));
            }
            _ => {}
        }
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| messages::warning(message));
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
