//! The notations for DVE models.

use std::io::Write;

use spelunk::{Instance, Loaded};

use super::Setback;
use crate::cli::{Failed, messages};

pub fn dve(loaded: &Loaded, out: &mut dyn Write) -> Result<(), Setback> {
    Ok(spelunk_dve::export::dve(instance(loaded)?, out)?)
}

fn instance(loaded: &Loaded) -> Result<&Instance, Failed> {
    let refuse = || messages::error("this notation is for DVE models, and needs the model's own file");
    loaded.instance.as_deref().ok_or_else(refuse)
}
