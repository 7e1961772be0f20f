//! The process that a campaign starts for each run.

use std::io;

use clap::Args;
use spelunk::laboratory::Control;
use spelunk_lab::watchdog;

use crate::cli::{Exit, Failed, messages, output, signals};

#[derive(Args)]
pub struct Arguments {
    order: String,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let order = serde_json::from_str(&arguments.order).map_err(messages::error)?;
    let control = Control::default();
    let (signalled, abandoned) = (control.clone(), control.clone());
    signals::on_ending(move || signalled.interrupt());
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        abandoned.interrupt();
    });
    let report = watchdog::watch(&order, &control).map_err(messages::error)?;
    output::print(serde_json::to_vec(&report).map_err(messages::error)?).map(|()| Exit::Finished)
}
