//! Expansion, parameters, and the way back from expanded text to the template.

use spelunk_dve::{Instance, Options, Setting, limits};
use spelunk_ir::Diagnostic;

pub fn instance(name: &str, text: &str, settings: &[&str]) -> Result<Instance, Diagnostic> {
    Instance::new(name, text, &Vec::from_iter(settings.iter().map(|it| it.parse::<Setting>().unwrap())))
}

fn expand(text: &str, settings: &[&str]) -> String {
    instance("t.mdve", text, settings).unwrap().text().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text that the only diagnostic points at, followed by its labels.
fn blame(name: &str, text: &str, settings: &[&str]) -> Vec<String> {
    let all = instance(name, text, settings).map_or_else(|it| vec![it], |it| it.read(&Options::default()).diagnostics);
    let [only] = &all[..] else { panic!("{all:?}") };
    let line = text[..only.span.start].matches('\n').count() + 1;
    let labels = only.labels.iter().map(|(_, label)| label.clone());
    [format!("{line}: {}", &text[only.span.clone()])].into_iter().chain(labels).collect()
}

fn parameters(instance: &Instance) -> Vec<[&str; 3]> {
    instance.parameters().iter().map(|it| [&it.name[..], &it.default, &it.value]).collect()
}

const IDLE: &str = "process P { state s; init s; } system async;";

#[test]
fn macros_expand_as_in_m4() {
    for (template, expected) in [
        ("define(`f', `[$2|$1|$#|$*|$3]')f( a , (b,c))", "[(b,c)|a |2|a ,(b,c)|]"),
        ("define(`a', `b')define(`bc', `no')a()c a`'c ``a''", "no bc `a'"),
        ("define(`x', 1)x // x isn't `x\n# x /* x */", "1 // x isn't `x # 1 /* 1 */"),
        ("define(`x', 1)pushdef(`x', 2)x popdef(`x')x undefine(`x')x", "2 1 x"),
        ("ifelse(a, b, 1, c, c, 2, 3) ifelse(a, b, 1, 3) ifelse(a, b, 1)ifelse(remark)", "2 3"),
        ("eval(1 + 2 * 3 = 7) eval(-7 / 2) eval(2 ** 3 ** 2) eval(0 && 1 / 0) eval(010 + 0x10)", "1 -3 512 0 24"),
        ("divert(2)c divert(1)b divert(-1)z divert`'a undivert(2)", "a c b"),
        ("define(`c!', `[$1]')indir(`c!', 4) len len(abc) index(abc, c) substr(abcd, 1, 2)", "[4] len 3 2 bc"),
        ("a dnl b\nc changequote([, ])[dnl] changecom(%)% dnl", "a c dnl % dnl"),
    ] {
        assert_eq!(expand(template, &[]), expected, "{template}");
    }
}

#[test]
fn the_prelude_writes_loops_and_queues() {
    for (template, expected) in [
        ("forloop(i, 1, 1 + 2, `a`'i ')i forloop(i, 1, 0, `never')", "a1 a2 a3 i"),
        ("define(`i', 7)forloop(`i', 0, 1, `forloop(j, i, 1, `i`'j ')')i", "00 01 11 7"),
        ("myloop(i, 0, 2, `i', `,')| myloop(i, 5, 2, `i', `,')", "0 ,1 ,2 | 2"),
        ("define(`N', 2)forallx(`x;') bool true false", "0;1; byte 1 0"),
        ("stack(s, 2)full(s), empty(s), top(s)", "byte s[2]; byte s_act = 0; s_act == 2, s_act == 0, s[s_act - 1]"),
        ("push(s, 4), pop(s)", "s[s_act] = 4, s_act = s_act + 1, s[s_act - 1] = 0, s_act = s_act - 1"),
        ("define(`q_size', 2)front(q), pop_front(q)", "q[0], q[0] = q[1], q[1] = 0, q_act = q_act - 1"),
        ("state full, empty, top, default;", "state full, empty, top, default;"),
    ] {
        assert_eq!(expand(template, &[]), expected, "{template}");
    }
}

#[test]
fn the_processes_of_channels_come_last_and_stay_out_of_comments() {
    let template = format!(
        "buffer_channel(a, 2) async_channel(b) /* a system */ loosy_channel(c) bounded_loosy_channel(d, 1) {IDLE}"
    );
    let model = instance("t.mdve", &template, &[]).unwrap().read(&Options::default()).model.unwrap();
    let moves = |(id, it): (_, &spelunk_ir::Process)| {
        format!("{} {}", it.name, model.outline.moves.iter().filter(|it| it.process == id).count())
    };
    let processes: Vec<_> = model.processes.entries().map(moves).collect();
    assert_eq!(processes, ["P 0", "channel_a 2", "channel_b 2", "channel_c 3", "channel_d 3"]);
}

#[test]
fn settings_replace_defaults() {
    let template = "default(N, 2)default(K, eval(2 * N))default(MODE, slow)N K MODE fast";
    let set = instance("t.mdve", template, &["N=9", " N = 3", "MODE=fast"]).unwrap();
    assert_eq!(set.text(), "3 6 fast fast");
    assert_eq!(parameters(&set), [["N", "2", "3"], ["K", "6", "6"], ["MODE", "slow", "fast"]]);
    assert_eq!(set.warnings(), [""; 0]);
    assert_eq!(set.expand("myloop(i, 1, N, `i', +)").unwrap(), "1 +2 +3 ");
}

#[test]
fn idle_settings_get_a_warning() {
    let template = "default(NODES, 2)default(K, 1)ifdef(`FAIR', 1, 0)define(`M', 1)M";
    assert_eq!(
        instance("t.mdve", template, &["nodes=1", "FAIR=", "M=2"]).unwrap().warnings(),
        [
            "the model does not use `nodes`; did you mean `NODES`?",
            "the model does not use `M`; its parameters are NODES, K"
        ]
    );
}

#[test]
fn settings_replace_global_constants() {
    let text = "const byte N = 1\n + 1, M, T[1] = {1}; byte a[N];\nprocess P { const int L = 1; state s; init s;
        trans s -> s {}; } system async;";
    let set = instance("t.dve", text, &["N=2 + 3 // five", "M=4", "L=2", "T=2"]).unwrap();
    assert!(set.text().starts_with("const byte N = 2 + 3, M = 4, T[1] = {1}; byte a[N];\n"));
    assert_eq!(set.warnings().len(), 2);
    let model = set.read(&Options::default()).model.unwrap();
    assert_eq!((model.variables.first().unwrap().initial.len(), model.commands.first().unwrap().line), (5, 4));
    assert_eq!(blame("t.dve", text, &["M=1; byte x"]), ["2: M"]);
    assert_eq!(
        blame("t.dve", text, &["M=300"]),
        ["2: M", "`300` comes from the value that was given for this parameter"]
    );
}

