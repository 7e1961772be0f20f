//! `spelunk lsp`, driven over stdin and stdout as an editor would.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, looping};

const WORKSHOP: &str = include_str!("../../fixtures/workshop.dve");
const URI: &str = "file:///work%20shop/m.dve";

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    uri: &'static str,
    /// What the server announced.
    capabilities: Value,
    _sandbox: Sandbox,
}

impl Editor {
    fn start(line: &str, uri: &'static str, capabilities: Value) -> Self {
        let sandbox = Sandbox::new();
        let mut server = sandbox.command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, replies, uri, capabilities: Value::Null, _sandbox: sandbox };
        let mut reply = editor.request("initialize", json!({ "capabilities": capabilities }));
        editor.capabilities = reply["result"]["capabilities"].take();
        editor.send(json!({ "method": "initialized", "params": {} }));
        editor
    }

    /// An editor with one text open, whose diagnostics have come.
    fn with(text: &str) -> Self {
        let mut editor = Self::start("lsp", URI, json!({}));
        editor.open(text);
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_text(&message.to_string());
    }

    fn send_text(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut lines = self.replies.by_ref().lines().map(Result::unwrap);
        let length = lines.next().unwrap().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        assert_eq!(lines.next().unwrap(), "");
        serde_json::from_reader(self.replies.by_ref().take(length)).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 7, "method": method, "params": params }));
        let reply = self.receive();
        assert_eq!(reply["id"], 7, "{reply}");
        reply
    }

    /// Sends a notification about the document, and returns the diagnostics that follow.
    fn tell(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"]["uri"] = json!(self.uri);
        self.send(json!({ "method": format!("textDocument/{method}"), "params": params }));
        let mut published = self.receive();
        assert_eq!(published["method"], "textDocument/publishDiagnostics");
        assert_eq!(published["params"]["uri"], self.uri);
        published["params"]["diagnostics"].take()
    }

    fn open(&mut self, text: &str) -> Value {
        self.tell("didOpen", json!({ "textDocument": { "languageId": "dve", "version": 1, "text": text } }))
    }

    fn change(&mut self, text: &str) -> Value {
        self.tell("didChange", json!({ "textDocument": { "version": 2 }, "contentChanges": [{ "text": text }] }))
    }

    /// The whole reply to a request at a position.
    fn ask(&mut self, method: &str, (line, character): (usize, usize), mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        params["position"] = json!({ "line": line, "character": character });
        self.request(&format!("textDocument/{method}"), params)
    }

    fn result(&mut self, method: &str, position: (usize, usize)) -> Value {
        let reply = self.ask(method, position, json!({}));
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    fn status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

/// The field `name` of each member of `list`.
fn each(list: &Value, name: &str) -> Value {
    list.as_array().unwrap().iter().map(|member| member[name].clone()).collect()
}

#[test]
fn diagnostics_follow_the_typing() {
    let mut editor = Editor::start("lsp", URI, json!({}));
    assert_eq!(editor.open(WORKSHOP), json!([]));
    let found = editor.change(&WORKSHOP.replace("done ==", "dome ==").replace("job?task;", "job?task"));
    assert_eq!(each(&found, "range"), json!([range(10, 29, 33), range(19, 36, 36)]));
    assert_eq!(found[0]["message"], "unknown variable `dome`\nhelp: did you mean `done`?");
    assert_eq!(each(&found, "severity"), json!([1, 1]));

    let found = editor.change(&WORKSHOP.replace("byte task;", "byte task, done;"));
    assert_eq!(each(&found, "severity"), json!([2, 2]));
    assert_eq!(found[1]["relatedInformation"][0]["location"], json!({ "uri": URI, "range": range(1, 5, 9) }));
    assert_eq!(editor.tell("didClose", json!({})), json!([]));
    assert_eq!(editor.ask("hover", (1, 5), json!({}))["error"]["code"], -32602);
}

#[test]
fn definition_references_and_rename() {
    let mut editor = Editor::with(WORKSHOP);
    assert_eq!(editor.result("definition", (10, 54)), json!({ "uri": URI, "range": range(15, 10, 14) }));
    assert_eq!(editor.result("definition", (3, 0)), Value::Null);

    let all = [range(2, 8, 11), range(9, 47, 50), range(19, 28, 31)];
    for (include, expected) in [(true, &all[..]), (false, &all[1..])] {
        let reply = editor.ask("references", (9, 50), json!({ "context": { "includeDeclaration": include } }));
        assert_eq!(each(&reply["result"], "range"), json!(expected));
    }
    assert_eq!(editor.result("prepareRename", (9, 48)), all[1]);
    let edits = &editor.ask("rename", (9, 48), json!({ "newName": "order" }))["result"]["changes"][URI];
    assert_eq!((each(edits, "range"), each(edits, "newText")), (json!(all), json!(["order", "order", "order"])));
    let refusal = &editor.ask("rename", (9, 48), json!({ "newName": "done" }))["error"];
    assert_eq!(refusal["message"], "`done` would clash with another use of that name");
}

#[test]
fn hover_completion_and_outline_work_in_a_half_typed_text() {
    let mut editor = Editor::with(&WORKSHOP.replace("Worker.idle; };\n}", "Worker.\n"));
    let hover = editor.result("hover", (10, 30));
    let text =
        "```dve\nbyte done = 0\n```\nGlobal. Holds 0 to 255.\n\nRead by `Boss`, `Worker`.\n\nWritten by `Worker`.";
    assert_eq!(hover, json!({ "contents": { "kind": "markdown", "value": text }, "range": range(10, 29, 33) }));
    assert_eq!(each(&editor.result("completion", (10, 53)), "label"), json!(["idle", "busy"]));
    let outline = editor.result("documentSymbol", (0, 0));
    assert_eq!(each(&outline, "name"), json!(["LAST", "done", "log", "job", "Boss", "Worker"]));
    assert_eq!(each(&outline[5]["children"], "name"), json!(["task", "idle", "busy"]));
    assert_eq!(outline[5]["selectionRange"], range(13, 8, 14));
}

#[test]
fn formatting_replaces_only_a_text_without_errors() {
    let mut editor = Editor::with(&WORKSHOP.replace("    ", "\t"));
    let whole = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 24, "character": 0 } });
    assert_eq!(editor.result("formatting", (0, 0)), json!([{ "range": whole, "newText": WORKSHOP }]));
    editor.change(WORKSHOP);
    assert_eq!(editor.result("formatting", (0, 0)), json!([]));
    editor.change("process P {");
    assert_eq!(editor.result("formatting", (0, 0)), Value::Null);
}

