//! A table of figures and bars, for the terminal or for a page.

use crate::cli::markup::escape;
use crate::cli::output::printable;

/// Characters in a full bar.
const BAR_WIDTH: usize = 20;

pub enum Cell {
    Text(String),
    /// The name of a row that is part of the one above.
    Detail(String),
    Number(String),
    /// A fraction of the full width.
    Bar(f64),
}

pub struct Table {
    pub title: String,
    /// One for each column, or none.
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
    /// Sentences below it.
    pub notes: Vec<String>,
}

impl Cell {
    /// A figure, or a dash where there is none.
    pub fn figure(value: Option<f64>, decimals: usize) -> Self {
        Self::Number(value.map_or("-".into(), |value| format!("{value:.decimals$}")))
    }

    fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => printable(text),
            Self::Detail(text) => format!("  {}", printable(text)),
            Self::Bar(fraction) => {
                let eighths = (fraction.clamp(0.0, 1.0) * (8 * BAR_WIDTH) as f64).round() as usize;
                "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
            }
        }
    }

    fn html(&self) -> String {
        match self {
            Self::Text(text) => format!("<td>{}</td>", escape(text)),
            Self::Detail(text) => format!(r#"<td class="detail">{}</td>"#, escape(text)),
            Self::Number(text) => format!(r#"<td class="number">{}</td>"#, escape(text)),
            Self::Bar(fraction) => {
                format!(r#"<td class="bar"><div style="width:{:.1}%"></div></td>"#, 100.0 * fraction)
            }
        }
    }
}

impl Table {
    fn is_numeric(&self, column: usize) -> bool {
        matches!(self.rows.first().and_then(|row| row.get(column)), Some(Cell::Number(_)))
    }

    pub fn text(&self) -> String {
        let headings = Vec::from_iter(self.headings.iter().map(|&heading| heading.to_owned()));
        let rows = self.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::text)));
        let grid =
            Vec::from_iter([headings].into_iter().filter(|it| !it.is_empty() && !self.rows.is_empty()).chain(rows));
        let width = |column: usize| grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..grid.first().map_or(0, Vec::len)).map(width));
        let line = |row: &Vec<String>| -> String {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let gap = " ".repeat(if column + 1 == row.len() && !self.is_numeric(column) {
                    0
                } else {
                    width - cell.chars().count()
                });
                if self.is_numeric(column) { format!("  {gap}{cell}") } else { format!("  {cell}{gap}") }
            });
            padded.collect()
        };
        let notes = self.notes.iter().map(|note| format!("  {note}"));
        let lines = [self.title.clone()].into_iter().chain(grid.iter().map(line)).chain(notes);
        lines.map(|line| line.trim_end().to_owned() + "\n").collect()
    }

    pub fn html(&self) -> String {
        let heading = |(column, heading): (usize, &&str)| {
            let class = if self.is_numeric(column) { r#" class="number""# } else { "" };
            format!("<th{class}>{}</th>", escape(heading))
        };
        let headings: String =
            self.headings.iter().enumerate().filter(|_| !self.rows.is_empty()).map(heading).collect();
        let rows = [headings].into_iter().chain(self.rows.iter().map(|row| row.iter().map(Cell::html).collect()));
        let rows: String = rows.filter(|row| !row.is_empty()).map(|row| format!("<tr>{row}</tr>\n")).collect();
        let notes: String = self.notes.iter().map(|note| format!("<p class=\"note\">{}</p>\n", escape(note))).collect();
        format!("<h2>{}</h2>\n<div class=\"scroll\"><table>\n{rows}</table></div>\n{notes}", escape(&self.title))
    }
}
