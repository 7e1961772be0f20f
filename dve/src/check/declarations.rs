//! Declarations of variables, channels and processes, with their sizes and initial values.

use spelunk_ir::{self as ir, Diagnostic, IntType};

use super::names::noun;
use super::{Checker, ProcessScope};
use crate::limits;
use crate::symbols::{Channel, Symbol, Variable, type_name};
use crate::syntax::ast::{self, Expr, Initialiser, Name, Reference};
use crate::translate::translate;

/// What a value that is computed while reading is for.
#[derive(Clone, Copy)]
enum Purpose {
    Size,
    InitialValue,
}

impl<'t> Checker<'_, 't> {
    pub fn declare_process(&mut self, process: &ast::Process<'t>) {
        let id = self.processes.push(ProcessScope { name: process.name.text, ..ProcessScope::default() });
        self.define(&process.name, Symbol::Process(id));
        self.reserve(1, &process.name);
        self.current = Some(id);
        process.locals.iter().for_each(|locals| self.declare_variables(locals));
        (0..).zip(&process.locations).for_each(|(number, name)| self.define(name, Symbol::Location(number)));
        self.current = None;
    }

    pub fn declare_variables(&mut self, declaration: &ast::Variables<'t>) {
        for variable in &declaration.variables {
            let length =
                variable.size.as_ref().and_then(|size| self.size(size, 1, "the size of an array")).unwrap_or(1);
            let mut initial = self.initial_values(variable, declaration.ty, length);
            if self.reserve(length, &variable.name) {
                initial.resize(length, 0);
            }
            let id = self.symbols.variables.push(Variable {
                ty: declaration.ty,
                constant: declaration.constant,
                is_array: variable.size.is_some(),
                initialised: variable.initialiser.is_some(),
                initial,
                owner: self.current,
            });
            self.define(&variable.name, Symbol::Variable(id));
        }
    }

    pub fn declare_channels(&mut self, declaration: &ast::Channels<'t>) {
        let width = (!declaration.types.is_empty()).then_some(declaration.types.len());
        for ast::Channel { name, capacity } in &declaration.channels {
            if let (Some(capacity), None) = (capacity, width)
                && !self.in_doubt(name)
            {
                let error = Diagnostic::error(capacity.span.clone(), "only a typed channel has a capacity");
                self.report.add(error.with_help(format!("say what it carries: `channel {{byte}} {}[...]`", name.text)));
            }
            let capacity = capacity.as_ref().and_then(|it| self.size(it, 0, "the capacity of a channel")).unwrap_or(0);
            // A buffer has its cells and its length. A rendezvous has room for the one message in passing.
            let cells = capacity.max(1).saturating_mul(declaration.types.len());
            let fits = self.reserve(cells.saturating_add(usize::from(capacity > 0)), name);
            let types = if fits { declaration.types.clone() } else { Vec::new() };
            let id = self.symbols.channels.push(Channel { types, capacity, width });
            self.define(name, Symbol::Channel(id));
        }
    }

    fn define(&mut self, name: &Name<'t>, symbol: Symbol) {
        self.symbols.meanings[name.id] = Some(symbol);
        if name.is_missing() {
            return;
        }
        if name.text.len() > limits::NAME_CHARACTERS {
            let message = format!("this name is longer than the limit of {} characters", limits::NAME_CHARACTERS);
            self.error(name.span.clone(), message);
        }
        let scope = match (self.current, symbol) {
            (Some(process), Symbol::Location(_)) => &mut self.processes[process].locations,
            (Some(process), _) => &mut self.processes[process].locals,
            (None, _) => &mut self.globals,
        };
        let first = *scope.entry(name.text).or_insert(symbol);
        if first != symbol && !self.in_doubt(name) {
            self.error(name.span.clone(), format!("there is already a {} named `{}`", noun(first), name.text));
            self.doubtful.insert(name.text);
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

    fn size(&mut self, expr: &Expr, least: usize, what: &str) -> Option<usize> {
        let value = self.evaluate(expr, Purpose::Size)?;
        let size = usize::try_from(value).ok().filter(|&size| size >= least);
        if size.is_none() {
            self.error(expr.span.clone(), format!("{what} is at least {least}, but this is {value}"));
        }
        size
    }

    /// The values that the initialiser gives to the first `length` elements.
    fn initial_values(&mut self, variable: &ast::Variable, ty: IntType, length: usize) -> Vec<i64> {
        if let (Some(Initialiser::List(_, span)), None) = (&variable.initialiser, &variable.size)
            && !self.in_doubt(&variable.name)
        {
            self.error(span.clone(), format!("`{}` is not an array, so it takes no list", variable.name.text));
        }
        let exprs = variable.initialiser.as_ref().map_or(&[][..], Initialiser::values);
        exprs.iter().skip(length).for_each(|surplus| self.expr(surplus));
        exprs.iter().take(length).map(|expr| self.initial_value(expr, ty).unwrap_or(0)).collect()
    }

    fn initial_value(&mut self, expr: &Expr, ty: IntType) -> Option<i64> {
        let value = self.evaluate(expr, Purpose::InitialValue)?;
        if !ty.range().contains(value) {
            self.error(expr.span.clone(), format!("{value} does not fit in {}", type_name(ty)));
        }
        Some(value)
    }

    /// The value of `expr`, or `None` after an error.
    fn evaluate(&mut self, expr: &Expr, purpose: Purpose) -> Option<i64> {
        self.expr(expr);
        let mut failed = false;
        let folded = translate(expr, &mut |reference, index| {
            let value = self.known_value(reference, index, purpose);
            failed |= value.is_none();
            value.unwrap_or(ir::Expr::Const(0))
        });
        match folded {
            _ if failed => return None,
            ir::Expr::Const(value) => return Some(value),
            _ => self.error(expr.span.clone(), "division by zero"),
        }
        None
    }

    fn known_value(&mut self, reference: &Reference, index: Option<ir::Expr>, purpose: Purpose) -> Option<ir::Expr> {
        let name = reference.name.text;
        let index = match index.unwrap_or(ir::Expr::Const(0)) {
            ir::Expr::Const(index) => index,
            division_by_zero => return Some(division_by_zero),
        };
        let Symbol::Variable(variable) = self.symbols.meanings[reference.name.id]? else {
            self.error(reference.span(), "a size or an initial value cannot test a location");
            return None;
        };
        if self.in_doubt(&reference.name) {
            return None;
        }
        let variable = &self.symbols.variables[variable];
        let element = usize::try_from(index).ok().and_then(|index| variable.initial.get(index));
        let message = match (purpose, element) {
            (Purpose::Size, _) if !variable.constant => format!("a size must be constant, and `{name}` is not `const`"),
            _ if !variable.constant && !variable.initialised => {
                format!("`{name}` was given no initial value to use here")
            }
            (_, Some(&value)) => return Some(ir::Expr::Const(value)),
            // Arrays past the limit have no elements, and that has been reported.
            _ if self.values > limits::VALUES => return None,
            _ => format!("index {index} is outside `{name}`, which has indices 0 to {}", variable.initial.len() - 1),
        };
        self.error(reference.span(), message);
        None
    }
}