#[test]
fn columns_count_in_the_agreed_encoding_under_any_line_ends() {
    let text = looping("/* é */ byte x;", &["/* é😀 */ effect x = y;"]);
    let offers = [
        (json!(null), "utf-16", 0, 0),
        (json!(["ebcdic", "utf-8"]), "utf-8", 1, 3),
        (json!(["utf-32"]), "utf-32", 0, -1),
    ];
    for ((offer, agreed, first, third), line_end) in offers.into_iter().zip(["\r\n", "\n", "\r"]) {
        let mut editor = Editor::start("lsp", URI, json!({ "general": { "positionEncodings": offer } }));
        assert_eq!(editor.capabilities["positionEncoding"], agreed);
        let x = 26usize.strict_add_signed(third);
        assert_eq!(editor.open(&text.replace('\n', line_end))[0]["range"], range(2, x + 4, x + 5));
        assert_eq!(editor.result("definition", (2, x))["range"], range(0, 13 + first, 14 + first));
        for nowhere in [(2, x - 1), (2, x + 2), (2, 14), (0, 1000), (1000, 0)] {
            assert_eq!(editor.result("definition", nowhere), Value::Null);
        }
    }
}

#[test]
fn a_template_gets_diagnostics_and_no_edits() {
    let template = format!("default(N, 2)\n{}", looping("byte v[3];", &["effect v[N] = 1;"]));
    assert_eq!(Editor::start("lsp", "file:///m.mdve", json!({})).open(&template), json!([]));
    let mut editor = Editor::start("lsp -D N=3", "file:///m.mdve", json!({}));
    assert_eq!(each(&editor.open(&template), "range"), json!([range(3, 18, 19)]));
    for method in ["completion", "definition", "documentSymbol", "formatting", "hover", "references"] {
        assert_eq!(editor.result(method, (1, 5)), Value::Null);
    }
    assert_eq!(editor.ask("rename", (1, 5), json!({ "newName": "w" }))["error"]["code"], -32803);
    assert_eq!(editor.change("define(`unclosed")[0]["severity"], 1);
}

