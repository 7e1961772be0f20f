//! The initial marking of a net: setting it, and noticing that there is none.

use std::collections::HashMap;

use spelunk_ir::{MAX_TOKENS, Model};
use spelunk_petri::{Net, PlaceId};

/// Gives each place that is named, by id or else by a unique name, that many tokens.
pub(crate) fn set(net: &mut Net, marking: &[(String, u64)]) -> Result<(), String> {
    if marking.is_empty() {
        return Ok(());
    }
    let mut named: HashMap<String, Option<PlaceId>> = HashMap::new();
    for (id, name) in net.places.entries().filter_map(|(id, place)| Some((id, place.name.clone()?))) {
        named.entry(name).and_modify(|ambiguous| *ambiguous = None).or_insert(Some(id));
    }
    named.extend(net.places.entries().map(|(id, place)| (place.id.clone(), Some(id))));
    for (name, tokens) in marking {
        let place = named.get(name).ok_or_else(|| format!("no place has the id or the name {name:?}"))?;
        let place = &mut net.places[place.ok_or_else(|| format!("several places are called {name:?}; give an id"))?];
        let most = place.capacity.unwrap_or(MAX_TOKENS);
        let fitting = i64::try_from(*tokens).ok().filter(|&tokens| tokens <= most);
        place.initial = fitting.ok_or_else(|| format!("the place {name:?} holds at most {most} tokens"))?;
    }
    Ok(())
}

/// The warning for a net that has places and no tokens. `net` is the net itself, if its marking can be set.
pub(crate) fn missing(model: &Model, net: Option<&Net>) -> Option<String> {
    let mut tokens = model.variables.iter().flat_map(|place| &place.initial);
    (tokens.all(|&tokens| tokens == 0) && !model.places().is_empty()).then(|| {
        let advice = match net.map(|net| source(net).map(|place| &net.places[place].id)) {
            Some(Some(id)) => format!("; `--initial {}` puts one in its source", argument(id)),
            Some(None) => "; `--initial PLACE=N` gives it some".into(),
            None => String::new(),
        };
        format!("no place has a token at the start{advice}")
    })
}

/// The place that nothing gives to, if there is just one.
fn source(net: &Net) -> Option<PlaceId> {
    let mut is_fed = vec![false; net.places.len()];
    net.transitions.iter().flat_map(|it| &it.outputs).for_each(|arc| is_fed[arc.place.0 as usize] = true);
    let mut sources = net.places.ids().filter(|place| !is_fed[place.0 as usize]);
    sources.next().filter(|_| sources.next().is_none())
}

/// `id` as it can be typed in a shell.
fn argument(id: &str) -> String {
    let is_plain = id.chars().all(|character| character.is_alphanumeric() || "_.".contains(character));
    if is_plain { id.into() } else { format!("'{}'", spelunk_logic::spell(id).replace('\'', r"'\''")) }
}
