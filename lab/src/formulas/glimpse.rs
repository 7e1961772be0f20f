//! The start of a state space, and what that decides: three-valued model checking of a partial Kripke structure, after
//! Bruns and Godefroid (CAV 1999).
//!
//! A subformula gets two sets of markings: where it *must* hold and where it *may*, whatever lies beyond. A temporal
//! operator of LTL must hold if it does on all paths, and may if it does on some. That is exact on a single run, so
//! some random runs are tried as counterexamples too.

use fastrand::Rng;
use indexmap::IndexSet;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_logic::ctl::Quantifier;

use super::tree::{Formula, Net, Number, Path, Question};

/// Markings times the size of the net. It bounds time and memory on large nets.
const MOST_CELLS: usize = 1 << 24;
/// The most steps from one marking that are followed.
const MOST_STEPS: usize = 1000;
const RUNS: usize = 16;

type Markings = IndexSet<State, foldhash::fast::FixedState>;

pub struct Glimpse<'n> {
    net: &'n Net<'n>,
    semantics: Semantics<'n>,
    markings: Markings,
    /// Node `i` has marking `i`.
    graph: Graph,
    runs: Vec<Graph>,
}

/// Node 0 is the initial one.
#[derive(Default)]
struct Graph(Vec<Node>);

struct Node {
    marking: usize,
    targets: Vec<usize>,
    /// Whether it may have further steps.
    is_open: bool,
}

/// For each node.
type Set = Vec<bool>;

/// Evaluates formulas on one graph.
struct Judge<'g> {
    glimpse: &'g Glimpse<'g>,
    graph: &'g Graph,
}

impl<'n> Glimpse<'n> {
    /// A search that saw everything would decide everything. So of a small state space it sees a quarter.
    pub fn new(net: &'n Net<'n>, most: usize, seed: u64) -> Self {
        let semantics = Semantics::new(net.model);
        let size = 1 + semantics.initial().0.len() + net.model.commands.len();
        let most = most.min(MOST_CELLS / size).max(1);
        let (markings, graph) = match search(&semantics, most) {
            (all, graph) if graph.0.iter().all(|node| !node.is_open) => search(&semantics, all.len().div_ceil(4)),
            part => part,
        };
        let mut random = Rng::with_seed(seed);
        let runs = (0..RUNS).map(|_| graph.run(&mut random)).collect();
        Self { net, semantics, markings, graph, runs }
    }

    /// The most tokens that were seen in some places together.
    pub fn greatest(&self, places: &[usize]) -> i64 {
        self.markings.iter().map(|marking| self.tokens(places, marking)).max().unwrap_or(0)
    }

    /// The answer, if it is the same for every net that starts like this one. A bound never is.
    pub fn verdict(&self, question: &Question) -> Option<bool> {
        let at_start = |graph, formula, must| Judge { glimpse: self, graph }.holds(formula, must)[0];
        let (formula, runs) = match question {
            Question::Bound(_) => return None,
            Question::Branching(formula) => (formula, &[][..]),
            Question::Linear(formula) => (formula, &self.runs[..]),
        };
        if runs.iter().chain([&self.graph]).any(|graph| !at_start(graph, formula, false)) {
            return Some(false);
        }
        at_start(&self.graph, formula, true).then_some(true)
    }

    fn tokens(&self, places: &[usize], marking: &State) -> i64 {
        let tokens = |&place: &usize| self.semantics.evaluate(&self.net.places[place].tokens, marking);
        places.iter().map(|place| tokens(place).expect("a count has a value")).sum()
    }

    fn is_fireable(&self, transitions: &[usize], marking: &State) -> bool {
        let mut commands = transitions.iter().flat_map(|&it| self.net.transitions[it].commands());
        commands.any(|it| self.semantics.enabled(&self.net.model.commands[it], marking) == Ok(true))
    }
}

/// Breadth first, until there is no room for a marking.
fn search(semantics: &Semantics<'_>, most: usize) -> (Markings, Graph) {
    let (mut markings, mut graph) = (Markings::from_iter([semantics.initial()]), Graph::default());
    while let Some(source) = markings.get_index(graph.0.len()).cloned() {
        let mut node = Node { marking: graph.0.len(), targets: Vec::new(), is_open: false };
        let commands = semantics.model().commands.iter();
        for (command, binding) in commands.flat_map(|it| semantics.bindings(it, &source).map(move |b| (it, b))) {
            let target = binding.and_then(|binding| semantics.fire_under(command, binding, &source)).ok();
            let has_room =
                |it: &State| node.targets.len() < MOST_STEPS && (markings.len() < most || markings.contains(it));
            let Some(target) = target.filter(has_room) else {
                node.is_open = true;
                break;
            };
            node.targets.push(markings.insert_full(target).0);
        }
        graph.0.push(node);
    }
    (markings, graph)
}

