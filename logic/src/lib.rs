//! Properties of models: their syntax, their names, and the forms in which searches check them.
//!
//! A [`Scope`] reads a formula against a model. An LTL formula then becomes a [`Buchi`] automaton that runs beside the
//! model, and a CTL formula a term of a [`NormalForm`](ctl::NormalForm). This crate knows neither a model's language
//! nor how states are stored.
//!
//! ```
//! use spelunk_logic::{Budget, Scope};
//!
//! let text = "process Lamp { state off, on; init off; trans off -> on {}, on -> off {}; } system async;";
//! let model = spelunk_dve::read("lamp.dve", text, &Default::default()).model.unwrap();
//! let claim = Scope::new(&model).ltl("GF Lamp.on")?;
//! assert_eq!(claim.to_string(), "G (F Lamp.on)");
//!
//! let violations = claim.value.violations(Budget::default())?;
//! assert_eq!(violations.states().len(), 2);
//! let product = violations.attach(model, &claim.value.atoms)?;
//! assert!(product.property.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod automaton;
mod budget;
pub mod contest;
pub mod ctl;
mod formula;
pub mod hoa;
pub mod limits;
pub mod ltl;
pub mod properties;
#[cfg(feature = "random")]
pub mod random;
mod resolve;
mod syntax;

pub use automaton::Buchi;
pub use budget::{Budget, Refusal};
pub use formula::{Atom, AtomId, Atoms, Formula, Temporal};
pub use resolve::{Parsed, Scope, parse_ltl};
pub use syntax::spell;
