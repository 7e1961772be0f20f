//! Templates are expanded and read, and so are the BEEM descriptions that lead to them.

#![no_main]

use spelunk_dve::Instance;
use spelunk_dve::description::Description;
use spelunk_fuzz::{check_model, check_places};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if Description::recognises(text) {
        return check_places(text, &Description::read(text).err());
    }
    match Instance::new("model.mdve", text, &[]).map(|instance| instance.read(&Default::default())) {
        Ok(reading) => {
            check_places(text, &reading.diagnostics);
            reading.model.iter().for_each(check_model);
        }
        Err(error) => check_places(text, [&error]),
    }
});