impl Graph {
    /// A random path, up to its first repetition or as far as it is known.
    fn run(&self, random: &mut Rng) -> Self {
        let (mut visited, mut run) = (IndexSet::<usize>::from([0]), Self::default());
        while let Some(&at) = visited.get_index(run.0.len()) {
            let Node { marking, targets, is_open } = &self.0[at];
            let next = (!targets.is_empty()).then(|| targets[random.u64(..targets.len() as u64) as usize]);
            let targets = Vec::from_iter(next.map(|next| visited.insert_full(next).0));
            run.0.push(Node { marking: *marking, is_open: *is_open && next.is_none(), targets });
        }
        run
    }
}

impl Judge<'_> {
    /// Where `formula` must hold, or else where it may.
    fn holds(&self, formula: &Formula, must: bool) -> Set {
        let both = |[left, right]: &[Formula; 2], join: fn(bool, bool) -> bool| {
            self.holds(left, must).into_iter().zip(self.holds(right, must)).map(|(a, b)| join(a, b)).collect()
        };
        match formula {
            Formula::Fireable(transitions) => self.each(|marking| self.glimpse.is_fireable(transitions, marking)),
            Formula::AtMost(left, right) => {
                self.values(left, must).into_iter().zip(self.values(right, !must)).map(|(a, b)| a <= b).collect()
            }
            Formula::Not(operand) => self.holds(operand, !must).into_iter().map(|holds| !holds).collect(),
            Formula::And(operands) => both(operands, |left, right| left && right),
            Formula::Or(operands) => both(operands, |left, right| left || right),
            Formula::Temporal(quantifier, path) => self.temporal(*quantifier, path, must),
        }
    }

    /// At each node, the highest value that `number` can have, or else the lowest.
    fn values(&self, number: &Number, highest: bool) -> Vec<i64> {
        let everywhere = |value| vec![value; self.graph.0.len()];
        match number {
            Number::Constant(value) => everywhere(*value),
            Number::Tokens(places) => self.each(|marking| self.glimpse.tokens(places, marking)),
            Number::Bound(_) if highest => everywhere(i64::MAX),
            Number::Bound(places) => everywhere(self.glimpse.greatest(places)),
        }
    }

    fn each<T>(&self, value: impl Fn(&State) -> T) -> Vec<T> {
        self.graph.0.iter().map(|node| value(&self.glimpse.markings[node.marking])).collect()
    }

    fn temporal(&self, quantifier: Option<Quantifier>, path: &Path, must: bool) -> Set {
        let is_universal = quantifier.map_or(must, |it| it == Quantifier::All);
        // Whether the steps from a node lead into a set. There is no answer in a deadlock.
        let steps = |node: &Node, set: &Set| {
            let mut inside =
                node.targets.iter().map(|&target| set[target]).chain(node.is_open.then_some(!must)).peekable();
            inside.peek()?;
            Some(if is_universal { inside.all(|it| it) } else { inside.any(|it| it) })
        };
        let of = |operand| self.holds(operand, must);
        // A path that ends in a deadlock reaches nothing more, and keeps what it has.
        let until = |before: Set, reach: Set| {
            self.fixpoint(false, |at, node, set| reach[at] || before[at] && steps(node, set).unwrap_or(false))
        };
        match path {
            Path::Next(operand) => {
                let set = of(operand);
                let stuck = |at: usize| if quantifier.is_none() { set[at] } else { is_universal };
                self.graph.0.iter().enumerate().map(|(at, node)| steps(node, &set).unwrap_or(stuck(at))).collect()
            }
            Path::Finally(reach) => until(vec![true; self.graph.0.len()], of(reach)),
            Path::Until(before, reach) => until(of(before), of(reach)),
            Path::Globally(operand) => {
                let always = of(operand);
                self.fixpoint(true, |at, node, set| always[at] && steps(node, set).unwrap_or(true))
            }
        }
    }

    /// Most edges lead to later nodes, so going backwards takes few rounds.
    fn fixpoint(&self, start: bool, rule: impl Fn(usize, &Node, &Set) -> bool) -> Set {
        let (mut set, mut has_changed) = (vec![start; self.graph.0.len()], true);
        while std::mem::take(&mut has_changed) {
            for (at, node) in self.graph.0.iter().enumerate().rev() {
                if set[at] == start && rule(at, node, &set) != start {
                    (set[at], has_changed) = (!start, true);
                }
            }
        }
        set
    }
}
