//! Why a transition cannot be taken, and so why a deadlock is one.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, ChannelId, Command, Expr, IdVec, Model, Move, Port, ProcessId};

use super::values::{Slots, location_name};
use super::{Name, Values};

/// A net may have a hundred thousand transitions, and those that lack the least are the ones that tell.
const LISTED_TRANSITIONS: usize = 12;
/// So many processes are named in one obstacle.
const LISTED_PROCESSES: usize = 8;

/// What everything waits for in a state without a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Deadlock {
    /// The processes.
    pub processes: Vec<Waiting>,
    /// Of the transitions of a net, those that come nearest to being enabled.
    pub transitions: Vec<Blocked>,
    /// How many more of them there are.
    pub omitted: usize,
}

/// A process that cannot move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Waiting {
    /// The process.
    pub process: Name,
    /// Where it is.
    pub location: Name,
    /// The transitions that leave there. Without any, the process has ended.
    pub transitions: Vec<Blocked>,
}

/// A transition that is not enabled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Blocked {
    /// Its name, or in a process `from -> to` if it has none.
    pub label: Name,
    /// The source line, or 0.
    pub line: u32,
    /// What stands in its way.
    pub obstacles: Vec<Obstacle>,
}

/// One reason why a transition is not enabled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named by the comment of their variant")]
pub enum Obstacle {
    /// The process is at another location than the one that the transition leaves.
    #[non_exhaustive]
    Elsewhere { process: Name, location: Name },
    /// A conjunct is false, with the values that it reads.
    #[non_exhaustive]
    Guard { conjunct: String, values: Values },
    /// A place has fewer tokens than the transition needs.
    #[non_exhaustive]
    Tokens { place: Name, has: i64, needs: i64 },
    /// A place has more tokens than an inhibitor arc, a capacity or a priority allows.
    #[non_exhaustive]
    Surplus { place: Name, has: i64, allows: i64 },
    /// Under no binding are the tokens there and the guard true.
    NoBinding,
    /// The transition is enabled, but not under the binding in question.
    OtherBinding,
    /// The channel has no room.
    #[non_exhaustive]
    Full { channel: Name },
    /// The channel has no message.
    #[non_exhaustive]
    Empty { channel: Name },
    /// No other process is ready to receive. The candidates are the first few that have such a transition at all.
    #[non_exhaustive]
    NoReceiver { channel: Name, candidates: Vec<Name> },
    /// No other process is ready to send. The candidates are the first few that have such a transition at all.
    #[non_exhaustive]
    NoSender { channel: Name, candidates: Vec<Name> },
    /// These processes are at committed locations, and so only such processes may move.
    #[non_exhaustive]
    Committed { processes: Vec<Name> },
    /// The process is committed, and the partners that are ready for it are not.
    #[non_exhaustive]
    UncommittedPartner { channel: Name },
    /// The transition is ready, but moves only together with other processes that are not.
    Others,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut partner = |role: &str, verb: &str, channel: &Name, candidates: &[Name]| match candidates {
            [] => write!(f, "no other process ever {verb} on {channel}"),
            _ => write!(f, "waits for a {role} on {channel} ({})", candidates.join(" or ")),
        };
        match self {
            Self::NoReceiver { channel, candidates } => partner("receiver", "receives", channel, candidates),
            Self::NoSender { channel, candidates } => partner("sender", "sends", channel, candidates),
            Self::Elsewhere { process, location } => write!(f, "{process} is at {location}"),
            Self::Guard { conjunct, values } if values.0.is_empty() => write!(f, "`{conjunct}` is false"),
            Self::Guard { conjunct, values } => {
                let values = Vec::from_iter(values.0.iter().map(|(name, value)| format!("{name} = {value}")));
                write!(f, "`{conjunct}` is false: {}", values.join(", "))
            }
            Self::Tokens { place, has: 0, needs: 1 } => write!(f, "{place} is empty"),
            Self::Tokens { place, has, needs } => write!(f, "{place} has {has} of {needs} tokens"),
            Self::Surplus { place, allows: 0, .. } => write!(f, "{place} is not empty"),
            Self::Surplus { place, has, allows } => write!(f, "{place} has {has} tokens, more than {allows}"),
            Self::NoBinding => f.write_str("no binding has its tokens and meets its guard"),
            Self::OtherBinding => f.write_str("only other bindings have their tokens and meet its guard"),
            Self::Full { channel } => write!(f, "{channel} is full"),
            Self::Empty { channel } => write!(f, "{channel} is empty"),
            Self::Committed { processes } => write!(f, "only committed processes may move: {}", processes.join(", ")),
            Self::UncommittedPartner { channel } => {
                write!(f, "its partner on {channel} would have to be committed too")
            }
            Self::Others => f.write_str("waits for the processes that move together with it"),
        }
    }
}

