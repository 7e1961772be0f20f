//! Deciding properties: a request is read into claims, and those are checked.

mod contest;
mod reading;
mod report;
mod request;
mod widening;

use std::sync::Arc;

use spelunk_logic::{Budget, hoa};

pub use self::report::{Outcome, Report, reason};
pub use self::request::{Property, Request};
use crate::{Diagnostic, Error, Model, Options, Refusal, Run};

/// Properties that have been read for one model, and are ready to be [checked](Run::check).
#[derive(Clone, Debug)]
pub struct Claims {
    model: Model,
    request: spelunk_checker::Request,
    warnings: Vec<Diagnostic>,
    unread: Vec<String>,
    /// What they were read from, if the model has a horizon.
    asked: Option<Arc<request::Owned>>,
}

impl Claims {
    pub(crate) fn new(model: &Model, request: spelunk_checker::Request) -> Self {
        Self { model: model.clone(), request, warnings: Vec::new(), unread: Vec::new(), asked: None }
    }

    pub(crate) fn of_count(model: &Model) -> Self {
        let count = spelunk_checker::Claim::from(spelunk_checker::Property::Count);
        Self::new(&model.latest(), spelunk_checker::Request::for_verdicts(vec![count]))
    }

    /// The same claims about a wider unfolding of their model.
    fn about(&self, wider: &Model, run: &Run) -> Result<Self, Error> {
        match &self.asked {
            Some(asked) => run.prepare(wider, &asked.request()),
            None => Ok(Self { model: wider.clone(), ..self.clone() }),
        }
    }

    /// Reasons why they may not be what their author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The ids of the formulas of an [examination](Run::prepare_examination) that cannot be read, and are left out.
    pub fn unread(&self) -> &[String] {
        &self.unread
    }

    /// Their report before any time has been spent, which has their names, kinds and formulas.
    pub fn undecided(&self) -> Report {
        Report::new(self, spelunk_checker::Report::new(&self.request))
    }

    /// For each LTL formula, its position among the claims and the automaton for its violations in HOA.
    pub fn automata(&self) -> impl Iterator<Item = (usize, Result<String, Refusal>)> {
        self.request.claims.iter().enumerate().filter_map(|(position, claim)| {
            let spelunk_checker::Property::Ltl(formula) = &claim.property else { return None };
            let atoms = formula.atoms.iter().map(|atom| atom.text.clone()).collect();
            Some((position, formula.violations(Budget::default()).map(|automaton| hoa::write(&automaton, &atoms))))
        })
    }
}

impl Model {
    /// Decides `properties`, and the model's assertions. With none, it takes those of a BEEM description, or the model's
    /// property process, or else deadlock freedom. A limit keeps the verdicts that were reached.
    ///
    /// ```
    #[doc = include_str!("../../examples/check.rs")]
    /// ```
    pub fn check(&self, properties: &[Property<'_>], options: &Options) -> Result<Report, Error> {
        let run = options.start();
        let claims = run.prepare(self, &Request::new(properties.iter().copied())).map_err(Error::without_warnings)?;
        let report = run.check(&claims, |_| {})?;
        let of_formulas = claims.warnings.into_iter().map(|warning| match warning.formula() {
            Some(formula) => Diagnostic { message: format!("in `{formula}`: {}", warning.message), ..warning },
            None => warning,
        });
        Ok(Report { warnings: of_formulas.chain(report.warnings).chain(run.take_messages()).collect(), ..report })
    }
}

impl Run {
    /// Reads the formulas and files of `request`. An error has the mistakes of all properties, and the warnings among them.
    pub fn prepare(&self, model: &Model, request: &Request<'_>) -> Result<Claims, Error> {
        let model = model.latest();
        let claims = self.supervise(|| reading::claims(&model, request, self))?;
        Ok(Claims { asked: model.loaded.has_horizon.then(|| request::Owned::of(request).into()), ..claims })
    }

    /// Decides `claims`. A limit keeps the verdicts that were reached.
    ///
    /// `on_news` sees the report at the start and whenever it changes. It is called from the threads of the search, which
    /// waits for it.
    pub fn check(&self, claims: &Claims, mut on_news: impl FnMut(&Report) + Send) -> Result<Report, Error> {
        if claims.model.loaded.has_horizon {
            return self.check_widening(claims, &mut on_news);
        }
        self.check_as_is(claims, &mut |report| {
            *self.kept_report() = Some(report.clone());
            on_news(report);
        })
    }

    fn check_as_is(&self, claims: &Claims, on_news: &mut (dyn FnMut(&Arc<Report>) + Send)) -> Result<Report, Error> {
        let mut report = Arc::new(claims.undecided());
        on_news(&report);
        let catch_up = |latest: &spelunk_checker::Report, news: &[usize]| {
            let mut kept = self.kept_report();
            // The run gives up its share for a moment, or each news would copy the whole report.
            let was_kept = kept.take_if(|kept| Arc::ptr_eq(kept, &report)).is_some();
            Arc::make_mut(&mut report).catch_up(claims, latest, news);
            if was_kept {
                *kept = Some(report.clone());
            }
            drop(kept);
            on_news(&report);
        };
        let mut request = claims.request.clone();
        request.disabled.retain(|&technique| !self.options().chosen.iter().any(|chosen| chosen.0 == technique));
        request.disabled.extend(self.options().switched_off.iter().map(|technique| technique.0));
        let found = self.drive_techniques(Some(&claims.model), |context| {
            spelunk_checker::check(claims.model.ir(), &request, context, catch_up)
        })?;
        let report = Report { usage: self.usage(), ..Report::new(claims, found) };
        on_news(&report.clone().into());
        Ok(report)
    }
}
