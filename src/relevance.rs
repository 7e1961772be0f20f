//! Which optimisations have anything to work on in a search.

use spelunk_runtime::store::Tuning;

use crate::store::Kind;
use crate::{Model, Optimisation, Options, Profile};

impl Profile {
    /// Whether switching `optimisation` off could change this exploration, which was of `model` under `options`.
    pub fn can_depend_on(&self, optimisation: Optimisation, model: &Model, options: &Options) -> bool {
        let (ir, bits, kind) = (model.ir(), self.exploration.state_bits, options.get_store());
        let is_folded = ir.commands.iter().any(|command| !command.binders.is_empty());
        let is_compact = self.exploration.store.as_ref().is_some_and(|store| store.name == "compact");
        // A lossless store keeps a state as a key of one word, or else as a record.
        let has_keys = !kind.may_lose() && (bits <= 64 || is_compact);
        let is_applicable = match optimisation {
            Optimisation::Unfolding => {
                ir.colouring.is_some() && !is_folded && options.settings(Some(model)).precompiled.is_none()
            }
            Optimisation::Invariants => !ir.facts.dependencies.is_empty(),
            Optimisation::Units => !ir.facts.units.is_empty(),
            Optimisation::Sieve => !is_folded,
            Optimisation::Skipping => self.skipped > 0,
            Optimisation::Quotient => has_keys || matches!(kind, Kind::Hash),
            Optimisation::Recent => has_keys && bits <= 64 * Tuning::MOST_RECENT_WORDS,
            Optimisation::Numbering => {
                matches!(kind, Kind::Auto | Kind::Compact) && bits > Tuning::MOST_UNNUMBERED_BITS
            }
            Optimisation::Grouping => has_keys,
            Optimisation::Bitmap => has_keys && bits <= Tuning::MOST_BITMAP_BITS,
            // Exploring has no formulas that could share anything.
            Optimisation::Sharing => false,
            _ => true,
        };
        is_applicable && options.settings(Some(model)).uses(optimisation)
    }
}