/// One state, seen through the outline of its model.
pub(super) struct Scene<'a> {
    model: &'a Model,
    semantics: &'a Semantics<'a>,
    slots: &'a Slots,
    state: &'a State,
    /// The processes at each end of each channel; `true` is the sending end.
    ends: HashMap<(ChannelId, bool), End>,
    committed: Vec<ProcessId>,
}

#[derive(Default)]
struct End {
    users: Vec<ProcessId>,
    /// Those that could use it now, as far as their own location and guard go.
    ready: Vec<ProcessId>,
}

impl<'a> Scene<'a> {
    pub fn new(semantics: &'a Semantics<'a>, slots: &'a Slots, state: &'a State) -> Self {
        let model = semantics.model();
        let mut scene = Self { model, semantics, slots, state, ends: HashMap::new(), committed: Vec::new() };
        let committed = model.outline.committed.iter().filter(|&&(process, at)| scene.location(process) == at);
        scene.committed = committed.map(|&(process, _)| process).collect();
        for (step, port) in model.outline.moves.iter().filter_map(|step| Some((step, step.port.as_ref()?))) {
            let is_ready = scene.location(step.process) == step.from && scene.false_conjunct(step).is_none();
            let end = scene.ends.entry((port.channel(), port.sends())).or_default();
            end.users.extend((end.users.last() != Some(&step.process)).then_some(step.process));
            end.ready.extend((is_ready && end.ready.last() != Some(&step.process)).then_some(step.process));
        }
        scene
    }

    pub fn deadlock(&self) -> Deadlock {
        let waiting = |(id, process): (ProcessId, &spelunk_ir::Process)| {
            let location = location_name(self.model, process.location, self.location(id));
            Some(Waiting { process: process.name[..].into(), location, transitions: Vec::new() })
        };
        let mut processes: IdVec<ProcessId, _> = self.model.processes.entries().map(waiting).collect();
        // What the outline does not describe is explained command by command.
        let mut bare = Vec::new();
        for command in self.model.commands.iter().filter(|command| command.moves.is_empty()) {
            command.processes.iter().for_each(|&process| processes[process] = None);
            let lacking = command.levels().0.iter().filter(|conjunct| self.is_false(conjunct)).count();
            bare.push((lacking == command.guard.len(), lacking, command));
        }
        for step in self.model.outline.moves.iter().filter(|step| self.location(step.process) == step.from) {
            processes[step.process].iter_mut().for_each(|waiting| waiting.transitions.push(self.blocked_move(step)));
        }
        bare.sort_by_key(|&(lacks_all, lacking, _)| (lacks_all, lacking));
        let blocked = |command: &Command| Blocked {
            label: command.label[..].into(),
            line: command.line,
            obstacles: self.against(command),
        };
        Deadlock {
            processes: processes.iter_mut().filter_map(Option::take).collect(),
            transitions: bare.iter().take(LISTED_TRANSITIONS).map(|(.., command)| blocked(command)).collect(),
            omitted: bare.len().saturating_sub(LISTED_TRANSITIONS),
        }
    }

    /// What keeps a command from being enabled.
    pub fn against(&self, command: &Command) -> Vec<Obstacle> {
        let moves = command.moves.iter().map(|&id| &self.model.outline.moves[id]);
        let mut obstacles: Vec<Obstacle> = moves.filter_map(|step| self.own_obstacle(step)).collect();
        if obstacles.is_empty() && !command.moves.is_empty() {
            obstacles.extend(self.precedence());
        }
        if obstacles.is_empty() {
            obstacles.extend(
                command
                    .levels()
                    .0
                    .iter()
                    .filter(|conjunct| self.is_false(conjunct))
                    .map(|conjunct| self.bare_conjunct(conjunct)),
            );
        }
        obstacles.extend((obstacles.is_empty() && !command.binders.is_empty()).then_some(Obstacle::NoBinding));
        obstacles
    }

    fn blocked_move(&self, step: &Move) -> Blocked {
        let variable = self.model.processes[step.process].location;
        let [from, to] = [step.from, step.to].map(|location| location_name(self.model, variable, location));
        let obstacle = self.own_obstacle(step).or_else(|| self.missing_partner(step)).or_else(|| self.outranked(step));
        let obstacles = vec![obstacle.unwrap_or(Obstacle::Others)];
        Blocked {
            label: step.action.clone().unwrap_or_else(|| format!("{from} -> {to}")).into(),
            line: step.line,
            obstacles,
        }
    }

