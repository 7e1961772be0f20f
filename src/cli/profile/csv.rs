//! A comparison as CSV. Each line says where it was measured, so that the lines of several runs can be joined.

use std::io;

use serde_json::{Value, json};
use spelunk_lab::export::write_csv;

use super::Report;

/// Each heading, with the place of its value in the JSON of a row or of the profile.
const COLUMNS: &[(&str, &str)] = &[
    ("model", "/model"),
    ("parameters", "/parameters"),
    ("row", "/row/name"),
    ("repeats", "/row/repeats"),
    ("wall_median", "/row/wall_seconds/median"),
    ("wall_least", "/row/wall_seconds/least"),
    ("wall_most", "/row/wall_seconds/most"),
    ("cpu_median", "/row/cpu_seconds/median"),
    ("cpu_least", "/row/cpu_seconds/least"),
    ("cpu_most", "/row/cpu_seconds/most"),
    ("ratio", "/row/ratio"),
    ("states", "/row/states"),
    ("transitions", "/row/transitions"),
    ("deadlocks", "/row/deadlocks"),
    ("stopped", "/row/stopped"),
    ("threads", "/row/threads"),
    ("backend", "/row/backend"),
    ("store", "/row/store"),
    ("state_bits", "/row/state_bits"),
    ("store_bytes", "/row/store_bytes"),
    ("queue_bytes", "/row/queue_bytes"),
    ("remark", "/remark"),
    ("flags", "/flags"),
    ("version", "/version"),
    ("processor", "/machine/processor"),
    ("cores", "/machine/cores"),
    ("memory_bytes", "/machine/memory_bytes"),
    ("system", "/machine/system"),
];

pub fn report(report: &Report) -> io::Result<Vec<u8>> {
    let mut record = Value::from_iter(super::setup::fields(report));
    record["model"] = report.reading.path.to_string_lossy().into();
    record["parameters"] = json!(report.profile.exploration.source.spell_parameters());
    let mut lines = Vec::new();
    if let Some(comparison) = &report.comparison {
        for row in &comparison.rows {
            (record["row"], record["remark"]) = (super::json::row(row, comparison), comparison.remark(row).into());
            let value = |(_, place): &(&str, &str)| record.pointer(place).cloned().unwrap_or_default();
            lines.push(Vec::from_iter(COLUMNS.iter().map(value)));
        }
    }
    let mut text = Vec::new();
    write_csv(COLUMNS.iter().map(|(heading, _)| *heading), lines, &mut text)?;
    Ok(text)
}
