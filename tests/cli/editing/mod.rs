//! The tools for writing DVE.

mod fmt;
mod lint;
mod lsp;