#[test]
fn a_bad_message_does_not_end_the_conversation() {
    let mut editor = Editor::with(WORKSHOP);
    editor.send(json!({ "method": "textDocument/didChange", "params": { "textDocument": 5 } }));
    editor.send(json!({ "method": "$/cancelRequest", "params": { "id": 1 } }));
    assert_eq!(editor.request("workspace/symbol", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("rename", (1, 5), json!({}))["error"]["code"], -32602);
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    editor.send(json!({ "method": "exit" }));
    assert_eq!(editor.status(), Some(0));
}

#[test]
fn a_request_after_shutdown_is_refused() {
    let mut editor = Editor::with(WORKSHOP);
    editor.request("shutdown", Value::Null);
    editor.send(json!({ "method": "$/cancelRequest", "params": { "id": 1 } }));
    assert_eq!(editor.ask("hover", (1, 5), json!({}))["error"]["code"], -32600);
    editor.send(json!({ "method": "exit" }));
    assert_eq!(editor.status(), Some(0));
}

#[test]
fn a_lone_surrogate_takes_one_column_and_broken_json_is_answered() {
    let mut editor = Editor::start("lsp", URI, json!({}));
    let document = json!({ "uri": URI, "version": 1, "text": looping("/*HALVES*/ byte x = y;", &[""]) });
    let message = json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    editor.send_text(&message.to_string().replace("HALVES", r"\ude00\ud83d\ud83d\ude00\\ud83d"));
    assert_eq!(editor.receive()["params"]["diagnostics"][0]["range"], range(0, 24, 25));
    editor.send_text("{");
    assert_eq!(editor.receive()["error"]["code"], -32700);
    assert_eq!(editor.change(WORKSHOP), json!([]));
}

#[test]
fn leaving_without_a_shutdown_ends_the_server_with_status_1() {
    let mut editor = Editor::with(WORKSHOP);
    editor.send(json!({ "method": "exit" }));
    assert_eq!(editor.status(), Some(1));
    assert_eq!(Editor::with(WORKSHOP).status(), Some(1));
}

mod judges {
    use std::path::Path;

    use super::WORKSHOP;
    use crate::support::{Run, Sandbox, repository};

    /// Waits for a diagnostic, renames `done`, and saves.
    const SESSION: &str = r#"
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end))
        local first = vim.diagnostic.get(0)[1]
        io.stdout:write(first.lnum, ":", first.col, " ", first.message)
        vim.api.nvim_win_set_cursor(0, { 2, 5 })
        vim.lsp.buf.rename("finished")
        assert(vim.wait(60000, function() return vim.bo.modified end))
        vim.cmd("write")
    "#;

    #[test]
    #[ignore = "needs Neovim"]
    fn neovim_with_the_manuals_set_up_shows_a_diagnostic_and_renames() {
        let manual = std::fs::read_to_string(repository("docs/guides/editors.md")).unwrap();
        let text = WORKSHOP.replace("work -> rest {", "work -> /* 😀 */ rset {").replace('\n', "\r\n");
        let sandbox = Sandbox::with("m.dve", &text);
        sandbox.write("init.lua", manual.split("```lua").nth(1).unwrap().split("```").next().unwrap());
        sandbox.write("session.lua", SESSION);
        let folder = Path::new(env!("CARGO_BIN_EXE_spelunk")).parent().unwrap();
        let mut neovim = sandbox.program("nvim");
        neovim.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        neovim.envs(["CACHE", "CONFIG", "DATA", "STATE"].map(|it| (format!("XDG_{it}_HOME"), sandbox.path("xdg"))));
        neovim.args(["--headless", "-u", "init.lua", "m.dve", "-c", "luafile session.lua", "-c", "qall!"]);
        Run::of(&mut neovim).exits(0).prints("10:27 process `Boss` has no location `rset`");
        assert_eq!(String::from_utf8(sandbox.read("m.dve")).unwrap(), text.replace("done", "finished"));
    }
}
