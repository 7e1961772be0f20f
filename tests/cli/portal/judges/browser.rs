//! One tab of Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync --user-data-dir=profile";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    loads: u64,
}

impl Browser {
    /// Starts `$CHROMIUM`, or else `chromium`.
    pub fn start(sandbox: &Sandbox) -> Self {
        // It refuses to start as root with its sandbox.
        let root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let script = format!("exec \"${{CHROMIUM:-chromium}}\" {FLAGS} {root} 3<&0 4>&1 </dev/null >chromium.log 2>&1");
        let mut command = sandbox.program("sh");
        let mut process = command.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, calls: 0, loads: 0 };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub fn resize(&mut self, (width, height): (u32, u32)) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn open(&mut self, file: &Path) {
        let url = format!("file://{}", file.display());
        self.loading(|browser| {
            assert_eq!(browser.call("Page.navigate", json!({"url": url})).get("errorText"), None, "{url}")
        });
    }

    /// Runs `action`, and waits for the page that it leads to.
    pub fn loading(&mut self, action: impl FnOnce(&mut Self)) {
        let before = self.loads;
        action(self);
        while self.loads == before {
            self.receive();
        }
    }

    /// The value of a JavaScript expression, in which `$` and `$$` select one element and all.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let parameters = json!({"expression": expression, "returnByValue": true, "includeCommandLineAPI": true});
        let mut reply = self.call("Runtime.evaluate", parameters);
        assert_eq!(reply.get("exceptionDetails"), None, "{expression}");
        reply["result"]["value"].take()
    }

    /// The value of an expression that is a list of strings.
    pub fn texts(&mut self, expression: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(expression)).unwrap()
    }

    pub fn reload(&mut self) {
        self.loading(|browser| _ = browser.call("Page.reload", json!({})));
    }

    /// Clicks with the mouse, so the element has to be visible.
    pub fn click(&mut self, selector: &str) {
        let element = format!("$({})", json!(selector));
        let area = self.evaluate(&format!(
            "{element}.scrollIntoView({{block: 'center'}}); {element}.getClientRects()[0].toJSON()"
        ));
        let middle = |start: &str, end: &str| area[start].as_f64().unwrap().midpoint(area[end].as_f64().unwrap());
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (middle("left", "right"), middle("top", "bottom"));
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    pub fn write(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).expect("Chromium runs");
        let id = self.calls;
        let mut reply = std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap();
        assert_eq!(reply.get("error"), None, "{request}");
        reply["result"].take()
    }

    /// Fails on anything in the console, and on a request that leaves the folder.
    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        let message: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium runs")).unwrap();
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.loads += 1,
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => panic!("console: {message}"),
            "Network.requestWillBeSent" => {
                let url = message["params"]["request"]["url"].as_str().unwrap();
                assert!(url.starts_with("file:") || url.starts_with("data:"), "{url}");
            }
            _ => {}
        }
        message
    }
}

impl Drop for Browser {
    /// It ends with all its processes when its pipe is closed, as waiting does.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
