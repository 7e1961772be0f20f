//! The notations for nets.

use std::io::Write;

use spelunk::Loaded;
use spelunk_petri::Net;

use super::Setback;
use crate::cli::{Failed, messages};

pub fn pnml(loaded: &Loaded, out: &mut dyn Write) -> Result<(), Setback> {
    Ok(spelunk_pnml::write(net(loaded)?, out)?)
}

/// The place/transition net that was read.
fn net(loaded: &Loaded) -> Result<&Net, Failed> {
    let refuse = || match &loaded.not_unfolded {
        Some(reason) => messages::error(reason),
        None => messages::error("this notation is for Petri nets, and needs the net's own file and its unfolding"),
    };
    loaded.net.as_deref().ok_or_else(refuse)
}
