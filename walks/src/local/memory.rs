//! The states that have been seen, exactly, and what is known about each.
//!
//! A state is kept as the bits in which it differs from the initial one. A bit of a cell gets its position when it first
//! differs, after all the others. So no width is guessed, no stored state is encoded again, and what never moves takes
//! no room. The stepper's fingerprint only says where to look.

use spelunk_ir::{CommandId, Id, IdVec, define_id};
use spelunk_logic::ctl::NodeId;

use crate::stepper::Stepper;

define_id! {
    /// A state in the [`Memory`].
    pub(super) StateId
}

/// What is known about a node in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    /// No value, but the number of the latest visit, or zero.
    Open(u64),
    Fails,
    /// With the first step of a path that shows it, if that needs one.
    Holds(Option<CommandId>),
}

/// The present state as bits.
struct Packer {
    /// The values that `words` stands for.
    values: Vec<i64>,
    words: Vec<u64>,
    /// For each cell, the positions of its bits, from the lowest.
    positions: Vec<Vec<u32>>,
    width: u32,
    /// The commands that have been taken or taken back since, or `None` if any cell may have changed.
    moves: Option<Vec<CommandId>>,
}

pub(super) struct Memory {
    packer: Packer,
    /// The states one after the other, each without the zeros at its end.
    words: Vec<u64>,
    starts: Vec<usize>,
    /// Open addressing. A slot has 32 bits of hash above an id plus one.
    slots: Vec<u64>,
    marks: IdVec<NodeId, Vec<u64>>,
    /// How many marks are values.
    values: usize,
}

const FEWEST_SLOTS: usize = 256;

impl Mark {
    pub fn value(self) -> Option<bool> {
        match self {
            Self::Open(_) => None,
            Self::Fails => Some(false),
            Self::Holds(_) => Some(true),
        }
    }

    fn encode(self) -> u64 {
        match self {
            Self::Open(visit) => visit << 2,
            Self::Fails => 1,
            Self::Holds(None) => 2,
            Self::Holds(Some(command)) => u64::from(command.0) << 2 | 3,
        }
    }

    fn decode(word: u64) -> Self {
        match word & 3 {
            0 => Self::Open(word >> 2),
            1 => Self::Fails,
            2 => Self::Holds(None),
            _ => Self::Holds(Some(CommandId((word >> 2) as u32))),
        }
    }
}

