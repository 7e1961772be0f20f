//! The inverse of a sparse basis, as a product of elementary matrices: an LU factorisation, then one for each pivot.
//!
//! The bases of a net are nearly triangular. So singletons are peeled off, and the little that remains is eliminated
//! column by column.

use spelunk_base::{Lists, define_id};

define_id! {
    /// A row of the basis.
    Row
}

/// The entries of a column, by row.
pub type Column = [(u32, f64)];

/// What is smaller than this is taken for a rounding error.
pub const NOISE: f64 = 1e-11;

/// The identity, but for one column.
#[derive(Clone, Copy)]
struct Eta {
    row: u32,
    inverse_pivot: f64,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct Factors {
    etas: Vec<Eta>,
    entries: Vec<(u32, f64)>,
}

impl Factors {
    /// Factorises the square matrix of `columns`, and says which of them each row solves for. `None` if it is singular.
    pub fn of(columns: &[&Column], work: &mut usize) -> Option<(Self, Vec<usize>)> {
        let mut peeling = Peeling::new(columns);
        let singletons = peeling.singletons();
        let (mut factors, mut upper) = (Self::default(), Vec::new());
        let mut owners = vec![usize::MAX; columns.len()];
        let mut eliminate = |factors: &mut Self, owners: &mut [usize], index, column: &Column, row: u32| {
            let pivot = column.iter().find(|entry| entry.0 == row).expect("the pivot is in the column").1;
            let others = column.iter().copied().filter(|entry| entry.0 != row);
            let is_done = |entry: &(u32, f64)| owners[entry.0 as usize] != usize::MAX;
            let below = others.clone().filter(|entry| !is_done(entry)).map(|(row, value)| (row, value / pivot));
            let lower = factors.store(row, 1.0, below);
            factors.etas.extend(lower);
            upper.extend(factors.store(row, pivot, others.filter(is_done)));
            owners[row as usize] = index;
        };
        for (index, row) in singletons {
            eliminate(&mut factors, &mut owners, index, columns[index], row);
        }
        let first = factors.etas.len();
        let mut dense = vec![0.0; columns.len()];
        for index in peeling.remainder() {
            let column = factors.transform(first, columns[index], &mut dense);
            *work += factors.etas.len() - first + 8 * column.len();
            let open = column.iter().filter(|entry| owners[entry.0 as usize] == usize::MAX);
            let largest = open.clone().fold(1e-8, |most: f64, entry| most.max(entry.1.abs()));
            let stable = open.filter(|entry| entry.1.abs() >= 0.1 * largest);
            let &(row, _) = stable.min_by_key(|entry| peeling.in_row[entry.0 as usize])?;
            columns[index].iter().for_each(|entry| peeling.in_row[entry.0 as usize] -= 1);
            eliminate(&mut factors, &mut owners, index, &column, row);
        }
        factors.etas.extend(upper.into_iter().rev());
        *work += 20 * (columns.len() + factors.entries.len());
        Some((factors, owners))
    }

    /// An elementary matrix, unless it is the identity.
    fn store(&mut self, row: u32, pivot: f64, others: impl Iterator<Item = (u32, f64)>) -> Option<Eta> {
        let start = self.entries.len() as u32;
        self.entries.extend(others);
        let end = self.entries.len() as u32;
        (start < end || pivot != 1.0).then_some(Eta { row, inverse_pivot: pivot.recip(), start, end })
    }

    fn others(&self, eta: &Eta) -> &Column {
        &self.entries[eta.start as usize..eta.end as usize]
    }

    /// `column` after the eliminations from number `first` on. `dense` is all zeros before and after.
    fn transform(&self, first: usize, column: &Column, dense: &mut [f64]) -> Vec<(u32, f64)> {
        let mut touched = Vec::from_iter(column.iter().map(|entry| entry.0));
        column.iter().for_each(|&(row, value)| dense[row as usize] = value);
        for eta in &self.etas[first..] {
            let factor = dense[eta.row as usize];
            if factor.abs() > NOISE {
                for &(row, value) in self.others(eta) {
                    dense[row as usize] -= factor * value;
                    touched.push(row);
                }
            }
        }
        let entries = touched.into_iter().map(|row| (row, std::mem::take(&mut dense[row as usize])));
        entries.filter(|entry| entry.1.abs() > NOISE).collect()
    }

