//! Saved traces are read and replayed.

#![no_main]

use std::sync::LazyLock;

use spelunk_trace::{Replayer, file};
use spelunk_ir::Model;

static MODEL: LazyLock<Model> = LazyLock::new(|| spelunk_fuzz::dve(include_str!("../../tests/fixtures/handover.dve")));

libfuzzer_sys::fuzz_target!(|text: &str| {
    for saved in file::read(text).unwrap_or_default() {
        let _ = Replayer::new(&MODEL).replay(&saved).map_err(|misfit| misfit.to_string());
    }
});
