//! PNML is read, lowered, written and read again.

#![no_main]

use spelunk_fuzz::check_model;
use spelunk_petri::{AnyNet, coloured};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match spelunk_pnml::read(bytes).map(|reading| reading.net) {
        Ok(AnyNet::Plain(net)) => {
            check_model(&spelunk_petri::lower(&net));
            let mut written = Vec::new();
            if spelunk_pnml::write(&net, &mut written).is_ok() {
                spelunk_pnml::read(&written[..]).expect("what is written can be read");
            }
        }
        Ok(AnyNet::Coloured(net)) => {
            coloured::fold(&net).iter().filter(|model| !model.is_vast()).for_each(check_model);
            if let Ok(unfolding) = coloured::unfold(&net, &Default::default()) {
                check_model(&coloured::lower(&net, &unfolding));
            }
        }
        Err(_) => {}
    }
});
