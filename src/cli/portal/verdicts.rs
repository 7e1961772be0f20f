//! The properties that a portal asks of an instance, and their verdicts in words.

use std::path::{Path, PathBuf};
use std::time::Duration;

use spelunk::laboratory::{self, Description};
use spelunk::{Claims, Model, Outcome, Property, Request, Run};
use spelunk_lab::portal::{Question, Verdict};

use super::sources::Source;
use crate::cli::{claim, messages};

/// One count, or the verdicts of one instance, get this part of the whole time, and at least this long.
const PATIENCE: (u32, Duration) = (20, Duration::from_secs(2));

/// A part of `run` for work that might never end on a large or unbounded instance.
pub fn brief(run: &Run) -> Run {
    let share = run.options().get_time_limit().unwrap_or_default() / PATIENCE.0;
    run.part(&run.options().clone().time_limit(share.max(PATIENCE.1)))
}

pub fn of(source: &Source, model: &Model, run: &Run) -> Vec<Verdict> {
    let run = brief(run);
    let report = claims(source, model, &run).and_then(|claims| run.check(&claims, |_| {}).ok());
    let description = source.described_in.as_deref().and_then(laboratory::description);
    let mut verdicts: Vec<Verdict> = Vec::new();
    for outcome in report.iter().flat_map(|report| &report.results) {
        let verdict = verdict(outcome, model, description.as_ref());
        match verdicts.iter_mut().find(|earlier| (&earlier.name, &earlier.claim) == (&verdict.name, &verdict.claim)) {
            Some(all) if all.holds == Some(true) || verdict.holds == Some(false) => all.holds = verdict.holds,
            Some(_) => {}
            None => verdicts.push(verdict),
        }
    }
    verdicts
}

/// A mistake in the description or in the file of properties leaves the other verdicts.
fn claims(source: &Source, model: &Model, run: &Run) -> Option<Claims> {
    let prepare = |own: &[Property<'_>]| {
        let properties = standard_properties(model).into_iter().chain(own.iter().copied());
        run.prepare(model, &Request::new(properties).traces(0).warn_of_vacuity(false))
    };
    let (path, file) = (&source.instance.path, file_of_properties(&source.instance.path));
    let mut own = Vec::new();
    own.extend(source.described_in.as_ref().map(|_| Property::Described));
    own.extend(file.as_deref().map(Property::File));
    // The file of a family need not fit every model whose name starts like it.
    let is_shared = |property| matches!(property, Property::File(file) if file.file_stem() != path.file_stem());
    own.retain(|&property| match prepare(&[property]) {
        Err(_) if is_shared(property) => false,
        claims => claims.map_err(messages::failure).is_ok(),
    });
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
        _ => Question::Claim,
    };
    Verdict { name, claim, holds: outcome.holds(), question }
}
