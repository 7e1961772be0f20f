//! How new a marking is, as in best-first width search (Lipovetzky and Geffner, 2017).
//!
//! A fact is a place with its number of tokens. A marking has novelty 1 if it is the first, among those as far from the
//! goal, to have some fact, and 2 if it is the first to have some pair. There are few such markings, and they lead across
//! the plateaus on which the distance says nothing. Only facts that the last step has raised are looked at.

use spelunk_base::mix;
use spelunk_ir::CommandId;

use crate::stepper::Stepper;

/// With more marked places than this, pairs cost too much.
const MOST_PARTNERS: usize = 256;
/// The table has about so many bits for each marking, and at most 2^`MOST_BITS`.
const BITS_PER_STATE: usize = 64;
const MOST_BITS: u32 = 27;

pub(super) struct Novelty {
    /// The greatest novelty that is told from none.
    width: u8,
    /// A bit for each hash of what has been seen.
    seen: Vec<u64>,
    /// The marked places of the marking whose successors are judged.
    marked: Vec<usize>,
}

impl Novelty {
    /// One for a search of so many `states`.
    pub fn new(width: u8, states: usize) -> Self {
        let bits = (BITS_PER_STATE * states).next_power_of_two().min(1 << MOST_BITS);
        Self { width, seen: vec![0; bits / 64], marked: Vec::new() }
    }

    /// The successors of the present marking come next.
    pub fn leave(&mut self, stepper: &mut Stepper<'_>) {
        self.marked.clear();
        if self.width > 1 {
            let tokens = &stepper.state().0;
            self.marked.extend((0..tokens.len()).filter(|&place| tokens[place] != 0).take(MOST_PARTNERS));
            stepper.charge(tokens.len() / 4);
        }
    }

    /// That of the present marking, which `command` has led to and which is at `distance` from the goal.
    pub fn of(&mut self, stepper: &mut Stepper<'_>, command: CommandId, distance: i128) -> u8 {
        let (tokens, mut novelty, mut work) = (&stepper.state().0, self.width + 1, 0);
        let fact = |place: usize| mix((place as u64) << 32 ^ tokens[place] as u64);
        let raised = stepper.additions(command).unwrap_or_default().iter().filter(|&&(_, adds)| adds > 0);
        let raised = raised.map(|&(place, _)| place as usize);
        for own in raised.clone().map(fact) {
            let key = own.wrapping_add(mix(!distance as u64));
            if insert(&mut self.seen, key) {
                novelty = 1;
            }
            let partners = self.marked.iter().copied().chain(raised.clone().filter(|_| self.width > 1));
            for partner in partners.filter(|&place| tokens[place] != 0) {
                if insert(&mut self.seen, key.wrapping_add(fact(partner))) {
                    novelty = novelty.min(2);
                }
            }
            work += 2 + self.marked.len();
        }
        stepper.charge(work);
        novelty
    }
}

/// Returns whether `key` seems new.
fn insert(seen: &mut [u64], key: u64) -> bool {
    let bit = mix(key) as usize & (64 * seen.len() - 1);
    let word = &mut seen[bit / 64];
    std::mem::replace(word, *word | 1 << (bit % 64)) >> (bit % 64) & 1 == 0
}
