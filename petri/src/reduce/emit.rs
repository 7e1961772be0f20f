//! From what is left of a [`Graph`] to a model.

use foldhash::HashSet;
use spelunk_ir::{
    Command, CommandId, Expr, Facts, Firing, IdVec, MAX_TOKENS, Model, Source, Threshold, VarId, Variable,
};

use super::graph::Graph;
use crate::lower::counter;
use crate::{Net, Place, PlaceId, Unit, facts};

/// The new number of each place that is left.
type Numbers = IdVec<VarId, Option<VarId>>;

/// The model, the observed expressions over its variables, and the transition of `net` that each command is.
pub(super) fn model(net: &Graph, original: &Model) -> (Model, Vec<Expr>, IdVec<CommandId, CommandId>) {
    let (variables, numbers) = variables(net, original);
    let number = |place: VarId| numbers[place].expect("nothing mentions a place that is gone");
    let (transitions, firings): (Vec<_>, Vec<_>) =
        net.transitions().map(|(id, firing)| (id, renumber(firing, number))).unzip();
    let command = |(&transition, firing): (&CommandId, &Firing)| {
        net.meter.charge(16 * firing.transfer.changes.len());
        let Command { label, line, .. } = &original.commands[net.history.namesake(transition)];
        Command {
            label: label.clone(),
            line: *line,
            guard: firing.guard(),
            effect: firing.effect(),
            ..Command::default()
        }
    };
    let model = Model {
        source: Source { name: original.source.name.clone(), ..Source::default() },
        commands: transitions.iter().zip(&firings).map(command).collect(),
        facts: facts(net, &firings, &original.facts, &numbers),
        variables,
        ..Model::default()
    };
    debug_assert_eq!(spelunk_ir::verify(&model), Ok(()));
    let observed = net.observed().iter().map(|expr| expr.substitute(&|place| Expr::Var(number(place)))).collect();
    (model, observed, transitions.into())
}

fn variables(net: &Graph, original: &Model) -> (IdVec<VarId, Variable>, Numbers) {
    let (mut variables, mut numbers) = (IdVec::default(), net.per_place(None));
    let taken =
        HashSet::from_iter(original.variables.iter().map(|place| &*place.name).filter(|name| name.starts_with("sum")));
    let mut fresh = (1..).map(|number| format!("sum{number}")).filter(|name| !taken.contains(&**name));
    for place in net.places() {
        let name =
            original.variables.get(place.0 as usize).map(|variable| variable.name.clone()).or_else(|| fresh.next());
        numbers[place] = Some(variables.push(counter(name.expect("names never run out"), net.places[place].initial)));
    }
    (variables, numbers)
}

/// The numbering keeps the order of the places.
fn renumber(firing: &Firing, number: impl Fn(VarId) -> VarId) -> Firing {
    let mut firing = firing.clone();
    firing.transfer.changes.iter_mut().for_each(|arc| arc.variable = number(arc.variable));
    firing.resets.iter_mut().for_each(|place| *place = number(*place));
    for Threshold::Below(place, _) | Threshold::AtLeast(place, _) in
        firing.clauses.iter_mut().flat_map(|clause| &mut clause.0)
    {
        *place = number(*place);
    }
    firing
}

/// What a short search finds, given the old units as claims, and the old bounds where it finds none better.
fn facts(net: &Graph, firings: &[Firing], old: &Facts, numbers: &Numbers) -> Facts {
    let unit = |places: &Vec<VarId>| Unit {
        places: places.iter().filter_map(|&place| Some(PlaceId(numbers[place]?.0))).collect(),
        subunits: Vec::new(),
    };
    let nodes = Net {
        places: net.places().map(|place| Place { initial: net.places[place].initial, ..Place::default() }).collect(),
        units: old.units.iter().map(unit).collect(),
        ..Net::default()
    };
    let mut facts = facts::find_quickly(&nodes, firings, &|| net.meter.ask());
    let mut bounds: IdVec<VarId, i64> = net.places().map(|place| net.places[place].bound).collect();
    facts.bounds.iter().for_each(|&(place, bound)| bounds[place] = bound.min(bounds[place]));
    facts.bounds =
        bounds.entries().map(|(place, &bound)| (place, bound)).filter(|bound| bound.1 <= MAX_TOKENS).collect();
    facts
}
