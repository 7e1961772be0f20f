//! Reads and writes untimed nets in `.net`, the textual format of the Tina toolbox.
//!
//! ```
//! let net = spelunk_tina::read("pl wound (3)  tr tick wound ->")?.net;
//! assert_eq!((net.places.len(), net.transitions.len()), (1, 1));
//! # Ok::<(), spelunk_ir::Diagnostic>(())
//! ```

#![forbid(unsafe_code)]

mod read;
mod scanner;
mod slips;
mod write;

pub use read::{Reading, read};
pub use scanner::recognises;
pub use write::write;

/// The longest text that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 30;
