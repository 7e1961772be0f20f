//! From a net to guarded commands.

use std::collections::{HashMap, HashSet};

use spelunk_ir::{
    Alias, Change, Command, CommandId, MAX_TOKENS, Meaning, Model, Range, Role, Source, Transfer, VarId, Variable,
};

use crate::{Arc, Net, Place, Transition, facts};

/// The model whose states are the markings of `net`.
///
/// Place number `i` becomes variable number `i`, named by its id, and transition number `i` becomes command number `i`.
pub fn lower(net: &Net) -> Model {
    let transfers: Vec<Transfer> = net.transitions.iter().map(transfer).collect();
    let command = |((transition, transfer), label): ((&Transition, &Transfer), &str)| Command {
        label: label.to_owned(),
        line: transition.line,
        guard: transfer.guard(),
        effect: transfer.effect(),
        ..Command::default()
    };
    let labels = labels(&Vec::from_iter(net.transitions.iter().map(|it| (&*it.id, it.name.as_deref()))));
    Model {
        aliases: aliases(net, &labels),
        source: Source { name: net.name.clone(), ..Source::default() },
        variables: net.places.iter().map(variable).collect(),
        commands: net.transitions.iter().zip(&transfers).zip(labels).map(command).collect(),
        facts: facts::find(net, &transfers),
        ..Model::default()
    }
}

fn variable(place: &Place) -> Variable {
    Variable {
        name: place.id.clone(),
        role: Role::Tokens,
        range: Range::new(0, MAX_TOKENS),
        is_array: false,
        initial: vec![place.initial],
    }
}

fn transfer(transition: &Transition) -> Transfer {
    let take = |arc: &Arc| Change { variable: VarId(arc.place.0), needs: arc.weight, adds: -arc.weight };
    let give = |arc: &Arc| Change { variable: VarId(arc.place.0), needs: 0, adds: arc.weight };
    let mut changes: Vec<Change> =
        transition.inputs.iter().map(take).chain(transition.outputs.iter().map(give)).collect();
    changes.sort_unstable_by_key(|change| change.variable);
    changes.dedup_by(|later, first| {
        let same = later.variable == first.variable;
        if same {
            first.needs += later.needs;
            first.adds += later.adds;
        }
        same
    });
    Transfer { changes }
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
