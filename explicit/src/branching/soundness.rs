//! The three conditions under which a workflow net is sound, after van der Aalst (ICATPN 1997).
//!
//! The paper's option to complete asks for the marking with one token in the sink and no other. Here any token in the sink
//! will do, so that a stray token breaks proper completion alone. Together the conditions mean the same. Final markings that
//! the net declares take the place of that one token.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{BinaryOp, Change, Command, Expr, Facts, Id, Model, Transfer, UnaryOp, VarId};
use spelunk_petri::scout::Pump;
use spelunk_runtime::Cutoff;

use super::Answer;
use super::census::Census;
use super::probes::Probes;
use super::space::Space;
use super::walk::Walker;
use super::workflow::Workflow;
use crate::{Context, Unbounded};
use spelunk_trace::Path;
use spelunk_trace::wording::{places, transitions_without};

/// The marked places only.
type Marking = Vec<(VarId, i64)>;

pub(super) struct Soundness {
    finals: Vec<Marking>,
    /// What a sentence calls the end of a case, unless that is one token in the sink.
    declared: Option<String>,
    sink: VarId,
    /// The probe for having all tokens of a final marking.
    completed: u32,
    /// The probe for having those and more.
    improper: u32,
}

impl Soundness {
    pub fn new(model: &Model, Workflow { sink, .. }: Workflow, probes: &mut Probes) -> Self {
        let finals = final_markings(model, sink);
        let declared = (finals != [[(sink, 1)]]).then(|| describe(model, &finals));
        let [completed, improper] = conditions(model, &finals).map(|condition| probes.number(condition));
        Self { finals, declared, sink, completed, improper }
    }

    /// Names each condition that fails. The path is for the first.
    pub fn decide(&self, space: &Space<'_>) -> Result<Answer, Cutoff> {
        let (graph, model) = (&space.graph, space.engine.model);
        let (sink, mut culprits, mut paths) = (places(model, &[self.sink]), Vec::new(), Vec::new());

        let stuck = space.cut_off_from(&graph.label(self.completed)?.holds)?;
        if !stuck.is_empty() {
            let never = match &self.declared {
                Some(end) => format!("it will never reach {end}"),
                None => format!("no token will ever reach {sink}"),
            };
            culprits.push(format!("no option to complete: a case can get to where {never}"));
            paths.push(space.path_to(&stuck).ok());
        }
        let improper = graph.label(self.improper)?.holds;
        if !improper.is_empty() {
            let path = space.path_to(&improper).ok();
            let strays = path
                .as_ref()
                .map_or_else(String::new, |path| format!(", in {}", places(model, &self.strays(model, path))));
            let early = match &self.declared {
                Some(end) => format!("a case can have the tokens of {end}"),
                None => format!("a token can reach {sink}"),
            };
            culprits.push(format!("no proper completion: {early} while there are others{strays}"));
            paths.push(path);
        }
        let mut census = Census::new(space);
        census.add_group(graph.ids())?;
        if let Some(dead) = transitions_without(model, &census.present()) {
            culprits.push(format!("dead transitions: no case fires {dead}"));
        }
        Ok(if culprits.is_empty() { Answer::YES } else { Answer::no(paths.into_iter().next().flatten(), culprits) })
    }

    /// The places that hold more at the end of `path` than they should at the end of a case.
    fn strays(&self, model: &Model, path: &Path) -> Vec<VarId> {
        let mut left = path.steps.last().map_or_else(|| Semantics::new(model).initial(), |step| step.target.clone()).0;
        let is_covered = |marking: &&Marking| marking.iter().all(|&(place, tokens)| left[place.index()] >= tokens);
        for &(place, tokens) in self.finals.iter().find(is_covered).into_iter().flatten() {
            left[place.index()] -= tokens;
        }
        model.variables.ids().filter(|place| left[place.index()] > 0).collect()
    }
}

