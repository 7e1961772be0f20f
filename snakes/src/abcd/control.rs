//! Control flow, as in the Petri box calculus (Best, Devillers and Koutny, 2001).
//!
//! A process has entry and exit places. An operator fuses places, with a new one for each pair, and adds no transition.

use super::syntax::Operator;
use crate::net::TransitionId;

/// The most arcs that fusing may make in all.
pub const MOST_ARCS: usize = 4 << 20;

/// A place, as the transitions that take a token from it and those that give one. They may repeat.
#[derive(Clone, Default)]
pub struct Control {
    pub takers: Vec<TransitionId>,
    pub givers: Vec<TransitionId>,
}

pub struct Interface {
    pub entries: Vec<Control>,
    pub exits: Vec<Control>,
}

/// The places that no operator can reach any more.
#[derive(Default)]
pub struct Composer {
    pub internal: Vec<Control>,
    arcs: usize,
}

impl Interface {
    /// That of one transition, or of none.
    pub fn of(transition: Option<TransitionId>) -> Self {
        let own = Vec::from_iter(transition);
        Self {
            entries: vec![Control { takers: own.clone(), givers: Vec::new() }],
            exits: vec![Control { takers: Vec::new(), givers: own }],
        }
    }
}

impl Composer {
    /// There is no result past [`MOST_ARCS`].
    pub fn compose(&mut self, operator: Operator, mut left: Interface, right: Interface) -> Option<Interface> {
        Some(match operator {
            Operator::Parallel => {
                left.entries.extend(right.entries);
                left.exits.extend(right.exits);
                left
            }
            Operator::Choice => Interface {
                entries: self.fuse(left.entries, &right.entries)?,
                exits: self.fuse(left.exits, &right.exits)?,
            },
            Operator::Sequence => {
                let between = self.fuse(left.exits, &right.entries)?;
                self.internal.extend(between);
                Interface { entries: left.entries, exits: right.exits }
            }
            Operator::Loop => {
                let body = self.fuse(left.entries, &left.exits)?;
                Interface { entries: self.fuse(body, &right.entries)?, exits: right.exits }
            }
        })
    }

    fn fuse(&mut self, left: Vec<Control>, right: &[Control]) -> Option<Vec<Control>> {
        let size = |place: &Control| 1 + place.takers.len() + place.givers.len();
        let mut fused = Vec::new();
        for one in left {
            // The last copy is the place itself, so that a long choice takes linear time.
            self.arcs += size(&one) * (right.len() - 1) + right.iter().map(size).sum::<usize>();
            if self.arcs > MOST_ARCS {
                return None;
            }
            for (mut place, other) in std::iter::repeat_n(one, right.len()).zip(right) {
                place.takers.extend(&other.takers);
                place.givers.extend(&other.givers);
                fused.push(place);
            }
        }
        Some(fused)
    }
}
