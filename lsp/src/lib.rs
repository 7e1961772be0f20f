//! A server of the Language Server Protocol for DVE.
//!
//! This crate is only the protocol: what there is to say about a text comes from [`spelunk_dve`]. The server keeps the
//! open texts and nothing else, because reading one again is quick enough for every keystroke.

#![forbid(unsafe_code)]

mod document;
mod positions;
mod requests;
mod server;

use lsp_server::Connection;
use spelunk_dve::Setting;

/// How a conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked the server to shut down, and then to exit.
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
    let (connection, threads) = Connection::stdio();
    let ending = server::run(&connection, settings);
    // A client that is still connected keeps the reading thread busy, so that it cannot be waited for.
    if ending.is_ok() || connection.receiver.try_recv().is_err_and(|error| error.is_disconnected()) {
        drop(connection);
        threads.join().map_err(|error| Error(error.to_string()))?;
    }
    ending.map_err(|error| Error(error.to_string()))
}
