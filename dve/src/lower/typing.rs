//! What the IR keeps of the types, so that traces and formulas can speak in their terms.

use foldhash::HashMap;
use spelunk_ir::typing::{self, Check, Family, HOLE, Index};
use spelunk_ir::{Alias, Expr, Id, Meaning, Model, Range, Table, TableId, TempId, TypeId, VarId};

use super::Lowerer;
use super::buffer::{Buffer, fields};
use super::storage::Link;
use crate::symbols::{Channel, FunctionId, Symbols};
use crate::syntax::ast;
use crate::translate::Value;
use crate::types::{Scalar, Sort, Type};

/// A function that is larger than this when written out is of use only within the model.
const EXPORTED_NODES: usize = 1 << 16;

/// The types and the checks that a model has got so far.
pub struct Catalogue<'s> {
    symbols: &'s Symbols,
    types: HashMap<Scalar, TypeId>,
    checks: HashMap<(Range, Check, String), TableId>,
}

impl<'s> Catalogue<'s> {
    pub fn new(symbols: &'s Symbols) -> Self {
        Self { symbols, types: HashMap::default(), checks: HashMap::default() }
    }

    /// Lets formulas run over each type with a name, and use the names of enumerations.
    pub fn add_named_types(&mut self, model: &mut Model) {
        for (name, ty) in self.symbols.types.iter() {
            let Some(scalar) = ty.as_scalar().filter(|scalar| !scalar.is_optional) else { continue };
            let id = self.ty(scalar, model);
            if model.typing.types[id].name != *name {
                // A further name for a symmetric type is no further symmetry.
                let own = typing::Type { name: name.clone(), is_symmetric: false, ..model.typing.types[id].clone() };
                model.typing.types.push(own);
            }
        }
        let names = self.symbols.sets.iter().flat_map(|set| set.names.iter().zip(0..));
        model
            .aliases
            .extend(names.map(|(name, value)| Alias { name: name.clone(), meaning: Meaning::Constant(value) }));
    }

    fn ty(&mut self, scalar: Scalar, model: &mut Model) -> TypeId {
        *self.types.entry(Scalar { is_optional: false, ..scalar }).or_insert_with(|| {
            let (name, names) = match scalar.sort {
                Sort::Bool => ("bool".to_owned(), vec!["false".to_owned(), "true".to_owned()]),
                Sort::Enum(set) | Sort::Symmetric(set) => {
                    (self.symbols.sets[set].name.clone(), self.symbols.sets[set].names.clone())
                }
                Sort::Machine(_) | Sort::Range => Default::default(),
            };
            model.typing.types.push(typing::Type {
                name,
                values: scalar.range,
                names,
                is_symmetric: scalar.is_symmetric(),
            })
        })
    }

    pub fn check(&mut self, range: Range, check: Check, what: &str, model: &mut Model) -> TableId {
        *self.checks.entry((range, check, what.to_owned())).or_insert_with(|| {
            let table = model.tables.push(Table { name: what.to_owned(), values: (range.min..=range.max).collect() });
            model.typing.checks.insert(table, check);
            table
        })
    }

    fn index(&mut self, scalar: Scalar, what: &str, model: &mut Model) -> Index {
        Index { ty: self.ty(scalar, model), check: self.check(scalar.range, Check::Range, what, model) }
    }

    pub fn add_family(
        &mut self,
        path: String,
        indices: &[Scalar],
        value: Scalar,
        variables: Vec<VarId>,
        model: &mut Model,
    ) {
        let indices = indices.iter().map(|&index| self.index(index, "this index", model)).collect();
        let family = Family { path, indices, value: self.ty(value, model), variables };
        model.typing.families.push(family);
    }

    /// Says what the messages of an array of channels are, and the variables of their buffers.
    pub fn add_channels(&mut self, name: &str, channel: &Channel, links: &[Link], model: &mut Model) {
        let is_plain =
            |ty: &Type| matches!(ty, Type::Scalar(Scalar { sort: Sort::Machine(_), is_optional: false, .. }));
        if channel.indices.is_empty() && channel.types.iter().all(is_plain) {
            return;
        }
        let fields = fields(channel);
        if !fields.is_empty() {
            let types = Vec::from_iter(fields.iter().map(|field| self.ty(field.column.scalar, model)));
            model.typing.messages.extend(links.iter().map(|link| (link.id, types.clone())));
        }
        let buffers = Vec::from_iter(links.iter().filter_map(|link| link.buffer.as_ref()));
        if !buffers.is_empty() {
            self.add_buffers(&format!("{name}{}", HOLE.repeat(channel.indices.len())), channel, &buffers, model);
        }
    }

    fn add_buffers(&mut self, path: &str, channel: &Channel, buffers: &[&Buffer], model: &mut Model) {
        let (lengths, length) =
            (buffers.iter().map(|buffer| buffer.length).collect(), Scalar::below(channel.capacity + 1));
        self.add_family(format!("{path}.length"), &channel.indices, length, lengths, model);
        let fields = fields(channel);
        let mut order = Vec::from_iter(0..fields.len());
        order.sort_by_key(|&nth| fields[nth].number);
        for cells in order.chunk_by(|&first, &second| fields[first].number == fields[second].number) {
            let field = &fields[cells[0]];
            let variables = buffers.iter().flat_map(|buffer| cells.iter().map(|&nth| buffer.fields[nth].0)).collect();
            let indices = [&channel.indices[..], &field.column.indices, &[Scalar::below(channel.capacity)]].concat();
            let path = format!("{path}.{}{}{HOLE}", field.position, field.column.path);
            self.add_family(path, &indices, field.column.scalar, variables, model);
        }
    }
}

impl Lowerer<'_> {
    /// Offers formulas a function of scalars. It has a limit of its own, since the model may never call it so.
    pub(super) fn export_function(&mut self, id: FunctionId, written: &ast::Function) {
        let (symbols, translator) = (self.symbols, &mut self.translator);
        let plain = |ty: &Type| ty.as_scalar().filter(|scalar| !scalar.is_optional);
        let parameters = symbols.functions[id].parameters.iter().map(|&binder| plain(&symbols.binders[binder]));
        let (Some(parameters), Some(result)) =
            (parameters.collect::<Option<Vec<_>>>(), symbols.functions[id].result.as_scalar())
        else {
            return;
        };
        let room = *translator.room();
        *translator.room() = room.min(EXPORTED_NODES);
        translator.enter(None, 0);
        let arguments = (0..parameters.len()).map(|nth| Value::Present(Expr::Temp(TempId::new(nth)))).collect();
        let body = translator.apply(id, arguments, &written.name.span).into_number();
        *translator.room() += room.saturating_sub(EXPORTED_NODES);
        if translator.failure.take().is_some() || body.depth() > crate::limits::NESTING {
            *translator.room() = room.saturating_sub(EXPORTED_NODES).max(1);
            return;
        }
        let (name, storage) = (written.name.text.to_owned(), &mut translator.memory);
        let (catalogue, model) = (&mut storage.catalogue, &mut storage.model);
        let parameters = parameters.into_iter().map(|scalar| catalogue.index(scalar, "this argument", model)).collect();
        let function = typing::Function { name, parameters, result: catalogue.ty(result, model), body };
        model.typing.functions.push(function);
    }
}
