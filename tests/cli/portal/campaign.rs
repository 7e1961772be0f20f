//! The results of a campaign that never ran, with figures that are easy to work out.
//!
//! Instance `n` counts up to `n`, and stops. All tools know its size and its deadlock, but that `liar` denies every third
//! deadlock and `slow` runs out of time on every fourth instance. Each tool takes longer and more than the one before.

use spelunk_lab::Examination;
use spelunk_lab::results::{
    Answer, Database, Instance, InstanceId, Machine, MachineId, Outcome, Output, Record, Results, Run, Sample, Tool,
    ToolId,
};

use crate::support::{Sandbox, looping};

const TOOLS: [&str; 4] = ["quick", "<i>steady", "liar", "slow"];

/// Writes `results.db` and its model.
pub fn write(sandbox: &Sandbox, instances: u32, repeats: u32) {
    sandbox.write("count.dve", looping("const int N = 1; int x;", &["guard x < N; effect x = x + 1;"]));
    let instance = |n: u32| Instance {
        name: format!("count-N={n}"),
        model: "count".into(),
        path: sandbox.path("count.dve"),
        parameters: vec![("N".into(), n.to_string())],
        ..Instance::default()
    };
    let mut results = Results {
        name: "Counting".into(),
        tools: TOOLS.iter().map(|&name| Tool { name: name.into(), ..Tool::default() }).collect(),
        instances: (1..=instances).map(instance).collect(),
        machines: vec![Machine::default()].into(),
        ..Results::default()
    };
    for (n, tool) in (1..=instances).flat_map(|n| (0..4).map(move |tool| (n, tool))) {
        for examination in [Examination::StateSpace, Examination::ReachabilityDeadlock] {
            for repeat in 0..repeats {
                let (instance, record) = (InstanceId(n - 1), record(n, examination, tool));
                results.runs.push(Run {
                    instance,
                    examination,
                    tool: ToolId(tool),
                    repeat,
                    machine: MachineId(0),
                    record,
                });
            }
        }
    }
    Database::create(&sandbox.path("results.db")).unwrap().add(&results, |_| Ok(Output::default())).unwrap();
}

fn record(n: u32, examination: Examination, tool: u32) -> Record {
    let answer = |question: &str, value: &dyn ToString| Answer { question: question.into(), value: value.to_string() };
    let mut record = Record::default();
    match (TOOLS[tool as usize], examination) {
        ("slow", _) if n.is_multiple_of(4) => record.outcome = Outcome::Timeout,
        (_, Examination::StateSpace) => record.answers = vec![answer("STATES", &(n + 1)), answer("TRANSITIONS", &n)],
        ("liar", _) if n.is_multiple_of(3) => record.answers = vec![answer(examination.name(), &"FALSE")],
        _ => record.answers = vec![answer(examination.name(), &"TRUE")],
    }
    let (usage, milliseconds) = (&mut record.usage, u64::from(10 * n * (tool + 1)));
    (usage.wall_seconds, usage.peak_bytes) = (milliseconds as f64 / 1e3, milliseconds << 16);
    usage.memory = (1..=64).map(|step| Sample(milliseconds * step / 64, milliseconds * step)).collect();
    // As in version 1 of the results, which has samples of processes that had gone.
    usage.memory.truncate(if (n, tool) == (1, 0) { 0 } else { 63 });
    usage.memory.push(Sample(milliseconds, 0));
    record
}
