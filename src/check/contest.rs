//! From an examination of the Model Checking Contest to claims.

use std::io::BufRead;
use std::path::Path;

use spelunk_checker::{Claim, Request};
use spelunk_logic::{Scope, contest};

use super::Claims;
use crate::{Diagnostic, Error, Examination, Model, Run};

impl Run {
    /// The claims of `examination`, named by their ids, about `model` from the instance at `path`.
    ///
    /// The contest counts every state without a step as a deadlock, and asks for no assertion, trace or warning.
    pub fn prepare_examination(&self, model: &Model, path: &Path, examination: Examination) -> Result<Claims, Error> {
        self.supervise(|| claims(model, path, examination))
    }
}

fn claims(model: &Model, path: &Path, examination: Examination) -> Result<Claims, Error> {
    if model.loaded.has_horizon {
        return Err(Error::unsupported("the contest's examinations need a net whose colours are known in advance"));
    }
    let name = format!("{}.xml", examination.name());
    let refuse = |cause: String| Error::Model(vec![Diagnostic::error(cause).about(Some(path))]);
    let read = |xml: &mut dyn BufRead| contest::read(xml, &Scope::new(model.ir()), Some(examination.time()));
    let file = match examination.may_have_file() && model.is_net() {
        true => spelunk_pnml::read_beside(path, &name, read).map_err(|error| refuse(error.to_string()))?,
        false => None,
    };
    let mut claims = Claims::new(model, Request::for_verdicts(Vec::new()));
    claims.request.counts_deadlocks = false;
    let Some(file) = file else {
        let property = examination.global_property().ok_or_else(|| refuse(format!("there is no {name}")))?;
        claims.request.claims.push(Claim::from(property).named(examination.name()));
        return Ok(claims);
    };
    if let (true, Some(error)) = (file.entries.is_empty(), file.errors.first()) {
        return Err(refuse(format!("{name}: {error}")));
    }
    let warning = |error: &contest::Error| Diagnostic::warning(format!("{name}: {error}"));
    claims.warnings.extend(file.errors.iter().map(warning));
    for entry in file.entries {
        match entry.property {
            Ok(property) => claims.request.claims.push(Claim::from(property).named(entry.id)),
            Err(error) => {
                claims.warnings.push(warning(&error));
                claims.unread.push(entry.id);
            }
        }
    }
    Ok(claims)
}
