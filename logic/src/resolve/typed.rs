//! What the types of a model add to formulas: paths through arrays and records, `none`, quantifiers and calls.

use spelunk_ir::typing::{Family, HOLE, Index, Type};
use spelunk_ir::{BinaryOp, Diagnostic, Expr, Id, Quantifier, Range};

use super::names::{Callable, unknown};
use super::state::{Resolved, Resolver};
use crate::limits;
use crate::syntax::tree::{Binding, Name, Node, Selector, Tree, path};

/// For the syntax of typed DVE that formulas lack.
pub const ONLY_IN_MODEL: &str = "only the model's own functions and properties may have `?`, records, or calls that \
                                 take an array, a record or an optional value";

/// The functions that every model has, all of a channel.
pub const PROBES: [&str; 3] = ["len", "empty", "full"];

impl<'n> Resolver<'n> {
    /// What `tree` reads, if it is a reference to a cell of a family or to the location of a process in an array.
    pub(super) fn typed_reference(&mut self, tree: &Tree) -> Result<Option<Expr>, Diagnostic> {
        let Node::Reference(name, selectors) = &tree.node else { return Ok(None) };
        if let Some(family) = self.names.family(name, selectors).filter(|&family| !self.names.is_process(family)) {
            return self.cell(family, tree, |cell| cell).map(Some);
        }
        let Some((Selector::Dot(location), owner)) = selectors.split_last() else { return Ok(None) };
        let Some(family) = self.names.family(name, owner).filter(|&family| self.names.is_process(family)) else {
            return Ok(None);
        };
        let advised = |mut error: Diagnostic| {
            let local = format!("{}->{}", family.path, location.text);
            let mut paths = self.names.model.typing.families.iter().map(|family| &family.path);
            let meant = paths.find(|path| path.trim_end_matches(HOLE) == local);
            error.help = meant.map(|path| format!("did you mean `{path}`?")).or(error.help);
            error
        };
        let number = Expr::Const(self.names.location(name, family.variables[0], location).map_err(advised)?);
        self.cell(family, tree, |cell| Expr::binary(BinaryOp::Eq, cell, number.clone())).map(Some)
    }

    fn cell(&mut self, family: &Family, tree: &Tree, read: impl Fn(Expr) -> Expr) -> Resolved {
        let indices = self.arguments(&tree.operands, family.indices.iter().map(Some), "index")?;
        let cell = self.names.model.read_cell(family, indices, read);
        self.spend(cell.size(), &tree.span).map(|()| cell)
    }

