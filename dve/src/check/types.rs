//! From types as they are written to what they mean, and which types fit each other.

use std::rc::Rc;

use foldhash::HashSet;
use spelunk_ir::{Diagnostic, IntType, Range};

use super::names::Wanted;
use super::{Checker, Part};
use crate::limits;
use crate::symbols::{Builtin, Set, Symbol};
use crate::syntax::ast::{self, Expr, ExprKind, Name, Span, TypeForm};
use crate::types::{Record, RecordId, Scalar, Sort, Type};

impl<'t> Checker<'_, 't> {
    pub fn declare_type(&mut self, ast::Definition { name, ty }: &ast::Definition<'t>) {
        let ty = self.named_type(ty, name.text);
        let id = self.symbols.types.push((name.text.to_owned(), ty));
        self.define(name, Symbol::Type(id));
    }

    pub fn ty(&mut self, ty: &ast::Type<'t>) -> Type {
        self.named_type(ty, "")
    }

    /// An enumeration, a record or a symmetric type is called `name` from now on.
    fn named_type(&mut self, ty: &ast::Type<'t>, name: &str) -> Type {
        let scalar = match &ty.form {
            TypeForm::Machine(machine) => Some(Scalar::machine(*machine)),
            TypeForm::Named(name) => return self.type_named(name),
            TypeForm::Range(range) => self.inhabited(range),
            TypeForm::Symmetric(range) => self.symmetric(range, name, &ty.span),
            TypeForm::Enum(names) => Some(self.enumeration(names, name)),
            TypeForm::Optional(inner) => self.optional(inner),
            TypeForm::Record(fields) => return self.record(fields, name, &ty.span),
            TypeForm::Array(element, sizes) => {
                let element = self.ty(element);
                let array = self.array(element, sizes);
                return self.within_limits(array, &ty.span);
            }
            TypeForm::Missing => None,
        };
        scalar.map_or(Type::Unknown, Type::Scalar)
    }

    pub fn type_named(&mut self, name: &Name<'t>) -> Type {
        match self.resolve(name, Wanted::Type) {
            Some(Symbol::Type(id)) => self.symbols.types[id].1.clone(),
            Some(_) => Type::BOOL,
            None => Type::Unknown,
        }
    }

    fn symmetric(&mut self, range: &Expr<'t>, name: &str, span: &Span) -> Option<Scalar> {
        let values = self.inhabited(range)?;
        if name.is_empty() || values.sort != Sort::Range {
            let error = Diagnostic::error(span.clone(), "a symmetric type is a range with a name of its own");
            self.refuse(error.with_help("declare it as in `type Node = symmetric 0..2;`"));
            return None;
        }
        let set = self.symbols.sets.push(Set { name: name.to_owned(), names: Vec::new() });
        Some(Scalar::new(Sort::Symmetric(set), values.range))
    }

    fn enumeration(&mut self, names: &[Name<'t>], name: &str) -> Scalar {
        let set = Set { name: name.to_owned(), names: names.iter().map(|it| it.text.to_owned()).collect() };
        let set = self.symbols.sets.push(set);
        // Its names are global even where it is declared in a process, since a formula has to reach them.
        let current = self.current.take();
        (0..).zip(names).for_each(|(position, name)| self.define(name, Symbol::Enumerator(set, position)));
        self.current = current;
        if let Some(surplus) = names.get(IntType::I16.range().max as usize) {
            self.error(surplus.span.clone(), format!("an enumeration has at most {} names", i16::MAX));
        }
        Scalar { sort: Sort::Enum(set), ..Scalar::below(names.len()) }
    }

    fn optional(&mut self, inner: &ast::Type<'t>) -> Option<Scalar> {
        let (problem, help) = match self.ty(inner) {
            Type::Unknown => return None,
            Type::Scalar(scalar) if scalar.is_optional => ("this is optional already", "`none` is one value"),
            Type::Scalar(scalar) if IntType::I16.range().contains(scalar.none()) => return Some(scalar.optional()),
            Type::Scalar(_) => ("this type leaves no number for `none`", "use a range that starts above -32768"),
            _ => ("an array or a record cannot be optional", "make one of its fields optional, or add a `bool` to it"),
        };
        self.refuse(Diagnostic::error(inner.span.clone(), problem).with_help(help));
        None
    }

    fn record(&mut self, declarations: &[ast::Variables<'t>], name: &str, span: &Span) -> Type {
        let (id, mut fields, mut taken) = (self.symbols.records.push(Type::Unknown), Vec::new(), HashSet::default());
        for declaration in declarations {
            let element = self.ty(&declaration.ty);
            for ast::Variable { name, sizes, initialiser } in &declaration.variables {
                if !taken.insert(name.text) && !self.in_doubt(name) {
                    self.error(name.span.clone(), format!("there is already a field named `{}`", name.text));
                }
                if declaration.constant || initialiser.is_some() {
                    self.error(name.span.clone(), "a field has no value of its own: give one to the variable");
                }
                self.symbols.meanings[name.id] = Some(Symbol::Field(id, fields.len() as u32));
                fields.push((name.text.to_owned(), self.array(element.clone(), sizes)));
            }
        }
        self.finish_record(id, name, fields, span)
    }

    fn finish_record(&mut self, id: RecordId, name: &str, fields: Vec<(String, Type)>, span: &Span) -> Type {
        let is_whole = fields.iter().all(|(_, ty)| !matches!(ty, Type::Unknown));
        let record = Type::Record(Rc::new(Record::new(id, name.to_owned(), fields)));
        self.symbols.records[id] = record.clone();
        if is_whole { self.within_limits(record, span) } else { Type::Unknown }
    }

    fn within_limits(&mut self, ty: Type, span: &Span) -> Type {
        if ty.cells() <= limits::VALUES {
            return self.shallow(ty, span);
        }
        self.error(span.clone(), format!("this type has more than the limit of {} values", limits::VALUES));
        Type::Unknown
    }

    fn shallow(&mut self, ty: Type, span: &Span) -> Type {
        if ty.longest_path() <= limits::NAME_CHARACTERS {
            return ty;
        }
        let limit = limits::NAME_CHARACTERS;
        self.error(span.clone(), format!("the name of a part of this is longer than the limit of {limit} characters"));
        Type::Unknown
    }

    /// An array of `element`, which is that itself without any `sizes`.
    pub fn array(&mut self, element: Type, sizes: &[Expr<'t>]) -> Type {
        let indices = Vec::from_iter(sizes.iter().map(|size| (self.dimension(size), &size.span)));
        indices.into_iter().rfold(element, |element, (index, span)| match (index, element) {
            (None, _) | (_, Type::Unknown) => Type::Unknown,
            (Some(index), element) => self.shallow(Type::Array(index, element.into()), span),
        })
    }

    /// The indices that a size, a range or the name of a type stands for.
    pub fn dimension(&mut self, size: &Expr<'t>) -> Option<Scalar> {
        if !self.is_domain(size) {
            return self.size(size, 1, "the size of an array").map(Scalar::below);
        }
        let index = self.inhabited(size)?;
        if index.is_optional {
            self.error(size.span.clone(), "`none` cannot be an index, so neither can an optional type");
            return None;
        }
        Some(index)
    }

    /// Whether `expr` is a range or the name of a type.
    pub fn is_domain(&self, expr: &Expr) -> bool {
        let symbol = expr.as_name().and_then(|name| self.look_up(name.text, Wanted::Value));
        matches!(symbol, Some(Symbol::Type(_) | Symbol::Builtin(Builtin::Bool)))
            || matches!(expr.kind(), ExprKind::Range(_))
    }

    fn inhabited(&mut self, expr: &Expr<'t>) -> Option<Scalar> {
        let domain = self.domain(expr)?;
        if domain.size() == 0 {
            self.error(expr.span.clone(), format!("the range {}..{} is empty", domain.range.min, domain.range.max));
            return None;
        }
        Some(domain)
    }

    /// The values of a range, which may be none, or of the type that `expr` names.
    pub fn domain(&mut self, expr: &Expr<'t>) -> Option<Scalar> {
        if let ExprKind::Range(ends) = expr.kind() {
            let [min, max] = ends.all().map(|end| self.end_of_range(&end));
            return Some(Scalar::new(Sort::Range, Range::new(min?, max?)));
        }
        let Some(name) = expr.as_name() else {
            self.error(expr.span.clone(), "expected a range, as in `0..3`, or the name of a type");
            return None;
        };
        let ty = self.type_named(&name);
        self.enumerable(ty, &expr.span)
    }

    /// The values of `ty`, unless it is no scalar.
    pub fn enumerable(&mut self, ty: Type, span: &Span) -> Option<Scalar> {
        if let Type::Array(..) | Type::Record(_) = ty {
            let message = format!("nothing can run over `{}`, which is no single value", self.symbols.spell(&ty));
            self.refuse(Diagnostic::error(span.clone(), message).with_help("take a name for each of its parts"));
        }
        ty.as_scalar()
    }

    fn end_of_range(&mut self, end: &Expr<'t>) -> Option<i64> {
        let (value, allowed) = (self.constant(end, "the end of a range")?, IntType::I16.range());
        if !allowed.contains(value) {
            self.error(
                end.span.clone(),
                format!("a range lies within {} to {}, and {value} does not", allowed.min, allowed.max),
            );
            return None;
        }
        Some(value)
    }

    /// Whether a value of type `from` may stand where one of `to` is wanted. Whether it is in range shows when it does.
    pub fn fits(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown, _) | (_, Type::Unknown) | (Type::Absent, Type::Absent) => true,
            (Type::Absent, Type::Scalar(to)) => to.is_optional,
            (Type::Scalar(from), Type::Scalar(to)) => {
                from.set() == to.set() || self.is_number(*from) && self.is_number(*to)
            }
            (Type::Record(from), Type::Record(to)) => from.id == to.id,
            (Type::Array(from_index, from), Type::Array(to_index, to)) => {
                (from_index.set(), from_index.range) == (to_index.set(), to_index.range) && self.fits(from, to)
            }
            _ => false,
        }
    }

    /// A property may name the values of a symmetric type. It is then checked with less symmetry.
    pub fn is_number(&self, scalar: Scalar) -> bool {
        scalar.set().is_none() || scalar.is_symmetric() && matches!(self.part, Part::Property(_))
    }

    /// Reports that `expr`, of type `found`, does not fit where a value of type `wanted` belongs.
    pub fn mismatch(&mut self, span: &Span, found: &Type, wanted: &Type) {
        let message = format!("expected {}, found {}", self.noun(wanted), self.noun(found));
        let error = Diagnostic::error(span.clone(), message);
        let symmetric = [found, wanted].map(|ty| ty.as_scalar().filter(|scalar| scalar.is_symmetric()));
        let help = match (found, wanted, symmetric) {
            (Type::Absent, ..) => "only an `optional` type has `none`".to_owned(),
            (Type::Temporal, ..) => {
                "temporal formulas are joined by `not`, `and`, `or`, `imply`, `forall` and `exists`".to_owned()
            }
            (Type::Scalar(_), Type::Scalar(_), [None, Some(_)])
                if found.as_scalar().is_some_and(|it| it.set().is_none()) =>
            {
                format!(
                    "naming one value of `{}` would break its symmetry; take a parameter, or `none`",
                    self.set_name(wanted)
                )
            }
            (_, Type::Scalar(_), [Some(_), None]) => format!(
                "this would tell the values of `{}` apart, and so break its symmetry: they can only be stored, be indices, \
                 and be compared by `==` and `!=` with each other",
                self.set_name(found)
            ),
            (.., [Some(one), Some(other)]) if one.set() != other.set() => {
                "the values of two symmetric types are permuted apart, so mixing them would break the symmetry"
                    .to_owned()
            }
            _ => return self.refuse(error),
        };
        self.refuse(error.with_help(help));
    }

    fn set_name(&self, ty: &Type) -> &str {
        ty.as_scalar().and_then(Scalar::set).map_or("", |set| &self.symbols.sets[set].name)
    }

    /// A value of `ty`, as a message calls it.
    pub fn noun(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) if scalar.sort == Sort::Bool && !scalar.is_optional => "a condition".to_owned(),
            Type::Scalar(scalar) if scalar.set().is_none() && !scalar.is_optional => "a number".to_owned(),
            Type::Absent => "`none`".to_owned(),
            Type::Temporal => "a temporal formula".to_owned(),
            _ => format!("a value of `{}`", self.symbols.spell(ty)),
        }
    }
}
