//! From a coloured net to guarded commands without unfolding it: a place is an array with a counter for each colour,
//! and a transition is one command whose binders are its variables.

use spelunk_ir::{
    BinaryOp, Binders, Command, Expr, Id, IdVec, MAX_TOKENS, Model, Range, Role, Source, Stmt, Table, TableId, Target,
    TempId, UnaryOp, VarId, Variable,
};

use super::lower::colouring;
use super::{
    ColouredArc, ColouredNet, ColouredPlace, ColouredPlaceId, ColouredTransition, Comparison, Component, Domain, Guard,
    Multiset, Scalar, Shifted, Tuple,
};

/// The most counters of all places together. Those that stay empty take addresses, but no memory.
const MOST_COUNTERS: u64 = 1 << 28;
/// The most terms in the initial marking, and in all guards and effects.
const MOST_TERMS: u64 = 1 << 22;

/// A coloured net is too large even without unfolding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: with `{id}` the net has {what}")]
#[non_exhaustive]
pub struct Oversized {
    /// The node at which the limit was passed.
    pub id: String,
    /// Its source line.
    pub line: u32,
    what: &'static str,
}

/// One colour, which may depend on the binding.
type Pattern = Vec<Scalar>;

/// The model whose states are the markings of `net`. Place number `i` becomes variable number `i`, and transition
/// number `i` becomes command number `i`.
pub fn fold(net: &ColouredNet) -> Result<Model, Oversized> {
    refuse_oversized(net)?;
    let mut folder = Folder { net, is_constant: constant_places(net), tables: IdVec::default() };
    let parts = net.places.ids().map(|place| vec![(0, VarId(place.0))]);
    let colouring = colouring(net, parts, net.transitions.ids().map(|id| id.0..id.0 + 1));
    let commands = net
        .transitions
        .iter()
        .zip(&colouring.transitions)
        .map(|(transition, shown)| folder.command(transition, &shown.name))
        .collect();
    Ok(Model {
        source: Source { name: net.name.clone(), ..Source::default() },
        variables: net.places.iter().map(counters).collect(),
        tables: folder.tables,
        commands,
        colouring: Some(colouring),
        ..Model::default()
    })
}

fn refuse_oversized(net: &ColouredNet) -> Result<(), Oversized> {
    let (mut counters, mut terms) = (0u64, 0u64);
    let require =
        |holds: bool, id: &str, line, what| holds.then_some(()).ok_or(Oversized { id: id.into(), line, what });
    for ColouredPlace { id, line, domain, initial, .. } in net.places.iter() {
        (counters, terms) = (counters.saturating_add(domain.size()), terms.saturating_add(initial.width(domain)));
        require(counters <= MOST_COUNTERS, id, *line, "more than 268,435,456 pairs of a place and a colour")?;
        require(terms <= MOST_TERMS, id, *line, "an initial marking of more than 4,194,304 terms")?;
    }
    terms = 0;
    for ColouredTransition { id, line, variables, inputs, outputs, .. } in net.transitions.iter() {
        let bindings =
            variables.iter().try_fold(1i64, |product, variable| product.checked_mul(variable.sort.size().into()));
        require(bindings.is_some(), id, *line, "a transition with 2^63 bindings or more")?;
        for ColouredArc { place, inscription } in inputs.iter().chain(outputs) {
            let width = inscription.width(&net.places[*place].domain);
            terms = terms.saturating_add(width.saturating_mul(terms_to_count(inscription)));
        }
        require(terms <= MOST_TERMS, id, *line, "inscriptions of more than 4,194,304 terms")?;
    }
    Ok(())
}

/// The size of [`Folder::count`], which spells each difference twice.
fn terms_to_count(multiset: &Multiset) -> u64 {
    let sides = multiset.differences.iter().flat_map(|difference| [&difference.left, &difference.right]);
    sides.fold(multiset.tuples.len() as u64, |sum, side| {
        sum.saturating_add(terms_to_count(side).max(1).saturating_mul(2))
    })
}

/// The places to which each transition gives back exactly what it takes.
fn constant_places(net: &ColouredNet) -> IdVec<ColouredPlaceId, bool> {
    let mut is_constant: IdVec<_, _> = vec![true; net.places.len()].into();
    for transition in net.transitions.iter() {
        moving_arcs(transition).for_each(|(_, arc)| is_constant[arc.place] = false);
    }
    is_constant
}

/// The arcs that no opposite one cancels, with their signs. Inputs come first, so no count is too high on the way.
fn moving_arcs(transition: &ColouredTransition) -> impl Iterator<Item = (BinaryOp, &ColouredArc)> {
    let ColouredTransition { inputs, outputs, .. } = transition;
    let takes = inputs.iter().filter(|arc| !outputs.contains(arc)).map(|arc| (BinaryOp::Sub, arc));
    takes.chain(outputs.iter().filter(|arc| !inputs.contains(arc)).map(|arc| (BinaryOp::Add, arc)))
}

