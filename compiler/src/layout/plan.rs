//! Deciding how each variable is stored, and with how many bits.

use spelunk_ir::access::Access;
use spelunk_ir::ranges::Ranges;
use spelunk_ir::{BinaryOp, Command, Dependency, Id, IdVec, Model, Range, Role, VarId};

use super::space::{self, Item};
use super::{Field, Grid, Guesses, Layout, Member, Number, Storage, bits_for, order};
use crate::Tuning;

/// A proved bound is used if it costs at most this many bits more than the guess, since it saves restarts.
/// Each restart makes certainty worth more.
const BITS_FOR_CERTAINTY: u32 = 2;

impl Layout {
    /// Lays out the states of a verified model. `probed` are the accesses of further expressions to be evaluated on it.
    pub fn new(model: &Model, probed: &[Access], guesses: &Guesses, tuning: Tuning) -> Self {
        let ranges = if tuning.ranges { model.analyses().ranges() } else { &Ranges::declared(model) };
        let edges =
            model.property.iter().flat_map(|automaton| automaton.edges.iter().map(|edge| automaton.command(edge)));
        let accesses: Vec<Access> =
            model.commands.iter().map(Access::of).chain(edges.map(|command: Command| Access::of(&command))).collect();
        let mut planner = Planner { model, ranges, guesses, tuning, items: Vec::new(), variables: IdVec::default() };
        planner.plan(&computed_indices(model, accesses.iter().chain(probed)));

        let Planner { items, mut variables, .. } = planner;
        let uses: Vec<Vec<u32>> = accesses.iter().map(|access| items_used(&variables, access)).collect();
        let sequence =
            if tuning.ordering { order::by_affinity(items.len(), &uses) } else { (0..items.len()).collect() };
        let (fields, words) = space::allocate(&items, &sequence);
        variables.iter_mut().for_each(|storage| settle(storage, &fields));
        let middle = order::best_cut(&items, &fields, &uses);
        let dead = model.commands.ids().map(|command| ranges.is_dead(command)).collect();
        Self { variables, dead, words, bits: items.iter().map(|item| item.total_bits()).sum(), middle }
    }
}

/// Until items have their places, the `word` of a field is the number of its item.
struct Planner<'a> {
    model: &'a Model,
    ranges: &'a Ranges,
    guesses: &'a Guesses,
    tuning: Tuning,
    items: Vec<Item>,
    variables: IdVec<VarId, Storage>,
}

