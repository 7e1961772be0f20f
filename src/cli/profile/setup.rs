//! What a reader needs to repeat a measurement: the version, the machine, the model and the flags.

use indicatif::HumanBytes;
use serde_json::{Value, json};
use spelunk::{Backend, Optimisation, Options, Order};
use spelunk_lab::campaign::machine;
use spelunk_lab::page::{Cell, Table, counted};

use super::Report;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The host's name is left out, since profiles get published.
fn machine_json() -> Value {
    let machine = machine::this();
    json!({
        "processor": machine.processor,
        "cores": machine.cores,
        "memory_bytes": machine.memory_bytes,
        "system": machine.system,
    })
}

/// The version, the machine and the flags, as fields.
pub fn fields(report: &Report) -> [(&'static str, Value); 3] {
    [("version", VERSION.into()), ("machine", machine_json()), ("flags", flags(report).into())]
}

pub fn table(report: &Report) -> Table {
    let machine = machine::this();
    let (cores, memory) = (counted(machine.cores as usize, "core"), HumanBytes(machine.memory_bytes));
    let facts = [
        ("version", format!("spelunk {VERSION}")),
        ("machine", format!("{}, {cores}, {memory}", machine.processor)),
        ("system", machine.system),
        ("flags", flags(report)),
    ];
    Table::facts("Measured with", facts.map(|(name, value)| (name, Cell::Text(value))))
}

/// Those that read the model, and those of the search with their defaults spelt out.
fn flags(report: &Report) -> String {
    let mut flags = report.reading.spell();
    flags.extend(search_flags(report.run.options()));
    flags.extend(report.profile.exploration.usage.processes.map(|count| format!("--processes {count}")));
    flags.join(" ")
}

fn search_flags(options: &Options) -> Vec<String> {
    let backend = match options.get_backend() {
        Backend::Native => "native",
        Backend::Interpret => "interpret",
        _ => "auto",
    };
    let mut flags = vec![
        format!("--threads {}", options.get_threads()),
        format!("--backend {backend}"),
        format!("--store {}", options.get_store().name()),
        format!("--order {}", if options.get_order() == Order::DepthFirst { "dfs" } else { "bfs" }),
        format!("--memory {}M", options.get_memory() >> 20),
    ];
    flags.extend(options.get_store_size().map(|bytes| format!("--store-size {bytes}")));
    flags.extend(options.get_hashes().map(|count| format!("--hashes {count}")));
    flags.extend(options.get_max_states().map(|count| format!("--max-states {count}")));
    let disabled = Optimisation::ALL.iter().filter(|&&optimisation| !options.uses(optimisation));
    flags.extend(disabled.map(|optimisation| format!("--disable {}", optimisation.name())));
    flags
}