    /// What blocks a move whatever the other processes are ready for.
    fn own_obstacle(&self, step: &Move) -> Option<Obstacle> {
        let (process, at) = (&self.model.processes[step.process], self.location(step.process));
        if at != step.from {
            let location = location_name(self.model, process.location, at);
            return Some(Obstacle::Elsewhere { process: process.name[..].into(), location });
        }
        let guard = self.false_conjunct(step).map(|(text, conjunct)| self.guard(text.clone(), conjunct));
        guard.or_else(|| self.unusable_queue(step.port.as_ref()?))
    }

    fn false_conjunct<'m>(&self, step: &'m Move) -> Option<&'m (String, Expr)> {
        step.guard.iter().find(|(_, conjunct)| self.is_false(conjunct))
    }

    fn unusable_queue(&self, port: &Port) -> Option<Obstacle> {
        let channel = &self.model.outline.channels[port.channel()];
        let (length, channel) = (channel.queue.as_ref()?.length, channel.name[..].into());
        match self.semantics.values(self.state, length)[0] {
            held if port.sends() && held == self.model.variables[length].range.max => Some(Obstacle::Full { channel }),
            0 if !port.sends() => Some(Obstacle::Empty { channel }),
            _ => None,
        }
    }

    fn missing_partner(&self, step: &Move) -> Option<Obstacle> {
        let port = step.port.as_ref()?;
        let (channel, end) = (&self.model.outline.channels[port.channel()], (port.channel(), !port.sends()));
        let (users, ready) = self.ends.get(&end).map_or((&[][..], &[][..]), |end| (&end.users, &end.ready));
        let is_other = |process: &&ProcessId| **process != step.process;
        if channel.queue.is_some() || ready.iter().any(|process| is_other(&process)) {
            return None;
        }
        let (channel, candidates) = (channel.name[..].into(), self.names(users.iter().filter(is_other)));
        Some(match port {
            Port::Send(..) => Obstacle::NoReceiver { channel, candidates },
            Port::Receive(_) => Obstacle::NoSender { channel, candidates },
        })
    }

    /// What `commit` has against a move that is otherwise ready.
    fn outranked(&self, step: &Move) -> Option<Obstacle> {
        if !self.committed.contains(&step.process) {
            return self.precedence();
        }
        let channel = self.model.outline.channels[step.port.as_ref()?.channel()].name[..].into();
        Some(Obstacle::UncommittedPartner { channel })
    }

    fn precedence(&self) -> Option<Obstacle> {
        (!self.committed.is_empty()).then(|| Obstacle::Committed { processes: self.names(self.committed.iter()) })
    }

    fn bare_conjunct(&self, conjunct: &Expr) -> Obstacle {
        self.wrong_tokens(conjunct).unwrap_or_else(|| self.guard(self.model.display(conjunct).to_string(), conjunct))
    }

    fn wrong_tokens(&self, conjunct: &Expr) -> Option<Obstacle> {
        let Expr::Binary(op @ (BinaryOp::Ge | BinaryOp::Lt), held, needs) = conjunct else { return None };
        let [has, needs] = [held, needs].map(|side| self.semantics.evaluate(side, self.state).ok());
        let (place, has, needs) = (self.model.counter_name(held)?.into(), has?, needs?);
        Some(match op {
            BinaryOp::Ge => Obstacle::Tokens { place, has, needs },
            _ => Obstacle::Surplus { place, has, allows: needs.saturating_sub(1) },
        })
    }

    fn guard(&self, text: String, conjunct: &Expr) -> Obstacle {
        let mut read = Vec::new();
        conjunct.walk(&mut |part| match part {
            Expr::Var(variable) => read.push(self.slots.of_element(*variable, 0)),
            Expr::Element(array, index) if self.semantics.evaluate(part, self.state).is_ok() => {
                let index = self.semantics.evaluate(index, self.state);
                read.extend(index.map(|index| self.slots.of_element(*array, index as usize)));
            }
            _ => {}
        });
        read.sort_unstable();
        read.dedup();
        Obstacle::Guard { conjunct: text, values: self.slots.values(read, self.state) }
    }

    fn is_false(&self, conjunct: &Expr) -> bool {
        self.semantics.evaluate(conjunct, self.state) == Ok(0)
    }

    fn location(&self, process: ProcessId) -> u32 {
        self.semantics.values(self.state, self.model.processes[process].location)[0] as u32
    }

    fn names<'p>(&self, processes: impl Iterator<Item = &'p ProcessId>) -> Vec<Name> {
        processes.take(LISTED_PROCESSES).map(|&process| self.model.processes[process].name[..].into()).collect()
    }
}