fn counters(place: &ColouredPlace) -> Variable {
    let mut initial = vec![0; place.domain.size() as usize];
    place.initial.evaluate(&place.domain, &[]).into_iter().for_each(|(colour, count)| initial[colour as usize] = count);
    let (range, is_array) = (Range::new(0, MAX_TOKENS), !place.domain.sorts.is_empty());
    Variable { name: place.id.clone(), role: Role::Tokens, range, is_array, initial }
}

struct Folder<'n> {
    net: &'n ColouredNet,
    is_constant: IdVec<ColouredPlaceId, bool>,
    tables: IdVec<TableId, Table>,
}

impl Folder<'_> {
    fn command(&mut self, transition: &ColouredTransition, label: &str) -> Command {
        let (names, sorts) =
            transition.variables.iter().map(|variable| (variable.name.clone(), variable.sort.clone())).unzip();
        let mut inputs = Vec::from_iter(&transition.inputs);
        // Places that change hold few tokens, so they narrow a binding down best.
        inputs.sort_by_key(|arc| self.is_constant[arc.place]);
        let mut guard: Vec<Expr> = inputs.into_iter().flat_map(|arc| self.needs(arc)).collect();
        guard.extend(transition.guard.conjuncts().into_iter().map(|conjunct| self.condition(conjunct)));
        Command {
            label: label.into(),
            line: transition.line,
            binders: Binders { names, domain: Domain { sorts } },
            guard: earliest_first(guard, transition.variables.len()),
            effect: moving_arcs(transition).flat_map(|(sign, arc)| self.moves(sign, arc)).collect(),
            ..Command::default()
        }
    }

    /// A conjunct for each colour that an input arc may take.
    fn needs(&mut self, ColouredArc { place, inscription }: &ColouredArc) -> Vec<Expr> {
        let domain = &self.net.places[*place].domain;
        let patterns = support(inscription).into_iter().flat_map(|tuple| patterns(tuple, domain));
        patterns
            .map(|pattern| {
                Expr::binary(BinaryOp::Ge, self.counter(*place, &pattern).1, self.count(inscription, &pattern))
            })
            .collect()
    }

    fn moves(&mut self, sign: BinaryOp, ColouredArc { place, inscription }: &ColouredArc) -> Vec<Stmt> {
        let domain = &self.net.places[*place].domain;
        let of_tuples = inscription
            .tuples
            .iter()
            .flat_map(|tuple| patterns(tuple, domain).into_iter().map(|pattern| (pattern, Expr::Const(tuple.weight))));
        let mut amounts: Vec<(Pattern, Expr)> = of_tuples.collect();
        // A difference is cut off colour by colour, so each colour is moved once, for the first tuple that has it.
        let differences = Multiset { tuples: Vec::new(), differences: inscription.differences.clone() };
        let tuples = support(&differences);
        for (position, tuple) in tuples.iter().enumerate() {
            for pattern in patterns(tuple, domain) {
                let earlier = tuples[..position].iter().filter_map(|earlier| self.matches(earlier, &pattern));
                let is_first = Expr::unary(UnaryOp::Not, Expr::Or(earlier.map(Expr::And).collect()));
                let amount = Expr::binary(BinaryOp::Mul, is_first, self.count(&differences, &pattern));
                amounts.push((pattern, amount));
            }
        }
        let assign = |(pattern, amount): (Pattern, Expr)| {
            let (target, held) = self.counter(*place, &pattern);
            Stmt::Assign(target, Expr::binary(sign, held, amount))
        };
        amounts.into_iter().map(assign).collect()
    }

    /// The counter of one colour, to write and to read.
    fn counter(&mut self, place: ColouredPlaceId, pattern: &Pattern) -> (Target, Expr) {
        let (variable, domain) = (VarId(place.0), &self.net.places[place].domain);
        if pattern.is_empty() {
            return (Target { variable, index: None }, Expr::Var(variable));
        }
        let (mut stride, mut offset, mut parts) = (domain.size() as i64, 0, Vec::new());
        for (scalar, sort) in pattern.iter().zip(&domain.sorts) {
            stride /= i64::from(sort.size());
            match self.scalar(scalar) {
                Expr::Const(value) => offset += value * stride,
                value => parts.push(times(value, stride)),
            }
        }
        let index = sum(parts, offset);
        (Target { variable, index: Some(index.clone()) }, Expr::Element(variable, index.into()))
    }

    /// How many tokens of one colour `multiset` has.
    fn count(&mut self, multiset: &Multiset, pattern: &Pattern) -> Expr {
        let (mut certain, mut parts) = (0, Vec::new());
        for tuple in &multiset.tuples {
            match self.matches(tuple, pattern) {
                Some(tests) if tests.is_empty() => certain += tuple.weight,
                Some(tests) => parts.push(times(Expr::And(tests), tuple.weight)),
                None => {}
            }
        }
        for difference in &multiset.differences {
            let (left, right) = (self.count(&difference.left, pattern), self.count(&difference.right, pattern));
            let excess = Expr::binary(BinaryOp::Sub, left, right);
            parts.push(Expr::binary(BinaryOp::Mul, Expr::binary(BinaryOp::Gt, excess.clone(), Expr::Const(0)), excess));
        }
        sum(parts, certain)
    }

    /// The equations under which `tuple` has a colour, unless it never has.
    fn matches(&mut self, tuple: &Tuple, pattern: &Pattern) -> Option<Vec<Expr>> {
        let mut tests = Vec::new();
        for (component, wanted) in tuple.components.iter().zip(pattern) {
            match (component, wanted) {
                (Component::All, _) => {}
                (Component::One(own), _) if own == wanted => {}
                (Component::One(Scalar::Constant(_)), Scalar::Constant(_)) => return None,
                (Component::One(own), _) => {
                    tests.push(Expr::binary(BinaryOp::Eq, self.scalar(own), self.scalar(wanted)))
                }
            }
        }
        Some(tests)
    }

    fn condition(&mut self, guard: &Guard) -> Expr {
        match guard {
            Guard::Compare(left, comparison, right) => {
                let op = match comparison {
                    Comparison::Equal => BinaryOp::Eq,
                    Comparison::Unequal => BinaryOp::Ne,
                    Comparison::Less => BinaryOp::Lt,
                    Comparison::LessOrEqual => BinaryOp::Le,
                };
                Expr::binary(op, self.scalar(left), self.scalar(right))
            }
            Guard::And(guards) => Expr::And(guards.iter().map(|guard| self.condition(guard)).collect()),
            Guard::Or(guards) => Expr::Or(guards.iter().map(|guard| self.condition(guard)).collect()),
        }
    }

    fn scalar(&mut self, scalar: &Scalar) -> Expr {
        match scalar {
            Scalar::Constant(value) => Expr::Const((*value).into()),
            Scalar::Variable(variable) => shifted(*variable),
            Scalar::Class(variable, classes) => {
                let table = Table { name: "class".into(), values: classes.iter().map(|&class| class.into()).collect() };
                let known = self.tables.iter().position(|known| *known == table).map(TableId::new);
                Expr::Lookup(known.unwrap_or_else(|| self.tables.push(table)), shifted(*variable).into())
            }
        }
    }
}

