//! Which two tokens can lie in the net at once, from above: Kovalyov's concurrency relation, or h² of planning.
//!
//! It is the least relation that has the pairs of the initial marking and is closed under firing, where a transition
//! counts as enabled if it needs no pair outside the relation. The pair `(p, p)` stands for two tokens in `p`. Unlike
//! the state equation, it sees what a transition only reads.

use spelunk_base::bits::{self, BitMatrix};
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Firing, Id, IdVec, VarId};

use super::net::{Structure, leaves, needs};

/// The relation takes the square of this in bits.
pub const MAX_PLACES: usize = 1 << 14;

/// The relation so far. Its computation can be left and taken up again.
pub struct Pairs {
    together: BitMatrix,
    markable: Vec<u64>,
    bounds: IdVec<VarId, i64>,
    /// When each row last grew, and when each transition was last looked at, counted in such looks.
    grown: IdVec<VarId, u64>,
    seen: IdVec<CommandId, u64>,
    now: u64,
    last_growth: u64,
    pub may_fire: IdVec<CommandId, bool>,
}

impl Pairs {
    /// `bounds` are proved.
    pub fn new(net: &Structure, bounds: IdVec<VarId, i64>) -> Self {
        let (places, transitions) = (net.initial.len(), net.firings.len());
        let mut pairs = Self {
            together: BitMatrix::new(places),
            markable: vec![0; places.div_ceil(64)],
            bounds,
            grown: vec![1; places].into(),
            seen: vec![0; transitions].into(),
            now: 1,
            last_growth: 1,
            may_fire: vec![false; transitions].into(),
        };
        net.initial.entries().for_each(|(place, &tokens)| bits::assign(&mut pairs.markable, place.index(), tokens > 0));
        for place in bits::ones(&pairs.markable) {
            pairs.together.row_mut(place).copy_from_slice(&pairs.markable);
            bits::assign(pairs.together.row_mut(place), place, net.initial[VarId::new(place)] > 1);
        }
        pairs
    }

    /// Goes on until the relation is closed.
    pub fn close(&mut self, net: &Structure, meter: &Meter) -> Result<(), GaveUp> {
        while self.now < self.last_growth + net.firings.len() as u64 {
            self.now += 1;
            let id = CommandId::new((self.now % net.firings.len() as u64) as usize);
            let (firing, seen) = (&net.firings[id], std::mem::replace(&mut self.seen[id], self.now));
            let mut work = 10 + 3 * firing.transfer.changes.len();
            let news = needs(firing).map(|arc| self.grown[arc.variable]).max().unwrap_or(self.last_growth);
            if news >= seen
                && let Some(bystanders) = self.bystanders(firing, &mut work)
            {
                self.may_fire[id] = true;
                work += self.fire(firing, bystanders);
            }
            meter.spend(work)?;
        }
        Ok(())
    }

    /// The places that may hold a token which `firing` neither needs nor removes, if it may be enabled.
    fn bystanders(&self, firing: &Firing, work: &mut usize) -> Option<Vec<u64>> {
        let mut places = self.markable.clone();
        for change in needs(firing) {
            let place = change.variable.index();
            *work += places.len();
            let has_enough =
                change.needs <= if self.together.get(place, place) { self.bounds[change.variable] } else { 1 };
            (has_enough && bits::contains(&places, place)).then_some(())?;
            bits::intersect(&mut places, self.together.row(place));
        }
        let absent = firing
            .ceilings()
            .filter(|ceiling| ceiling.1 <= 1)
            .map(|ceiling| ceiling.0)
            .chain(firing.resets.iter().copied());
        absent.for_each(|place| bits::assign(&mut places, place.index(), false));
        Some(places)
    }

    /// Pairs the tokens that `firing` leaves with each other and with `others`, and returns the work done.
    fn fire(&mut self, firing: &Firing, mut others: Vec<u64>) -> usize {
        let mut work = 0;
        for (place, tokens) in leaves(firing) {
            let is_double = (tokens > 1 || bits::contains(&others, place.index())) && self.bounds[place] > 1;
            bits::assign(&mut others, place.index(), is_double);
            let fresh = others.iter().zip(self.together.row(place.index())).map(|(new, old)| new & !old);
            let fresh = Vec::from_iter(fresh);
            let mut has_grown = !bits::contains(&self.markable, place.index());
            for other in bits::ones(&fresh) {
                bits::assign(self.together.row_mut(other), place.index(), true);
                (self.grown[VarId::new(other)], has_grown) = (self.now, true);
                work += 5;
            }
            self.together.row_mut(place.index()).iter_mut().zip(fresh).for_each(|(word, new)| *word |= new);
            if has_grown {
                (self.grown[place], self.last_growth) = (self.now, self.now);
            }
            bits::assign(&mut self.markable, place.index(), true);
            bits::assign(&mut others, place.index(), true);
            work += 50 + 3 * others.len();
        }
        work
    }

    /// The most tokens in `place`, if the closed relation shows that they are fewer than two.
    pub fn bound(&self, place: VarId) -> Option<i64> {
        (!self.together.get(place.index(), place.index())).then(|| bits::contains(&self.markable, place.index()).into())
    }

    /// The pairs of different places that can each be marked, but never together.
    pub fn into_exclusions(mut self) -> BitMatrix {
        for place in bits::ones(&self.markable) {
            let row = self.together.row_mut(place);
            row.iter_mut().zip(&self.markable).for_each(|(word, markable)| *word = !*word & markable);
            bits::assign(row, place, false);
        }
        self.together
    }
}
