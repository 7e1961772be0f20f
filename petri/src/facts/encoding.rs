//! Given the units, spends the invariants where they save the most bits.
//!
//! Each invariant can define one place by others. That saves a counter's whole width, but saves a unit's bit only once
//! enough members are gone. So the fields take turns, the cheapest bit first, and a turn that saves nothing is undone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spelunk_base::Meter;
use spelunk_ir::{Dependency, IdVec, define_id};
use spelunk_solver::sparse::{Row, RowId, System};

use super::incidence::Incidence;
use super::{PerPlace, bits, variable_of};
use crate::PlaceId;

/// Dependencies are evaluated in guards, in 64 bits.
const MAX_COEFFICIENT: i64 = 1 << 10;

define_id! {
    /// A unit, or a place that is in none.
    FieldId
}

/// A way to store the markings of a net.
pub(super) struct Encoding {
    /// None of them is empty.
    pub units: Vec<Vec<PlaceId>>,
    pub dependencies: Vec<Dependency>,
    /// The estimated size of a marking.
    pub bits: u32,
    /// The terms that evaluating all dependencies takes.
    pub terms: usize,
    /// Whether longer dependencies would have been of use.
    pub was_cramped: bool,
}

/// What all encodings of a net start from.
pub(super) struct Encoder<'n> {
    pub matrix: &'n Incidence<'n>,
    invariants: Vec<Row>,
    /// What each place costs in a field of its own.
    pub widths: PerPlace<u32>,
}

impl<'n> Encoder<'n> {
    pub fn new(matrix: &'n Incidence, mut invariants: Vec<Row>, widths: PerPlace<u32>) -> Self {
        invariants.retain(|row| row.terms.iter().all(|(column, _)| widths[PlaceId::from(*column)] > 0));
        Self { matrix, invariants, widths }
    }

    /// Encodes with the disjoint `units`, and dependencies of up to `max_terms`. `equations` add to the invariants.
    pub fn encode(&self, units: &[&[PlaceId]], equations: &[&Row], max_terms: usize, meter: &Meter) -> Encoding {
        let rows = equations.iter().copied().chain(&self.invariants);
        let setup = 10 * self.widths.len() + rows.clone().map(|row| 8 + 4 * row.terms.len()).sum::<usize>();
        let mut draft = Draft::new(self, units, System::new(self.widths.len(), rows.cloned()), max_terms);
        let mut turns: BinaryHeap<_> = draft.fields.ids().map(|field| draft.turn(field)).collect();
        while let Some(Reverse((.., field))) = turns.pop().filter(|_| !meter.is_spent()) {
            if draft.narrow(field, meter) && draft.fields[field].stored > 0 {
                turns.push(draft.turn(field));
            }
        }
        meter.charge(setup);
        draft.finish()
    }
}

struct Field {
    places: Vec<PlaceId>,
    is_unit: bool,
    /// How many of the places are not dependent.
    stored: usize,
}

impl Field {
    /// How many places have to go before the field is narrower.
    fn excess(&self) -> usize {
        self.stored + 1 - (1 << self.stored.ilog2())
    }
}

struct Draft<'e> {
    encoder: &'e Encoder<'e>,
    fields: IdVec<FieldId, Field>,
    field_of: PerPlace<Option<FieldId>>,
    system: System,
    /// The place that each row defines. No other row mentions it.
    defined: IdVec<RowId, Option<PlaceId>>,
    is_dependent: PerPlace<bool>,
    max_terms: usize,
    was_cramped: bool,
}

/// A place that became dependent, with what it takes to undo that.
struct Removal {
    place: PlaceId,
    row: RowId,
    former_rows: Vec<(RowId, Row)>,
}

impl<'e> Draft<'e> {
    fn new(encoder: &'e Encoder, units: &[&[PlaceId]], system: System, max_terms: usize) -> Self {
        let places = encoder.widths.len();
        let mut draft = Self {
            encoder,
            fields: IdVec::default(),
            field_of: vec![None; places].into(),
            defined: vec![None; system.rows().len()].into(),
            system,
            is_dependent: vec![false; places].into(),
            max_terms,
            was_cramped: false,
        };
        units.iter().for_each(|unit| draft.add_field(unit, true));
        for (place, &width) in encoder.widths.entries() {
            if width > 0 && draft.field_of[place].is_none() {
                draft.add_field(&[place], false);
            }
        }
        draft
    }

    fn add_field(&mut self, places: &[PlaceId], is_unit: bool) {
        let id = self.fields.push(Field { places: places.to_vec(), is_unit, stored: places.len() });
        places.iter().for_each(|&place| self.field_of[place] = Some(id));
    }

    fn width(&self, field: &Field) -> u32 {
        if field.is_unit || field.stored == 0 {
            bits(field.stored as i64)
        } else {
            self.encoder.widths[field.places[0]]
        }
    }

    /// First come the fields that give the most for an equation, then small ones, then those that few guards read.
    fn turn(&self, id: FieldId) -> Reverse<(usize, Reverse<u32>, usize, usize, FieldId)> {
        let field = &self.fields[id];
        let saving = if field.is_unit { 1 } else { self.width(field) };
        Reverse((field.excess(), Reverse(saving), field.stored, self.encoder.matrix.readers[field.places[0]].len(), id))
    }

