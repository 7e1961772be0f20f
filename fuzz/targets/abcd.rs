//! ABCD, or the PNML of SNAKES, is recognised, read and unfolded.

#![no_main]

use spelunk_fuzz::{check_model, check_places};
use spelunk_snakes::{Unfolder, abcd, pnml};

libfuzzer_sys::fuzz_target!(|text: &str| {
    abcd::recognises(text);
    match if pnml::may_be(text) { pnml::read(text) } else { abcd::read(text, &[], None) } {
        Ok(reading) => Unfolder::new("net", reading.net, None).unfold(&|| true).iter().for_each(|it| check_model(&it.model)),
        Err(error) => check_places(text, [&error]),
    }
});
