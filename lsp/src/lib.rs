//! A server of the Language Server Protocol for DVE.
//!
//! This crate is only the protocol: what there is to say about a text comes from [`spelunk_dve`]. The server keeps the
//! open texts and nothing else, because reading one again is quick enough for every keystroke.

#![forbid(unsafe_code)]

mod document;
mod positions;
mod requests;
mod server;
mod transport;

use spelunk_dve::Setting;

use crate::transport::Transport;

/// How a conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked the server to shut down before it left.
    Orderly,
    /// The client left without that.
    Abrupt,
}

/// The client did not keep to the protocol, or could not be reached.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Talks to an editor on stdin and stdout until it leaves. Diagnostics are for the parameters in `settings`.
pub fn serve(settings: &[Setting]) -> Result<Ending, Error> {
    let (connection, transport) = Transport::open().map_err(|error| Error(error.to_string()))?;
    let ending = server::run(&connection, settings);
    transport.close(connection).map_err(|error| Error(error.to_string()))?;
    ending.map_err(|error| Error(error.to_string()))
}
