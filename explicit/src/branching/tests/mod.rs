//! Small cases with known answers, and random ones against naive definitions.

mod formulas;
mod nets;

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Id, IdVec};
use spelunk_logic::Scope;
use spelunk_logic::random::Kripke;
use spelunk_petri::{Net, Place, PlaceId, Transition};

use super::*;
use crate::{Backend, Settings};

fn context(threads: usize) -> Context {
    Context::new(Settings { threads, backend: Backend::Interpret, cache: None, memory: 4 << 30, ..Settings::default() })
}

/// The findings in the order of `questions`, with their paths.
fn decide(model: &Arc<Model>, questions: &[Question], context: &Context) -> Result<Vec<Finding<Answer>>, Error> {
    let mut findings = Vec::new();
    super::decide(model, questions, true, context, &mut |number, _, finding| findings.insert(number, finding))?;
    Ok(findings)
}

/// The findings, which are the same on one thread and on seven.
fn findings(model: &Model, questions: &[Question]) -> Vec<Finding<Answer>> {
    let model = Arc::new(model.clone());
    let [one, seven] = [1, 7].map(|threads| decide(&model, questions, &context(threads)).unwrap());
    assert_eq!(one, seven);
    one
}

fn answers(model: &Model, questions: &[Question]) -> Vec<Answer> {
    let answer = |finding| match finding {
        Finding::Done(answer) => answer,
        Finding::Stopped(stop) => panic!("{stop:?}"),
    };
    findings(model, questions).into_iter().map(answer).collect()
}

fn ctl(model: &Model, text: &str) -> Question {
    Question::Ctl(Scope::new(model).ctl(text).unwrap().value)
}

/// Reads a net such as `p=1 z=5; t: p -> q r`. A place that a side names twice has an arc of weight two.
fn net(text: &str) -> Model {
    fn place(places: &mut IdVec<PlaceId, Place>, id: &str) -> PlaceId {
        let known = places.iter().position(|place| place.id == id).map(PlaceId::new);
        known.unwrap_or_else(|| places.push(Place { id: id.into(), ..Place::default() }))
    }
    let (mut net, mut parts) = (Net::default(), text.split(';'));
    for (id, tokens) in parts.next().unwrap().split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        let id = place(&mut net.places, id);
        net.places[id].initial = tokens.parse().unwrap();
    }
    for (id, sides) in parts.map(|part| part.split_once(':').unwrap()) {
        let [inputs, outputs] = <[&str; 2]>::from(sides.split_once("->").unwrap()).map(|side| {
            let mut places: Vec<_> = side.split_whitespace().map(|id| place(&mut net.places, id)).collect();
            places.sort();
            let arc = |same: &[PlaceId]| spelunk_petri::Arc { place: same[0], weight: same.len() as i64 };
            places.chunk_by(PartialEq::eq).map(arc).collect()
        });
        net.transitions.push(Transition { id: id.trim().into(), inputs, outputs, ..Transition::default() });
    }
    spelunk_petri::lower(&net)
}

/// The verdict, then the labels of the path in brackets, with `loop` where that starts.
fn summary(model: &Model, answer: &Answer) -> String {
    let Some(path) = &answer.path else { return answer.holds.to_string() };
    let mut labels: Vec<&str> =
        path.steps.iter().map(|step| &model.commands[step.command.unwrap()].label[..]).collect();
    path.loop_from.into_iter().for_each(|start| labels.insert(start, "loop"));
    format!("{} [{}]", answer.holds, labels.join(" "))
}

/// The numbers of the states on `path`, which must replay.
fn visited(model: &Model, kripke: &Kripke, path: &Path) -> Vec<usize> {
    let number = |state: &State| kripke.states.iter().position(|other| other == state).unwrap();
    let states: Vec<usize> = [0].into_iter().chain(path.steps.iter().map(|step| number(&step.target))).collect();
    for (step, &source) in path.steps.iter().zip(&states) {
        assert!(Semantics::new(model).successors(&kripke.states[source]).unwrap().contains(step));
    }
    assert!(path.loop_from.is_none_or(|start| start < path.steps.len() && states[start] == states[path.steps.len()]));
    states
}

/// The fewest steps from the initial state to a `goal`.
fn distance(kripke: &Kripke, goal: impl Fn(usize) -> bool) -> Option<usize> {
    let mut depths = vec![usize::MAX; kripke.states.len()];
    depths[0] = 0;
    for (state, successors) in kripke.successors.iter().enumerate() {
        successors.iter().for_each(|&next| depths[next] = depths[next].min(depths[state] + 1));
    }
    (0..depths.len()).filter(|&state| goal(state)).map(|state| depths[state]).min()
}
