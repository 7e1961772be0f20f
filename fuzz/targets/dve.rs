//! DVE is read, linted and formatted.

#![no_main]

use spelunk_fuzz::{check_model, check_places};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reading = spelunk_dve::read("model.dve", text, &Default::default());
    check_places(text, &reading.diagnostics);
    let Some(model) = reading.model else { return };
    check_model(&model);
    check_places(text, &spelunk_dve::lint(text, &Default::default()));
    let formatted = spelunk_dve::format(text).expect("what is read can be formatted");
    assert_eq!(spelunk_dve::format(&formatted), Ok(formatted));
});
