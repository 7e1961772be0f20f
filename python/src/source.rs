//! What a model is read from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::PyResult;
use serde::Deserialize;
use spelunk::{LoadOptions, Model, Run, snakes};

use crate::error::{failure, mistake};
use crate::net::Net;
use crate::values::Evaluator;

#[derive(Deserialize)]
pub struct Source {
    name: String,
    content: Content,
    parameters: BTreeMap<String, Spellings>,
}

/// A parameter's value in each language that has parameters.
#[derive(Deserialize)]
struct Spellings {
    dve: String,
    abcd: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Path(PathBuf),
    Text(String),
    Net(Net),
}

impl Source {
    pub fn load(self, run: &Run, evaluator: Option<Evaluator>) -> PyResult<Model> {
        let how = self.parameters.iter().fold(LoadOptions::new(), |how, (name, value)| {
            snakes::with_expression(how.parameter(name, &value.dve), name, &value.abcd)
        });
        let how = evaluator.into_iter().fold(how, |how, evaluator| snakes::with_interpreter(how, Arc::new(evaluator)));
        match self.content {
            Content::Path(path) => run.load(path, &how),
            Content::Text(text) => run.load_text(&self.name, &text, &how),
            Content::Net(net) => snakes::load(run, &self.name, net.build().map_err(mistake)?, &how),
        }
        .map_err(failure)
    }
}
