//! Each example net has the state space that its comment states.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use spelunk_ir::Model;
use spelunk_ir::semantics::Semantics;

use crate::unfolded;

/// More states than any bounded example has.
const TOO_MANY: usize = 50_000;

fn outcome(model: &Model) -> String {
    spelunk_ir::verify(model).unwrap();
    let semantics = Semantics::new(model);
    let (mut seen, mut open) = (HashSet::from([semantics.initial()]), vec![semantics.initial()]);
    let (mut transitions, mut deadlocks) = (0, 0);
    while let Some(state) = open.pop() {
        if seen.len() > TOO_MANY {
            return "unbounded".into();
        }
        let steps = semantics.successors(&state).unwrap();
        transitions += steps.len();
        deadlocks += usize::from(steps.is_empty());
        open.extend(steps.into_iter().map(|step| step.target).filter(|target| seen.insert(target.clone())));
    }
    format!("states={} transitions={transitions} deadlocks={deadlocks}", seen.len())
}

#[test]
fn examples_meet_their_expectations() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../models")).unwrap();
    let nets: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("pnml".as_ref())).collect();
    assert!(nets.len() >= 5);
    for path in nets {
        let reading = spelunk_pnml::read_path(&path).unwrap();
        assert_eq!(reading.warnings, [], "{path:?}");
        let comment = format!("<!-- expect: {} -->", outcome(&spelunk_petri::lower(&unfolded(reading.net))));
        assert!(fs::read_to_string(&path).unwrap().contains(&comment), "{path:?} has {comment}");
    }
}
