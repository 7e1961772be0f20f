//! How large a property may be. One that passes a limit is refused.

/// The most bytes in a formula, a file of properties or a HOA file.
pub const TEXT_BYTES: usize = 16 << 20;

/// The most bytes in a file of the contest's XML. One tag or text in it may have [`TEXT_BYTES`].
pub const XML_BYTES: u64 = 512 << 20;

/// The most elements in one property of such a file.
pub const XML_ELEMENTS: usize = 1 << 21;

/// How deep brackets may nest, and how deep operators may. A run of `&&`, of `||`, or of `+` and `-` counts once.
pub const NESTING: usize = 128;

/// The most operators and operands that definitions, quantifiers and `fireable` may bring into a formula, and the most in all the
/// guards of an automaton.
pub const EXPANDED_NODES: usize = 1 << 23;

/// Among those, so many count for each operator or operand in a copy that a quantifier makes of its body.
pub const TREE_NODE_WEIGHT: usize = 8;

/// The most atoms and temporal subformulas in an LTL formula, and the most propositions in a HOA file.
pub const SYMBOLS: usize = 1000;

/// The most acceptance sets. An LTL formula needs one for each goal of an `F` or a `U` in its negation.
pub const ACCEPTANCE_SETS: usize = 64;

/// The most states of an automaton, at any stage of its construction.
pub const STATES: usize = 50_000;

/// The steps that building one automaton may take, unless its [`Budget`](crate::Budget) says otherwise.
pub const WORK: u64 = 200_000_000;
