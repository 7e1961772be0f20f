//! A profile for the terminal.

use super::Report;
use super::tables::tables;
use crate::cli::explore;

pub fn report(report: &Report, all_commands: bool) -> String {
    let parameters = report.profile.exploration.source.spell_parameters().map(|values| format!("With {values}:\n\n"));
    let summary = parameters.unwrap_or_default() + &explore::to_text(&report.profile.exploration);
    tables(report, all_commands).iter().fold(summary, |text, table| text + "\n" + &table.text())
}
