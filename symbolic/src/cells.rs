//! The scalars and the array elements of a model, numbered as in a [`State`](spelunk_ir::semantics::State).

use spelunk_base::{Id, IdVec, define_id};
use spelunk_ir::{Model, Range, Role, VarId};

define_id! {
    /// A scalar, or one element of an array.
    pub(crate) CellId
}

pub(crate) struct Cell {
    pub initial: i64,
    /// Covers its values in all reachable states.
    pub range: Range,
    pub is_place: bool,
}

pub(crate) struct Cells {
    pub all: IdVec<CellId, Cell>,
    starts: IdVec<VarId, usize>,
}

impl Cells {
    pub fn new(model: &Model) -> Self {
        let ranges = model.analyses().ranges();
        let (mut all, mut starts) = (IdVec::<CellId, Cell>::default(), IdVec::default());
        for (id, variable) in model.variables.entries() {
            starts.push(all.len());
            for (element, &initial) in variable.initial.iter().enumerate() {
                all.push(Cell { initial, range: ranges.element(id, element), is_place: variable.role == Role::Tokens });
            }
        }
        Self { all, starts }
    }

    pub fn at(&self, variable: VarId, element: usize) -> CellId {
        CellId::new(self.starts[variable] + element)
    }

    /// Those that may change. The others need no level.
    pub fn varying(&self) -> impl Iterator<Item = CellId> {
        self.all.ids().filter(|&cell| self.all[cell].range.as_single().is_none())
    }
}
