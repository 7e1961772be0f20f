//! Reads place/transition nets and symmetric nets in PNML (ISO/IEC 15909-2) and its editors' dialects, as a stream.
//!
//! Whatever could change a net's behaviour is either understood or refused by name. Nothing of that kind is dropped.
//!
//! ```
//! let text = r#"
//!     <pnml><net id="clock"><page id="main">
//!       <place id="wound"><initialMarking><text>3</text></initialMarking></place>
//!       <transition id="tick"/>
//!       <arc id="a" source="wound" target="tick"/>
//!     </page></net></pnml>"#;
//! let net = spelunk_pnml::read(text.as_bytes())?.net.plain().expect("it has no colours");
//! assert_eq!(spelunk_petri::lower(&net).commands.len(), 1);
//! # Ok::<(), spelunk_pnml::Error>(())
//! ```

#![forbid(unsafe_code)]

mod coloured;
mod components;
mod container;
mod content;
mod dialect;
mod document;
mod error;
mod extras;
mod fields;
mod graph;
mod gunzip;
mod limit;
mod nupn;
mod objects;
mod stochastic;
mod subprocesses;
mod token_classes;
mod tool_specific;
mod vocabulary;
mod write;
mod xml;

pub use container::{read, read_beside, read_path, recognises, unpack};
pub use error::{Error, ErrorKind, Warning};
pub use limit::Limit;
pub use write::write;

/// A net, and what the reader has to say about its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The first net of the file.
    pub net: spelunk_petri::AnyNet,
    /// The editor that seems to have written the file, or `standard`.
    pub dialect: &'static str,
    /// Reasons why the net may not be what its author meant.
    pub warnings: Vec<Warning>,
    /// The kinds of content that were skipped, such as `graphics`, in alphabetical order.
    pub ignored: Vec<String>,
}
