//! How much work the facts of a net may take. A step is about one visit to an entry of a sparse matrix.

use spelunk_base::Meter;

/// Steps that nobody notices: some milliseconds.
const MOMENT: usize = 1_000_000;
/// The size from which a net outgrows the caches, so that each step takes several times as long.
const HUGE: usize = 200_000;

/// `effort` shares of what a net with `size` places and arcs deserves.
///
/// A share is hundreds of passes over a small net, and some twenty over a large one. It shrinks again for a huge net,
/// down to a single pass.
pub(super) fn for_net(size: usize, effort: usize) -> Meter<'static> {
    let share = |size: usize| (20_000 + 150 * size).min(MOMENT) + 20 * size;
    let share = if size <= HUGE { share(size) } else { (share(HUGE) / size.div_ceil(HUGE)).max(size) };
    Meter::new((effort * share) as u64)
}

/// `effort` shares for a net that serves one question only. A share is a few passes.
pub(super) fn hurried(size: usize, effort: usize) -> Meter<'static> {
    Meter::new(for_net(size, effort).left().min((effort * (20_000 + 4 * size)) as u64))
}

/// Caps what is left, for work that only polishes a result and so need not grow with the net.
pub(super) fn keep_for_polish(meter: &Meter) {
    meter.set_left(meter.left().min(MOMENT as u64));
}
