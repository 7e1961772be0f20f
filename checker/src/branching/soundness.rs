//! The three conditions under which a workflow net is sound, after van der Aalst (ICATPN 1997).
//!
//! The paper's option to complete asks for the marking with one token in the sink and no other. Here any token in the sink
//! will do, so that a stray token breaks proper completion alone. Together the conditions mean the same.

use spelunk_ir::scout::Pump;
use spelunk_ir::{BinaryOp, Expr, Model, Transfer, VarId};
use spelunk_runtime::Cutoff;

use super::Answer;
use super::census::Census;
use super::probes::Probes;
use super::space::Space;
use super::walk::Walker;
use super::workflow::Workflow;
use crate::Options;
use crate::finding::Path;
use crate::wording::{places, sequence, transitions_without};

pub(super) struct Soundness {
    sink: VarId,
    /// The probe for a token in the sink.
    completed: u32,
    /// The probe for a token in the sink, and another anywhere.
    improper: u32,
}

impl Soundness {
    pub fn new(model: &Model, Workflow { sink, .. }: Workflow, probes: &mut Probes) -> Self {
        let completed = Expr::with_constant(BinaryOp::Ge, sink, 1);
        let total = Expr::Sum(model.variables.ids().map(Expr::Var).collect());
        let improper = Expr::And(vec![completed.clone(), Expr::binary(BinaryOp::Gt, total, Expr::Const(1))]);
        Self { sink, completed: probes.number(completed), improper: probes.number(improper) }
    }

    /// Names each condition that fails. The path is for the first.
    pub fn decide(&self, space: &Space<'_>) -> Result<Answer, Cutoff> {
        let (graph, model) = (&space.graph, space.engine.model);
        let (sink, mut culprits, mut paths) = (places(model, &[self.sink]), Vec::new(), Vec::new());

        let stuck = space.cut_off_from(&graph.label(self.completed)?.holds)?;
        if !stuck.is_empty() {
            culprits.push(format!("no option to complete: a case can get to where no token will ever reach {sink}"));
            paths.push(space.path_to(&stuck).ok());
        }
        let improper = graph.label(self.improper)?.holds;
        if !improper.is_empty() {
            let path = space.path_to(&improper).ok();
            let strays =
                path.as_ref().map_or_else(String::new, |it| format!(", in {}", places(model, &self.strays(it))));
            culprits.push(format!("no proper completion: a token can reach {sink} while there are others{strays}"));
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
    fn strays(&self, path: &Path) -> Vec<VarId> {
        let marking = path.steps.last().into_iter().flat_map(|step| (0..).map(VarId).zip(&step.target.0));
        marking.filter(|&(place, &tokens)| tokens > i64::from(place == self.sink)).map(|(place, _)| place).collect()
    }
}

/// What completes a case from the marking before the cycle also fires after it, and then leaves the pumped tokens behind.
/// That takes ordinary arcs: others may clear the tokens away, or wait until they are gone.
pub(super) fn unbounded(model: &Model, pump: &Pump, options: &Options) -> Option<Answer> {
    model.commands.iter().try_for_each(|command| Transfer::of(command).map(drop))?;
    let walker = Walker::pumping(model, pump, pump.prefix.len() + pump.cycle.len(), options);
    let (place, cycle) = (places(model, &[pump.place]), sequence(model, &pump.cycle));
    let culprit =
        format!("unbounded, so a case cannot always complete properly: {place} gains tokens each time {cycle} fires");
    Some(Answer::no(walker.ok().map(|walker| walker.into_path(None)), vec![culprit]))
}
