//! Sparse linear equations over the integers. Arithmetic is exact, and gives `None` where it would overflow.

use std::cmp::Ordering;

use spelunk_base::{IdVec, Meter, define_id};

use crate::integers::gcd;

define_id! {
    /// An unknown.
    pub Column
}
define_id! {
    /// An equation of a [`System`].
    pub RowId
}

/// `Σ coefficient · unknown = constant`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The nonzero coefficients, in ascending order of columns.
    pub terms: Vec<(Column, i64)>,
    /// The right side.
    pub constant: i64,
}

impl Row {
    /// The `unknowns`, which are in ascending order, add up to `constant`.
    pub fn sum(unknowns: &[impl Into<Column> + Copy], constant: i64) -> Self {
        Self { terms: unknowns.iter().map(|&unknown| (unknown.into(), 1)).collect(), constant }
    }

    /// The coefficient of `column`, which may be zero.
    pub fn coefficient(&self, column: Column) -> i64 {
        self.terms.binary_search_by_key(&column, |term| term.0).map_or(0, |index| self.terms[index].1)
    }

    /// Whether no coefficient is negative.
    pub fn is_semipositive(&self) -> bool {
        self.terms.iter().all(|&(_, coefficient)| coefficient > 0)
    }

    /// Multiplies both sides by -1.
    pub fn negate(&mut self) {
        self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient = -*coefficient);
        self.constant = -self.constant;
    }

    /// A positive multiple of this row plus a multiple of `pivot`, in which `column` does not occur.
    pub fn without(&self, column: Column, pivot: &Self) -> Option<Self> {
        self.cancel(self.coefficient(column), pivot, pivot.coefficient(column))
    }

    /// The combination, in lowest terms, under which a quantity that is `ours` here and `theirs` in `pivot` is zero.
    pub fn cancel(&self, ours: i64, pivot: &Self, theirs: i64) -> Option<Self> {
        let common = gcd(ours, theirs);
        let (scale, pivot_scale) = (theirs.abs() / common, -theirs.signum() * ours / common);
        let mix = |a: i64, b: i64| {
            a.checked_mul(scale)?.checked_add(b.checked_mul(pivot_scale)?).filter(|&sum| sum != i64::MIN)
        };

        let mut terms = Vec::with_capacity(self.terms.len() + pivot.terms.len());
        let (mut left, mut right) = (self.terms.as_slice(), pivot.terms.as_slice());
        let head = |terms: &[(Column, i64)]| terms.first().copied().unwrap_or((Column(u32::MAX), 0));
        while !left.is_empty() || !right.is_empty() {
            let ((i, a), (j, b)) = (head(left), head(right));
            let term;
            (term, left, right) = match i.cmp(&j) {
                Ordering::Less => ((i, mix(a, 0)?), &left[1..], right),
                Ordering::Greater => ((j, mix(0, b)?), left, &right[1..]),
                Ordering::Equal => ((i, mix(a, b)?), &left[1..], &right[1..]),
            };
            if term.1 != 0 {
                terms.push(term);
            }
        }
        Some(Self { terms, constant: mix(self.constant, pivot.constant)? }.in_lowest_terms())
    }

    fn in_lowest_terms(mut self) -> Self {
        let divisor = self.terms.iter().fold(self.constant.abs(), |d, term| if d == 1 { 1 } else { gcd(term.1, d) });
        if divisor > 1 {
            self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            self.constant /= divisor;
        }
        self
    }
}

/// Equations, with an index from each column to the rows that have it.
pub struct System {
    rows: IdVec<RowId, Row>,
    /// May also list rows that have lost the column, and list a row twice. A look-up tidies it.
    index: IdVec<Column, Vec<RowId>>,
}

impl System {
    /// The `rows`, over so many `columns`.
    pub fn new(columns: usize, rows: impl IntoIterator<Item = Row>) -> Self {
        let mut system = Self { rows: IdVec::default(), index: vec![Vec::new(); columns].into() };
        for row in rows {
            let id = system.rows.push(Row::default());
            system.replace(id, row);
        }
        system
    }

    /// The equations.
    pub fn rows(&self) -> &IdVec<RowId, Row> {
        &self.rows
    }

    /// The rows that have `column`, in ascending order, each with its coefficient.
    pub fn column(&mut self, column: Column, meter: &Meter) -> Vec<(RowId, i64)> {
        let listed = &mut self.index[column];
        meter.charge(6 + 3 * listed.len());
        listed.sort_unstable();
        listed.dedup();
        let mut entries = Vec::with_capacity(listed.len());
        listed.retain(|&id| {
            let coefficient = self.rows[id].coefficient(column);
            entries.extend((coefficient != 0).then_some((id, coefficient)));
            coefficient != 0
        });
        entries
    }

    /// Returns the row that was there.
    pub fn replace(&mut self, id: RowId, row: Row) -> Row {
        let mut old = self.rows[id].terms.iter().peekable();
        for &(column, _) in &row.terms {
            while old.next_if(|term| term.0 < column).is_some() {}
            if old.peek().is_none_or(|term| term.0 != column) {
                self.index[column].push(id);
            }
        }
        std::mem::replace(&mut self.rows[id], row)
    }

    /// Takes `column` out of every row but `pivot`, and returns the rows as they were. On `None`, nothing has changed.
    pub fn eliminate(&mut self, column: Column, pivot: RowId, meter: &Meter) -> Option<Vec<(RowId, Row)>> {
        let mut rows = Vec::new();
        for (id, _) in self.column(column, meter).into_iter().filter(|&(id, _)| id != pivot) {
            meter.charge(8 + self.rows[id].terms.len() + self.rows[pivot].terms.len());
            rows.push((id, self.rows[id].without(column, &self.rows[pivot]).filter(|_| !meter.is_spent())?));
        }
        Some(rows.into_iter().map(|(id, row)| (id, self.replace(id, row))).collect())
    }
}
