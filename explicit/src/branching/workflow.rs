//! Workflow nets, after van der Aalst (ICATPN 1997): one source place, one sink place, and every node on a path between.

use indexmap::IndexSet;
use spelunk_ir::{Change, CommandId, Facts, Firing, Id, IdVec, Model, Transfer, VarId};

use spelunk_trace::Path;
use spelunk_trace::wording::{places, sequence, transitions};

/// The two ends of a workflow net.
#[derive(Clone, Copy, Debug)]
pub(super) struct Workflow {
    pub source: VarId,
    pub sink: VarId,
    /// Whether the source has its one token. Otherwise the net has none.
    pub is_marked: bool,
}

/// Whether `model` is a workflow net that starts with one token in its source, or with none at all.
pub fn is_workflow_net(model: &Model) -> bool {
    Workflow::find(model).is_ok()
}

/// The arcs of a net, in one direction.
struct Flow {
    takers: IdVec<VarId, Vec<CommandId>>,
    outputs: IdVec<CommandId, Vec<VarId>>,
}

impl Flow {
    fn new(model: &Model, net: &[Firing], is_input: fn(&Change) -> bool, is_output: fn(&Change) -> bool) -> Self {
        let mut flow = Self { takers: vec![Vec::new(); model.variables.len()].into(), outputs: IdVec::default() };
        for Firing { transfer: Transfer { changes }, .. } in net {
            let id = flow
                .outputs
                .push(changes.iter().filter(|change| is_output(change)).map(|change| change.variable).collect());
            changes.iter().filter(|change| is_input(change)).for_each(|change| flow.takers[change.variable].push(id));
        }
        flow
    }

    /// The places that no arc leaves.
    fn ends(&self) -> Vec<VarId> {
        self.takers.ids().filter(|&place| self.takers[place].is_empty()).collect()
    }

    /// The places and the transitions to which no path leads from `start`.
    fn missed(&self, start: VarId) -> (Vec<VarId>, Vec<CommandId>) {
        let (mut places, mut transitions) = (vec![false; self.takers.len()], vec![false; self.outputs.len()]);
        let mut open = vec![start];
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut places[place.index()], true) {
                let fresh =
                    self.takers[place].iter().filter(|taker| !std::mem::replace(&mut transitions[taker.index()], true));
                open.extend(fresh.flat_map(|&transition| &self.outputs[transition]));
            }
        }
        (
            self.takers.ids().filter(|place| !places[place.index()]).collect(),
            self.outputs.ids().filter(|transition| !transitions[transition.index()]).collect(),
        )
    }
}

impl Workflow {
    /// The error says, in sentences, why `model` is no workflow net.
    pub fn of(model: &Model) -> Result<Self, Vec<String>> {
        Self::find(model).map_err(|flaws| flaws.iter().map(|flaw| format!("no workflow net: {flaw}")).collect())
    }

    fn find(model: &Model) -> Result<Self, Vec<String>> {
        if model.colouring.is_some() {
            return Err(vec!["it is coloured".into()]);
        }
        // Inhibitor and reset arcs are no part of the flow.
        let net = model.analyses().net().map(|net| net.firings);
        let net = net.ok_or_else(|| vec!["the model has more than places, transitions and arcs".to_owned()])?;
        let (takes, gives) = (|change: &Change| change.needs > 0, |change: &Change| change.needs + change.adds > 0);
        let (forward, backward) = (Flow::new(model, &net, takes, gives), Flow::new(model, &net, gives, takes));

        let (sources, sinks) = (backward.ends(), forward.ends());
        let (&[source], &[sink]) = (&sources[..], &sinks[..]) else {
            let ends = [(&sources, "source", "incoming"), (&sinks, "sink", "outgoing")];
            let flaw = |(found, end, arc): (&Vec<_>, _, _)| match found.len() {
                0 => Some(format!("it has no {end}, since every place has an {arc} arc")),
                1 => None,
                _ => Some(format!("it needs a single {end}, but {} have no {arc} arc", places(model, found))),
            };
            return Err(ends.into_iter().filter_map(flaw).collect());
        };

        let (first, last) = (places(model, &[source]), places(model, &[sink]));
        let unreached =
            nodes(model, forward.missed(source)).map(|nodes| format!("no path leads from {first} to {nodes}"));
        let stranded = nodes(model, backward.missed(sink)).map(|nodes| format!("no path leads from {nodes} to {last}"));
        let tokens = |place: VarId| model.variables[place].initial[0];
        let crowded: Vec<_> =
            model.variables.ids().filter(|&place| tokens(place) > i64::from(place == source)).collect();
        let misplaced = (!crowded.is_empty()).then(|| {
            format!("it must start with just one token, in {first}, but has more in {}", places(model, &crowded))
        });
        // That nothing leads from the source to the sink is found from both ends.
        let flaws = Vec::from_iter(IndexSet::<String>::from_iter(unreached.chain(stranded).chain(misplaced)));
        if flaws.is_empty() { Ok(Self { source, sink, is_marked: tokens(source) == 1 }) } else { Err(flaws) }
    }

    /// `model` with one token in the source. Its facts were about another marking, and are gone.
    pub fn marked(self, model: &Model) -> Model {
        let mut marked = Model { facts: Facts::default(), ..model.clone() };
        marked.variables[self.source].initial = vec![1];
        marked
    }

    /// A sentence for a path of the [marked](Self::marked) net.
    pub fn instead_of_trace(self, model: &Model, path: &Path) -> String {
        let commands: Vec<_> = path.steps.iter().filter_map(|step| step.command).collect();
        let when =
            if commands.is_empty() { "at the start".into() } else { format!("after {}", sequence(model, &commands)) };
        let source = places(model, &[self.source]);
        format!("it goes wrong {when}; to get a trace, give {source} one token in the file, which has none")
    }
}

/// A phrase for the places and one for the transitions, where there are any.
fn nodes(model: &Model, (some, others): (Vec<VarId>, Vec<CommandId>)) -> impl Iterator<Item = String> {
    let places = (!some.is_empty()).then(|| places(model, &some));
    places.into_iter().chain((!others.is_empty()).then(|| transitions(model, &others)))
}
