//! Searches that survive their process.
//!
//! Each state is appended to a log when it is expanded. A checkpoint then only has to add the states that wait, and a
//! manifest that says how much of each file counts. So its cost does not grow with the store, and it can still be
//! written when memory has run out. Files hold plain packed states, and the manifest says how to read those, so nothing
//! depends on a hash function, a store, or the way in which a layout is chosen.

mod block;
mod encoding;
mod folder;
mod journal;
mod manifest;
mod reader;
mod writer;

pub(crate) use self::folder::Folder;
pub(crate) use self::journal::{Journal, Saving, Sealed};
