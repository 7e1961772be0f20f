//! The elements of all variables under one numbering.

use std::ops;

use spelunk_ir::access::Cell;
use spelunk_ir::analyses::{Analyses, Linear};
use spelunk_ir::{Expr, IdVec, MAX_TOKENS, Model, Range, Role, VarId, Variable};

/// An element of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct CellId(pub usize);

pub(super) struct Cells<'m> {
    pub model: &'m Model,
    analyses: Analyses<'m>,
    starts: IdVec<VarId, usize>,
    /// For each cell its variable, and the values that it ever holds.
    cells: Vec<(VarId, Range)>,
}

impl<'m> Cells<'m> {
    pub fn new(model: &'m Model, analyses: Analyses<'m>) -> Self {
        let ranges = analyses.ranges();
        let (mut starts, mut cells) = (IdVec::default(), Vec::new());
        for (id, variable) in model.variables.entries() {
            starts.push(cells.len());
            cells.extend(
                (0..variable.initial.len()).map(|element| (id, values(variable, ranges.held_element(id, element)))),
            );
        }
        Self { model, analyses, starts, cells }
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    pub fn range(&self, cell: CellId) -> Range {
        self.cells[cell.0].1
    }

    /// Its variable, and its position in that.
    pub fn element(&self, cell: CellId) -> (VarId, usize) {
        let (variable, _) = self.cells[cell.0];
        (variable, cell.0 - self.starts[variable])
    }

    pub fn role(&self, cell: CellId) -> &'m Role {
        &self.model.variables[self.cells[cell.0].0].role
    }

    pub fn is_location(&self, cell: CellId) -> bool {
        matches!(self.role(cell), Role::Location(_))
    }

    /// What reads the cell.
    pub fn expr(&self, cell: CellId) -> Expr {
        let (variable, element) = self.element(cell);
        self.model.elements(variable).nth(element).expect("a cell is an element")
    }

    /// The cells that an access may touch.
    pub fn touched(&self, access: Cell) -> impl Iterator<Item = CellId> + use<> {
        let (skipped, taken) = access.element.map_or((0, usize::MAX), |element| (element as usize, 1));
        self.of(access.variable).skip(skipped).take(taken).map(CellId)
    }

    fn of(&self, variable: VarId) -> ops::Range<usize> {
        let start = self.starts[variable];
        start..start + self.model.variables[variable].initial.len()
    }

    /// The terms and the constant of the sum of `exprs`, each times its factor, if that is linear and cannot wrap.
    pub fn linear(&self, exprs: &[(&Expr, i64)]) -> Option<(Vec<(CellId, i64)>, i64)> {
        let Linear { terms, constant } = self.analyses.linear(exprs)?;
        let term = |(cell, factor): (Cell, i64)| Some((self.touched(cell).next()?, factor));
        Some((terms.into_iter().map(term).collect::<Option<_>>()?, constant))
    }
}

/// A place that may get to the limit on tokens may get beyond it too.
fn values(variable: &Variable, held: Range) -> Range {
    if variable.role == Role::Tokens && held.max == MAX_TOKENS { Range::new(held.min, i64::MAX) } else { held }
}
