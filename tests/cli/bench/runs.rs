//! What a run is given, how it is held to its limits, and what is recorded of it.

use super::{NO_DEADLOCK, deadlocks, has_survivor, laboratory, report, rows};
use crate::support::{Sandbox, repository};

#[test]
fn whatever_a_tool_does_is_an_outcome() {
    // Each pipeline holds 40 MB, so only their sum passes the limit.
    let hold = "head -c 40000000 /dev/zero | tail | sleep 1000";
    let scripts = [
        ("babble", "printf 'FORMULA made-up TRUE\\n\\377\\0\\033[2J'"),
        ("cut", "printf 'FORMULA ReachabilityDeadlock TRUE'; exit 7"),
        ("flood", "yes"),
        ("greedy", &format!("{hold} & {hold}")),
        ("group", "kill 0"),
        ("tidy", &format!("rm -r \"$PWD\"; {NO_DEADLOCK}")),
    ];
    let sandbox = laboratory(&deadlocks("memory = '64M'\noutput-limit = '1M'", &["bank"]), &scripts);
    let run = sandbox.run("bench suite.toml --json --keep").exits(0).says("cut on bank, ReachabilityDeadlock: crashed");
    let runs = &run.json()["runs"];
    assert_eq!(rows(runs, "outcome"), ["nonsense", "crashed", "flooded", "out of memory", "crashed", "answered"]);
    assert_eq!(rows(runs, "status answers")[1], "exit status: 7 {}");
    assert!(runs[2]["stdout"].as_str().is_some_and(|it| it.len() < 200_000 && it.contains("bytes left out")));
    let samples = runs[3]["memory"].as_array().unwrap();
    assert!(samples.last().unwrap()[1].as_u64().unwrap() > 64 << 10 && runs[3]["cpu_seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn no_process_outlives_its_run() {
    let script = format!(
        "(setsid sh -c 'trap \"\" TERM HUP; echo $$ >daemon; exec sleep 1000' &)
         sleep 1000 >/dev/null 2>&1 &
         until [ -s daemon ]; do sleep 0.01; done
         echo $! $(cat daemon) >\"$BK_BIN_PATH/pids\"; {NO_DEADLOCK}"
    );
    let sandbox = laboratory(&deadlocks("", &["bank"]), &[("tool", &script)]);
    assert_eq!(rows(&report(&sandbox, "suite.toml")["runs"], "outcome"), ["answered"]);
    assert!(!has_survivor(&sandbox) && !sandbox.path("suite.db.runs").exists());
}

#[test]
fn each_run_has_its_own_copy_of_an_instance_and_the_contest_s_environment() {
    let suite = "examinations = ['UpperBounds']\nrepeats = 2\ntime-limit = 90\nmemory = '1G'
                 [[models]]\nfiles = ['models/instance', 'packed.tgz', 'models/triage.net']";
    let script =
        "echo $(LC_ALL=C ls) $(cat iscolored) $BK_TOOL $BK_EXAMINATION $BK_TIME_CONFINEMENT $BK_MEMORY_CONFINEMENT >&2
                  \"$SPELUNK\" mcc --backend interpret; echo spoilt >model.pnml";
    let sandbox = laboratory(suite, &[("tool", script)]);
    let packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut archive = tar::Builder::new(packed);
    archive.append_dir_all("Sweets", repository("models/instance")).unwrap();
    sandbox.write("packed.tgz", archive.into_inner().unwrap().finish().unwrap());
    let report = report(&sandbox, "suite.toml --keep --jobs 2");
    let seen = "answered UpperBounds.xml iscolored model.pnml FALSE tool UpperBounds 90 1024\n";
    assert_eq!(rows(&report["runs"], "outcome stderr"), [seen; 6]);
    let sweets = r#"{"Sweets-UpperBounds-00":"2","Sweets-UpperBounds-01":"1"}"#;
    assert_eq!(rows(&report["runs"], "answers")[..4], [sweets; 4]);
    assert_eq!(report["runs"][4]["answers"].as_object().unwrap().len(), 16);
    assert_eq!(sandbox.read("suite.db.runs/triage/UpperBounds/tool.2/model.pnml"), b"spoilt\n");
}

#[test]
fn a_sweep_has_each_combination() {
    let suite =
        "[[models]]\nfiles = 'models/filter_lock.mdve'\nparameters = { N = { from = 2, to = 3 }, LEVELS = [1, '2'] }";
    let report = report(&Sandbox::with("suite.toml", suite), "suite.toml");
    let names = ["N=2-LEVELS=1", "N=2-LEVELS=2", "N=3-LEVELS=1", "N=3-LEVELS=2"].map(|it| format!("filter_lock-{it}"));
    assert_eq!(rows(&report["runs"], "instance"), names);
    assert_eq!(report["runs"][3]["answers"]["STATES"], "774");
    let version = concat!("spelunk spelunk ", env!("CARGO_PKG_VERSION"), " (checksum ");
    assert!(rows(&report["tools"], "name version")[0].starts_with(version), "{report}");
    assert!(report["machines"][0]["cores"].as_u64().unwrap() > 0);
}

#[test]
fn names_stay_text() {
    let name = "=$(touch pwned);\"a,b\" \u{1b}[2J";
    let suite = "examinations = ['ReachabilityDeadlock']\n[[models]]\nfiles = '*.dve'
                 [tools.'../../up']\ncommand = \"sh -c 'printf %s \\\"$BK_INPUT\\\" >&2; echo CANNOT_COMPUTE'\"";
    let sandbox = Sandbox::with("suite.toml", suite);
    sandbox.write(&format!("{name}.dve"), sandbox.read("models/bank.dve"));
    assert_eq!(rows(&report(&sandbox, "suite.toml --keep")["runs"], "stderr"), [name]);
    let kept = std::fs::read_dir(sandbox.path("suite.db.runs")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read_dir(kept.join("ReachabilityDeadlock")).unwrap().count(), 1);
    sandbox.run("bench suite.db --csv runs").exits(0).prints("\n\"'=$(touch pwned);\"\"a,b\"\" ");
    assert!(!sandbox.run("bench suite.db --details").exits(0).prints("pwned").stdout.contains('\u{1b}'));
}
