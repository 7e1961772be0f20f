//! A `.net` file is read, lowered, written and read again.

#![no_main]

use spelunk_fuzz::{check_model, check_places};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reading = match spelunk_notations::tina::read(text) {
        Ok(reading) => reading,
        Err(error) => return check_places(text, [&error]),
    };
    check_places(text, &reading.warnings);
    check_model(&spelunk_petri::lower(&reading.net));
    let mut written = Vec::new();
    if spelunk_notations::tina::write(&reading.net, &mut written).is_ok() {
        spelunk_notations::tina::read(str::from_utf8(&written).expect("it is text")).expect("what is written can be read");
    }
});
