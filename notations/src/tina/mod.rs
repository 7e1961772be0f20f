//! Reads and writes untimed nets in `.net`, the textual format of the Tina toolbox.

mod read;
pub(crate) mod scanner;
mod slips;
mod write;

pub use read::read;
pub use scanner::recognises;
pub use write::write;
