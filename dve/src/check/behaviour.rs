//! The bodies of processes: marks, assertions and transitions.

use spelunk_ir::Diagnostic;

use super::Checker;
use crate::symbols::{ProcessId, Symbol};
use crate::syntax::ast::*;
use crate::types::Type;

impl<'t> Checker<'_, 't> {
    pub fn property_process(&mut self, name: &Name) -> Option<ProcessId> {
        let id = self.process(name)?;
        if !self.symbols.processes[id].indices.is_empty() {
            self.error(name.span.clone(), "the property is one process, and cannot be an array");
        }
        Some(id)
    }

    pub fn behaviour(&mut self, id: ProcessId, process: &Process<'t>, system: &System) {
        self.current = Some(id);
        for name in process.marks() {
            self.location(id, name);
        }
        for assertion in &process.assertions {
            self.location(id, &assertion.location);
            self.condition(&assertion.condition);
        }
        if let Some(first) = process.transitions.first().filter(|first| first.from.is_none()) {
            self.error(first.span.start..first.to.span.end, "the first transition needs a location before `->`");
        }
        process.transitions.iter().for_each(|transition| self.transition(id, transition));
        self.interleaving_only(process, system);
    }

    fn in_property(&self) -> bool {
        self.current == self.symbols.property
    }

    /// Reports `commit` and `sync` in a process that does not interleave with others.
    fn interleaving_only(&mut self, process: &Process, system: &System) {
        let commit = process.committed.first().map(|name| ("commit", name));
        let sync = process.transitions.iter().find_map(|it| it.sync.as_ref()).map(|sync| ("sync", &sync.channel));
        for (keyword, name) in commit.into_iter().chain(sync) {
            if self.in_property() {
                self.error(
                    name.span.clone(),
                    format!("the property process only watches, so it cannot use `{keyword}`"),
                );
            } else if system.synchronous {
                let message = format!("`{keyword}` is ignored under `system sync`, where all processes move at once");
                self.report.add(Diagnostic::warning(name.span.clone(), message));
            }
        }
    }

    fn transition(&mut self, process: ProcessId, transition: &Transition<'t>) {
        if transition.fairness.is_some() && self.in_property() {
            self.error(
                transition.span.start..transition.to.span.end,
                "the property process only watches, so nothing is fair to it",
            );
        }
        if let Some(name) = &transition.name {
            let label = *self.processes[process].transitions.entry(name.text).or_insert(Symbol::Label(name.id));
            self.note(name, label);
        }
        transition.parameters.iter().for_each(|parameters| self.parameters(parameters));
        transition.from.iter().chain([&transition.to]).for_each(|name| self.location(process, name));
        transition.guard.iter().for_each(|guard| self.condition(guard));
        transition.sync.iter().for_each(|sync| self.sync(sync));
        self.statements(&transition.effect);
        self.bound.clear();
    }

    /// Unlike a type, the range of a parameter may be empty.
    fn parameters(&mut self, Parameters { names, ty }: &Parameters<'t>) {
        let domain = match &ty.form {
            TypeForm::Range(range) => self.domain(range),
            _ => {
                let meaning = self.ty(ty);
                self.enumerable(meaning, &ty.span)
            }
        };
        for name in names {
            let binder = self.symbols.binders.push(domain.map_or(Type::Unknown, Type::Scalar));
            self.bind(name, binder);
        }
    }

    fn statements(&mut self, block: &[Statement<'t>]) {
        for statement in block {
            match statement {
                Statement::Assign(Assignment { target, value }) => {
                    let ty = self.target(target);
                    self.filling(value, &ty);
                }
                Statement::If { condition, then, otherwise } => {
                    self.condition(condition);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Statement::For { names, domain, body } => self.over(names, domain, |it| it.statements(body)),
            }
        }
    }

    /// An untyped channel carries numbers.
    fn message(&mut self, message: &Message<'t>, types: &[Type]) {
        let carried = |position| types.get(position).cloned().unwrap_or(Type::NUMBER);
        match message {
            Message::Send(values) => {
                values.iter().enumerate().for_each(|(nth, value)| self.expect(value, &carried(nth)))
            }
            Message::Receive(targets) => {
                for (nth, target) in targets.iter().enumerate() {
                    let ty = self.target(target);
                    if !self.fits(&carried(nth), &ty) {
                        self.mismatch(&target.span, &carried(nth), &ty);
                    }
                }
            }
        }
    }

    fn sync(&mut self, Sync { channel: name, indices, message }: &Sync<'t>) {
        let channel = self.indexed_channel(name, indices.clone());
        let declared =
            channel.map(|id| &self.symbols.channels[id]).filter(|it| it.width.is_none_or(|it| it == message.width()));
        self.message(message, &declared.map_or(vec![Type::Unknown; message.width()], |it| it.types.clone()));
        let Some(channel) = channel else { return };
        let verb = if matches!(message, Message::Send(_)) { "sends" } else { "receives" };
        let process = self.processes[self.current.expect("a transition is in a process")].name;
        let (first_span, first_process, first_verb) =
            self.first_uses.entry(channel).or_insert((name.span.clone(), process, verb));
        let channel = &mut self.symbols.channels[channel];
        let width = *channel.width.get_or_insert(message.width());
        if width != message.width() {
            let (wanted, found) = (values(width), values(message.width()));
            let other = match channel.types.len() {
                0 => format!("`{first_process}` {first_verb} {wanted} there"),
                _ => format!("it is declared to carry {wanted}"),
            };
            let mut error =
                Diagnostic::error(name.span.clone(), format!("this {verb} {found} on `{}`, but {other}", name.text));
            error.labels.extend(channel.types.is_empty().then(|| (first_span.clone(), "its first use".to_owned())));
            self.report.add(error.with_help(format!("write `{}{}`", name.text, pattern(message, width))));
        }
    }

    fn target(&mut self, target: &Reference<'t>) -> Type {
        let ty = self.reference(target);
        let name = self.symbols.subject(target).map_or(target.name.text, |(name, _)| name.text);
        let local = target.selectors.clone().any(|selector| matches!(selector, Selector::Arrow(_)));
        let message = match self.symbols.meanings[target.name.id] {
            _ if local => {
                let (process, name) = (target.name.text, target.names().nth(1).map_or(name, |local| local.text));
                format!("`{process}->{name}` can only be read: `{process}` alone assigns it, as `{name}`")
            }
            Some(Symbol::Process(_)) => "a location cannot be assigned: only a transition changes it".to_owned(),
            Some(Symbol::Variable(id)) if self.symbols.variables[id].constant => {
                format!("`{name}` is a constant, and cannot be assigned")
            }
            Some(Symbol::Variable(id)) if self.symbols.variables[id].owner.is_none() && self.in_property() => {
                format!("the property process only watches, so it cannot assign the global `{name}`")
            }
            Some(Symbol::Variable(_)) | None => return ty,
            Some(Symbol::Binder(_)) => format!("`{name}` is a parameter, and cannot be assigned"),
            Some(_) => format!("`{name}` is a value, and cannot be assigned"),
        };
        self.error(target.path_span(), message);
        Type::Unknown
    }
}

fn values(count: usize) -> String {
    match count {
        0 => "no value".to_owned(),
        1 => "1 value".to_owned(),
        _ => format!("{count} values"),
    }
}

/// How a send or a receive like `message` looks with `width` values.
fn pattern(message: &Message, width: usize) -> String {
    let (sign, item) = if matches!(message, Message::Send(_)) { ("!", "value") } else { ("?", "variable") };
    match width {
        0 => sign.to_owned(),
        1 => format!("{sign}{item}"),
        2 => format!("{sign}{{{item}, {item}}}"),
        _ => format!("{sign}{{{item}, ..., {item}}}"),
    }
}