/// For a workflow net with its token: that a case has completed, and that it has done so with tokens to spare.
pub fn soundness_conditions(model: &Model) -> Option<[Expr; 2]> {
    let net = Workflow::of(model).ok().filter(|net| net.is_marked)?;
    Some(conditions(model, &final_markings(model, net.sink)))
}

/// The ends of a workflow net with its token, if it has only ordinary kinds of arcs and a case ends in its sink.
pub(super) fn classic_workflow(model: &Model) -> Option<Workflow> {
    let net = Workflow::of(model).ok().filter(|net| net.is_marked && net.source != net.sink)?;
    let is_plain = model.analyses().net()?.firings.iter().all(|firing| firing.as_transfer().is_some());
    (is_plain && final_markings(model, net.sink) == [[(net.sink, 1)]]).then_some(net)
}

/// Such a net with a transition from the sink back to the source.
pub fn short_circuited(model: &Model) -> Option<Model> {
    let Workflow { source, sink, .. } = classic_workflow(model)?;
    let changes = vec![Change { variable: sink, needs: 1, adds: -1 }, Change { variable: source, needs: 0, adds: 1 }];
    let (back, mut circuit) = (Transfer { changes }, Model { facts: Facts::default(), finals: None, ..model.clone() });
    circuit.commands.push(Command {
        label: "the way back".into(),
        guard: back.guard(),
        effect: back.effect(),
        ..Command::default()
    });
    Some(circuit)
}

fn conditions(model: &Model, finals: &[Marking]) -> [Expr; 2] {
    let total = Expr::Sum(model.variables.ids().map(Expr::Var).collect());
    let covers = |marking: &Marking| {
        Expr::And(marking.iter().map(|&(place, tokens)| Expr::with_constant(BinaryOp::Ge, place, tokens)).collect())
    };
    let differs = |marking: &Marking| {
        let tokens = Expr::Const(marking.iter().map(|(_, tokens)| tokens).sum());
        Expr::Or(vec![Expr::unary(UnaryOp::Not, covers(marking)), Expr::binary(BinaryOp::Gt, total.clone(), tokens)])
    };
    let completed = Expr::Or(finals.iter().map(covers).collect());
    let improper = Expr::And([completed.clone()].into_iter().chain(finals.iter().map(differs)).collect());
    [completed, improper]
}

fn final_markings(model: &Model, sink: VarId) -> Vec<Marking> {
    model.finals.as_ref().map_or_else(|| vec![vec![(sink, 1)]], markings)
}

/// The markings in the [finals](Model::finals) of a net: a disjunction, each part of which compares the marked places.
fn markings(finals: &Expr) -> Vec<Marking> {
    let marking = |tests: &Expr| {
        tests.operands().filter_map(Expr::as_with_constant).map(|(_, place, tokens)| (place, tokens)).collect()
    };
    finals.operands().map(marking).collect()
}

fn describe(model: &Model, finals: &[Marking]) -> String {
    let [marking] = finals else { return "a declared final marking".into() };
    let counts = marking.iter().map(|&(place, tokens)| format!("{} = {tokens}", model.variables[place].name));
    format!("the declared final marking ({})", Vec::from_iter(counts).join(", "))
}

/// What completes a case from the marking before the cycle also fires after it, and then leaves the pumped tokens behind.
/// That takes ordinary arcs: others may clear the tokens away, or wait until they are gone.
pub(super) fn unbounded(model: &Model, pump: &Pump, context: &Context) -> Option<Answer> {
    model.analyses().net()?.firings.iter().try_for_each(|firing| firing.as_transfer().map(drop))?;
    let walker = Walker::pumping(model, pump, pump.prefix.len() + pump.cycle.len(), context);
    let culprit = "unbounded, so a case cannot always complete properly".into();
    let answer = Answer::no(walker.ok().map(|walker| walker.into_path(None)), vec![culprit]);
    Some(Answer { unbounded: Some(Unbounded::new(model, pump)), ..answer })
}
