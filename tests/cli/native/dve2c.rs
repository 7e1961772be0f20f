//! `compile --emit dve2c`.

use crate::native::c::cc;
use crate::support::{Run, Sandbox, looping, repository};

/// What `tests/fixtures/groups.c` says about `model`.
fn by_groups(sandbox: &Sandbox, model: &str) -> Run {
    sandbox.run(&format!("compile {model} --emit dve2c -o m.dve2C")).exits(0);
    cc(sandbox, &[repository("tests/fixtures/groups.c").to_str().unwrap(), "./m.dve2C", "-o", "groups"]);
    Run::of(&mut sandbox.program("./groups"))
}

#[test]
fn single_groups_on_partial_vectors_give_the_state_space() {
    let steps = ["guard i < 3; effect a[i] = a[i] - 2, i = i + 1;", "guard i == 3 && a[0] > -9; effect i = 0;"];
    let sandbox = Sandbox::with("m.dve", looping("int a[3] = {-1, 0, 1}; byte i;", &steps));
    for model in ["m.dve", "models/alternating_bit.dve", "models/cancellable-order.pnml"] {
        let counts = by_groups(&sandbox, model).exits(0);
        let ours = sandbox.run("explore m.dve2C --json").exits(0).json();
        assert_eq!(counts.stdout, format!("{} {}\n", ours["states"], ours["transitions"]));
    }
}

#[test]
fn a_fault_ends_the_caller_and_what_has_no_such_form_is_refused() {
    let sandbox = Sandbox::with("m.dve", looping("byte x = 254;", &["effect x = x + 1;"]));
    by_groups(&sandbox, "m.dve").exits(1).says("run-time fault");
    sandbox.write("m.net", "pl p (3000000000)\ntr t p -> q\n");
    sandbox.run("compile m.net --emit dve2c -o m.dve2C").refuses("`p` needs more");
    sandbox
        .run("compile models/coloured-philosophers.pnml --disable unfolding --emit dve2c -o m.dve2C")
        .refuses("folded");
}

mod judges {
    use serde_json::{Value, json};

    use super::*;
    use crate::support::files;

    /// Spot's bindings are in the Python that was installed beside its programs.
    fn ask_spot(sandbox: &Sandbox, formulas: &[String]) -> Value {
        let path = std::env::var_os("PATH").unwrap();
        let folder = std::env::split_paths(&path).find(|it| it.join("randltl").exists()).expect("Spot is on PATH");
        let mut python = sandbox.program(folder.join("python3").to_str().unwrap());
        Run::of(python.arg("-I").arg(repository("tests/spot.py")).arg("m.dve2C").args(formulas)).exits(0).json()
    }

    /// Formulas about what changes in a random walk, each in our syntax and in Spot's.
    fn formulas(sandbox: &Sandbox, model: &str) -> [Vec<String>; 2] {
        let walk = sandbox.run(&format!("simulate {model} --steps 12 --json")).json();
        let changes =
            walk["trace"]["steps"].as_array().unwrap().iter().flat_map(|it| it["changes"].as_object().unwrap());
        let atoms = changes.filter(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || "_[]->".contains(it)));
        // The library numbers the elements of every array from 0, whatever its type, and has numbers for the names of an enum.
        let source = String::from_utf8_lossy(&std::fs::read(repository(model)).unwrap()).into_owned();
        let is_renumbered = |name: &str| name.contains("]->") || name.contains('[') && source.contains("\ntype ");
        let atoms = atoms.filter(|(name, _)| !is_renumbered(name));
        let is_process = |name: &str| source.contains(&format!("process {name} "));
        let atoms = Vec::from_iter(atoms.filter_map(|(name, value)| match value {
            Value::String(location) if is_process(name) => {
                Some([format!("{name}.{location}"), format!("\"{name}.{location}\"")])
            }
            Value::Number(number) if name.ends_with(']') || name.contains("->") => {
                Some([format!("({name} == {number})"), format!("\"{} == {number}\"", name.replace("->", "."))])
            }
            Value::Number(number) => Some([format!("(\"{name}\" == {number})"), format!("\"{name} == {number}\"")]),
            _ => None,
        }));
        let shapes = ["F #0", "G F #0", "G (#0 -> F #1)", "G (#0 -> X !#1)", "!#1 U #0", "F G !#0 || G F #1"];
        [0, 1].map(|syntax| {
            let pairs = atoms.windows(2).step_by(3).take(3);
            let fill = |pair: &[[String; 2]]| {
                shapes.map(|it| it.replace("#0", &pair[0][syntax]).replace("#1", &pair[1][syntax]))
            };
            pairs.flat_map(fill).collect()
        })
    }

    #[test]
    #[ignore = "needs Spot"]
    fn spot_reads_negative_values_and_clashing_names_as_they_are_meant() {
        let process = "process P { byte x = 3; state s, x; init s; trans s -> x { effect v = v - 1; }; }";
        for (name, text, formulas) in [
            (
                "m.dve",
                &*format!("int v = -1; {process} system async;"),
                [r#"F "P.x""#, r#"G "P.x_ == 3" & F "v == -2""#],
            ),
            ("m.net", "pl {a b} (1)\npl a_b (2)\ntr t {a b} -> c\n", [r#"F "a_b_ == 0""#, r#"G "a_b == 2""#]),
        ] {
            let sandbox = Sandbox::with(name, text);
            sandbox.run(&format!("compile {name} -o m.dve2C")).exits(0);
            let expected = json!({"states": 2, "transitions": 1, "holds": [true, true]});
            assert_eq!(ask_spot(&sandbox, &formulas.map(String::from)), expected);
        }
    }

    #[test]
    #[ignore = "needs Spot"]
    fn spot_agrees_on_the_counts_and_ltl_verdicts_of_the_examples() {
        let (mut compared, mut verdicts) = (0, Vec::new());
        for path in files("models") {
            let (sandbox, model) = (Sandbox::new(), format!("models/{}", path.file_name().unwrap().display()));
            let is_model =
                path.extension().is_some_and(|it| ["dve", "mdve", "pnml", "net"].contains(&it.to_str().unwrap()));
            if !is_model || sandbox.run(&format!("explore {model} --max-states 200000")).code != Some(0) {
                continue;
            }
            let compiled = sandbox.run(&format!("compile {model} --emit dve2c -o m.dve2C")).exits(0);
            let [ours, theirs] = formulas(&sandbox, &model);
            let spot = ask_spot(&sandbox, &theirs);
            // `explore` would count the product.
            if !compiled.stderr.contains("left out") {
                let counts = json!({"states": spot["states"], "transitions": spot["transitions"]});
                sandbox.run(&format!("explore {model} --json")).reports(counts);
            }
            let flags = String::from_iter(ours.iter().map(|formula| format!(" --ltl '{formula}'")));
            let report = sandbox.run(&format!("check {model} --json{flags}")).json();
            let holds = Vec::from_iter((0..ours.len()).map(|it| report["results"][it]["holds"].clone()));
            assert_eq!(json!(holds), spot["holds"], "{model}: {ours:?}");
            verdicts.extend(holds);
            compared += 1;
        }
        let count = |verdict: bool| verdicts.iter().filter(|it| **it == verdict).count();
        println!("{compared} models, {} true and {} false formulas", count(true), count(false));
        assert!(compared >= 20 && count(true) >= 30 && count(false) >= 30);
    }
}
