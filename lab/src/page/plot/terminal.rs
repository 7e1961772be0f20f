//! A plot as columns of block characters.

use super::Plot;
use crate::page::text::{PERCENT, Units, count, percent};

const COLUMNS: usize = 60;
const ROWS: usize = 4;
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

impl Plot {
    /// The first series, whose points are evenly spaced, on linear axes. Where several share a column, the highest shows.
    pub(crate) fn text(&self) -> String {
        let points = self.series.first().map_or(&[][..], |(_, points)| points);
        let Some((first, last)) = points.first().zip(points.last()) else { return String::new() };
        let highest = |points: &[(f64, f64)]| points.iter().map(|it| it.1).fold(0.0, f64::max);
        let (most, repeats) = (highest(points), (COLUMNS / points.len()).clamp(1, 4));
        // Rounding up keeps a small value from looking like none.
        let height = |points: &[(f64, f64)]| (highest(points) / most * (8 * ROWS) as f64).ceil() as usize;
        let heights = Vec::from_iter(points.chunks(points.len().div_ceil(COLUMNS)).map(height));
        let top = label(most, self.y.units);
        let row = |row: usize| {
            let columns = heights.iter().map(|height| EIGHTHS[height.saturating_sub(8 * row).min(8)].repeat(repeats));
            let label = if row + 1 == ROWS { &top[..] } else { "" };
            format!("  {label:>11} │{}", String::from_iter(columns)).trim_end().to_owned() + "\n"
        };
        let [start, end] = [first.0, last.0].map(|it| label(it, self.x.units));
        let room = (heights.len() * repeats).saturating_sub(start.len()).max(end.len() + 1);
        let rows = String::from_iter((0..ROWS).rev().map(row));
        format!("  {}\n{rows}{:15}{start}{end:>room$}  {}\n", self.title, "", self.x.label)
    }
}

fn label(value: f64, units: Units) -> String {
    if units == PERCENT { percent(value) } else { count(value.round() as u64) }
}
