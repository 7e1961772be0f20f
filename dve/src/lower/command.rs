//! The guard and the effect of a step.
//!
//! A guard tests the locations, then commit, then the buffer, and last what the transitions say. So back ends can
//! dispatch on its first conjuncts, and a transition that cannot move anyway does not fault.

use spelunk_ir::{BinaryOp, Command, Expr, Id, Stmt, VarId};

use super::buffer::Buffer;
use super::moves::Move;
use super::plan::Step;
use super::straight::{Temps, straighten};
use super::{Lowerer, lockstep};
use crate::Overflow;
use crate::syntax::ast::{Message, Reference, Sync};
use crate::translate::Value;
use crate::types::{Scalar, Sort, Type};

impl Lowerer<'_> {
    /// Under `system sync`, `commit` has no effect.
    pub(super) fn note_committed(&mut self) {
        let mut committed = Vec::new();
        for (id, process) in self.system().filter(|_| !self.file.system.synchronous) {
            for member in &self.storage().members[id] {
                let process_id = member.process.expect("the system has no property");
                committed.extend(process.committed.iter().map(|name| (process_id, self.symbols.location(name))));
            }
        }
        committed.sort_unstable();
        committed.dedup();
        self.committed = committed.iter().map(|&(id, at)| (self.storage().model.processes[id].location, at)).collect();
        self.model().outline.committed = committed;
    }

    pub(super) fn command(&mut self, step: &Step, all: &[Move]) -> Command {
        let moves = Vec::from_iter(step.moves().iter().map(|id| &all[id.index()]));
        let mut guard: Vec<_> = moves.iter().map(|it| location_test(BinaryOp::Eq, self.source(it))).collect();
        guard.extend(self.commit_condition(&moves));
        self.temps = Temps::default();
        let effect = match step {
            Step::Alone(_) => self.alone(moves[0], &mut guard),
            Step::Rendezvous(_) => self.rendezvous(moves[0], moves[1]),
            Step::Lockstep(_) => self.lockstep(&moves),
        };
        self.add_written_guards(&moves, &mut guard);
        let (label, line) = (self.label(step, &moves), self.lines.cite(moves[0].transition.span.start));
        let processes = moves.iter().map(|it| it.ir_process()).collect();
        Command { label, line, processes, moves: step.moves().to_vec(), guard, effect, ..Command::default() }
    }

    fn source(&self, it: &Move) -> (VarId, u32) {
        (it.mover.location, self.symbols.location(it.from))
    }

    /// That no process is at a committed location, unless all that move are.
    fn commit_condition(&self, moves: &[&Move]) -> Option<Expr> {
        if self.committed.is_empty() || moves.iter().all(|it| self.committed.binary_search(&self.source(it)).is_ok()) {
            return None;
        }
        let mut tests: Vec<_> = self.committed.iter().map(|&it| location_test(BinaryOp::Ne, it)).collect();
        if tests.len() == 1 { tests.pop() } else { Some(Expr::And(tests)) }
    }

    /// Guards that cannot fault come first: a fault in one partner's guard only counts if the others are ready.
    fn add_written_guards(&mut self, moves: &[&Move], guard: &mut Vec<Expr>) {
        let mut written: Vec<_> = moves.iter().map(|it| self.guard(it)).collect();
        written
            .sort_by_cached_key(|conjuncts| conjuncts.iter().any(|conjunct| self.storage().model.may_fault(conjunct)));
        guard.extend(written.into_iter().flatten());
    }

    /// The process moves first, so its assignments see it at the target.
    fn local(&mut self, it: &Move) -> Vec<Stmt> {
        self.enter(it);
        let target = Expr::Const(self.symbols.location(&it.transition.to).into());
        [Stmt::assign(it.mover.location, target)].into_iter().chain(self.block(&it.transition.effect)).collect()
    }

    fn alone(&mut self, it: &Move, guard: &mut Vec<Expr>) -> Vec<Stmt> {
        let mut effect = Vec::new();
        if let (Some(sync), Some(link)) = (&it.transition.sync, self.link(it)) {
            let buffer = link.buffer.clone().expect("a rendezvous is never alone");
            self.enter(it);
            guard.push(self.transfer(sync, &buffer, &mut effect));
        }
        effect.extend(self.local(it));
        effect
    }

    /// Adds the send or the receive to `effect`, and returns when it is possible.
    fn transfer(&mut self, sync: &Sync, buffer: &Buffer, effect: &mut Vec<Stmt>) -> Expr {
        if let Message::Receive(targets) = &sync.message {
            let mut fields = buffer.oldest();
            let message = self.carried_types(sync).iter().map(|ty| Value::of_leaves(ty, &mut fields)).collect();
            self.receive(targets, message, effect);
            buffer.remove_oldest(effect);
            buffer.has_message()
        } else {
            buffer.append(leaves(&self.sent(sync)), effect);
            buffer.has_room()
        }
    }

    fn receive(&mut self, targets: &[Reference], message: Vec<Value>, effect: &mut Vec<Stmt>) {
        targets.iter().zip(message).for_each(|(target, value)| effect.extend(self.store(target, value)));
    }

    fn rendezvous(&mut self, sender: &Move, receiver: &Move) -> Vec<Stmt> {
        let Message::Receive(targets) = &sync(receiver).message else { unreachable!("the second partner receives") };
        self.enter(sender);
        let mut message = self.sent(sync(sender));
        let mut effect = self.overflow_checks(sync(sender), &message, targets);
        // A tuple is evaluated whole before any of it is stored. Its first value is, in any case.
        for value in message.iter_mut().skip(1) {
            let kept =
                Vec::from_iter(value.leaves().into_iter().map(|leaf| self.temps.remember(leaf.clone(), &mut effect)));
            *value = value.with_leaves(&mut kept.into_iter());
        }
        self.enter(receiver);
        self.receive(targets, message, &mut effect);
        effect.extend(self.local(receiver).into_iter().chain(self.local(sender)));
        effect
    }

    fn lockstep(&mut self, moves: &[&Move]) -> Vec<Stmt> {
        let effect = |it: &&Move| straighten(self.local(it), &mut self.temps, &self.translator.memory.model);
        let effects = moves.iter().map(effect).collect();
        lockstep::merge(effects, &mut self.temps, &self.translator.memory.model)
    }

    fn carried_types(&self, sync: &Sync) -> Vec<Type> {
        self.symbols.channels[self.symbols.channel(&sync.channel)].types.clone()
    }

    /// The values of a send, in the types of its channel. Whether they fit a `byte` or an `int` is still open.
    pub(super) fn sent(&mut self, sync: &Sync) -> Vec<Value> {
        let Message::Send(values) = &sync.message else { unreachable!("only a send has values") };
        let (types, what) = (self.carried_types(sync), format!("sent on `{}`", sync.channel.text));
        let sent = |(position, expr)| match (types.get(position), self.translator.value(expr)) {
            (None, value) => Value::Present(self.translator.stored(value, Scalar::NUMBER, &what, &sync.channel.span)),
            (Some(ty), value) if let Some(scalar) = as_machine(ty) => {
                Value::Present(self.translator.stored(value, scalar, &what, &sync.channel.span))
            }
            (Some(ty), value) => self.translator.converted(value, ty, &what, &sync.channel.span),
        };
        values.iter().enumerate().map(sent).collect()
    }

    /// The faults for values of `message` that do not fit the rendezvous channel of `sync` on their way to `targets`.
    ///
    /// A rendezvous has no variable whose range would catch them. But a target that is no wider does that by itself.
    fn overflow_checks(&self, sync: &Sync, message: &[Value], targets: &[Reference]) -> Vec<Stmt> {
        let mut checks = Vec::new();
        for ((ty, value), target) in self.carried_types(sync).iter().zip(message).zip(targets) {
            let (Some(carried), Value::Present(value)) = (as_machine(ty), value) else { continue };
            let stored = self.symbols.follow(target, |_, _| {}).as_scalar().unwrap_or(Scalar::NUMBER).range;
            let always_fits = matches!(value, &Expr::Const(value) if carried.range.contains(value));
            if self.translator.overflow == Overflow::Error && !carried.range.covers(stored) && !always_fits {
                let beyond = |op, limit| Expr::binary(op, value.clone(), Expr::Const(limit));
                let is_outside =
                    Expr::Or(vec![beyond(BinaryOp::Lt, carried.range.min), beyond(BinaryOp::Gt, carried.range.max)]);
                let (channel, ty) = (sync.channel.text, self.symbols.type_name(carried));
                let fault = format!("the value that is sent on `{channel}` does not fit in {ty}");
                checks.push(Stmt::If(is_outside, vec![Stmt::Fail(fault)], Vec::new()));
            }
        }
        checks
    }

    /// `P: a -> b`, `P.Name(1)`, or `P: a -> b (c!), Q: x -> y (c?)`.
    fn label(&self, step: &Step, moves: &[&Move]) -> String {
        let part = |it: &&Move| {
            let name = self.move_name(it);
            let channel = self.link(it).map(|link| &self.storage().model.outline.channels[link.id].name);
            match (step, &it.transition.sync, channel) {
                (Step::Lockstep(_), ..) | (_, None, _) | (.., None) => name,
                (_, Some(Sync { message: Message::Send(_), .. }), Some(channel)) => format!("{name} ({channel}!)"),
                (.., Some(channel)) => format!("{name} ({channel}?)"),
            }
        };
        moves.iter().map(part).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn move_name(&self, it: &Move) -> String {
        let process = &self.storage().model.variables[it.mover.location].name;
        match self.action(it) {
            Some(action) => format!("{process}.{action}"),
            None => [process, ": ", it.from.text, " -> ", it.transition.to.text].concat(),
        }
    }
}

/// The scalars of a message.
pub fn leaves(message: &[Value]) -> Vec<Expr> {
    message.iter().flat_map(Value::leaves).cloned().collect()
}

fn as_machine(ty: &Type) -> Option<Scalar> {
    ty.as_scalar().filter(|scalar| matches!(scalar.sort, Sort::Machine(_)) && !scalar.is_optional)
}

fn location_test(op: BinaryOp, (variable, location): (VarId, u32)) -> Expr {
    Expr::with_constant(op, variable, location.into())
}

fn sync<'a>(partner: &Move<'a>) -> &'a Sync<'a> {
    partner.transition.sync.as_ref().expect("both partners of a rendezvous name its channel")
}
