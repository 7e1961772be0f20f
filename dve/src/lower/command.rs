//! The guard and the effect of a step.
//!
//! A guard tests the locations, then commit, then the buffer, and last what the transitions say. So back ends can
//! dispatch on its first conjuncts, and a transition that cannot move anyway does not fault.

use std::collections::BTreeSet;

use spelunk_ir::{BinaryOp, Command, Expr, Id, Stmt, TempId};

use super::buffer::Buffer;
use super::lines::Lines;
use super::lockstep;
use super::outline::MoveIds;
use super::plan::{Move, Step};
use super::storage::Storage;
use crate::symbols::ProcessId;
use crate::syntax::ast::{File, Message, Reference, Sync};

pub struct Commands<'a> {
    storage: &'a Storage<'a>,
    committed: BTreeSet<(ProcessId, u32)>,
    move_ids: MoveIds,
}

impl<'a> Commands<'a> {
    pub fn new(file: &File, storage: &'a Storage<'a>, move_ids: MoveIds) -> Self {
        let symbols = storage.symbols;
        let marks = file.processes().flat_map(|process| process.committed.iter().map(|name| (&process.name, name)));
        let committed = marks.map(|(process, name)| (symbols.process(process), symbols.location(name)));
        let committed = if file.system.synchronous { BTreeSet::new() } else { committed.collect() };
        Self { storage, committed, move_ids }
    }

    /// The committed locations that have an effect.
    pub fn committed(&self) -> Vec<(spelunk_ir::ProcessId, u32)> {
        self.committed.iter().map(|&(process, location)| (self.storage.process(process), location)).collect()
    }

    pub fn command(&self, step: &Step, lines: &mut Lines) -> Command {
        let moves = step.moves();
        let mut guard: Vec<_> = moves.iter().map(|it| self.location_test(BinaryOp::Eq, self.source(it))).collect();
        guard.extend(self.commit_condition(moves));
        let effect = match step {
            Step::Alone(only) => self.alone(only, &mut guard),
            Step::Rendezvous([sender, receiver]) => self.rendezvous(sender, receiver),
            Step::Lockstep(all) => {
                lockstep::merge(all.iter().map(|it| self.local(it).collect()).collect(), self.storage)
            }
        };
        self.add_written_guards(moves, &mut guard);
        let processes = moves.iter().map(|it| self.storage.process(it.process)).collect();
        let line = lines.cite(moves[0].transition.span.start);
        let moves = moves.iter().map(|it| self.move_ids[&it.transition.span.start]).collect();
        Command { label: label(step), line, processes, moves, guard, effect, ..Command::default() }
    }

    fn source(&self, it: &Move) -> (ProcessId, u32) {
        (it.process, self.storage.symbols.location(it.from))
    }

    fn location_test(&self, op: BinaryOp, (process, location): (ProcessId, u32)) -> Expr {
        Expr::with_constant(op, self.storage.location(process), location.into())
    }

    /// That no process is at a committed location, unless all that move are.
    fn commit_condition(&self, moves: &[Move]) -> Option<Expr> {
        if self.committed.is_empty() || moves.iter().all(|it| self.committed.contains(&self.source(it))) {
            return None;
        }
        let mut tests: Vec<_> = self.committed.iter().map(|&it| self.location_test(BinaryOp::Ne, it)).collect();
        if tests.len() == 1 { tests.pop() } else { Some(Expr::And(tests)) }
    }

    /// Guards that cannot fault come first: a fault in one partner's guard only counts if the others are ready.
    fn add_written_guards(&self, moves: &[Move], guard: &mut Vec<Expr>) {
        let mut written: Vec<_> = moves.iter().map(|it| self.storage.guard(it.transition)).collect();
        written.sort_by_cached_key(|conjuncts| conjuncts.iter().any(|conjunct| self.storage.may_fault(conjunct)));
        guard.extend(written.into_iter().flatten());
    }

    /// The process moves first, so its assignments see it at the target.
    fn local(&self, it: &Move) -> impl Iterator<Item = Stmt> {
        let target = Expr::Const(self.storage.symbols.location(&it.transition.to).into());
        [Stmt::assign(self.storage.location(it.process), target)].into_iter().chain(self.storage.effect(it.transition))
    }

    fn alone(&self, it: &Move, guard: &mut Vec<Expr>) -> Vec<Stmt> {
        let mut effect = Vec::new();
        if let Some(sync) = &it.transition.sync {
            let buffer = self.storage.buffer(self.storage.symbols.channel(&sync.channel));
            guard.push(self.transfer(sync, buffer.expect("a rendezvous is never alone"), &mut effect));
        }
        effect.extend(self.local(it));
        effect
    }

    /// Adds the send or the receive to `effect`, and returns when it is possible.
    fn transfer(&self, sync: &Sync, buffer: &Buffer, effect: &mut Vec<Stmt>) -> Expr {
        if let Message::Receive(_) = sync.message {
            effect.extend(targets(sync).iter().zip(buffer.oldest()).map(|(to, value)| self.storage.store(to, value)));
            buffer.remove_oldest(effect);
            buffer.has_message()
        } else {
            buffer.append(self.storage.sent(sync), effect);
            buffer.has_room()
        }
    }

    fn rendezvous(&self, sender: &Move, receiver: &Move) -> Vec<Stmt> {
        let mut message = self.storage.sent(sync(sender));
        let mut effect = self.storage.overflow_checks(sync(sender), &message, targets(sync(receiver)));
        // A tuple is evaluated whole before any of it is stored. Its first value is, in any case.
        for (number, value) in message.iter_mut().skip(1).filter(|it| !matches!(it, Expr::Const(_))).enumerate() {
            let temp = TempId::new(number);
            effect.push(Stmt::Let(temp, std::mem::replace(value, Expr::Temp(temp))));
        }
        effect.extend(targets(sync(receiver)).iter().zip(message).map(|(to, value)| self.storage.store(to, value)));
        effect.extend(self.local(receiver).chain(self.local(sender)));
        effect
    }
}

fn sync<'a>(partner: &Move<'a>) -> &'a Sync<'a> {
    partner.transition.sync.as_ref().expect("both partners of a rendezvous name its channel")
}

fn targets<'a>(sync: &'a Sync<'a>) -> &'a [Reference<'a>] {
    let Message::Receive(targets) = &sync.message else { unreachable!("only a receive has targets") };
    targets
}

/// `P: a -> b`, or `P: a -> b (c!), Q: x -> y (c?)`.
fn label(step: &Step) -> String {
    let part = |it: &Move| {
        let arrow = [it.process_name, ": ", it.from.text, " -> ", it.transition.to.text].concat();
        match (step, &it.transition.sync) {
            (Step::Lockstep(_), _) | (_, None) => arrow,
            (_, Some(Sync { channel, message: Message::Send(_) })) => format!("{arrow} ({}!)", channel.text),
            (_, Some(Sync { channel, message: Message::Receive(_) })) => format!("{arrow} ({}?)", channel.text),
        }
    };
    step.moves().iter().map(part).collect::<Vec<_>>().join(", ")
}
