//! The random choices of walks: how long each is, and which commands it likes.
//!
//! A uniform walk stays in the middle of a state space, where all processes are about equally far. So each episode draws
//! a bias, as in swarm testing (Groce et al., 2012). Lengths double with half the chance, so that each gets the same time.

use fastrand::Rng;
use spelunk_ir::{CommandId, Id, IdVec, Model};

use super::Stepper;
use crate::Limits;

const SHORTEST: usize = 32;
/// What a step may take in a hunt's tables, with those of the states beside it.
const BYTES_PER_STEP: usize = 1 << 12;
const LONGEST: usize = 1 << 22;

pub(crate) struct Chooser {
    pub dice: Rng,
    bias: Bias,
    /// The last command is repeated, while it can be, but for one time in so many.
    persistence: u32,
    salt: u64,
    firings: IdVec<CommandId, u32>,
    steps: u64,
    most_steps: u64,
    longest: usize,
}

#[derive(Clone, Copy)]
enum Bias {
    Uniform,
    /// What was enabled last, which follows one token or process.
    Newest,
    /// The first of so many candidates in an order that is drawn for the episode.
    Ranked(usize),
    /// The one of so many candidates that has been fired least.
    Rarest(usize),
    /// The next in the model's order, round and round. Like processes, or the bindings of one transition, then keep pace.
    Sweep,
}

impl Chooser {
    /// All episodes together take no more steps than a search may have states.
    pub fn new(model: &Model, limits: &Limits<'_>) -> Self {
        let dice = Rng::with_seed(limits.seed);
        let (firings, most_steps) = (vec![0; model.commands.len()].into(), limits.max_states);
        let longest = (limits.budget.limit() / BYTES_PER_STEP).clamp(SHORTEST, LONGEST);
        Self { dice, bias: Bias::Uniform, persistence: 1, salt: 0, firings, steps: 0, most_steps, longest }
    }

    /// Draws a bias, and returns a length. No episode is much longer than all before it.
    pub fn begin_episode(&mut self) -> Option<usize> {
        let left = self.most_steps.checked_sub(self.steps).filter(|&left| left > 0)?;
        self.steps += 1;
        self.change_bias();
        let drawn = (SHORTEST as u64) << self.dice.u32(..).trailing_zeros();
        Some(drawn.min(self.steps + 4 * SHORTEST as u64).min(left).min(self.longest as u64) as usize)
    }

    pub fn change_bias(&mut self) {
        use Bias::*;
        let biases = [Uniform, Uniform, Newest, Newest, Ranked(2), Ranked(6), Ranked(32), Rarest(3), Rarest(16), Sweep];
        self.bias = biases[self.dice.usize(..biases.len())];
        self.persistence = [1, 1, 1, 4, 64, 1 << 16][self.dice.usize(..6)];
        self.salt = self.dice.u64(..);
    }

    /// From now on the same state gets the same choice, so a walk soon runs into a cycle.
    pub fn settle_down(&mut self) {
        (self.bias, self.persistence, self.salt) = (Bias::Ranked(usize::MAX), 1, self.dice.u64(..));
    }

    pub fn count(&mut self, command: CommandId) {
        self.firings[command] = self.firings[command].saturating_add(1);
        self.steps += 1;
    }

    /// An enabled command, if there is one.
    pub fn pick(&mut self, stepper: &mut Stepper<'_>) -> Option<CommandId> {
        let repeated = self.repeated(stepper).filter(|&last| stepper.is_enabled(last));
        let (command, work) = match (repeated, self.bias) {
            (Some(_), _) => (repeated, 0),
            (None, Bias::Sweep) => sweep(stepper),
            (None, _) => self.draw(stepper.enabled()),
        };
        stepper.charge(work);
        command
    }

    pub fn among(&mut self, candidates: &[CommandId], stepper: &mut Stepper<'_>) -> Option<CommandId> {
        self.repeated(stepper).filter(|last| candidates.contains(last)).or_else(|| self.draw(candidates).0)
    }

    fn repeated(&mut self, stepper: &Stepper<'_>) -> Option<CommandId> {
        stepper.path().last().copied().filter(|_| self.persistence > 1 && self.dice.u32(..self.persistence) > 0)
    }

    /// One of `candidates`, and the work that finding it took.
    fn draw(&mut self, candidates: &[CommandId]) -> (Option<CommandId>, usize) {
        let Self { dice, bias, salt, firings, .. } = self;
        let rank = |command: &CommandId| {
            (*salt ^ u64::from(command.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(*salt | 1)
        };
        let back = dice.u32(..).trailing_zeros() as usize / 3;
        let mut any = || dice.choice(candidates).copied();
        match *bias {
            Bias::Uniform | Bias::Sweep => (any(), 2),
            Bias::Newest => (candidates.iter().nth_back(back).copied().or_else(any), 2),
            Bias::Ranked(usize::MAX) => (candidates.iter().copied().min_by_key(rank), candidates.len()),
            Bias::Ranked(count) => ((0..count).filter_map(|_| any()).min_by_key(rank), count),
            Bias::Rarest(count) => ((0..count).filter_map(|_| any()).min_by_key(|&command| firings[command]), count),
        }
    }
}

/// The first enabled command after the last step, and the work that finding it took.
fn sweep(stepper: &Stepper<'_>) -> (Option<CommandId>, usize) {
    let (count, start) = (stepper.model().commands.len(), stepper.path().last().map_or(0, |last| last.index() + 1));
    let mut round = (start..count).chain(0..start).map(CommandId::new).enumerate();
    round
        .find(|&(_, command)| stepper.is_enabled(command))
        .map_or((None, count), |(work, command)| (Some(command), work))
}
