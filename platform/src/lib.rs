//! All that is particular to x86 or to Linux, each part beside a portable twin with the same functions.
//!
//! `RUSTFLAGS='--cfg spelunk_portable'` picks the twins on any machine. The rest of spelunk assumes only some Unix.

pub mod cpu;
pub mod draft;
pub mod machine;
pub mod shortage;
pub mod signals;
