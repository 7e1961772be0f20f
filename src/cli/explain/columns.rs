//! Text in aligned columns.

use unicode_width::UnicodeWidthStr;

use crate::cli::output::printable;

/// A longer cell pushes the rest of its own row aside, rather than that of every row.
const WIDEST_COLUMN: usize = 48;
/// Lists of values are wrapped to this many columns.
const LIST_WIDTH: usize = 72;

pub enum Row {
    Cells(Vec<String>),
    /// A line that takes no part in the columns.
    Across(String),
}

/// The rows, indented by two spaces. A column that is empty in every row takes no room.
pub fn aligned(rows: &[Row]) -> String {
    let mut widths = Vec::new();
    for row in rows {
        let Row::Cells(cells) = row else { continue };
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = printable(cell).width().clamp(*width, WIDEST_COLUMN);
        }
    }
    let padded = |(cell, &width): (&String, &usize)| {
        let cell = printable(cell);
        if width == 0 { cell } else { format!("{cell}{:1$}", "", 2 + width.saturating_sub(cell.width())) }
    };
    let line = |row: &Row| match row {
        Row::Cells(cells) => cells.iter().zip(&widths).map(padded).collect(),
        Row::Across(text) => printable(text),
    };
    rows.iter().map(|row| ["  ", line(row).trim_end(), "\n"].concat()).collect()
}

/// `items` with commas between them, on as many lines as they need. Those beyond `most` are only counted.
pub fn wrapped(items: &[String], most: usize) -> Vec<String> {
    let rest = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().take(most).chain(&rest) {
        match lines.last_mut() {
            Some(line) if line.width() + item.width() + 3 <= LIST_WIDTH => line.extend([", ", item]),
            last => {
                last.into_iter().for_each(|line| line.push(','));
                lines.push(item.clone());
            }
        }
    }
    lines
}
