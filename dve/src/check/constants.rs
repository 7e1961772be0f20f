//! Values that are computed while a file is read: sizes, the ends of ranges, and initial values.

use spelunk_ir::typing::Check;
use spelunk_ir::{self as ir, Diagnostic, Model, Range};

use super::Checker;
use crate::Overflow;
use crate::symbols::{ChannelId, ProcessId, Symbol, Symbols, VariableId};
use crate::syntax::ast::{Expr, ExprKind, Initialiser, Reference, Span};
use crate::translate::{Memory, Place, Translator};
use crate::types::{Type, combinations};

/// What is known of the variables that have been declared so far.
struct Known<'a> {
    symbols: &'a Symbols,
    /// What has to be constant. Otherwise it is an initial value, which may use earlier ones.
    constant: Option<&'a str>,
    /// The expression that is being evaluated.
    span: Span,
    errors: Vec<Diagnostic>,
    /// It stays empty, since all is folded.
    model: Model,
}

impl<'t> Checker<'_, 't> {
    pub fn size(&mut self, expr: &Expr<'t>, least: usize, what: &str) -> Option<usize> {
        let value = self.constant(expr, "a size")?;
        let size = usize::try_from(value).ok().filter(|&size| size >= least);
        if size.is_none() {
            self.error(expr.span.clone(), format!("{what} is at least {least}, but this is {value}"));
        }
        size
    }

    /// The value of `expr`, which messages call `what`, or `None` after an error.
    pub fn constant(&mut self, expr: &Expr<'t>, what: &str) -> Option<i64> {
        let flaws = self.flaws;
        self.number(expr);
        self.demand_closed(expr, Some(what));
        (self.flaws == flaws).then_some(())?;
        self.evaluating(Some(what), |translator| {
            translator.memory.span = expr.span.clone();
            let value = translator.number(expr);
            translator.memory.folded(value)
        })?
    }

    /// Reports what has no value yet: a function, and in a constant a parameter from outside.
    pub fn demand_closed(&mut self, expr: &Expr<'t>, constant: Option<&str>) {
        let (mut own, mut parameters) = (Vec::new(), Vec::new());
        expr.walk(|part| match part {
            ExprKind::Call(name, _) if matches!(self.symbols.meanings[name.id], Some(Symbol::Function(_))) => {
                self.error(
                    name.span.clone(),
                    format!("{} cannot call a function", constant.unwrap_or("an initial value")),
                );
            }
            ExprKind::Quantified(_, operands) => {
                own.extend(operands.clone().quantified().0.iter().map(|name| self.symbols.meanings[name.id]));
            }
            ExprKind::Reference(Reference { name, .. }) if self.in_doubt(name) => self.flaws += 1,
            ExprKind::Reference(Reference { name, .. })
                if matches!(self.symbols.meanings[name.id], Some(Symbol::Binder(_))) =>
            {
                parameters.push(name.clone());
            }
            _ => {}
        });
        let outer = parameters.iter().find(|name| !own.contains(&self.symbols.meanings[name.id]));
        if let (Some(what), Some(name)) = (constant, outer) {
            let error =
                Diagnostic::error(name.span.clone(), format!("{what} must be constant, and `{}` is not", name.text));
            self.refuse(error.with_help("run over all values that it can have, and test for those that are meant"));
        }
    }

    /// Gives the variable `id` the values of an `initialiser` that has been checked, in each process of an array.
    pub fn initialise(&mut self, id: VariableId, initialiser: &Initialiser<'t>) {
        let variable = &self.symbols.variables[id];
        let (owner, ty, mut initial) = (variable.owner, variable.ty.clone(), variable.initial.clone());
        let members = owner.map_or(1, |owner| combinations(&self.symbols.processes[owner].indices));
        self.evaluating(None, |translator| {
            for (member, cells) in initial.chunks_mut(ty.cells()).enumerate().take(members) {
                translator.enter(owner, member);
                fill(translator, Place::whole(id, member, ty.clone()), initialiser, cells);
                if !translator.memory.errors.is_empty() {
                    break;
                }
            }
        });
        self.symbols.variables[id].initial = initial;
    }

    /// What `work` gives, unless it meets an error.
    fn evaluating<T>(&mut self, constant: Option<&str>, work: impl FnOnce(&mut Translator<Known>) -> T) -> Option<T> {
        let known = Known { symbols: &self.symbols, constant, span: 0..0, errors: Vec::new(), model: Model::default() };
        let mut translator = Translator::new(known, &self.symbols, Vec::new(), Overflow::Error);
        *translator.room() = self.room;
        let result = work(&mut translator);
        self.room = *translator.room();
        let errors = translator.failure.map_or(translator.memory.errors, |failure| vec![failure]);
        let is_sound = errors.is_empty();
        errors.into_iter().for_each(|error| self.refuse(error));
        is_sound.then_some(result)
    }
}

