//! Errors, as JSON from which the package makes its exceptions.

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::{PyErr, PyResult, create_exception};
use serde::de::DeserializeOwned;
use serde_json::json;
use spelunk::Error;

create_exception!(_native, Failure, PyException, "Its argument is the error as JSON.");

pub fn failure(error: Error) -> PyErr {
    let kind = match &error {
        Error::Io { .. } => "io",
        Error::Model(_) => "model",
        Error::Formula { .. } => "formula",
        Error::Cutoff(cutoff) => cutoff.name(),
        _ => "other",
    };
    let mut json = json!({"kind": kind, "message": error.to_string()});
    if let Error::Io { path, source, .. } = &error {
        (json["path"], json["errno"]) = (json!(path.to_string_lossy()), json!(source.raw_os_error()));
    } else if let Some(first) = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error()) {
        json["path"] = json!(first.path.as_ref().map(|path| path.to_string_lossy()));
        (json["position"], json["help"]) = (json!(first.position), json!(first.help));
    }
    Failure::new_err(json.to_string())
}

/// Reads what the package has made of a caller's arguments.
pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(mistake)?;
    serde_json::from_value(value).map_err(mistake)
}

pub fn mistake(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}
