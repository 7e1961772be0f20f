//! A `.lola` file is recognised, read and lowered.

#![no_main]

use spelunk_fuzz::{check_model, check_places};
use spelunk_notations::lola;

libfuzzer_sys::fuzz_target!(|text: &str| {
    lola::recognises(text);
    match lola::read(text) {
        Ok(reading) => check_model(&spelunk_petri::lower(&reading.net)),
        Err(error) => check_places(text, [&error]),
    }
});
