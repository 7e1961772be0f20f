//! A table of figures and bars, for the terminal or for a page.

use super::text::escape;
use super::{Cell, Filter};

/// Rows of equal length. In a site, one with headings can be sorted by any column.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) title: String,
    /// One for each column, or none.
    pub(super) headings: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
    filters: Vec<Filter>,
    notes: Vec<String>,
}

impl Table {
    /// There is a heading for each column, or for none.
    pub fn new(title: impl Into<String>, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let (headings, rows) = (headings.iter().map(|&it| it.into()).collect(), rows.into_iter().collect());
        Self { title: title.into(), headings, rows, filters: Vec::new(), notes: Vec::new() }
    }

    /// Names, each with its value.
    pub fn facts<'a>(title: impl Into<String>, facts: impl IntoIterator<Item = (&'a str, Cell)>) -> Self {
        Self::new(title, &[], facts.into_iter().map(|(name, value)| vec![Cell::text(name), value]))
    }

    /// Names, each with its value and with what it means.
    pub(crate) fn terms<'a>(title: &str, terms: impl IntoIterator<Item = (&'a str, Cell, &'a str)>) -> Self {
        let row = |(name, value, meaning): (&str, Cell, &str)| vec![Cell::Term(name.into(), meaning.into()), value];
        Self::new(title, &[], terms.into_iter().map(row))
    }

    /// With these sentences below it.
    #[must_use]
    pub fn with_notes(mut self, notes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.notes.extend(notes.into_iter().map(Into::into));
        self
    }

    pub(crate) fn with_filters(self, filters: &[Filter]) -> Self {
        Self { filters: filters.into(), ..self }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.rows.is_empty() && self.notes.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn is_numeric(&self, column: usize) -> bool {
        matches!(self.rows.first().and_then(|row| row.get(column)).map(Cell::content), Some(Cell::Number(_)))
    }

    /// For the terminal, with its title.
    pub fn text(&self) -> String {
        let headings = Some(self.headings.clone()).filter(|it| !it.is_empty() && !self.is_empty());
        let meaning = |cell: &Cell| if let Cell::Term(_, meaning) = cell { Some(meaning.clone()) } else { None };
        let rows = self.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::plain).chain(meaning(&row[0]))));
        let grid = Vec::from_iter(headings.into_iter().chain(rows));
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

    pub(super) fn html(&self) -> String {
        let heading = |(column, heading): (usize, &String)| {
            let class = if self.is_numeric(column) { r#" class="number""# } else { "" };
            format!("<th{class}>{}</th>", escape(heading))
        };
        let headings: String = self.headings.iter().enumerate().filter(|_| !self.is_empty()).map(heading).collect();
        let (class, head) = match headings.is_empty() {
            true => ("facts", headings),
            false => ("grid", format!("<thead><tr>{headings}</tr></thead>\n")),
        };
        let cell = |(column, cell): (usize, &Cell)| cell.html(column == 0);
        let row = |row: &Vec<Cell>| format!("<tr>{}</tr>\n", String::from_iter(row.iter().enumerate().map(cell)));
        let (form, rows) = (Filter::form(&self.filters, self), String::from_iter(self.rows.iter().map(row)));
        let notes: String = self.notes.iter().map(|note| super::note(note)).collect();
        format!(
            "{form}<div class=\"scroll\"><table class=\"{class}\">\n{head}<tbody>\n{rows}</tbody></table></div>\n{notes}"
        )
    }
}
