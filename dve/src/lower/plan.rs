//! Which transitions move together. Pairing and `system sync` multiply, so the steps are listed and held against the
//! limits before any command is built.

use spelunk_ir::{Diagnostic, IdVec};

use crate::limits;
use crate::symbols::{ChannelId, ProcessId, Symbols};
use crate::syntax::ast::{File, Message, Name, Process, Span, Transition};

/// A transition in its process.
#[derive(Clone, Copy)]
pub struct Move<'a> {
    pub process: ProcessId,
    pub process_name: &'a str,
    /// The source location, also where the text omits it.
    pub from: &'a Name<'a>,
    pub transition: &'a Transition<'a>,
}

/// What becomes one command.
pub enum Step<'a> {
    /// A transition without `sync`, or one on a buffered channel.
    Alone(Move<'a>),
    /// The sender, then the receiver.
    Rendezvous([Move<'a>; 2]),
    /// One transition of every process.
    Lockstep(Vec<Move<'a>>),
}

impl<'a> Step<'a> {
    pub fn moves(&self) -> &[Move<'a>] {
        match self {
            Self::Alone(only) => std::slice::from_ref(only),
            Self::Rendezvous(pair) => pair,
            Self::Lockstep(all) => all,
        }
    }
}

pub fn moves<'a>(process: &'a Process<'a>, symbols: &Symbols) -> impl Iterator<Item = Move<'a>> + use<'a> {
    let id = symbols.process(&process.name);
    process.sourced().map(move |(from, transition)| Move {
        process: id,
        process_name: process.name.text,
        from,
        transition,
    })
}

/// The steps of the system, in the order of the text.
pub fn steps<'a>(file: &'a File<'a>, symbols: &'a Symbols) -> Result<Vec<Step<'a>>, Diagnostic> {
    let system = file.processes().filter(|process| symbols.property != Some(symbols.process(&process.name)));
    let processes: Vec<Vec<_>> = system.map(|process| moves(process, symbols).collect()).collect();
    let committed = file.processes().map(|process| process.committed.len()).sum();
    let mut plan = Plan { symbols, committed, steps: Vec::new(), bytes: 0 };
    if file.system.synchronous {
        plan.lockstep(&processes, &file.system.span)?;
    } else {
        plan.interleaving(&processes)?;
    }
    Ok(plan.steps)
}

/// About how many bytes of text a location test, a move or the copying of a buffer cell stands for.
const IMPLIED_BYTES: usize = 32;

struct Plan<'a> {
    symbols: &'a Symbols,
    /// How many locations the commit condition tests.
    committed: usize,
    steps: Vec<Step<'a>>,
    bytes: usize,
}

impl<'a> Plan<'a> {
    fn interleaving(&mut self, processes: &[Vec<Move<'a>>]) -> Result<(), Diagnostic> {
        let mut receivers: IdVec<ChannelId, Vec<Move>> = vec![Vec::new(); self.symbols.channels.len()].into();
        for &it in processes.iter().flatten() {
            if let Some((channel, Message::Receive(_))) = self.rendezvous(it) {
                receivers[channel].push(it);
            }
        }
        for &it in processes.iter().flatten() {
            let span = &it.transition.span;
            match self.rendezvous(it) {
                None => self.add(Step::Alone(it), span, "the transitions")?,
                Some((channel, Message::Send(_))) => {
                    for &receiver in of_others(&receivers[channel], it.process) {
                        self.add(Step::Rendezvous([it, receiver]), span, "the pairs of senders and receivers")?;
                    }
                }
                Some((_, Message::Receive(_))) => {}
            }
        }
        Ok(())
    }

    fn rendezvous(&self, it: Move<'a>) -> Option<(ChannelId, &'a Message<'a>)> {
        let sync = it.transition.sync.as_ref()?;
        let channel = self.symbols.channel(&sync.channel);
        (self.symbols.channels[channel].capacity == 0).then_some((channel, &sync.message))
    }

    /// Counts through every choice of one transition from each process, as an odometer does.
    fn lockstep(&mut self, processes: &[Vec<Move<'a>>], span: &Span) -> Result<(), Diagnostic> {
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

    fn add(&mut self, step: Step<'a>, span: &Span, what: &str) -> Result<(), Diagnostic> {
        self.bytes += IMPLIED_BYTES * self.committed + step.moves().iter().map(|it| self.bytes_of(it)).sum::<usize>();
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
        let cells: usize = channels.map(|channel| channel.capacity * channel.types.len()).sum();
        it.process_name.len() + it.from.text.len() + it.transition.span.len() + IMPLIED_BYTES * (2 + cells)
    }
}

/// The moves that are not of `process`, among moves in the order of their processes.
fn of_others<'m, 'a>(moves: &'m [Move<'a>], process: ProcessId) -> impl Iterator<Item = &'m Move<'a>> {
    let before = &moves[..moves.partition_point(|it| it.process < process)];
    before.iter().chain(&moves[moves.partition_point(|it| it.process <= process)..])
}
