//! Compiled code: libraries, their cache, and the C interfaces.

mod c;
mod cache;
mod dve2c;
mod generated;
pub mod libraries;
