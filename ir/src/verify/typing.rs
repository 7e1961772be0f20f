//! Checks that types and specifications refer to what exists, and that a family has as many cells as it says.

use std::collections::HashSet;

use super::{CodeChecker, Flaw, MAX_DEPTH, Site, VerifyError, at, require, variable};
use crate::specification::{Formula, Kind};
use crate::typing::{Family, Function, HOLE, Index, Type};
use crate::{ChannelId, Id, IntType, Model, Port, Range, TableId, TempId, TypeId, VarId};

impl CodeChecker<'_> {
    pub(super) fn typing(&mut self) -> Result<(), VerifyError> {
        let (model, mut members) = (self.model, HashSet::new());
        let typing = &model.typing;
        typing.types.entries().try_for_each(|(id, ty)| at(Site::Type(id), verify_type(ty)))?;
        typing.checks.keys().try_for_each(|&table| at(Site::Check(table), verify_check(model, table)))?;
        for (index, family) in typing.families.iter().enumerate() {
            at(Site::Family(index), verify_family(model, family, &mut members))?;
        }
        for (&channel, types) in &typing.messages {
            at(Site::Message(channel), verify_message(model, channel, types))?;
        }
        for port in model.outline.moves.iter().filter_map(|step| step.port.as_ref()) {
            if let (Port::Send(channel, values), Some(types)) = (port, typing.messages.get(&port.channel())) {
                at(Site::Message(*channel), require(values.len() == types.len(), Flaw::BadMessage))?;
            }
        }
        for (index, function) in typing.functions.iter().enumerate() {
            at(Site::Function(index), self.function(function))?;
        }
        let mut specifications = model.specifications.iter().enumerate();
        specifications.try_for_each(|(index, it)| at(Site::Specification(index), self.formula(&it.formula, it.kind, 1)))
    }

    fn function(&mut self, function: &Function) -> Result<(), Flaw> {
        known(self.model, function.result)?;
        function.parameters.iter().try_for_each(|index| verify_index(self.model, index))?;
        self.temps.extend((0..function.parameters.len()).map(|nth| (TempId::new(nth), true)));
        self.expr(&function.body, 1, false)?;
        self.temps.clear();
        Ok(())
    }

    fn formula(&mut self, formula: &Formula, kind: Kind, depth: usize) -> Result<(), Flaw> {
        require(depth <= MAX_DEPTH, Flaw::TooDeep)?;
        match formula {
            Formula::State(_, condition) => self.expr(condition, 1, true),
            Formula::Apply(operator, operands) => {
                let fits = operator.arity().map_or(!operands.is_empty(), |arity| arity == operands.len());
                require(fits && kind.allows(*operator), Flaw::BadOperator)?;
                operands.iter().try_for_each(|operand| self.formula(operand, kind, depth + 1))
            }
        }
    }
}

fn known(model: &Model, ty: TypeId) -> Result<&Type, Flaw> {
    model.typing.types.get(ty.index()).ok_or(Flaw::UnknownType(ty))
}

fn verify_type(ty: &Type) -> Result<(), Flaw> {
    require(ty.values.min <= ty.values.max && IntType::I32.range().covers(ty.values), Flaw::BadType)?;
    require(ty.names.is_empty() || ty.names.len() == ty.size(), Flaw::BadType)
}

fn verify_check(model: &Model, table: TableId) -> Result<(), Flaw> {
    let entries = &model.tables.get(table.index()).ok_or(Flaw::UnknownTable(table))?.values;
    let is_run = IntType::I32.range().contains(entries[0]) && entries.iter().zip(entries[0]..).all(|(a, b)| *a == b);
    require(is_run, Flaw::BadCheck)
}

fn verify_index(model: &Model, index: &Index) -> Result<(), Flaw> {
    require(model.typing.checks.contains_key(&index.check), Flaw::BadCheck)?;
    let (entries, ty) = (&model.tables[index.check].values, known(model, index.ty)?);
    require(entries[0] == ty.values.min && entries.len() == ty.size(), Flaw::BadCheck)
}

fn verify_family(model: &Model, family: &Family, members: &mut HashSet<VarId>) -> Result<(), Flaw> {
    family.indices.iter().try_for_each(|index| verify_index(model, index))?;
    let (ty, first) =
        (known(model, family.value)?, variable(model, *family.variables.first().ok_or(Flaw::BadFamily)?)?);
    for &id in &family.variables {
        let member = variable(model, id)?;
        let is_alike =
            (member.range, &member.role, member.initial.len()) == (first.range, &first.role, first.initial.len());
        require(members.insert(id) && is_alike, Flaw::BadFamily)?;
    }
    let mut cells = vec![1usize];
    for index in &family.indices {
        cells.push(cells[cells.len() - 1].saturating_mul(model.typing.types[index.ty].size()));
    }
    let divides = cells.contains(&family.variables.len())
        && cells.last() == Some(&(family.variables.len() * first.initial.len()));
    let holds = [ty.values, Range::new(ty.none(), ty.values.max)].contains(&first.range);
    require(divides && holds && family.path.matches(HOLE).count() == family.indices.len(), Flaw::BadFamily)
}

fn verify_message(model: &Model, id: ChannelId, types: &[TypeId]) -> Result<(), Flaw> {
    types.iter().try_for_each(|&ty| known(model, ty).map(drop))?;
    let channel = model.outline.channels.get(id.index()).ok_or(Flaw::UnknownChannel(id))?;
    require(channel.queue.as_ref().is_none_or(|queue| queue.fields.len() == types.len()), Flaw::BadMessage)
}
