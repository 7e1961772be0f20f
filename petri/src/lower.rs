//! From a net to guarded commands.

use std::collections::{HashMap, HashSet};

use spelunk_ir::{
    Alias, BinaryOp, Command, CommandId, Expr, Firing, MAX_TOKENS, Meaning, Model, Range, Role, Source, VarId, Variable,
};

use crate::firing::firing;
use crate::{Marking, Net, Transition, facts, priority};

/// The model whose states are the markings of `net`.
///
/// Place number `i` becomes variable number `i`, named by its id, and transition number `i` becomes command number `i`.
pub fn lower(net: &Net) -> Model {
    let firings = firings(net);
    let command = |((transition, firing), label): ((&Transition, &Firing), &str)| Command {
        label: label.to_owned(),
        line: transition.line,
        guard: firing.guard(),
        effect: firing.effect(),
        ..Command::default()
    };
    let labels =
        labels(&Vec::from_iter(net.transitions.iter().map(|transition| (&*transition.id, transition.name.as_deref()))));
    Model {
        aliases: aliases(net, &labels),
        source: Source { name: net.name.clone(), ..Source::default() },
        variables: net.places.iter().map(|place| counter(place.id.clone(), place.initial)).collect(),
        commands: net.transitions.iter().zip(&firings).zip(labels).map(command).collect(),
        finals: finals(net),
        facts: facts::find(net, &firings),
        ..Model::default()
    }
}

/// The variable of a place.
pub fn counter(name: String, initial: i64) -> Variable {
    Variable { name, role: Role::Tokens, range: Range::new(0, MAX_TOKENS), is_array: false, initial: vec![initial] }
}

/// The transitions, with their priorities in their guards.
fn firings(net: &Net) -> Vec<Firing> {
    let mut firings: Vec<Firing> = net.transitions.iter().map(|transition| firing(net, transition)).collect();
    for (transition, clauses) in priority::clauses(net, &firings, usize::MAX).expect("there is no limit") {
        firings[transition.0 as usize].clauses.extend(clauses);
    }
    firings
}

/// The condition for being one of the final markings. That all other places are empty follows from the total.
fn finals(net: &Net) -> Option<Expr> {
    let total = || Expr::Sum(net.places.ids().map(|place| Expr::Var(VarId(place.0))).collect());
    let is = |marking: &Marking| {
        let marked = marking.iter().map(|&(place, tokens)| Expr::with_constant(BinaryOp::Eq, VarId(place.0), tokens));
        let tokens = Expr::Const(marking.iter().map(|(_, tokens)| tokens).sum());
        Expr::And(marked.chain([Expr::binary(BinaryOp::Eq, total(), tokens)]).collect())
    };
    (!net.finals.is_empty()).then(|| Expr::Or(net.finals.iter().map(is).collect()))
}

/// The ids and names that the model would otherwise lose. A name that is an id of its kind means that id.
fn aliases(net: &Net, labels: &[&str]) -> Vec<Alias> {
    let mut aliases = Vec::new();
    let ids: HashSet<&str> = net.places.iter().map(|place| &*place.id).collect();
    for (id, place) in net.places.entries() {
        let name = place.name.as_deref().filter(|name| !ids.contains(name));
        aliases.extend(name.map(|name| Alias { name: name.to_owned(), meaning: Meaning::Variable(VarId(id.0)) }));
    }
    let ids: HashSet<&str> = net.transitions.iter().map(|transition| &*transition.id).collect();
    for ((id, transition), &label) in net.transitions.entries().zip(labels) {
        let name = transition.name.as_deref().filter(|name| !ids.contains(name));
        let other = if label == transition.id { name } else { Some(&*transition.id) };
        aliases.extend(other.map(|name| Alias { name: name.to_owned(), meaning: Meaning::Command(CommandId(id.0)) }));
    }
    aliases
}

/// A distinct label for each transition: its name if that is a word and means no other transition, else its id.
pub(crate) fn labels<'n>(transitions: &[(&'n str, Option<&'n str>)]) -> Vec<&'n str> {
    let telling_name = |&(id, name): &(&str, Option<&'n str>)| {
        name.filter(|name| *name != id && name.chars().any(char::is_alphabetic))
    };
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in transitions.iter().filter_map(telling_name) {
        *uses.entry(name).or_default() += 1;
    }
    for (id, _) in transitions {
        uses.entry(id).and_modify(|count| *count += 1);
    }
    let unique_name = |transition| telling_name(transition).filter(|name| uses[name] == 1);
    transitions.iter().map(|transition| unique_name(transition).unwrap_or(transition.0)).collect()
}
