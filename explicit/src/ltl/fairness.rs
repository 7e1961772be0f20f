//! To whom a run has to be fair: the actions that the model declares so, and on request its processes.
//!
//! A step that changes nothing moves its processes, but takes no action. The search for cycles knows only commands, so
//! each command gets a twin that stands for its idle steps.

use spelunk_compiler::Layout;
use spelunk_ir::access::Access;
use spelunk_ir::{Id, Model, Strength};
use spelunk_runtime::batch::{Batch, Expansion, NO_COMMAND, Query, Status, Successors};
use spelunk_runtime::cycle::Parties;
use spelunk_runtime::{Shape, System};

/// The numbers of the parties that each command moves, and then each twin.
pub(super) struct Movers {
    pub weak: Vec<Vec<u32>>,
    pub strong: Vec<Vec<u32>>,
}

impl Movers {
    /// `None` if every run counts. `processes` are the transitions in a model without any.
    pub fn new(model: &Model, processes: bool) -> Option<Self> {
        let own: Vec<Vec<u32>> = match (processes, model.processes.is_empty()) {
            (false, _) if model.fairness.is_empty() => return None,
            (false, _) => vec![Vec::new(); model.commands.len()],
            (true, true) => model.transition_of_each_command().into_iter().map(|transition| vec![transition]).collect(),
            (true, false) => {
                model.commands.iter().map(|it| it.processes.iter().map(|process| process.0).collect()).collect()
            }
        };
        let mut next = [own.iter().flatten().max().map_or(0, |last| last + 1), 0];
        let mut movers = Self { strong: vec![Vec::new(); own.len()], weak: [&own[..], &own].concat() };
        for action in &model.fairness {
            let (lists, next) = match action.strength {
                Strength::Weak => (&mut movers.weak, &mut next[0]),
                Strength::Strong => (&mut movers.strong, &mut next[1]),
            };
            action.commands.iter().for_each(|command| lists[command.index()].push(*next));
            *next += 1;
        }
        Some(movers)
    }

    pub fn parties(&self) -> Parties {
        Parties::new(self.weak.clone()).with_strong(self.strong.clone())
    }
}

/// A product in which a step that changes only the automaton has the twin of its command.
pub(super) struct Twinned<'a> {
    system: &'a dyn System,
    shape: Shape,
    /// The bits that commands may write.
    written: Vec<u64>,
}

impl<'a> Twinned<'a> {
    pub fn new(system: &'a dyn System, model: &Model, layout: &Layout) -> Self {
        let mut is_written = vec![false; model.variables.len()];
        model
            .commands
            .iter()
            .flat_map(|it| Access::of(it).writes)
            .for_each(|cell| is_written[cell.variable.index()] = true);
        let cells =
            model.variables.iter().zip(is_written).flat_map(|(variable, is)| variable.initial.iter().map(move |_| is));
        let mut written = vec![0; layout.words()];
        for (reading, _) in layout.readings().into_iter().zip(cells).filter(|(_, is_written)| *is_written) {
            reading
                .terms
                .iter()
                .for_each(|term| written[term.word as usize] |= u64::MAX >> (64 - term.bits) << term.shift);
        }
        let mut shape = system.shape().clone();
        shape.commands *= 2;
        Self { system, shape, written }
    }
}

impl System for Twinned<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let (Successors { targets, edges, bindings, degrees }, words) = (out, self.shape.words());
        let expansion = self.system.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        if matches!(expansion.status, Status::Fault | Status::Outgrown) {
            return expansion;
        }
        for (edge, target) in edges[..expansion.edges as usize].iter_mut().zip(targets.chunks_exact(words)) {
            let source = &batch.states[edge.parent as usize * words..][..words];
            let is_idle =
                source.iter().zip(target).zip(&self.written).all(|((old, new), written)| (old ^ new) & written == 0);
            if is_idle && edge.command != NO_COMMAND {
                edge.command += self.system.shape().commands as u32;
            }
        }
        expansion
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.system.evaluate(states, queries, scratch);
    }
}
