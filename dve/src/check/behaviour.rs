//! The bodies of processes: marks, assertions and transitions.

use spelunk_ir::Diagnostic;

use super::Checker;
use crate::symbols::ProcessId;
use crate::syntax::ast::{Message, Path, Process, Reference, Sync, System, Transition};

impl Checker<'_, '_> {
    pub fn behaviour(&mut self, id: ProcessId, process: &Process, system: &System) {
        self.current = Some(id);
        for name in [&process.initial].into_iter().chain(&process.committed).chain(&process.accepting) {
            self.location(id, name);
        }
        for assertion in &process.assertions {
            self.location(id, &assertion.location);
            self.expr(&assertion.condition);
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

    fn transition(&mut self, process: ProcessId, transition: &Transition) {
        transition.from.iter().chain([&transition.to]).for_each(|name| self.location(process, name));
        if let Some(guard) = &transition.guard {
            self.expr(guard);
        }
        if let Some(sync) = &transition.sync {
            self.sync(sync);
        }
        for assignment in &transition.effect {
            self.target(&assignment.target);
            self.expr(&assignment.value);
        }
    }

    fn sync(&mut self, Sync { channel: name, message }: &Sync) {
        match message {
            Message::Send(values) => values.iter().for_each(|value| self.expr(value)),
            Message::Receive(targets) => targets.iter().for_each(|target| self.target(target)),
        }
        let Some(channel) = self.channel(name).filter(|_| !self.in_doubt(name)) else { return };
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

    fn target(&mut self, target: &Reference) {
        target.index.iter().for_each(|index| self.expr(index));
        let variable = self.reference(target).map(|id| &self.symbols.variables[id]);
        let name = target.name.text;
        let message = match (&target.path, variable) {
            (Path::LocationOf(_), _) => "a location cannot be assigned: only a transition changes it".to_owned(),
            (Path::LocalOf(process), _) => {
                format!("`{0}->{name}` can only be read: `{0}` alone assigns it, as `{name}`", process.text)
            }
            (_, Some(variable)) if variable.constant => format!("`{name}` is a constant, and cannot be assigned"),
            (_, Some(variable)) if variable.owner.is_none() && self.in_property() => {
                format!("the property process only watches, so it cannot assign the global `{name}`")
            }
            _ => return,
        };
        self.error(target.span(), message);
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
