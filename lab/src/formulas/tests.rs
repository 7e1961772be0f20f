//! The short search is checked against `check`, and the text against the XML, on seeded random nets.

use std::sync::Arc;

use spelunk_checker::{Request, Technique};
use spelunk_explicit::{Backend, Context};
use spelunk_logic::properties;
use spelunk_petri::random;

use super::*;

fn examinations() -> impl Iterator<Item = Examination> {
    Examination::ALL.into_iter().map(|(examination, _)| examination).filter(|it| it.needs_file())
}

/// Bounded nets that are not tiny.
fn nets() -> impl Iterator<Item = Arc<Model>> {
    let nets = (0..).map(random::net).filter(|net| (6..300).contains(&random::markings(net, 300).len()));
    nets.map(|net| spelunk_petri::lower(&net).into())
}

fn claims(formulas: &Formulas<'_>) -> Vec<Claim> {
    let file = contest::read(formulas.xml().as_bytes(), &Scope::new(formulas.model), Some(formulas.examination.time()));
    file.entries.into_iter().map(|entry| Claim::from(entry.property.unwrap()).named(entry.id)).collect()
}

#[test]
fn what_a_glimpse_decides_is_so() {
    let settings = spelunk_explicit::Settings { backend: Backend::Interpret, threads: 1, ..Default::default() };
    let mut counts = [0, 0];
    for ((model, examination), seed) in nets().zip(Vec::from_iter(examinations()).into_iter().cycle()).zip(0..120) {
        let net = Net::new(&model);
        let (mut dice, glimpse) =
            (Dice::new(&net, examination, 2, seed).unwrap(), Glimpse::new(&net, 5 + seed as usize, seed));
        let questions = (0..12).map(|_| dice.question(&glimpse));
        let decided = questions.filter_map(|it| Some((glimpse.verdict(&it)?, ("id".to_owned(), net.xml(&it)))));
        let (verdicts, kept): (Vec<_>, _) = decided.unzip();
        let mut request = Request::for_verdicts(claims(&Formulas { model: &model, examination, kept, dropped: 0 }));
        request.disabled =
            spelunk_checker::switches().into_iter().filter(|&other| other != Technique::SEARCH).collect();
        let report = spelunk_checker::check(&model, &request, &Context::new(settings.clone()), |_, _| {}).unwrap();
        for ((claim, outcome), verdict) in request.claims.iter().zip(&report.outcomes).zip(verdicts) {
            assert_eq!(outcome.holds(), Some(verdict), "seed {seed}: {:?}", claim.formula);
            counts[usize::from(verdict)] += 1;
        }
    }
    spelunk_ir::floor!(counts.iter().all(|&count| count > 150), "{counts:?}");
}

#[test]
fn the_text_says_what_the_xml_says() {
    let mut compared = 0;
    for (model, examination) in nets().zip(examinations().filter(|&it| it != Examination::ReachabilityBounds)) {
        let formulas = Formulas::generate(&model, "a <b>: c=d", examination, &Settings::default()).unwrap();
        let (text, scope) = (formulas.text().unwrap(), Scope::new(&model));
        let entries = if formulas.is_empty() { Vec::new() } else { properties::read(&text).unwrap().properties };
        assert_eq!(entries.len(), formulas.len());
        for ((kind, entry), claim) in entries.into_iter().zip(claims(&formulas)) {
            let read = Claim::from(scope.property(kind, &entry.text).unwrap()).named(entry.name);
            assert_eq!((read.name, read.property), (claim.name, claim.property));
            compared += 1;
        }
    }
    spelunk_ir::floor!(compared > 80, "{compared}");
}

#[test]
fn the_seed_alone_decides() {
    let model = nets().next().unwrap();
    let xml = |seed| {
        let settings = Settings { seed, ..Settings::default() };
        Formulas::generate(&model, "net", Examination::CTLCardinality, &settings).unwrap().xml()
    };
    assert!(xml(1) == xml(1) && xml(1) != xml(2));
}