/// Orders conjuncts so that each is tested as soon as its binders have values. Those get them in the order of their
/// first mentions.
fn earliest_first(conjuncts: Vec<Expr>, binders: usize) -> Vec<Expr> {
    let (mut ranks, mut mentioned) = (vec![0; binders], 0);
    let with_rank = |conjunct: Expr| {
        let mut last = 0;
        conjunct.walk(&mut |expr| {
            let Expr::Temp(binder) = expr else { return };
            if ranks[binder.index()] == 0 {
                mentioned += 1;
                ranks[binder.index()] = mentioned;
            }
            last = last.max(ranks[binder.index()]);
        });
        (last, conjunct)
    };
    let mut ranked: Vec<(usize, Expr)> = conjuncts.into_iter().map(with_rank).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, conjunct)| conjunct).collect()
}

/// Tuples that between them have every colour of `multiset`.
fn support(multiset: &Multiset) -> Vec<&Tuple> {
    multiset.tuples.iter().chain(multiset.differences.iter().flat_map(|difference| support(&difference.left))).collect()
}

/// The colours of a tuple, which differ under every binding.
fn patterns(tuple: &Tuple, domain: &Domain) -> Vec<Pattern> {
    tuple.components.iter().zip(&domain.sorts).fold(vec![Vec::new()], |prefixes, (component, sort)| {
        let values = match component {
            Component::One(scalar) => vec![scalar.clone()],
            Component::All => (0..sort.size()).map(Scalar::Constant).collect(),
        };
        let extended = |prefix: &Pattern| {
            Vec::from_iter(values.iter().map(|value| [prefix, std::slice::from_ref(value)].concat()))
        };
        prefixes.iter().flat_map(extended).collect()
    })
}

fn shifted(Shifted { variable, by, size }: Shifted) -> Expr {
    let binder = Expr::Temp(TempId(variable.0));
    if by == 0 { binder } else { Expr::binary(BinaryOp::Rem, sum(vec![binder], by.into()), Expr::Const(size.into())) }
}

fn times(value: Expr, factor: i64) -> Expr {
    if factor == 1 { value } else { Expr::binary(BinaryOp::Mul, value, Expr::Const(factor)) }
}

fn sum(mut parts: Vec<Expr>, constant: i64) -> Expr {
    parts.extend((constant != 0 || parts.is_empty()).then_some(Expr::Const(constant)));
    if parts.len() == 1 { parts.remove(0) } else { Expr::Sum(parts) }
}