#[test]
fn errors_point_into_the_template() {
    let at = |template: &str| blame("t.mdve", &format!("{template}\n{IDLE}"), &[]);
    assert_eq!(at("default(N, 300)\nbyte a = N;"), ["2: N", "`N` gives `300` here"]);
    assert_eq!(
        at("define(`inner', `byte a$1 =\n b$1;')\ndefine(`outer', `inner(7)')\nouter"),
        ["2: b$1", "`b$1` gives `b7` here", "in this expansion of `inner`", "in this expansion of `outer`"]
    );
    assert_eq!(at("// ž\r\nforloop(i, 1, 3,\r\n`byte a`'i = b;')"), ["3: b", "in this expansion of `forloop`"]);
    assert_eq!(at("byte q_act;\nqueue(q, 2)"), ["2: q", "`q` gives `q_act` here", "in this expansion of `queue`"]);
    assert_eq!(at("define(`all', `$1')\nall(`byte a;\nbyte b = c;')"), ["3: c", "in this expansion of `all`"]);
}

#[test]
fn commands_cite_the_lines_of_the_template() {
    let template = "define(`step', `\n$1 -> $2 {}')\nasync_channel(c)\nprocess P { state a, b; init a; trans
        step(a, b), b -> a { sync c_in!1; }; }\nsystem async;";
    let model = instance("t.mdve", template, &[]).unwrap().read(&Options::default()).model.unwrap();
    assert_eq!(Vec::from_iter(model.outline.moves.iter().map(|it| it.line)), [2, 5, 3, 3]);
    assert_eq!(model.source.lines[&2], "$1 -> $2 {}')");
}

