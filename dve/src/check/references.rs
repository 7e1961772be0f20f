//! References: a name, and the elements, fields, locals and locations that are selected from it.

use spelunk_ir::Diagnostic;

use super::names::Wanted;
use super::{Checker, misreadings};
use crate::report::suggestion;
use crate::symbols::{ChannelId, Symbol};
use crate::syntax::ast::{Expr, ExprKind, Name, Operands, Reference, Selector, Selectors};
use crate::types::{Record, Scalar, Type};

impl<'t> Checker<'_, 't> {
    pub fn reference(&mut self, reference: &Reference<'t>) -> Type {
        if self.starts_with_process(reference) {
            return self.of_process(reference);
        }
        self.resolve(&reference.name, Wanted::Value);
        self.selected(&reference.name, reference.selectors.clone())
    }

    /// In plain DVE only a process has members, and no local hides it.
    fn starts_with_process(&self, reference: &Reference) -> bool {
        let Some(member) = reference.selectors.clone().find(|it| !matches!(it, Selector::Index(_))) else {
            return false;
        };
        match (member, self.look_up(reference.name.text, Wanted::Value)) {
            (Selector::Dot(_), Some(Symbol::Variable(id))) => self.symbols.variables[id].is_plain,
            (Selector::Dot(_), Some(Symbol::Binder(_))) => false,
            _ => true,
        }
    }

    fn of_process(&mut self, reference: &Reference<'t>) -> Type {
        let process = self.process(&reference.name);
        let mut rest = reference.selectors.clone();
        let count = rest.clone().take_while(|it| matches!(it, Selector::Index(_))).count();
        let domains = process.map(|process| self.symbols.processes[process].parameters.clone());
        let types = domains.map(|binders| binders.iter().map(|&it| self.symbols.binders[it].clone()).collect());
        self.members(&reference.name, types, reference.indices().take(count).collect());
        let (Some(process), Some(member)) = (process, rest.nth(count)) else { return self.selected_from_unknown(rest) };
        let (name, wanted) = match member {
            Selector::Arrow(name) => (name, Wanted::LocalOf(process)),
            Selector::Dot(name) => (name, Wanted::LocationOf(process)),
            Selector::Index(_) => unreachable!("the indices have been passed"),
        };
        self.resolve(&name, wanted);
        self.selected(&name, rest)
    }

    /// Checks the `indices` that choose a process or a channel of the array `name`, whose `types` may be unknown.
    fn members(&mut self, name: &Name, types: Option<Vec<Type>>, indices: Vec<Expr<'t>>) {
        match &types {
            Some(types) if types.is_empty() && !indices.is_empty() && !self.in_doubt(name) => {
                self.error(name.span.clone(), format!("`{}` is not an array", name.text));
            }
            Some(types) => self.demand_count(name, types.len(), indices.len(), "index"),
            None => {}
        }
        let wanted = types.iter().flatten().chain(std::iter::repeat(&Type::Unknown));
        indices.iter().zip(wanted).for_each(|(index, ty)| self.index(index, ty));
    }

    fn index(&mut self, index: &Expr<'t>, wanted: &Type) {
        let found = self.expr(index);
        let is_numbered = wanted.as_scalar().is_some_and(|scalar| scalar.set().is_none());
        match found.as_scalar().and_then(Scalar::set) {
            _ if self.fits(&found, wanted) => {}
            Some(set) if is_numbered && found.as_scalar().is_some_and(Scalar::is_symmetric) => {
                let ty = &self.symbols.sets[set].name;
                let message = format!("a value of `{ty}` as a number would break its symmetry");
                let help = format!("declare the array with `[{ty}]` in place of its size");
                self.refuse(Diagnostic::error(index.span.clone(), message).with_help(help));
            }
            _ => self.mismatch(&index.span, &found, wanted),
        }
    }

    /// The channel `name`, one of which the `indices` choose.
    pub fn indexed_channel(&mut self, name: &Name<'t>, indices: Vec<Expr<'t>>) -> Option<ChannelId> {
        let channel = self.channel(name).filter(|_| !self.in_doubt(name));
        let types = channel.map(|id| self.symbols.channels[id].indices.iter().copied().map(Type::Scalar).collect());
        self.flaws += usize::from(channel.is_none());
        self.members(name, types, indices);
        channel
    }

    /// The argument of `len`, `empty` or `full`.
    pub fn probed_channel(&mut self, probe: &Name, mut arguments: Operands<'t>) {
        let (Some(ExprKind::Reference(channel)), None) = (arguments.next().map(|it| it.kind()), arguments.next())
        else {
            return self.error(probe.span.clone(), format!("`{}` takes one channel", probe.text));
        };
        let id = self.indexed_channel(&channel.name, channel.indices().collect());
        if id.is_some_and(|id| self.symbols.channels[id].capacity == 0 || channel.names().nth(1).is_some()) {
            let error = Diagnostic::error(channel.span, format!("`{}` takes a channel with a buffer", probe.text));
            self.refuse(error.with_help("a rendezvous never holds a message"));
        }
    }

    fn selected_from_unknown(&mut self, selectors: Selectors<'t>) -> Type {
        for selector in selectors {
            if let Selector::Index(index) = selector {
                self.expr(&index);
            }
        }
        Type::Unknown
    }

    /// The type of what `selectors` choose from the value `name`.
    fn selected(&mut self, name: &Name<'t>, selectors: Selectors<'t>) -> Type {
        let mut ty = self.symbols.type_of(name);
        let mut last = name.clone();
        for selector in selectors {
            ty = match (selector, &ty) {
                (Selector::Index(index), Type::Array(domain, element)) => self.element(&index, *domain, element),
                (Selector::Dot(field), Type::Record(record)) => {
                    last = field;
                    self.field(&last, record)
                }
                (selector, _) => self.misselected(&last, &ty, selector),
            };
        }
        let is_plain = |symbol| matches!(symbol, Symbol::Variable(id) if self.symbols.variables[id].is_plain);
        match ty {
            Type::Array(_, element) if self.symbols.meanings[name.id].is_some_and(is_plain) => {
                if !self.in_doubt(name) {
                    self.report.add(misreadings::bare_array(name));
                }
                Type::clone(&element)
            }
            ty => ty,
        }
    }

    fn element(&mut self, index: &Expr<'t>, domain: Scalar, element: &Type) -> Type {
        self.index(index, &Type::Scalar(domain));
        element.clone()
    }

    fn field(&mut self, name: &Name, record: &Record) -> Type {
        if let Some(position) = record.fields.iter().position(|field| field.name == name.text) {
            self.symbols.meanings[name.id] = Some(Symbol::Field(record.id, position as u32));
            return record.fields[position].ty.clone();
        }
        if !self.in_doubt(name) {
            let owner = if record.name.is_empty() { "this record".to_owned() } else { format!("`{}`", record.name) };
            let mut error = Diagnostic::error(name.span.clone(), format!("{owner} has no field `{}`", name.text));
            error.help = suggestion(name.text, record.fields.iter().map(|field| &*field.name));
            self.refuse(error);
        }
        Type::Unknown
    }

    /// Reports a `selector` that does not fit the type of the part of `name` before it.
    fn misselected(&mut self, name: &Name, ty: &Type, selector: Selector<'t>) -> Type {
        let is_element = matches!(self.symbols.type_of(name), Type::Array(..));
        let problem = match (&selector, ty) {
            (Selector::Index(_), _) if is_element => "has no further index",
            (Selector::Index(_), _) => "is not an array",
            (_, Type::Array(..)) => "is an array, and needs an index before a field",
            _ => "has no fields",
        };
        if !matches!(ty, Type::Unknown) && !self.in_doubt(name) {
            self.error(name.span.clone(), format!("`{}` {problem}", name.text));
        }
        if let Selector::Index(index) = selector {
            self.expr(&index);
        }
        Type::Unknown
    }
}
