//! The properties that a portal asks of an instance, and their verdicts in words.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use spelunk::laboratory::{self, Description};
use spelunk::{Claims, Model, Outcome, Property, Request, Run};
use spelunk_lab::portal::{Findings, Question, Verdict};

use super::sources::Source;
use crate::cli::{claim, messages};

/// One count, or the verdicts of one instance, get this part of the whole time, and at least this long.
const PATIENCE: (u32, Duration) = (20, Duration::from_secs(2));
/// A page shows so many reasons why a success may be empty.
const MOST_WARNINGS: usize = 10;

/// A part of `run` for work that might never end on a large or unbounded instance.
pub fn brief(run: &Run) -> Run {
    let share = run.options().get_time_limit().unwrap_or_default() / PATIENCE.0;
    run.part(&run.options().clone().time_limit(share.max(PATIENCE.1)))
}

/// Gives `findings` their verdicts, and the remarks on those.
pub fn add(findings: &mut Findings, source: &Source, model: &Model, run: &Run) {
    let (run, Findings { verdicts, remarks, .. }) = (brief(run), findings);
    let Some(report) = claims(source, model, &run, remarks).and_then(|claims| run.check(&claims, |_| {}).ok()) else {
        return;
    };
    let description = source.described_in.as_deref().and_then(laboratory::description);
    // The properties of a description come first, and one from a file may have the same name.
    let mut named = HashSet::new();
    for outcome in &report.results {
        let verdict = verdict(outcome, model, description.as_ref().filter(|_| named.insert(&outcome.name)));
        let is_taken = verdicts.iter().any(|earlier| earlier.name == verdict.name);
        match verdicts.iter_mut().find(|earlier| (&earlier.name, &earlier.claim) == (&verdict.name, &verdict.claim)) {
            Some(all) if all.holds == Some(true) || verdict.holds == Some(false) => all.holds = verdict.holds,
            Some(_) => {}
            None if is_taken => {
                verdicts.push(Verdict { name: format!("{} ({})", verdict.name, verdicts.len() + 1), ..verdict })
            }
            None => verdicts.push(verdict),
        }
    }
    remarks.extend(report.warnings.iter().take(MOST_WARNINGS).map(|warning| format!("Warning: {}.", warning.message)));
}

/// A mistake in the description or in the file of properties leaves the other verdicts.
fn claims(source: &Source, model: &Model, run: &Run, remarks: &mut Vec<String>) -> Option<Claims> {
    let prepare = |own: &[Property<'_>]| {
        let properties = standard_properties(model).into_iter().chain(own.iter().copied());
        let has_formulas = !own.is_empty() || laboratory::has_specifications(model);
        run.prepare(model, &Request::new(properties).traces(0).warn_of_vacuity(has_formulas))
    };
    let (path, file) = (&source.instance.path, file_of_properties(&source.instance.path));
    let described = source.described_in.as_deref().map(|description| (description, Property::Described));
    let mut own = Vec::new();
    for (file, property) in described.into_iter().chain(file.as_deref().map(|file| (file, Property::File(file)))) {
        let name = file.file_name().unwrap_or_default().display();
        match prepare(&[property]) {
            Ok(_) => {
                own.push(property);
                remarks.push(format!("The properties of {name} are among these."));
            }
            // The file of a family need not fit every model whose name starts like it.
            Err(_) if file.file_stem() != path.file_stem() => {}
            Err(error) => {
                remarks.push(format!("The properties of {name} are left out, since it has a mistake."));
                messages::failure(error);
            }
        }
    }
    prepare(&own).ok().inspect(|claims| claims.warnings().iter().for_each(messages::show))
}

fn standard_properties<'a>(model: &Model) -> Vec<Property<'a>> {
    let mut properties = vec![Property::DeadlockFree];
    if model.is_net() {
        properties.extend([
            Property::Bounded,
            Property::Safe,
            Property::QuasiLive,
            Property::Live,
            Property::Reversible,
        ]);
    }
    properties.extend(laboratory::is_workflow_net(model).then_some(Property::Sound));
    properties.extend(laboratory::has_property(model).then_some(Property::Process));
    properties
}

/// For `mutex_first.dve` it is `mutex_first.properties` beside it, or else `mutex.properties`.
fn file_of_properties(model: &Path) -> Option<PathBuf> {
    let stems = std::iter::successors(model.file_stem()?.to_str(), |stem| Some(stem.rsplit_once(['_', '-', '.'])?.0));
    stems.map(|stem| model.with_file_name(format!("{stem}.properties"))).find(|file| file.is_file())
}

/// All assertions have the same name and claim, and so become one verdict.
fn verdict(outcome: &Outcome, model: &Model, description: Option<&Description>) -> Verdict {
    let (name, claim) = match (outcome.kind, &outcome.formula) {
        ("assertion", _) => ("assertions".into(), "Every assertion holds.".into()),
        (kind @ "deadlock-free", _) if !model.has_final_markings() => {
            (kind.into(), "Every reachable state has a step.".into())
        }
        (kind @ "deadlock-free", _) => (kind.into(), claim::meaning(kind).into()),
        (kind, None) => (outcome.name.clone(), claim::meaning(kind).into()),
        (kind, Some(formula)) => {
            let comment = description.and_then(|description| claim::comment(description, outcome));
            (
                format!("{kind} {}", outcome.name),
                comment.map_or(formula.clone(), |words| format!("{words} ({formula})")),
            )
        }
    };
    let question = match outcome.kind {
        "reach" => Question::Reach,
        "bound" => Question::Bound(outcome.bound),
        "bounded" | "safe" | "quasi-live" | "live" | "reversible" => Question::Trait,
        _ => Question::Claim,
    };
    Verdict { name, claim, holds: outcome.holds(), question }
}