/// Writes what `initialiser` gives to `place` among the `cells` of its variable.
fn fill(translator: &mut Translator<Known>, place: Place, initialiser: &Initialiser, cells: &mut [i64]) {
    let variable = &translator.symbols.variables[place.variable];
    let expr = match initialiser {
        Initialiser::List(members, _) => {
            return place.parts().into_iter().zip(members).for_each(|(part, it)| fill(translator, part, it, cells));
        }
        // In plain DVE one value is only for the first element.
        Initialiser::Value(_) if variable.is_plain && matches!(place.ty, Type::Array(..)) => {
            return fill(translator, place.parts().swap_remove(0), initialiser, cells);
        }
        Initialiser::Value(expr) => expr,
    };
    translator.memory.span = expr.span.clone();
    let (mut scalars, errors) = (Vec::new(), translator.memory.errors.len());
    place.scatter(translator.value(expr), &mut scalars);
    for (place, value) in scalars {
        let stored = translator.stored(value, place.scalar(), "this initial value", &expr.span);
        let known = &mut translator.memory;
        let (Some(value), ir::Expr::Const(index)) = (known.folded_since(stored, errors), &place.index) else { return };
        if !place.scalar().stored().contains(value) {
            let message = format!("{value} does not fit in {}", known.symbols.type_name(place.scalar()));
            return known.errors.push(Diagnostic::error(expr.span.clone(), message));
        }
        cells[variable.columns[place.column].cells.start + *index as usize] = value;
    }
}

impl Known<'_> {
    fn folded(&mut self, value: ir::Expr) -> Option<i64> {
        self.folded_since(value, 0)
    }

    /// The number that `value` is, unless there are more than so many `errors` by now.
    fn folded_since(&mut self, value: ir::Expr, errors: usize) -> Option<i64> {
        match value {
            _ if self.errors.len() > errors => {}
            ir::Expr::Const(value) => return Some(value),
            _ => self.errors.push(Diagnostic::error(self.span.clone(), "division by zero")),
        }
        None
    }

    fn refuse(&mut self, span: Span, message: String) -> ir::Expr {
        if self.errors.last().is_none_or(|last| last.span != span) {
            self.errors.push(Diagnostic::error(span, message));
        }
        ir::Expr::Const(1)
    }
}

impl Memory for Known<'_> {
    fn model(&self) -> &Model {
        &self.model
    }

    fn read(&mut self, place: Place, reference: &Reference) -> ir::Expr {
        let ir::Expr::Const(index) = place.index else { return place.index };
        let variable = &self.symbols.variables[place.variable];
        let name = self.symbols.subject(reference).map_or("", |(name, _)| name.text);
        let (cells, size) = (&variable.columns[place.column].cells, variable.ty.cells());
        let mut members = variable.initial.chunks(size);
        let message = match (self.constant, usize::try_from(index).ok().filter(|&index| index < cells.len())) {
            (Some(what), _) if !variable.constant => format!("{what} must be constant, and `{name}` is not `const`"),
            (Some(what), _) if members.any(|member| *member != variable.initial[..size]) => {
                format!("{what} is the same for all processes of an array, and `{name}` is not")
            }
            _ if !variable.constant && !variable.initialised => {
                format!("`{name}` was given no initial value to use here")
            }
            (_, Some(index)) => return ir::Expr::Const(variable.initial[place.member * size + cells.start + index]),
            _ => format!("index {index} is outside `{name}`, which has indices 0 to {}", cells.len() - 1),
        };
        self.refuse(reference.path_span(), message)
    }

    fn location(&mut self, _: ProcessId, _: usize, reference: &Reference) -> ir::Expr {
        self.refuse(reference.path_span(), "a size or an initial value cannot test a location".to_owned())
    }

    fn length(&mut self, _: ChannelId, _: usize, reference: &Reference) -> ir::Expr {
        self.refuse(reference.path_span(), "a size or an initial value cannot test a channel".to_owned())
    }

    fn checked(&mut self, value: ir::Expr, range: Range, check: Check, what: &str) -> ir::Expr {
        let ir::Expr::Const(value) = value else { return value };
        self.refuse(self.span.clone(), check.failure(value, range, what));
        ir::Expr::Const(range.min)
    }
}
