//! Declarations of variables, channels, processes and functions.

use spelunk_ir::Diagnostic;

use super::{Checker, Part, ProcessScope};
use crate::limits;
use crate::symbols::{BinderId, Channel, Function, FunctionId, Process, Symbol, Variable};
use crate::syntax::ast::{self, Initialiser, Name, Parameters, TypeForm};
use crate::types::{Scalar, Type, combinations};

impl<'t> Checker<'_, 't> {
    pub fn declare_process(&mut self, process: &ast::Process<'t>) {
        let id = self.processes.push(ProcessScope { name: process.name.text, ..ProcessScope::default() });
        self.symbols.processes.push(Process::default());
        self.define(&process.name, Symbol::Process(id));
        self.current = Some(id);
        let declared = self.indices(&process.parameters);
        self.reserve(combinations(&declared.indices), &process.name);
        self.symbols.processes[id] = declared;
        process.locals.iter().for_each(|locals| self.declare_variables(locals));
        (0..).zip(&process.locations).for_each(|(number, name)| self.define(name, Symbol::Location(number)));
        self.current = None;
    }

    /// The indices of an array of processes, which are declared as its locals are.
    fn indices(&mut self, groups: &[Parameters<'t>]) -> Process {
        let mut process = Process::default();
        for Parameters { names, ty: written } in groups {
            let ty = self.ty(written);
            let index = self.enumerable(ty, &written.span);
            if index.is_some_and(|index| index.is_optional) {
                self.error(written.span.clone(), "`none` cannot be an index, so neither can an optional type");
            }
            for name in names {
                let binder = self.symbols.binders.push(index.map_or(Type::Unknown, Type::Scalar));
                self.define(name, Symbol::Binder(binder));
                process.parameters.push(binder);
                process.indices.push(index.unwrap_or(Scalar::below(1)));
            }
        }
        process
    }

    pub fn declare_variables(&mut self, declaration: &ast::Variables<'t>) {
        let element = self.ty(&declaration.ty);
        for written in &declaration.variables {
            let is_plain = matches!(declaration.ty.form, TypeForm::Machine(_))
                && written.sizes.len() <= 1
                && !written.sizes.iter().any(|size| self.is_domain(size));
            let ty = self.array(element.clone(), &written.sizes);
            self.declare_variable(written, ty, declaration.constant, is_plain);
        }
    }

    fn declare_variable(&mut self, written: &ast::Variable<'t>, ty: Type, constant: bool, is_plain: bool) {
        let ast::Variable { name, initialiser, .. } = written;
        let process = self.current.map(|process| &self.symbols.processes[process]);
        let members = process.map_or(1, |process| combinations(&process.indices));
        let is_known = |binder: &BinderId| !matches!(self.symbols.binders[*binder], Type::Unknown);
        let has_indices = process.is_none_or(|process| process.parameters.iter().all(is_known));
        let fits = self.reserve(ty.cells().saturating_mul(members), name);
        let (ty, flaws) = (if fits && has_indices { ty } else { Type::Unknown }, self.flaws);
        match initialiser {
            Some(initialiser) => self.initialiser(initialiser, &ty, name, is_plain),
            None => self.demand_first_value(&ty, name),
        }
        let columns = ty.columns();
        let firsts = columns.iter().flat_map(|column| column.cells.clone().map(|_| column.scalar.first()));
        let initial = Vec::from_iter(firsts).repeat(if fits { members } else { 0 });
        let (is_sound, initialised) = (self.flaws == flaws && !matches!(ty, Type::Unknown), initialiser.is_some());
        let variable = Variable { ty, columns, constant, is_plain, initialised, initial, owner: self.current };
        let id = self.symbols.variables.push(variable);
        initialiser.iter().filter(|_| is_sound).for_each(|initialiser| self.initialise(id, initialiser));
        self.define(name, Symbol::Variable(id));
    }

    fn initialiser(&mut self, initialiser: &Initialiser<'t>, ty: &Type, name: &Name, is_plain: bool) {
        let (members, span) = match initialiser {
            Initialiser::List(members, span) => (members, span),
            Initialiser::Value(value) => {
                // In plain DVE one value is only for the first element.
                let wanted: &Type = match ty {
                    Type::Array(_, element) if is_plain => element.as_ref(),
                    _ => ty,
                };
                self.filling(value, wanted);
                return self.demand_closed(value, None);
            }
        };
        let error = |message: String| Diagnostic::error(span.clone(), message);
        let (element, error) = match ty {
            Type::Unknown => (Type::Unknown, None),
            Type::Array(index, element) if index.is_symmetric() => {
                let message =
                    format!("a list would break the symmetry of `{}`", self.symbols.spell(&Type::Scalar(*index)));
                (Type::clone(element), Some(error(message).with_help("give one value, at which every element starts")))
            }
            Type::Array(index, element) if !is_plain && index.size() != members.len() => (
                Type::clone(element),
                Some(error(format!("this takes {} values, not {}", index.size(), members.len()))),
            ),
            Type::Array(_, element) => (Type::clone(element), None),
            Type::Record(record) => {
                let help = format!("a record starts with its type: `{} {{ ... }}`", record.name);
                (Type::Unknown, Some(error("a list is for an array".to_owned()).with_help(help)))
            }
            _ => (Type::Unknown, Some(error(format!("`{}` is not an array, so it takes no list", name.text)))),
        };
        match error {
            Some(_) if self.in_doubt(name) => self.flaws += 1,
            Some(error) => self.refuse(error),
            None => {}
        }
        members.iter().for_each(|member| self.initialiser(member, &element, name, is_plain));
    }

    fn demand_first_value(&mut self, ty: &Type, name: &Name) {
        let columns = ty.columns();
        let symmetric = columns.iter().find(|column| column.scalar.is_symmetric() && !column.scalar.is_optional);
        if let Some(column) = symmetric.filter(|_| !self.in_doubt(name)) {
            let set = self.symbols.spell(&Type::Scalar(column.scalar));
            let message = format!(
                "`{}{}` would start at one value of `{set}`, which breaks its symmetry",
                name.text, column.path
            );
            let help =
                format!("make it `optional {set}`, which starts at `none`, or start it at the index of its process");
            self.refuse(Diagnostic::error(name.span.clone(), message).with_help(help));
        }
    }

    pub fn declare_channels(&mut self, declaration: &ast::Channels<'t>) {
        let types = Vec::from_iter(declaration.types.iter().map(|ty| self.ty(ty)));
        let (width, cells) = ((!types.is_empty()).then_some(types.len()), types.iter().map(Type::cells).sum::<usize>());
        for ast::Channel { name, sizes } in &declaration.channels {
            let (capacity, sizes) = match sizes.split_last() {
                Some((last, rest)) if !self.is_domain(last) => (Some(last), rest),
                _ => (None, &sizes[..]),
            };
            if let (Some(capacity), None) = (capacity, width)
                && !self.in_doubt(name)
            {
                let error = Diagnostic::error(capacity.span.clone(), "only a typed channel has a capacity");
                let help =
                    format!("say what it carries: `channel {{byte}} {0}[...]`; an array is `{0}[0..3]`", name.text);
                self.refuse(error.with_help(help));
            }
            let indices = Vec::from_iter(sizes.iter().map(|size| self.dimension(size)));
            if indices.contains(&None) {
                self.doubtful.insert(name.text);
            }
            let indices = Vec::from_iter(indices.into_iter().flatten());
            let capacity = capacity.and_then(|it| self.size(it, 0, "the capacity of a channel")).unwrap_or(0);
            // A buffer has its cells and its length. A rendezvous has room for the one message in passing.
            let each = capacity.max(1).saturating_mul(cells).saturating_add(usize::from(capacity > 0));
            let each = if indices.is_empty() { each } else { each.max(1) };
            let fits = self.reserve(each.saturating_mul(combinations(&indices)), name);
            let types = if fits { types.clone() } else { Vec::new() };
            let id = self.symbols.channels.push(Channel { types, indices, capacity, width });
            self.define(name, Symbol::Channel(id));
        }
    }

    pub fn declare_function(&mut self, function: &ast::Function<'t>) {
        let mut parameters = Vec::new();
        for Parameters { names, ty } in &function.parameters {
            let ty = self.ty(ty);
            parameters.extend(names.iter().map(|_| self.symbols.binders.push(ty.clone())));
        }
        let result = self.ty(&function.result);
        let id = self.symbols.functions.push(Function { parameters, result });
        self.define(&function.name, Symbol::Function(id));
    }

    pub fn function(&mut self, id: FunctionId, function: &ast::Function<'t>) {
        self.part = Part::Function(id);
        for (name, binder) in Parameters::names(&function.parameters).zip(self.symbols.functions[id].parameters.clone())
        {
            self.bind(name, binder);
        }
        self.expect(&function.body, &self.symbols.functions[id].result.clone());
        self.bound.clear();
    }

    pub fn declare_property(&mut self, name: &Name<'t>) {
        self.symbols.meanings[name.id] = Some(Symbol::Label(name.id));
        if self.properties.insert(name.text, Symbol::Label(name.id)).is_some() && !self.in_doubt(name) {
            self.error(name.span.clone(), format!("there is already a property named `{}`", name.text));
        }
    }

    /// Counts `values` more, and says whether they are within the limit.
    fn reserve(&mut self, values: usize, name: &Name) -> bool {
        let fitted = self.values <= limits::VALUES;
        self.values = self.values.saturating_add(values);
        let fits = self.values <= limits::VALUES;
        if fitted && !fits {
            let message =
                format!("with `{}` the model has more than the limit of {} values", name.text, limits::VALUES);
            self.error(name.span.clone(), message);
        }
        fits
    }
}
