//! Files of properties, as text and in the contest's XML, are read against a DVE model and a net.

#![no_main]

use std::sync::LazyLock;

use spelunk_fuzz::{check_places, dve, net};
use spelunk_ir::Model;
use spelunk_logic::properties::{self, Property};
use spelunk_logic::{Budget, Scope, contest};

static MODELS: LazyLock<[Model; 2]> =
    LazyLock::new(|| [dve(include_str!("../../models/peterson.dve")), net(include_str!("../../models/triage.net"))]);

libfuzzer_sys::fuzz_target!(|text: &str| {
    for model in &*MODELS {
        let mut scope = Scope::new(model);
        contest::read(text.as_bytes(), &scope, None);
        let file = match properties::read(text) {
            Ok(file) => file,
            Err(error) => return check_places(text, [&error]),
        };
        for entry in file.definitions {
            let (value, diagnostics) = spelunk_dve::read_expression(&entry.text, model);
            check_places(&entry.text, &diagnostics);
            value.into_iter().for_each(|value| scope.define(entry.name, value));
        }
        for (kind, entry) in file.properties {
            match scope.property(kind, &entry.text).map(|parsed| parsed.value) {
                Ok(Property::Ltl(formula)) => drop(formula.violations(Budget::default().with_work(10_000))),
                outcome => check_places(&entry.text, &outcome.err()),
            }
        }
    }
});
