//! Results survive their file, and [`Sketch`] makes them up for other tests.

use rusqlite::Connection;

use super::*;
use crate::Examination::{ReachabilityDeadlock, StateSpace};

pub const TOOLS: usize = 5;

/// Results with five tools and three instances. Answers are written `question=value question=value`.
pub struct Sketch(pub Results);

fn answers(text: &str) -> Vec<Answer> {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(question, value)| Answer { question: question.into(), value: value.into() }).collect()
}

impl Sketch {
    pub fn new() -> Self {
        let tools = (0..TOOLS).map(|t| Tool { name: format!("t{t}"), ..Tool::default() }).collect();
        let instances = (0..3).map(|i| Instance { name: format!("i{i}"), ..Instance::default() }).collect();
        Self(Results { tools, instances, machines: vec![Machine::default()].into(), ..Results::default() })
    }

    pub fn know(&mut self, instance: u32, examination: Examination, text: &str) {
        let known = |answer| Known { instance: InstanceId(instance), examination, answer };
        self.0.known.extend(answers(text).into_iter().map(known));
    }

    pub fn run(&mut self, instance: u32, examination: Examination, tool: usize, text: &str) -> &mut Record {
        let (instance, tool) = (InstanceId(instance), ToolId(tool as u32));
        let is_earlier = |it: &&Run| (it.instance, it.examination, it.tool) == (instance, examination, tool);
        let repeat = self.0.runs.iter().filter(is_earlier).count() as u32;
        let record = Record { answers: answers(text), ..Record::default() };
        let id = self.0.runs.push(Run { instance, examination, tool, repeat, machine: MachineId(0), record });
        &mut self.0.runs[id].record
    }
}

/// What the fixture of each version holds.
fn example() -> Results {
    let mut sketch = Sketch::new();
    sketch.know(0, StateSpace, "STATES=123456789012345678901234567890");
    let record = sketch.run(0, StateSpace, 0, "STATES=+inf TRANSITIONS=7");
    record.limits = Limits { seconds: 0.5, memory_bytes: 5 << 30 };
    let memory = vec![Sample(5, 100), Sample(10, 200)];
    record.usage =
        Usage { started: 1_700_000_000, wall_seconds: 0.25, cpu_seconds: 0.125, peak_bytes: 204_800, memory };
    sketch.run(1, ReachabilityDeadlock, 1, "").outcome = Outcome::OutOfMemory;
    let mut results = sketch.0;
    (results.name, results.rules.penalty) = ("it's; \"odd\"".into(), 2.0);
    (results.tools[ToolId(0)].version, results.tools[ToolId(0)].command) = ("1.0".into(), vec!["a b".into()]);
    let parameters = vec![("N".into(), "3".into())];
    let (name, model, path, fingerprint) = ("i0".into(), "m".into(), "/models/m.mdve".into(), "f".into());
    results.instances[InstanceId(0)] = Instance { name, model, path, parameters, fingerprint };
    let [host, system, processor, harness] = ["node", "Linux", "chip", "0.1.0"].map(String::from);
    results.machines[MachineId(0)] = Machine { host, system, processor, cores: 2, memory_bytes: 8 << 30, harness };
    results.formulas.insert((InstanceId(0), Examination::UpperBounds, "b-0".into()), "bound(p)".into());
    results
}

fn output(run: &Run) -> Result<Output, Error> {
    Ok(Output { status: "exit status: 0".into(), stdout: format!("{}\n", run.examination), stderr: "é".into() })
}

fn holds(path: &Path, expected: &Results) {
    let database = Database::open(path).unwrap();
    assert_eq!(database.results().unwrap(), *expected);
    expected.runs.iter().for_each(|run| assert_eq!(database.output(expected, run).unwrap(), output(run).unwrap()));
}

#[test]
fn results_come_back_however_often_they_are_added() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for _ in 0..2 {
        Database::create(file.path()).unwrap().add(&example(), output).unwrap();
        holds(file.path(), &example());
    }
}

fn restored(dump: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    Connection::open(file.path()).unwrap().execute_batch(dump).unwrap();
    file
}

#[test]
fn version_1_is_read_as_it_is_and_upgraded_for_writing() {
    let file = restored(include_str!("../../tests/fixtures/results.v1.sql"));
    let (bytes, without_formulas) = (std::fs::read(&file).unwrap(), Results { formulas: BTreeMap::new(), ..example() });
    holds(file.path(), &without_formulas);
    assert_eq!(std::fs::read(&file).unwrap(), bytes);
    let mut database = Database::create(file.path()).unwrap();
    holds(file.path(), &without_formulas);
    database.add(&example(), output).unwrap();
    holds(file.path(), &example());
}

#[test]
fn version_2_is_read() {
    holds(restored(include_str!("../../tests/fixtures/results.v2.sql")).path(), &example());
}

#[test]
fn a_name_with_runs_keeps_its_meaning_until_it_is_forgotten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut database = Database::create(file.path()).unwrap();
    let (mut before, limits) = (example(), Limits::default());
    before.runs.iter_mut().for_each(|run| run.record.limits = limits);
    database.add(&before, output).unwrap();
    let mut changed = Results { runs: IdVec::default(), ..example() };
    changed.tools[ToolId(0)].version = "2.0".into();
    changed.tools[ToolId(4)].version = "2.0".into();
    changed.instances[InstanceId(1)].fingerprint = "g".into();
    let names = ["t0", "i1"].map(String::from);
    for (count, name) in names.iter().enumerate() {
        let error = database.prepare(Obsolete::Named(&names[..count]), &changed, limits).unwrap_err().to_string();
        assert!(error.starts_with(&format!("it has runs of `{name}` with another")), "{error}");
        assert_eq!(database.results().unwrap(), before);
    }
    database.prepare(Obsolete::Named(&names), &changed, limits).unwrap();
    assert_eq!(database.results().unwrap(), changed);
}

#[test]
fn other_formulas_matter_only_to_examinations_that_have_formulas() {
    let instance = Instance { fingerprint: "net/old".into(), ..Instance::default() };
    assert!(instance.asks_the_same("net/new", Examination::ReachabilityDeadlock));
    assert!(!instance.asks_the_same("net/new", Examination::UpperBounds));
    assert!(!instance.asks_the_same("other/old", Examination::StateSpace));
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("text"), "precious ".repeat(100)).unwrap();
    std::fs::write(path("byte"), "x").unwrap();
    Connection::open(path("other")).unwrap().execute_batch("CREATE TABLE runs (x)").unwrap();
    Database::create(path("newer").as_path()).unwrap();
    Connection::open(path("newer")).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let foreign = "no file of spelunk's";
    for (name, message) in [("text", foreign), ("byte", foreign), ("other", foreign), ("newer", "version 99")] {
        let before = std::fs::read(path(name)).unwrap();
        let error = Database::create(&path(name)).unwrap_err().to_string();
        assert!(error.contains(message), "{name}: {error}");
        assert_eq!(std::fs::read(path(name)).unwrap(), before);
    }
    assert!(matches!(Results::load(&path("absent")), Err(Error::Missing)) && !path("absent").exists());
}
