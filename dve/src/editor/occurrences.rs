//! Every name that has a meaning, with what is done to it there.

use spelunk_ir::Id;

use crate::symbols::{ProcessId, Symbol, Symbols};
use crate::syntax::ast::*;

/// A [`Symbol`] that means the same wherever it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    Location(ProcessId, u32),
    Other(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declares,
    /// It reads a variable, or tests a location.
    Reads,
    Writes,
    Sends,
    Receives,
    Names,
}

pub struct Occurrence<'t> {
    pub name: Name<'t>,
    pub entity: Entity,
    pub role: Role,
    /// The process in whose braces it stands.
    pub within: Option<ProcessId>,
    /// For the declaration of a parameter, the part of the text in which it is known.
    pub scope: Option<Span>,
}

struct Lister<'a, 't> {
    symbols: &'a Symbols,
    within: Option<ProcessId>,
    found: Vec<Occurrence<'t>>,
}

/// In the order of the text.
pub fn list<'t>(file: &File<'t>, symbols: &Symbols) -> Vec<Occurrence<'t>> {
    let mut lister = Lister { symbols, within: None, found: Vec::new() };
    let mut processes = (0..).map(ProcessId::new);
    for item in &file.items {
        match item {
            Item::Variables(variables) => lister.variables(variables),
            Item::Definition(Definition { name, ty }) => {
                lister.name(name, Role::Declares);
                lister.ty(ty);
            }
            Item::Function(function) => lister.function(function),
            Item::Specification(Specification { name, formula, .. }) => {
                lister.name(name, Role::Declares);
                lister.expr(formula);
            }
            Item::Channels(declaration) => {
                declaration.types.iter().for_each(|ty| lister.ty(ty));
                for channel in &declaration.channels {
                    lister.name(&channel.name, Role::Declares);
                    channel.sizes.iter().for_each(|size| lister.expr(size));
                }
            }
            Item::Process(process) => {
                lister.name(&process.name, Role::Declares);
                lister.within = processes.next();
                lister.process(process);
                lister.within = None;
            }
        }
    }
    file.system.property.iter().for_each(|name| lister.name(name, Role::Names));
    lister.found.sort_by_key(|it| it.name.span.start);
    lister.found
}

impl<'t> Lister<'_, 't> {
    fn variables(&mut self, declaration: &Variables<'t>) {
        self.ty(&declaration.ty);
        for variable in &declaration.variables {
            self.name(&variable.name, Role::Declares);
            let values = variable.initialiser.iter().flat_map(Initialiser::values);
            variable.sizes.iter().chain(values).for_each(|expr| self.expr(expr));
        }
    }

    fn ty(&mut self, ty: &Type<'t>) {
        match &ty.form {
            TypeForm::Machine(_) | TypeForm::Missing => {}
            TypeForm::Named(name) => self.name(name, Role::Names),
            TypeForm::Range(range) | TypeForm::Symmetric(range) => self.expr(range),
            TypeForm::Enum(names) => names.iter().for_each(|name| self.name(name, Role::Declares)),
            TypeForm::Record(fields) => fields.iter().for_each(|field| self.variables(field)),
            TypeForm::Optional(inner) => self.ty(inner),
            TypeForm::Array(element, sizes) => {
                self.ty(element);
                sizes.iter().for_each(|size| self.expr(size));
            }
        }
    }

    fn parameters(&mut self, groups: &[Parameters<'t>], scope: &Span) {
        for Parameters { names, ty } in groups {
            self.binders(names, scope.end);
            self.ty(ty);
        }
    }

    /// Names that are known from their declaration up to `end`.
    fn binders(&mut self, names: &[Name<'t>], end: usize) {
        for name in names {
            let count = self.found.len();
            self.name(name, Role::Declares);
            self.found[count..].iter_mut().for_each(|it| it.scope = Some(name.span.start..end));
        }
    }

    fn function(&mut self, function: &Function<'t>) {
        self.name(&function.name, Role::Declares);
        self.parameters(&function.parameters, &function.body.span);
        self.ty(&function.result);
        self.expr(&function.body);
    }

    fn process(&mut self, process: &Process<'t>) {
        self.parameters(&process.parameters, &process.span);
        process.locals.iter().for_each(|locals| self.variables(locals));
        process.locations.iter().for_each(|name| self.name(name, Role::Declares));
        process.marks().for_each(|name| self.name(name, Role::Names));
        for assertion in &process.assertions {
            self.name(&assertion.location, Role::Names);
            self.expr(&assertion.condition);
        }
        process.transitions.iter().for_each(|transition| self.transition(transition));
    }

    fn transition(&mut self, transition: &Transition<'t>) {
        if let Some(name) = &transition.name {
            let is_first = self.symbols.meanings[name.id] == Some(Symbol::Label(name.id));
            self.name(name, if is_first { Role::Declares } else { Role::Names });
        }
        self.parameters(&transition.parameters, &transition.span);
        transition.from.iter().chain([&transition.to]).for_each(|name| self.name(name, Role::Names));
        transition.guard.iter().for_each(|guard| self.expr(guard));
        transition.sync.iter().for_each(|sync| self.sync(sync));
        for target in transition.targets() {
            self.reference(target, Role::Writes);
            target.indices().for_each(|index| self.expr(&index));
        }
        Statement::walk(&transition.effect, &mut |statement| match statement {
            Statement::Assign(assignment) => self.expr(&assignment.value),
            Statement::If { condition, .. } => self.expr(condition),
            Statement::For { names, domain, .. } => {
                self.binders(names, transition.span.end);
                self.expr(domain);
            }
        });
    }

    fn sync(&mut self, Sync { channel, indices, message }: &Sync<'t>) {
        indices.iter().for_each(|index| self.expr(index));
        let Message::Send(values) = message else { return self.name(channel, Role::Receives) };
        self.name(channel, Role::Sends);
        values.iter().for_each(|value| self.expr(value));
    }

    fn expr(&mut self, expr: &Expr<'t>) {
        expr.walk(|part| match part {
            ExprKind::Reference(reference) => self.reference(reference, Role::Reads),
            ExprKind::Call(name, _) | ExprKind::Record(name, _) => self.name(name, Role::Reads),
            ExprKind::Quantified(_, operands) => {
                let (names, _, body) = operands.clone().quantified();
                self.binders(&names, body.span.end + 1);
            }
            _ => {}
        });
    }

    fn reference(&mut self, reference: &Reference<'t>, role: Role) {
        let Some(Symbol::Process(owner)) = self.symbols.meanings[reference.name.id] else {
            return reference.names().for_each(|name| self.name(&name, role));
        };
        self.name(&reference.name, Role::Names);
        reference.names().skip(1).for_each(|name| self.name_of(Some(owner), &name, role));
    }

    fn name(&mut self, name: &Name<'t>, role: Role) {
        self.name_of(self.within, name, role);
    }

    fn name_of(&mut self, owner: Option<ProcessId>, name: &Name<'t>, role: Role) {
        let entity = match (self.symbols.meanings[name.id], owner) {
            _ if name.is_missing() => return,
            (Some(Symbol::Location(number)), Some(owner)) => Entity::Location(owner, number),
            (None | Some(Symbol::Location(_) | Symbol::Builtin(_)), _) => return,
            (Some(symbol), _) => Entity::Other(symbol),
        };
        self.found.push(Occurrence { name: name.clone(), entity, role, within: self.within, scope: None });
    }
}
