//! CTL over maximal paths, by labelling a space with the sets of its subformulas.
//!
//! An until is a constrained saturation. Only a path that never ends takes a greatest fixpoint, which goes step by step.
//! The outermost operators are asked about the initial state alone, and so can often stop early.

use foldhash::HashMap;
use spelunk_ir::IdVec;
use spelunk_logic::ctl::{Ctl, Node, NodeId, NormalForm, TRUE, Term, Until};
use spelunk_logic::{AtomId, Temporal};
use spelunk_runtime::Cutoff;
use spelunk_trace::Run;

use crate::engine::Engine;
use crate::paths::Path;
use crate::space::{Space, States};
use crate::term::{Connective, TermId};

struct Labelling<'s, 'a> {
    space: &'s mut Space<'a>,
    formula: &'s NormalForm,
    atoms: IdVec<AtomId, TermId>,
    known: HashMap<NodeId, States>,
}

impl<'a> Space<'a> {
    /// Whether the initial state satisfies `claim`.
    pub fn satisfies(&mut self, claim: &Temporal<Ctl>) -> Result<Option<bool>, Cutoff> {
        let mut formula = NormalForm::default();
        let root = formula.add(&claim.formula);
        self.labelling(claim, &formula)?.map(|mut labelling| labelling.holds_at_start(root)).transpose()
    }

    /// The run that shows why `claim` has the value `holds`, if that [is about one path](Ctl::is_about_one_path).
    pub fn witness(&mut self, claim: &Temporal<Ctl>, holds: bool) -> Result<Option<Run>, Cutoff> {
        let (mut formula, mut path) = (NormalForm::keeping_paths(), self.start());
        let root = formula.add(&claim.formula).is(holds);
        let Some(mut labelling) = self.labelling(claim, &formula)? else { return Ok(None) };
        labelling.show(root, &mut path)?;
        self.run_along(&path).map(Some)
    }

    fn labelling<'s>(
        &'s mut self,
        claim: &Temporal<Ctl>,
        formula: &'s NormalForm,
    ) -> Result<Option<Labelling<'s, 'a>>, Cutoff> {
        let atoms = claim.atoms.iter().map(|atom| self.condition(&atom.expr)).collect::<Result<Option<_>, _>>()?;
        Ok(atoms.map(|atoms| Labelling { space: self, formula, atoms, known: HashMap::default() }))
    }
}

impl Labelling<'_, '_> {
    fn holds_at_start(&mut self, term: Term) -> Result<bool, Cutoff> {
        let initial = self.space.initial()?;
        Ok(!self.among(term, &initial)?.is_empty())
    }

    /// Those of `states` that satisfy `term`. Each operand of a conjunction is asked only about what is left.
    fn among(&mut self, term: Term, states: &States) -> Result<States, Cutoff> {
        if states.is_empty() {
            return Ok(states.clone());
        } else if self.formula.is_plain(term) {
            let condition = self.condition(term);
            return self.space.filter(condition, states);
        }
        let holding = match self.formula[term] {
            Node::Atom(_) => unreachable!("an atom is plain"),
            Node::And(ref operands) => {
                operands.iter().try_fold(states.clone(), |left, &next| self.among(next, &left))?
            }
            Node::Next(operand) => {
                let candidates = self.successors_of(states)?;
                let targets = self.among(operand, &candidates)?;
                self.space.predecessors(states, &targets)?
            }
            Node::Until(until) => self.until_among(term.node, until, states)?,
        };
        if term.holds { Ok(holding) } else { self.space.apply(Engine::difference, states, &holding) }
    }

    /// A superset of the successors. It is worth being exact only near the start, where the sets are tiny.
    fn successors_of(&mut self, states: &States) -> Result<States, Cutoff> {
        if *states == self.space.initial()? { self.space.successors(states) } else { Ok(self.space.all()) }
    }

    fn until_among(&mut self, id: NodeId, until: Until, states: &States) -> Result<States, Cutoff> {
        if !self.known.contains_key(&id) && *states == self.space.initial()? {
            let holds = self.until_at_start(until, states)?;
            return if holds { Ok(states.clone()) } else { self.space.apply(Engine::difference, states, states) };
        }
        let all = self.until(id, until)?;
        self.space.apply(Engine::intersection, &all, states)
    }