    /// The values of `trees`. One that is constant has to be of its type, if it has one.
    fn arguments<'i>(
        &mut self,
        trees: &[Tree],
        types: impl Iterator<Item = Option<&'i Index>>,
        noun: &str,
    ) -> Result<Vec<Expr>, Diagnostic> {
        let model = self.names.model;
        let argument = |(tree, index): (&Tree, Option<&Index>)| {
            let value = model.folded(&self.state(tree)?, &|_| None);
            let Some(Range { min, max }) = index.map(|index| model.typing.types[index.ty].values) else {
                return Ok(value);
            };
            match value {
                Expr::Const(value) if !(min..=max).contains(&value) && !has_given(tree) => Err(Diagnostic::error(
                    tree.span.clone(),
                    format!("this {noun} is {min} to {max}, and cannot be {value}"),
                )),
                value => Ok(value),
            }
        };
        trees.iter().zip(types).map(argument).collect()
    }

    /// The number that stands for `none` beside `other`, if `tree` is that word and the model has no such name.
    pub(super) fn none_beside(&self, tree: &Tree, other: &Tree) -> Result<Option<Expr>, Diagnostic> {
        let is_none =
            matches!(&tree.node, Node::Reference(name, selectors) if name.text == "none" && selectors.is_empty());
        if !is_none || self.names.is_value("none") || self.names.model.typing.types.is_empty() {
            return Ok(None);
        }
        let refusal = || {
            Diagnostic::error(other.span.clone(), "only an optional variable or function can be compared with `none`")
        };
        Ok(Some(Expr::Const(self.names.declared_type(other).ok_or_else(refusal)?.none())))
    }

    /// As in the model, a name of an enumeration stands for no number and for no name of another.
    pub(super) fn require_comparable(&self, left: &Tree, right: &Tree) -> Result<(), Diagnostic> {
        for (tree, other) in [(left, right), (right, left)] {
            let Some(ty) = self.names.type_of(tree).filter(|ty| is_enumeration(ty)) else { continue };
            let is_foreign = |own: &Type| own.names != ty.names;
            if matches!(other.node, Node::Number(_)) || self.names.type_of(other).is_some_and(is_foreign) {
                let mut error =
                    Diagnostic::error(other.span.clone(), format!("`{tree}` cannot be compared with `{other}`"));
                error.help = super::names::one_of(ty.names.iter().map(String::as_str));
                return Err(error);
            }
        }
        Ok(())
    }

    pub(super) fn call(&mut self, name: &Name, tree: &Tree) -> Resolved {
        let model = self.names.model;
        // The control character that marks a call may have been in the text itself.
        let refusal = || Diagnostic::error(name.span.clone(), format!("`{}` is not a function", name.text));
        let (parameters, body) = match self.names.callable(&name.text).ok_or_else(refusal)? {
            Callable::Probe => return self.probe(name, tree),
            Callable::Function(function) => (function.parameters.iter().map(Some).collect(), &function.body),
            Callable::Defined(count, body) => (vec![None; count], body),
        };
        if parameters.len() != tree.operands.len() {
            let message = format!("`{}` takes {}, not {}", name.text, arguments(parameters.len()), tree.operands.len());
            return Err(Diagnostic::error(tree.span.clone(), message));
        }
        let values = self.arguments(&tree.operands, parameters.iter().copied(), "argument")?;
        let checked = |(value, index): (Expr, Option<&Index>)| match index {
            Some(index) => model.checked(value, index.check),
            None => value,
        };
        let values = Vec::from_iter(values.into_iter().zip(parameters).map(checked));
        self.spend(body.size().saturating_mul(values.iter().map(Expr::size).max().unwrap_or(1)), &tree.span)?;
        let value = model
            .folded(body, &|part| if let Expr::Temp(temp) = part { values.get(temp.index()).cloned() } else { None });
        self.within_depth(value, tree)
    }

    /// `len(c)` is `c.length`.
    fn probe(&mut self, probe: &Name, call: &Tree) -> Resolved {
        let refusal =
            || Diagnostic::error(call.span.clone(), format!("`{}` takes one channel with a buffer", probe.text));
        let [channel @ Tree { node: Node::Reference(name, selectors), .. }] = &call.operands[..] else {
            return Err(refusal());
        };
        let member = Selector::Dot(Name { text: "length".to_owned(), span: probe.span.clone() });
        let selectors = [&selectors[..], &[member]].concat();
        let variable = self.names.variable_at(name, &selectors).ok_or_else(refusal)?;
        let length = self.state(&Tree { node: Node::Reference(name.clone(), selectors), ..channel.clone() })?;
        Ok(match &*probe.text {
            "empty" => Expr::binary(BinaryOp::Eq, length, Expr::Const(0)),
            "full" => Expr::binary(BinaryOp::Eq, length, Expr::Const(self.names.model.variables[variable].range.max)),
            _ => length,
        })
    }

    pub(super) fn quantified(&mut self, binding: &Binding, tree: &Tree) -> Resolved {
        let (model, (instances, is_symmetric)) = (self.names.model, self.instances(binding, tree)?);
        let instances = instances.iter().map(|instance| Ok(model.folded(&self.state(instance)?, &|_| None)));
        Ok(model.quantified(binding.quantifier, instances.collect::<Result<_, _>>()?, !is_symmetric))
    }

    /// `tree` with each quantifier over a temporal formula written out.
    pub(super) fn without_quantifiers(&mut self, tree: &Tree) -> Result<Tree, Diagnostic> {
        let (node, operands) = match &tree.node {
            _ if !tree.temporal => return Ok(tree.clone()),
            Node::Quantified(binding) if binding.quantifier != Quantifier::Count => {
                let (instances, is_universal) =
                    (self.instances(binding, tree)?.0, binding.quantifier == Quantifier::Forall);
                let connective = if is_universal { Node::And } else { Node::Or };
                (if instances.is_empty() { Node::Truth(is_universal) } else { connective }, instances)
            }
            node => (node.clone(), tree.operands.clone()),
        };
        let operands = operands.iter().map(|operand| self.without_quantifiers(operand)).collect::<Result<_, _>>()?;
        Ok(Tree { span: tree.span.clone(), ..Tree::new(node, tree.operator.clone(), operands) })
    }

    /// The body of a quantifier with each combination of values, and whether those are symmetric.
    fn instances(&mut self, binding: &Binding, tree: &Tree) -> Result<(Vec<Tree>, bool), Diagnostic> {
        let (body, domain) = tree.operands.split_last().expect("a quantifier has a body");
        let (ty, mut instances) = (self.domain(domain)?, vec![body.clone()]);
        let count = usize::try_from(ty.values.max.saturating_sub(ty.values.min).saturating_add(1)).unwrap_or(0);
        let given = |value| Node::Given(ty.spell(value).into_owned(), Expr::Const(value));
        // A range such as `i + 1..N` is meant to be empty for some `i`.
        if count == 0 && !domain.iter().any(has_given) {
            self.warn_of_empty_range(domain, ty.values);
        }
        for name in binding.names.iter().rev() {
            self.spend(
                instances.len().saturating_mul(count).saturating_mul(body.size() * limits::TREE_NODE_WEIGHT),
                &tree.span,
            )?;
            let with =
                |value| Vec::from_iter(instances.iter().map(|instance| instance.with(&name.text, &given(value))));
            instances = (ty.values.min..=ty.values.max).flat_map(with).collect();
        }
        Ok((instances, ty.is_symmetric))
    }

    fn warn_of_empty_range(&mut self, written: &[Tree], Range { min, max }: Range) {
        let span = written[0].span.start..written[written.len() - 1].span.end;
        if self.warnings.iter().all(|warning| warning.span != span) {
            let message = format!("the range {min}..{max} is empty, so what follows it is not checked");
            self.warnings.push(Diagnostic::warning(span, message));
        }
    }

    /// The type that is named, or the range between two constants.
    fn domain(&mut self, written: &[Tree]) -> Result<Type, Diagnostic> {
        let numbers = |min, max| Type {
            name: String::new(),
            values: Range::new(min, max),
            names: Vec::new(),
            is_symmetric: false,
        };
        let types = &self.names.model.typing.types;
        match written {
            [low, high] => Ok(numbers(self.constant(low)?, self.constant(high)?)),
            [Tree { node: Node::Reference(name, _), .. }] => match types.iter().find(|ty| ty.name == name.text) {
                Some(ty) => Ok(ty.clone()),
                None if name.text == "bool" => Ok(numbers(0, 1)),
                None => Err(unknown(
                    name,
                    format!("unknown type `{}`", name.text),
                    types.iter().map(|ty| &*ty.name),
                    str::to_owned,
                )),
            },
            _ => {
                Err(Diagnostic::error(written[0].span.clone(), "expected a range, as in `0..3`, or the name of a type"))
            }
        }
    }

    fn constant(&mut self, tree: &Tree) -> Result<i64, Diagnostic> {
        match self.names.model.folded(&self.state(tree)?, &|_| None) {
            Expr::Const(value) => Ok(value),
            _ => Err(Diagnostic::error(tree.span.clone(), "the end of a range must be constant")),
        }
    }

    /// The error for a path that leads to nothing, with those that come near it.
    pub(super) fn unknown_path(&self, name: &Name, selectors: &[Selector], tree: &Tree) -> Diagnostic {
        let whole = Name { text: path(name, selectors), span: tree.span.clone() };
        let paths = self.names.model.typing.families.iter().map(|family| &*family.path);
        let message = match self.names.starts_path(&whole.text) {
            true => format!("`{tree}` is a whole array or record, and a formula reads only its single values"),
            false => format!("the model has no `{}`", whole.text),
        };
        let mut error = unknown(&whole, message, paths.clone(), str::to_owned);
        let relatives =
            paths.filter(|path| path.strip_prefix(&name.text).is_some_and(|rest| rest.starts_with(['[', '.', '-'])));
        error.help = error.help.or_else(|| super::names::one_of(relatives));
        error
    }
}

/// Whether `tree` has the variable of a quantifier, whose other values may well be guarded against.
pub fn has_given(tree: &Tree) -> bool {
    matches!(tree.node, Node::Given(..)) || tree.operands.iter().any(has_given)
}

fn is_enumeration(ty: &Type) -> bool {
    ty.names.first().is_some_and(|first| first != "false")
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
