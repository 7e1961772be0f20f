//! Deciding properties.

use spelunk_checker::{Claim, Request};
use spelunk_logic::Scope;
use spelunk_logic::properties::Kind;

use crate::run::run;
use crate::trace::Trace;
use crate::{Diagnostic, Error, FaultReport, Model, Options, Verdict};

/// A question about a model. Formulas are written as for the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property<'a> {
    /// Every reachable state has a step, or is a final marking that the net declares.
    DeadlockFree,
    /// Some reachable state satisfies the formula.
    Reach(&'a str),
    /// Every reachable state satisfies the formula.
    Invariant(&'a str),
    /// The expression has a greatest value, which is asked for.
    Bound(&'a str),
    /// Every run satisfies the formula.
    Ltl(&'a str),
    /// The initial state satisfies the formula.
    Ctl(&'a str),
    /// A net has finitely many reachable markings.
    Bounded,
    /// No place of a net ever has two tokens.
    Safe,
    /// Some place of a net has the same number of tokens in every reachable marking.
    StableMarking,
    /// Every transition of a net is enabled in some reachable marking.
    QuasiLive,
    /// From every reachable marking of a net, every transition can be enabled again.
    Live,
    /// From every reachable marking of a net, the initial one can be reached again.
    Reversible,
    /// The net is a sound workflow net.
    Sound,
}

/// The answers to [`Model::check`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One for each property, in their order, and then one for each assertion of the model.
    pub results: Vec<Outcome>,
    /// A run-time fault of the model, if a search has met one.
    pub fault: Option<FaultReport>,
    /// What the user should be told, such as why a success may be empty.
    pub warnings: Vec<Diagnostic>,
}

/// The answer to one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The kind of property, as its flag on the command line spells it, or the name that the model gives it.
    pub name: String,
    /// Its formula as it was parsed, if it has one.
    pub formula: Option<String>,
    /// Whether it is true.
    pub verdict: Verdict,
    /// For [`Property::Bound`], the greatest value, if that has been proved.
    pub bound: Option<i64>,
    /// A witness or a counterexample, if the verdict has one and the limits allowed finding it.
    pub trace: Option<Trace>,
    /// What is wrong, in short sentences.
    pub culprits: Vec<String>,
}

impl Report {
    /// Whether every property has been proved, and no fault was met.
    pub fn all_hold(&self) -> bool {
        self.fault.is_none() && self.results.iter().all(|outcome| outcome.verdict == Verdict::Holds)
    }
}

impl Model {
    /// Decides `properties`, and the model's assertions. With none, it takes those of a BEEM description, or the model's
    /// property process, or else deadlock freedom. A limit keeps the verdicts that were reached.
    ///
    /// ```
    #[doc = include_str!("../examples/check.rs")]
    /// ```
    pub fn check(&self, properties: &[Property<'_>], options: &Options) -> Result<Report, Error> {
        let (report, warnings) = run(self, options, |own, monitor| {
            let mut warnings = Vec::new();
            let mut request = Request::new(&self.ir, self.claims(properties, &mut warnings)?);
            (request.finals, request.fair, request.shortest) = (self.ir.finals.clone(), options.fair, options.shortest);
            request.validate(&self.ir).map_err(Error::of_checker)?;
            let report =
                spelunk_checker::check(&self.ir, &request, own, monitor, |_, _| {}).map_err(Error::of_checker)?;
            let results = request.claims.into_iter().zip(report.outcomes).map(Outcome::new).collect();
            warnings.extend(report.warnings.into_iter().map(|message| Diagnostic::plain(message, None)));
            Ok(Report { results, fault: report.fault, warnings })
        });
        report.map(|report| Report { warnings: [report.warnings, warnings].concat(), ..report })
    }

    fn claims(&self, properties: &[Property<'_>], warnings: &mut Vec<Diagnostic>) -> Result<Vec<Claim>, Error> {
        let mut scope = Scope::new(&self.ir);
        self.described.iter().for_each(|(path, described)| described.define(&mut scope, path));
        let Some((path, described)) = self.described.as_ref().filter(|_| properties.is_empty()) else {
            return properties.iter().map(|property| property.claim(&scope, warnings)).collect();
        };
        let at = |diagnostic: &_| Diagnostic::at(diagnostic, &described.text, Some(path));
        let claims = described.properties(&scope).map(|(id, reading)| {
            let parsed = reading.map_err(|error| Error::Model(vec![at(&error)]))?;
            warnings.extend(parsed.warnings.iter().map(at));
            Ok(Claim::from(parsed).named(id))
        });
        claims.collect()
    }
}

impl Outcome {
    fn new((claim, outcome): (Claim, spelunk_checker::Outcome)) -> Self {
        Self {
            name: claim.name,
            formula: claim.formula,
            bound: outcome.holds().and(outcome.greatest),
            verdict: outcome.verdict,
            trace: outcome.traces.into_iter().next(),
            culprits: outcome.culprits,
        }
    }
}

impl Property<'_> {
    fn claim(self, scope: &Scope<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Claim, Error> {
        use spelunk_checker::Property as Plain;
        let (kind, text) = match self {
            Self::Reach(text) => (Kind::Reach, text),
            Self::Invariant(text) => (Kind::Invariant, text),
            Self::Bound(text) => (Kind::Bound, text),
            Self::Ltl(text) => (Kind::Ltl, text),
            Self::Ctl(text) => (Kind::Ctl, text),
            Self::DeadlockFree => return Ok(Plain::DeadlockFree.into()),
            Self::Bounded => return Ok(Plain::Bounded.into()),
            Self::Safe => return Ok(Plain::Safe.into()),
            Self::StableMarking => return Ok(Plain::StableMarking.into()),
            Self::QuasiLive => return Ok(Plain::QuasiLive.into()),
            Self::Live => return Ok(Plain::Live.into()),
            Self::Reversible => return Ok(Plain::Reversible.into()),
            Self::Sound => return Ok(Plain::Sound.into()),
        };
        let mistake =
            |error| Error::Formula { formula: text.into(), diagnostic: Diagnostic::at(&error, text, None).into() };
        let parsed = scope.property(kind, text).map_err(mistake)?;
        warnings.extend(parsed.warnings.iter().map(|warning| Diagnostic {
            message: format!("in `{text}`: {}", warning.message),
            ..Diagnostic::at(warning, text, None)
        }));
        Ok(parsed.into())
    }
}
