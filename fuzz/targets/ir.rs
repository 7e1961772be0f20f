//! The IR's text form is read, printed and read again.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| text.parse().iter().for_each(spelunk_fuzz::check_model));
