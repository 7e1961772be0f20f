//! An automaton is read, and attached to a model.

#![no_main]

use std::sync::LazyLock;

use spelunk_fuzz::{check_model, dve};
use spelunk_ir::Model;
use spelunk_logic::{Budget, Scope, hoa};

static MODEL: LazyLock<Model> = LazyLock::new(|| dve(include_str!("../../models/peterson.dve")));

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok((automaton, _)) = hoa::read(text, &Scope::new(&MODEL), Budget::default().with_work(100_000)) {
        automaton.formula.attach(MODEL.clone(), &automaton.atoms).iter().for_each(check_model);
    }
});
