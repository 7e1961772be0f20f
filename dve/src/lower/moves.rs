//! The moves of a process: each of its transitions, in each process of an array, with each value of its parameters.
//!
//! Where the state decides which channel of an array a transition uses, there is also a move for each of those.

use spelunk_ir::{self as ir, BinaryOp, Diagnostic, Expr};

use super::Lowerer;
use super::storage::{Link, Member};
use crate::limits;
use crate::symbols::{BinderId, ChannelId, ProcessId};
use crate::syntax::ast::{Name, Parameters, Process, Sync, Transition};
use crate::types::combinations;

#[derive(Clone, Copy)]
pub struct Move<'a> {
    pub process: ProcessId,
    /// Which process of an array it is of.
    pub member: usize,
    pub mover: Member,
    /// The length of that one's name.
    pub name_bytes: usize,
    /// The source location, also where the text omits it.
    pub from: &'a Name<'a>,
    pub transition: &'a Transition<'a>,
    /// Which combination of values its parameters have.
    pub arguments: usize,
    /// The channel that it uses, and which of an array.
    pub channel: Option<(ChannelId, usize)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn add_moves(
        &mut self,
        id: ProcessId,
        process: &'a Process<'a>,
        moves: &mut Vec<Move<'a>>,
    ) -> Result<(), Diagnostic> {
        for (member, mover) in self.storage().members[id].clone().into_iter().enumerate() {
            let name_bytes = self.storage().model.variables[mover.location].name.len();
            for (from, transition) in process.sourced() {
                for arguments in 0..combinations(&self.symbols.domains(&self.parameters(transition))) {
                    let it =
                        Move { process: id, member, mover, name_bytes, from, transition, arguments, channel: None };
                    moves.extend(self.on_each_channel(it));
                    self.within_limits()?;
                    if moves.len() > limits::COMMANDS {
                        let message =
                            format!("the transitions take the model past the limit of {} commands", limits::COMMANDS);
                        return Err(Diagnostic::error(transition.span.clone(), message));
                    }
                }
            }
        }
        Ok(())
    }

    fn parameters(&self, transition: &Transition) -> Vec<BinderId> {
        Parameters::names(&transition.parameters).map(|name| self.symbols.binder(name)).collect()
    }

    /// Commands are in the order of their processes, but what a server does for a client comes just before that client.
    /// A search skips more of the steps that commute when those that depend on each other have neighbouring numbers.
    pub(super) fn rank(&self, it: &Move) -> (ir::ProcessId, bool) {
        self.client(it).map_or((it.ir_process(), true), |client| (client, false))
    }

    /// For a move of a single process, the process of an array that its first parameter is an index of.
    fn client(&self, it: &Move) -> Option<ir::ProcessId> {
        if it.transition.parameters.is_empty() || !self.symbols.processes[it.process].indices.is_empty() {
            return None;
        }
        let domains = self.symbols.domains(&self.parameters(it.transition));
        let (first, others) = domains.split_first()?;
        let (array, _) = self.symbols.processes.entries().find(|(_, process)| process.indices == [*first])?;
        self.storage().members[array][it.arguments / combinations(others)].process
    }

    /// Puts the index of the process and the parameters of the transition in scope.
    pub(super) fn enter(&mut self, it: &Move) {
        self.translator.enter(Some(it.process), it.member);
        self.translator.bind(&self.parameters(it.transition), it.arguments);
    }

    fn on_each_channel(&mut self, it: Move<'a>) -> Vec<Move<'a>> {
        if self.is_ruled_out(&it) {
            return Vec::new();
        }
        let Some(sync) = &it.transition.sync else { return vec![it] };
        let id = self.symbols.channel(&sync.channel);
        let members = match self.chosen_channel(&it, sync) {
            Expr::Const(member) => member as usize..member as usize + 1,
            _ => 0..self.storage().links[id].len(),
        };
        members.map(|member| Move { channel: Some((id, member)), ..it }).collect()
    }

    /// Whether the values of its parameters make its guard false, as `i != j` does where they are equal.
    fn is_ruled_out(&mut self, it: &Move) -> bool {
        if it.transition.parameters.is_empty() && self.symbols.processes[it.process].indices.is_empty() {
            return false;
        }
        self.translator.spend(1, &it.transition.span);
        let guard = self.guard(it);
        guard.iter().take_while(|conjunct| !self.storage().model.may_fault(conjunct)).any(|it| *it == Expr::Const(0))
    }

    fn chosen_channel(&mut self, it: &Move, Sync { channel, indices, .. }: &Sync) -> Expr {
        self.enter(it);
        let domains = &self.symbols.channels[self.symbols.channel(channel)].indices;
        self.translator.member(channel, domains, indices.iter().cloned())
    }

    /// That the indices of its channel choose the one that it is for, unless they always do.
    pub(super) fn channel_test(&mut self, it: &Move) -> Option<Expr> {
        let (chosen, (_, member)) = (self.chosen_channel(it, it.transition.sync.as_ref()?), it.channel?);
        (!matches!(chosen, Expr::Const(_))).then(|| Expr::binary(BinaryOp::Eq, chosen, Expr::Const(member as i64)))
    }

    /// The conjuncts of the guard as written. It stays in scope.
    pub(super) fn guard(&mut self, it: &Move) -> Vec<Expr> {
        self.enter(it);
        let mut guard =
            it.transition.guard.as_ref().map_or_else(Vec::new, |guard| self.translator.number(guard).conjuncts());
        guard.extend(self.channel_test(it));
        guard
    }

    pub(super) fn link(&self, it: &Move) -> Option<&Link> {
        it.channel.map(|(channel, member)| &self.storage().links[channel][member])
    }

    /// Its name with the values of its parameters, if it has a name.
    pub(super) fn action(&self, it: &Move) -> Option<String> {
        let name = it.transition.name.as_ref()?.text;
        let values =
            self.symbols.spell_combination(&self.symbols.domains(&self.parameters(it.transition)), it.arguments);
        Some(if values.is_empty() { name.to_owned() } else { format!("{name}({})", values.join(", ")) })
    }
}

impl Move<'_> {
    pub fn ir_process(&self) -> ir::ProcessId {
        self.mover.process.expect("the property takes part in no command")
    }
}
