//! What can be asked of a model.

use spelunk_explicit::Error;
use spelunk_ir::access::Access;
use spelunk_ir::{Assertion, Expr, Model};
use spelunk_logic::contest::Bounds;
use spelunk_logic::ctl::Ctl;
use spelunk_logic::ltl::Ltl;
use spelunk_logic::{Atom, Atoms, Buchi, Parsed, Refusal, Scope, Temporal, properties};

use crate::{Figure, Technique};

/// A question about a model. All but [`Property::Process`] and [`Property::Count`] leave the model's property process out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Every reachable state has a step, or is [final](Request::finals).
    DeadlockFree,
    /// Some reachable state satisfies the condition.
    Reach(Expr),
    /// Every reachable state satisfies the condition.
    Invariant(Expr),
    /// The same, for a condition that stands in the model.
    Assertion(Expr),
    /// The expression has a greatest value in the reachable states, which is asked for.
    Bound(Expr),
    /// A condition on the greatest values of several expressions holds.
    Bounds(Bounds),
    /// Every run satisfies the formula.
    Ltl(Temporal<Ltl>),
    /// The automaton accepts no run. One that was refused has no verdict.
    Automaton(Result<Temporal<Buchi>, Refusal>),
    /// The model's property process, if it has one, accepts no run.
    Process,
    /// The initial state satisfies the formula.
    Ctl(Temporal<Ctl>),
    /// A net has finitely many reachable markings.
    Bounded,
    /// No place of a net ever has two tokens.
    Safe,
    /// Every transition of a net is enabled in some reachable marking.
    QuasiLive,
    /// Some place of a net has the same number of tokens in every reachable marking.
    StableMarking,
    /// From every reachable marking, every transition can be enabled again.
    Live,
    /// From every reachable marking, the initial one can be reached again.
    Reversible,
    /// The net is a sound workflow net.
    Sound,
    /// There are finitely many reachable states, in the product with the property process, and their number is asked for.
    Count,
}

/// A property, and what to call it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim {
    /// Its name, which is its [kind](Property::kind) unless it has a better one.
    pub name: String,
    /// Its formula as it was parsed, if it has one.
    pub formula: Option<String>,
    /// What it claims.
    pub property: Property,
    /// Conditions that cannot fault. If one never holds, success gets a warning.
    pub premises: Vec<Atom>,
}

/// What to check, and how to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The claims, in the order of their outcomes.
    pub claims: Vec<Claim>,
    /// The states in which [`Property::DeadlockFree`] accepts a stop.
    pub finals: Option<Expr>,
    /// Whether only runs count that are weakly fair to the processes, for LTL and automata. The model's own fairness always does.
    pub fair: bool,
    /// Whether every trace has to be a shortest one.
    pub shortest: bool,
    /// The most traces for a claim about single states. They end in different states. With 0, no claim gets a search
    /// for its trace.
    pub traces: usize,
    /// Whether to look for reasons why a success may be empty.
    pub warnings: bool,
    /// Whether the claims that are open when another has failed are given up.
    pub ends_at_violation: bool,
    /// Whether [`Property::Count`] asks for the number of deadlocks too.
    pub counts_deadlocks: bool,
    /// The [switches](crate::switches) that are off.
    pub disabled: Vec<Technique>,
}

impl Property {
    /// One word for its kind. Where it has a flag, that is the flag's name.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::DeadlockFree => "deadlock-free",
            Self::Reach(_) => "reach",
            Self::Invariant(_) => "invariant",
            Self::Assertion(_) => "assertion",
            Self::Bound(_) => "bound",
            Self::Bounds(_) => "bounds",
            Self::Ltl(_) => "ltl",
            Self::Automaton(_) => "hoa",
            Self::Process => "property",
            Self::Ctl(_) => "ctl",
            Self::Bounded => "bounded",
            Self::Safe => "safe",
            Self::QuasiLive => "quasi-live",
            Self::StableMarking => "stable-marking",
            Self::Live => "live",
            Self::Reversible => "reversible",
            Self::Sound => "sound",
            Self::Count => "count",
        }
    }

    /// Whether it is about infinite runs, so that fairness matters.
    pub(crate) fn is_about_runs(&self) -> bool {
        matches!(self, Self::Ltl(_) | Self::Automaton(_) | Self::Process)
    }

    /// The expressions in it.
    pub(crate) fn conditions<'a>(&'a self) -> Vec<&'a Expr> {
        let atoms = |atoms: &'a Atoms| Vec::from_iter(atoms.iter().map(|atom| &atom.expr));
        match self {
            Self::Reach(expr) | Self::Invariant(expr) | Self::Bound(expr) => vec![expr],
            Self::Ltl(formula) => atoms(&formula.atoms),
            Self::Ctl(formula) => atoms(&formula.atoms),
            Self::Automaton(Ok(automaton)) => atoms(&automaton.atoms),
            _ => Vec::new(),
        }
    }
}

