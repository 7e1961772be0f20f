//! A `.ndr` file is recognised, read and lowered.

#![no_main]

use spelunk_fuzz::{check_model, check_places};
use spelunk_notations::ndr;

libfuzzer_sys::fuzz_target!(|text: &str| {
    ndr::recognises(text);
    match ndr::read(text) {
        Ok(reading) => check_model(&spelunk_petri::lower(&reading.net)),
        Err(error) => check_places(text, [&error]),
    }
});
