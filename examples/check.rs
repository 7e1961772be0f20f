//! Checks a faulty mutual exclusion, and prints the counterexample.

use spelunk::{Model, Options, Property, Verdict};

fn main() -> Result<(), spelunk::Error> {
    let model = Model::load("models/mutex_look_first.dve")?;
    let properties = [Property::DeadlockFree, Property::Invariant("P0.critical + P1.critical <= 1")];
    let report = model.check(&properties, &Options::new().shortest(true))?;

    for outcome in &report.results {
        println!("{}: {:?}", outcome.name, outcome.verdict);
        for step in outcome.trace.iter().flat_map(|trace| &trace.steps) {
            println!("  line {}: {}", step.line, step.label);
        }
    }
    assert_eq!(report.results[0].verdict, Verdict::Holds);
    assert_eq!(report.results[1].verdict, Verdict::Fails);
    Ok(())
}
