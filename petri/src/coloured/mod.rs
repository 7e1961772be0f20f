//! Symmetric nets (ISO/IEC 15909), in a normal form.
//!
//! A reader resolves all that is only notation. Products are flattened, and the dot sort is the product of no sorts. A
//! variable of a product sort is one variable for each component. Tuples are multiplied out over sums, and negations
//! are pushed into the comparisons. What remains is few enough cases to unfold, or to translate, directly.

mod fold;
mod guard;
mod lower;
mod multiset;
mod net;
#[cfg(feature = "random")]
pub mod random;
mod unfold;

pub use fold::{Oversized, fold};
pub use guard::{Comparison, Guard};
pub use lower::lower;
pub use multiset::{Component, Difference, Multiset, Scalar, Shifted, Tuple};
pub use net::{
    ColouredArc, ColouredNet, ColouredPlace, ColouredPlaceId, ColouredTransition, ColouredTransitionId, Variable,
    VariableId,
};
pub use spelunk_ir::sort::{Colour, Domain, Enumeration, Sort, Value};
pub use unfold::{Limits, Resource, TooLarge, Unfolding, unfold};
