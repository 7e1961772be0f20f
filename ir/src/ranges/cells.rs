//! One flat numbering of the elements of all variables.

use std::ops;

use crate::access::Cell;
use crate::{Id, Model, VarId};

#[derive(Clone, Debug)]
pub(super) struct Cells {
    /// The first cell of each variable, and then the number of cells.
    starts: Vec<usize>,
}

impl Cells {
    pub fn new(model: &Model) -> Self {
        let mut starts = vec![0];
        for variable in model.variables.iter() {
            starts.push(starts[starts.len() - 1] + variable.initial.len());
        }
        Self { starts }
    }

    pub fn count(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub fn of(&self, variable: VarId) -> ops::Range<usize> {
        self.starts[variable.index()]..self.starts[variable.index() + 1]
    }

    /// The cells that an access may touch.
    pub fn touched_by(&self, cell: Cell) -> ops::Range<usize> {
        let all = self.of(cell.variable);
        let Some(element) = cell.element else { return all };
        let start = all.start + element as usize;
        start.min(all.end)..(start + 1).min(all.end)
    }
}
