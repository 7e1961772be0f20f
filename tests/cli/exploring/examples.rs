//! Each example model has the counts of its `expect:` line, however it is searched.

use serde_json::{Value, json};
use spelunk::Optimisation;

use crate::support::{Sandbox, files};

/// A model with more states than this is explored only once.
const SMALL: u64 = 1_000_000;

struct Example {
    name: String,
    expected: Value,
}

impl Example {
    fn is_small(&self) -> bool {
        self.expected["states"].as_u64().is_none_or(|states| states <= SMALL)
    }

    fn check(&self, sandbox: &Sandbox, flags: &str) {
        let run = sandbox.run(&format!("explore models/{} --json {flags}", self.name));
        run.exits(if self.expected["stopped"].is_null() { 0 } else { 3 }).reports(self.expected.clone());
    }
}

fn examples() -> Vec<Example> {
    let read = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path).ok()?;
        let mut expected = json!({"stopped": null});
        for word in text.split_once(" expect: ")?.1.lines().next()?.trim_end_matches("-->").split_whitespace() {
            match word.split_once('=') {
                Some((field, count)) => expected[field] = count.parse().unwrap(),
                None => expected["stopped"] = word.into(),
            }
        }
        Some(Example { name: path.file_name()?.to_str()?.into(), expected })
    };
    let examples: Vec<_> = files("models").into_iter().filter_map(read).collect();
    assert!(examples.len() >= 12);
    examples
}

#[test]
fn diagrams_count_the_same() {
    let sandbox = Sandbox::new();
    for Example { name, mut expected } in examples().into_iter().filter(|example| !example.name.ends_with(".c")) {
        let fields = expected.as_object_mut().unwrap();
        fields.remove("depth");
        fields.values_mut().filter(|value| value.is_number()).for_each(|value| *value = value.to_string().into());
        let run = sandbox.run(&format!("count models/{name} --json --only diagrams"));
        run.exits(if expected["stopped"].is_null() { 0 } else { 3 }).reports(expected);
    }
}

fn check_small_examples(settings: &[String]) {
    let sandbox = Sandbox::new();
    for example in examples().iter().filter(|example| example.is_small()) {
        settings.iter().for_each(|flags| example.check(&sandbox, flags));
    }
}

fn stores_orders_and_threads(backend: &str) -> Vec<String> {
    let rows = [("auto", "bfs", 1), ("auto", "dfs", 7), ("exact", "bfs", 2), ("exact", "dfs", 1)];
    let rows = rows.into_iter().chain([("compact", "bfs", 7), ("compact", "dfs", 2)]);
    let flags =
        |(store, order, threads)| format!("--backend {backend} --store {store} --order {order} --threads {threads}");
    rows.map(flags).collect()
}

/// The index only serves where there is no sieve, and unpacked states are wide enough to be compressed.
fn optimisations_off() -> Vec<String> {
    let names = Optimisation::ALL.iter().map(|it| it.name()).chain(["sieve,index", "packing --store compact"]);
    names.map(|names| format!("--disable {names}")).collect()
}

#[test]
fn interpreted() {
    check_small_examples(&stores_orders_and_threads("interpret"));
}

#[test]
fn compiled() {
    check_small_examples(&stores_orders_and_threads("native"));
}

#[test]
fn interpreted_with_each_optimisation_off() {
    check_small_examples(&Vec::from_iter(optimisations_off().iter().map(|off| format!("--backend interpret {off}"))));
}

/// Each run needs rustc, so the models take turns.
#[test]
fn compiled_with_each_optimisation_off() {
    let (sandbox, examples) = (Sandbox::new(), examples());
    let bounded = examples.iter().filter(|example| example.is_small() && example.expected["stopped"].is_null());
    for (off, example) in optimisations_off().iter().zip(bounded.cycle()) {
        example.check(&sandbox, &format!("--backend native {off}"));
    }
}

#[test]
fn reduced_with_all_their_deadlocks() {
    let (sandbox, mut halved) = (Sandbox::new(), 0);
    for Example { name, expected } in examples().iter().filter(|it| it.is_small() && it.expected["stopped"].is_null()) {
        let explore =
            |flags| sandbox.run(&format!("explore models/{name} --json --backend interpret {flags}")).exits(0);
        let (whole, reduced) = (explore("").json(), explore("--reduce").json());
        assert_eq!(reduced["deadlocks"], whole["deadlocks"], "{name}");
        halved += usize::from(2 * reduced["states"].as_u64().unwrap() <= expected["states"].as_u64().unwrap());
    }
    assert!(halved >= 2);
}

#[test]
fn large_ones_with_the_defaults() {
    examples().iter().filter(|example| !example.is_small()).for_each(|example| example.check(&Sandbox::new(), ""));
}