impl Packer {
    fn pack(&mut self, stepper: &Stepper<'_>) -> &[u64] {
        let (mut moves, state) = (self.moves.take(), &stepper.state().0);
        match &moves {
            Some(moves) if moves.iter().all(|&command| stepper.additions(command).is_some()) => {
                let changes = moves.iter().flat_map(|&command| stepper.additions(command).unwrap_or_default());
                changes.for_each(|&(cell, _)| self.set(cell as usize, state[cell as usize]));
            }
            _ => state.iter().enumerate().for_each(|(cell, &value)| self.set(cell, value)),
        }
        moves.get_or_insert_default().clear();
        self.moves = moves;
        &self.words[..self.words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
    }

    #[inline]
    fn set(&mut self, cell: usize, value: i64) {
        let mut flips = (std::mem::replace(&mut self.values[cell], value) ^ value) as u64;
        while flips != 0 {
            let (bit, positions) = (flips.trailing_zeros() as usize, &mut self.positions[cell]);
            while positions.len() <= bit {
                positions.push(self.width);
                self.width += 1;
                self.words.resize(self.width.div_ceil(64) as usize, 0);
            }
            self.words[positions[bit] as usize / 64] ^= 1 << (positions[bit] % 64);
            flips &= flips - 1;
        }
    }
}

impl Memory {
    pub fn new(stepper: &Stepper<'_>, nodes: usize) -> Self {
        let values = stepper.state().0.clone();
        let packer =
            Packer { positions: vec![Vec::new(); values.len()], values, words: Vec::new(), width: 0, moves: None };
        let (slots, marks) = (vec![0; FEWEST_SLOTS], vec![Vec::new(); nodes].into());
        Self { packer, words: Vec::new(), starts: vec![0], slots, marks, values: 0 }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// What it has, and what the next doubling of its slots will need.
    pub fn bytes(&self) -> usize {
        let marks = self.marks.iter().map(Vec::capacity).sum::<usize>();
        8 * (self.words.capacity() + self.starts.capacity() + 3 * self.slots.len() + marks)
    }

    /// Hears that the stepper has taken `command`, or has taken it back.
    pub fn note(&mut self, command: CommandId) {
        match &mut self.packer.moves {
            Some(moves) if moves.len() <= self.packer.values.len() / 4 => moves.push(command),
            moves => *moves = None,
        }
    }

    /// The id of the stepper's state, and whether that is new.
    pub fn intern(&mut self, stepper: &mut Stepper<'_>) -> (StateId, bool) {
        let (hash, next) = (hash(stepper.fingerprint()), StateId::new(self.len()));
        let packed = self.packer.pack(stepper);
        stepper.charge(50 + 2 * packed.len());
        let is_same = |id: &StateId| self.words[self.starts[id.index()]..self.starts[id.index() + 1]] == *packed;
        if let Some(id) = candidates(&self.slots, hash).find(is_same) {
            return (id, false);
        }
        self.words.extend_from_slice(packed);
        self.starts.push(self.words.len());
        if 2 * self.starts.len() > self.slots.len() {
            self.refill(2 * self.slots.len(), Some);
        }
        place(&mut self.slots, hash, next);
        (next, true)
    }

    /// Most likely the state with `fingerprint`. This is good for a heuristic only.
    pub fn guess(&self, fingerprint: u64) -> Option<StateId> {
        candidates(&self.slots, hash(fingerprint)).next()
    }

    pub fn mark(&self, node: NodeId, state: StateId) -> Mark {
        Mark::decode(self.marks[node].get(state.index()).copied().unwrap_or(0))
    }

    /// Whether `node` has a mark in any state.
    pub fn knows(&self, node: NodeId) -> bool {
        !self.marks[node].is_empty()
    }

    /// The first value stays, so that the steps of the marks never lead in a circle that is no witness.
    pub fn set(&mut self, node: NodeId, state: StateId, mark: Mark) {
        let marks = &mut self.marks[node];
        if marks.len() <= state.index() {
            marks.resize(state.index() + 1, 0);
        }
        if Mark::decode(marks[state.index()]).value().is_none() {
            marks[state.index()] = mark.encode();
            self.values += usize::from(mark.value().is_some());
        }
    }

    /// Whether most states are surely without any value.
    pub fn is_mostly_idle(&self) -> bool {
        self.len() > 3 * self.values
    }

    /// Forgets the states in which no node has a value, or all. The others get new ids.
    pub fn forget(&mut self, keeps_values: bool) {
        let mut is_kept = vec![false; self.len()];
        for marks in self.marks.iter_mut() {
            marks.iter().zip(&mut is_kept).for_each(|(&mark, kept)| *kept |= keeps_values && mark & 3 != 0);
        }
        for marks in self.marks.iter_mut() {
            let mut is_kept = is_kept.iter();
            marks.retain(|_| is_kept.next() == Some(&true));
        }
        let (mut ids, mut kept, mut start) = (vec![None; is_kept.len()], 0, 0);
        for (id, is_kept) in is_kept.into_iter().enumerate() {
            let old = std::mem::replace(&mut start, self.starts[id + 1])..start;
            if is_kept {
                self.starts[kept + 1] = self.starts[kept] + old.len();
                self.words.copy_within(old, self.starts[kept]);
                ids[id] = Some(StateId::new(kept));
                kept += 1;
            }
        }
        self.starts.truncate(kept + 1);
        self.words.truncate(self.starts[kept]);
        self.refill((4 * kept).next_power_of_two().max(FEWEST_SLOTS), |id| ids[id.index()]);
        if !keeps_values {
            (self.words, self.starts, self.values) = (Vec::new(), vec![0], 0);
            self.marks.fill(Vec::new());
        }
    }

    fn refill(&mut self, slots: usize, rename: impl Fn(StateId) -> Option<StateId>) {
        for slot in std::mem::replace(&mut self.slots, vec![0; slots]).into_iter().filter(|&slot| slot != 0) {
            rename(StateId(slot as u32 - 1)).into_iter().for_each(|id| place(&mut self.slots, slot >> 32, id));
        }
    }
}

fn hash(fingerprint: u64) -> u64 {
    (fingerprint ^ fingerprint >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
}

fn probes(slots: usize, hash: u64) -> impl Iterator<Item = usize> {
    (((hash * slots as u64) >> 32) as usize..).map(move |index| index & (slots - 1))
}

fn candidates(slots: &[u64], hash: u64) -> impl Iterator<Item = StateId> {
    let run = probes(slots.len(), hash).map(|index| slots[index]).take_while(|&slot| slot != 0);
    run.filter(move |slot| slot >> 32 == hash).map(|slot| StateId(slot as u32 - 1))
}

fn place(slots: &mut [u64], hash: u64, id: StateId) {
    let free = probes(slots.len(), hash).find(|&index| slots[index] == 0).expect("half of the slots are free");
    slots[free] = hash << 32 | u64::from(id.0 + 1);
}