    /// Makes just enough places dependent to narrow `field`, or none.
    fn narrow(&mut self, field: FieldId, meter: &Meter) -> bool {
        let excess = self.fields[field].excess();
        let options = self.options(field, meter).into_iter().filter_map(|place| self.remove(place, meter));
        let removals: Vec<Removal> = options.take(excess).collect();
        let narrowed = removals.len() == excess;
        if !narrowed {
            removals.into_iter().rev().for_each(|removal| self.undo(removal));
        }
        narrowed
    }

    /// The places of `field` that have a short definition, best first; none if there are too few rows to narrow it.
    fn options(&mut self, field: FieldId, meter: &Meter) -> Vec<PlaceId> {
        let mut definitions = Vec::new();
        for &place in &self.fields[field].places {
            let rows = self.system.column(place.into(), meter);
            let free = rows.iter().filter(|(row, _)| self.defined[*row].is_none());
            definitions.extend(free.map(|&(row, _)| (row, rows.len(), place)));
        }
        definitions.sort_unstable();
        let by_row: Vec<_> = definitions.chunk_by(|a, b| a.0 == b.0).collect();
        if by_row.len() < self.fields[field].excess() {
            return Vec::new();
        }
        let mut options = Vec::new();
        for same_row in by_row {
            let terms = self.terms(same_row[0].0, same_row[0].2);
            if terms <= self.max_terms {
                let readers = &self.encoder.matrix.readers;
                options.extend(same_row.iter().map(|&(_, uses, place)| (terms, uses, readers[place].len(), place)));
            } else {
                self.was_cramped = true;
            }
        }
        options.sort_unstable();
        options.into_iter().map(|(.., place)| place).collect()
    }

    /// The free row that defines `place` in the fewest terms, if that is few enough.
    fn shortest_definition(&mut self, place: PlaceId, meter: &Meter) -> Option<RowId> {
        let rows = self.system.column(place.into(), meter).into_iter();
        let usable = rows.filter(|&(row, coefficient)| self.defined[row].is_none() && coefficient.abs() == 1);
        let (terms, row) = usable.map(|(row, _)| (self.terms(row, place), row)).min()?;
        (terms <= self.max_terms).then_some(row)
    }

    /// What evaluating `place` from `row` costs. "No other member of its unit is marked" is one test, and counts as free.
    fn terms(&self, row: RowId, place: PlaceId) -> usize {
        let (row, id) = (&self.system.rows()[row], self.field_of[place]);
        let unit = id.map(|id| &self.fields[id]).filter(|field| field.is_unit);
        let is_complement = unit
            .is_some_and(|unit| row.terms.len() == unit.stored + usize::from(self.is_dependent[place]))
            && row
                .terms
                .iter()
                .all(|&(column, weight)| self.field_of[PlaceId::from(column)] == id && weight == row.constant);
        if is_complement { 0 } else { row.terms.len() - 1 }
    }

    /// Makes `place` dependent, unless that spoils a dependency that mentions it.
    fn remove(&mut self, place: PlaceId, meter: &Meter) -> Option<Removal> {
        if meter.is_spent() {
            return None;
        }
        let row = self.shortest_definition(place, meter)?;
        meter.charge(self.system.rows()[row].terms.len());
        let removal = Removal { place, row, former_rows: self.system.eliminate(place.into(), row, meter)? };
        self.set_dependent(place, row, true);
        let mut touched = removal.former_rows.iter().map(|(row, _)| *row).chain([row]);
        if touched.all(|row| self.defined[row].is_none_or(|dependent| self.is_acceptable(row, dependent))) {
            return Some(removal);
        }
        self.was_cramped = true;
        self.undo(removal);
        None
    }

    fn is_acceptable(&self, id: RowId, dependent: PlaceId) -> bool {
        let row = &self.system.rows()[id];
        self.terms(id, dependent) <= self.max_terms
            && row.coefficient(dependent.into()).abs() == 1
            && row.terms.iter().all(|(_, coefficient)| coefficient.abs() <= MAX_COEFFICIENT)
    }

    fn undo(&mut self, removal: Removal) {
        self.set_dependent(removal.place, removal.row, false);
        for (id, row) in removal.former_rows {
            self.system.replace(id, row);
        }
    }

    fn set_dependent(&mut self, place: PlaceId, row: RowId, dependent: bool) {
        self.defined[row] = dependent.then_some(place);
        self.is_dependent[place] = dependent;
        let field = &mut self.fields[self.field_of[place].expect("only a field's places are removed")];
        field.stored = if dependent { field.stored - 1 } else { field.stored + 1 };
    }

    fn finish(self) -> Encoding {
        let definitions = || self.defined.entries().filter_map(|(row, place)| Some((row, (*place)?)));
        let stored = |field: &Field| field.places.iter().copied().filter(|&place| !self.is_dependent[place]).collect();
        Encoding {
            units: self.fields.iter().filter(|field| field.is_unit && field.stored > 0).map(stored).collect(),
            dependencies: definitions().map(|(row, place)| solve(&self.system.rows()[row], place)).collect(),
            bits: self.fields.iter().map(|field| self.width(field)).sum(),
            terms: definitions().map(|(row, place)| self.terms(row, place)).sum(),
            was_cramped: self.was_cramped,
        }
    }
}

/// Solves `row` for `place`, whose coefficient is 1 or -1.
fn solve(row: &Row, place: PlaceId) -> Dependency {
    let sign = row.coefficient(place.into());
    let others = row.terms.iter().filter(|(column, _)| PlaceId::from(*column) != place);
    Dependency {
        variable: variable_of(place),
        constant: sign * row.constant,
        terms: others.map(|&(column, weight)| (-sign * weight, variable_of(PlaceId::from(column)))).collect(),
    }
}