    /// Replaces the column that `row` solves for by one whose solution is `solved`.
    pub fn replace(&mut self, row: u32, pivot: f64, solved: &Column) {
        let eta = self.store(row, pivot, solved.iter().copied().filter(|entry| entry.0 != row));
        self.etas.extend(eta);
    }

    /// The work of one solve.
    pub fn size(&self) -> usize {
        2 * self.etas.len() + self.entries.len()
    }

    /// Multiplies the column `vector` by the inverse.
    pub fn solve(&self, vector: &mut [f64]) {
        for eta in &self.etas {
            let value = vector[eta.row as usize];
            if value.abs() > NOISE {
                let value = value * eta.inverse_pivot;
                vector[eta.row as usize] = value;
                self.others(eta).iter().for_each(|&(row, entry)| vector[row as usize] -= value * entry);
            }
        }
    }

    /// Multiplies the row `vector` by the inverse.
    pub fn solve_transposed(&self, vector: &mut [f64]) {
        for eta in self.etas.iter().rev() {
            let sum: f64 = self.others(eta).iter().map(|&(row, entry)| vector[row as usize] * entry).sum();
            vector[eta.row as usize] = (vector[eta.row as usize] - sum) * eta.inverse_pivot;
        }
    }
}

/// Finds the pivots that cause no fill.
struct Peeling<'a> {
    columns: &'a [&'a Column],
    is_taken: Vec<bool>,
    /// How many columns that are not taken have an entry in each row.
    in_row: Vec<u32>,
}

impl<'a> Peeling<'a> {
    fn new(columns: &'a [&'a Column]) -> Self {
        let mut in_row = vec![0; columns.len()];
        columns.iter().copied().flatten().for_each(|entry| in_row[entry.0 as usize] += 1);
        Self { columns, is_taken: vec![false; columns.len()], in_row }
    }

    /// Columns with their pivot rows: first those with one entry in an open row, then those that are alone in a row.
    fn singletons(&mut self) -> Vec<(usize, u32)> {
        let columns = self.columns;
        let entries =
            columns.iter().enumerate().flat_map(|(index, column)| column.iter().map(move |e| (Row(e.0), index)));
        let rows = Lists::group(columns.len(), entries);
        let mut is_open = vec![true; columns.len()];
        let mut in_column = Vec::from_iter(columns.iter().map(|column| column.len()));
        let mut pivots = Vec::with_capacity(columns.len());
        let mut ready = Vec::from_iter((0..columns.len()).filter(|&index| in_column[index] == 1));
        while let Some(index) = ready.pop() {
            let Some(&(row, _)) = columns[index].iter().find(|entry| is_open[entry.0 as usize]) else { continue };
            is_open[row as usize] = false;
            self.take(index, row, &mut pivots);
            for &other in &rows[Row(row)] {
                in_column[other] -= 1;
                ready.extend((in_column[other] == 1).then_some(other));
            }
        }
        let mut ready = Vec::from_iter((0..columns.len() as u32).filter(|&row| self.in_row[row as usize] == 1));
        while let Some(row) = ready.pop() {
            let alone = rows[Row(row)].iter().find(|&&index| !self.is_taken[index]);
            let Some(&index) = alone.filter(|_| is_open[row as usize]) else { continue };
            self.take(index, row, &mut pivots);
            ready.extend(columns[index].iter().map(|entry| entry.0).filter(|&row| self.in_row[row as usize] == 1));
        }
        pivots
    }

    fn take(&mut self, index: usize, row: u32, pivots: &mut Vec<(usize, u32)>) {
        self.is_taken[index] = true;
        self.columns[index].iter().for_each(|entry| self.in_row[entry.0 as usize] -= 1);
        pivots.push((index, row));
    }

    /// The columns that are not taken, the sparsest first.
    fn remainder(&self) -> Vec<usize> {
        let mut rest = Vec::from_iter((0..self.columns.len()).filter(|&index| !self.is_taken[index]));
        rest.sort_by_key(|&index| self.columns[index].len());
        rest
    }
}
