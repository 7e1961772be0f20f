//! What the targets have in common: the checks on whatever a reader returns.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Diagnostic, Model};

/// A model that was read is sound, has a text form that gives it back, and can take a step.
pub fn check_model(model: &Model) {
    spelunk_ir::verify(model).expect("a reader returns only sound models");
    assert!(model.to_string().parse::<Model>().is_ok_and(|again| again == *model));
    // The bindings of one command may be billions.
    if model.commands.iter().all(|command| command.binders.is_empty()) && model.property.is_none() {
        let semantics = Semantics::new(model);
        let _ = semantics.successors(&semantics.initial());
    }
}

/// Each diagnostic can be shown in `text`.
pub fn check_places<'a>(text: &str, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        assert!(text.get(diagnostic.span.clone()).is_some(), "{diagnostic:?} is not in the text");
    }
}

/// The model in a text of DVE.
pub fn dve(text: &str) -> Model {
    spelunk_dve::read("model.dve", text, &Default::default()).model.expect("it is sound")
}

/// The model of a net in Tina's format.
pub fn net(text: &str) -> Model {
    spelunk_petri::lower(&spelunk_notations::tina::read(text).expect("it is sound").net)
}
