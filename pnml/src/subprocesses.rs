//! WoPeD's subprocesses: a page with the id of a transition holds the net that stands for it.
//!
//! The inner net declares the places around the transition again. It takes the place of the transition, which would
//! otherwise be a way past it.

use foldhash::HashSet;
use spelunk_ir::IdVec;
use spelunk_petri::{Net, PlaceId, TransitionId};

use crate::error::excerpt;
use crate::graph::Nodes;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(crate) struct Subprocesses {
    /// Those being read, outermost first.
    open: Vec<Subprocess>,
    closed: Vec<Subprocess>,
}

struct Subprocess {
    transition: String,
    line: u32,
    /// The places of outer nets that it declares again.
    border: Vec<PlaceId>,
    /// One that nobody has drawn yet leaves its transition as it is.
    has_steps: bool,
}

impl Subprocesses {
    pub fn exist(&self) -> bool {
        !self.closed.is_empty()
    }

    pub fn enter(&mut self, transition: &str, line: u32) {
        self.open.push(Subprocess { transition: transition.into(), line, border: Vec::new(), has_steps: false });
    }

    pub fn leave(&mut self) {
        self.closed.extend(self.open.pop());
    }

    /// Notes that `place` is declared again. Says whether a subprocess is being read, which alone may do that.
    pub fn borrows(&mut self, place: PlaceId) -> bool {
        self.open.last_mut().map(|current| current.border.push(place)).is_some()
    }

    pub fn add_transition(&mut self) {
        self.open.last_mut().into_iter().for_each(|current| current.has_steps = true);
    }

    /// Removes the transitions that subprocesses stand for. Afterwards `nodes` no longer knows the transitions.
    pub fn substitute(&self, net: &mut Net, nodes: &Nodes) -> Result<(), Error> {
        let mut replaced = HashSet::default();
        for subprocess in &self.closed {
            let blame = |kind: ErrorKind| kind.at(subprocess.line).within("page", &subprocess.transition);
            let unknown = || ErrorKind::Missing("the transition that this subprocess stands for".into());
            let transition = nodes.transition(&subprocess.transition).ok_or_else(|| blame(unknown()))?;
            let around: HashSet<PlaceId> = net.transitions[transition].arcs().map(|(_, arc)| arc.place).collect();
            if let Some(&stranger) = subprocess.border.iter().find(|place| !around.contains(place)) {
                let id = excerpt(&net.places[stranger].id);
                let problem = format!("it declares the place {id:?} again, which has no arc with its transition");
                return Err(blame(ErrorKind::IllFormed(problem)));
            }
            replaced.extend(subprocess.has_steps.then_some(transition));
        }
        if !replaced.is_empty() {
            remove(net, &replaced);
        }
        Ok(())
    }
}

fn remove(net: &mut Net, gone: &HashSet<TransitionId>) {
    let old = std::mem::take(&mut net.transitions);
    let keep =
        |(id, transition): (_, &_)| (!gone.contains(&id)).then(|| net.transitions.push(Clone::clone(transition)));
    let renumbered: IdVec<TransitionId, Option<TransitionId>> = old.entries().map(keep).collect();
    for side in net.priorities.iter_mut().flat_map(|priority| [&mut priority.higher, &mut priority.lower]) {
        *side = side.iter().filter_map(|&transition| renumbered[transition]).collect();
    }
}
