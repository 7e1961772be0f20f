//! What the module for Python needs for ABCD and for live nets of SNAKES. It is no part of what is promised.

use std::sync::Arc;

pub use spelunk_snakes::{Legend, Mode, net, python};

use crate::{Error, LoadOptions, Model, Run};

/// `options` with real Python, for ABCD and nets that need it. Such a model is code, and must be trusted like a program.
pub fn with_interpreter(mut options: LoadOptions, interpreter: Arc<dyn python::Interpreter>) -> LoadOptions {
    options.0.interpreter = Some(interpreter);
    options
}

/// `options` in which the parameter `name`, which has been set, is this `expression` if the model turns out to be ABCD.
pub fn with_expression(mut options: LoadOptions, name: &str, expression: &str) -> LoadOptions {
    options.0.expressions.insert(name.into(), expression.into());
    options
}

/// The model of a `net` that has been made in code.
pub fn load(run: &Run, name: &str, net: net::Net, how: &LoadOptions) -> Result<Model, Error> {
    if let Some((transition, flaw)) = net.transitions.iter().find_map(|own| Some((&own.name, own.flaw()?))) {
        return Err(Error::unsupported(format!("transition `{transition}`: {flaw}")));
    }
    run.read(None, how, |how| spelunk_load::snakes_net(name, net, "net of SNAKES", how))
}

/// Looks up what the names of `model` stand for, if it has Python's values.
pub fn with_legend<R>(model: &Model, read: impl FnOnce(&Legend) -> R) -> Option<R> {
    Some(model.loaded.growing.as_ref()?.with_legend(read))
}
