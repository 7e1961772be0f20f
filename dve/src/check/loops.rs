//! Whether a loop over a symmetric type does the same in any order, so that it keeps the symmetry.
//!
//! It does if each variable that it assigns is used in one of two ways. Either each round keeps to its own elements,
//! because every mention has the loop's variable as one and the same index. Or the rounds agree: the loop never reads
//! the variable, and assigns it in one place a value that is the same in each round.

use spelunk_ir::Diagnostic;

use crate::report::Report;
use crate::symbols::{BinderId, FunctionId, Symbol, Symbols, VariableId};
use crate::syntax::ast::{Assignment, Expr, ExprKind, File, Function, Name, Reference, Selector, Span, Statement};
use crate::types::Scalar;

/// A part of a variable: the fields on the way to it, with `None` for an index.
type Way = Vec<Option<Symbol>>;

struct Mention<'a, 't> {
    variable: VariableId,
    way: Way,
    /// The positions in the way whose index is just the loop's variable.
    own: Vec<usize>,
    /// Where the loop's body has it, or calls the function that has it.
    span: Span,
    assignment: Option<&'a Assignment<'t>>,
}

struct Loop<'a, 't> {
    symbols: &'a Symbols,
    functions: &'a [&'a Function<'t>],
    binder: BinderId,
    mentions: Vec<Mention<'a, 't>>,
    /// The variables of this loop and of those within it.
    varying: Vec<Symbol>,
    called: Vec<FunctionId>,
}

/// Looks at the loops of a file without errors.
pub fn check(file: &File, symbols: &Symbols, report: &mut Report) {
    let functions = Vec::from_iter(file.functions());
    for transition in file.processes().flat_map(|process| &process.transitions) {
        Statement::walk(&transition.effect, &mut |statement| {
            if let Statement::For { names, body, .. } = statement
                && symbols.type_of(&names[0]).as_scalar().is_some_and(Scalar::is_symmetric)
            {
                Loop::judge(symbols, &functions, names, body).into_iter().for_each(|error| report.add(error));
            }
        });
    }
}

impl<'a, 't> Loop<'a, 't> {
    /// The error in a loop of `names`, if it depends on the order of one of them.
    fn judge(
        symbols: &'a Symbols,
        functions: &'a [&'a Function<'t>],
        names: &[Name<'t>],
        body: &'a [Statement<'t>],
    ) -> Option<Diagnostic> {
        names.iter().find_map(|name| {
            let varying = names.iter().filter_map(|name| symbols.meanings[name.id]).collect();
            let mut it = Self {
                symbols,
                functions,
                binder: symbols.binder(name),
                mentions: Vec::new(),
                varying,
                called: Vec::new(),
            };
            Statement::walk(body, &mut |statement| it.statement(statement));
            it.conflict().map(|(write, other)| it.error(name, write, other))
        })
    }

    fn statement(&mut self, statement: &'a Statement<'t>) {
        match statement {
            Statement::Assign(assignment) => {
                self.mention(&assignment.target, assignment.target.span.clone(), Some(assignment));
                assignment.target.indices().chain([assignment.value.clone()]).for_each(|it| self.reads(&it));
            }
            Statement::If { condition, .. } => self.reads(condition),
            Statement::For { names, .. } => {
                self.varying.extend(names.iter().filter_map(|it| self.symbols.meanings[it.id]))
            }
        }
    }

    /// Notes what `expr` reads, itself and through functions.
    fn reads(&mut self, expr: &Expr<'t>) {
        let mut pending = vec![(expr.clone(), None::<Span>)];
        while let Some((expr, call)) = pending.pop() {
            expr.walk(|part| match part {
                ExprKind::Reference(reference) => {
                    self.mention(reference, call.clone().unwrap_or(reference.span.clone()), None)
                }
                ExprKind::Call(name, _)
                    if let Some(Symbol::Function(id)) = self.symbols.meanings[name.id]
                        && !self.called.contains(&id) =>
                {
                    self.called.push(id);
                    pending
                        .push((self.functions[id.0 as usize].body.clone(), call.clone().or(Some(name.span.clone()))));
                }
                _ => {}
            });
        }
    }

    fn mention(&mut self, reference: &Reference<'t>, span: Span, assignment: Option<&'a Assignment<'t>>) {
        let Some((subject, variable)) = self.symbols.subject(reference) else { return };
        let mut mention = Mention { variable, way: Vec::new(), own: Vec::new(), span, assignment };
        let starts = |selector: &Selector| matches!(selector, Selector::Arrow(name) if name.id == subject.id);
        let skipped = reference.selectors.clone().position(|selector| starts(&selector)).map_or(0, |arrow| arrow + 1);
        for selector in reference.selectors.clone().skip(skipped) {
            if matches!(&selector, Selector::Index(index) if self.meaning(index) == Some(Symbol::Binder(self.binder))) {
                mention.own.push(mention.way.len());
            }
            mention.way.push(if let Selector::Dot(field) = selector { self.symbols.meanings[field.id] } else { None });
        }
        self.mentions.push(mention);
    }

    fn meaning(&self, expr: &Expr) -> Option<Symbol> {
        self.symbols.meanings[expr.as_name()?.id]
    }

    /// An assignment, and a mention that may meet it in another round.
    fn conflict(&self) -> Option<(&Mention<'a, 't>, &Mention<'a, 't>)> {
        self.mentions.iter().filter(|write| write.assignment.is_some()).find_map(|write| {
            let mut rivals = self.mentions.iter().filter(|other| overlap(write, other));
            let is_apart = |other: &&Mention| write.own.iter().any(|position| other.own.contains(position));
            let agrees = |other: &&Mention| std::ptr::eq(*other, write) && self.is_steady(write);
            rivals.find(|other| !is_apart(other) && !agrees(other)).map(|other| (write, other))
        })
    }

    /// Whether an assignment has the same value in each round, which makes it harmless that two rounds meet.
    fn is_steady(&self, write: &Mention) -> bool {
        let mut is_steady = true;
        write.assignment.iter().for_each(|assignment| {
            assignment.value.walk(|part| match part {
                ExprKind::Reference(Reference { name, .. }) => {
                    is_steady &= self.symbols.meanings[name.id].is_none_or(|symbol| !self.varying.contains(&symbol));
                }
                ExprKind::Call(..) => is_steady = false,
                _ => {}
            });
        });
        let value = write.assignment.map(|assignment| assignment.value.span.clone()).unwrap_or_default();
        let mut reads = self.mentions.iter().filter(|read| value.contains(&read.span.start));
        is_steady && !reads.any(|read| self.mentions.iter().any(|it| it.assignment.is_some() && overlap(it, read)))
    }

    fn error(&self, name: &Name, write: &Mention, other: &Mention) -> Diagnostic {
        let set = self.symbols.spell(&self.symbols.binders[self.binder]);
        let message = format!("this may depend on the order of the loop over `{set}`, which would break its symmetry");
        let mut error = Diagnostic::error(write.span.clone(), message);
        if !std::ptr::eq(write, other) {
            error.labels.push((other.span.clone(), "another round may use the same part here".to_owned()));
        }
        error.with_help(format!(
            "let each round keep to the elements at `[{}]`; `count` and `exists` sum up, and a parameter of the transition chooses",
            name.text
        ))
    }
}

/// Whether two mentions may have a cell in common.
fn overlap(first: &Mention, second: &Mention) -> bool {
    first.variable == second.variable && first.way.iter().zip(&second.way).all(|(first, second)| first == second)
}