impl Planner<'_> {
    fn plan(&mut self, computed: &[bool]) {
        let facts = &self.model.facts;
        let mut dependencies = vec![None; self.model.variables.len()];
        if self.tuning.invariants {
            facts
                .dependencies
                .iter()
                .for_each(|dependency| dependencies[dependency.variable.index()] = Some(dependency));
        }
        let mut unit_of = vec![None; self.model.variables.len()];
        let believed =
            facts.units.iter().zip(&self.guesses.units).filter(|(_, believed)| self.tuning.units && **believed);
        let varying = |unit: &[VarId]| {
            unit.iter().copied().filter(|&place| self.ranges.held(place).as_single().is_none()).collect()
        };
        let mut units: Vec<(Vec<VarId>, Option<Field>)> = believed.map(|(unit, _)| (varying(unit), None)).collect();
        for (unit, (members, _)) in units.iter().enumerate() {
            members.iter().zip(1..).for_each(|(member, code)| unit_of[member.index()] = Some((unit, code)));
        }
        for variable in self.model.variables.ids() {
            let storage = if let Some(dependency) = dependencies[variable.index()] {
                Storage::Derived(dependency.clone(), self.ranges.held(variable))
            } else if let Some((unit, code)) = unit_of[variable.index()] {
                let (members, field) = &mut units[unit];
                let members = members.len() as u32;
                let field = *field.get_or_insert_with(|| self.item(bits_for(members.into()), 1));
                Storage::Member(Member { field, code, members })
            } else {
                self.numbers(variable, computed[variable.index()])
            };
            self.variables.push(storage);
        }
        dependencies.into_iter().flatten().for_each(|dependency| self.narrow(dependency));
    }

    fn item(&mut self, bits: u8, count: usize) -> Field {
        let bits = self.rounded(bits);
        if bits == 0 {
            return Field::default();
        }
        self.items.push(Item { bits, count: count as u32 });
        Field { word: self.items.len() as u32 - 1, shift: 0, bits }
    }

    fn rounded(&self, bits: u8) -> u8 {
        if self.tuning.packing || bits == 0 { bits } else { bits.max(8).next_power_of_two() }
    }

    fn numbers(&mut self, variable: VarId, computed_index: bool) -> Storage {
        let length = self.model.variables[variable].initial.len();
        let each: Vec<Range> = (0..length).map(|element| self.ranges.held_element(variable, element)).collect();
        if computed_index && each.iter().any(|range| range.as_single().is_none()) {
            let number = self.number(variable, self.ranges.held(variable), length);
            return Storage::Numbers(vec![number; length], Some(Grid { first: number.field, length: length as u32 }));
        }
        Storage::Numbers(each.into_iter().map(|range| self.number(variable, range, 1)).collect(), None)
    }

    fn number(&mut self, variable: VarId, proved: Range, count: usize) -> Number {
        let (bits, guess) = (bits_for(proved.max.abs_diff(proved.min)), self.rounded(self.guesses.bits[variable]));
        let slack = BITS_FOR_CERTAINTY * (1 + 4 * self.guesses.widenings());
        if self.model.variables[variable].role != Role::Tokens || u32::from(bits) <= u32::from(guess) + slack {
            return Number { field: self.item(bits, count), range: proved, guessed: false };
        }
        let field = self.item(guess, count);
        Number { field, range: Range::new(proved.min, proved.min + field.top() as i64), guessed: true }
    }

    /// Bounds a dependent place by what its terms can hold. One that might overflow is stored after all, for no step
    /// checks a place that has no field.
    fn narrow(&mut self, dependency: &Dependency) {
        let range_of = |term| match &self.variables[term] {
            Storage::Numbers(numbers, _) => numbers[0].range,
            _ => Range::new(0, 1),
        };
        let terms =
            dependency.terms.iter().map(|&(factor, term)| BinaryOp::Mul.range(Range::single(factor), range_of(term)));
        let sum = terms.fold(Range::single(dependency.constant), |sum, term| BinaryOp::Add.range(sum, term));
        let (place, held) = (dependency.variable, self.ranges.held(dependency.variable));
        let range = held.meet(sum).unwrap_or(held);
        self.variables[place] = match range.max < self.model.variables[place].range.max {
            true => Storage::Derived(dependency.clone(), range),
            false => self.numbers(place, false),
        };
    }
}

/// Which variables are arrays that something reads or writes at a computed index.
fn computed_indices<'a>(model: &Model, accesses: impl Iterator<Item = &'a Access>) -> Vec<bool> {
    let mut computed = vec![false; model.variables.len()];
    for cell in accesses.flat_map(|access| access.reads.iter().chain(&access.writes)) {
        computed[cell.variable.index()] |= cell.element.is_none() && model.variables[cell.variable].is_array;
    }
    computed
}

fn items_used(variables: &IdVec<VarId, Storage>, access: &Access) -> Vec<u32> {
    let fields = access.reads.iter().chain(&access.writes).filter_map(|cell| match &variables[cell.variable] {
        Storage::Numbers(numbers, _) => numbers.get(cell.element.unwrap_or(0) as usize).map(|number| number.field),
        Storage::Member(member) => Some(member.field),
        Storage::Derived(..) => None,
    });
    let mut items: Vec<u32> = fields.filter(|field| field.bits > 0).map(|field| field.word).collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Replaces item numbers by the places that the items got.
fn settle(storage: &mut Storage, fields: &[Field]) {
    let settled = |field: Field| if field.bits == 0 { field } else { fields[field.word as usize] };
    match storage {
        Storage::Numbers(numbers, Some(grid)) => {
            grid.first = settled(grid.first);
            numbers.iter_mut().zip(0..).for_each(|(number, index)| number.field = grid.field(index));
        }
        Storage::Numbers(numbers, None) => numbers.iter_mut().for_each(|number| number.field = settled(number.field)),
        Storage::Member(member) => member.field = settled(member.field),
        Storage::Derived(..) => {}
    }
}
