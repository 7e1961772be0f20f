//! What a reference names, and its value.

use spelunk_ir::typing::Check;
use spelunk_ir::{BinaryOp, Expr};

use super::{Memory, Translator, Value};
use crate::symbols::{Builtin, ProcessId, Symbol, VariableId};
use crate::syntax::ast::{self, Name, Reference, Selector, Selectors, Span};
use crate::types::{Field, Scalar, Type, combinations};

/// A part of a variable.
#[derive(Clone)]
pub struct Place {
    pub variable: VariableId,
    /// Which process of an array it belongs to.
    pub member: usize,
    /// The first of its columns.
    pub column: usize,
    /// Its position in the dimensions that have been indexed so far.
    pub index: Expr,
    pub ty: Type,
}

impl Place {
    pub fn whole(variable: VariableId, member: usize, ty: Type) -> Self {
        Self { variable, member, column: 0, index: Expr::Const(0), ty }
    }

    fn element(self, coordinate: Expr) -> Self {
        let Type::Array(index, element) = &self.ty else { unreachable!("only an array has an index") };
        Self { index: Expr::position(self.index, index.size(), coordinate), ty: Type::clone(element), ..self }
    }

    fn field(self, field: &Field) -> Self {
        Self { column: self.column + field.column, ty: field.ty.clone(), ..self }
    }

    /// Its elements or its fields.
    pub fn parts(&self) -> Vec<Self> {
        match &self.ty {
            Type::Array(index, _) => (0..index.size()).map(|it| self.clone().element(Expr::Const(it as i64))).collect(),
            Type::Record(record) => record.fields.iter().map(|field| self.clone().field(field)).collect(),
            _ => Vec::new(),
        }
    }

    /// Each scalar in it with its part of `value`. One value that is no array fills a whole array.
    pub fn scatter(self, value: Value, cells: &mut Vec<(Self, Value)>) {
        match (&self.ty, value) {
            (Type::Array(..), Value::Array(parts)) | (Type::Record(_), Value::Record(parts)) => {
                self.parts().into_iter().zip(parts).for_each(|(place, part)| place.scatter(part, cells));
            }
            (Type::Array(..) | Type::Record(_), filling) => {
                self.parts().into_iter().for_each(|place| place.scatter(filling.clone(), cells));
            }
            (_, value) => cells.push((self, value)),
        }
    }

    /// The type of a place that is no array and no record.
    pub fn scalar(&self) -> Scalar {
        self.ty.as_scalar().expect("the place is one cell")
    }
}

