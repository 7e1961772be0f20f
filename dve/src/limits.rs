//! How large a model may be. One that passes a limit is refused before the work that the limit guards.

/// The most bytes in a file.
pub const FILE_BYTES: usize = 16 << 20;

/// The most characters in a name, which the label of each step repeats.
pub const NAME_CHARACTERS: usize = 1024;

/// How deep brackets may nest, and how deep operators may. A run of `and`, of `or`, or of `+` and `-` counts once.
///
/// An operator becomes at most three levels of the IR, whose passes recurse.
pub const NESTING: usize = 128;

/// The most values in a model: variables, constants, array elements, buffer cells and one location for each process.
pub const VALUES: usize = 1 << 16;

/// The most commands, after senders are paired with receivers or `system sync` is multiplied out.
pub const COMMANDS: usize = 250_000;

/// The most bytes that those commands would take if they were written out as text.
pub const EXPANDED_BYTES: usize = 64 << 20;

/// The most operators and operands that come of writing out parameters, quantifiers, loops, calls, and whole arrays and
/// records.
pub const EXPANDED_NODES: usize = 1 << 23;

/// The most errors that one reading reports, and the most warnings.
pub const DIAGNOSTICS: usize = 50;

/// The most characters that a template may have, and that its expansion may hold at one time.
pub const TEMPLATE_CHARACTERS: usize = 4 << 20;

/// The most characters that the macro calls of a template may produce in all, counting those that are expanded further.
pub const TEMPLATE_WORK: usize = 64 << 20;

/// The most macro calls in an expansion. One round of a `forloop` takes five.
pub const TEMPLATE_CALLS: usize = 1_000_000;

/// The most macro calls that may be open within each other's arguments.
pub const TEMPLATE_NESTING: usize = 10_000;

/// The size of a BEEM description.
pub const DESCRIPTION_BYTES: usize = 1 << 20;
