//! The transitions whose needs a marking meets, kept up to date while tokens move.

use spelunk_ir::{Id, IdVec};

#[derive(Clone)]
pub(crate) struct Enabled<T> {
    members: Vec<T>,
    /// For each transition, the number of places that lack tokens for it.
    lacking: IdVec<T, u32>,
    /// For each member, its position among them.
    positions: IdVec<T, u32>,
}

impl<T: Id> Enabled<T> {
    pub fn new(lacking: IdVec<T, u32>) -> Self {
        let mut enabled = Self { members: Vec::new(), positions: vec![0; lacking.len()].into(), lacking };
        enabled.lacking.ids().for_each(|transition| enabled.admit_if_ready(transition));
        enabled
    }

    /// In no particular order.
    pub fn members(&self) -> &[T] {
        &self.members
    }

    /// Notes that one more place has enough for `transition`.
    pub fn supply(&mut self, transition: T) {
        self.lacking[transition] -= 1;
        self.admit_if_ready(transition);
    }

    /// Notes that one more place has too little for `transition`.
    pub fn deprive(&mut self, transition: T) {
        if self.lacking[transition] == 0 {
            let position = self.positions[transition];
            self.positions[self.members[self.members.len() - 1]] = position;
            self.members.swap_remove(position as usize);
        }
        self.lacking[transition] += 1;
    }

    fn admit_if_ready(&mut self, transition: T) {
        if self.lacking[transition] == 0 {
            self.positions[transition] = self.members.len() as u32;
            self.members.push(transition);
        }
    }
}
