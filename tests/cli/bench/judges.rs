//! The adapter for Spin answers what Spin has proved, and nothing else.

use super::{report, rows};
use crate::support::{Sandbox, looping, repository};

#[test]
#[ignore = "needs Spin"]
fn spin_answers_through_its_adapter() {
    let suite = format!(
        "examinations = ['StateSpace', 'ReachabilityDeadlock']\ntime-limit = '10m'
         [[models]]\nfiles = ['*.dve', 'models/mutex_flag_first.dve', 'models/triage.net']
         [tools.spin]\ncommand = \"'{}' -O0\"\nversion = 'spin -V'",
        repository("benches/spin.sh").display()
    );
    let sandbox = Sandbox::with("suite.toml", suite);
    // One path of 400 * 400 states, which is longer than the first stack.
    sandbox.write(
        "deep.dve",
        looping(
            "int x, y;",
            &["guard x < 399; effect x = x + 1;", "guard x == 399 && y < 399; effect x = 0, y = y + 1;"],
        ),
    );
    sandbox.write("faulty.dve", looping("byte x;", &["effect x = x + 1;"]));
    let report = report(&sandbox, "suite.toml --jobs 2");
    let expected = [
        r#"deep answered {"STATES":"160000","TRANSITIONS":"159999"}"#,
        r#"deep answered {"ReachabilityDeadlock":"TRUE"}"#,
        "faulty gave up {}",
        "faulty gave up {}",
        r#"mutex_flag_first answered {"STATES":"8","TRANSITIONS":"12"}"#,
        r#"mutex_flag_first answered {"ReachabilityDeadlock":"TRUE"}"#,
        "triage declined {}",
        "triage declined {}",
    ];
    assert_eq!(rows(&report["runs"], "instance outcome answers"), expected, "{}", report["runs"]);
    assert!(rows(&report["tools"], "version")[0].starts_with("Spin Version"));
}