impl<M: Memory> Translator<'_, M> {
    pub(super) fn reference(&mut self, reference: &Reference) -> Value {
        match self.symbols.meanings[reference.name.id].expect("checking gives each name a meaning") {
            Symbol::Variable(_) => {
                let place = self.place(reference);
                self.load(place, reference)
            }
            Symbol::Process(process) => self.of_process(process, reference),
            Symbol::Binder(binder) => {
                let (_, value) = self.bound.iter().rfind(|(it, _)| *it == binder).expect("a parameter is bound");
                let value = value.clone();
                value.leaves().into_iter().for_each(|leaf| self.spend_on(leaf, &reference.span));
                self.part_of(value, self.symbols.binders[binder].clone(), reference)
            }
            Symbol::Enumerator(_, position) => Value::Present(Expr::Const(position.into())),
            Symbol::Builtin(Builtin::Deadlock) => Value::Present(Expr::Deadlock),
            _ => Value::Absent,
        }
    }

    /// What a reference names that starts with a variable.
    pub fn place(&mut self, reference: &Reference) -> Place {
        self.select(&reference.name, self.member, reference.selectors.clone())
    }

    fn select(&mut self, name: &Name, member: usize, selectors: Selectors) -> Place {
        let id = self.symbols.variable(name);
        let variable = &self.symbols.variables[id];
        let mut place = Place::whole(id, if variable.owner.is_some() { member } else { 0 }, variable.ty.clone());
        for selector in selectors {
            place = match (selector, place.ty.clone()) {
                // The IR checks the one index that such an array has.
                (Selector::Index(index), _) if variable.is_plain => place.element(self.number(&index)),
                (Selector::Index(index), Type::Array(domain, _)) => {
                    place.element(self.coordinate(name, &index, domain))
                }
                (Selector::Dot(name), Type::Record(record)) => place.field(&record.fields[self.field_position(&name)]),
                _ => unreachable!("checking has matched each selector with a type"),
            };
        }
        if variable.is_plain && matches!(place.ty, Type::Array(..)) { place.element(Expr::Const(0)) } else { place }
    }

    fn field_position(&self, name: &Name) -> usize {
        let Some(Symbol::Field(_, position)) = self.symbols.meanings[name.id] else {
            unreachable!("{name:?} is no field")
        };
        position as usize
    }

    /// `index` of `array`, counted from 0.
    fn coordinate(&mut self, array: &Name, index: &ast::Expr, domain: Scalar) -> Expr {
        let (what, value) = (format!("an index of `{}`", array.text), self.value(index));
        let value = self.present(value, &what, &index.span);
        Expr::offset(self.checked(value, domain.range, Check::Range, &what, &index.span), -domain.range.min)
    }

    /// Which process or channel of `array` the `indices` choose. No more of them are taken than there are `domains`.
    pub fn member<'t>(
        &mut self,
        array: &Name,
        domains: &[Scalar],
        indices: impl Iterator<Item = ast::Expr<'t>>,
    ) -> Expr {
        domains.iter().zip(indices).fold(Expr::Const(0), |row, (&domain, index)| {
            Expr::position(row, domain.size(), self.coordinate(array, &index, domain))
        })
    }

    fn load(&mut self, place: Place, reference: &Reference) -> Value {
        if let Type::Scalar(scalar) = place.ty {
            return Value::scalar(self.memory.read(place, reference), scalar);
        }
        self.spend(place.ty.cells().saturating_mul(place.index.size()), &reference.span);
        if self.failure.is_some() {
            return Value::NOTHING;
        }
        let parts = place.parts().into_iter().map(|part| self.load(part, reference)).collect();
        if let Type::Array(..) = place.ty { Value::Array(parts) } else { Value::Record(parts) }
    }

    /// `P[e].s` or `P[e]->v`.
    fn of_process(&mut self, process: ProcessId, reference: &Reference) -> Value {
        let domains = &self.symbols.processes[process].indices;
        let member = self.member(&reference.name, domains, reference.indices());
        self.among(member, combinations(domains), &reference.span, |it, member| {
            let mut rest = reference.selectors.clone();
            match rest.nth(domains.len()) {
                Some(Selector::Arrow(local)) => {
                    let place = it.select(&local, member, rest);
                    it.load(place, reference)
                }
                Some(Selector::Dot(location)) => {
                    let (at, tested) = (it.memory.location(process, member, reference), it.symbols.location(&location));
                    Value::Present(Expr::folded_binary(BinaryOp::Eq, at, Expr::Const(tested.into())))
                }
                _ => unreachable!("checking has found a member here"),
            }
        })
    }

    /// What the selectors of `reference` choose from the `value` of a parameter.
    fn part_of(&mut self, mut value: Value, mut ty: Type, reference: &Reference) -> Value {
        for selector in reference.selectors.clone() {
            let (Value::Array(mut parts) | Value::Record(mut parts)) = value else { return Value::NOTHING };
            (value, ty) = match (selector, ty) {
                (Selector::Index(index), Type::Array(domain, element)) => {
                    let coordinate = self.coordinate(&reference.name, &index, domain);
                    (
                        self.among(coordinate, parts.len(), &index.span, |_, nth| parts[nth].clone()),
                        Type::clone(&element),
                    )
                }
                (Selector::Dot(name), _) => {
                    (parts.swap_remove(self.field_position(&name)), self.symbols.type_of(&name))
                }
                _ => unreachable!("checking has matched each selector with a type"),
            };
        }
        value
    }

    /// The one of `count` values of one type that has the number `chosen`.
    pub(super) fn among(
        &mut self,
        chosen: Expr,
        count: usize,
        span: &Span,
        mut option: impl FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        match chosen {
            _ if self.failure.is_some() => return Value::NOTHING,
            Expr::Const(nth) => return option(self, nth as usize),
            _ => {}
        }
        let (mut sums, mut shape) = (Vec::<Vec<Expr>>::new(), Value::NOTHING);
        for nth in 0..count {
            let is_chosen = Expr::binary(BinaryOp::Eq, chosen.clone(), Expr::Const(nth as i64));
            shape = option(self, nth);
            sums.resize(shape.leaves().len(), Vec::new());
            for (sum, leaf) in sums.iter_mut().zip(shape.leaves()) {
                self.spend(is_chosen.size().saturating_mul(leaf.size()), span);
                if self.failure.is_some() {
                    return Value::NOTHING;
                }
                sum.push(self.memory.model().when(&is_chosen, leaf));
            }
        }
        shape.with_leaves(&mut sums.into_iter().map(Expr::total))
    }
}
