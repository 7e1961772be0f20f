//! Which moves are made together. Pairing and `system sync` multiply, so the steps are listed and held against the
//! limits before any command is built.

use foldhash::HashMap;
use spelunk_ir::{Diagnostic, Id, MoveId};

use super::moves::Move;
use crate::limits;
use crate::symbols::{ChannelId, Symbols};
use crate::syntax::ast::{File, Message, Span};
use crate::types::Type;

/// What becomes one command.
pub enum Step {
    /// A move without `sync`, or one on a buffered channel.
    Alone(MoveId),
    /// The sender, then the receiver.
    Rendezvous([MoveId; 2]),
    /// One move of every process.
    Lockstep(Vec<MoveId>),
}

impl Step {
    pub fn moves(&self) -> &[MoveId] {
        match self {
            Self::Alone(only) => std::slice::from_ref(only),
            Self::Rendezvous(pair) => pair,
            Self::Lockstep(all) => all,
        }
    }
}

/// The steps of a system with so many `committed` locations and `processes`, in the order of its `moves`.
pub fn steps(
    moves: &[Move],
    file: &File,
    symbols: &Symbols,
    committed: usize,
    processes: usize,
) -> Result<Vec<Step>, Diagnostic> {
    let mut planner = Planner { moves, symbols, committed, steps: Vec::new(), bytes: 0 };
    if file.system.synchronous {
        planner.lockstep(processes, &file.system.span)?;
    } else {
        planner.interleaving()?;
    }
    Ok(planner.steps)
}

/// About how many bytes of text a location test, a move or the copying of a buffer cell stands for.
const IMPLIED_BYTES: usize = 32;

struct Planner<'a> {
    /// In the order of their processes.
    moves: &'a [Move<'a>],
    symbols: &'a Symbols,
    /// How many locations the commit condition tests.
    committed: usize,
    steps: Vec<Step>,
    bytes: usize,
}

impl<'a> Planner<'a> {
    fn numbered(&self) -> impl Iterator<Item = (MoveId, &'a Move<'a>)> + use<'a> {
        (0..).map(MoveId).zip(self.moves)
    }

    fn interleaving(&mut self) -> Result<(), Diagnostic> {
        let mut receivers: HashMap<_, Vec<MoveId>> = HashMap::default();
        for (id, it) in self.numbered() {
            if let Some((channel, Message::Receive(_))) = self.rendezvous(it) {
                receivers.entry(channel).or_default().push(id);
            }
        }
        for (id, it) in self.numbered() {
            let span = &it.transition.span;
            match self.rendezvous(it) {
                None => self.add(Step::Alone(id), span, "the transitions")?,
                Some((channel, Message::Send(_))) => {
                    for &receiver in self.of_others(receivers.get(&channel).map_or(&[], |all| all), it) {
                        self.add(Step::Rendezvous([id, receiver]), span, "the pairs of senders and receivers")?;
                    }
                }
                Some((_, Message::Receive(_))) => {}
            }
        }
        Ok(())
    }

    fn rendezvous(&self, it: &'a Move<'a>) -> Option<((ChannelId, usize), &'a Message<'a>)> {
        let (sync, channel) = (it.transition.sync.as_ref()?, it.channel?);
        (self.symbols.channels[channel.0].capacity == 0).then_some((channel, &sync.message))
    }

    /// Those of `ids` that are not of the process of `it`.
    fn of_others<'i>(&self, ids: &'i [MoveId], it: &Move) -> impl Iterator<Item = &'i MoveId> + use<'i> {
        let process = |id: &MoveId| self.moves[id.index()].ir_process();
        let before = &ids[..ids.partition_point(|id| process(id) < it.ir_process())];
        before.iter().chain(&ids[ids.partition_point(|id| process(id) <= it.ir_process())..])
    }

    /// Counts through every choice of one move from each process, as an odometer does.
    fn lockstep(&mut self, count: usize, span: &Span) -> Result<(), Diagnostic> {
        let mut processes = vec![Vec::new(); count];
        self.numbered().for_each(|(id, it)| processes[it.ir_process().index()].push(id));
        if processes.is_empty() || processes.iter().any(Vec::is_empty) {
            return Ok(());
        }
        let mut choice = vec![0; processes.len()];
        loop {
            let step = Step::Lockstep(processes.iter().zip(&choice).map(|(moves, &chosen)| moves[chosen]).collect());
            self.add(step, span, "the combinations of one transition from each process")?;
            let Some(wheel) = (0..choice.len()).rfind(|&it| choice[it] + 1 < processes[it].len()) else {
                return Ok(());
            };
            choice[wheel] += 1;
            choice[wheel + 1..].fill(0);
        }
    }

    fn add(&mut self, step: Step, span: &Span, what: &str) -> Result<(), Diagnostic> {
        let own: usize = step.moves().iter().map(|id| self.bytes_of(&self.moves[id.index()])).sum();
        self.bytes += IMPLIED_BYTES * self.committed + own;
        self.steps.push(step);
        let limit = if self.steps.len() > limits::COMMANDS {
            format!("{} commands", limits::COMMANDS)
        } else if self.bytes > limits::EXPANDED_BYTES {
            format!("{} MiB when written out", limits::EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(span.clone(), format!("{what} take the model past the limit of {limit}")))
    }

    fn bytes_of(&self, it: &Move) -> usize {
        let receive = it.transition.sync.iter().filter(|sync| matches!(sync.message, Message::Receive(_)));
        let channels = receive.map(|sync| &self.symbols.channels[self.symbols.channel(&sync.channel)]);
        let cells: usize = channels.map(|it| it.capacity * it.types.iter().map(Type::cells).sum::<usize>()).sum();
        it.name_bytes + it.from.text.len() + it.transition.span.len() + IMPLIED_BYTES * (2 + cells)
    }
}