#[test]
fn mistakes_in_macros_are_refused_at_their_place() {
    let deep = format!("eval({}1)", "-".repeat(2 * limits::NESTING));
    let nested = "len(".repeat(limits::TEMPLATE_NESTING + 1);
    for (template, place, message) in [
        ("a `b", "`", "this quotation is never closed"),
        ("define(a, (b)", "define", "the arguments of `define` lack their `)`"),
        ("decr(N)", "decr", "`decr` needs a number, but got `N`"),
        ("forloop(i, 0, N, `')", "forloop", "cannot compute `N`: `N` is neither a number nor a macro"),
        ("forloop(i, 0, 1, `forloop(i, 0, 1, `')')", "forloop", "has become `0`"),
        ("eval(1 / 0)", "eval", "it divides by zero"),
        ("ifelse(a, b)", "ifelse", "needs at least 3 arguments"),
        ("indir(`none')", "indir", "there is no macro `none`"),
        ("syscmd(`true')", "syscmd", "runs no command and opens no file"),
        ("indir(`include', `a')", "indir", "`include` is refused"),
        ("undivert(`file')", "undivert", "needs a number"),
        ("regexp(a, b)", "regexp", "that templates do not have"),
        (&deep, "eval", "nests deeper than the limit"),
        (&nested, "len", "the limit of 10000 calls within"),
        ("define(`x', `x')x", "x", "the limit of 1000000 macro calls"),
        (&format!("define(`x', `x({})')x(a)", "$1".repeat(3000)), "x", "characters at one time"),
    ] {
        let error = instance("t.mdve", template, &[]).unwrap_err();
        assert!(error.message.contains(message) && &template[error.span.clone()] == place, "{error:?}");
    }
}

#[test]
fn an_argument_that_is_dropped_gets_one_warning() {
    let warnings = |start: &str| {
        let template = format!("{start}\nprocess P {{ state s; init s; }} system async;");
        let reading = instance("t.mdve", &template, &[]).unwrap().read(&Options::default());
        Vec::from_iter(reading.diagnostics.into_iter().map(|warning| warning.message))
    };
    assert_eq!(warnings("define(`all', a, b) byte all;"), ["`define` has too many arguments, and drops `b`"]);
    assert_eq!(warnings("byte forloop(i, 1, 1, a, b);"), ["`forloop` has too many arguments, and drops `b`"]);
    assert_eq!(warnings("forloop(i, 1, 3, `ifelse(i, 0, , , b)')"), ["`ifelse` has too many arguments, and drops `b`"]);
    assert_eq!(warnings("define(`all', `a, b', ) byte all;"), [""; 0]);
}

#[test]
fn a_template_is_known_by_its_name_or_its_definitions() {
    assert!(Instance::is_template("A.MDVE", "") && Instance::is_template("stdin", "// a\r  default(N, 1)"));
    assert!(!Instance::is_template("a.dve", "// define(a)\n/*\ndefine(b) */ byte define;"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let template = "default(N,\n 2)dnl one\n// N\nN\n";
    for spelling in [template.replace('\n', "\r\n"), template.replace('\n', "\r"), format!("\u{feff}{template}")] {
        assert_eq!(instance("t.mdve", &spelling, &[]).unwrap().text(), "// N\n2\n");
    }
}

#[test]
fn no_damaged_template_panics_or_points_outside_itself() {
    let text = std::fs::read_to_string(crate::path("../models/filter_lock.mdve")).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (mut damaged, at) = (text.clone(), random.usize(text.find("default").unwrap()..text.len() - 3));
        damaged.replace_range(at..at + random.usize(..3), random.choice(["", "ž", "`", "'", ",", ")", "$"]).unwrap());
        let read = |it: Instance| it.read(&Options::default()).diagnostics;
        for it in instance("t.mdve", &damaged, &["N=2"]).map_or_else(|error| vec![error], read) {
            let mut spans = it.labels.iter().map(|(span, _)| span).chain([&it.span]);
            assert!(spans.all(|span| damaged.get(span.clone()).is_some()), "{it:?}");
        }
    }
}
