//! The small textual notations for place/transition nets: [`tina`]'s `.net`, its drawings in [`ndr`], and [`lola`]'s.
//!
//! ```
//! let net = spelunk_notations::tina::read("pl wound (3)  tr tick wound ->")?.net;
//! assert_eq!((net.places.len(), net.transitions.len()), (1, 1));
//! # Ok::<(), spelunk_ir::Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

pub mod lola;
pub mod ndr;
mod nodes;
mod text;
pub mod tina;

use spelunk_ir::Diagnostic;
use spelunk_petri::Net;

/// The longest text that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 30;

/// A net, and what the reader has to say about its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The net.
    pub net: Net,
    /// The kinds of content that were skipped.
    pub ignored: Vec<String>,
    /// Names that are probably slips, although the format allows them.
    pub warnings: Vec<Diagnostic>,
}

type Parsed<T> = Result<T, Diagnostic>;