    fn until_at_start(&mut self, Until { through, goal, is_weak }: Until, initial: &States) -> Result<bool, Cutoff> {
        if through == TRUE {
            return Ok(is_weak || !self.everywhere(goal)?.is_empty());
        } else if self.among(through, initial)?.is_empty() {
            return Ok(!self.among(goal, initial)?.is_empty());
        }
        let start = self.space.engine.initial();
        let (through, finite) = self.finite_paths(Until { through, goal, is_weak })?;
        if self.space.contains(&finite, &start) || !is_weak {
            return Ok(self.space.contains(&finite, &start));
        }
        let rest = self.space.apply(Engine::difference, &through, &finite)?;
        let endless = self.space.endless_paths(&rest, |space, left| !space.contains(left, &start))?;
        Ok(self.space.contains(&endless, &start))
    }

    fn until(&mut self, id: NodeId, until: Until) -> Result<States, Cutoff> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let (through, mut all) = self.finite_paths(until)?;
        if until.is_weak {
            let rest = self.space.apply(Engine::difference, &through, &all)?;
            let endless = self.space.endless_paths(&rest, |_, _| false)?;
            all = self.space.apply(Engine::union, &all, &endless)?;
        }
        self.known.insert(id, all.clone());
        Ok(all)
    }

    /// The states that a path may pass, and those from which one gets to where it may end.
    fn finite_paths(&mut self, until: Until) -> Result<(States, States), Cutoff> {
        let ends = self.ends(until)?;
        if ends.is_empty() && !until.is_weak {
            return Ok((ends.clone(), ends));
        }
        let through = self.everywhere(until.through)?;
        let within = self.space.apply(Engine::union, &through, &ends)?;
        Ok((through, self.space.apply(Engine::backward_closure, &within, &ends)?))
    }

    /// The goal, and for a weak until also the deadlocks on the way.
    fn ends(&mut self, Until { through, goal, is_weak }: Until) -> Result<States, Cutoff> {
        let goal = self.everywhere(goal)?;
        if !is_weak {
            return Ok(goal);
        }
        let deadlocks = self.space.deadlocks()?;
        let stops = self.among(through, &deadlocks)?;
        self.space.apply(Engine::union, &goal, &stops)
    }

    fn everywhere(&mut self, term: Term) -> Result<States, Cutoff> {
        self.among(term, &self.space.all())
    }

    fn condition(&mut self, term: Term) -> TermId {
        let condition = match self.formula[term] {
            Node::Atom(atom) => self.atoms[atom],
            Node::And(ref operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&operand| self.condition(operand)));
                self.space.engine.terms.chain(Connective::And, operands)
            }
            Node::Next(_) | Node::Until(_) => unreachable!("the term is plain"),
        };
        if term.holds { condition } else { self.space.engine.terms.not(condition) }
    }

    /// Extends `path`, in whose last state `term` holds, as far as one path can show why.
    fn show(&mut self, term: Term, path: &mut Path) -> Result<(), Cutoff> {
        if self.formula.is_plain(term) {
            return Ok(());
        }
        match (&self.formula[term], term.holds) {
            (Node::And(operands), _) => {
                let (here, length) = (self.space.singleton(path.last())?, path.states.len());
                for operand in operands.iter().map(|operand| operand.is(term.holds)) {
                    let is_open = path.states.len() == length && path.loop_from.is_none();
                    if is_open && !self.among(operand, &here)?.is_empty() {
                        self.show(operand, path)?;
                    }
                }
                Ok(())
            }
            (&Node::Next(operand), true) => {
                let targets = self.everywhere(operand)?;
                path.states.extend(self.space.next_among(path, &targets)?);
                self.show(operand, path)
            }
            (&Node::Until(until), true) => self.show_until(term.node, until, path),
            _ => Ok(()),
        }
    }

    fn show_until(&mut self, id: NodeId, until: Until, path: &mut Path) -> Result<(), Cutoff> {
        let (through, finite) = self.finite_paths(Until { is_weak: false, ..until })?;
        if self.space.contains(&finite, path.last()) {
            let goal = self.everywhere(until.goal)?;
            self.space.extend(path, &through, &goal)?;
            return self.show(until.goal, path);
        }
        // No state that the path can get to has a way to the goal, so each lies in `through` and can go on there.
        let lasting = self.until(id, until)?;
        self.space.close(path, &lasting)
    }
}
