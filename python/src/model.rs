//! The calls on a model.

use pyo3::prelude::*;
use serde_json::{Value, json};
use spelunk::laboratory::{self, split};
use spelunk::trace::Values;
use spelunk::{Notation, ProfileOptions, Run, snakes};

use crate::error::{failure, mistake, parse};
use crate::limits::run;
use crate::question::Question;
use crate::source::Source;
use crate::values::{Evaluator, Wire, named};

type Call<'a, 'py> = &'a Bound<'py, PyAny>;

/// A model of the library.
#[pyclass(frozen)]
pub struct Model(spelunk::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(call: Call<'_, '_>, source: &str, evaluator: Option<Py<PyAny>>) -> PyResult<Self> {
        let source: Source = parse(source)?;
        run(call, |run| source.load(run, evaluator.map(Evaluator))).map(Self)
    }

    /// What the package needs to know from the start.
    fn outline(&self, py: Python<'_>) -> String {
        let Self(model) = self;
        py.detach(|| {
            let outline = json!({
                "name": model.source().name(),
                "warnings": Vec::from_iter(model.warnings().iter().map(ToString::to_string)),
                "transitions": model.transitions(),
                "has_objects": snakes::with_legend(model, |_| ()).is_some(),
                "is_net": model.is_net(),
                "processes": laboratory::process_names(model),
                "none_is_a_name": laboratory::is_enumerated(model, "none"),
            });
            outline.to_string()
        })
    }

    fn explore(&self, call: Call<'_, '_>) -> PyResult<String> {
        answer(call, |run| Ok(run.explore(&self.0)?.to_json()))
    }

    fn count(&self, call: Call<'_, '_>) -> PyResult<String> {
        answer(call, |run| Ok(run.count(&self.0, |_| {})?.to_json()))
    }

    fn profile(&self, call: Call<'_, '_>) -> PyResult<String> {
        answer(call, |run| {
            let profile = run.profile(&self.0, ProfileOptions::default())?;
            let (mut json, shares) =
                (profile.to_json(), split::shares(&profile.exploration.phases.unwrap_or_default()));
            json["share"] = split::PARTS.iter().map(|part| part.name).zip(shares).collect();
            Ok(json)
        })
    }

    fn check(&self, call: Call<'_, '_>, question: &str) -> PyResult<String> {
        let question: Question = parse(question)?;
        let request = question.request()?;
        answer(call, |run| {
            let claims = run.prepare(&self.0, &request)?;
            let report = run.check(&claims, |_| {})?;
            let mut json = report.to_json();
            json["warnings"] = claims.warnings().iter().chain(&report.warnings).map(ToString::to_string).collect();
            Ok(json)
        })
    }

    fn structure(&self, call: Call<'_, '_>) -> PyResult<String> {
        answer(call, |run| Ok(run.structure(&self.0)?.to_json().into_iter().collect()))
    }

    /// The graph as it is exported, and why it is not whole if it is not.
    fn graph(&self, call: Call<'_, '_>) -> PyResult<(String, Option<&'static str>)> {
        run(call, |run| {
            let mut text = Vec::new();
            let stop = run.export_graph(&self.0, Notation::Json, &mut text).map_err(failure)?;
            Ok((String::from_utf8(text).map_err(mistake)?, stop.map(|stop| stop.name())))
        })
    }

    fn initial(&self, call: Call<'_, '_>) -> PyResult<String> {
        answer(call, |run| laboratory::supervise(run, || json!(self.0.walk().values())))
    }

    /// The steps from a state, each as a trace has it or as its fault.
    fn successors(&self, call: Call<'_, '_>, state: &str) -> PyResult<String> {
        let state: Values = parse(state)?;
        answer(call, |run| {
            let model = run.covering(&self.0, &state)?;
            laboratory::supervise(run, || {
                let steps = model.walk_from(&state).map(|walk| {
                    Vec::from_iter(walk.choices().into_iter().map(|choice| match walk.preview(choice) {
                        Ok(step) => json!(step),
                        Err(fault) => json!({"fault": fault.to_string()}),
                    }))
                });
                json!(steps)
            })
        })
    }

    /// The token that a colour of a place stands for.
    fn token(&self, py: Python<'_>, place: &str, colour: &str) -> String {
        py.detach(|| {
            json!(snakes::with_legend(&self.0, |legend| legend.token(place, colour).map(Wire::from))).to_string()
        })
    }

    /// The transition and the binding that a label stands for.
    fn mode(&self, py: Python<'_>, label: &str) -> String {
        let read =
            |legend: &snakes::Legend| legend.mode(label).map(|mode| json!([mode.transition, named(&mode.binding)]));
        py.detach(|| json!(snakes::with_legend(&self.0, read)).to_string())
    }

    fn picture(&self, py: Python<'_>) -> String {
        py.detach(|| laboratory::picture(&self.0))
    }

    /// A name as formulas spell it.
    #[staticmethod]
    fn spell(name: &str) -> String {
        spelunk::spell(name)
    }
}

fn answer(call: Call<'_, '_>, work: impl FnOnce(&Run) -> Result<Value, spelunk::Error> + Send) -> PyResult<String> {
    run(call, |run| work(run).map(|json| json.to_string()).map_err(failure))
}
