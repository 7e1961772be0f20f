//! GNU m4 expands our templates, and random macro text, to the very same characters.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use crate::path;
use crate::templates::instance;

/// What our expander has built in.
const SETUP: &str = "changecom(`//')define(`default', `ifdef(`$1', , `define(`$1', `$2')')')dnl\n";

/// The expansion by m4, unless it has a complaint or finds no end within a second of work and 200 MB.
fn m4(template: &str, settings: &[&str]) -> Option<String> {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -t 1; ulimit -v 200000; exec m4 \"$@\"", "m4"]);
    command.args(settings.iter().map(|setting| format!("-D{setting}")));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = [SETUP, include_str!("../../src/template/prelude.m4"), template].concat();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let is_content = String::from_utf8_lossy(&output.stderr).lines().all(|line| line.contains("recommend =="));
    (is_content && output.status.success()).then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs GNU m4"]
fn our_templates_expand_as_in_m4() {
    let paths = std::fs::read_dir(path("../models")).unwrap().map(|entry| entry.unwrap().path());
    let templates: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "mdve")).collect();
    assert!(!templates.is_empty());
    for template in templates.iter().map(|path| std::fs::read_to_string(path).unwrap()) {
        for settings in [&[][..], &["N=2"], &["N=11", "LEVELS=4"]] {
            assert_eq!(instance("t.mdve", &template, settings).unwrap().text(), m4(&template, settings).unwrap());
        }
    }
}

#[test]
#[ignore = "needs GNU m4"]
fn random_text_expands_as_in_m4() {
    const CASES: u64 = 400;
    let mut compared = 0;
    for seed in 0..CASES {
        let mut writer = Writer(Rng::with_seed(seed));
        let definitions: String = (0..NAMES.len()).map(|rank| writer.definition(rank, 2)).collect();
        let template = format!("{definitions}{}\n", writer.text(NAMES.len(), 3));
        let Some(expected) = m4(&template, &[]) else { continue };
        let ours = instance("t.mdve", &template, &[]).unwrap_or_else(|error| panic!("{error}: {template}"));
        assert_eq!(ours.text(), expected, "seed {seed}: {template}");
        compared += 1;
    }
    spelunk_ir::floor!(compared > CASES / 2, "only {compared} were compared");
}

/// The text of each may only use those before it, so that most expansions end.
const NAMES: [&str; 4] = ["p", "q_", "r1", "Sum"];

struct Writer(Rng);

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].into()
    }

    fn text(&mut self, known: usize, depth: u32) -> String {
        (0..self.0.usize(1..5)).map(|_| self.piece(known, depth)).collect()
    }

    fn definition(&mut self, rank: usize, depth: u32) -> String {
        format!("{}(`{}', `{}')", self.pick(&["define", "pushdef"]), NAMES[rank], self.text(rank, depth))
    }

    fn arguments(&mut self, count: usize, known: usize, depth: u32) -> String {
        let argument = |_| {
            let (blank, text) = (self.pick(&["", " ", "\n "]), self.text(known, depth));
            if self.0.bool() { format!("{blank}`{text}'") } else { blank + &text }
        };
        (0..count).map(argument).collect::<Vec<_>>().join(",")
    }

    fn piece(&mut self, known: usize, depth: u32) -> String {
        if depth == 0 || known == 0 || self.0.u8(..3) == 0 {
            let words =
                ["x", "7", " ", "\n", "`'", ",", "#", "len ", "$1", "$2", "$#", "$*", "$@", "$ ", "$10", "x$0 "];
            return self.pick(&[&words[..], &["// `c' x,\n", " dnl x\n", " divnum ", "(y,z)"]].concat());
        }
        let (rank, depth, count) = (self.0.usize(..known), depth - 1, self.0.usize(1..4));
        let (name, small) = (NAMES[rank], self.0.i32(-1..4));
        let call = match self.0.u8(..15) {
            0 => return format!(" {name}"),
            1 => return format!("`{}'", self.text(known, depth)),
            2 => self.definition(rank, depth),
            3 => format!("{}(`{name}')", self.pick(&["popdef", "undefine", "defn", "indir"])),
            4 => format!("ifdef(`{name}', {})", self.arguments(count, known, depth)),
            5 => format!("ifelse({}, 1, {})", self.0.u8(..2), self.arguments(2 * count - 1 + rank, known, depth)),
            6 | 7 => format!("eval({})", self.arithmetic(3)),
            8 => format!("{}({small})", self.pick(&["incr", "decr", "divert", "undivert"])),
            9 => format!("{}({})", self.pick(&["shift", "len"]), self.arguments(count, known, depth)),
            10 => format!("substr(`vwxyz', {small}, {count})index(`xyzzy', {})", self.pick(&["zy", "w", ""])),
            11 => format!("myloop(`i', {small}, 2, `i {}', `,')", self.text(known, depth)),
            _ => format!("{name}({})", self.arguments(count, known, depth)),
        };
        self.pick(&[" ", "`'", ""]) + &call
    }

    fn arithmetic(&mut self, depth: u32) -> String {
        let operators: Vec<_> = "+ - * / % < <= > >= == != = & | ^ && || << >>".split(' ').collect();
        match if depth == 0 { 0 } else { self.0.u8(..7) } {
            0 => self.pick(&["0", "1", "2", "3", "33", "017", "0x1F", "0b11", "2147483647", "2 ** 5"]),
            1 => format!("{} {}", self.pick(&["-", "+", "~", "!"]), self.arithmetic(depth - 1)),
            2 => format!("({})", self.arithmetic(depth - 1)),
            _ => [self.arithmetic(depth - 1), self.pick(&operators), self.arithmetic(depth - 1)].join(" "),
        }
    }
}
