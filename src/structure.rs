//! What the arcs of a place/transition net say about it, by the ids of its nodes.

use serde_json::{Value, json};
use spelunk_petri::structure;
pub use spelunk_petri::structure::{Listing, MOST_LISTED};

use crate::{Diagnostic, Error, Model, Run};

/// Ids, each with a positive weight.
pub type Weights = Vec<(String, i64)>;

/// The minimal semiflows, siphons and traps of a net.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Structure {
    /// Weights of places, and the weighted sum that every reachable marking has.
    pub p_semiflows: Listing<(Weights, i128)>,
    /// How often to fire transitions so that no place changes.
    pub t_semiflows: Listing<Weights>,
    /// Places that all stay empty once they are.
    pub siphons: Listing<Vec<String>>,
    /// Places that never all become empty once one has a token.
    pub traps: Listing<Vec<String>>,
}

impl Run {
    /// The structure of a net, or of the unfolding of a coloured one. A list that is cut short gets a warning.
    pub fn structure(&self, model: &Model) -> Result<Structure, Error> {
        let net = model
            .loaded
            .net
            .as_deref()
            .ok_or_else(|| Error::unsupported("semiflows need a net's own file, and its unfolding"))?;
        let found = self.supervise(|| {
            let go_on = &|| self.control.check().is_ok();
            let ids = |places: Vec<_>| places.into_iter().map(|place| net.places[place].id.clone()).collect();
            let p_semiflows = structure::p_semiflows(net, go_on).map(|terms| {
                let tokens = terms
                    .iter()
                    .map(|&(place, weight)| i128::from(weight) * i128::from(net.places[place].initial))
                    .sum();
                (terms.into_iter().map(|(place, weight)| (net.places[place].id.clone(), weight)).collect(), tokens)
            });
            let t_semiflows = structure::t_semiflows(net, go_on).map(|terms| {
                terms.into_iter().map(|(transition, count)| (net.transitions[transition].id.clone(), count)).collect()
            });
            let (siphons, traps) = (structure::siphons(net, go_on).map(ids), structure::traps(net, go_on).map(ids));
            Ok(Structure { p_semiflows, t_semiflows, siphons, traps })
        })?;
        self.control.check()?;
        for name in found.incomplete() {
            let name = name.replace('_', "-");
            self.say(Diagnostic::warning(format!(
                "not all {name} are listed: the search stops at {MOST_LISTED} of them, or after a few seconds of work"
            )));
        }
        Ok(found)
    }
}

impl Structure {
    /// The fields that `spelunk info --invariants --json` has for it.
    pub fn to_json(&self) -> Vec<(&'static str, Value)> {
        let weights = |weights: &Weights| Value::from_iter(weights.iter().cloned());
        let p_semiflow = |(own, tokens): &(Weights, i128)| json!({"weights": weights(own), "tokens": i64::try_from(*tokens).map_or_else(|_| json!(tokens.to_string()), Value::from)});
        vec![
            ("p_semiflows", self.p_semiflows.found.iter().map(p_semiflow).collect()),
            ("t_semiflows", self.t_semiflows.found.iter().map(|own| json!({"weights": weights(own)})).collect()),
            ("siphons", json!(self.siphons.found)),
            ("traps", json!(self.traps.found)),
            ("incomplete", json!(self.incomplete())),
        ]
    }

    fn incomplete(&self) -> Vec<&'static str> {
        let are_complete = [
            self.p_semiflows.is_complete,
            self.t_semiflows.is_complete,
            self.siphons.is_complete,
            self.traps.is_complete,
        ];
        let names = ["p_semiflows", "t_semiflows", "siphons", "traps"].into_iter().zip(are_complete);
        names.filter(|(_, is_complete)| !is_complete).map(|(name, _)| name).collect()
    }
}