impl Claim {
    /// This claim under another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}

impl From<Property> for Claim {
    fn from(property: Property) -> Self {
        Self { name: property.kind().into(), formula: None, property, premises: Vec::new() }
    }
}

impl From<Parsed<properties::Property>> for Claim {
    fn from(parsed: Parsed<properties::Property>) -> Self {
        let formula = Some(parsed.to_string());
        let (property, premises) = match parsed.value {
            properties::Property::DeadlockFree => return Property::DeadlockFree.into(),
            properties::Property::Reach(goal) => (Property::Reach(goal), Vec::new()),
            properties::Property::Bound(value) => (Property::Bound(value), Vec::new()),
            properties::Property::Bounds(bounds) => (Property::Bounds(bounds), Vec::new()),
            properties::Property::Invariant(condition) => (Property::Invariant(condition), parsed.premises),
            properties::Property::Ltl(formula) => (Property::Ltl(formula), parsed.premises),
            properties::Property::Ctl(formula) => (Property::Ctl(formula), parsed.premises),
        };
        Self { formula, premises, ..property.into() }
    }
}

/// What `model` claims of itself, in the order of its text.
fn own_claims(model: &Model) -> impl Iterator<Item = Claim> {
    let assertion = |it: &Assertion| (it.line, Claim::from(Property::Assertion(it.condition.clone())).named(&it.label));
    let mut claims = Vec::from_iter(model.assertions.iter().map(assertion));
    if !model.specifications.is_empty() {
        let scope = Scope::new(model);
        let stated = |it| scope.stated(it).map_or(Property::Automaton(Err(Refusal::Guards)).into(), Claim::from);
        claims.extend(model.specifications.iter().map(|it| (it.line, stated(it).named(&it.name))));
        claims.sort_by_key(|&(line, _)| line);
    }
    claims.into_iter().map(|(_, claim)| claim)
}

impl Request {
    /// A request for `claims`, and then the assertions and specifications of `model`. Without any claims it asks for the
    /// model's property process, or else for deadlock freedom, and the first violation ends the run.
    pub fn new(model: &Model, mut claims: Vec<Claim>) -> Self {
        let ends_at_violation = claims.is_empty();
        if claims.is_empty() {
            claims.push(match &model.property {
                Some(process) => Claim::from(Property::Process).named(&process.name),
                None => Property::DeadlockFree.into(),
            });
        }
        claims.extend(own_claims(model));
        Self { traces: 1, warnings: true, ends_at_violation, ..Self::for_verdicts(claims) }
    }

    /// A request for the verdicts on just these claims, without traces or warnings.
    pub fn for_verdicts(claims: Vec<Claim>) -> Self {
        Self {
            claims,
            finals: None,
            fair: false,
            shortest: false,
            traces: 0,
            warnings: false,
            ends_at_violation: false,
            counts_deadlocks: true,
            disabled: crate::ON_REQUEST.to_vec(),
        }
    }

    /// The same with each `EF p` as the claim that `p` is reachable, whose witness stands even if other runs fault.
    pub(crate) fn with_witnesses(&self) -> Self {
        let mut request = self.clone();
        for claim in &mut request.claims {
            if let Property::Ctl(Temporal { formula, atoms }) = &claim.property
                && let Some((atom, holds)) = formula.as_reach()
            {
                claim.property = Property::Reach(atoms[atom].expr.clone().signed(holds));
            }
        }
        request
    }

    /// Refuses questions that have no meaning for `model`.
    pub fn validate(&self, model: &Model) -> Result<(), Error> {
        use Property::*;
        let is_about_nets = |claim: &&Claim| {
            matches!(claim.property, Bounded | Safe | QuasiLive | StableMarking | Live | Reversible | Sound)
        };
        if let Some(claim) = self.claims.iter().find(is_about_nets).filter(|_| !model.is_net()) {
            let obstacle = match model.colouring {
                Some(_) => "this one may raise an exception, or has too many markings or values to be unfolded whole",
                None => "this model is none",
            };
            return Err(Error::Unsupported(format!("`{}` is about nets, and {obstacle}", claim.property.kind())));
        }
        // It stands still while other properties are checked, so an answer about it would mislead.
        let Some(spelunk_ir::Automaton { name, .. }) = &model.property else { return Ok(()) };
        let own = model.property_variables();
        let asks_deadlock = self.claims.iter().any(|claim| claim.property == DeadlockFree);
        let finals = self.finals.iter().filter(|_| asks_deadlock);
        let conditions = self.claims.iter().flat_map(|claim| claim.property.conditions()).chain(finals);
        let mut reads = conditions.flat_map(|condition| Access::of_expr(condition).reads);
        if reads.any(|cell| own.contains(&cell.variable)) {
            return Err(Error::Unsupported(format!(
                "a formula cannot ask about `{name}`: the property process is left out when other properties are checked"
            )));
        }
        Ok(())
    }

    /// What [`Property::Count`] asks of `model`.
    pub(crate) fn figures_of(&self, model: &Model) -> Vec<Figure> {
        let mut figures = vec![Figure::States, Figure::Transitions];
        figures.extend(self.counts_deadlocks.then_some(Figure::Deadlocks));
        if model.is_net() {
            figures.extend([Figure::MaxTokenInPlace, Figure::MaxTokenPerMarking]);
        }
        figures
    }

    /// Whether some runs of `model` do not count.
    pub(crate) fn is_fair(&self, model: &Model) -> bool {
        self.fair || !model.fairness.is_empty()
    }

    /// Whether traces are wanted that only the plain search can give.
    pub(crate) fn is_choosy(&self) -> bool {
        self.traces > 1 || self.traces == 1 && self.shortest
    }

    pub(crate) fn takes_any_trace(&self) -> bool {
        self.traces == 1 && !self.shortest
    }
}
